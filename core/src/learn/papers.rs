//! The methods that sum the context's vectors, and those that take skip-gram steps from there.

use core::f32::consts::LN_2;

use super::steps::{Run, output_row};
use super::{Learner, NONCE2VEC, Options, Workspace, set_weights, tokens};
use crate::kernel::{add_scaled, exp, sqrt};
use crate::space::{bag_weight, format};
use crate::{Error, Method, Sentence, Table, Token};

/// Whether the papers' sums and `a-la-carte` are built. Release 1 had no feature for them, so every
/// build that it could name has them.
const BASELINES: bool =
    cfg!(any(feature = "baselines", feature = "pooling", not(feature = "recurrent")));

pub(super) fn is_built(method: Method) -> bool {
    match method {
        Method::Bag => true,
        Method::Wug => crate::network::IS_BUILT,
        _ if method.uses_cwi() || method.takes_steps() => NONCE2VEC,
        _ => BASELINES,
    }
}

/// word2vec's chance of keeping a word of this frequency, at the threshold `sample`.
pub fn keep_probability(frequency: f32, sample: f32) -> f32 {
    if frequency <= sample {
        return 1.0;
    }
    let ratio = frequency / sample;
    ((sqrt(ratio) + 1.0) / ratio).min(1.0)
}

/// Equation 3: the learning rate of a word with this CWI.
fn cwi_rate(options: &Options, cwi: f32) -> f32 {
    // tanh(x) + 1 = 2 / (1 + e^(-2x))
    let lifted_tanh = 2.0 / (1.0 + exp(-2.0 * options.beta * cwi));
    let share = (exp(options.kappa * lifted_tanh) - 1.0) / (exp(2.0 * options.kappa) - 1.0);
    (options.alpha * share).max(options.min_alpha)
}

impl<'a> Learner<'a> {
    /// What `a-la-carte` multiplies the context's mean by (Khodak et al. 2018).
    pub(super) fn fitted_matrix(&self) -> Result<Table<'a>, Error> {
        self.space.tagged_table(format::A_LA_CARTE).ok_or(Error::NotFitted(Method::ALaCarte))
    }

    /// Adds the context's vectors to `vector`. The methods differ in each word's weight.
    #[inline(never)]
    pub(super) fn sum(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        let Options { method, center, self_threshold, cwi_threshold, .. } = self.options;
        set_weights(sentences, &mut |token| match method {
            Method::Bag => bag_weight(self.frequency(token)),
            Method::SumRandom | Method::N2v if BASELINES || NONCE2VEC => {
                f32::from(workspace.random.unit() < self.keep_probability(token))
            }
            // nonce2vec's self-information is the log of the probability as a 32-bit integer.
            Method::SumSelf if BASELINES => {
                f32::from(libm::logf(self.keep_probability(token)) + 32.0 * LN_2 > self_threshold)
            }
            Method::Additive | Method::Isf if BASELINES && token.stop_word => 0.0,
            Method::Isf if BASELINES => {
                libm::logf(1.0 + self.space.sentence_share(token.row().unwrap_or(u32::MAX)).recip())
            }
            _ if NONCE2VEC && method.uses_cwi() => f32::from(token.cwi > cwi_threshold),
            _ => 1.0,
        });
        if tokens(sentences).all(|token| token.weight == 0.0) {
            set_weights(sentences, &mut |_| 1.0);
        }
        if BASELINES && matches!(method, Method::Additive | Method::Isf | Method::ALaCarte) {
            let total: f32 = tokens(sentences).map(Token::weight).sum();
            set_weights(sentences, &mut |token| token.weight / total);
        } else if NONCE2VEC && matches!(method, Method::N2v | Method::N2vCwiInit) {
            drop_repeats(sentences);
        }

        let spare = workspace.scratch.get_mut(..vector.len()).ok_or(Error::Scratch)?;
        let mut total = 0.0;
        for token in tokens(sentences).filter(|token| token.weight != 0.0) {
            total += token.weight;
            if let Some(index) = token.learned() {
                self.lexicon.read(index, spare);
                add_scaled(vector, token.weight, spare);
            } else if let Some(row) = token.row() {
                self.space.meaning().add(row, token.weight, vector);
            }
        }
        if center || method == Method::Bag {
            add_scaled(vector, -total, self.space.centre());
        }
        if BASELINES && method == Method::ALaCarte {
            spare.copy_from_slice(vector);
            vector.fill(0.0);
            self.fitted_matrix()?.add_all(spare, vector);
        }
        Ok(())
    }

    /// `word2vec`, which starts at random, and Nonce2Vec (Herbelot and Baroni 2017) with Kabbach et
    /// al.'s two ways to guide it by CWI, which start from a sum.
    #[inline(never)]
    pub(super) fn take_steps(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        let Options { method, alpha, min_alpha, epochs, window, .. } = self.options;
        if method == Method::Word2vec {
            let spread = (vector.len() as f32).recip();
            vector.fill_with(|| (workspace.random.unit() - 0.5) * spread);
        } else {
            self.sum(sentences, workspace, vector)?;
            set_weights(sentences, &mut |_| 0.0);
        }

        let mut run = Run::new(self, workspace, vector)?;
        if matches!(method, Method::N2v | Method::N2vCwiInit) {
            run.decaying(sentences);
            return Ok(());
        }
        for epoch in 0..epochs {
            let rate = alpha - (alpha - min_alpha) * epoch as f32 / epochs as f32;
            for Sentence { tokens, .. } in &mut *sentences {
                if method == Method::Word2vec {
                    run.around_slots(tokens, window, &|it| self.keep_probability(it), &|_| rate);
                } else {
                    tokens.iter_mut().for_each(|it| run.step(it, cwi_rate(&self.options, it.cwi)));
                }
            }
        }
        Ok(())
    }

    /// A learned word that the corpus lacks counts as rare as a word can be.
    fn frequency(&self, token: &Token) -> f32 {
        token.row().map_or(0.0, |row| self.space.frequency(row))
    }

    fn keep_probability(&self, token: &Token) -> f32 {
        keep_probability(self.frequency(token), self.options.sample)
    }
}

/// Leaves each word a weight only where it first has one.
fn drop_repeats(sentences: &mut [Sentence<'_>]) {
    for index in 0..sentences.len() {
        for at in 0..sentences[index].tokens.len() {
            let before = &sentences[index].tokens[..at];
            let token = sentences[index].tokens[at];
            let same =
                |other: &Token| other.weight != 0.0 && output_row(other) == output_row(&token);
            if token.weight != 0.0 && tokens(&sentences[..index]).chain(before).any(same) {
                sentences[index].tokens[at].weight = 0.0;
            }
        }
    }
}
