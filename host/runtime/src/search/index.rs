//! A byte for each value of the meaning table, to shortlist neighbours that are then scored exactly.

use rayon::prelude::*;
use wug_core::internal::{dot, normalise};
use wug_core::{Neighbour as Row, cosine};

use super::kernel::{Kernel, LARGEST_LEVEL, LINE_ROWS, Line, Scan};
use super::{best_of, search};
use crate::{Neighbour, Result, Space};

/// The length of a row in levels. A query's is about the same, so that products just fit an `i16`.
const ROW_LENGTH: f32 = 180.0;

/// Searches a space several times as fast as [`Space::nearest_to_each`], and rarely misses a word.
///
/// It takes a byte of memory for each value of the meaning table.
///
/// ```
/// let space = wug_runtime::Space::built_in()?;
/// let violin = space.vector("violin").unwrap();
/// let found = wug_runtime::Index::new(&space).nearest_to_each(&violin, 3)?;
/// assert_eq!(found[0][0].word, "violin");
/// # Ok::<(), wug_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Index {
    space: Space,
    /// For each block of rows, a line for each pair of dimensions.
    lines: Vec<Line>,
    /// The longest row, in levels.
    longest: f32,
}

fn largest(values: &[f32]) -> f32 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

impl Index {
    /// Reads the whole meaning table.
    pub fn new(space: &Space) -> Self {
        let words = space.view().words();
        let pairs = space.view().dimensions().div_ceil(2);
        let direction = |row: usize| {
            let mut vector = space.row_vector(row as u32);
            normalise(&mut vector);
            vector
        };
        let peak = (0..words).into_par_iter().map(|row| largest(&direction(row)));
        let length = ROW_LENGTH.min(f32::from(i8::MAX) / peak.reduce(|| 0.0, f32::max));
        let mut lines = vec![Line::ZERO; words.div_ceil(LINE_ROWS) * pairs];
        let fill = |(block, lines): (usize, &mut [Line])| {
            let mut longest = 1.0f32;
            for (place, row) in (block * LINE_ROWS..words).take(LINE_ROWS).enumerate() {
                let mut levels = direction(row);
                levels.iter_mut().for_each(|value| *value = (*value * length).round());
                longest = longest.max(dot(&levels, &levels).sqrt());
                for (at, &level) in levels.iter().enumerate() {
                    lines[at / 2].set(place, at % 2, level as i8);
                }
            }
            longest
        };
        let longest = lines.par_chunks_mut(pairs).enumerate().map(fill).reduce(|| 1.0, f32::max);
        Self { space: space.clone(), lines, longest }
    }

    /// The `count` words nearest to each of the vectors that lie end to end in `vectors`.
    pub fn nearest_to_each(&self, vectors: &[f32], count: usize) -> Result<Vec<Vec<Neighbour>>> {
        let space = &self.space;
        let dimensions = self.space.view().dimensions();
        let shortlist = count.saturating_add(count / 2 + 5);
        let shortlists = search(space, vectors, shortlist, |vectors, rows, best| {
            let levels: Vec<_> =
                vectors.chunks_exact(dimensions).map(|vector| self.levels(vector)).collect();
            Kernel::best().run(Scan { lines: &self.lines, rows, queries: &levels, best });
            Ok(())
        })?;
        let rescore = |(mut rows, vector): (Vec<Row>, &[f32])| {
            for found in &mut rows {
                found.similarity = cosine(vector, &space.row_vector(found.row));
            }
            best_of(rows, count)
        };
        let found = shortlists.into_par_iter().zip(vectors.par_chunks(dimensions)).map(rescore);
        Ok(space.named(found.collect()))
    }

    /// A query in the finest levels whose product with any row fits an `i16`.
    fn levels(&self, vector: &[f32]) -> Vec<[i8; 2]> {
        let mut direction = vector.to_vec();
        normalise(&mut direction);
        direction.resize(vector.len().next_multiple_of(2), 0.0);
        let most = f32::from(i16::MAX) / self.longest;
        let mut length = most.min(f32::from(LARGEST_LEVEL) / largest(&direction));
        loop {
            let levels: Vec<i8> =
                direction.iter().map(|value| (value * length).round() as i8).collect();
            // Rounding can lengthen it.
            if levels.iter().map(|&level| f32::from(level).powi(2)).sum::<f32>().sqrt() <= most {
                return levels.as_chunks().0.to_vec();
            }
            length *= 0.99;
        }
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Index({:?})", self.space)
    }
}
