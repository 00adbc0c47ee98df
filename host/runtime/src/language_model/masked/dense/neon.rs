//! The kernels for 64-bit Arm.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::arch::asm;

use super::kernel::{Sums, Tile, in_registers};

#[target_feature(enable = "neon,dotprod")]
pub(super) fn dot_product(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |mut sums: int32x4_t, codes: int32x4_t, weights: int32x4_t| {
        // SAFETY: it touches only its registers. Stable Rust has no intrinsic for it.
        unsafe {
            asm!(
                "sdot {:v}.4s, {:v}.16b, {:v}.16b",
                inout(vreg) sums, in(vreg) codes, in(vreg) weights,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums
    };
    // SAFETY: the register is of integers.
    unsafe { in_registers::<_, 4, 4>(tile, sums, |quad| vdupq_n_s32(quad), add_products) }
}

#[target_feature(enable = "neon")]
pub(super) fn widening(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| {
        let (codes, weights) = (vreinterpretq_s8_s32(codes), vreinterpretq_s8_s32(weights));
        let low = vmull_s8(vget_low_s8(codes), vget_low_s8(weights));
        vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(codes, weights)))
    };
    // SAFETY: the register is of integers.
    unsafe { in_registers::<_, 4, 4>(tile, sums, |quad| vdupq_n_s32(quad), add_products) }
}
