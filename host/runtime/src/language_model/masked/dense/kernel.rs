//! The product of a band of rows with a panel of weights. Every kernel gives the same exact sums.
#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};
use wug_core::kernel::{Portable, Simd};

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
use crate::matrix::tiles;

/// The rows in a band, the outputs in a panel, and the inputs in a block of either.
pub(super) const BAND: usize = 32;
pub(super) const PANEL: usize = 32;
pub(super) const DEPTH: usize = 64;

/// Inputs have seven bits. They are then the same signed or unsigned, and two products with weights
/// fit the 16 bits that AVX2 and older NEON sum them in.
pub(super) const MOST_CODE: u8 = 127;

/// Instructions multiply the bytes of an integer, a quad, with those of another.
const QUADS: usize = DEPTH / 4;

/// A band's block is row after row. A panel's has each output's first quad, then each one's second.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [i32; QUADS * PANEL]);

#[repr(C, align(64))]
pub(super) struct Sums(pub [[i32; PANEL]; BAND]);

pub(super) struct Tile<'a> {
    pub codes: &'a [Block],
    /// Those of the band's rows whose sums are wanted.
    pub rows: usize,
    pub weights: &'a [Block],
    /// Weights to bring into the cache meanwhile. One sentence waits mostly for memory.
    pub ahead: &'a [u8],
}

impl Tile<'_> {
    /// A function that has fetched all that is ahead once it is called for each block, `passes` times.
    #[inline(always)]
    fn fetcher(&self, passes: usize) -> impl FnMut() {
        let mut lines = self.ahead.as_chunks::<64>().0.iter();
        let pace = lines.len().div_ceil((passes * self.weights.len()).max(1));
        move || lines.by_ref().take(pace).for_each(|line| Portable.prefetch(line.as_ptr()))
    }
}

/// The kernels that this CPU can run, fastest first, for one product on this thread.
pub(super) fn available() -> impl Iterator<Item = impl Fn(&Tile<'_>, &mut Sums)> {
    type Kernel = unsafe fn(&Tile<'_>, &mut Sums);
    let kernels: [(Kernel, bool); _] = [
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        (amx, tiles::lay_out()),
        #[cfg(target_arch = "x86_64")]
        (avx512_vnni, is_x86_feature_detected!("avx512vnni")),
        #[cfg(target_arch = "x86_64")]
        (avx_vnni, is_x86_feature_detected!("avxvnni")),
        #[cfg(target_arch = "x86_64")]
        (avx2, is_x86_feature_detected!("avx2")),
        #[cfg(target_arch = "aarch64")]
        (neon_dot_product, std::arch::is_aarch64_feature_detected!("dotprod")),
        #[cfg(target_arch = "aarch64")]
        (neon_widening, std::arch::is_aarch64_feature_detected!("neon")),
        (portable, true),
    ];
    kernels.into_iter().filter(|&(_, is_available)| is_available).map(|(kernel, _)| {
        // SAFETY: the instructions were found, and any tile registers laid out.
        move |tile: &Tile<'_>, sums: &mut Sums| unsafe { kernel(tile, sums) }
    })
}

/// Multiplies with the sums of `ROWS` rows in `REGISTERS` registers each. `add_products` takes sums,
/// a quad of codes in every lane, and weights. Each `V` in this file is nothing but lanes of `i32`.
#[inline(always)]
fn in_registers<V: Copy, const ROWS: usize, const REGISTERS: usize>(
    tile: &Tile<'_>,
    sums: &mut Sums,
    splat: impl Fn(i32) -> V,
    add_products: impl Fn(V, V, V) -> V,
) {
    let outputs = size_of::<[V; REGISTERS]>() / size_of::<i32>();
    let groups = tile.rows.min(BAND).div_ceil(ROWS);
    let mut fetch = tile.fetcher(groups * PANEL / outputs);
    for (group, sums) in sums.0.as_chunks_mut::<ROWS>().0.iter_mut().enumerate().take(groups) {
        for first in (0..PANEL / outputs).map(|part| part * outputs) {
            let mut held = [[splat(0); REGISTERS]; ROWS];
            for (codes, weights) in tile.codes.iter().zip(tile.weights) {
                fetch();
                let codes = &codes.0.as_chunks::<QUADS>().0.as_chunks::<ROWS>().0[group];
                for (quad, line) in weights.0.as_chunks::<PANEL>().0.iter().enumerate() {
                    let line = line[first..first + outputs].as_ptr();
                    // SAFETY: the slice is as long as the registers, which any integers are valid for.
                    let weights = unsafe { line.cast::<[V; REGISTERS]>().read_unaligned() };
                    for row in 0..ROWS {
                        let codes = splat(codes[row][quad]);
                        for at in 0..REGISTERS {
                            held[row][at] = add_products(held[row][at], codes, weights[at]);
                        }
                    }
                }
            }
            for row in 0..ROWS {
                let sums = sums[row][first..first + outputs].as_mut_ptr();
                // SAFETY: the slice is as long as the registers.
                unsafe { sums.cast::<[V; REGISTERS]>().write_unaligned(held[row]) };
            }
        }
    }
}

fn portable(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sum: i32, codes: i32, weights: i32| {
        let pairs = codes.to_ne_bytes().into_iter().zip(weights.to_ne_bytes());
        let products = pairs.map(|(code, weight)| i32::from(code) * i32::from(weight as i8));
        products.fold(sum, i32::wrapping_add)
    };
    in_registers::<i32, 1, PANEL>(tile, sums, |quad| quad, add_products);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512vnni")]
fn avx512_vnni(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| _mm512_dpbusd_epi32(sums, codes, weights);
    in_registers::<_, 8, 2>(tile, sums, |quad| _mm512_set1_epi32(quad), add_products);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avxvnni")]
fn avx_vnni(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| _mm256_dpbusd_avx_epi32(sums, codes, weights);
    in_registers::<_, 4, 2>(tile, sums, |quad| _mm256_set1_epi32(quad), add_products);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn avx2(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| {
        let pairs = _mm256_maddubs_epi16(codes, weights);
        _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    };
    in_registers::<_, 4, 2>(tile, sums, |quad| _mm256_set1_epi32(quad), add_products);
}

#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon,dotprod")]
fn neon_dot_product(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |mut sums: int32x4_t, codes: int32x4_t, weights: int32x4_t| {
        // SAFETY: it touches only its registers. Stable Rust has no intrinsic for it.
        unsafe {
            std::arch::asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) codes,
                in(vreg) weights, options(pure, nomem, nostack, preserves_flags));
        }
        sums
    };
    in_registers::<_, 4, 4>(tile, sums, |quad| vdupq_n_s32(quad), add_products);
}

#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
fn neon_widening(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| {
        let (codes, weights) = (vreinterpretq_s8_s32(codes), vreinterpretq_s8_s32(weights));
        let low = vmull_s8(vget_low_s8(codes), vget_low_s8(weights));
        vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(codes, weights)))
    };
    in_registers::<_, 4, 4>(tile, sums, |quad| vdupq_n_s32(quad), add_products);
}

/// `tmm0` to `tmm3` hold the sums' quarters, `tmm4` and `tmm5` the halves of a band's block, and
/// `tmm6` and `tmm7` those of a panel's.
///
/// # Safety
/// The registers must be as [`tiles::lay_out`] left them.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
unsafe fn amx(tile: &Tile<'_>, sums: &mut Sums) {
    use std::arch::asm;
    let mut fetch = tile.fetcher(1);
    // SAFETY: two loads cover a block exactly, and the sums are a whole square. The compiler keeps
    // nothing of its own in these registers.
    unsafe {
        asm!("tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3", options(nostack));
        for (codes, weights) in tile.codes.iter().zip(tile.weights) {
            asm!("tileloadd tmm6, [{1} + {2} * 2]", "tileloadd tmm4, [{0} + {2}]",
                "tdpbusd tmm0, tmm4, tmm6",
                "tileloadd tmm7, [{1} + {2} * 2 + 64]", "tdpbusd tmm1, tmm4, tmm7",
                in(reg) codes, in(reg) weights, in(reg) 64_usize, options(nostack, readonly));
            if tile.rows > BAND / 2 {
                asm!("tileloadd tmm5, [{0} + {1} + 1024]",
                    "tdpbusd tmm2, tmm5, tmm6", "tdpbusd tmm3, tmm5, tmm7",
                    in(reg) codes, in(reg) 64_usize, options(nostack, readonly));
            }
            fetch();
        }
        tiles::store_square(sums.0.as_mut_ptr().cast(), PANEL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_exact_sums_up_to_the_largest_codes() {
        let mixed = |at: usize| (at.wrapping_mul(2_654_435_761) >> 11) as u8;
        type Byte<'a> = &'a dyn Fn(usize) -> u8;
        let cases: [(Byte<'_>, Byte<'_>); 3] = [
            (&|at| mixed(at) % (MOST_CODE + 1), &|at| mixed(at + 77_777)),
            (&|_| MOST_CODE, &|_| 127),
            (&|_| MOST_CODE, &|_| -127_i8 as u8),
        ];
        for (code, weight) in cases {
            let [codes, weights] = [code, weight].map(|byte| {
                let mut blocks = [Block::zeroed(); 3];
                let bytes = bytemuck::bytes_of_mut(&mut blocks).iter_mut();
                bytes.enumerate().for_each(|(at, own)| *own = byte(at));
                blocks
            });
            let product = |row: usize, output: usize, input: usize| {
                let (block, at) = (input / DEPTH * size_of::<Block>(), input % DEPTH);
                let weight = weight(block + (at / 4 * PANEL + output) * 4 + at % 4) as i8;
                i32::from(code(block + row * DEPTH + at)) * i32::from(weight)
            };
            let sum = |row, output| (0..3 * DEPTH).map(|at| product(row, output, at)).sum::<i32>();
            let plain: [[i32; PANEL]; BAND] =
                std::array::from_fn(|row| std::array::from_fn(|output| sum(row, output)));

            for kernel in available() {
                for rows in 1..=BAND {
                    let tile = Tile { codes: &codes, rows, weights: &weights, ahead: &[0; 999] };
                    let mut sums = Sums([[7; PANEL]; BAND]);
                    kernel(&tile, &mut sums);
                    assert_eq!(sums.0[..rows], plain[..rows]);
                }
            }
        }
    }
}
