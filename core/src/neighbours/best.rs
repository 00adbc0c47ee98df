//! Cosines, and the best few of many.

use crate::kernel::{CHIP, dot};

/// A word of a space, and its cosine with a query.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Neighbour {
    /// The word's row.
    pub row: u32,
    /// The cosine.
    pub similarity: f32,
}

/// The cosine of two vectors, or zero if either is zero.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    dot(a, b) * inverse_length(a) * inverse_length(b)
}

/// How near a learned word is to a query: their `cosine`, less what the word loses for being unsure.
///
/// An unsure word's vector is a mean of many guesses. Means lie nearer to each other than words do,
/// and would crowd known words out of every list. CSLS (Conneau et al. 2018) takes from each such
/// hub how crowded it is; here the confidence says that, without a search for each candidate.
pub fn learned_similarity(cosine: f32, confidence: Option<f32>) -> f32 {
    /// The share of its cosine that a word with no confidence at all loses.
    const MOST_LOST: f32 = 0.35;
    cosine * (1.0 - MOST_LOST * (1.0 - confidence.unwrap_or(1.0)))
}

pub(crate) fn inverse_length(vector: &[f32]) -> f32 {
    let length = crate::kernel::sqrt(dot(vector, vector));
    if length > 0.0 { length.recip() } else { 0.0 }
}

/// The most similar rows offered so far, best first. Of equals, the earlier stays ahead.
pub struct Best<'a> {
    found: &'a mut [Neighbour],
    len: usize,
    bar: f32,
}

impl<'a> Best<'a> {
    /// Keeps as many rows as `found` holds.
    pub fn new(found: &'a mut [Neighbour]) -> Self {
        Self {
            bar: if found.is_empty() { f32::INFINITY } else { f32::NEG_INFINITY },
            found,
            len: 0,
        }
    }

    /// Keeps only rows above `floor`.
    pub(crate) fn above(found: &'a mut [Neighbour], floor: f32) -> Self {
        let best = Self::new(found);
        Self { bar: best.bar.max(floor), ..best }
    }

    /// The best score so far, or the bar if no row has entered.
    pub(crate) fn largest(&self) -> f32 {
        self.found.first().filter(|_| self.len > 0).map_or(self.bar, |best| best.similarity)
    }

    /// What a row must exceed to enter.
    #[inline(always)]
    pub fn bar(&self) -> f32 {
        self.bar
    }

    /// Considers the rows from `first` that `allow` accepts.
    pub fn offer(&mut self, first: u32, similarities: &[f32], allow: &dyn Fn(u32) -> bool) {
        const RUN: usize = 32;
        if CHIP {
            return self.offer_each(first, similarities, allow);
        }
        let (runs, rest) = similarities.as_chunks::<RUN>();
        for (first, run) in (first..).step_by(RUN).zip(runs) {
            // Without a branch this vectorises, and most runs end here.
            if run.iter().fold(false, |any, &similarity| any | (similarity > self.bar)) {
                self.offer_each(first, run, allow);
            }
        }
        self.offer_each(first + (runs.len() * RUN) as u32, rest, allow);
    }

    #[allow(clippy::needless_range_loop, reason = "a build for size keeps an index in a register")]
    fn offer_each(&mut self, first: u32, similarities: &[f32], allow: &dyn Fn(u32) -> bool) {
        for at in 0..similarities.len() {
            let row = first + at as u32;
            let similarity = similarities[at];
            if similarity > self.bar && allow(row) {
                let place =
                    self.found[..self.len].partition_point(|held| held.similarity >= similarity);
                self.len = self.found.len().min(self.len + 1);
                self.found.copy_within(place..self.len - 1, place + 1);
                self.found[place] = Neighbour { row, similarity };
                if self.len == self.found.len() {
                    self.bar = self.found[self.len - 1].similarity;
                }
            }
        }
    }

    /// The rows kept.
    pub fn finish(self) -> &'a mut [Neighbour] {
        &mut self.found[..self.len]
    }
}
