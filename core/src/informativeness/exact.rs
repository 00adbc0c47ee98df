//! Exact CI and CWI in one pass over the output table.
//!
//! Logits are linear in the context. So each word's own logits are computed once, and the whole
//! context and each context without one word are sums and differences of those.

use core::ops::Range;

use super::moments::Moments;
use super::{Predictor, context_informativeness, word_informativeness};
use crate::kernel::{BLOCK_ROWS, Queries, add_scaled, scaled_difference};
use crate::{Arithmetic, Error, Sentence, Space, Token};

/// One sentence's pass over some blocks of the output table. Passes over other blocks merge.
pub struct ExactPass<'a> {
    predictor: Predictor<'a>,
    queries: Queries<'a>,
    whole: Moments,
    /// For each word, of the context without it.
    without: &'a mut [Moments],
    word_logits: &'a mut [f32],
    total_logits: &'a mut [f32],
}

impl<'a> ExactPass<'a> {
    /// The floats of scratch for a sentence with `words` known words.
    pub fn scratch_len(space: &Space<'_>, words: usize, arithmetic: Arithmetic) -> usize {
        Predictor::of(space).map_or(0, |Predictor { output, .. }| {
            Queries::storage_len(&output, words, arithmetic)
                .saturating_add(words.saturating_mul(Moments::FLOATS + BLOCK_ROWS))
                .saturating_add(BLOCK_ROWS.max(output.dimensions()))
        })
    }

    /// The work of a whole pass for a sentence with `words` known words.
    pub fn multiply_adds(space: &Space<'_>, words: usize) -> usize {
        Predictor::of(space).map_or(0, |Predictor { output, .. }| {
            (output.rows() * output.dimensions()).saturating_mul(words)
        })
    }

    /// Prepares a pass for the known words of `tokens`.
    pub fn new(
        space: &Space<'a>,
        tokens: &[Token],
        arithmetic: Arithmetic,
        mut scratch: &'a mut [f32],
    ) -> Result<Self, Error> {
        let predictor = Predictor::of(space)?;
        let words = predictor.rows(tokens).count();
        let word_logits = scratch.split_off_mut(..words * BLOCK_ROWS).ok_or(Error::Scratch)?;
        let mut queries = Queries::new(predictor.output, words, arithmetic, &mut scratch)?;
        let without = scratch.split_off_mut(..words * Moments::FLOATS).ok_or(Error::Scratch)?;
        let without = bytemuck::try_cast_slice_mut(without).map_err(|_| Error::Scratch)?;
        without.fill(Moments::EMPTY);
        let vector = scratch.get_mut(..predictor.input.dimensions()).ok_or(Error::Scratch)?;
        queries.set_rows(&predictor.input, predictor.rows(tokens), vector);
        let total_logits = scratch.get_mut(..BLOCK_ROWS).ok_or(Error::Scratch)?;
        Ok(Self { predictor, queries, whole: Moments::EMPTY, without, word_logits, total_logits })
    }

    /// The blocks that a whole pass covers.
    pub fn blocks(&self) -> usize {
        if self.without.is_empty() { 0 } else { self.predictor.output.rows().div_ceil(BLOCK_ROWS) }
    }

    /// Takes in a range of blocks.
    pub fn scan(&mut self, blocks: Range<usize>) {
        let words = self.without.len();
        for block in blocks {
            let rows = self.queries.score(block * BLOCK_ROWS, self.word_logits);
            let total = &mut self.total_logits[..rows];
            total.fill(0.0);
            for own in self.word_logits.chunks_exact(BLOCK_ROWS) {
                add_scaled(total, 1.0, own);
            }
            if words > 1 {
                let share = ((words - 1) as f32).recip();
                for (own, moments) in
                    self.word_logits.chunks_exact_mut(BLOCK_ROWS).zip(&mut *self.without)
                {
                    scaled_difference(total, own, share);
                    moments.absorb(&mut own[..rows]);
                }
            }
            let share = (words as f32).recip();
            total.iter_mut().for_each(|logit| *logit *= share);
            self.whole.absorb(total);
        }
    }

    /// Takes in a pass of the same sentence over other blocks.
    pub fn merge(&mut self, other: &ExactPass<'_>) {
        self.whole.merge(other.whole);
        self.without.iter_mut().zip(&*other.without).for_each(|(own, other)| own.merge(*other));
    }

    /// Writes CI and CWI into the sentence that the pass was prepared for.
    pub fn finish(&self, sentence: &mut Sentence<'_>) {
        let of_entropy = context_informativeness(self.predictor.output.rows());
        // An empty context has taken in nothing, and its CI is zero.
        let informativeness = |moments: &Moments| match moments.mass > 0.0 {
            true => of_entropy(moments.entropy()),
            false => 0.0,
        };
        let ci = informativeness(&self.whole);
        let mut without = self.without.iter();
        for token in &mut *sentence.tokens {
            let rest = self.predictor.row(token).and_then(|_| without.next());
            token.cwi = rest.map_or(0.0, |rest| word_informativeness(ci, informativeness(rest)));
        }
        sentence.ci = Some(ci as f32);
    }
}
