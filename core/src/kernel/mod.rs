//! Every loop over a row or a table. Hosts run them on a [`Simd`], and chips have some of their own.

#[cfg(test)]
mod checks;
#[cfg(cortex_m_dsp)]
mod cortex_m;
mod exp;
mod integer;
#[cfg_attr(cortex_m_dsp, allow(dead_code))]
mod no_fpu;
mod queries;
mod rows;
mod simd;
mod slices;
#[cfg(test)]
mod tests;
mod tile;
mod trigrams;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use exp::{
    Exponentials, TANH_LIMIT, exponentials_without, exponentiate, quick_tanh, tanh_ratio,
};
pub use exp::{exp, logistic_gradient, sigmoid, sigmoid_lanes, softmax, tanh_lanes};
pub(crate) use integer::Nibbles;
pub(crate) use no_fpu::Unpacked;
pub use queries::{Arithmetic, Queries, add_rows_in};
pub use simd::{Baseline, Isa, Job, Portable, Simd};
pub use slices::{add_scaled, dot, normalise, scale, sqrt};
pub(crate) use slices::{blend, on_a_line};
pub(crate) use trigrams::{Places, Words};
#[cfg(target_arch = "x86_64")]
pub use x86::{Avx2, Avx512};

/// How many rows a scan scores at a time. Chips trade speed for less scratch.
pub const BLOCK_ROWS: usize = if WIDE_TARGET { 256 } else { 32 };

/// Adding this, 1.5 * 2^23, rounds a float to an integer and leaves that in its low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// The floats in a cache line, and in the widest register. Chips have neither.
pub(crate) const LINE: usize = if CHIP { 1 } else { 16 };

/// The floats in 128 bits, within which shuffles are cheap.
const QUAD: usize = 4;

const WIDE_TARGET: bool =
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "wasm32"));

/// Whether flash is scarce, so that floats go through one small loop and not through tiles.
pub(crate) const CHIP: bool = cfg!(target_os = "none") && !WIDE_TARGET;

/// Whether floats are worked in software, so that it pays to work in integers instead.
pub(crate) const NO_FPU: bool = cfg!(no_fpu);

/// Evaluates `$body` with the constant `$bits` as the size of a value in `$encoding`.
macro_rules! with_bits {
    ($encoding:expr, $bits:ident => $body:expr) => {
        with_bits!($encoding, $bits => $body, F32 F16 I8 I4)
    };
    ($encoding:expr, $bits:ident => $body:expr, $($name:ident)*) => {
        match $encoding {
            $($crate::Encoding::$name => {
                const $bits: usize = $crate::Encoding::$name.bits();
                $body
            })*
            #[allow(unreachable_patterns, reason = "some kernels are not for floats")]
            _ => {}
        }
    };
}
use with_bits;
