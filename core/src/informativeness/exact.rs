//! Exact CI and CWI in one pass over the output table.
//!
//! Logits are linear in the context. So each word's own logits are computed once, and the whole
//! context and each context without one word are sums and differences of those.

use core::ops::Range;

use super::{Moments, Predictor, context_informativeness, word_informativeness};
use crate::kernel::{BLOCK_ROWS, CHIP, LINE, Queries};
use crate::kernel::{add_scaled, blend, exponentials_without, on_a_line, scale};
use crate::{Arithmetic, Error, Sentence, Space, Token};

/// One sentence's pass over some blocks of the output table. Passes over other blocks merge.
pub struct ExactPass<'a> {
    predictor: Predictor<'a>,
    queries: Queries<'a>,
    whole: Moments,
    /// For each word, of the context without it.
    without: &'a mut [Moments],
    /// A block for each word, and then one for their sum.
    logits: &'a mut [[f32; BLOCK_ROWS]],
}

impl<'a> ExactPass<'a> {
    /// The floats of scratch for a sentence with `words` known words.
    pub fn scratch_len(space: &Space<'_>, words: usize, arithmetic: Arithmetic) -> usize {
        Predictor::of(space).map_or(0, |Predictor { output, .. }| {
            Queries::storage_len(&output, words, arithmetic)
                .saturating_add(words.saturating_mul(Moments::FLOATS + BLOCK_ROWS))
                .saturating_add(BLOCK_ROWS.max(output.dimensions()) + (LINE - 1))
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
        let mut queries = Queries::new(predictor.output, words, arithmetic, &mut scratch)?;
        let without = scratch.split_off_mut(..words * Moments::FLOATS).ok_or(Error::Scratch)?;
        let without = bytemuck::try_cast_slice_mut(without).map_err(|_| Error::Scratch)?;
        without.fill(Moments::EMPTY);
        let vector = scratch.get_mut(..predictor.input.dimensions()).ok_or(Error::Scratch)?;
        queries.set_rows(&predictor.input, predictor.rows(tokens), vector);
        let logits =
            on_a_line(scratch).as_chunks_mut().0.get_mut(..words + 1).ok_or(Error::Scratch)?;
        Ok(Self { predictor, queries, whole: Moments::EMPTY, without, logits })
    }

    /// The blocks that a whole pass covers.
    pub fn blocks(&self) -> usize {
        if self.without.is_empty() { 0 } else { self.predictor.output.rows().div_ceil(BLOCK_ROWS) }
    }

    /// Takes in a range of blocks.
    pub fn scan(&mut self, blocks: Range<usize>) {
        let Some((total, words)) = self.logits.split_last_mut() else { return };
        let count = words.len() as f32;
        let share = (count - 1.0).recip();
        // A lone word leaves no context.
        let without = if words.len() > 1 { &mut *self.without } else { &mut [] };
        for block in blocks {
            let rows = self.queries.score(block * BLOCK_ROWS, words.as_flattened_mut());
            total.fill(0.0);
            words.iter().for_each(|own| add_scaled(total, 1.0, &own[..rows]));
            for (own, moments) in words.iter_mut().zip(&mut *without) {
                if !CHIP
                    && rows == BLOCK_ROWS
                    && let Some(sums) = exponentials_without(own, total, share, moments.shift)
                {
                    moments.add(sums);
                } else {
                    blend(own, -share, share, total);
                    moments.absorb(&mut own[..rows]);
                }
            }
            scale(total, count.recip());
            self.whole.absorb(&mut total[..rows]);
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
