//! What the methods that sum the context's vectors share.

use super::{Learner, Workspace, set_weights, tokens};
use crate::kernel::add_scaled;
use crate::{Error, Random, Sentence, Token};

/// word2vec's chance of keeping a word of this frequency, at the threshold `sample`.
pub fn keep_probability(frequency: f32, sample: f32) -> f32 {
    if frequency <= sample {
        return 1.0;
    }
    let ratio = frequency / sample;
    ((crate::kernel::sqrt(ratio) + 1.0) / ratio).min(1.0)
}

impl Learner<'_> {
    /// word2vec's chance of keeping the word.
    pub(super) fn keep_probability(&self, token: &Token) -> f32 {
        keep_probability(self.frequency(token), self.options.sample)
    }

    /// Keeps the words that survive word2vec's subsampling.
    pub(super) fn keep_at_random(&self, sentences: &mut [Sentence<'_>], random: &mut Random) {
        weigh_or_keep_all(sentences, &mut |token| {
            f32::from(random.unit() < self.keep_probability(token))
        });
    }

    /// Keeps the words whose CWI is over the threshold.
    pub(super) fn keep_informative(&self, sentences: &mut [Sentence<'_>]) {
        weigh_or_keep_all(sentences, &mut |token| {
            f32::from(token.cwi > self.options.cwi_threshold)
        });
    }

    /// Adds each word's vector, times its weight, to `vector`.
    pub(super) fn add_weighted(
        &self,
        sentences: &[Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        self.add_rows(sentences, self.options.center, workspace.scratch, vector)
    }

    /// The same, whatever the options say of centring.
    pub(super) fn add_rows(
        &self,
        sentences: &[Sentence<'_>],
        center: bool,
        scratch: &mut [f32],
        vector: &mut [f32],
    ) -> Result<(), Error> {
        let learned = scratch.get_mut(..vector.len()).ok_or(Error::Scratch)?;
        let mut total = 0.0;
        for token in tokens(sentences).filter(|token| token.weight != 0.0) {
            total += token.weight;
            if let Some(index) = token.learned() {
                self.lexicon.read(index, learned);
                add_scaled(vector, token.weight, learned);
            } else if let Some(row) = token.row() {
                self.space.meaning().add(row, token.weight, vector);
            }
        }
        if center {
            add_scaled(vector, -total, self.space.centre());
        }
        Ok(())
    }
}

/// Gives the words their weights or, if those are all zero, a weight of one each.
pub(super) fn weigh_or_keep_all(
    sentences: &mut [Sentence<'_>],
    weigh: &mut dyn FnMut(&Token) -> f32,
) {
    set_weights(sentences, weigh);
    if tokens(sentences).all(|token| token.weight == 0.0) {
        set_weights(sentences, &mut |_| 1.0);
    }
}

/// Weighs the words so that their sum is a weighted mean.
pub(super) fn weigh_mean(sentences: &mut [Sentence<'_>], weigh: &dyn Fn(&Token) -> f32) {
    weigh_or_keep_all(sentences, &mut |token| weigh(token));
    let total: f32 = tokens(sentences).map(Token::weight).sum();
    set_weights(sentences, &mut |token| token.weight / total);
}
