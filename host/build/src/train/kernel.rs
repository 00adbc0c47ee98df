//! The inner loops of training.
//!
//! A window's words share their negatives, so one position is three small matrix products. Threads
//! update the same rows without locks, as word2vec's do: a lost update is only a little noise.
#![allow(unsafe_code)]

use std::io;

use memmap2::MmapRaw;
use wug_core::Random;
use wug_core::internal::{Job, Simd, logistic_gradient};
use wug_runtime::limits;

use super::Model;
use crate::sampler::Sampler;

/// Floats in a cache line. Rows are padded to whole lines with zeros, which stay zero.
const LINE: usize = 16;

/// Output rows that are updated together: the word and five negatives.
const OUTPUTS: usize = 6;

/// Rows of floats that every thread reads and writes.
pub(super) struct SharedRows {
    memory: MmapRaw,
    rows: usize,
    width: usize,
}

impl SharedRows {
    pub fn new(rows: usize, dimensions: usize, mut value: impl FnMut() -> f32) -> io::Result<Self> {
        let width = dimensions.next_multiple_of(LINE);
        let mut memory = memmap2::MmapMut::map_anon(rows * width * size_of::<f32>())?;
        // Rows are met at random, so small pages would miss the TLB on most. It is only advice.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        for row in bytemuck::cast_slice_mut::<u8, f32>(&mut memory).chunks_exact_mut(width) {
            row[..dimensions].fill_with(&mut value);
        }
        Ok(Self { memory: memory.into(), rows, width })
    }

    /// The rows without their padding, end to end.
    pub fn into_values(self, dimensions: usize) -> Vec<f32> {
        // SAFETY: the mapping holds this many floats, and owning it means that no thread writes.
        let all = unsafe { std::slice::from_raw_parts(self.row(0), self.rows * self.width) };
        all.chunks_exact(self.width).map(|row| &row[..dimensions]).collect::<Vec<_>>().concat()
    }

    #[inline(always)]
    fn row(&self, row: u32) -> *mut f32 {
        assert!((row as usize) < self.rows);
        self.memory.as_mut_ptr().cast::<f32>().wrapping_add(row as usize * self.width)
    }
}

/// Rows that a later position needs. Each loop over the columns fetches a share of them as it goes,
/// because a burst of prefetches stalls until memory has answered most.
#[derive(Clone, Copy)]
struct Coming<'a>(&'a [*mut f32]);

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
            s.prefetch(row.wrapping_add(column).cast());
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
        let (width, count) = (network.inputs.width, network.negative_count);
        assert!(network.outputs.width == width && network.window <= limits::WINDOW);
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
                let (negatives, coming) = (&negatives[at * count..][..count], Coming(&coming));
                let mut targets = Targets { word: words[at], negatives, rate, coming };
                // SAFETY: every pointer is to a row of `width` floats, and the context has at most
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
        context: &[*mut f32],
        hidden: &mut [f32],
        gradients: &mut [[f32; LINE]],
    ) {
        let share = s.splat((context.len() as f32).recip());
        let mean = hidden.as_mut_ptr();
        let (first, last) = (self.coming.share(4), self.coming.share(3));
        // SAFETY: every access is within a row.
        unsafe {
            let before = mean.add(table.width);
            for at in (0..table.width).step_by(S::LANES) {
                first.fetch(s, at);
                let mut sum = s.splat(0.0);
                for row in context {
                    sum = s.add(sum, s.load(row.add(at)));
                }
                s.store(mean.add(at), s.mul(sum, share));
                s.store(before.add(at), s.mul(sum, share));
            }
            self.update(s, table, &[mean], gradients);
            for at in (0..table.width).step_by(S::LANES) {
                last.fetch(s, at);
                let change = s.sub(s.load(mean.add(at)), s.load(before.add(at)));
                for row in context {
                    s.store(row.add(at), s.add(s.load(row.add(at)), change));
                }
            }
        }
    }

    /// Steps every input row towards the word and away from the negatives.
    ///
    /// # Safety
    /// Each input must be a writable row as wide as the table's, and `gradients` must have an entry
    /// for every two inputs.
    #[inline(always)]
    unsafe fn update<S: Simd>(
        &mut self,
        s: S,
        table: &SharedRows,
        inputs: &[*mut f32],
        gradients: &mut [[f32; LINE]],
    ) {
        for first in (0..=self.negatives.len()).step_by(OUTPUTS) {
            // A place with no negative, or with one that is the word itself, has a rate of zero.
            let mut outputs = [table.row(self.word); OUTPUTS];
            let (mut labels, mut rates) = ([0.0; LINE], [0.0; LINE]);
            for (place, output) in outputs.iter_mut().enumerate() {
                let negative = self.negatives.get((first + place).wrapping_sub(1));
                if let Some(&negative) = negative.filter(|&&negative| negative != self.word) {
                    *output = table.row(negative);
                } else if first + place == 0 {
                    (labels[0], labels[OUTPUTS]) = (1.0, 1.0);
                } else {
                    continue;
                }
                (rates[place], rates[OUTPUTS + place]) = (self.rate, self.rate);
            }
            for (pair, gradients) in inputs.chunks(2).zip(&mut *gradients) {
                let pair = [pair[0], pair[pair.len() - 1]];
                let coming = self.coming.share(if inputs.len() > 2 { 8 } else { 3 });
                // SAFETY: passed on from the caller.
                let mut sums = unsafe { products(s, pair, &outputs, table.width, coming) };
                for at in (0..LINE).step_by(S::LANES) {
                    let logits = sum_each(s, &mut sums[at..at + S::LANES]);
                    let step =
                        logistic_gradient(s, logits, s.read(&labels[at..]), s.read(&rates[at..]));
                    s.write(&mut gradients[at..], step);
                }
            }
            // SAFETY: passed on from the caller.
            unsafe { apply(s, inputs, &outputs, gradients, table.width, self.coming.share(1)) };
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
    pair: [*mut f32; 2],
    outputs: &[*mut f32; OUTPUTS],
    width: usize,
    coming: Coming<'_>,
) -> [S::V; LINE] {
    let mut sums = [s.splat(0.0); LINE];
    for at in (0..width).step_by(S::LANES) {
        coming.fetch(s, at);
        // SAFETY: `at` is within the rows, whose width is whole registers.
        unsafe {
            let (first, second) = (s.load(pair[0].add(at)), s.load(pair[1].add(at)));
            for (place, output) in outputs.iter().enumerate() {
                let output = s.load(output.add(at));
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
    inputs: &[*mut f32],
    outputs: &[*mut f32; OUTPUTS],
    gradients: &[[f32; LINE]],
    width: usize,
    coming: Coming<'_>,
) {
    for at in (0..width).step_by(S::LANES) {
        coming.fetch(s, at);
        // SAFETY: `at` is within the rows, and each input has its gradients.
        unsafe {
            let (mut before, mut changes) = ([s.splat(0.0); OUTPUTS], [s.splat(0.0); OUTPUTS]);
            for place in 0..OUTPUTS {
                before[place] = s.load(outputs[place].add(at));
            }
            for (index, input) in inputs.iter().enumerate() {
                let steps = gradients.get_unchecked(index / 2).as_ptr().add(index % 2 * OUTPUTS);
                let old = s.load(input.add(at));
                let mut new = old;
                for place in 0..OUTPUTS {
                    let step = s.splat(*steps.add(place));
                    new = s.mul_add(step, before[place], new);
                    changes[place] = s.mul_add(step, old, changes[place]);
                }
                s.store(input.add(at), new);
            }
            // Loaded again, because one row can be drawn twice.
            for (output, change) in outputs.iter().zip(changes) {
                s.store(output.add(at), s.add(s.load(output.add(at)), change));
            }
        }
    }
}

#[cfg(test)]
#[path = "kernel_tests.rs"]
mod tests;
