//! Division and the logarithm in `f64`, from products and sums alone. A chip has no `f64` hardware,
//! and the usual routines for these two take 1.5 KiB of its flash.

use core::f64::consts::{LN_2, SQRT_2};

/// `1 / x`, for an `x` in the range of `f32`: that of `f32`, and two of Newton's steps.
pub(super) fn reciprocal(x: f64) -> f64 {
    let mut guess = f64::from((x as f32).recip());
    for _ in 0..2 {
        guess *= 2.0 - x * guess;
    }
    guess
}

/// The natural logarithm of a positive `x`.
pub(super) fn ln(x: f64) -> f64 {
    // `x` is `2^twos` times a number within a factor of √2 of one.
    let twos = ((x * SQRT_2).to_bits() >> 52) as i32 - 1023;
    let near_one = f64::from_bits(x.to_bits().wrapping_sub((twos as u64) << 52));

    // ln m = 2 (s + s³/3 + s⁵/5 + …), for s = (m - 1) / (m + 1).
    const FACTORS: [f64; 8] =
        [2.0 / 15.0, 2.0 / 13.0, 2.0 / 11.0, 2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    let s = (near_one - 1.0) * reciprocal(near_one + 1.0);
    let series = FACTORS.iter().fold(0.0, |series, factor| series * (s * s) + factor);
    f64::from(twos as f32) * LN_2 + s * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_are_within_1e_13() {
        for step in -20_000..20_000 {
            let x = 1.001f64.powi(step);
            assert!((reciprocal(x) * x - 1.0).abs() < 1e-13, "{x}");
            assert!((ln(x) - x.ln()).abs() < 1e-13, "{x}");
        }
    }
}
