use core::arch::aarch64::*;
use core::arch::asm;

use super::{IntegerKernels, Simd, intrinsics};
use crate::table::I4_MIDDLE;

/// NEON, which every CPU of this target has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

type V = float32x4_t;

impl IntegerKernels for Baseline {}

impl Simd for Baseline {
    type V = V;
    const TILE_REGISTERS: usize = 5;

    intrinsics! {
        fn splat(value: f32) -> V { vdupq_n_f32(value) }
        fn splat_quad(values: &[f32; 4]) -> V { vld1q_f32(values.as_ptr()) }
        fn add(a: V, b: V) -> V { vaddq_f32(a, b) }
        fn sub(a: V, b: V) -> V { vsubq_f32(a, b) }
        fn mul(a: V, b: V) -> V { vmulq_f32(a, b) }
        fn div(a: V, b: V) -> V { vdivq_f32(a, b) }
        fn mul_add(a: V, b: V, c: V) -> V { vfmaq_f32(c, a, b) }
        fn max(a: V, b: V) -> V { vmaxq_f32(a, b) }
        fn min(a: V, b: V) -> V { vminq_f32(a, b) }
        fn sum(a: V) -> f32 { vaddvq_f32(a) }
        fn largest(a: V) -> f32 { vmaxvq_f32(a) }
        fn low_bits_to_exponent(a: V) -> V {
            vreinterpretq_f32_u32(vshlq_n_u32::<23>(vreinterpretq_u32_f32(a)))
        }
        fn zip(a: V, b: V) -> (V, V) { (vzip1q_f32(a, b), vzip2q_f32(a, b)) }
        fn sum_quads(r: [V; 4]) -> V { vpaddq_f32(vpaddq_f32(r[0], r[1]), vpaddq_f32(r[2], r[3])) }
    }

    #[inline(always)]
    unsafe fn load<const BITS: usize>(self, row: *const u8, at: usize) -> V {
        // SAFETY: passed on from the caller.
        unsafe {
            let from = row.add(at * BITS / 8);
            match BITS {
                32 => vld1q_f32(from.cast()),
                16 => {
                    // The intrinsic for this is newer than the oldest supported compiler.
                    let wide: V;
                    asm!("fcvtl {0:v}.4s, {1:v}.4h", lateout(vreg) wide,
                        in(vreg) vld1_u16(from.cast()), options(pure, nomem, nostack));
                    wide
                }
                8 => {
                    let bytes = vreinterpret_s8_u32(vld1_dup_u32(from.cast()));
                    vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(bytes))))
                }
                _ => {
                    let word = vdupq_n_u32((*from.cast::<u16>()).into());
                    let shifted = vshlq_u32(word, vld1q_s32([0, -4, -8, -12].as_ptr()));
                    let levels = vcvtq_f32_u32(vandq_u32(shifted, vdupq_n_u32(15)));
                    vsubq_f32(levels, vdupq_n_f32(I4_MIDDLE))
                }
            }
        }
    }
}
