//! The nearest rows for one vector or many, on as many threads as pay.

mod index;
mod kernel;
mod near;
mod shortlist;

use std::ops::Range;

use rayon::prelude::*;
use wug_core::kernel::BLOCK_ROWS;
use wug_core::neighbours::{Best, scan_cosines, scan_scratch_len};
use wug_core::{Arithmetic, Neighbour as Row};

pub use self::index::Index;
pub(crate) use self::near::Query;
pub use self::near::{Among, Neighbour};
use crate::{Result, Space};

/// Vectors that share one pass over the table: few enough for their scores to stay in cache.
const BATCH: usize = 192;

/// The multiply-adds of a search that are worth a thread.
const THREAD_WORK: usize = 4_000_000;

impl Space {
    /// The `count` words nearest to each of the vectors that lie end to end in `vectors`.
    ///
    /// It is much quicker than one search for each. An [`Index`] finds the same, quicker still.
    pub fn nearest_to_each(&self, vectors: &[f32], count: usize) -> Result<Vec<Vec<Neighbour>>> {
        Ok(self.named(self.nearest_rows(vectors, count, &|_| true)?))
    }

    pub fn nearest_rows(
        &self,
        vectors: &[f32],
        count: usize,
        allow: &(dyn Fn(u32) -> bool + Sync),
    ) -> Result<Vec<Vec<Row>>> {
        let view = self.view();
        search(self, vectors, count, |vectors, rows, best| {
            let mut scratch = vec![0.0; scan_scratch_len(view, best.len(), Arithmetic::Float)];
            let offer = &mut |query: usize, first, cosines: &[f32]| {
                best[query].offer(first, cosines, allow);
            };
            Ok(scan_cosines(view, vectors, rows, Arithmetic::Float, &mut scratch, offer)?)
        })
    }

    fn named(&self, found: Vec<Vec<Row>>) -> Vec<Vec<Neighbour>> {
        let name = |found: Row| Neighbour {
            word: self.view().word(found.row).into(),
            similarity: found.similarity,
        };
        found.into_iter().map(|rows| rows.into_iter().map(name).collect()).collect()
    }
}

/// The best `count` rows for each vector, of those that `scan(vectors, rows, best)` offers.
/// Its rows start on a multiple of [`BLOCK_ROWS`].
fn search(
    space: &Space,
    vectors: &[f32],
    count: usize,
    scan: impl Fn(&[f32], Range<usize>, &mut [Best<'_>]) -> Result<()> + Sync,
) -> Result<Vec<Vec<Row>>> {
    let words = space.view().words();
    let dimensions = space.view().dimensions();
    if !vectors.len().is_multiple_of(dimensions) {
        return Err(wug_core::Error::Dimensions.into());
    }
    let count = count.min(words);
    let queries = vectors.len() / dimensions;
    let scan_part = |vectors: &[f32], rows| {
        let mut found = vec![vec![Row::default(); count]; vectors.len() / dimensions];
        let mut best: Vec<_> = found.iter_mut().map(|found| Best::new(found)).collect();
        scan(vectors, rows, &mut best)?;
        Ok(best.into_iter().map(|best| best.finish().to_vec()).collect::<Vec<_>>())
    };
    let threads = match words.saturating_mul(vectors.len()) / THREAD_WORK {
        0 | 1 => return scan_part(vectors, 0..words),
        wanted => wanted.min(rayon::current_num_threads()),
    };
    if queries >= threads * BATCH / 4 {
        let batch = queries.div_ceil(queries.div_ceil(BATCH).next_multiple_of(threads));
        let batches =
            vectors.par_chunks(batch * dimensions).map(|batch| scan_part(batch, 0..words));
        return Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
    }
    // Too few vectors to share out, so the rows are.
    let share = words.div_ceil(threads).next_multiple_of(BLOCK_ROWS);
    let rows = |first: usize| scan_part(vectors, first..words.min(first + share));
    let parts = (0..words).into_par_iter().step_by(share).map(rows).collect::<Result<Vec<_>>>()?;
    let merge =
        |query| best_of(parts.iter().flat_map(|part| &part[query]).copied().collect(), count);
    Ok((0..queries).map(|query: usize| merge(query)).collect())
}

fn best_of(mut rows: Vec<Row>, count: usize) -> Vec<Row> {
    rows.sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then(a.row.cmp(&b.row)));
    rows.truncate(count);
    rows
}
