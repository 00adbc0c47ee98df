//! The kernel for Intel's tile registers, which stable Rust reaches only in assembly.
//!
//! A register is 16 lines of 64 bytes. `tmm0` to `tmm3` hold the sums' quarters, `tmm4` and `tmm5`
//! the halves of a band's block, and `tmm6` and `tmm7` those of a panel's.
#![allow(unsafe_code)]

use std::arch::asm;

use super::kernel::{BAND, Sums, Tile};

/// # Safety
/// The registers must be as [`crate::matrix::tiles::lay_out`] left them.
pub(super) unsafe fn multiply(tile: &Tile<'_>, sums: &mut Sums) {
    let mut fetch = tile.fetcher(1);
    // SAFETY: two loads cover a block exactly, and the four stores the sums. The compiler keeps
    // nothing of its own in these registers.
    unsafe {
        asm!("tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3", options(nostack));
        for (codes, weights) in tile.codes.iter().zip(tile.weights) {
            asm!(
                "tileloadd tmm6, [{weights} + {line} * 2]",
                "tileloadd tmm4, [{codes} + {line}]",
                "tdpbusd tmm0, tmm4, tmm6",
                "tileloadd tmm7, [{weights} + {line} * 2 + 64]",
                "tdpbusd tmm1, tmm4, tmm7",
                codes = in(reg) codes, weights = in(reg) weights, line = in(reg) 64_usize,
                options(nostack, readonly),
            );
            if tile.rows > BAND / 2 {
                asm!(
                    "tileloadd tmm5, [{codes} + {line} + 1024]",
                    "tdpbusd tmm2, tmm5, tmm6",
                    "tdpbusd tmm3, tmm5, tmm7",
                    codes = in(reg) codes, line = in(reg) 64_usize,
                    options(nostack, readonly),
                );
            }
            fetch();
        }
        asm!(
            "tilestored [{sums} + {line}], tmm0",
            "tilestored [{sums} + {line} + 64], tmm1",
            "tilestored [{sums} + {line} + 2048], tmm2",
            "tilestored [{sums} + {line} + 2112], tmm3",
            sums = in(reg) sums, line = in(reg) 128_usize, options(nostack),
        );
    }
}
