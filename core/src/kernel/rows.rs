//! Kernels between a table's rows and one vector.

use super::codec::{Codec, with_codec};
use super::simd::{MAX_LANES, QUAD};
use super::{Isa, Job, Portable, Simd};
use crate::Table;

/// Parts of a block that are read side by side. That hides the latency of sums and of memory, if
/// they lie far enough apart for the CPU to prefetch each.
const STREAMS: usize = 4;

/// Rows that are added while their sum stays in registers.
const BLOCK: usize = 32;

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
pub(crate) fn add_rows(table: &Table<'_>, first: usize, weights: &[f32], sum: &mut [f32]) {
    if super::NO_FPU && table.encoding().is_scaled() {
        for (row, &weight) in (first..table.rows()).zip(weights) {
            super::no_fpu::add_row(table, row, weight, sum);
        }
        return;
    }
    #[cfg(cortex_m_dsp)]
    if table.encoding().is_scaled()
        && let (sum, []) = sum.as_chunks_mut()
        && 4 * sum.len() <= table.dimensions()
    {
        for (row, weight) in (first..table.rows()).zip(weights) {
            let codes = table.row_start(row);
            let weight = weight * table.scale(row);
            // SAFETY: the row is in the table, and no shorter than the sum.
            unsafe { super::cortex_m_float::add_codes(table.encoding(), codes, weight, sum) };
        }
        return;
    }
    Isa::best().run(AddRows { table, first, weights, sum });
}

/// `scores[i] = table[first + i] · query`, for the rows that the table has.
pub(super) struct RowDots<'a> {
    pub table: &'a Table<'a>,
    pub first: usize,
    pub query: &'a [f32],
    pub scores: &'a mut [f32],
}

impl Job for RowDots<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        if super::CHIP {
            return dot_values(self.table, self.first, self.query, self.scores);
        }
        with_codec!(self.table.encoding(), C => self.scan::<S, C>(s));
    }
}

impl RowDots<'_> {
    #[inline(always)]
    fn scan<S: Simd, C: Codec>(self, s: S) {
        let Self { table, first, query, scores } = self;
        let query = &query[..query.len().min(table.dimensions())];
        let count = scores.len().min(table.rows().saturating_sub(first));
        let whole = query.len() / S::LANES * S::LANES;
        // Zeros in the tail cancel whatever a load takes from past the row's end.
        let values = query.as_ptr();
        let tail = s.read(&query[whole..]);
        let gap = count.div_ceil(STREAMS);
        for step in 0..gap {
            // The last row stands in for those that a stream lacks.
            let index = |stream: usize| (step + stream * gap).min(count - 1);
            let mut rows = [table.row_start(first + step); STREAMS];
            for (stream, row) in rows.iter_mut().enumerate().skip(1) {
                *row = table.row_start(first + index(stream));
            }
            // Near its end, each stream asks for its part of the next block.
            let ending = (gap - step - 1) * table.stride() < PREFETCH_DISTANCE;
            let ahead = PREFETCH_DISTANCE + if ending { (count - gap) * table.stride() } else { 0 };
            let mut sums = [s.splat(0.0); STREAMS];
            let mut at = 0;
            while at < query.len() {
                // SAFETY: the query has a register from any `at` below `whole`.
                let values = if at < whole { unsafe { s.load(values.add(at)) } } else { tail };
                if (at * C::BITS).is_multiple_of(512) {
                    for row in rows {
                        s.prefetch(row.wrapping_add(ahead + at * C::BITS / 8));
                    }
                }
                for (sum, row) in sums.iter_mut().zip(rows) {
                    // SAFETY: the row is in the table, and `at` below its dimensions.
                    *sum = s.mul_add(unsafe { C::load(s, row, at) }, values, *sum);
                }
                at += S::LANES;
            }
            for (stream, total) in totals(s, sums).into_iter().enumerate() {
                scores[index(stream)] = total * table.scale(first + index(stream));
            }
        }
    }
}

/// The sum of each register's lanes.
#[inline(always)]
fn totals<S: Simd>(s: S, sums: [S::V; STREAMS]) -> [f32; STREAMS] {
    let mut totals = [0.0; STREAMS];
    if let (QUAD, Ok(sums)) = (S::QUAD, sums[..].try_into()) {
        let mut lanes = [0.0; MAX_LANES];
        s.write(&mut lanes, s.sum_quads(sums));
        let (quads, _) = lanes[..S::LANES].as_chunks::<STREAMS>();
        totals = quads[0];
        for quad in &quads[1..] {
            totals = core::array::from_fn(|lane| totals[lane] + quad[lane]);
        }
    } else {
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = s.sum(sum);
        }
    }
    totals
}

pub(super) struct AddRows<'a> {
    pub table: &'a Table<'a>,
    pub first: usize,
    pub weights: &'a [f32],
    pub sum: &'a mut [f32],
}

impl Job for AddRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { table, first, weights, sum } = self;
        let weights = &weights[..weights.len().min(table.rows().saturating_sub(first))];
        if super::CHIP {
            return add_values(table, first, weights, sum);
        }
        with_codec!(table.encoding(), C => {
            if weights.len() == 1 {
                for (index, &weight) in weights.iter().enumerate() {
                    add_row::<S, C>(s, table, first + index, weight, sum);
                }
            } else {
                for (top, weights) in (first..).step_by(BLOCK).zip(weights.chunks(BLOCK)) {
                    add_block::<S, C>(s, table, top, weights, sum);
                }
            }
        });
    }
}

/// [`AddRows`] in the least code. The table must have the rows.
fn add_values(table: &Table<'_>, first: usize, weights: &[f32], sum: &mut [f32]) {
    for (row, weight) in (first..).zip(weights) {
        let weight = weight * table.scale(row);
        for at in 0..sum.len().min(table.dimensions()) {
            // SAFETY: the row is in the table, and the position below its dimensions.
            sum[at] += weight * unsafe { value(table, row, at) };
        }
    }
}

/// [`RowDots`] in the least code.
fn dot_values(table: &Table<'_>, first: usize, query: &[f32], scores: &mut [f32]) {
    for (row, score) in (first..table.rows()).zip(scores) {
        let mut sum = 0.0;
        for (at, factor) in (0..table.dimensions()).zip(query) {
            // SAFETY: the row is in the table, and the position below its dimensions.
            sum += factor * unsafe { value(table, row, at) };
        }
        *score = sum * table.scale(row);
    }
}

/// One value of a table, without its row's scale.
///
/// # Safety
/// The table must have it.
#[inline(never)]
unsafe fn value(table: &Table<'_>, row: usize, at: usize) -> f32 {
    // SAFETY: passed on from the caller.
    with_codec!(table.encoding(), C => unsafe { C::load(Portable, table.row_start(row), at) })
}

/// Adds the row at `index`, which the table must have.
#[inline(always)]
fn add_row<S: Simd, C: Codec>(s: S, table: &Table<'_>, index: usize, weight: f32, sum: &mut [f32]) {
    let row = table.row_start(index);
    let weight = s.splat(weight * table.scale(index));
    let length = sum.len().min(table.dimensions());
    for (step, lanes) in sum[..length].chunks_mut(S::LANES).enumerate() {
        // SAFETY: the row is in the table, and the position below its dimensions.
        let values = unsafe { C::load(s, row, step * S::LANES) };
        s.write(lanes, s.mul_add(values, weight, s.read(lanes)));
    }
}

/// Adds the rows from `top`, at most a [`BLOCK`], which the table must have. Those of weight zero,
/// as after a ReLU, are passed over.
#[inline(always)]
fn add_block<S: Simd, C: Codec>(
    s: S,
    table: &Table<'_>,
    top: usize,
    weights: &[f32],
    sum: &mut [f32],
) {
    let mut rows = [(table.row_start(top), 0.0); BLOCK];
    let mut count = 0;
    for (row, &weight) in (top..).zip(weights) {
        rows[count] = (table.row_start(row), weight * table.scale(row));
        count += usize::from(weight != 0.0);
    }
    let length = sum.len().min(table.dimensions());
    let rows = &rows[..count];
    let sum = &mut sum[..length];
    let mut at = 0;
    while at < length {
        // SAFETY: the rows are the table's, and each register starts below its dimensions.
        at += unsafe {
            match (length - at).div_ceil(S::LANES) {
                8.. => add_columns::<S, C, 8>(s, rows, at, sum),
                5.. => add_columns::<S, C, 5>(s, rows, at, sum),
                3.. => add_columns::<S, C, 3>(s, rows, at, sum),
                _ => add_columns::<S, C, 1>(s, rows, at, sum),
            }
        };
    }
}

/// Adds `N` registers of each weighted row, from element `at`, and returns the elements passed.
///
/// # Safety
/// Each register must be one that [`Codec::load`] may load from each row.
#[inline(always)]
unsafe fn add_columns<S: Simd, C: Codec, const N: usize>(
    s: S,
    rows: &[(*const u8, f32)],
    at: usize,
    sum: &mut [f32],
) -> usize {
    let mut totals = [s.splat(0.0); N];
    for (step, total) in totals.iter_mut().enumerate() {
        *total = s.read(&sum[at + step * S::LANES..]);
    }
    for &(row, weight) in rows {
        let weight = s.splat(weight);
        for (step, total) in totals.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *total = s.mul_add(unsafe { C::load(s, row, at + step * S::LANES) }, weight, *total);
        }
    }
    for (step, total) in totals.into_iter().enumerate() {
        s.write(&mut sum[at + step * S::LANES..], total);
    }
    N * S::LANES
}
