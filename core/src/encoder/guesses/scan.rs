//! The softmax over a space's words, of which only the likeliest few are kept.

use super::{Guesser, LOG_PRIOR_STEP, NAMED_ONLY, NEVER, OwnWords};
use crate::kernel::{BLOCK_ROWS, CHIP, Queries, exp};
use crate::neighbours::Best;
use crate::{Error, Neighbour};

/// The logit of a word that cannot be a guess.
const RULED_OUT: f32 = -1e4;

/// Without a prior, so many of the commonest words in a thousand are taken to be function words.
const FUNCTION_WORDS_IN_A_THOUSAND: usize = 3;

/// Which words are held back or ruled out.
#[derive(Clone, Copy)]
pub struct Restraints<'r> {
    /// The words of the sentences.
    pub own_words: &'r OwnWords<'r>,
    /// The evidence that is weighed, in sentences' worth.
    pub worth: f32,
    /// The word being learned, if the space has it.
    pub own_row: Option<u32>,
    /// Whether any other row may be a guess.
    pub allow: &'r dyn Fn(u32) -> bool,
}

/// `e^x` to within 4%, for `x` up to zero. It sums the thousands of unlikely words, which on a
/// chip would cost more than their dot products if it were exact.
#[inline(always)]
fn rough_exp(x: f32) -> f32 {
    const PER_UNIT: f32 = (1 << 23) as f32 * core::f32::consts::LOG2_E;
    // The bits of one, less what centres the error.
    const ONE: f32 = 1_064_866_805.0;
    f32::from_bits((x * PER_UNIT + ONE) as u32)
}

/// The running sum of `e^(logit - shift)` over every word so far.
struct Mass {
    shift: f32,
    total: f32,
}

impl Mass {
    /// `largest` is the largest logit so far that may be a guess.
    fn add(&mut self, logits: &[f32], largest: f32) {
        if largest > self.shift {
            self.total *= exp(self.shift - largest);
            self.shift = largest;
        }
        let below = logits.iter().filter(|&&logit| logit > RULED_OUT && logit <= largest);
        self.total += below.map(|logit| rough_exp(logit - self.shift)).sum::<f32>();
    }

    /// Turns the best logits into probabilities.
    fn share_out(mut self, best: &mut [Neighbour]) {
        for word in &mut *best {
            let logit = word.similarity - self.shift;
            word.similarity = exp(logit);
            self.total += word.similarity - rough_exp(logit);
        }
        best.iter_mut().for_each(|word| word.similarity /= self.total.max(1.0));
    }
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
        let own_rows = restraints.own_words.rows();
        let each_echo = self.tuning.echo_penalty * restraints.worth
            / restraints.own_words.sentences().max(1) as f32;
        let allow = &|row| Some(row) != restraints.own_row && (restraints.allow)(row);
        let mut best = Best::above(found, RULED_OUT / 2.0);
        let mut mass = Mass { shift: RULED_OUT, total: 0.0 };

        let scores = scratch.get_mut(..BLOCK_ROWS).ok_or(Error::Scratch)?;
        for first in (0..self.space.words()).step_by(BLOCK_ROWS) {
            let logits = &mut scores[..BLOCK_ROWS.min(self.space.words() - first)];
            self.score_block(&query, first, logits);
            for &row in own_rows {
                let Some(logit) = logits.get_mut((row as usize).wrapping_sub(first)) else {
                    continue;
                };
                if *logit == RULED_OUT && self.prior(row as usize) == NAMED_ONLY {
                    let mut product = [0.0];
                    query.score(row as usize, &mut product);
                    *logit = self.logit(row as usize, product[0]);
                }
                *logit -= each_echo;
            }
            best.offer(first as u32, logits, allow);
            mass.add(logits, best.largest());
        }

        let best = best.finish();
        mass.share_out(best);
        Ok(best)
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

    /// A row's logit, from its `product` with the evidence.
    #[inline(always)]
    fn logit(&self, row: usize, product: f32) -> f32 {
        let norm = self.space.inverse_norms().get(row).unwrap_or(&0.0);
        product * norm + f32::from(self.prior(row)) * LOG_PRIOR_STEP
    }

    /// The logits of the rows from `first`.
    #[inline(always)]
    fn score_block(&self, query: &Queries<'_>, first: usize, logits: &mut [f32]) {
        let is_scanned = |row: usize| self.prior(row) > NAMED_ONLY;
        // A chip takes rows one by one anyway, and so saves the work of those that it passes over.
        if CHIP && query.takes_single_rows() {
            logits.fill(RULED_OUT);
            let rows = (first..first + logits.len()).filter(|&row| is_scanned(row));
            query.score_each_i4(rows, |row, product| {
                if let Some(logit) = logits.get_mut(row - first) {
                    *logit = self.logit(row, product);
                }
            });
            return;
        }
        query.score(first, logits);
        for (row, logit) in (first..).zip(logits) {
            *logit = if is_scanned(row) { self.logit(row, *logit) } else { RULED_OUT };
        }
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
}
