//! The methods that take skip-gram steps: Nonce2Vec's three, and plain word2vec.

use super::sums::{Filter, keep_probability};
use super::{Learner, Method, Options, Sentence, SkipGram, Workspace, set_weights, tokens};
use crate::kernel::exp;
use crate::{Error, OutputRow, Random, Token};

/// Marks, in its weight, a token that subsampling has dropped from the sentence at hand.
const DROPPED: f32 = -1.0;

/// Equation 3: the learning rate of a word with this CWI.
fn cwi_rate(options: &Options, cwi: f32) -> f32 {
    // tanh(x) + 1 = 2 / (1 + e^(-2x))
    let lifted_tanh = 2.0 / (1.0 + exp(-2.0 * options.beta * cwi));
    let share = (exp(options.kappa * lifted_tanh) - 1.0) / (exp(2.0 * options.kappa) - 1.0);
    (options.alpha * share).max(options.min_alpha)
}

/// Nonce2Vec's learning rate after `steps` earlier steps.
pub fn decayed_rate(options: &Options, steps: u32) -> f32 {
    (options.alpha * exp(-(steps as f32) / options.lambda)).max(options.min_alpha)
}

fn output_row(token: &Token) -> Option<OutputRow> {
    token.learned().map(OutputRow::Learned).or(token.row().map(OutputRow::Space))
}

impl Learner<'_> {
    pub(super) fn learn_by_steps(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        self.start(sentences, workspace, vector)?;
        let Workspace { overlay, random, scratch } = workspace;
        let model = SkipGram::new(self.space, *overlay, scratch)?;
        let mut run = Run { learner: self, model, random, vector, steps: 0 };
        let options = &self.options;
        let known = tokens(sentences).filter(|token| token.is_known() || token.is_slot()).count();
        let (mut window, mut thinning) = (options.window, 1.0);
        for epoch in 0..options.epochs {
            for sentence in &mut *sentences {
                match options.method {
                    Method::N2vCwiAlpha => run.by_cwi(sentence.tokens),
                    Method::Word2vec => run.plain(sentence.tokens, epoch),
                    _ => run.as_is(sentence.tokens, known, window, thinning),
                }
                if window >= 4 {
                    window = window.saturating_sub(options.window_decay);
                }
                thinning *= options.sample_decay;
            }
        }
        Ok(())
    }

    /// Sets `vector` to where the steps begin.
    fn start(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        let method = self.options.method;
        if method == Method::Word2vec {
            let spread = (vector.len() as f32).recip();
            vector.fill_with(|| (workspace.random.unit() - 0.5) * spread);
            return Ok(());
        }
        let filter = if method.uses_cwi() { Filter::Cwi } else { Filter::Random };
        self.filter(sentences, filter, workspace.random);
        if method != Method::N2vCwiAlpha {
            drop_repeats(sentences);
        }
        self.add_weighted(sentences, self.options.center, workspace.scratch, vector)?;
        set_weights(sentences, &mut |_| 0.0);
        Ok(())
    }
}

/// Leaves each word a weight only where it first has one.
fn drop_repeats(sentences: &mut [Sentence<'_>]) {
    for index in 0..sentences.len() {
        for at in 0..sentences[index].tokens.len() {
            let (before, token) = (&sentences[index].tokens[..at], sentences[index].tokens[at]);
            let same =
                |other: &Token| other.weight != 0.0 && output_row(other) == output_row(&token);
            if token.weight != 0.0 && tokens(&sentences[..index]).chain(before).any(same) {
                sentences[index].tokens[at].weight = 0.0;
            }
        }
    }
}

/// The steps for one new word. Each leaves in a token's weight the rate that it was trained at.
struct Run<'a, 'm> {
    learner: &'a Learner<'a>,
    model: SkipGram<'m>,
    random: &'a mut Random,
    vector: &'a mut [f32],
    steps: u32,
}

impl Run<'_, '_> {
    fn step(&mut self, token: &mut Token, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        if let Some(positive) = output_row(token) {
            let negatives = self.learner.options.negatives;
            self.model.step_drawing(self.vector, positive, negatives, rate, self.random);
            token.weight = rate;
        }
    }

    fn by_cwi(&mut self, tokens: &mut [Token]) {
        for token in tokens {
            self.step(token, cwi_rate(&self.learner.options, token.cwi));
        }
    }

    fn as_is(&mut self, tokens: &mut [Token], known: usize, window: u32, thinning: f32) {
        let Learner { space, options, .. } = self.learner;
        let threshold = options.n2v_sample * known as f32;
        let keep = |token: &Token| {
            let count = token.row().map_or(0, |row| space.count(row));
            keep_probability(count as f32, threshold) / thinning
        };
        self.around_slots(tokens, window, &keep, &|steps| decayed_rate(options, steps));
    }

    fn plain(&mut self, tokens: &mut [Token], epoch: u32) {
        let learner = self.learner;
        let Options { alpha, min_alpha, epochs, sample, window, .. } = learner.options;
        let rate = alpha - (alpha - min_alpha) * epoch as f32 / epochs as f32;
        let keep = |token: &Token| keep_probability(learner.frequency(token), sample);
        self.around_slots(tokens, window, &keep, &|_| rate);
    }

    /// Subsamples a sentence, then steps for each word once for every slot within `window` of it.
    fn around_slots(
        &mut self,
        tokens: &mut [Token],
        window: u32,
        keep: &dyn Fn(&Token) -> f32,
        rate: &dyn Fn(u32) -> f32,
    ) {
        for token in &mut *tokens {
            let kept = (token.is_known() || token.is_slot()) && self.random.unit() < keep(token);
            token.weight = if kept { 0.0 } else { DROPPED };
        }
        for at in 0..tokens.len() {
            if tokens[at].weight == DROPPED {
                continue;
            }
            let is_kept = |token: &&Token| token.weight != DROPPED;
            let before = tokens[..at].iter().rev().filter(is_kept).take(window as usize);
            let after = tokens[at + 1..].iter().filter(is_kept).take(window as usize);
            // As in nonce2vec, a slot near another trains nothing but still lowers the rate.
            for _ in 0..before.chain(after).filter(|token| token.is_slot()).count() {
                self.step(&mut tokens[at], rate(self.steps));
            }
        }
        tokens.iter_mut().for_each(|token| token.weight = token.weight.max(0.0));
    }
}
