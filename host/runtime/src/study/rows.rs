//! Adds up rows that lie anywhere in a large table.

use wug_core::kernel::{Isa, Job, Simd};

use crate::matrix::row;

/// Each row is asked for so many rows before it is needed, since most are not in any cache.
const AHEAD: usize = 6;

/// The registers of the sum that one pass over the rows holds.
const REGISTERS: usize = 8;

const CACHE_LINE_FLOATS: usize = 16;

/// A row of a table, and what it is multiplied by.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub row: usize,
    pub weight: f32,
}

/// Adds some rows of `table`, which are as long as `sum`.
pub(super) fn add_rows(sum: &mut [f32], shares: &[Share], table: &[f32]) {
    Isa::best().run(ScatteredRows { sum, shares, table });
}

struct ScatteredRows<'a> {
    sum: &'a mut [f32],
    shares: &'a [Share],
    table: &'a [f32],
}

impl Job for ScatteredRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { sum, shares, table } = self;
        let width = sum.len();
        for (first, sum) in
            (0..).step_by(REGISTERS * S::LANES).zip(sum.chunks_mut(REGISTERS * S::LANES))
        {
            let part = |share: &Share| &row(table, share.row, width)[first..][..sum.len()];
            let mut totals = [s.splat(0.0); REGISTERS];
            for share in shares.iter().take(AHEAD) {
                fetch(s, part(share));
            }
            for (index, share) in shares.iter().enumerate() {
                if let Some(later) = shares.get(index + AHEAD) {
                    fetch(s, part(later));
                }
                let values = part(share);
                let weight = s.splat(share.weight);
                for (register, total) in totals.iter_mut().enumerate() {
                    if let Some(values @ [_, ..]) = values.get(register * S::LANES..) {
                        *total = s.mul_add(weight, s.read(values), *total);
                    }
                }
            }
            for (sum, total) in sum.chunks_mut(S::LANES).zip(std::hint::black_box(totals)) {
                s.write(sum, s.add(s.read(sum), total));
            }
        }
    }
}

#[inline(always)]
fn fetch<S: Simd>(s: S, values: &[f32]) {
    for line in values.chunks(CACHE_LINE_FLOATS) {
        s.prefetch(line.as_ptr().cast());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_add_up_as_in_a_plain_sum_at_every_width() {
        let shares: Vec<Share> =
            (0..9).map(|index| Share { row: index * 2 % 5, weight: index as f32 }).collect();
        for (isa, width) in Isa::available().flat_map(|isa| (1..140).map(move |width| (isa, width)))
        {
            let table: Vec<f32> = (0..5 * width).map(|value| value as f32).collect();
            let mut sum = vec![1.0; width];
            isa.run(ScatteredRows { sum: &mut sum, shares: &shares, table: &table });
            let plain = |at: usize| {
                shares.iter().map(|share| share.weight * table[share.row * width + at]).sum::<f32>()
            };
            assert!((0..width).all(|at| sum[at] == 1.0 + plain(at)));
        }
    }
}
