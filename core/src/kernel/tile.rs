//! A block of rows against many queries.
//!
//! A register holds a quad, 128 bits, of each of some queries. A row's quad is loaded into every
//! place, so rows are multiplied as they lie in memory, and lanes are summed once for each row.
//! The queries' storage has the first quad of each, then the second, and so on.

use core::mem::MaybeUninit;

use super::{BLOCK_ROWS, CHIP, LINE, QUAD, Simd};
use crate::{Encoding, Table, with_simd};

/// The longest row that is decoded for a tile. So many products of four-bit codes fit 16-bit sums.
const MOST_DIMENSIONS: usize = 1024;

/// A query starts with two quads. Where lanes hold codes, each product has the first added, and is
/// then multiplied by the second.
const HEAD_QUADS: usize = 2;

/// Rows that need no decoding meet each column of queries so many at a time, while it is at hand.
const BAND: usize = 32;

/// How far past its band a tile asks for memory, in bytes.
const PREFETCH_DISTANCE: usize = 8192;

/// How much further it asks for one line, so that the CPU has looked up that page in time.
const PAGE_DISTANCE: usize = 32 << 10;

/// Whether so many queries of `table` go through tiles.
pub(super) fn suits(table: &Table<'_>, count: usize) -> bool {
    let fits = table.dimensions() <= MOST_DIMENSIONS || table.encoding() == Encoding::F32;
    !CHIP && count > 1 && fits && with_simd!(|s: S| S::LANES >= QUAD)
}

/// The floats from one quad of a query to its next: whole registers.
fn stride(count: usize) -> usize {
    count.saturating_mul(QUAD).div_ceil(LINE).saturating_mul(LINE)
}

/// The floats for `count` queries, with room to start on a cache line.
pub(super) fn storage_len(table: &Table<'_>, count: usize) -> usize {
    let quads = HEAD_QUADS + table.dimensions().div_ceil(QUAD);
    stride(count).saturating_mul(quads).saturating_add(LINE)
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

/// How rows of values of so many `BITS` are multiplied, when a lane holds `PER_LANE` of them: one as
/// a float, or on x86 four as bytes.
pub(super) trait Product<const BITS: usize, const PER_LANE: usize>: Simd {
    /// The registers of queries in a tile, with room left for what [`Product::accumulate`] needs.
    const REGISTERS: usize = Self::TILE_REGISTERS;

    /// A register of a row's lanes, where they do not lie in the table as they are needed.
    ///
    /// # Safety
    /// As for [`Simd::load`].
    #[inline(always)]
    unsafe fn decode(self, row: *const u8, lane: usize) -> Self::V {
        // SAFETY: passed on from the caller.
        unsafe { self.load::<BITS>(row, lane) }
    }

    #[inline(always)]
    fn accumulate(self, row: Self::V, queries: Self::V, sum: Self::V) -> Self::V {
        self.mul_add(row, queries, sum)
    }

    /// A finished sum as floats.
    #[inline(always)]
    fn floats(self, sum: Self::V) -> Self::V {
        sum
    }
}

impl<S: Simd, const BITS: usize> Product<BITS, 1> for S {}

/// `scores[q * BLOCK_ROWS + i] = table[first + i] · query q`, for one block of rows.
pub(super) struct Block<'a, const BITS: usize, const PER_LANE: usize> {
    pub table: Table<'a>,
    pub first: usize,
    pub queries: &'a [f32],
    pub count: usize,
    pub scores: &'a mut [f32],
}

impl<const BITS: usize, const PER_LANE: usize> Block<'_, BITS, PER_LANE> {
    const IS_IN_PLACE: bool = BITS * PER_LANE == 32;

    /// # Safety
    /// The table must [suit](suits) tiles and have values of `BITS`, and `queries` be its storage.
    #[inline(always)]
    pub unsafe fn multiply<S: Product<BITS, PER_LANE>>(mut self, s: S) {
        if S::REGISTERS == 0 || self.scores.len() / self.count < BLOCK_ROWS {
            return;
        }
        let table = self.table;
        let end = table.rows().min(self.first.saturating_add(BLOCK_ROWS));
        // The table's last row stands in for those past it.
        let row_start = |row: usize| table.row_start(row.min(end - 1));
        let lanes = table.dimensions().div_ceil(PER_LANE);
        let registers = (self.count * QUAD).div_ceil(S::LANES);
        let columns = registers.div_ceil(S::REGISTERS);
        // Tiles of about equal width hide latency better than full ones and a sliver.
        let (least_width, wider_columns) = (registers / columns, registers % columns);
        let height = if Self::IS_IN_PLACE { BAND } else { QUAD };
        // The columns share the asking for memory, or the first would wait for all of it.
        let pace = (QUAD * table.stride()).div_ceil(columns * lanes.div_ceil(QUAD));
        let mut decoded = [[MaybeUninit::<f32>::uninit(); MOST_DIMENSIONS]; QUAD];

        for band in (self.first..end).step_by(height) {
            for (row, room) in (band..).zip(&mut decoded).filter(|_| !Self::IS_IN_PLACE) {
                for at in (0..lanes).step_by(S::LANES) {
                    let to = room.as_mut_ptr().wrapping_add(at).cast::<S::V>();
                    // SAFETY: the row is the table's, and no longer than the room for it.
                    unsafe { to.write_unaligned(s.decode(row_start(row), at)) };
                }
            }
            let mut ahead = table.row_start(band + height).wrapping_add(PREFETCH_DISTANCE);
            let mut done = 0;
            for column in 0..columns {
                let width = least_width + usize::from(column < wider_columns);
                for top in (band..end.min(band + height)).step_by(QUAD) {
                    let rows = [0, 1, 2, 3].map(|offset| match Self::IS_IN_PLACE {
                        true => row_start(top + offset).cast(),
                        false => decoded[offset].as_ptr().cast(),
                    });
                    s.prefetch(ahead.wrapping_add(PAGE_DISTANCE));
                    let fetch = || {
                        s.prefetch(ahead);
                        ahead = ahead.wrapping_add(pace);
                    };
                    macro_rules! of_width {
                        ($($n:literal)*) => {match width {
                            $($n if $n <= S::REGISTERS => {
                                // SAFETY: passed on from the caller. The registers hold queries.
                                unsafe { self.tile::<S, $n>(s, top, rows, done, fetch) }
                            })*
                            _ => {}
                        }};
                    }
                    of_width!(1 2 3 4 5 6);
                }
                done += width;
            }
        }
    }

    /// Scores the `rows` from `top` against `N` registers of queries, from the one at `register`.
    ///
    /// # Safety
    /// As for [`Block::multiply`]. Each register must hold a query, and `rows` be the block's.
    #[inline(always)]
    unsafe fn tile<S: Product<BITS, PER_LANE>, const N: usize>(
        &mut self,
        s: S,
        top: usize,
        rows: [*const [f32; QUAD]; QUAD],
        register: usize,
        mut fetch: impl FnMut(),
    ) {
        let stride = stride(self.count);
        let scales = [0, 1, 2, 3].map(|offset| self.table.scale(top + offset));
        let head = self.queries.as_ptr().wrapping_add(register * S::LANES).cast();
        let mut sums = [[s.splat(0.0); QUAD]; N];
        // SAFETY: the table is padded for a load that passes a row's end, the storage has every
        // quad of each register, and `scores` has a block for each query.
        unsafe {
            for step in 0..self.table.dimensions().div_ceil(PER_LANE * QUAD) {
                fetch();
                for (offset, row) in rows.into_iter().enumerate() {
                    let row = s.splat_quad(&*row.add(step));
                    for (at, sums) in sums.iter_mut().enumerate() {
                        let queries =
                            s.load::<32>(head, (HEAD_QUADS + step) * stride + at * S::LANES);
                        sums[offset] = s.accumulate(row, queries, sums[offset]);
                    }
                }
            }
            for (at, [a, b, c, d]) in sums.into_iter().enumerate() {
                let mut totals = s.sum_quads([s.floats(a), s.floats(b), s.floats(c), s.floats(d)]);
                if PER_LANE > 1 {
                    totals = s.add(totals, s.load::<32>(head, at * S::LANES));
                    totals = s.mul(totals, s.load::<32>(head, at * S::LANES + stride));
                }
                if BITS <= 8 {
                    totals = s.mul(totals, s.splat_quad(&scales));
                }
                for place in 0..S::LANES / QUAD {
                    let query = (register + at) * (S::LANES / QUAD) + place;
                    if at + 1 < N || query < self.count {
                        let to =
                            self.scores.as_mut_ptr().add(query * BLOCK_ROWS + top - self.first);
                        *to.cast() = *(&raw const totals).cast::<[f32; QUAD]>().add(place);
                    }
                }
            }
        }
    }
}
