//! The few vector operations that the kernels are written in, and the choice of instruction set.

#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon"), path = "neon.rs")]
#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "wasm.rs")]
mod baseline;
mod portable;

pub use self::baseline::Baseline;
pub use self::portable::Portable;
use super::QUAD;
use super::integer::IntegerKernels;

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(super::Avx512),
    /// AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2(super::Avx2),
    /// NEON, WebAssembly's SIMD, or else one value at a time.
    Baseline(Baseline),
}

#[cfg(test)]
std::thread_local! {
    /// What a test has put in place of the widest instruction set.
    pub static CHOSEN: core::cell::Cell<Option<Isa>> = const { core::cell::Cell::new(None) };
}

impl Isa {
    /// The widest instruction set of this CPU.
    #[inline]
    pub fn best() -> Self {
        #[cfg(test)]
        if let Some(chosen) = CHOSEN.get() {
            return chosen;
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(widest) = super::x86::widest() {
            return widest;
        }
        Self::Baseline(Baseline {})
    }

    /// Every instruction set of this CPU, widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        core::iter::successors(Some(Self::best()), |wider| match *wider {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(s) => Some(Self::Avx2(s.0)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Some(Self::Baseline(Baseline {})),
            Self::Baseline(_) => None,
        })
    }

    /// Runs `job` with this instruction set.
    pub fn run<J: Job>(self, job: J) -> J::Output {
        crate::with_simd!(self, |s: S| job.run(s))
    }
}

/// Work for [`Isa::run`].
pub trait Job {
    /// What the work yields.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// Evaluates `|s: S| body` on the widest instruction set, or on the [`Isa`] given before it.
///
/// `s` is the [`Simd`] token and `S` its type. Whatever the body calls with `s` must be
/// `#[inline(always)]`, or it is compiled without the wide registers.
#[macro_export]
macro_rules! with_simd {
    (|$s:ident: $S:ident| $body:expr) => {
        $crate::with_simd!($crate::kernel::Isa::best(), |$s: $S| $body)
    };
    (@$token:ident, $s:ident, $S:ident, $body:expr) => {{
        #[allow(dead_code)]
        type $S = $crate::kernel::$token;
        $crate::kernel::Simd::enter($s, #[inline(always)] move || $body)
    }};
    ($isa:expr, |$s:ident: $S:ident| $body:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Isa::Avx512($s) => $crate::with_simd!(@Avx512, $s, $S, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Isa::Avx2($s) => $crate::with_simd!(@Avx2, $s, $S, $body),
            $crate::kernel::Isa::Baseline($s) => $crate::with_simd!(@Baseline, $s, $S, $body),
        }
    };
}

/// A token that proves the CPU has an instruction set, and offers its operations.
// Other crates cannot name `IntegerKernels`, so they cannot implement this. Safety rests on that.
pub trait Simd: IntegerKernels {
    /// A register of `LANES` floats.
    type V: Copy;
    /// Floats in a register: a power of two.
    const LANES: usize = size_of::<Self::V>() / size_of::<f32>();
    /// How many registers of queries fit in the register file, with their sums for four rows.
    const TILE_REGISTERS: usize;

    /// Does `work`, and compiles what is inlined into it for this instruction set.
    #[inline(always)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// `value` in every lane.
    fn splat(self, value: f32) -> Self::V;
    /// `values` in every quad.
    fn splat_quad(self, values: &[f32; QUAD]) -> Self::V;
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

    /// Loads `LANES` values of so many `BITS`, from element `at` of a row and without its scale.
    ///
    /// # Safety
    /// They must be readable, and `at` a multiple of `LANES`. Tables are padded so that a load may
    /// pass a row's end.
    unsafe fn load<const BITS: usize>(self, row: *const u8, at: usize) -> Self::V;

    /// Asks for the cache line at `address`, which need not be valid.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {
        #[cfg(target_arch = "x86_64")]
        super::x86::prefetch(_address);
    }

    /// Loads the first `LANES` of `values`, with `fill` in the lanes past their end.
    #[inline(always)]
    fn read_or(self, values: &[f32], fill: f32) -> Self::V {
        if values.len() >= Self::LANES {
            // SAFETY: the slice holds a whole register.
            return unsafe { self.load::<32>(values.as_ptr().cast(), 0) };
        }
        let mut lanes = self.splat(fill);
        // SAFETY: the register is nothing but floats, and has room for these.
        unsafe { values.as_ptr().copy_to_nonoverlapping((&raw mut lanes).cast(), values.len()) };
        lanes
    }

    /// Loads the first `LANES` of `values`, with zero in the lanes past their end.
    #[inline(always)]
    fn read(self, values: &[f32]) -> Self::V {
        self.read_or(values, 0.0)
    }

    /// Stores as many lanes as `values` has room for.
    #[inline(always)]
    fn write(self, values: &mut [f32], a: Self::V) {
        let to = values.as_mut_ptr();
        // SAFETY: the register is nothing but floats, and no more are written than both have.
        unsafe {
            match values.len() {
                room if room < Self::LANES => to.copy_from((&raw const a).cast(), room),
                _ => to.cast::<Self::V>().write_unaligned(a),
            }
        }
    }
}

/// Implements methods of a token that are each a few intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident($($arg:ident: $kind:ty),*) -> $out:ty $body:block)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, reason = "some targets' operations are safe")]
        fn $name(self, $($arg: $kind),*) -> $out {
            // SAFETY: `self` proves the instruction set, and any access is within a reference.
            unsafe { $body }
        }
    )*};
}
pub(super) use intrinsics;
