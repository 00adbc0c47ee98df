//! Products with i8 and four-bit tables in integers, which is the cheaper way on every chip.
//!
//! The floats on the other side are rounded to 16-bit levels. Sums are then exact, so every
//! [`IntegerKernels`] gives the same result.

use super::I4_MIDDLE;
use crate::{Encoding, Table};

/// The kernels of the target being built.
#[cfg(cortex_m_dsp)]
type Native = super::cortex_m::CortexM;
#[cfg(not(cortex_m_dsp))]
type Native = super::Portable;

/// Rows whose weights are rounded together in a sum of rows.
pub const GROUP_ROWS: usize = 16;

/// The weights of a group of rows, aligned so that a kernel can load two at once.
#[repr(align(4))]
pub struct GroupLevels(pub [i16; GROUP_ROWS]);

/// The inner loops. `BITS` is 8 for signed bytes, or 4 for codes from 0 to 15.
pub trait IntegerKernels {
    /// Puts eight of a query's levels in the order that [`IntegerKernels::dot`] reads them.
    fn arrange<const BITS: usize>(levels: [i16; 8]) -> [i16; 8];

    /// The dot product of a row's codes with arranged levels.
    ///
    /// # Safety
    /// `row` and `levels` must be aligned to four, and a code be readable for each level.
    unsafe fn dot<const BITS: usize>(row: *const u8, levels: &[[i16; 8]]) -> i32;

    /// Four neighbouring columns of a group of rows, each summed with the rows' `levels`.
    ///
    /// # Safety
    /// Four codes must be readable at `top` and at each of the next rows, `stride` bytes apart.
    unsafe fn columns<const BITS: usize>(
        top: *const u8,
        stride: usize,
        levels: &GroupLevels,
    ) -> [i32; 4];
}

impl IntegerKernels for super::Portable {
    #[inline(always)]
    fn arrange<const BITS: usize>(levels: [i16; 8]) -> [i16; 8] {
        levels
    }

    #[inline(always)]
    unsafe fn dot<const BITS: usize>(mut row: *const u8, levels: &[[i16; 8]]) -> i32 {
        let mut sum = 0;
        for levels in levels {
            for (at, &level) in levels.iter().enumerate() {
                // SAFETY: the caller vouches for a code for each level.
                sum += unsafe { code::<BITS>(row, at) } * i32::from(level);
            }
            row = row.wrapping_add(BITS);
        }
        sum
    }

    #[inline(always)]
    unsafe fn columns<const BITS: usize>(
        mut top: *const u8,
        stride: usize,
        levels: &GroupLevels,
    ) -> [i32; 4] {
        let mut sums = [0; 4];
        // An opaque length keeps the loop rolled, which saves a chip kilobytes of flash.
        for &level in core::hint::black_box(&levels.0[..]) {
            for (at, sum) in sums.iter_mut().enumerate() {
                // SAFETY: the caller vouches for four codes in each row.
                *sum += unsafe { code::<BITS>(top, at) } * i32::from(level);
            }
            top = top.wrapping_add(stride);
        }
        sums
    }
}

/// # Safety
/// Element `at` of `row` must be readable.
#[inline(always)]
unsafe fn code<const BITS: usize>(row: *const u8, at: usize) -> i32 {
    // SAFETY: passed on from the caller.
    let byte = unsafe { *row.add(at * BITS / 8) };
    if BITS == 8 { i32::from(byte as i8) } else { i32::from((byte >> (at % 2 * 4)) & 15) }
}

/// Values rounded to levels.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Rounding {
    /// What one level is worth.
    unit: f32,
    /// What to take from a product with the levels, because four-bit codes are not centred.
    excess: i32,
}

impl Rounding {
    /// Fills `levels`. Four-bit products are doubled so that their excess is a whole number.
    fn new(values: &[f32], levels: &mut [i16], encoding: Encoding) -> Self {
        // The widest range whose dot product with any row stays inside an `i32`.
        let range = (i32::MAX as usize / 128 / values.len().max(1)).min(i16::MAX as usize) as f32;
        // Magnitudes order as their bits do, and a chip compares those far faster.
        let largest = values.iter().map(|value| value.abs().to_bits()).max();
        let largest = f32::from_bits(largest.unwrap_or(0));
        let to_levels = if largest > 0.0 { range / largest } else { 0.0 };
        let mut total = 0;
        for (level, value) in levels.iter_mut().zip(values) {
            *level = (value * to_levels + 0.5f32.copysign(*value)) as i32 as i16;
            total += i32::from(*level);
        }
        match encoding {
            Encoding::I4 => {
                Self { unit: 0.5 * largest / range, excess: (2.0 * I4_MIDDLE) as i32 * total }
            }
            _ => Self { unit: largest / range, excess: 0 },
        }
    }

    /// A kernel's result, in units.
    #[inline(always)]
    fn centred<const BITS: usize>(self, product: i32) -> f32 {
        (if BITS == 4 { 2 * product - self.excess } else { product }) as f32
    }
}

const ROUNDING_FLOATS: usize = size_of::<Rounding>() / size_of::<f32>();

/// The floats that hold one query: its rounding, then levels padded to a multiple of eight.
pub(super) fn query_len(table: &Table<'_>) -> usize {
    ROUNDING_FLOATS + table.dimensions().next_multiple_of(8) / 2
}

/// Rounds `vector` into `query`, which has [`query_len`] floats.
pub(super) fn set_query(table: &Table<'_>, vector: &[f32], query: &mut [f32]) {
    let Some((rounding, levels)) = query.split_first_chunk_mut::<ROUNDING_FLOATS>() else { return };
    levels.fill(0.0);
    let levels: &mut [i16] = bytemuck::cast_slice_mut(levels);
    let vector = &vector[..vector.len().min(table.dimensions())];
    *rounding = bytemuck::cast(Rounding::new(vector, levels, table.encoding()));
    for eight in levels.as_chunks_mut().0 {
        *eight = match table.encoding() {
            Encoding::I4 => Native::arrange::<4>(*eight),
            _ => Native::arrange::<8>(*eight),
        };
    }
}

/// `scores[i] = table[first + i] · query`, for the rows that the table has.
pub(super) fn dots(table: &Table<'_>, first: usize, query: &[f32], scores: &mut [f32]) {
    let query = query.get(..query_len(table)).and_then(<[f32]>::split_first_chunk);
    let Some((&rounding, levels)) = query else { return };
    let rounding = bytemuck::cast::<[f32; ROUNDING_FLOATS], Rounding>(rounding);
    let levels = bytemuck::cast_slice(levels).as_chunks().0;
    match table.encoding() {
        Encoding::I4 => dots_of::<4>(table, first, rounding, levels, scores),
        Encoding::I8 => dots_of::<8>(table, first, rounding, levels, scores),
        _ => {}
    }
}

#[inline(always)]
fn dots_of<const BITS: usize>(
    table: &Table<'_>,
    first: usize,
    rounding: Rounding,
    levels: &[[i16; 8]],
    scores: &mut [f32],
) {
    let mut row = table.row_start(first);
    for (score, scale) in scores.iter_mut().zip(table.scales_from(first)) {
        // SAFETY: a row with a scale is in the table, which is aligned and padded past its end.
        let product = unsafe { Native::dot::<BITS>(row, levels) };
        *score = rounding.centred::<BITS>(product) * (rounding.unit * scale);
        row = row.wrapping_add(table.stride());
    }
}

/// `sum += Σ weights[i] * table[first + i]`, for an i8 or four-bit table.
pub(super) fn add_rows(table: &Table<'_>, first: usize, weights: &[f32], sum: &mut [f32]) {
    for (top, weights) in (first..).step_by(GROUP_ROWS).zip(weights.chunks(GROUP_ROWS)) {
        // The kernels read a whole group, which the table's last rows may not make.
        if top + GROUP_ROWS <= table.rows() {
            add_group(table, top, weights, sum);
        } else {
            super::add_rows(table, top, weights, sum);
        }
    }
}

/// Adds the rows from `top`, of which the table must have [`GROUP_ROWS`].
fn add_group(table: &Table<'_>, top: usize, weights: &[f32], sum: &mut [f32]) {
    let mut scaled = [0.0; GROUP_ROWS];
    for ((scaled, weight), scale) in scaled.iter_mut().zip(weights).zip(table.scales_from(top)) {
        *scaled = weight * scale;
    }
    let mut levels = GroupLevels([0; GROUP_ROWS]);
    let rounding = Rounding::new(&scaled[..weights.len()], &mut levels.0, table.encoding());
    let length = sum.len().min(table.dimensions());
    match table.encoding() {
        Encoding::I4 => add_columns::<4>(table, top, rounding, &levels, &mut sum[..length]),
        Encoding::I8 => add_columns::<8>(table, top, rounding, &levels, &mut sum[..length]),
        _ => {}
    }
}

#[inline(always)]
fn add_columns<const BITS: usize>(
    table: &Table<'_>,
    top: usize,
    rounding: Rounding,
    levels: &GroupLevels,
    sum: &mut [f32],
) {
    let mut column = table.row_start(top);
    for sum in sum.chunks_mut(4) {
        // SAFETY: the table has the whole group, and rows are padded to four bytes.
        let products = unsafe { Native::columns::<BITS>(column, table.stride(), levels) };
        for (at, product) in products.into_iter().enumerate() {
            if let Some(sum) = sum.get_mut(at) {
                *sum += rounding.centred::<BITS>(product) * rounding.unit;
            }
        }
        column = column.wrapping_add(BITS / 2);
    }
}
