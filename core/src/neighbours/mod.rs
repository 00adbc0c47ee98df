//! Nearest neighbours by cosine.

mod best;
mod groups;

use core::ops::Range;

use self::best::inverse_length;
pub use self::best::{Best, Neighbour, cosine, learned_similarity};
use self::groups::Groups;
pub use self::groups::{GROUPS, offer_grouped};
use crate::kernel::{BLOCK_ROWS, Queries};
use crate::{Arithmetic, Error, Space};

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
