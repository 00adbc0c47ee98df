//! The exponential, and the softmax and logistic function that are made of it.

use core::f32::consts::LOG2_E;

#[cfg(cortex_m_dsp)]
pub(crate) use super::cortex_m::exp::exponentiate;
use super::{BLOCK_ROWS, Portable, Simd};
use crate::with_simd;

/// Arguments are held within this of zero, which keeps results and their products normal.
pub(super) const RANGE: f32 = 60.0;

/// Rounds to an integer and leaves it, with the exponent's bias, in the low bits.
pub(super) const BIASED_ROUNDER: f32 = super::ROUNDER + 127.0;

/// ln 2 in two parts, the first short enough to be multiplied exactly.
pub(super) const LN_2_HIGH: f32 = 355.0 / 512.0;
pub(super) const LN_2_LOW: f32 = -2.121_944_4e-4;

/// The series of `e^x`, highest power first.
pub(super) const SERIES: [f32; 7] =
    [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];

/// `e^x` for `x` within [`RANGE`], to 3e-7 relative.
#[inline(always)]
fn exp_lanes<S: Simd>(s: S, x: S::V) -> S::V {
    let rounded = s.mul_add(x, s.splat(LOG2_E), s.splat(BIASED_ROUNDER));
    let twos = s.sub(rounded, s.splat(BIASED_ROUNDER));
    let rest = s.mul_add(twos, s.splat(-LN_2_LOW), s.mul_add(twos, s.splat(-LN_2_HIGH), x));
    // Written out, since a build for size would keep a loop.
    let series = s.mul_add(s.splat(SERIES[0]), rest, s.splat(SERIES[1]));
    let series = s.mul_add(series, rest, s.splat(SERIES[2]));
    let series = s.mul_add(series, rest, s.splat(SERIES[3]));
    let series = s.mul_add(series, rest, s.splat(SERIES[4]));
    let series = s.mul_add(series, rest, s.splat(SERIES[5]));
    let series = s.mul_add(series, rest, s.splat(SERIES[6]));
    s.mul(series, s.low_bits_to_exponent(rounded))
}

#[inline(always)]
fn clamped<S: Simd>(s: S, x: S::V) -> S::V {
    s.min(s.max(x, s.splat(-RANGE)), s.splat(RANGE))
}

/// `e^x`, with `x` held within [`RANGE`].
pub fn exp(x: f32) -> f32 {
    exp_lanes(Portable, clamped(Portable, x))
}

/// The logistic function of each lane.
#[inline(always)]
pub fn sigmoid_lanes<S: Simd>(s: S, logit: S::V) -> S::V {
    let odds_against = exp_lanes(s, clamped(s, s.sub(s.splat(0.0), logit)));
    s.div(s.splat(1.0), s.add(s.splat(1.0), odds_against))
}

/// `tanh x = 2σ(2x) - 1`, of each lane.
#[inline(always)]
pub fn tanh_lanes<S: Simd>(s: S, x: S::V) -> S::V {
    s.mul_add(sigmoid_lanes(s, s.add(x, x)), s.splat(2.0), s.splat(-1.0))
}

/// Where [`tanh_ratio`] reaches one.
pub(crate) const TANH_LIMIT: f32 = 4.97;

/// `tanh x` to within 1e-4, up to [`TANH_LIMIT`], by a ratio of polynomials (Padé).
#[inline(always)]
pub(crate) const fn tanh_ratio(x: f32) -> f32 {
    let square = x * x;
    let above = x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)));
    above / (135_135.0 + square * (62_370.0 + square * (3150.0 + square * 28.0)))
}

/// Replaces each value with its `tanh`, in half the time that a chip takes over the exact one.
#[inline(never)]
pub(crate) fn quick_tanh(values: &mut [f32]) {
    for value in values {
        // Magnitudes order as their bits do, and a chip compares those far faster.
        let is_beyond = value.to_bits() << 1 > TANH_LIMIT.to_bits() << 1;
        *value = tanh_ratio(if is_beyond { TANH_LIMIT.copysign(*value) } else { *value });
    }
}

/// The logistic function σ.
pub fn sigmoid(logit: f32) -> f32 {
    (1.0 + exp(-logit)).recip()
}

/// The step of negative sampling for one pair of words: `rate * (label - σ(logit))`.
#[inline(always)]
pub fn logistic_gradient<S: Simd>(s: S, logit: S::V, label: S::V, rate: S::V) -> S::V {
    s.mul(rate, s.sub(label, sigmoid_lanes(s, logit)))
}

/// Sums over a run of logits `x`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Exponentials {
    /// What was taken from every logit: at least the largest of them.
    pub shift: f32,
    /// `Σ e^(x - shift)`.
    pub mass: f32,
    /// `Σ (x - shift) e^(x - shift)`.
    pub energy: f32,
}

/// Replaces each logit `x` with `e^(x - shift)`, for a shift of at least `floor`.
#[cfg(not(cortex_m_dsp))]
pub(crate) fn exponentiate(logits: &mut [f32], floor: f32) -> Exponentials {
    with_simd!(|s: S| {
        let mut largest = s.splat(floor);
        for lanes in logits.chunks(S::LANES) {
            largest = s.max(largest, s.read_or(lanes, f32::MIN));
        }
        let shift = s.largest(largest);
        let [mut mass, mut energy] = [s.splat(0.0); 2];
        for lanes in logits.chunks_mut(S::LANES) {
            let x = s.max(s.sub(s.read_or(lanes, f32::MIN), s.splat(shift)), s.splat(-RANGE));
            let weights = exp_lanes(s, x);
            mass = s.add(mass, weights);
            energy = s.mul_add(weights, x, energy);
            s.write(lanes, weights);
        }
        Exponentials { shift, mass: s.sum(mass), energy: s.sum(energy) }
    })
}

/// The sums over the logits `(total - own) * share`, from a `shift` that need not be the largest.
/// There are none if it is too far below that. It saves a host two passes and their stores.
pub(crate) fn exponentials_without(
    own: &[f32; BLOCK_ROWS],
    total: &[f32; BLOCK_ROWS],
    share: f32,
    shift: f32,
) -> Option<Exponentials> {
    let sums = with_simd!(|s: S| {
        let [mut mass, mut energy] = [s.splat(0.0); 2];
        for (own, total) in own.chunks_exact(S::LANES).zip(total.chunks_exact(S::LANES)) {
            let rest = s.sub(s.read(total), s.read(own));
            let x = clamped(s, s.mul_add(rest, s.splat(share), s.splat(-shift)));
            let weights = exp_lanes(s, x);
            mass = s.add(mass, weights);
            energy = s.mul_add(weights, x, energy);
        }
        Exponentials { shift, mass: s.sum(mass), energy: s.sum(energy) }
    });
    (sums.mass <= BLOCK_ROWS as f32).then_some(sums)
}

/// Replaces logits with their softmax.
pub fn softmax(logits: &mut [f32]) {
    let mass = exponentiate(logits, f32::MIN).mass;
    super::scale(logits, mass.recip());
}
