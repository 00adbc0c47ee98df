//! A block of rows against many queries.
//!
//! Two registers' worth of rows are decoded and transposed into a panel, so that each lane follows
//! one row. Any number of queries then costs only multiply-adds, with no sum across lanes.

use super::codec::{Codec, with_codec};
use super::simd::MAX_LANES;
use super::{BLOCK_ROWS, Job, Simd, WIDE_TARGET};
use crate::Table;

/// Dimensions in a panel: few enough to stay in the first-level cache.
const DEPTH: usize = if WIDE_TARGET { 112 } else { 32 };

/// `scores[q * BLOCK_ROWS + i] = table[first + i] · query q`, for one block of rows.
pub(super) struct TileDots<'a> {
    pub table: &'a Table<'a>,
    pub first: usize,
    /// Dimension `k` of query `q` is at `k * count + q`.
    pub queries: &'a [f32],
    pub count: usize,
    pub scores: &'a mut [f32],
}

impl Job for TileDots<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { table, first, queries, count, scores } = self;
        let dimensions = table.dimensions();
        if count == 0 || queries.len() / count < dimensions || scores.len() / count < BLOCK_ROWS {
            return;
        }
        let end = table.rows().min(first.saturating_add(BLOCK_ROWS));
        // Tiles of equal width hide latency better than full ones and a sliver.
        let width = count.div_ceil(count.div_ceil(S::TILE_COLUMNS));
        let mut panel = [[s.splat(0.0); 2]; DEPTH];
        for top in (first..end).step_by(2 * S::LANES) {
            let mut ahead = table.row_start(top).wrapping_add(2 * S::LANES * table.stride());
            let pace = (2 * S::LANES * table.stride()).div_ceil(dimensions * count.div_ceil(width));
            for from in (0..dimensions).step_by(DEPTH) {
                let depth = DEPTH.min(dimensions - from);
                with_codec!(table.encoding(), C => fill::<S, C>(s, table, top, from, depth, &mut panel));
                let last = from + depth == dimensions;
                let scales = if last { row_scales(s, table, top) } else { [s.splat(1.0); 2] };
                for column in (0..count).step_by(width) {
                    let tile = Tile {
                        panel: &panel[..depth],
                        queries: queries[from * count + column..].as_ptr(),
                        count,
                        scores: scores[column * BLOCK_ROWS + top - first..].as_mut_ptr(),
                        resume: from > 0,
                        scales,
                        pace,
                    };
                    // SAFETY: the lengths were checked above, and the tile ends by column `count`.
                    unsafe { tile.multiply_width(s, width.min(count - column), &mut ahead) };
                }
            }
        }
    }
}

#[inline(always)]
fn row_scales<S: Simd>(s: S, table: &Table<'_>, top: usize) -> [S::V; 2] {
    let mut scales = [1.0; 2 * MAX_LANES];
    if table.encoding().is_scaled() {
        for (offset, scale) in scales[..2 * S::LANES].iter_mut().enumerate() {
            *scale = table.scale(top + offset);
        }
    }
    [s.read(&scales), s.read(&scales[S::LANES..])]
}

/// Transposes `depth` dimensions of the rows from `top`. The table's last row repeats past its end.
#[inline(always)]
fn fill<S: Simd, C: Codec>(
    s: S,
    table: &Table<'_>,
    top: usize,
    from: usize,
    depth: usize,
    panel: &mut [[S::V; 2]; DEPTH],
) {
    for half in 0..2 {
        let mut rows = [table.row_start(top); MAX_LANES];
        for (lane, row) in rows[..S::LANES].iter_mut().enumerate() {
            *row = table.row_start((top + half * S::LANES + lane).min(table.rows() - 1));
        }
        let squares = panel.chunks_exact_mut(S::LANES).take(depth.div_ceil(S::LANES));
        for (step, columns) in squares.enumerate() {
            let mut square = [s.splat(0.0); MAX_LANES];
            for lane in 0..S::LANES {
                // SAFETY: the row is in the table, and the position below its dimensions.
                square[lane] = unsafe { C::load(s, rows[lane], from + step * S::LANES) };
            }
            for _ in 0..S::LANES.ilog2() {
                let before = square;
                for pair in 0..S::LANES / 2 {
                    (square[2 * pair], square[2 * pair + 1]) =
                        s.zip(before[pair], before[pair + S::LANES / 2]);
                }
            }
            for lane in 0..S::LANES {
                columns[lane][half] = square[lane];
            }
        }
    }
}

struct Tile<'a, S: Simd> {
    panel: &'a [[S::V; 2]],
    queries: *const f32,
    count: usize,
    scores: *mut f32,
    /// Whether `scores` holds the sums over earlier dimensions.
    resume: bool,
    scales: [S::V; 2],
    /// Bytes of the next rows to ask for at each dimension.
    pace: usize,
}

impl<S: Simd> Tile<'_, S> {
    /// # Safety
    /// `queries` and `scores` must hold `width` columns.
    #[inline(always)]
    unsafe fn multiply_width(self, s: S, width: usize, ahead: &mut *const u8) {
        macro_rules! widths {
            ($($n:literal)*) => {
                match width {
                    // SAFETY: passed on from the caller.
                    $($n if $n <= S::TILE_COLUMNS => unsafe { self.multiply::<$n>(s, ahead) },)*
                    _ => {}
                }
            };
        }
        widths!(1 2 3 4 5 6 7 8 9 10 11 12);
    }

    /// # Safety
    /// `queries` and `scores` must hold `N` columns.
    #[inline(always)]
    unsafe fn multiply<const N: usize>(self, s: S, ahead: &mut *const u8) {
        let mut sums = [[s.splat(0.0); 2]; N];
        // SAFETY: every access is to one of the `N` columns, within the panel's depth and rows.
        unsafe {
            if self.resume {
                for (column, sum) in sums.iter_mut().enumerate() {
                    let scores = self.scores.add(column * BLOCK_ROWS);
                    *sum = [s.load(scores), s.load(scores.add(S::LANES))];
                }
            }
            let mut queries = self.queries;
            for rows in self.panel {
                s.prefetch(*ahead);
                if S::LANES == MAX_LANES {
                    s.prefetch(ahead.wrapping_add(64));
                }
                *ahead = ahead.wrapping_add(self.pace);
                for (column, sum) in sums.iter_mut().enumerate() {
                    let value = s.splat(*queries.add(column));
                    *sum = [s.mul_add(rows[0], value, sum[0]), s.mul_add(rows[1], value, sum[1])];
                }
                queries = queries.wrapping_add(self.count);
            }
            for (column, sum) in sums.into_iter().enumerate() {
                let scores = self.scores.add(column * BLOCK_ROWS);
                s.store(scores, s.mul(sum[0], self.scales[0]));
                s.store(scores.add(S::LANES), s.mul(sum[1], self.scales[1]));
            }
        }
    }
}
