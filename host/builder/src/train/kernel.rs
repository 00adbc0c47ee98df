//! The inner loops of training.
//!
//! A window's words share their negatives, so one position is three small matrix products. Every
//! [`Row`] in this file is as wide as the tables, which is what its loads and stores rest on.
#![allow(unsafe_code)]

use wug_core::kernel::{Isa, Simd, logistic_gradient};
use wug_core::{Random, with_simd};

use super::options::{Model, TrainOptions};
use super::shared_rows::{LINE, Row, SharedRows};
use crate::sampler::Sampler;

/// Output rows that are updated together: the word and five negatives.
const OUTPUTS: usize = 6;

/// Positions ahead whose rows are fetched while this one is worked on.
const AHEAD: usize = 2;

/// What every thread shares while one model trains.
pub(super) struct Network<'a> {
    pub model: Model,
    pub options: &'a TrainOptions,
    pub inputs: SharedRows,
    pub outputs: SharedRows,
    pub negatives: &'a Sampler,
}

impl Network<'_> {
    /// Trains on the sentences whose rows lie end to end in `words`, and which have these `ends`.
    pub fn train(&self, isa: Isa, words: &[u32], ends: &[usize], rate: f32, random: &mut Random) {
        let Self { model, inputs, outputs, .. } = self;
        let TrainOptions { negatives: count, window, .. } = *self.options;
        assert_eq!(inputs.width, outputs.width);
        let mut drawn = Vec::new();
        drawn.resize_with((words.len() + AHEAD) * count, || self.negatives.draw(random));
        let (mut context, mut coming) = (Vec::new(), Vec::new());
        let mut gradients = vec![[0.0; LINE]; window];
        let mut hidden = vec![0.0; 2 * inputs.width];
        with_simd!(isa, |s: S| for (&start, &end) in [0].iter().chain(ends).zip(ends) {
            for at in start..end {
                coming.clear();
                let later = drawn[(at + AHEAD) * count..][..count].iter();
                coming.extend(later.chain(words.get(at + AHEAD)).map(|&row| outputs.row(row)));
                coming.extend(words.get(at + window + 1).map(|&row| inputs.row(row)));
                let reach = 1 + random.below(window as u32) as usize;
                context.clear();
                let before = &words[at.saturating_sub(reach).max(start)..at];
                for side in [before, &words[at + 1..end.min(at + reach + 1)]] {
                    context.extend(side.iter().map(|&row| inputs.row(row)));
                }
                let (word, negatives) = (words[at], &drawn[at * count..][..count]);
                let mut position = Position { s, outputs, word, negatives, rate, coming: &coming };
                match model {
                    _ if context.is_empty() => {}
                    Model::Cbow => position.update_mean(&context, &mut hidden, &mut gradients),
                    _ => position.update(&context, &mut gradients),
                }
            }
        });
    }
}

struct Position<'a, S> {
    s: S,
    outputs: &'a SharedRows,
    word: u32,
    negatives: &'a [u32],
    rate: f32,
    /// Rows that a later position needs.
    coming: &'a [Row<'a>],
}

impl<'a, S: Simd> Position<'a, S> {
    /// Where each register of a row starts. It fetches one in `parts` of the coming rows as it goes,
    /// because a burst of prefetches stalls until memory has answered most.
    #[inline(always)]
    fn columns(&mut self, parts: usize) -> impl Iterator<Item = usize> + use<'a, S> {
        let s = self.s;
        let share = self.coming.split_off(..self.coming.len().div_ceil(parts)).unwrap_or_default();
        // With a known bound, the loop becomes a few tests.
        let fetch =
            move |at: &usize| share.iter().take(OUTPUTS).for_each(|row| row.prefetch(s, *at));
        (0..self.outputs.width).step_by(S::LANES).inspect(fetch)
    }

    /// CBOW: updates the context's mean, and gives each of its rows the mean's whole change.
    #[inline(always)]
    fn update_mean(&mut self, context: &[Row], hidden: &mut [f32], gradients: &mut [[f32; LINE]]) {
        let s = self.s;
        let share = s.splat((context.len() as f32).recip());
        let (mean, before) = hidden.split_at_mut(self.outputs.width);
        let (mean, before) = (Row::own(mean), Row::own(before));
        let (first_pass, last_pass) = (self.columns(4), self.columns(3));
        // SAFETY: every column is within a row.
        unsafe {
            for at in first_pass {
                let mut sum = s.splat(0.0);
                for row in context {
                    sum = s.add(sum, row.load(s, at));
                }
                mean.store(s, at, s.mul(sum, share));
                before.store(s, at, s.mul(sum, share));
            }
            self.update(&[mean], gradients);
            for at in last_pass {
                let change = s.sub(mean.load(s, at), before.load(s, at));
                for row in context {
                    row.store(s, at, s.add(row.load(s, at), change));
                }
            }
        }
    }

    /// Steps every input row towards the word and away from the negatives. Two inputs share an entry
    /// of `gradients`.
    #[inline(always)]
    fn update(&mut self, inputs: &[Row<'_>], gradients: &mut [[f32; LINE]]) {
        let s = self.s;
        let gradients = &mut gradients[..inputs.len().div_ceil(2)];
        for first in (0..=self.negatives.len()).step_by(OUTPUTS) {
            // A place with no negative, or with one that is the word itself, has a rate of zero.
            let mut outputs = [self.outputs.row(self.word); OUTPUTS];
            let [mut labels, mut rates] = [[0.0; LINE]; 2];
            for (place, output) in outputs.iter_mut().enumerate() {
                match self.negatives.get((first + place).wrapping_sub(1)) {
                    Some(&negative) if negative != self.word => {
                        *output = self.outputs.row(negative)
                    }
                    _ if first + place == 0 => (labels[0], labels[OUTPUTS]) = (1.0, 1.0),
                    _ => continue,
                }
                (rates[place], rates[OUTPUTS + place]) = (self.rate, self.rate);
            }
            for (pair, gradients) in inputs.chunks(2).zip(&mut *gradients) {
                let mut sums = [s.splat(0.0); LINE];
                for at in self.columns(if inputs.len() > 2 { 8 } else { 3 }) {
                    // SAFETY: every column is within a row.
                    let load = |row: Row<'_>| unsafe { row.load(s, at) };
                    let (left, right) = (load(pair[0]), load(pair[pair.len() - 1]));
                    for (place, &output) in outputs.iter().enumerate() {
                        sums[place] = s.mul_add(left, load(output), sums[place]);
                        sums[OUTPUTS + place] =
                            s.mul_add(right, load(output), sums[OUTPUTS + place]);
                    }
                }
                for at in (0..LINE).step_by(S::LANES) {
                    let logits = sum_each(s, &mut sums[at..at + S::LANES]);
                    let (labels, rates) = (s.read(&labels[at..]), s.read(&rates[at..]));
                    s.write(&mut gradients[at..], logistic_gradient(s, logits, labels, rates));
                }
            }
            for at in self.columns(1) {
                // SAFETY: every column is within a row, and each input has its gradients.
                unsafe {
                    let [mut before, mut changes] = [[s.splat(0.0); OUTPUTS]; 2];
                    for place in 0..OUTPUTS {
                        before[place] = outputs[place].load(s, at);
                    }
                    for (index, input) in inputs.iter().enumerate() {
                        let steps = &gradients.get_unchecked(index / 2)[index % 2 * OUTPUTS..];
                        let old = input.load(s, at);
                        let mut new = old;
                        for place in 0..OUTPUTS {
                            new = s.mul_add(s.splat(steps[place]), before[place], new);
                            changes[place] = s.mul_add(s.splat(steps[place]), old, changes[place]);
                        }
                        input.store(s, at, new);
                    }
                    // Loaded again, because one row can be drawn twice.
                    for (output, change) in outputs.iter().zip(changes) {
                        output.store(s, at, s.add(output.load(s, at), change));
                    }
                }
            }
        }
    }
}

/// A register whose lane `i` is the sum of the lanes of `registers[i]`.
#[inline(always)]
fn sum_each<S: Simd>(s: S, registers: &mut [S::V]) -> S::V {
    for stage in 1..=S::LANES.ilog2() {
        let half = S::LANES >> stage;
        for at in 0..half {
            let (low, high) = s.zip(registers[at], registers[at + half]);
            registers[at] = s.add(low, high);
        }
    }
    registers[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 9;
    const DIMENSIONS: usize = 21;
    const WORDS: [u32; 9] = [0, 3, 5, 6, 8, 1, 2, 7, 3];
    const ENDS: [usize; 3] = [6, 7, 9];
    const RATE: f32 = 0.3;

    type Plain = [Vec<Vec<f64>>; 2];

    fn tables() -> [SharedRows; 2] {
        let random = &mut Random::new(1);
        [(); 2].map(|()| SharedRows::new(ROWS, DIMENSIONS, || random.unit() - 0.5).unwrap())
    }

    fn plain(tables: [SharedRows; 2]) -> Plain {
        let widened = |row: &[f32]| row.iter().copied().map(f64::from).collect();
        tables.map(|rows| rows.into_values(DIMENSIONS).chunks(DIMENSIONS).map(widened).collect())
    }

    fn add(sum: &mut [f64], weight: f64, values: &[f64]) {
        sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
    }

    /// One position by the textbook's formulas, every change from the values before it.
    fn plain_step(model: Model, tables: &mut Plain, context: &[usize], word: u32, drawn: &[u32]) {
        let [inputs, outputs] = tables.clone();
        let negatives = drawn.iter().filter(|&&row| row != word);
        for group in context.chunks(if model == Model::Cbow { usize::MAX } else { 1 }) {
            let mut hidden = vec![0.0; DIMENSIONS];
            group.iter().for_each(|&row| add(&mut hidden, 1.0 / group.len() as f64, &inputs[row]));
            for &target in negatives.clone().chain([&word]) {
                let output = &outputs[target as usize];
                let logit: f64 = hidden.iter().zip(output).map(|(a, b)| a * b).sum();
                let error = f64::from(target == word) - 1.0 / (1.0 + (-logit).exp());
                let step = f64::from(RATE) * error;
                add(&mut tables[1][target as usize], step, &hidden);
                group.iter().for_each(|&row| add(&mut tables[0][row], step, output));
            }
        }
    }

    #[test]
    fn training_matches_plain_f64_steps() {
        let negatives = &Sampler::new([1.0; ROWS].into_iter());
        let sentence = |at: usize| ENDS.iter().position(|&end| at < end);
        for (model, count) in [(Model::SkipGram, 5), (Model::SkipGram, 2), (Model::Cbow, 5)] {
            let options = &TrainOptions { negatives: count, window: 3, ..TrainOptions::default() };
            let mut expected = plain(tables());
            let random = &mut Random::new(3);
            let drawn = (0..(WORDS.len() + AHEAD) * count).map(|_| negatives.draw(random));
            for (at, drawn) in Vec::from_iter(drawn).chunks(count).enumerate().take(WORDS.len()) {
                let near = 1..=1 + random.below(options.window as u32) as usize;
                let others = (0..WORDS.len()).filter(|&other| near.contains(&other.abs_diff(at)));
                let others = others.filter(|&other| sentence(other) == sentence(at));
                let context = Vec::from_iter(others.map(|other| WORDS[other] as usize));
                plain_step(model, &mut expected, &context, WORDS[at], drawn);
            }
            for isa in Isa::available() {
                let [inputs, outputs] = tables();
                let network = Network { model, options, inputs, outputs, negatives };
                network.train(isa, &WORDS, &ENDS, RATE, &mut Random::new(3));
                let found = plain([network.inputs, network.outputs]).concat().concat();
                let pairs = found.iter().zip(expected.concat().concat());
                let worst = pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
                assert!(worst < 1e-4, "{model:?} on {isa:?} is off by {worst}");
            }
        }
    }
}
