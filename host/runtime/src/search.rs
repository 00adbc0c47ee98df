//! The nearest words to one vector or many, on as many threads as pay.

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;
use wug_core::kernel::BLOCK_ROWS;
use wug_core::neighbours::{Best, scan_cosines, scan_scratch_len};
use wug_core::{Arithmetic, Neighbour as Row};

use crate::{Result, Space};

/// Vectors that share one pass over the table: few enough for their scores to stay in cache.
const BATCH: usize = 192;

/// The multiply-adds of a search that are worth a thread.
const THREAD_WORK: usize = 4_000_000;

/// A word, and its cosine with a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// The word.
    pub word: String,
    /// The cosine.
    pub similarity: f32,
}

impl Neighbour {
    /// One that was found elsewhere, such as on a chip.
    pub fn new(word: String, similarity: f32) -> Self {
        Self { word, similarity }
    }
}

/// Which words a search may find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Among {
    /// The space's.
    Known,
    /// The lexicon's.
    Learned,
    /// Both. A learned word takes the place of the space's word of the same spelling.
    #[default]
    All,
}

pub(crate) struct Query<'a> {
    pub vector: &'a [f32],
    pub except: &'a str,
    pub count: usize,
    pub among: Among,
}

impl Space {
    /// The `count` words nearest to each of the vectors that lie end to end in `vectors`.
    ///
    /// It is much quicker than one search for each.
    pub fn nearest_to_each(&self, vectors: &[f32], count: usize) -> Result<Vec<Vec<Neighbour>>> {
        let name =
            |found: &Row| Neighbour::new(self.view().word(found.row).into(), found.similarity);
        let found = self.nearest_rows(vectors, count, &|_| true)?;
        Ok(found.iter().map(|rows| rows.iter().map(name).collect()).collect())
    }

    /// The same as rows, among those that `allow` accepts.
    pub fn nearest_rows(
        &self,
        vectors: &[f32],
        count: usize,
        allow: &(dyn Fn(u32) -> bool + Sync),
    ) -> Result<Vec<Vec<Row>>> {
        let view = self.view();
        let (words, dimensions) = (view.words(), view.dimensions());
        if !vectors.len().is_multiple_of(dimensions) {
            return Err(wug_core::Error::Dimensions.into());
        }
        let scan = |vectors: &[f32], rows: Range<usize>| -> Result<Vec<Vec<Row>>> {
            let room = vec![Row::default(); count.min(words)];
            let mut found = vec![room; vectors.len() / dimensions];
            let mut best: Vec<_> = found.iter_mut().map(|found| Best::new(found)).collect();
            let mut scratch = vec![0.0; scan_scratch_len(view, best.len(), Arithmetic::Float)];
            let offer = &mut |at: usize, first, all: &[f32]| best[at].offer(first, all, allow);
            scan_cosines(view, vectors, rows, Arithmetic::Float, &mut scratch, offer)?;
            Ok(best.into_iter().map(|best| best.finish().to_vec()).collect())
        };
        let threads = match words.saturating_mul(vectors.len()) / THREAD_WORK {
            0 | 1 => return scan(vectors, 0..words),
            wanted => wanted.min(rayon::current_num_threads()),
        };
        // Where there are too few batches to keep the threads busy, their rows are shared out too.
        let batches = vectors.par_chunks(BATCH * dimensions);
        let parts = (4 * threads).div_ceil(batches.len()).min(threads);
        let share = words.div_ceil(parts).next_multiple_of(BLOCK_ROWS);
        let found = batches.map(|batch| {
            let part = |first: usize| scan(batch, first..words.min(first + share));
            let firsts = (0..words).into_par_iter().step_by(share);
            let parts = firsts.map(part).collect::<Result<Vec<_>>>()?;
            let rows = |query: usize| parts.iter().flat_map(|part| part[query].clone()).collect();
            let merged = |query| nearest_of(rows(query), count, |row: &Row| row.similarity);
            Ok((0..batch.len() / dimensions).map(merged).collect())
        });
        Ok(found.collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    /// The words nearest to a query, given each learned word's cosine with it.
    pub(crate) fn nearest_beside<'a>(
        &'a self,
        query: &Query<'_>,
        learned: impl Iterator<Item = (&'a str, f32)>,
        is_learned: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Vec<Neighbour>> {
        let Query { vector, except, count, among } = *query;
        let view = self.view();
        if vector.len() != view.dimensions() {
            return Err(wug_core::Error::Dimensions.into());
        }

        let mut found = Vec::new();
        if among != Among::Learned {
            let is_replaced = |word| among == Among::All && is_learned(word);
            let allow = |row| view.word(row) != except && !is_replaced(view.word(row));
            let rows = self.nearest_rows(vector, count, &allow)?.concat();
            found.extend(rows.iter().map(|found| (view.word(found.row), found.similarity)));
        }
        if among != Among::Known {
            let to_beat = found.get(count.wrapping_sub(1)).map_or(f32::MIN, |&(_, least)| least);
            found.extend(learned.filter(|&(word, cosine)| cosine > to_beat && word != except));
        }
        let found = nearest_of(found, count, |&(_, cosine)| cosine);
        Ok(found.into_iter().map(|(word, cosine)| Neighbour::new(word.into(), cosine)).collect())
    }
}

/// Of equal cosines, the earlier stays first.
fn nearest_of<T>(mut found: Vec<T>, count: usize, cosine: impl Fn(&T) -> f32) -> Vec<T> {
    found.sort_by(|a, b| cosine(b).total_cmp(&cosine(a)));
    found.truncate(count);
    found
}
