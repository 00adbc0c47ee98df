//! Nearest neighbours by cosine.

use core::ops::Range;

use crate::groups::{GROUPS, Groups};
use crate::kernel::{BLOCK_ROWS, CHIP, Queries, dot};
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

    /// What a row must exceed to enter.
    #[inline(always)]
    pub fn bar(&self) -> f32 {
        self.bar
    }

    /// Considers the rows from `first` that `allow` accepts.
    pub fn offer(&mut self, first: u32, similarities: &[f32], allow: &dyn Fn(u32) -> bool) {
        // Without a branch this vectorises, and most blocks end here.
        let above = |similarity: &f32| *similarity > self.bar;
        let any = match CHIP {
            true => similarities.iter().any(above),
            false => similarities.iter().fold(false, |any, similarity| any | above(similarity)),
        };
        if !any {
            return;
        }
        for (row, &similarity) in (first..).zip(similarities) {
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
        for (index, (scores, scale)) in
            scores.chunks_exact_mut(BLOCK_ROWS).zip(&*scales).enumerate()
        {
            let scores = &mut scores[..length];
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
}
