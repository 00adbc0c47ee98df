//! The one place that picks an instruction set.

use super::{Baseline, Simd};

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

/// Work for [`Isa::run`]: what [`with_simd`] does, for state with methods of its own.
pub trait Job {
    /// What the work yields.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// Whether the CPU has every named x86 feature. Without `std`, only the build's flags can say.
#[cfg(target_arch = "x86_64")]
macro_rules! cpu_has {
    ($($feature:tt),+) => {{
        #[cfg(any(feature = "std", test))]
        let found = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(any(feature = "std", test)))]
        let found = cfg!(all($(target_feature = $feature),+));
        found
    }};
}
#[cfg(target_arch = "x86_64")]
pub(in crate::kernel) use cpu_has;

#[cfg(test)]
std::thread_local! {
    /// What a test has put in place of the widest instruction set.
    pub static CHOSEN: core::cell::Cell<Option<Isa>> = const { core::cell::Cell::new(None) };
}

impl Isa {
    /// Every instruction set of this CPU, widest first.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            super::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            super::Avx2::detect().map(Self::Avx2),
            Some(Self::Baseline(Baseline {})),
        ]
        .into_iter()
        .flatten()
    }

    /// The widest instruction set of this CPU.
    #[inline]
    pub fn best() -> Self {
        #[cfg(test)]
        if let Some(chosen) = CHOSEN.get() {
            return chosen;
        }
        if cfg!(not(target_arch = "x86_64")) {
            return Self::Baseline(Baseline {});
        }
        let widest = || Self::available().next().unwrap_or(Self::Baseline(Baseline {}));
        #[cfg(feature = "std")]
        {
            static BEST: std::sync::OnceLock<Isa> = std::sync::OnceLock::new();
            *BEST.get_or_init(widest)
        }
        #[cfg(not(feature = "std"))]
        widest()
    }

    /// Runs `job` with this instruction set.
    #[inline]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        with_simd!(self, |s: S| job.run(s))
    }
}
