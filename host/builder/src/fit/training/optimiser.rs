//! AdamW for a model's parts, and AdaGrad for the rows of its tables.

use std::mem::take;

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, dot};
use wug_runtime::matrix::row_mut;

use super::model::{Gradient, Part, RowGradients, Table, Weights};

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.99;
const EPSILON: f32 = 1e-6;

/// Added to each gradient, which keeps the moments of a weight that is seldom met from going
/// subnormal.
const GRADIENT_FLOOR: f32 = 1e-15;

/// Weights of a part, and rows of a table, that one thread updates at a time.
const BLOCK_WEIGHTS: usize = 1 << 14;
const BLOCK_ROWS: usize = 1 << 10;

pub(super) struct Optimiser {
    /// For each weight of each part, the running means of its gradient and of that squared.
    first_moments: Vec<Vec<f32>>,
    second_moments: Vec<Vec<f32>>,
    /// For each row of each table, the summed squares of its gradients.
    squares: Vec<Vec<f32>>,
}

impl Optimiser {
    pub fn new(weights: Weights<'_>) -> Self {
        let zeros = Gradient::zeros(&weights).parts;
        let squares = weights.tables.iter().map(|table| vec![0.0; table.rows()]).collect();
        Self { first_moments: zeros.clone(), second_moments: zeros, squares }
    }

    /// Every array that changes as a run goes on, in the order of a checkpoint.
    pub fn arrays<'a>(&'a mut self, weights: Weights<'a>) -> Vec<&'a mut [f32]> {
        let own = [&mut self.first_moments, &mut self.second_moments, &mut self.squares];
        weights
            .arrays()
            .into_iter()
            .chain(own.into_iter().flatten().map(Vec::as_mut_slice))
            .collect()
    }

    /// Steps `weights` against the sum of `gradients`, and leaves those at zero. Steps are numbered
    /// from one.
    pub fn step(
        &mut self,
        weights: Weights<'_>,
        gradients: &mut [Gradient],
        number: u64,
        rate: f32,
    ) {
        let [total, others @ ..] = gradients else { return };
        for (index, part) in weights.parts.into_iter().enumerate() {
            let gradient = &mut total.parts[index];
            others.iter_mut().for_each(|other| move_into(gradient, &mut other.parts[index]));
            let moments = [&mut self.first_moments[index], &mut self.second_moments[index]];
            step_part(part, gradient, moments, number, rate);
        }
        for (index, table) in weights.tables.into_iter().enumerate() {
            let shares: Vec<_> = gradients.iter().map(|gradient| &gradient.tables[index]).collect();
            step_table(table, &mut self.squares[index], &shares, rate);
            gradients.iter_mut().for_each(|gradient| gradient.tables[index].clear());
        }
    }
}

/// Adds `share` to `total`, and leaves it at zero.
fn move_into(total: &mut [f32], share: &mut [f32]) {
    let blocks = total.par_chunks_mut(BLOCK_WEIGHTS).zip(share.par_chunks_mut(BLOCK_WEIGHTS));
    blocks.for_each(|(total, share)| {
        add_scaled(total, 1.0, share);
        share.fill(0.0);
    });
}

fn step_part(
    part: Part<'_>,
    gradient: &mut [f32],
    moments: [&mut Vec<f32>; 2],
    number: u64,
    rate: f32,
) {
    let warmed = |decay: f32| 1.0 - decay.powf(number as f32);
    let rate = rate * part.rate_factor;
    let decay = rate * part.decay;
    let rate = rate * (warmed(SECOND_DECAY).sqrt() / warmed(FIRST_DECAY));

    let [first, second] = moments;
    let arrays = [part.weights, gradient, first, second];
    let [weights, gradient, first, second] =
        arrays.map(|array| array.par_chunks_mut(BLOCK_WEIGHTS));
    (weights, gradient, first, second).into_par_iter().for_each(
        |(weights, gradient, first, second)| {
            let moments = first.iter_mut().zip(second);
            for ((weight, gradient), (first, second)) in
                weights.iter_mut().zip(gradient).zip(moments)
            {
                let gradient = take(gradient) + GRADIENT_FLOOR;
                *first += (1.0 - FIRST_DECAY) * (gradient - *first);
                *second += (1.0 - SECOND_DECAY) * (gradient * gradient - *second);
                *weight -= decay * *weight + rate * *first / (second.sqrt() + EPSILON);
            }
        },
    );
}

/// Steps each row that any of the threads' `shares` met.
fn step_table(table: Table<'_>, squares: &mut [f32], shares: &[&RowGradients], rate: f32) {
    let Table { weights, width, rate_factor, initial_squares } = table;
    let mut met: Vec<u32> = shares.iter().flat_map(|share| &share.met).copied().collect();
    met.sort_unstable();
    met.dedup();
    let start_of = |block: usize| met.partition_point(|&row| (row as usize) < block * BLOCK_ROWS);

    let blocks = weights.par_chunks_mut(BLOCK_ROWS * width).zip(squares.par_chunks_mut(BLOCK_ROWS));
    blocks.enumerate().for_each(|(block, (weights, squares))| {
        let mut gradient = vec![0.0; width];
        for &row in &met[start_of(block)..start_of(block + 1)] {
            gradient.fill(0.0);
            for share in shares.iter().filter_map(|share| share.row(row)) {
                add_scaled(&mut gradient, 1.0, share);
            }
            let row = row as usize % BLOCK_ROWS;
            squares[row] += dot(&gradient, &gradient);
            let step = rate * rate_factor / (initial_squares + squares[row]).sqrt().max(EPSILON);
            add_scaled(row_mut(weights, row, width), -step, &gradient);
        }
    });
}
