//! Products with i8 and four-bit tables in integers: the cheaper way on every chip, and on x86.
//!
//! The floats on the other side are rounded to 16-bit levels. Sums are then exact, so every
//! [`IntegerKernels`] gives the same result.

use super::no_fpu::{self, Unpacked};
use super::{NO_FPU, ROUNDER, with_bits};
use crate::table::{I4_MIDDLE, scale_of};
use crate::{Encoding, Table, with_simd};

/// Twice the middle of the four-bit codes, which is whole.
pub const TWICE_MIDDLE: i32 = (2.0 * I4_MIDDLE) as i32;

/// The most rows whose weights are rounded together in a sum of rows.
const GROUP_ROWS: usize = 64;

/// A group's rows are a multiple of this.
const TURN_ROWS: usize = 8;

const ROUNDING_FLOATS: usize = size_of::<Rounding>() / size_of::<f32>();

/// How values were rounded to levels.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Rounding {
    /// The value of one level.
    pub unit: f32,
    /// Where a product with the levels starts, which centres four-bit codes to half a unit.
    pub start: i32,
}

impl Rounding {
    /// Fills `levels`.
    #[inline(never)]
    fn new(values: &[f32], levels: &mut [i16], encoding: Encoding) -> Self {
        // The widest range whose dot product with any row stays inside an `i32`.
        let range = (i32::MAX as usize / 128 / values.len().max(1)).min(i16::MAX as usize) as f32;
        // Magnitudes order as their bits do, and a chip compares those far faster.
        let largest = values.iter().map(|value| value.abs().to_bits()).max();
        let largest = f32::from_bits(largest.unwrap_or(0));
        let to_levels = if largest > 0.0 { range / largest } else { 0.0 };
        let mut total = 0;
        for (level, value) in levels.iter_mut().zip(values) {
            *level = match NO_FPU {
                true => Unpacked::of(*value).times(Unpacked::of(to_levels)).fixed(0, 15) as i16,
                false => (value * to_levels + ROUNDER).to_bits() as i16,
            };
            total += i32::from(*level);
        }
        let twice_middle = if encoding == Encoding::I4 { TWICE_MIDDLE } else { 0 };
        Self { unit: largest / range, start: -twice_middle * total / 2 }
    }

    /// A row's score, from the product of its codes with the levels.
    #[inline(always)]
    pub fn score(&self, product: i32, scale: u16) -> f32 {
        match NO_FPU {
            true => self.unpacked_score(product, scale).added_to(0.0),
            false => product as f32 * (self.unit * scale_of(scale)),
        }
    }

    #[inline(never)]
    fn unpacked_score(&self, product: i32, scale: u16) -> Unpacked {
        let unit = Unpacked::of(self.unit).times(Unpacked::of(scale_of(scale))).shortened();
        Unpacked::whole(product, 0).times(unit)
    }
}

/// The inner loops in plain code, which an instruction set may replace. `BITS` is 8 for signed bytes,
/// or 4 for codes from 0 to 15.
pub trait IntegerKernels: Copy {
    /// Puts a query's levels in the order that [`IntegerKernels::dot`] reads them.
    #[inline(always)]
    fn arrange<const BITS: usize>(self, _levels: &mut [[i16; 8]]) {}

    /// `start` plus the dot product of a row's codes with arranged levels.
    ///
    /// # Safety
    /// `row` and `levels` must be aligned to four, and a code be readable for each level.
    #[inline(always)]
    unsafe fn dot<const BITS: usize>(self, row: *const u8, levels: &[[i16; 8]], start: i32) -> i32 {
        let (mut row, mut sum) = (row, start);
        for levels in levels {
            // SAFETY: the caller vouches for a code for each level.
            let term = |at: usize| unsafe { code::<BITS>(row, at) } * i32::from(levels[at]);
            // Written out, since a build for size would keep a loop.
            sum += term(0) + term(1) + term(2) + term(3) + term(4) + term(5) + term(6) + term(7);
            row = row.wrapping_add(BITS);
        }
        sum
    }

    /// [`RoundedQuery::dots`].
    ///
    /// # Safety
    /// The table must have values of `BITS`.
    #[inline(always)]
    unsafe fn dots<const BITS: usize>(self, query: RoundedQuery, first: usize, scores: &mut [f32]) {
        let RoundedQuery { table, rounding, levels } = query;
        let mut row = table.row_start(first);
        for (score, &scale) in scores.iter_mut().zip(table.scales_from(first)) {
            // SAFETY: a row with a scale is in the table, which is aligned and padded past its end.
            let product = unsafe { self.dot::<BITS>(row, levels, rounding.start) };
            *score = rounding.score(product, scale);
            row = row.wrapping_add(table.stride());
        }
    }

    /// Adds to each of `sums` its column of the group's rows, times their weights.
    ///
    /// # Safety
    /// The rows must be a table's, and have a code for each sum.
    #[inline(always)]
    unsafe fn add_columns<const BITS: usize>(self, group: &Group<'_>, sums: &mut [[f32; 4]]) {
        let Group { mut top, stride, levels, rounding: Rounding { unit, start } } = *group;
        for sums in sums {
            let mut row = top;
            let mut products = [start, start, start, start];
            for &level in levels {
                // SAFETY: the caller vouches for four codes in each row.
                let term = |at: usize| unsafe { code::<BITS>(row, at) } * i32::from(level);
                let [a, b, c, d] = products;
                products = [a + term(0), b + term(1), c + term(2), d + term(3)];
                row = row.wrapping_add(stride);
            }
            for (sum, &product) in sums.iter_mut().zip(&products) {
                *sum = match NO_FPU {
                    true => Unpacked::whole(product, 0).times(Unpacked::of(unit)).added_to(*sum),
                    false => *sum + product as f32 * unit,
                };
            }
            top = top.wrapping_add(BITS / 2);
        }
    }
}

/// # Safety
/// Element `at` of `row` must be readable.
#[inline(always)]
pub unsafe fn code<const BITS: usize>(row: *const u8, at: usize) -> i32 {
    // SAFETY: passed on from the caller.
    let byte = unsafe { *row.add(at / (8 / BITS)) };
    if BITS == 8 { i32::from(byte as i8) } else { i32::from((byte >> (at % 2 * 4)) & 15) }
}

/// The floats that hold one query: its rounding, then levels padded to a multiple of eight.
pub fn query_len(table: &Table<'_>) -> usize {
    ROUNDING_FLOATS + Nibbles::storage_len(table.dimensions())
}

/// A vector whose levels lie in floats, [arranged](IntegerKernels::arrange) for a table's rows.
#[derive(Clone, Copy)]
pub struct RoundedQuery<'a> {
    pub(super) table: &'a Table<'a>,
    pub(super) rounding: Rounding,
    pub(super) levels: &'a [[i16; 8]],
}

impl<'a> RoundedQuery<'a> {
    /// Rounds `vector`, which is no longer than a row, into the query at `index` of `storage`.
    pub(super) fn write(table: &Table<'_>, storage: &mut [f32], index: usize, vector: &[f32]) {
        let query = &mut storage[index * query_len(table)..][..query_len(table)];
        let Some((head, levels)) = query.split_first_chunk_mut::<ROUNDING_FLOATS>() else { return };
        levels.fill(0.0);
        let levels: &mut [i16] = bytemuck::cast_slice_mut(levels);
        *head = bytemuck::cast(Rounding::new(vector, levels, table.encoding()));
        let levels = levels.as_chunks_mut().0;
        with_simd!(|s: S| with_bits!(table.encoding(), BITS => s.arrange::<BITS>(levels), I8 I4));
    }

    /// What [`RoundedQuery::write`] wrote.
    #[inline(always)]
    pub(super) fn read(table: &'a Table<'a>, storage: &'a [f32], index: usize) -> Option<Self> {
        let query = storage.get(index * query_len(table)..)?.get(..query_len(table))?;
        let (&head, levels) = query.split_first_chunk::<ROUNDING_FLOATS>()?;
        let levels = bytemuck::cast_slice(levels).as_chunks().0;
        Some(Self { table, rounding: bytemuck::cast(head), levels })
    }

    /// `scores[i] = table[first + i] · query`, for the rows that the table has.
    // Not inlined, since a chip would then run out of registers for the loop.
    #[inline(never)]
    pub(super) fn dots(self, first: usize, scores: &mut [f32]) {
        with_simd!(|s: S| with_bits!(self.table.encoding(), BITS => {
            // SAFETY: that is the table's encoding.
            unsafe { s.dots::<BITS>(self, first, scores) }
        }, I8 I4));
    }

    /// `table[row] · query` for a four-bit table, or zero past its end.
    // A call saves the caller's registers more cheaply than the kernel's own spills would.
    #[inline(never)]
    pub(crate) fn score(&self, row: usize) -> f32 {
        if NO_FPU {
            return self.unpacked_score(row).added_to(0.0);
        }
        self.product(row).map_or(0.0, |(product, scale)| self.rounding.score(product, scale))
    }

    /// The same, for a chip without an FPU to go on with.
    #[inline(never)]
    pub(crate) fn unpacked_score(&self, row: usize) -> Unpacked {
        let Some((product, scale)) = self.product(row) else { return Unpacked::ZERO };
        self.rounding.unpacked_score(product, scale)
    }

    /// The product of a row's four-bit codes with the levels, and its scale.
    #[inline(always)]
    fn product(&self, row: usize) -> Option<(i32, u16)> {
        let &scale = self.table.scales_from(0).get(row)?;
        let codes = self.table.row_start(row);
        let Self { rounding, levels, .. } = *self;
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

/// Room for a group's levels. For a Cortex-M it is aligned to its size, so that a kernel sees its
/// end in a pointer.
#[cfg_attr(cortex_m_dsp, repr(align(128)))]
pub struct GroupLevels([i16; GROUP_ROWS]);

/// Rows of a table, `stride` bytes apart, and their rounded weights.
pub struct Group<'a> {
    pub top: *const u8,
    pub stride: usize,
    /// The last of some [`GroupLevels`]: one or more whole turns.
    pub levels: &'a [i16],
    pub rounding: Rounding,
}

impl Group<'_> {
    /// # Safety
    /// As for [`IntegerKernels::add_columns`], in a table of this encoding.
    #[inline(never)]
    unsafe fn add(&self, encoding: Encoding, sums: &mut [[f32; 4]]) {
        with_simd!(|s: S| with_bits!(encoding, BITS => {
            // SAFETY: passed on from the caller.
            unsafe { s.add_columns::<BITS>(self, sums) }
        }, I8 I4));
    }
}

/// `sum += Σ weights[i] * table[first + i]`, for an i8 or four-bit table.
pub fn add_rows(table: &Table<'_>, first: usize, weights: &[f32], sum: &mut [f32]) {
    if table.rows() < GROUP_ROWS {
        return super::rows::add_rows(table, first, weights, sum);
    }
    let encoding = table.encoding();
    let length = sum.len().min(table.dimensions());
    let (fours, tail) = sum[..length].as_chunks_mut();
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
        let rounding = Rounding::new(&scaled[..rows], levels, encoding);
        let top = table.row_start(top);
        let mut group = Group { top, stride: table.stride(), levels, rounding };
        // SAFETY: the table has the whole group, and its rows are padded to four bytes.
        unsafe {
            group.add(encoding, fours);
            if !tail.is_empty() {
                group.top = top.add(fours.len() * encoding.bits() / 2);
                group.add(encoding, &mut last_four);
            }
        }
    }
    tail.copy_from_slice(&last_four[0][..tail.len()]);
}
