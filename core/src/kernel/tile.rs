//! A block of rows against many queries.
//!
//! A register holds a quad, 128 bits, of each of some queries. A row's quad is loaded into every
//! place, so rows are multiplied as they lie in memory, and lanes are summed once for each row.
//! The queries' storage has the first quad of each, then the second, and so on.

use core::mem::MaybeUninit;

use super::simd::{MAX_LANES, QUAD, load_row};
use super::{BLOCK_ROWS, CHIP, Simd, with_bits};
use crate::{Encoding, Table, with_simd};

/// The longest row that is decoded for a tile. So many products of four-bit codes fit 16-bit sums.
const MOST_DIMENSIONS: usize = 1024;

/// A query starts with two quads. Where lanes hold codes, each product has the first added, and is
/// then multiplied by the second.
const HEAD_QUADS: usize = 2;

/// How far ahead a tile asks for memory, in bytes.
const PREFETCH_DISTANCE: usize = 8192;

/// How much further it asks for one line, so that the CPU has looked up that page in time.
const PAGE_DISTANCE: usize = 32 << 10;

/// The size of a usual first-level data cache.
const FIRST_CACHE_BYTES: usize = 32 << 10;

/// Whether so many queries of `table` go through tiles.
pub(super) fn suits(table: &Table<'_>, count: usize) -> bool {
    let fits = table.dimensions() <= MOST_DIMENSIONS || table.encoding() == Encoding::F32;
    !CHIP && count > 1 && fits && with_simd!(|s: S| S::LANES >= QUAD)
}

/// The floats from one quad of a query to its next: whole registers.
fn stride(count: usize) -> usize {
    count.div_ceil(MAX_LANES / QUAD).saturating_mul(MAX_LANES)
}

/// The floats for `count` queries, with room to start on a cache line.
pub(super) fn storage_len(table: &Table<'_>, count: usize) -> usize {
    let quads = HEAD_QUADS + table.dimensions().div_ceil(QUAD);
    stride(count).saturating_mul(quads).saturating_add(MAX_LANES)
}

/// The part of `storage` that holds the queries, which all start as zero.
pub(super) fn cleared(storage: &mut [f32]) -> &mut [f32] {
    storage.fill(0.0);
    let start = storage.as_ptr().addr().wrapping_neg() / size_of::<f32>() % MAX_LANES;
    &mut storage[start..]
}

/// Writes the query at `index`, of `count`.
pub(super) fn set(
    storage: &mut [f32],
    [index, count]: [usize; 2],
    [offset, unit]: [f32; HEAD_QUADS],
    lanes: impl Iterator<Item = f32>,
) {
    let quads = storage.as_chunks_mut::<QUAD>().0[index..].iter_mut().step_by(stride(count) / QUAD);
    let values = [offset; QUAD].into_iter().chain([unit; QUAD]).chain(lanes);
    quads.flatten().zip(values).for_each(|(place, value)| *place = value);
}

/// How the lanes of rows and queries are multiplied.
pub(super) trait Product<S: Simd>: Copy {
    /// The size of a table's value, and how many values a lane holds.
    const BITS: usize;
    const PER_LANE: usize;
    /// The registers of queries in a tile, with room left for what [`Product::add`] needs.
    const REGISTERS: usize = S::TILE_REGISTERS;

    /// A register of a row's lanes, where they do not lie in the table as they are needed.
    ///
    /// # Safety
    /// As for [`load_row`].
    unsafe fn decode(self, row: *const u8, lane: usize) -> S::V;
    /// `sum` plus the products of `row` and `queries`.
    fn add(self, row: S::V, queries: S::V, sum: S::V) -> S::V;
    /// A finished sum as floats.
    fn floats(self, sum: S::V) -> S::V;
}

#[derive(Clone, Copy)]
struct Floats<S, const BITS: usize>(S);

impl<S: Simd, const BITS: usize> Product<S> for Floats<S, BITS> {
    const BITS: usize = BITS;
    const PER_LANE: usize = 1;

    #[inline(always)]
    unsafe fn decode(self, row: *const u8, lane: usize) -> S::V {
        // SAFETY: passed on from the caller.
        unsafe { load_row::<S, BITS>(self.0, row, lane) }
    }

    #[inline(always)]
    fn add(self, row: S::V, queries: S::V, sum: S::V) -> S::V {
        self.0.mul_add(row, queries, sum)
    }

    #[inline(always)]
    fn floats(self, sum: S::V) -> S::V {
        sum
    }
}

/// `scores[q * BLOCK_ROWS + i] = table[first + i] · query q`, for one block of rows.
pub(super) struct Block<'a> {
    pub table: &'a Table<'a>,
    pub first: usize,
    pub queries: &'a [f32],
    pub count: usize,
    pub scores: &'a mut [f32],
}

/// Four rows as their lanes are needed, and what to ask for while they are multiplied.
struct Rows {
    top: usize,
    starts: [*const f32; QUAD],
    /// The next address to ask for, and how far each step moves it on.
    ahead: *const u8,
    pace: usize,
}

impl Block<'_> {
    /// # Safety
    /// Tiles must [suit](suits) the table, and `queries` be what [`cleared`] gave for it.
    pub unsafe fn multiply_floats(self) {
        with_simd!(|s: S| with_bits!(self.table.encoding(), BITS => {
            // SAFETY: passed on from the caller.
            unsafe { self.multiply(s, Floats::<S, BITS>(s)) }
        }));
    }

    /// # Safety
    /// As for [`Block::multiply_floats`], and `P` must be for the table's encoding.
    #[inline(always)]
    pub unsafe fn multiply<S: Simd, P: Product<S>>(mut self, s: S, product: P) {
        if P::REGISTERS == 0 || self.scores.len() / self.count < BLOCK_ROWS {
            return;
        }
        let table = self.table;
        let end = table.rows().min(self.first.saturating_add(BLOCK_ROWS));
        let lanes = table.dimensions().div_ceil(P::PER_LANE);
        let is_in_place = P::BITS * P::PER_LANE == 32;
        let registers = (self.count * QUAD).div_ceil(S::LANES);
        let columns = registers.div_ceil(P::REGISTERS);
        // Tiles of about equal width hide latency better than full ones and a sliver.
        let least_width = registers / columns;
        let wider_columns = registers % columns;
        // Rows meet every column while they are at hand, unless fetching the queries costs more.
        let at_hand = !is_in_place || size_of_val(self.queries) <= FIRST_CACHE_BYTES;
        let height = if at_hand { QUAD } else { BLOCK_ROWS };
        // The columns share the asking for memory, or the first would wait for all of it.
        let pace = (QUAD * table.stride()).div_ceil(columns * lanes.div_ceil(QUAD));
        let mut decoded = [[MaybeUninit::<f32>::uninit(); MOST_DIMENSIONS]; QUAD];

        for band in (self.first..end).step_by(height) {
            let ahead = table.row_start(band + height).wrapping_add(PREFETCH_DISTANCE);
            let mut rows = Rows { top: band, starts: [core::ptr::null(); QUAD], ahead, pace };
            // The table's last row stands in for those past it.
            let row_start = |row: usize| table.row_start(row.min(end - 1));
            for (offset, room) in decoded.iter_mut().enumerate().filter(|_| !is_in_place) {
                let to = room.as_mut_ptr().cast::<f32>();
                for at in (0..lanes).step_by(S::LANES) {
                    // SAFETY: the row is the table's, and no longer than the room for it.
                    unsafe { s.store(to.add(at), product.decode(row_start(band + offset), at)) };
                }
                rows.starts[offset] = to;
            }
            let mut done = 0;
            for column in 0..columns {
                let width = least_width + usize::from(column < wider_columns);
                for top in (band..end.min(band + height)).step_by(QUAD) {
                    rows.top = top;
                    if is_in_place {
                        rows.starts = [0, 1, 2, 3].map(|offset| row_start(top + offset).cast());
                    }
                    macro_rules! of_width {
                        ($($n:literal)*) => {$(if width == $n && $n <= P::REGISTERS {
                            // SAFETY: passed on from the caller. The registers hold queries.
                            unsafe { self.tile::<S, P, $n>(s, product, &mut rows, done) }
                        })*};
                    }
                    of_width!(1 2 3 4 5 6);
                }
                done += width;
            }
        }
    }

    /// Scores `rows` against `N` registers of queries, from the one at `register`.
    ///
    /// # Safety
    /// As for [`Block::multiply`]. Each register must hold a query, and `rows` be the block's.
    #[inline(always)]
    unsafe fn tile<S: Simd, P: Product<S>, const N: usize>(
        &mut self,
        s: S,
        product: P,
        rows: &mut Rows,
        register: usize,
    ) {
        s.prefetch(rows.ahead.wrapping_add(PAGE_DISTANCE));
        let stride = stride(self.count);
        let mut sums = [[s.splat(0.0); QUAD]; N];
        let scales = [0, 1, 2, 3].map(|offset| self.table.scale(rows.top + offset));
        // SAFETY: the table is padded for a load that passes a row's end, the storage has every
        // quad of each register, and `scores` has a block for each query.
        unsafe {
            let head = self.queries.as_ptr().add(register * S::LANES);
            for step in 0..self.table.dimensions().div_ceil(P::PER_LANE * QUAD) {
                s.prefetch(rows.ahead);
                rows.ahead = rows.ahead.wrapping_add(rows.pace);
                let mut queries = [s.splat(0.0); N];
                for (at, queries) in queries.iter_mut().enumerate() {
                    *queries = s.load(head.add((HEAD_QUADS + step) * stride + at * S::LANES));
                }
                for offset in 0..QUAD {
                    let row = s.load_quad(rows.starts[offset].add(step * QUAD));
                    for (sums, &queries) in sums.iter_mut().zip(&queries) {
                        sums[offset] = product.add(row, queries, sums[offset]);
                    }
                }
            }

            for (at, mut sums) in sums.into_iter().enumerate() {
                for sum in &mut sums {
                    *sum = product.floats(*sum);
                }
                let mut totals = s.sum_quads(sums);
                if P::PER_LANE > 1 {
                    let head = head.add(at * S::LANES);
                    totals = s.mul(s.add(totals, s.load(head)), s.load(head.add(stride)));
                }
                let mut quads = [[0.0; QUAD]; MAX_LANES / QUAD];
                s.write(quads.as_flattened_mut(), s.mul(totals, s.load_quad(scales.as_ptr())));
                for (query, &quad) in
                    ((register + at) * S::LANES / QUAD..).zip(&quads[..S::LANES / QUAD])
                {
                    if at + 1 < N || query < self.count {
                        let place = query * BLOCK_ROWS + rows.top - self.first;
                        *self.scores.as_mut_ptr().add(place).cast() = quad;
                    }
                }
            }
        }
    }
}
