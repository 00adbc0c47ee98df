use super::{Simd, intrinsics};
use crate::kernel::integer::code;
use crate::kernel::{NO_FPU, no_fpu};
use crate::table::I4_MIDDLE;

/// One value at a time, on any CPU.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

#[cfg(not(cortex_m_dsp))]
impl super::IntegerKernels for Portable {}

impl Simd for Portable {
    type V = f32;
    // A tile needs a whole quad.
    const TILE_REGISTERS: usize = 0;

    intrinsics! {
        fn splat(value: f32) -> f32 { value }
        fn splat_quad(values: &[f32; 4]) -> f32 { values[0] }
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
        fn write(values: &mut [f32], a: f32) -> () { if let [first, ..] = values { *first = a } }
    }

    #[inline(always)]
    unsafe fn load<const BITS: usize>(self, row: *const u8, at: usize) -> f32 {
        // SAFETY: passed on from the caller.
        unsafe {
            match BITS {
                32 => *row.cast::<f32>().add(at),
                #[cfg(cortex_m_dsp)]
                16 => crate::kernel::cortex_m::float::widen(*row.cast::<u16>().add(at)),
                #[cfg(not(cortex_m_dsp))]
                16 => (*row.cast::<half::f16>().add(at)).to_f32(),
                8 => code::<8>(row, at) as f32,
                _ => code::<4>(row, at) as f32 - I4_MIDDLE,
            }
        }
    }
}
