//! What the methods that take skip-gram steps share.

use super::sums::keep_probability;
use super::{Learner, Options, SkipGram, Workspace, set_weights, tokens};
use crate::kernel::exp;
use crate::{Error, OutputRow, Random, Sentence, Token};

/// Marks, in its weight, a token that subsampling has dropped from the sentence at hand.
const DROPPED: f32 = -1.0;

/// Nonce2Vec's learning rate after `steps` earlier steps.
pub fn decayed_rate(options: &Options, steps: u32) -> f32 {
    (options.alpha * exp(-(steps as f32) / options.lambda)).max(options.min_alpha)
}

fn output_row(token: &Token) -> Option<OutputRow> {
    token.learned().map(OutputRow::Learned).or(token.row().map(OutputRow::Space))
}

/// Leaves each word a weight only where it first has one.
pub(super) fn drop_repeats(sentences: &mut [Sentence<'_>]) {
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

/// The steps for one new word. Each leaves in a token's weight the rate that it was trained at.
pub(super) struct Run<'a> {
    learner: &'a Learner<'a>,
    model: SkipGram<'a>,
    random: &'a mut Random,
    vector: &'a mut [f32],
    steps: u32,
}

impl<'a> Run<'a> {
    /// Starts from `vector` as it is.
    pub fn new(
        learner: &'a Learner<'a>,
        workspace: &'a mut Workspace<'_>,
        vector: &'a mut [f32],
    ) -> Result<Self, Error> {
        let model = SkipGram::new(learner.space, workspace.overlay, workspace.scratch)?;
        Ok(Self { learner, model, random: workspace.random, vector, steps: 0 })
    }

    /// Starts from the sum of the words that have a weight, and clears the weights.
    pub fn from_sum(
        learner: &'a Learner<'a>,
        sentences: &mut [Sentence<'_>],
        workspace: &'a mut Workspace<'_>,
        vector: &'a mut [f32],
    ) -> Result<Self, Error> {
        learner.add_weighted(sentences, workspace, vector)?;
        set_weights(sentences, &mut |_| 0.0);
        Self::new(learner, workspace, vector)
    }

    pub fn step(&mut self, token: &mut Token, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        if let Some(positive) = output_row(token) {
            let negatives = self.learner.options.negatives;
            self.model.step_drawing(self.vector, positive, negatives, rate, self.random);
            token.weight = rate;
        }
    }

    /// Nonce2Vec's schedule: the rate falls with each step, and the window and the share of words
    /// that are kept with each sentence.
    pub fn decaying(&mut self, sentences: &mut [Sentence<'_>]) {
        let Learner { space, options, .. } = self.learner;
        let known = tokens(sentences).filter(|token| token.is_known() || token.is_slot()).count();
        let threshold = options.n2v_sample * known as f32;
        let rate = |steps| decayed_rate(options, steps);

        let mut window = options.window;
        let mut thinning = 1.0;
        for _ in 0..options.epochs {
            for sentence in &mut *sentences {
                let keep = |token: &Token| {
                    let count = token.row().map_or(0, |row| space.count(row));
                    keep_probability(count as f32, threshold) / thinning
                };
                self.around_slots(sentence.tokens, window, &keep, &rate);

                if window >= 4 {
                    window = window.saturating_sub(options.window_decay);
                }
                thinning *= options.sample_decay;
            }
        }
    }

    /// Subsamples a sentence, then steps for each word once for every slot within `window` of it.
    pub fn around_slots(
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
