//! The inner loops of training.
//!
//! A window's words share their negatives, so one position is three small matrix products.
#![allow(unsafe_code)]

use wug_core::Random;
use wug_core::kernel::{Job, Simd, logistic_gradient};
use wug_runtime::limits;

use super::options::Model;
use super::shared_rows::{LINE, Row, SharedRows};
use crate::sampler::Sampler;

/// Output rows that are updated together: the word and five negatives.
const OUTPUTS: usize = 6;

/// Rows that a later position needs. Each loop over the columns fetches a share of them as it goes,
/// because a burst of prefetches stalls until memory has answered most.
#[derive(Clone, Copy)]
struct Coming<'a>(&'a [Row<'a>]);

impl Coming<'_> {
    /// Takes one in `parts` of the rows that are left.
    #[inline(always)]
    fn share(&mut self, parts: usize) -> Self {
        Self(self.0.split_off(..self.0.len().div_ceil(parts)).unwrap_or_default())
    }

    #[inline(always)]
    fn fetch<S: Simd>(self, s: S, column: usize) {
        // With a known bound, the loop becomes a few tests.
        for row in self.0.iter().take(OUTPUTS) {
            row.prefetch(s, column);
        }
    }
}

/// What every thread shares while one model trains. Both tables have the same shape.
pub(super) struct Network<'a> {
    pub model: Model,
    pub inputs: SharedRows,
    pub outputs: SharedRows,
    pub negatives: &'a Sampler,
    pub negative_count: usize,
    pub window: usize,
}

/// Trains on some sentences.
pub(super) struct Train<'a> {
    pub network: &'a Network<'a>,
    /// The sentences' rows, end to end.
    pub words: &'a [u32],
    /// Where each sentence ends in `words`.
    pub ends: &'a [usize],
    pub rate: f32,
    pub random: &'a mut Random,
}

impl Job for Train<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        /// Positions ahead whose rows are fetched while this one is worked on.
        const AHEAD: usize = 2;
        let Self { network, words, ends, rate, random } = self;
        let width = network.inputs.width();
        let count = network.negative_count;
        assert!(network.outputs.width() == width && network.window <= limits::WINDOW);
        let mut negatives = Vec::with_capacity((words.len() + AHEAD) * count);
        negatives.resize_with((words.len() + AHEAD) * count, || network.negatives.draw(random));
        let mut gradients = [[0.0; LINE]; limits::WINDOW];
        let mut context = Vec::with_capacity(2 * network.window);
        let mut coming = Vec::with_capacity(count + 2);
        let mut hidden = vec![0.0; 2 * width];
        let mut start = 0;
        for &end in ends {
            for at in start..end {
                coming.clear();
                let outputs = &negatives[(at + AHEAD) * count..][..count];
                coming.extend(outputs.iter().map(|&row| network.outputs.row(row)));
                coming.extend(words.get(at + AHEAD).map(|&row| network.outputs.row(row)));
                coming
                    .extend(words.get(at + network.window + 1).map(|&row| network.inputs.row(row)));
                let reach = 1 + random.below(network.window as u32) as usize;
                context.clear();
                let before = &words[at.saturating_sub(reach).max(start)..at];
                for side in [before, &words[at + 1..end.min(at + reach + 1)]] {
                    context.extend(side.iter().map(|&row| network.inputs.row(row)));
                }
                if context.is_empty() {
                    continue;
                }
                let negatives = &negatives[at * count..][..count];
                let mut targets =
                    Targets { word: words[at], negatives, rate, coming: Coming(&coming) };
                // SAFETY: every row holds `width` floats, and the context has at most
                // two rows for each entry of `gradients`.
                unsafe {
                    match network.model {
                        Model::Cbow => targets.update_mean(
                            s,
                            &network.outputs,
                            &context,
                            &mut hidden,
                            &mut gradients,
                        ),
                        _ => targets.update(s, &network.outputs, &context, &mut gradients),
                    }
                }
            }
            start = end;
        }
    }
}

struct Targets<'a> {
    word: u32,
    negatives: &'a [u32],
    rate: f32,
    coming: Coming<'a>,
}

impl Targets<'_> {
    /// CBOW: updates the context's mean, and gives each of its rows the mean's whole change.
    ///
    /// # Safety
    /// As for [`Targets::update`]. `hidden` must hold two rows.
    #[inline(always)]
    unsafe fn update_mean<S: Simd>(
        &mut self,
        s: S,
        table: &SharedRows,
        context: &[Row<'_>],
        hidden: &mut [f32],
        gradients: &mut [[f32; LINE]],
    ) {
        let share = s.splat((context.len() as f32).recip());
        let (mean, before) = hidden.split_at_mut(table.width());
        let mean = Row::own(mean);
        let before = Row::own(before);
        let first = self.coming.share(4);
        let last = self.coming.share(3);

        // SAFETY: every access is within a row.
        unsafe {
            for at in (0..table.width()).step_by(S::LANES) {
                first.fetch(s, at);
                let mut sum = s.splat(0.0);
                for row in context {
                    sum = s.add(sum, row.load(s, at));
                }
                mean.store(s, at, s.mul(sum, share));
                before.store(s, at, s.mul(sum, share));
            }
            self.update(s, table, &[mean], gradients);
            for at in (0..table.width()).step_by(S::LANES) {
                last.fetch(s, at);
                let change = s.sub(mean.load(s, at), before.load(s, at));
                for row in context {
                    row.store(s, at, s.add(row.load(s, at), change));
                }
            }
        }
    }

    /// Steps every input row towards the word and away from the negatives.
    ///
    /// # Safety
    /// Each input must be a row as wide as the table's, and `gradients` must have an entry
    /// for every two inputs.
    #[inline(always)]
    unsafe fn update<S: Simd>(
        &mut self,
        s: S,
        table: &SharedRows,
        inputs: &[Row<'_>],
        gradients: &mut [[f32; LINE]],
    ) {
        for first in (0..=self.negatives.len()).step_by(OUTPUTS) {
            // A place with no negative, or with one that is the word itself, has a rate of zero.
            let mut outputs = [table.row(self.word); OUTPUTS];
            let mut labels = [0.0; LINE];
            let mut rates = [0.0; LINE];
            for (place, output) in outputs.iter_mut().enumerate() {
                let negative = self.negatives.get((first + place).wrapping_sub(1));
                if let Some(&negative) = negative.filter(|&&negative| negative != self.word) {
                    *output = table.row(negative);
                } else if first + place == 0 {
                    labels[0] = 1.0;
                    labels[OUTPUTS] = 1.0;
                } else {
                    continue;
                }
                rates[place] = self.rate;
                rates[OUTPUTS + place] = self.rate;
            }
            for (pair, gradients) in inputs.chunks(2).zip(&mut *gradients) {
                let pair = [pair[0], pair[pair.len() - 1]];
                let coming = self.coming.share(if inputs.len() > 2 { 8 } else { 3 });
                // SAFETY: passed on from the caller.
                let mut sums = unsafe { products(s, pair, &outputs, table.width(), coming) };
                for at in (0..LINE).step_by(S::LANES) {
                    let logits = sum_each(s, &mut sums[at..at + S::LANES]);
                    let step =
                        logistic_gradient(s, logits, s.read(&labels[at..]), s.read(&rates[at..]));
                    s.write(&mut gradients[at..], step);
                }
            }
            // SAFETY: passed on from the caller.
            unsafe { apply(s, inputs, &outputs, gradients, table.width(), self.coming.share(1)) };
        }
    }
}

/// Lane-wise products of two inputs with every output, the first input's six first.
///
/// # Safety
/// Every row must hold `width` floats.
#[inline(always)]
unsafe fn products<S: Simd>(
    s: S,
    pair: [Row<'_>; 2],
    outputs: &[Row<'_>; OUTPUTS],
    width: usize,
    coming: Coming<'_>,
) -> [S::V; LINE] {
    let mut sums = [s.splat(0.0); LINE];
    for at in (0..width).step_by(S::LANES) {
        coming.fetch(s, at);
        // SAFETY: `at` is within the rows, whose width is whole registers.
        unsafe {
            let first = pair[0].load(s, at);
            let second = pair[1].load(s, at);
            for (place, output) in outputs.iter().enumerate() {
                let output = output.load(s, at);
                sums[place] = s.mul_add(first, output, sums[place]);
                sums[OUTPUTS + place] = s.mul_add(second, output, sums[OUTPUTS + place]);
            }
        }
    }
    sums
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

/// Adds the gradients' products to both sides.
///
/// # Safety
/// Every row must hold `width` floats, and `gradients` have an entry for every two inputs.
#[inline(always)]
unsafe fn apply<S: Simd>(
    s: S,
    inputs: &[Row<'_>],
    outputs: &[Row<'_>; OUTPUTS],
    gradients: &[[f32; LINE]],
    width: usize,
    coming: Coming<'_>,
) {
    for at in (0..width).step_by(S::LANES) {
        coming.fetch(s, at);
        // SAFETY: `at` is within the rows, and each input has its gradients.
        unsafe {
            let mut before = [s.splat(0.0); OUTPUTS];
            let mut changes = [s.splat(0.0); OUTPUTS];
            for place in 0..OUTPUTS {
                before[place] = outputs[place].load(s, at);
            }
            for (index, input) in inputs.iter().enumerate() {
                let steps = gradients.get_unchecked(index / 2).as_ptr().add(index % 2 * OUTPUTS);
                let old = input.load(s, at);
                let mut new = old;
                for place in 0..OUTPUTS {
                    let step = s.splat(*steps.add(place));
                    new = s.mul_add(step, before[place], new);
                    changes[place] = s.mul_add(step, old, changes[place]);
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

#[cfg(test)]
#[path = "kernel_tests.rs"]
mod tests;
