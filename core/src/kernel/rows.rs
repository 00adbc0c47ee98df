//! Kernels between a table's rows and one vector, in floats.

use super::{CHIP, LINE, NO_FPU, Portable, QUAD, Simd, no_fpu, with_bits};
use crate::{Table, with_simd};

/// How far ahead a scan asks for memory, in bytes.
const PREFETCH_DISTANCE: usize = 1536;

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
    /// Rows that are added while their sum stays in registers.
    const BAND: usize = 32;
    let weights = &weights[..weights.len().min(table.rows().saturating_sub(first))];
    let length = sum.len().min(table.dimensions());
    let sum = &mut sum[..length];
    if CHIP {
        for (row, weight) in (first..).zip(weights) {
            let (start, weight) = (table.row_start(row), weight * table.scale(row));
            // SAFETY: both slices were cut to the table.
            with_bits!(table.encoding(), BITS => unsafe { add_row::<BITS>(start, weight, sum) });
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
/// The table must have the rows, and each register start within one.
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
            let values = unsafe { s.load::<BITS>(table.row_start(row), at + step * S::LANES) };
            *total = s.mul_add(values, weight, *total);
        }
    }
    for (step, total) in totals.into_iter().enumerate() {
        s.write(&mut sum[at + step * S::LANES..], total);
    }
    N * S::LANES
}

/// `sum += weight * row`, on a chip.
///
/// # Safety
/// `row` must have a value for each of `sum`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "a build for size keeps an index in a register")]
unsafe fn add_row<const BITS: usize>(row: *const u8, weight: f32, sum: &mut [f32]) {
    if NO_FPU && BITS <= 8 {
        // SAFETY: passed on from the caller.
        return unsafe { no_fpu::add_codes(BITS, row, weight, sum) };
    }
    #[cfg(cortex_m_dsp)]
    if let (4, (sum, [])) = (BITS, sum.as_chunks_mut()) {
        // SAFETY: as above.
        return unsafe { super::cortex_m::float::add_nibbles(row, weight, sum) };
    }
    for at in 0..sum.len() {
        // SAFETY: as above.
        sum[at] += weight * unsafe { Portable.load::<BITS>(row, at) };
    }
}

/// `scores[i] = table[first + i] · query`. The table must have the rows.
pub(super) fn dots(table: &Table<'_>, first: usize, query: &[f32], scores: &mut [f32]) {
    assert!(scores.len() <= table.rows().saturating_sub(first));
    let query = &query[..table.dimensions()];
    #[cfg(cortex_m_dsp)]
    if !table.encoding().is_scaled() {
        // SAFETY: the table has the rows, which are as long as the query.
        return unsafe { super::cortex_m::float::dots(table, first, query, scores) };
    }
    if !CHIP {
        return with_simd!(|s: S| with_bits!(table.encoding(), BITS => {
            // SAFETY: as above.
            unsafe { dots_in_streams::<S, BITS>(s, table, first, query, scores) }
        }));
    }
    for (row, score) in (first..).zip(scores) {
        let mut sum = 0.0;
        for (at, factor) in query.iter().enumerate() {
            with_bits!(table.encoding(), BITS => {
                // SAFETY: as above.
                sum += factor * unsafe { Portable.load::<BITS>(table.row_start(row), at) }
            });
        }
        *score = sum * table.scale(row);
    }
}

/// Reads four parts of the block side by side. That hides the latency of sums and of memory, if they
/// lie far enough apart for the CPU to prefetch each.
///
/// # Safety
/// The table must have the rows, and they be as long as the query.
#[inline(always)]
unsafe fn dots_in_streams<S: Simd, const BITS: usize>(
    s: S,
    table: &Table<'_>,
    first: usize,
    query: &[f32],
    scores: &mut [f32],
) {
    let count = scores.len();
    let whole = query.len() / S::LANES * S::LANES;
    // Zeros in the tail cancel whatever a load takes from past the row's end.
    let tail = s.read(&query[whole..]);
    let gap = count.div_ceil(QUAD);
    for step in 0..gap {
        // The last row stands in for those that a stream lacks.
        let indices = [0, 1, 2, 3].map(|stream| (step + stream * gap).min(count - 1));
        let rows = indices.map(|index| table.row_start(first + index));
        // Near its end, each stream asks for its part of the next block.
        let ending = (gap - step - 1) * table.stride() < PREFETCH_DISTANCE;
        let ahead = PREFETCH_DISTANCE + if ending { (count - gap) * table.stride() } else { 0 };
        let mut sums = [s.splat(0.0); QUAD];
        let mut at = 0;
        while at < query.len() {
            let from = query.as_ptr().cast();
            // SAFETY: the query has a register from any `at` below `whole`.
            let values = if at < whole { unsafe { s.load::<32>(from, at) } } else { tail };
            if (at * BITS).is_multiple_of(512) {
                rows.iter().for_each(|row| s.prefetch(row.wrapping_add(ahead + at * BITS / 8)));
            }
            for (sum, row) in sums.iter_mut().zip(rows) {
                // SAFETY: the row is in the table, and `at` below its dimensions.
                *sum = s.mul_add(unsafe { s.load::<BITS>(row, at) }, values, *sum);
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
    let mut quads = [[0.0; QUAD]; LINE.div_ceil(QUAD)];
    s.write(quads.as_flattened_mut(), s.sum_quads(sums));
    let add = |a: [f32; QUAD], b: &[f32; QUAD]| core::array::from_fn(|lane| a[lane] + b[lane]);
    quads[1..S::LANES / QUAD].iter().fold(quads[0], add)
}
