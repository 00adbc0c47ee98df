//! The softmax over a space's words, of which only the likeliest few are kept.

use core::ops::Range;

use super::{Guesser, LOG_PRIOR_STEP, NAMED_ONLY, NEVER, OwnWords};
use crate::kernel::{BLOCK_ROWS, CHIP, NO_FPU, Queries, Unpacked, exp, exponentiate};
use crate::neighbours::Best;
use crate::{Error, Neighbour, with_simd};

/// The logit of a word that cannot be a guess.
const RULED_OUT: f32 = -1e4;

/// Without a prior, so many of the commonest words in a thousand are taken to be function words.
const FUNCTION_WORDS_IN_A_THOUSAND: usize = 3;

/// Which words are held back or ruled out.
#[derive(Clone, Copy)]
pub struct Restraints<'r> {
    /// The words of the sentences.
    pub own_words: &'r OwnWords<'r>,
    /// The effective number of sentences: fewer than there are, since they repeat each other.
    pub effective: f32,
    /// The word being learned, if the space has it.
    pub own_row: Option<u32>,
    /// Whether any other row may be a guess.
    pub allow: &'r dyn Fn(u32) -> bool,
}

/// What a float's bits gain for each unit of its logarithm, and those of one, less what centres the
/// error of taking that gain as even.
const BITS_PER_UNIT: f32 = (1 << 23) as f32 * core::f32::consts::LOG2_E;
const BITS_OF_ONE: f32 = 1_064_866_805.0;

/// `e^x` to within 4%, for `x` up to zero. It sums the thousands of unlikely words, which on a
/// chip would cost more than their dot products if it were exact.
#[inline(always)]
fn rough_exp(x: f32) -> f32 {
    f32::from_bits((x * BITS_PER_UNIT + BITS_OF_ONE) as u32)
}

/// A tally's bar and shift in fixed point, by which a chip without an FPU passes over unlikely words.
struct FixedBar {
    bar: i32,
    shift: i32,
}

impl FixedBar {
    const ONE: i32 = 1 << 12;

    fn of(tally: &Tally<'_, '_>) -> Self {
        let bar = Self::fixed(Unpacked::of(tally.best.bar()));
        // It is lowered by more than the rounding of it and of a logit.
        Self { bar: bar - 2 - (bar.abs() >> 16), shift: Self::fixed(Unpacked::of(tally.shift)) }
    }

    #[inline(never)]
    fn fixed(value: Unpacked) -> i32 {
        value.fixed(Self::ONE.ilog2() as i32, 26)
    }

    /// A word's [`rough_exp`] from the shift, if its [`logit`] is below the bar.
    #[inline(always)]
    fn weight_if_below(&self, product: Unpacked, inverse_norm: f32, prior: u8) -> Option<f32> {
        const STEP: i32 = (LOG_PRIOR_STEP * FixedBar::ONE as f32) as i32;
        const GAIN: i32 = (BITS_PER_UNIT / FixedBar::ONE as f32 + 0.5) as i32;
        let scaled = product.shortened().times(Unpacked::of(inverse_norm));
        let logit = Self::fixed(scaled) + i32::from(prior) * STEP;
        let bits = (logit - self.shift).clamp(-80 * Self::ONE, 0) * GAIN + BITS_OF_ONE as i32;
        (logit < self.bar).then_some(f32::from_bits(bits as u32))
    }
}

/// What a scan has found so far.
struct Tally<'n, 't> {
    best: Best<'n>,
    /// The sum of `e^(logit - shift)` over every word. `shift` is the largest logit of a guess.
    mass: f32,
    shift: f32,
    allow: &'t dyn Fn(u32) -> bool,
    /// The sentences' words, once for each sentence that holds them.
    own_rows: &'t [u32],
    /// What a logit loses for each of those.
    penalty: f32,
}

impl<'n> Tally<'n, '_> {
    /// Takes in one row's logit, on a chip.
    fn add(&mut self, row: usize, logit: f32) {
        self.best.offer(row as u32, &[logit], self.allow);
        let largest = self.best.largest();
        if largest > self.shift {
            self.mass *= exp(self.shift - largest);
            self.shift = largest;
        }
        if logit > RULED_OUT && logit <= largest {
            self.mass += rough_exp(logit - self.shift);
        }
    }

    /// The same for the rows from `first`, on a host, where the exact exponential is as cheap.
    fn add_block(&mut self, first: usize, logits: &mut [f32]) {
        self.best.offer(first as u32, logits, self.allow);
        let largest = self.best.largest();
        let each = logits.iter_mut();
        with_simd!(|s: S| for logit in each {
            *logit = if *logit <= largest { *logit } else { RULED_OUT };
        });
        let block = exponentiate(logits, self.shift);
        self.mass = self.mass * exp(self.shift - block.shift) + block.mass;
        self.shift = block.shift;
    }

    /// The best words, with their probabilities.
    fn finish(mut self) -> &'n mut [Neighbour] {
        let best = self.best.finish();
        for word in &mut *best {
            let logit = word.similarity - self.shift;
            word.similarity = exp(logit);
            if CHIP {
                self.mass += word.similarity - rough_exp(logit);
            }
        }
        best.iter_mut().for_each(|word| word.similarity /= self.mass.max(1.0));
        best
    }
}

/// A word's logit, from its row's `product` with the evidence and the inverse of the row's length.
#[inline(always)]
fn logit(product: f32, inverse_norm: f32, prior: u8) -> f32 {
    product * inverse_norm + f32::from(prior) * LOG_PRIOR_STEP
}

impl Guesser<'_> {
    /// The floats of scratch that guessing needs.
    pub fn scratch_len(&self) -> usize {
        let query = Queries::storage_len(&self.space.meaning(), 1, self.arithmetic);
        query + BLOCK_ROWS.max(2 * self.space.dimensions())
    }

    /// Fills `found` with the likeliest words and their probabilities, and returns what it filled.
    pub fn likeliest<'n>(
        &self,
        evidence: &[f32],
        restraints: &Restraints<'_>,
        mut scratch: &mut [f32],
        found: &'n mut [Neighbour],
    ) -> Result<&'n mut [Neighbour], Error> {
        let mut query = Queries::new(self.space.meaning(), 1, self.arithmetic, &mut scratch)?;
        query.set(0, evidence);
        let mut tally = Tally {
            best: Best::above(found, RULED_OUT / 2.0),
            mass: 0.0,
            shift: RULED_OUT,
            allow: &|row| Some(row) != restraints.own_row && (restraints.allow)(row),
            own_rows: restraints.own_words.rows(),
            penalty: self.tuning.echo_penalty * restraints.effective
                / restraints.own_words.sentences().max(1) as f32,
        };
        if CHIP {
            self.scan_rows(&query, &mut tally);
        } else {
            let scores = scratch.get_mut(..BLOCK_ROWS).ok_or(Error::Scratch)?;
            self.scan_blocks(&query, scores, &mut tally);
        }
        Ok(tally.finish())
    }

    /// A host scores whole blocks, in its wide registers.
    fn scan_blocks(&self, query: &Queries<'_>, scores: &mut [f32], tally: &mut Tally<'_, '_>) {
        for first in (0..self.space.words()).step_by(BLOCK_ROWS) {
            let priors = &self.block_of_priors(first);
            let holds = |&row: &u32| (row as usize).wrapping_sub(first) < BLOCK_ROWS;
            let highest = priors.iter().fold(NEVER, |highest, &prior| prior.max(highest));
            if highest <= NAMED_ONLY && !tally.own_rows.iter().any(holds) {
                continue;
            }
            let rows = query.score(first, scores);
            let logits = &mut scores[..rows];
            let norms = self.space.inverse_norms().get(first..).unwrap_or_default();
            let products = logits.iter_mut().zip(norms).zip(priors);
            with_simd!(|s: S| for ((product, &norm), &prior) in products {
                let floor = if prior > NAMED_ONLY { 0.0 } else { 2.0 * RULED_OUT };
                *product = (logit(*product, norm, prior) + floor).max(RULED_OUT);
            });
            for &row in tally.own_rows {
                if let Some(logit) = logits.get_mut((row as usize).wrapping_sub(first)) {
                    *logit = self.lone_logit(query, row as usize, tally);
                }
            }
            tally.add_block(first, logits);
        }
    }

    fn block_of_priors(&self, first: usize) -> [u8; BLOCK_ROWS] {
        let stored = self.priors.and_then(|priors| priors.get(first..)?.first_chunk().copied());
        stored.unwrap_or_else(|| core::array::from_fn(|offset| self.prior(first + offset)))
    }

    /// A chip takes rows one by one anyway, and so saves the work of those that it passes over.
    fn scan_rows(&self, query: &Queries<'_>, tally: &mut Tally<'_, '_>) {
        let words = self.space.words();
        let mut row = 0;
        while row < words {
            let ahead = tally.own_rows.iter().map(|&own| own as usize).filter(|&own| own >= row);
            row = self.scan_plain_rows(query, row..ahead.fold(words, usize::min), tally);
            if row < words {
                tally.add(row, self.lone_logit(query, row, tally));
            }
            row += 1;
        }
    }

    /// Scans `rows`, which no sentence holds, if there is a quick way. Returns where it stopped.
    #[inline(never)]
    fn scan_plain_rows(
        &self,
        query: &Queries<'_>,
        rows: Range<usize>,
        tally: &mut Tally<'_, '_>,
    ) -> usize {
        let Some(scorer) = query.row_scorer() else { return rows.start };
        let Some(priors) = self.priors.and_then(|priors| priors.get(..rows.end)) else {
            return rows.start;
        };
        let Some(norms) = self.space.inverse_norms().get(..rows.end) else { return rows.start };

        // The rare words, which come last, are mostly passed over, and eight at a time is quicker.
        let mut priors = priors;
        while let Some((rest, eight)) = priors.split_last_chunk::<8>()
            && rest.len() >= rows.start
            && u64::from_ne_bytes(*eight) & !u64::from_ne_bytes([NAMED_ONLY; 8]) == 0
        {
            priors = rest;
        }
        let mut fixed = NO_FPU.then(|| FixedBar::of(tally));
        for row in rows.start..priors.len() {
            if priors[row] > NAMED_ONLY {
                if let Some(fixed) = &fixed
                    && let Some(weight) =
                        fixed.weight_if_below(scorer.unpacked_score(row), norms[row], priors[row])
                {
                    tally.mass = Unpacked::of(weight).added_to(tally.mass);
                    continue;
                }
                let logit = logit(scorer.score(row), norms[row], priors[row]);
                if logit > tally.best.bar() {
                    tally.add(row, logit);
                    fixed = NO_FPU.then(|| FixedBar::of(tally));
                } else {
                    tally.mass += rough_exp(logit - tally.shift);
                }
            }
        }
        rows.end
    }

    /// Any one row's logit, less what it loses for standing in the sentences.
    fn lone_logit(&self, query: &Queries<'_>, row: usize, tally: &Tally<'_, '_>) -> f32 {
        let sentences = tally.own_rows.iter().filter(|&&own| own as usize == row).count();
        if self.prior(row) <= if sentences > 0 { NEVER } else { NAMED_ONLY } {
            return RULED_OUT;
        }
        let mut product = [0.0];
        query.score(row, &mut product);
        let norm = self.space.inverse_norms().get(row).unwrap_or(&0.0);
        logit(product[0], *norm, self.prior(row)) - sentences as f32 * tally.penalty
    }

    /// A row's stored prior. Without any, all but the commonest words are equally likely.
    #[inline(always)]
    fn prior(&self, row: usize) -> u8 {
        let Some(priors) = self.priors else {
            let is_common = row < self.space.words() / 1000 * FUNCTION_WORDS_IN_A_THOUSAND;
            return if is_common { NEVER } else { u8::MAX };
        };
        priors.get(row).copied().unwrap_or(NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_exponential_is_within_four_percent() {
        for step in 0..8000 {
            let x = step as f32 / -100.0;
            assert!((rough_exp(x) / x.exp() - 1.0).abs() < 0.04, "{x}");
        }
        assert_eq!(rough_exp(RULED_OUT), 0.0);
    }

    #[test]
    fn the_fixed_bar_passes_over_only_what_is_below_the_bar() {
        let random = &mut crate::Random::new(1);
        let found = &mut [Neighbour::default()];
        let best = Best::above(found, 7.3);
        let tally =
            Tally { best, mass: 0.0, shift: 9.0, allow: &|_| true, own_rows: &[], penalty: 0.0 };
        for _ in 0..100_000 {
            let product = 40.0 * random.unit() - 20.0;
            let norm = random.unit();
            let prior = random.below(256) as u8;
            let exact = logit(product, norm, prior);
            let unpacked = Unpacked::of(product).times(Unpacked::of(1.0));
            match FixedBar::of(&tally).weight_if_below(unpacked, norm, prior) {
                Some(weight) => {
                    assert!(exact < 7.3 && (weight / rough_exp(exact - 9.0) - 1.0).abs() < 0.01)
                }
                None => assert!(exact > 7.299),
            }
        }
    }
}
