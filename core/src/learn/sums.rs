//! The methods that are a weighted sum of the context's vectors.

use core::f32::consts::LN_2;

use super::{Learner, Method, Sentence, Workspace, set_weights, tokens};
use crate::kernel::add_scaled;
use crate::{Error, Random, Token};

/// The frequency at which `bag` gives a word half weight.
const BAG_HALF_WEIGHT: f32 = 1e-3;

/// The weight that `bag` gives a word of this frequency.
pub fn bag_weight(frequency: f32) -> f32 {
    BAG_HALF_WEIGHT / (BAG_HALF_WEIGHT + frequency)
}

/// word2vec's chance of keeping a word of this frequency, at the threshold `sample`.
pub fn keep_probability(frequency: f32, sample: f32) -> f32 {
    if frequency <= sample {
        return 1.0;
    }
    let ratio = frequency / sample;
    ((crate::kernel::sqrt(ratio) + 1.0) / ratio).min(1.0)
}

/// Which words enter a sum.
#[derive(Clone, Copy)]
pub(super) enum Filter {
    None,
    Random,
    SelfInformation,
    Cwi,
}

impl Learner<'_> {
    pub(super) fn learn_by_sum(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        let method = self.options.method;
        match method {
            Method::SumRandom => self.filter(sentences, Filter::Random, workspace.random),
            Method::SumSelf => self.filter(sentences, Filter::SelfInformation, workspace.random),
            Method::SumCwi => self.filter(sentences, Filter::Cwi, workspace.random),
            Method::Bag => set_weights(sentences, &mut |token| bag_weight(self.frequency(token))),
            Method::Additive => weigh_mean(sentences, &|token| f32::from(!token.stop_word)),
            Method::Isf => weigh_mean(sentences, &|token| self.isf_weight(token)),
            Method::ALaCarte => weigh_mean(sentences, &|_| 1.0),
            _ => self.filter(sentences, Filter::None, workspace.random),
        }
        let center = self.options.center || method == Method::Bag;
        self.add_weighted(sentences, center, workspace.scratch, vector)?;
        if method == Method::ALaCarte {
            let mean = workspace.scratch.get_mut(..vector.len()).ok_or(Error::Scratch)?;
            mean.copy_from_slice(vector);
            vector.fill(0.0);
            self.a_la_carte_matrix()?.add_all(mean, vector);
        }
        Ok(())
    }

    /// Gives the words that pass a weight of one, or every word if none passes.
    pub(super) fn filter(
        &self,
        sentences: &mut [Sentence<'_>],
        filter: Filter,
        random: &mut Random,
    ) {
        let options = &self.options;
        let keep = |token: &Token| keep_probability(self.frequency(token), options.sample);
        weigh_or_keep_all(sentences, &mut |token| {
            f32::from(match filter {
                Filter::None => true,
                Filter::Random => random.unit() < keep(token),
                // nonce2vec's self-information: the log of the probability as a 32-bit integer.
                Filter::SelfInformation => {
                    libm::logf(keep(token)) + 32.0 * LN_2 > options.self_threshold
                }
                Filter::Cwi => token.cwi > options.cwi_threshold,
            })
        });
    }

    fn isf_weight(&self, token: &Token) -> f32 {
        let share = self.space.sentence_share(token.row().unwrap_or(u32::MAX));
        if token.stop_word { 0.0 } else { libm::logf(1.0 + share.recip()) }
    }

    /// Adds each word's vector, times its weight, to `vector`.
    pub(super) fn add_weighted(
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
            add_scaled(vector, -total, self.space.mean());
        }
        Ok(())
    }
}

fn weigh_or_keep_all(sentences: &mut [Sentence<'_>], weigh: &mut dyn FnMut(&Token) -> f32) {
    set_weights(sentences, weigh);
    if tokens(sentences).all(|token| token.weight == 0.0) {
        set_weights(sentences, &mut |_| 1.0);
    }
}

/// Weighs the words so that their sum is a weighted mean.
fn weigh_mean(sentences: &mut [Sentence<'_>], weigh: &dyn Fn(&Token) -> f32) {
    weigh_or_keep_all(sentences, &mut |token| weigh(token));
    let total: f32 = tokens(sentences).map(Token::weight).sum();
    set_weights(sentences, &mut |token| token.weight / total);
}
