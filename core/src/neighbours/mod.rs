//! Nearest neighbours by cosine.

mod groups;

use core::ops::Range;

use self::groups::Groups;
pub use self::groups::{GROUPS, offer_grouped};
use crate::kernel::{BLOCK_ROWS, CHIP, Queries, dot, sqrt};
use crate::{Arithmetic, Error, Space};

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

fn inverse_length(vector: &[f32]) -> f32 {
    let length = sqrt(dot(vector, vector));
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
        Self::above(found, f32::NEG_INFINITY)
    }

    /// Keeps only rows above `floor`.
    pub(crate) fn above(found: &'a mut [Neighbour], floor: f32) -> Self {
        Self { bar: if found.is_empty() { f32::INFINITY } else { floor }, found, len: 0 }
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
        for (first, run) in (first..).step_by(RUN).zip(similarities.chunks(RUN)) {
            // Without a branch this vectorises, and most runs end here.
            if run.iter().fold(false, |any, &similarity| any | (similarity > self.bar)) {
                self.offer_each(first, run, allow);
            }
        }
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

/// The floats of scratch that [`scan_cosines`] needs for `count` vectors.
pub fn scan_scratch_len(space: &Space<'_>, count: usize, arithmetic: Arithmetic) -> usize {
    Queries::storage_len(&space.meaning(), count, arithmetic) + count * (1 + BLOCK_ROWS)
}

/// Calls `visit(query, first_row, cosines)` for each vector in `vectors` and each block of `rows`.
pub fn scan_cosines(
    space: &Space<'_>,
    vectors: &[f32],
    rows: Range<usize>,
    arithmetic: Arithmetic,
    mut scratch: &mut [f32],
    visit: &mut dyn FnMut(usize, u32, &[f32]),
) -> Result<(), Error> {
    let vectors = vectors.chunks_exact(space.dimensions());
    if !vectors.remainder().is_empty() {
        return Err(Error::Dimensions);
    }
    let count = vectors.len();
    let mut queries = Queries::new(space.meaning(), count, arithmetic, &mut scratch)?;
    let scales = scratch.split_off_mut(..count).ok_or(Error::Scratch)?;
    let scores = scratch.get_mut(..count * BLOCK_ROWS).ok_or(Error::Scratch)?;
    for (index, (vector, scale)) in vectors.zip(&mut *scales).enumerate() {
        queries.set(index, vector);
        *scale = inverse_length(vector);
    }
    for first in rows.clone().step_by(BLOCK_ROWS) {
        let length = queries.score(first, scores).min(rows.end - first);
        let norms = space.inverse_norms().get(first..).unwrap_or_default();
        for (index, &scale) in scales.iter().enumerate() {
            let scores = &mut scores[index * BLOCK_ROWS..][..length];
            scores.iter_mut().zip(norms).for_each(|(score, norm)| *score *= norm * scale);
            visit(index, first as u32, scores);
        }
    }
    Ok(())
}

impl Space<'_> {
    /// The floats of scratch that [`Space::nearest`] and [`Space::nearest_quickly`] need.
    pub fn nearest_scratch_len(&self) -> usize {
        let scores = if Groups::of(self).is_some() { GROUPS.max(BLOCK_ROWS) } else { BLOCK_ROWS };
        self.dimensions().next_multiple_of(8) + 1 + scores
    }

    /// Fills `found` with the words nearest to `vector`, best first, among the rows that `allow`
    /// accepts, and returns the part that it filled.
    pub fn nearest<'n>(
        &self,
        vector: &[f32],
        allow: &dyn Fn(u32) -> bool,
        arithmetic: Arithmetic,
        scratch: &mut [f32],
        found: &'n mut [Neighbour],
    ) -> Result<&'n mut [Neighbour], Error> {
        if vector.len() != self.dimensions() {
            return Err(Error::Dimensions);
        }
        let mut best = Best::new(found);
        let visit = &mut |_, first, cosines: &[f32]| best.offer(first, cosines, allow);
        scan_cosines(self, vector, 0..self.words(), arithmetic, scratch, visit)?;
        Ok(best.finish())
    }

    /// [`Space::nearest`] in integers, and at under a third of the cost if `wug prune` has grouped the
    /// space's words. It then misses about one neighbour in a hundred.
    pub fn nearest_quickly<'n>(
        &self,
        vector: &[f32],
        allow: &dyn Fn(u32) -> bool,
        scratch: &mut [f32],
        found: &'n mut [Neighbour],
    ) -> Result<&'n mut [Neighbour], Error> {
        if vector.len() != self.dimensions() || Groups::of(self).is_none() {
            return self.nearest(vector, allow, Arithmetic::Integer, scratch, found);
        }
        let mut best = Best::new(found);
        offer_grouped(self, vector, allow, scratch, &mut best)?;
        Ok(best.finish())
    }
}
