//! Kernels between a table's rows and one vector, in floats.

use super::simd::{MAX_LANES, QUAD, load_row};
use super::{CHIP, NO_FPU, Portable, Simd, no_fpu, with_bits};
use crate::{Table, with_simd};

/// Parts of a block that are read side by side. That hides the latency of sums and of memory, if
/// they lie far enough apart for the CPU to prefetch each.
const STREAMS: usize = QUAD;

/// How far ahead a scan asks for memory, in bytes.
const PREFETCH_DISTANCE: usize = 1536;

/// Rows that are added while their sum stays in registers.
const BAND: usize = 32;

impl Table<'_> {
    /// Copies a row into `vector`. A row past the end reads as zero.
    pub fn read(&self, row: u32, vector: &mut [f32]) {
        bytemuck::fill_zeroes(vector);
        self.add(row, 1.0, vector);
    }

    /// Adds `weight` times a row to `sum`. A row past the end adds nothing.
    pub fn add(&self, row: u32, weight: f32, sum: &mut [f32]) {
        add_rows(self, row as usize, &[weight], sum);
    }

    /// Adds `weights[i]` times row `i`, for every `i`, to `sum`: a vector times this matrix.
    pub fn add_all(&self, weights: &[f32], sum: &mut [f32]) {
        add_rows(self, 0, weights, sum);
    }
}

/// `sum += Σ weights[i] * table[first + i]`. Rows past the table's end count as zero.
pub(super) fn add_rows(table: &Table<'_>, first: usize, weights: &[f32], sum: &mut [f32]) {
    let weights = &weights[..weights.len().min(table.rows().saturating_sub(first))];
    let length = sum.len().min(table.dimensions());
    let sum = &mut sum[..length];
    if CHIP {
        for (row, weight) in (first..).zip(weights) {
            // SAFETY: both slices were cut to the table.
            unsafe { add_row_on_a_chip(table, row, weight * table.scale(row), sum) };
        }
        return;
    }
    with_simd!(|s: S| with_bits!(table.encoding(), BITS => {
        for (top, weights) in (first..).step_by(BAND).zip(weights.chunks(BAND)) {
            let mut at = 0;
            while at < length {
                // SAFETY: both slices were cut to the table, and each register starts in `sum`.
                at += unsafe {
                    match (length - at).div_ceil(S::LANES) {
                        8.. => add_columns::<S, BITS, 8>(s, table, top, weights, at, sum),
                        4.. => add_columns::<S, BITS, 4>(s, table, top, weights, at, sum),
                        _ => add_columns::<S, BITS, 1>(s, table, top, weights, at, sum),
                    }
                };
            }
        }
    }));
}

/// Adds `N` registers of each weighted row, from element `at`, and returns the elements passed.
///
/// # Safety
/// The table must have the rows, and each register be one that [`load_row`] may load.
#[inline(always)]
unsafe fn add_columns<S: Simd, const BITS: usize, const N: usize>(
    s: S,
    table: &Table<'_>,
    top: usize,
    weights: &[f32],
    at: usize,
    sum: &mut [f32],
) -> usize {
    let mut totals = [s.splat(0.0); N];
    for (step, total) in totals.iter_mut().enumerate() {
        *total = s.read(&sum[at + step * S::LANES..]);
    }
    for (row, weight) in (top..).zip(weights) {
        let weight = s.splat(weight * table.scale(row));
        for (step, total) in totals.iter_mut().enumerate() {
            // SAFETY: passed on from the caller.
            let values =
                unsafe { load_row::<S, BITS>(s, table.row_start(row), at + step * S::LANES) };
            *total = s.mul_add(values, weight, *total);
        }
    }
    for (step, total) in totals.into_iter().enumerate() {
        s.write(&mut sum[at + step * S::LANES..], total);
    }
    N * S::LANES
}

/// `sum += weight * table[row]`, without the row's scale.
///
/// # Safety
/// The table must have the row, and be no narrower than `sum`.
#[inline(always)]
unsafe fn add_row_on_a_chip(table: &Table<'_>, row: usize, weight: f32, sum: &mut [f32]) {
    let encoding = table.encoding();
    // SAFETY: passed on from the caller.
    unsafe {
        if NO_FPU && encoding.is_scaled() {
            return no_fpu::add_codes(encoding, table.row_start(row), weight, sum);
        }
        #[cfg(cortex_m_dsp)]
        if encoding.is_scaled()
            && let (sum, []) = sum.as_chunks_mut()
        {
            return super::cortex_m::float::add_codes(encoding, table.row_start(row), weight, sum);
        }
        for (at, sum) in sum.iter_mut().enumerate() {
            *sum += weight * value(table, row, at);
        }
    }
}

/// One value of a table, without its row's scale. All encodings in one function save a chip's flash.
///
/// # Safety
/// The table must have it.
#[inline(never)]
unsafe fn value(table: &Table<'_>, row: usize, at: usize) -> f32 {
    let row = table.row_start(row);
    // SAFETY: passed on from the caller.
    unsafe { with_bits!(table.encoding(), BITS => load_row::<_, BITS>(Portable, row, at)) }
}

/// `scores[i] = table[first + i] · query`, for the rows that the table has.
pub(super) fn dots(table: &Table<'_>, first: usize, query: &[f32], scores: &mut [f32]) {
    #[cfg(cortex_m_dsp)]
    if !table.encoding().is_scaled() {
        return super::cortex_m::float::dots(table, first, query, scores);
    }
    if !CHIP {
        return with_simd!(|s: S| with_bits!(table.encoding(), BITS => {
            dots_in_streams::<S, BITS>(s, table, first, query, scores)
        }));
    }
    for (row, score) in (first..table.rows()).zip(scores) {
        let mut sum = 0.0;
        for (at, factor) in (0..table.dimensions()).zip(query) {
            // SAFETY: the row is in the table, and the position below its dimensions.
            sum += factor * unsafe { value(table, row, at) };
        }
        *score = sum * table.scale(row);
    }
}

#[inline(always)]
fn dots_in_streams<S: Simd, const BITS: usize>(
    s: S,
    table: &Table<'_>,
    first: usize,
    query: &[f32],
    scores: &mut [f32],
) {
    let query = &query[..query.len().min(table.dimensions())];
    let count = scores.len().min(table.rows().saturating_sub(first));
    let whole = query.len() / S::LANES * S::LANES;
    // Zeros in the tail cancel whatever a load takes from past the row's end.
    let tail = s.read(&query[whole..]);
    let gap = count.div_ceil(STREAMS);
    for step in 0..gap {
        // The last row stands in for those that a stream lacks.
        let indices = [0, 1, 2, 3].map(|stream| (step + stream * gap).min(count - 1));
        let rows = indices.map(|index| table.row_start(first + index));
        // Near its end, each stream asks for its part of the next block.
        let ending = (gap - step - 1) * table.stride() < PREFETCH_DISTANCE;
        let ahead = PREFETCH_DISTANCE + if ending { (count - gap) * table.stride() } else { 0 };
        let mut sums = [s.splat(0.0); STREAMS];
        let mut at = 0;
        while at < query.len() {
            // SAFETY: the query has a register from any `at` below `whole`.
            let values = if at < whole { unsafe { s.load(query.as_ptr().add(at)) } } else { tail };
            if (at * BITS).is_multiple_of(512) {
                for row in rows {
                    s.prefetch(row.wrapping_add(ahead + at * BITS / 8));
                }
            }
            for (sum, row) in sums.iter_mut().zip(rows) {
                // SAFETY: the row is in the table, and `at` below its dimensions.
                *sum = s.mul_add(unsafe { load_row::<S, BITS>(s, row, at) }, values, *sum);
            }
            at += S::LANES;
        }
        for (index, total) in indices.into_iter().zip(totals(s, sums)) {
            scores[index] = total * table.scale(first + index);
        }
    }
}

/// The sum of each register's lanes.
#[inline(always)]
fn totals<S: Simd>(s: S, sums: [S::V; QUAD]) -> [f32; QUAD] {
    if S::LANES < QUAD {
        return sums.map(|sum| s.sum(sum));
    }
    let mut quads = [[0.0; QUAD]; MAX_LANES / QUAD];
    s.write(quads.as_flattened_mut(), s.sum_quads(sums));
    let add = |a: [f32; QUAD], b: &[f32; QUAD]| core::array::from_fn(|lane| a[lane] + b[lane]);
    quads[1..S::LANES / QUAD].iter().fold(quads[0], add)
}
