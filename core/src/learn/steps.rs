//! Skip-gram steps with negative sampling, for a new word.

use super::{Learner, Options, Workspace, keep_probability, tokens};
use crate::kernel::{Portable, add_scaled, dot, exp, logistic_gradient};
use crate::{Error, OutputRow, Overlay, Random, Sentence, Space, Table, TableKind, Token, limits};

/// Draws allowed for each negative before it is given up, as in a space of one word.
const DRAW_ATTEMPTS: usize = 64;

/// Marks, in its weight, a token that subsampling has dropped from the sentence at hand.
const DROPPED: f32 = -1.0;

/// Nonce2Vec's learning rate after `steps` earlier steps.
pub fn decayed_rate(options: &Options, steps: u32) -> f32 {
    (options.alpha * exp(-(steps as f32) / options.lambda)).max(options.min_alpha)
}

pub(super) fn output_row(token: &Token) -> Option<OutputRow> {
    token.learned().map(OutputRow::Learned).or(token.row().map(OutputRow::Space))
}

/// Moves a new word's vector and the output rows that it meets. Nothing else changes.
pub struct SkipGram<'a> {
    table: Table<'a>,
    overlay: &'a mut dyn Overlay,
    row: &'a mut [f32],
    change: &'a mut [f32],
}

impl<'a> SkipGram<'a> {
    /// Steps against the space's output rows, as `overlay` amends them. `scratch` holds two rows.
    pub fn new(
        space: &'a Space<'a>,
        overlay: &'a mut dyn Overlay,
        scratch: &'a mut [f32],
    ) -> Result<Self, Error> {
        let scratch = scratch.get_mut(..2 * space.dimensions()).ok_or(Error::Scratch)?;
        let (row, change) = scratch.split_at_mut(space.dimensions());
        Ok(Self { table: space.require(TableKind::SkipGramOutput)?, overlay, row, change })
    }

    /// Steps towards `positive` and away from `negatives`, all from the values before the step.
    ///
    /// A negative that is named twice counts twice for `vector`, but its row moves once.
    pub fn step(
        &mut self,
        vector: &mut [f32],
        positive: OutputRow,
        negatives: &[OutputRow],
        rate: f32,
    ) {
        self.change.fill(0.0);
        self.pull(vector, positive, 1.0, rate, 1);
        for (index, negative) in negatives.iter().enumerate() {
            if !negatives[..index].contains(negative) {
                let repeats = negatives.iter().filter(|other| *other == negative).count();
                self.pull(vector, *negative, 0.0, rate, repeats);
            }
        }
        add_scaled(vector, 1.0, self.change);
    }

    fn pull(&mut self, vector: &[f32], target: OutputRow, label: f32, rate: f32, repeats: usize) {
        self.row.fill(0.0);
        match (self.overlay.get(target), target) {
            (Some(changed), _) => add_scaled(self.row, 1.0, changed),
            (None, OutputRow::Space(row)) => self.table.add(row, 1.0, self.row),
            (None, OutputRow::Learned(_)) => {}
        }
        let gradient = logistic_gradient(Portable, dot(vector, self.row), label, rate);
        add_scaled(self.change, gradient * repeats as f32, self.row);
        add_scaled(self.row, gradient, vector);
        self.overlay.put(target, self.row);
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
    pub fn new(
        learner: &'a Learner<'a>,
        workspace: &'a mut Workspace<'_>,
        vector: &'a mut [f32],
    ) -> Result<Self, Error> {
        let model = SkipGram::new(learner.space, workspace.overlay, workspace.scratch)?;
        Ok(Self { learner, model, random: workspace.random, vector, steps: 0 })
    }

    pub fn step(&mut self, token: &mut Token, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let Some(positive) = output_row(token) else { return };
        let mut negatives = heapless::Vec::<OutputRow, { limits::NEGATIVES }>::new();
        for _ in 0..self.learner.options.negatives {
            let draws =
                (0..DRAW_ATTEMPTS).map_while(|_| self.learner.space.draw_negative(self.random));
            if let Some(negative) = draws.map(OutputRow::Space).find(|&row| row != positive) {
                // The options were checked against the same limit.
                let _ = negatives.push(negative);
            }
        }
        self.model.step(self.vector, positive, &negatives, rate);
        token.weight = rate;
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
