//! Scores a four-bit table against several queries on a Cortex-M with the DSP extension.
//!
//! Spreading codes into halves of registers is half of a lone query's work. Here four rows are spread
//! once for all the queries, and each pair of a query's levels is loaded once for all four.

use core::arch::asm;
use core::mem::MaybeUninit;

use super::integer::NIBBLES;
use crate::kernel::BLOCK_ROWS;
use crate::kernel::integer::query_len;
use crate::{Encoding, Table};

const ROWS: usize = 4;

/// The longest row, in words of eight codes.
const MOST_WORDS: usize = 16;

/// For each word of a row, and each of its four pairs of codes, that pair of every row.
type Spread = [[[u32; ROWS]; 4]; MOST_WORDS];

/// Whether [`dots`] takes this table, and is worth it for so many queries.
pub fn suits(table: &Table<'_>, queries: usize) -> bool {
    queries > 1 && table.encoding() == Encoding::I4 && table.dimensions() <= 8 * MOST_WORDS
}

/// `scores[q * BLOCK_ROWS + i] = table[first + i] · queries[q]`, for a block of so many `rows`.
/// Up to three more scores may change.
///
/// # Safety
/// The table must be one that [`suits`], and have the rows.
#[inline(never)]
pub unsafe fn dots(
    table: &Table<'_>,
    first: usize,
    rows: usize,
    queries: &[f32],
    scores: &mut [f32],
) {
    let words = table.dimensions().div_ceil(8);
    let count = (queries.len() / query_len(table)).min(scores.len() / BLOCK_ROWS);
    let mut room = MaybeUninit::<Spread>::uninit();
    let spread = room.as_mut_ptr().cast::<u32>();
    let mut done = 0;
    while done < rows {
        let mut scales = [0.0; ROWS];
        for (place, scale) in scales.iter_mut().enumerate() {
            // The last row stands in for those past it.
            let row = first + (done + place).min(rows - 1);
            *scale = table.scale(row);
            // SAFETY: the row has so many aligned words, and `room` has space for them.
            unsafe { spread_row(table.row_start(row).cast(), words, spread.add(place)) };
        }
        let mut query = queries.as_ptr();
        for index in 0..count {
            // SAFETY: the rows have been spread, and both slices have a part for each query.
            unsafe {
                let scores = scores.as_mut_ptr().add(index * BLOCK_ROWS + done);
                query = score_rows(spread, words, &scales, query, scores);
            }
        }
        done += ROWS;
    }
}

/// # Safety
/// `codes` must have so many `words`, and `place` be a row's first in a [`Spread`].
#[inline(always)]
unsafe fn spread_row(codes: *const u32, words: usize, mut place: *mut u32) {
    for word in 0..words {
        // SAFETY: passed on from the caller.
        unsafe {
            let eight = *codes.add(word);
            *place = eight & NIBBLES;
            *place.add(ROWS) = eight >> 4 & NIBBLES;
            *place.add(2 * ROWS) = eight >> 8 & NIBBLES;
            *place.add(3 * ROWS) = eight >> 12 & NIBBLES;
        }
        place = place.wrapping_add(4 * ROWS);
    }
}

/// Adds the next pair of codes of each row, times the levels in `$levels`.
#[rustfmt::skip]
macro_rules! four_rows {
    ($levels:literal) => { concat!(
        "ldm r12!, {{r0-r3}}\n",
        "smlad r4, r0, ", $levels, ", r4\n",
        "smlad r5, r1, ", $levels, ", r5\n",
        "smlad r8, r2, ", $levels, ", r8\n",
        "smlad r9, r3, ", $levels, ", r9"
    ) };
}

/// Writes four scores of one query, and returns where the next query starts.
///
/// # Safety
/// `spread` must hold one or more `words`, and `query` be a unit, a start and levels for those.
#[inline(always)]
unsafe fn score_rows(
    spread: *const u32,
    words: usize,
    scales: &[f32; ROWS],
    mut query: *const f32,
    scores: *mut f32,
) -> *const f32 {
    // SAFETY: passed on from the caller. `r6`, which cannot be an operand, is put back.
    unsafe {
        asm!(
            "push {{r2, r6}}",
            "mov r6, r0",
            "vldm r1, {{s4-s7}}",
            "ldrd r0, r4, [lr], #8",
            "vmov s8, r0",
            "mov r5, r4",
            "mov r8, r4",
            "mov r9, r4",
            "2:",
            "ldrd r10, r11, [lr], #8",
            four_rows!("r10"),
            four_rows!("r11"),
            "ldrd r10, r11, [lr], #8",
            four_rows!("r10"),
            four_rows!("r11"),
            "subs r6, #1",
            "bne 2b",
            "vmov s0, s1, r4, r5",
            "vmov s2, s3, r8, r9",
            "vcvt.f32.s32 s0, s0", "vmul.f32 s4, s4, s8", "vmul.f32 s0, s0, s4",
            "vcvt.f32.s32 s1, s1", "vmul.f32 s5, s5, s8", "vmul.f32 s1, s1, s5",
            "vcvt.f32.s32 s2, s2", "vmul.f32 s6, s6, s8", "vmul.f32 s2, s2, s6",
            "vcvt.f32.s32 s3, s3", "vmul.f32 s7, s7, s8", "vmul.f32 s3, s3, s7",
            "pop {{r2, r6}}",
            "vstm r2, {{s0-s3}}",
            inout("r0") words => _,
            inout("r1") scales.as_ptr() => _,
            inout("r2") scores => _,
            inout("r12") spread => _,
            inout("lr") query,
            out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _,
            out("r11") _, out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
        );
    }
    query
}
