use super::{Simd, intrinsics};
use crate::kernel::{I4_MIDDLE, NO_FPU, no_fpu};

/// One value at a time, on any CPU.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

#[cfg(not(cortex_m_dsp))]
impl super::IntegerKernels for Portable {}

impl Simd for Portable {
    type V = f32;
    const LANES: usize = 1;
    // A tile needs a whole quad.
    const TILE_REGISTERS: usize = 0;

    intrinsics! {
        fn splat(value: f32) -> f32 { value }
        fn add(a: f32, b: f32) -> f32 { a + b }
        fn sub(a: f32, b: f32) -> f32 { a - b }
        fn mul(a: f32, b: f32) -> f32 { a * b }
        fn div(a: f32, b: f32) -> f32 { a / b }
        fn mul_add(a: f32, b: f32, c: f32) -> f32 {
            if NO_FPU { no_fpu::mul_add(a, b, c) } else { a * b + c }
        }
        // `f32::max` and `min` are library calls on chips.
        fn max(a: f32, b: f32) -> f32 { if a > b { a } else { b } }
        fn min(a: f32, b: f32) -> f32 { if a < b { a } else { b } }
        fn sum(a: f32) -> f32 { a }
        fn largest(a: f32) -> f32 { a }
        fn low_bits_to_exponent(a: f32) -> f32 { f32::from_bits(a.to_bits() << 23) }
        fn zip(a: f32, b: f32) -> (f32, f32) { (a, b) }
        fn sum_quads(registers: [f32; 4]) -> f32 { registers[0] }
    }

    intrinsics! {
        unsafe:
        fn load_quad(from: *const f32) -> f32 { *from }
        fn load(from: *const f32) -> f32 { *from }
        fn store(to: *mut f32, a: f32) -> () { *to = a }
        fn load_f16(from: *const u16) -> f32 {
            #[cfg(cortex_m_dsp)]
            return crate::kernel::cortex_m::float::widen(*from);
            #[cfg(not(cortex_m_dsp))]
            half::f16::from_bits(*from).to_f32()
        }
        fn load_i8(from: *const i8) -> f32 { f32::from(*from) }
        fn load_i4(row: *const u8, at: usize) -> f32 {
            f32::from((*row.add(at / 2) >> (at % 2 * 4)) & 15) - I4_MIDDLE
        }
    }
}
