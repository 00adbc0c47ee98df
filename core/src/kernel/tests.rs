//! The [`checks`] that a chip shares, and the kernels that are not public, on every instruction set.

use std::vec;
use std::vec::Vec;

use super::checks::{DIMENSIONS, ROWS, Sample, assert_near, scan, values};
use super::*;
use crate::{Encoding, Random};

fn on_each_isa(check: impl Fn()) {
    for isa in Isa::available() {
        simd::CHOSEN.set(Some(isa));
        check();
    }
    simd::CHOSEN.set(None);
}

#[test]
fn the_public_kernels_match_f64() {
    checks::ALL.into_iter().for_each(on_each_isa);
}

#[test]
fn long_rows_match_f64_in_tiles_and_out_of_them() {
    let vectors: Vec<_> = (100..125).map(values).collect();
    let set = |all: &mut Queries<'_>| (0..25).for_each(|at| all.set(at, &vectors[at]));
    for (&encoding, dimensions) in Encoding::ALL.iter().flat_map(|one| [(one, 1024), (one, 1025)]) {
        let sample = Sample::new(encoding, 7, dimensions);
        let expected = |at: usize, row| sample.product(row, &vectors[at]);
        let check = |at, row, score| assert_near(score, expected(at, row), 1e-4);
        on_each_isa(|| scan(sample.table(), Arithmetic::Float, 25, set, check));
    }
}

#[test]
fn scans_with_rows_as_queries_match_f64() {
    let encodings = [Encoding::I8, Encoding::I4].into_iter();
    for (encoding, dimensions) in encodings.flat_map(|one| DIMENSIONS.map(|width| (one, width))) {
        let sample = Sample::new(encoding, ROWS, dimensions);
        let table = sample.table();
        let term = |a, b, at| sample.value(a, at) * sample.value(b, at);
        let product = |a, b| (0..dimensions).map(|at| term(a, b, at)).sum();
        let expected = Vec::from_iter((0..49 * ROWS).map(|at| product(at / ROWS, at % ROWS)));
        let set = |all: &mut Queries<'_>| all.set_rows(&table, 0..49, &mut vec![0.0; dimensions]);
        for count in (1..=13).chain([25, 49]) {
            on_each_isa(|| {
                // Only x86's tiles multiply the codes exactly. Floats round at each step.
                let is_exact = count > 1 && !matches!(Isa::best(), Isa::Baseline(_));
                let tolerance = if is_exact { 3e-5 } else { 2e-4 };
                scan(table, Arithmetic::Float, count, set, |query, row, score| {
                    assert_near(score, expected[query * ROWS + row], tolerance);
                });
            });
        }
    }
}

#[test]
fn products_of_nibbles_are_exact() {
    let random = &mut Random::new(7);
    for count in [1usize, 8, 31, 32, 125, 320, 1500] {
        let mut drawn = || (0..count.div_ceil(8)).map(|_| random.bits() as u32).collect::<Vec<_>>();
        let full = vec![u32::MAX; count.div_ceil(8)];
        for [first, second] in [[drawn(), drawn()], [full.clone(), full]] {
            let level =
                |words: &[u32], at: usize| (words[at / 8] >> (at % 8 * 4) & 15) as f32 - 7.5;
            let expected: f32 = (0..count).map(|at| level(&first, at) * level(&second, at)).sum();
            on_each_isa(|| {
                let storage = &mut vec![f32::NAN; Nibbles::storage_len(count)];
                let mut nibbles = Nibbles::new(storage);
                nibbles.set(&first, count);
                assert_eq!(nibbles.dot(&second), expected);
            });
        }
    }
}

#[test]
fn exponential_sums_match_f64() {
    for length in 1..70 {
        let logits: Vec<f32> =
            values(length)[1..=length].iter().map(|x| 10.0 * x + 200.0).collect();
        on_each_isa(|| {
            let mut weights = logits.clone();
            let sums = exponentiate(&mut weights, f32::MIN);
            assert_eq!(sums.shift, logits.iter().copied().fold(f32::MIN, f32::max));
            let shifted: Vec<f64> = logits.iter().map(|x| f64::from(x - sums.shift)).collect();
            assert_near(sums.mass, shifted.iter().map(|x| x.exp()).sum(), 1e-5);
            assert_near(sums.energy, shifted.iter().map(|x| x * x.exp()).sum(), 1e-5);
            weights.iter().zip(shifted).for_each(|(&weight, x)| assert_near(weight, x.exp(), 1e-6));
        });
    }
}

#[test]
fn exp_is_accurate_over_its_whole_range() {
    for step in -60_000..=60_000 {
        let x = step as f32 / 1000.0;
        let expected = f64::from(x).exp();
        assert_near(exp(x), expected, 3e-7 * expected);
    }
}

#[test]
fn the_logistic_gradient_matches_f64_even_when_saturated() {
    for logit in [-1e9, -70.0, -3.0, 0.0, 0.4, 12.0, 1e9] {
        let expected = 0.5 * (1.0 - 1.0 / (1.0 + f64::from(-logit).exp()));
        assert_near(logistic_gradient(Portable, logit, 1.0, 0.5), expected, 1e-7);
    }
}

#[test]
fn the_quick_tanh_is_within_1e_4() {
    for x in (-8000..8000).map(|step| step as f32 / 1000.0).chain([f32::MIN, f32::MAX]) {
        let mut found = [x];
        quick_tanh(&mut found);
        assert!((found[0] - x.tanh()).abs() < 1e-4 && found[0].abs() <= 1.0, "{x}");
    }
}
