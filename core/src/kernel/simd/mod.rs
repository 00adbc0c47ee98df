//! The few vector operations that the kernels are written in, and the choice of instruction set.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon"), path = "neon.rs")]
#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "wasm.rs")]
mod baseline;
mod isa;
mod portable;

pub use self::baseline::Baseline;
#[cfg(test)]
pub(super) use self::isa::CHOSEN;
#[cfg(target_arch = "x86_64")]
pub(super) use self::isa::cpu_has;
pub use self::isa::{Isa, Job};
pub use self::portable::Portable;
#[cfg(target_arch = "x86_64")]
pub use self::{avx2::Avx2, avx512::Avx512};
use super::integer::IntegerKernels;

/// The most lanes of any instruction set.
pub(super) const MAX_LANES: usize = 16;

/// The floats in 128 bits, within which shuffles are cheap.
pub(super) const QUAD: usize = 4;

/// A token that proves the CPU has an instruction set, and offers its operations.
// Other crates cannot name `IntegerKernels`, so they cannot implement this. Safety rests on that.
pub trait Simd: IntegerKernels {
    /// A register of `LANES` floats.
    type V: Copy;
    /// Floats in a register: a power of two.
    const LANES: usize;
    /// How many registers of queries fit in the register file, with their sums for four rows.
    const TILE_REGISTERS: usize;

    /// Does `work`, and compiles what is inlined into it for this instruction set.
    #[inline(always)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// `value` in every lane.
    fn splat(self, value: f32) -> Self::V;
    /// `a + b`.
    fn add(self, a: Self::V, b: Self::V) -> Self::V;
    /// `a - b`.
    fn sub(self, a: Self::V, b: Self::V) -> Self::V;
    /// `a * b`.
    fn mul(self, a: Self::V, b: Self::V) -> Self::V;
    /// `a / b`.
    fn div(self, a: Self::V, b: Self::V) -> Self::V;
    /// `a * b + c`.
    fn mul_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V;
    /// The larger of each pair of lanes.
    fn max(self, a: Self::V, b: Self::V) -> Self::V;
    /// The smaller of each pair of lanes.
    fn min(self, a: Self::V, b: Self::V) -> Self::V;
    /// The sum of the lanes.
    fn sum(self, a: Self::V) -> f32;
    /// The largest lane.
    fn largest(self, a: Self::V) -> f32;
    /// Moves each lane's low bits into its exponent field.
    fn low_bits_to_exponent(self, a: Self::V) -> Self::V;
    /// Interleaves `a` and `b`: their first halves, then their second halves.
    fn zip(self, a: Self::V, b: Self::V) -> (Self::V, Self::V);
    /// Lane `i` of each quad is the sum of that quad in `registers[i]`.
    fn sum_quads(self, registers: [Self::V; QUAD]) -> Self::V;

    /// Loads one quad into every quad.
    ///
    /// # Safety
    /// It must be readable.
    unsafe fn load_quad(self, from: *const f32) -> Self::V;
    /// Loads `LANES` floats.
    ///
    /// # Safety
    /// They must be readable.
    unsafe fn load(self, from: *const f32) -> Self::V;
    /// Stores `LANES` floats.
    ///
    /// # Safety
    /// They must be writable.
    unsafe fn store(self, to: *mut f32, a: Self::V);
    /// Loads `LANES` half-precision floats.
    ///
    /// # Safety
    /// They must be readable.
    unsafe fn load_f16(self, from: *const u16) -> Self::V;
    /// Loads `LANES` signed bytes.
    ///
    /// # Safety
    /// They must be readable.
    unsafe fn load_i8(self, from: *const i8) -> Self::V;
    /// Loads the `LANES` four-bit levels from element `at` of `row`, centred on zero.
    ///
    /// # Safety
    /// Their bytes must be readable, and `at` a multiple of `LANES`.
    unsafe fn load_i4(self, row: *const u8, at: usize) -> Self::V;

    /// Asks for the cache line at `address`, which need not be valid.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}

    /// Loads the first `LANES` of `values`, with `fill` in the lanes past their end.
    #[inline(always)]
    fn read_or(self, values: &[f32], fill: f32) -> Self::V {
        if values.len() >= Self::LANES {
            // SAFETY: the slice holds a whole register.
            return unsafe { self.load(values.as_ptr()) };
        }
        let mut lanes = [fill; MAX_LANES];
        lanes[..values.len()].copy_from_slice(values);
        // SAFETY: the array holds a whole register.
        unsafe { self.load(lanes.as_ptr()) }
    }

    /// Loads the first `LANES` of `values`, with zero in the lanes past their end.
    #[inline(always)]
    fn read(self, values: &[f32]) -> Self::V {
        self.read_or(values, 0.0)
    }

    /// Stores as many lanes as `values` has room for.
    #[inline(always)]
    fn write(self, values: &mut [f32], a: Self::V) {
        if values.len() >= Self::LANES {
            // SAFETY: the slice holds a whole register.
            return unsafe { self.store(values.as_mut_ptr(), a) };
        }
        let mut lanes = [0.0; MAX_LANES];
        // SAFETY: the array holds a whole register.
        unsafe { self.store(lanes.as_mut_ptr(), a) };
        values.copy_from_slice(&lanes[..values.len()]);
    }
}

/// Loads `S::LANES` of a row's values, from `at` and without the row's scale.
///
/// # Safety
/// `row` must start a row of a table with values of so many `BITS`, and `at` be a multiple of
/// `S::LANES` below its dimensions. The load may pass the row's end: a table is padded for that.
#[inline(always)]
pub(super) unsafe fn load_row<S: Simd, const BITS: usize>(s: S, row: *const u8, at: usize) -> S::V {
    // SAFETY: passed on from the caller.
    unsafe {
        match BITS {
            32 => s.load(row.cast::<f32>().add(at)),
            16 => s.load_f16(row.cast::<u16>().add(at)),
            8 => s.load_i8(row.cast::<i8>().add(at)),
            _ => s.load_i4(row, at),
        }
    }
}

/// Implements methods of a token that are each a few intrinsics.
macro_rules! intrinsics {
    (unsafe: $(fn $name:ident($($arg:ident: $kind:ty),*) -> $out:ty $body:block)*) => {$(
        #[inline(always)]
        unsafe fn $name(self, $($arg: $kind),*) -> $out {
            // SAFETY: `self` proves the instruction set, and the caller vouches for the memory.
            unsafe { $body }
        }
    )*};
    ($(fn $name:ident($($arg:ident: $kind:ty),*) -> $out:ty $body:block)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, reason = "some targets' operations are safe")]
        fn $name(self, $($arg: $kind),*) -> $out {
            // SAFETY: `self` proves the instruction set, and any access is masked to its slice.
            unsafe { $body }
        }
    )*};
}
pub(super) use intrinsics;
