//! A byte for each value of the meaning table, to rule out the rows that cannot be among the nearest.

use rayon::prelude::*;
use wug_core::kernel::{dot, normalise};

use super::kernel::{Kernel, LARGEST_LEVEL, LINE_ROWS, Line, Scan};
use super::search;
use super::shortlist::{Query, Shortlist};
use crate::{Neighbour, Result, Space};

/// The length of a row in levels. A query's is about the same, so that products just fit an `i16`.
const ROW_LENGTH: f32 = 180.0;

/// Finds what [`Space::nearest_to_each`] does, several times as fast.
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
    /// What the rows' directions were multiplied by.
    length: f32,
    worst: Rounding,
}

/// What rounding did to a vector, in levels.
#[derive(Clone, Copy)]
struct Rounding {
    length: f32,
    /// How far it moved.
    error: f32,
}

impl Rounding {
    const LEAST: Self = Self { length: 1.0, error: 0.0 };

    /// Rounds `direction` times `length` in place.
    fn of(direction: &mut [f32], length: f32) -> Self {
        let mut squares = 0.0;
        for value in &mut *direction {
            let exact = *value * length;
            *value = exact.round();
            squares += (exact - *value).powi(2);
        }
        Self { length: dot(direction, direction).sqrt(), error: f32::sqrt(squares) }
    }

    fn worse(self, other: Self) -> Self {
        Self { length: self.length.max(other.length), error: self.error.max(other.error) }
    }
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
            let mut worst = Rounding::LEAST;
            for (place, row) in (block * LINE_ROWS..words).take(LINE_ROWS).enumerate() {
                let mut levels = direction(row);
                worst = worst.worse(Rounding::of(&mut levels, length));
                for (at, &level) in levels.iter().enumerate() {
                    lines[at / 2].set(place, at % 2, level as i8);
                }
            }
            worst
        };
        let blocks = lines.par_chunks_mut(pairs).enumerate().map(fill);
        let worst = blocks.reduce(|| Rounding::LEAST, Rounding::worse);
        Self { space: space.clone(), lines, length, worst }
    }

    /// The `count` words nearest to each of the vectors that lie end to end in `vectors`.
    pub fn nearest_to_each(&self, vectors: &[f32], count: usize) -> Result<Vec<Vec<Neighbour>>> {
        let view = self.space.view();
        let found = search(&self.space, vectors, count, |vectors, rows, best| {
            let (levels, queries): (Vec<_>, Vec<_>) =
                vectors.chunks_exact(view.dimensions()).map(|vector| self.query(vector)).unzip();
            let start = |(query, best)| Shortlist::new(view, query, count, best);
            let mut lists: Vec<_> = queries.into_iter().zip(best).map(start).collect();
            let offer = &mut |query: usize, row, product| lists[query].offer(row, product);
            Kernel::best().run(Scan { lines: &self.lines, rows, queries: &levels, offer });
            lists.iter_mut().for_each(Shortlist::settle);
            Ok(())
        })?;
        Ok(self.space.named(found))
    }

    /// A query in the finest levels whose product with any row fits an `i16`.
    fn query(&self, vector: &[f32]) -> (Vec<[i8; 2]>, Query) {
        let mut direction = vector.to_vec();
        normalise(&mut direction);
        let most = f32::from(i16::MAX) / self.worst.length;
        let mut length = most.min(f32::from(LARGEST_LEVEL) / largest(&direction));
        loop {
            let mut levels = direction.clone();
            let own = Rounding::of(&mut levels, length);
            // Rounding can lengthen it.
            if own.length > most {
                length *= 0.99;
                continue;
            }

            let mut levels: Vec<i8> = levels.into_iter().map(|level| level as i8).collect();
            levels.resize(vector.len().next_multiple_of(2), 0);
            // By Cauchy and Schwarz, with a level to spare for the floats' own error.
            let margin = self.length * own.error + self.worst.error * own.length + 1.0;
            let query = Query { direction, unit: self.length * length, margin };
            return (levels.as_chunks().0.to_vec(), query);
        }
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Index({:?})", self.space)
    }
}
