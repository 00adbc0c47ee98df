//! Products with i8 and four-bit tables in integers: the cheaper way on every chip, and on x86.
//!
//! The floats on the other side are rounded to 16-bit levels. Sums are then exact, so every
//! [`IntegerKernels`] gives the same result.

mod kernels;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use self::kernels::IntegerKernels;
pub(super) use self::kernels::*;
use super::no_fpu::{self, Unpacked};
use super::{I4_MIDDLE, NO_FPU, scale_of};
use crate::{Encoding, Table, with_simd};

const ROUNDING_FLOATS: usize = size_of::<Rounding>() / size_of::<f32>();

/// The floats that hold one query: its rounding, then levels padded to a multiple of eight.
pub(super) fn query_len(table: &Table<'_>) -> usize {
    ROUNDING_FLOATS + table.dimensions().next_multiple_of(8) / 2
}

/// Rounds `vector`, which is no longer than a row, into the first [`query_len`] floats of `query`.
pub(super) fn set_query(table: &Table<'_>, vector: &[f32], query: &mut [f32]) {
    let query = query.get_mut(..query_len(table)).unwrap_or_default();
    let Some((rounding, levels)) = query.split_first_chunk_mut::<ROUNDING_FLOATS>() else { return };
    levels.fill(0.0);
    let levels: &mut [i16] = bytemuck::cast_slice_mut(levels);
    *rounding = bytemuck::cast(Rounding::new(vector, levels, table.encoding()));
    with_simd!(|s: S| match table.encoding() {
        Encoding::I4 => s.arrange::<4>(levels.as_chunks_mut().0),
        _ => s.arrange::<8>(levels.as_chunks_mut().0),
    });
}

/// What [`set_query`] wrote.
#[inline(always)]
fn query_of<'q>(table: &Table<'_>, query: &'q [f32]) -> Option<Query<'q>> {
    let (&rounding, levels) =
        query.get(..query_len(table))?.split_first_chunk::<ROUNDING_FLOATS>()?;
    let levels = bytemuck::cast_slice(levels).as_chunks().0;
    Some(Query { rounding: bytemuck::cast(rounding), levels })
}

/// `scores[i] = table[first + i] · query`, for the rows that the table has.
// Not inlined, since a chip would then run out of registers for the loop.
#[inline(never)]
pub(super) fn dots(table: &Table<'_>, first: usize, query: &[f32], scores: &mut [f32]) {
    let Some(query) = query_of(table, query) else { return };
    // SAFETY: the query lies in floats, and is as long as a row with its padding.
    with_simd!(|s: S| unsafe {
        match table.encoding() {
            Encoding::I4 => s.dots::<4>(table, first, query, scores),
            Encoding::I8 => s.dots::<8>(table, first, query, scores),
            _ => {}
        }
    });
}

/// Scores single rows of a four-bit table against one query.
pub(crate) struct RowScorer<'a> {
    table: Table<'a>,
    query: Query<'a>,
}

impl<'a> RowScorer<'a> {
    /// `query` is what [`set_query`] wrote for `table`.
    #[inline(always)]
    pub(super) fn new(table: Table<'a>, query: &'a [f32]) -> Option<Self> {
        let query = query_of(&table, query)?;
        (table.encoding() == Encoding::I4).then_some(Self { table, query })
    }

    /// `table[row] · query`, or zero past the table's end.
    // A call saves the caller's registers more cheaply than the kernel's own spills would.
    #[inline(never)]
    pub fn score(&self, row: usize) -> f32 {
        if NO_FPU {
            return self.unpacked_score(row).added_to(0.0);
        }
        self.product(row).map_or(0.0, |(product, scale)| self.query.rounding.score(product, scale))
    }

    /// The same, for a chip without an FPU to go on with.
    #[inline(never)]
    pub fn unpacked_score(&self, row: usize) -> Unpacked {
        let Some((product, scale)) = self.product(row) else { return Unpacked::ZERO };
        self.query.rounding.unpacked_score(product, scale)
    }

    /// The product of a row's codes with the levels, and its scale.
    #[inline(always)]
    fn product(&self, row: usize) -> Option<(i32, u16)> {
        let &scale = self.table.scales_from(0).get(row)?;
        let codes = self.table.row_start(row);
        let Query { rounding, levels } = self.query;
        // SAFETY: a row with a scale is in the table, which is aligned and padded past its end.
        Some((with_simd!(|s: S| unsafe { s.dot::<4>(codes, levels, rounding.start) }), scale))
    }
}

/// Four-bit codes, laid out to be multiplied with others. Both stand for their distance from the
/// middle level.
pub(crate) struct Nibbles<'a> {
    /// Twice each distance, which is whole.
    levels: &'a mut [[i16; 8]],
    total: i32,
}

impl<'a> Nibbles<'a> {
    /// The floats that hold so many codes.
    pub fn storage_len(codes: usize) -> usize {
        codes.next_multiple_of(8) / 2
    }

    pub fn new(storage: &'a mut [f32]) -> Self {
        Self { levels: bytemuck::cast_slice_mut(storage).as_chunks_mut().0, total: 0 }
    }

    /// Takes the first `count` codes of `words`, lowest bits first. Room beyond them is given up.
    pub fn set(&mut self, words: &[u32], mut count: usize) {
        let room = core::mem::take(&mut self.levels);
        let eights = room.len().min(count.div_ceil(8));
        self.levels = &mut room[..eights];
        self.total = 0;
        for (eight, &word) in self.levels.iter_mut().zip(words) {
            *eight = [0; 8];
            for (at, level) in eight.iter_mut().enumerate().take(count) {
                *level = 2 * (word >> (4 * at) & 15) as i16 - TWICE_MIDDLE as i16;
                self.total += i32::from(*level);
            }
            count = count.saturating_sub(8);
        }
        with_simd!(|s: S| s.arrange::<4>(self.levels));
    }

    /// The dot product with the codes of `words`.
    pub fn dot(&self, words: &[u32]) -> f32 {
        let Some(words) = words.get(..self.levels.len()) else { return 0.0 };
        let codes = words.as_ptr().cast();
        // SAFETY: the levels lie in floats, so both are aligned, and a word holds eight codes.
        let product = with_simd!(|s: S| unsafe { s.dot::<4>(codes, self.levels, 0) });
        0.5 * (product as f32 - I4_MIDDLE * self.total as f32)
    }
}

/// `sum += Σ weights[i] * table[first + i]`, for an i8 or four-bit table.
pub(super) fn add_rows(table: &Table<'_>, first: usize, weights: &[f32], sum: &mut [f32]) {
    if table.rows() < GROUP_ROWS {
        return super::rows::add_rows(table, first, weights, sum);
    }
    let length = sum.len().min(table.dimensions());
    let (fours, tail) = sum[..length].as_chunks_mut();
    let tail_offset = fours.len() * table.encoding().bits() / 2;
    let mut last_four = [[0.0; 4]];
    last_four[0][..tail.len()].copy_from_slice(tail);

    for (number, weights) in weights.chunks(GROUP_ROWS).enumerate() {
        // The kernels read whole turns, so the table's last group is moved back and starts with zeros.
        let first = first + number * GROUP_ROWS;
        let rows = weights.len().next_multiple_of(TURN_ROWS).min(GROUP_ROWS);
        let top = first.min(table.rows() - rows);
        let mut scaled: [f32; GROUP_ROWS] = bytemuck::Zeroable::zeroed();
        let places = scaled.get_mut(first - top..rows).unwrap_or_default();
        let scales = table.scales_from(first);
        for at in 0..places.len().min(weights.len()).min(scales.len()) {
            places[at] = match NO_FPU {
                true => no_fpu::product(Unpacked::of(weights[at]), scale_of(scales[at])),
                false => weights[at] * scale_of(scales[at]),
            };
        }
        let mut room = GroupLevels([0; GROUP_ROWS]);
        let levels = &mut room.0[GROUP_ROWS - rows..];
        let rounding = Rounding::new(&scaled[..rows], levels, table.encoding());

        let mut group =
            Group { top: table.row_start(top), stride: table.stride(), levels, rounding };
        // SAFETY: the table has the whole group, and its rows are padded to four bytes.
        unsafe {
            add_group(table.encoding(), &group, fours);
            if !tail.is_empty() {
                group.top = group.top.wrapping_add(tail_offset);
                add_group(table.encoding(), &group, &mut last_four);
            }
        }
    }
    let length = tail.len();
    tail.copy_from_slice(&last_four[0][..length]);
}

/// # Safety
/// As for [`IntegerKernels::add_columns`], in a table of this encoding.
#[inline(never)]
unsafe fn add_group(encoding: Encoding, group: &Group<'_>, sums: &mut [[f32; 4]]) {
    // SAFETY: passed on from the caller.
    with_simd!(|s: S| unsafe {
        match encoding {
            Encoding::I4 => s.add_columns::<4>(group, sums),
            Encoding::I8 => s.add_columns::<8>(group, sums),
            _ => {}
        }
    });
}
