//! The inner loops in plain code, which an instruction set may replace, and what they are given.

use crate::kernel::no_fpu::Unpacked;
use crate::kernel::{I4_MIDDLE, NO_FPU, ROUNDER, scale_of};
use crate::{Encoding, Table};

/// Twice the middle of the four-bit codes, which is whole.
pub const TWICE_MIDDLE: i32 = (2.0 * I4_MIDDLE) as i32;

/// The most rows whose weights are rounded together in a sum of rows.
pub const GROUP_ROWS: usize = 64;

/// A group's rows are a multiple of this.
pub const TURN_ROWS: usize = 8;

/// Room for a group's levels. For a Cortex-M it is aligned to its size, so that a kernel sees its
/// end in a pointer.
#[cfg_attr(cortex_m_dsp, repr(align(128)))]
pub struct GroupLevels(pub [i16; GROUP_ROWS]);

/// Rows of a table, `stride` bytes apart, and their rounded weights.
pub struct Group<'a> {
    pub top: *const u8,
    pub stride: usize,
    /// The last of some [`GroupLevels`]: one or more whole turns.
    pub levels: &'a [i16],
    pub rounding: Rounding,
}

/// A rounded vector, whose levels have been [arranged](IntegerKernels::arrange).
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub rounding: Rounding,
    pub levels: &'a [[i16; 8]],
}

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
    pub(super) fn new(values: &[f32], levels: &mut [i16], encoding: Encoding) -> Self {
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
    pub(super) fn score(&self, product: i32, scale: u16) -> f32 {
        if NO_FPU {
            return self.unpacked_score(product, scale).added_to(0.0);
        }
        product as f32 * (self.unit * scale_of(scale))
    }

    #[inline(never)]
    pub(super) fn unpacked_score(&self, product: i32, scale: u16) -> Unpacked {
        let unit = Unpacked::of(self.unit).times(Unpacked::of(scale_of(scale))).shortened();
        Unpacked::whole(product, 0).times(unit)
    }
}

/// `BITS` is 8 for signed bytes, or 4 for codes from 0 to 15.
pub trait IntegerKernels: Copy {
    /// Puts a query's levels in the order that [`IntegerKernels::dot`] reads them.
    #[inline(always)]
    fn arrange<const BITS: usize>(self, _levels: &mut [[i16; 8]]) {}

    /// `start` plus the dot product of a row's codes with arranged levels.
    ///
    /// # Safety
    /// `row` and `levels` must be aligned to four, and a code be readable for each level.
    #[inline(always)]
    unsafe fn dot<const BITS: usize>(
        self,
        mut row: *const u8,
        levels: &[[i16; 8]],
        start: i32,
    ) -> i32 {
        let mut sum = start;
        for levels in levels {
            // SAFETY: the caller vouches for a code for each level.
            let term = |at: usize| unsafe { code::<BITS>(row, at) } * i32::from(levels[at]);
            // Written out, since a build for size would keep a loop.
            sum += term(0) + term(1) + term(2) + term(3) + term(4) + term(5) + term(6) + term(7);
            row = row.wrapping_add(BITS);
        }
        sum
    }

    /// `scores[i] = table[first + i] · query`, for the rows that the table has.
    ///
    /// # Safety
    /// The table must have values of `BITS`, and each of its rows suit [`IntegerKernels::dot`].
    #[inline(always)]
    unsafe fn dots<const BITS: usize>(
        self,
        table: &Table<'_>,
        first: usize,
        query: Query<'_>,
        scores: &mut [f32],
    ) {
        let mut row = table.row_start(first);
        for (score, &scale) in scores.iter_mut().zip(table.scales_from(first)) {
            // SAFETY: a row with a scale is in the table.
            let product = unsafe { self.dot::<BITS>(row, query.levels, query.rounding.start) };
            *score = query.rounding.score(product, scale);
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
                let level = i32::from(level);
                // SAFETY: the caller vouches for four codes in each row.
                unsafe {
                    products[0] += code::<BITS>(row, 0) * level;
                    products[1] += code::<BITS>(row, 1) * level;
                    products[2] += code::<BITS>(row, 2) * level;
                    products[3] += code::<BITS>(row, 3) * level;
                }
                row = row.wrapping_add(stride);
            }
            for at in 0..4 {
                sums[at] = match NO_FPU {
                    true => Unpacked::whole(products[at], 0)
                        .times(Unpacked::of(unit))
                        .added_to(sums[at]),
                    false => sums[at] + products[at] as f32 * unit,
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
    let byte = unsafe { *row.add(at * BITS / 8) };
    if BITS == 8 { i32::from(byte as i8) } else { i32::from((byte >> (at % 2 * 4)) & 15) }
}
