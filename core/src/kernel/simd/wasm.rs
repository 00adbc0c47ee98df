use core::arch::wasm32::*;

use super::{IntegerKernels, Simd, intrinsics};
use crate::table::I4_MIDDLE;

/// WebAssembly's SIMD, which the build asked for.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl IntegerKernels for Baseline {}

/// `[a0 + a1, a2 + a3, b0 + b1, b2 + b3]`.
#[inline(always)]
fn add_pairs(a: v128, b: v128) -> v128 {
    f32x4_add(i32x4_shuffle::<0, 2, 4, 6>(a, b), i32x4_shuffle::<1, 3, 5, 7>(a, b))
}

impl Simd for Baseline {
    type V = v128;
    // The engine may have as few as sixteen registers to give.
    const TILE_REGISTERS: usize = 2;

    intrinsics! {
        fn splat(value: f32) -> v128 { f32x4_splat(value) }
        fn splat_quad(values: &[f32; 4]) -> v128 { v128_load(values.as_ptr().cast()) }
        fn add(a: v128, b: v128) -> v128 { f32x4_add(a, b) }
        fn sub(a: v128, b: v128) -> v128 { f32x4_sub(a, b) }
        fn mul(a: v128, b: v128) -> v128 { f32x4_mul(a, b) }
        fn div(a: v128, b: v128) -> v128 { f32x4_div(a, b) }
        fn mul_add(a: v128, b: v128, c: v128) -> v128 { f32x4_add(f32x4_mul(a, b), c) }
        fn max(a: v128, b: v128) -> v128 { f32x4_pmax(b, a) }
        fn min(a: v128, b: v128) -> v128 { f32x4_pmin(b, a) }
        fn sum(a: v128) -> f32 {
            let halves = add_pairs(a, a);
            f32x4_extract_lane::<0>(halves) + f32x4_extract_lane::<1>(halves)
        }
        fn largest(a: v128) -> f32 {
            let halves = f32x4_pmax(a, i32x4_shuffle::<2, 3, 0, 1>(a, a));
            f32x4_extract_lane::<0>(halves).max(f32x4_extract_lane::<1>(halves))
        }
        fn low_bits_to_exponent(a: v128) -> v128 { i32x4_shl(a, 23) }
        fn zip(a: v128, b: v128) -> (v128, v128) {
            (i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b))
        }
        fn sum_quads(r: [v128; 4]) -> v128 { add_pairs(add_pairs(r[0], r[1]), add_pairs(r[2], r[3])) }
    }

    #[inline(always)]
    unsafe fn load<const BITS: usize>(self, row: *const u8, at: usize) -> v128 {
        // SAFETY: passed on from the caller.
        unsafe {
            let from = row.add(at * BITS / 8);
            match BITS {
                32 => v128_load(from.cast()),
                16 => self.splat_quad(&(*from.cast::<[half::f16; 4]>()).map(f32::from)),
                8 => {
                    let shorts = i16x8_extend_low_i8x16(v128_load32_zero(from.cast()));
                    f32x4_convert_i32x4(i32x4_extend_low_i16x8(shorts))
                }
                _ => {
                    // Lanes cannot shift by different amounts, so each is scaled down from its place.
                    let word = u32x4_splat((*from.cast::<u16>()).into());
                    let placed =
                        f32x4_convert_i32x4(v128_and(word, u32x4(0xF, 0xF0, 0xF00, 0xF000)));
                    let levels =
                        f32x4_mul(placed, f32x4(1.0, 1.0 / 16.0, 1.0 / 256.0, 1.0 / 4096.0));
                    f32x4_sub(levels, f32x4_splat(I4_MIDDLE))
                }
            }
        }
    }
}
