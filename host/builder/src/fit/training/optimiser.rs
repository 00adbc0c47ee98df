//! AdamW for a model's parts, and AdaGrad for the rows of its tables.

use std::mem::take;

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, dot};
use wug_runtime::matrix::row_mut;

use super::model::{Gradient, Model, RowGradients, Table};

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
    /// For each weight of the parts, the running means of its gradient and of that squared.
    first_moments: Vec<f32>,
    second_moments: Vec<f32>,
    /// For each row of each table, the summed squares of its gradients.
    squares: Vec<Vec<f32>>,
}

impl Optimiser {
    pub fn new(model: &mut impl Model) -> Self {
        let weights = model.parts().iter().map(|part| part.weights.len()).sum();
        Self {
            first_moments: vec![0.0; weights],
            second_moments: vec![0.0; weights],
            squares: model.tables().iter().map(|table| vec![0.0; table.rows()]).collect(),
        }
    }

    /// All that it remembers, in the order of a checkpoint.
    pub fn arrays(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let moments = [&mut self.first_moments, &mut self.second_moments];
        moments.into_iter().chain(&mut self.squares).map(Vec::as_mut_slice)
    }

    /// Steps `model` against the sum of `gradients`, and leaves them at zero. Steps are numbered
    /// from one.
    pub fn step(
        &mut self,
        model: &mut impl Model,
        gradients: &mut [&mut Gradient],
        number: u64,
        rate: f32,
    ) {
        let [total, others @ ..] = gradients else { return };
        for other in others {
            move_into(&mut total.parts, &mut other.parts);
        }
        self.step_parts(model, &mut total.parts, number, rate);

        for (index, table) in model.tables().into_iter().enumerate() {
            let shares: Vec<_> = gradients.iter().map(|gradient| &gradient.tables[index]).collect();
            step_table(table, &mut self.squares[index], &shares, rate);
            gradients.iter_mut().for_each(|gradient| gradient.tables[index].clear());
        }
    }

    fn step_parts(&mut self, model: &mut impl Model, gradient: &mut [f32], number: u64, rate: f32) {
        let warmed = |decay: f32| 1.0 - decay.powf(number as f32);
        let bias_correction = warmed(SECOND_DECAY).sqrt() / warmed(FIRST_DECAY);

        let mut end = 0;
        for part in model.parts() {
            let span = end..end + part.weights.len();
            end = span.end;

            let rate = rate * part.rate_factor;
            let step = AdamStep { rate: rate * bias_correction, decay: rate * part.decay };
            let blocks = (
                part.weights.par_chunks_mut(BLOCK_WEIGHTS),
                gradient[span.clone()].par_chunks_mut(BLOCK_WEIGHTS),
                self.first_moments[span.clone()].par_chunks_mut(BLOCK_WEIGHTS),
                self.second_moments[span].par_chunks_mut(BLOCK_WEIGHTS),
            );
            blocks.into_par_iter().for_each(|(weights, gradient, first, second)| {
                step.apply(weights, gradient, first, second);
            });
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

#[derive(Clone, Copy)]
struct AdamStep {
    rate: f32,
    decay: f32,
}

impl AdamStep {
    fn apply(
        self,
        weights: &mut [f32],
        gradient: &mut [f32],
        first: &mut [f32],
        second: &mut [f32],
    ) {
        let moments = first.iter_mut().zip(second);
        for ((weight, gradient), (first, second)) in weights.iter_mut().zip(gradient).zip(moments) {
            let gradient = take(gradient) + GRADIENT_FLOOR;
            *first += (1.0 - FIRST_DECAY) * (gradient - *first);
            *second += (1.0 - SECOND_DECAY) * (gradient * gradient - *second);
            *weight -= self.decay * *weight + self.rate * *first / (second.sqrt() + EPSILON);
        }
    }
}

/// Steps each row that any of the threads' `shares` met.
fn step_table(table: Table<'_>, squares: &mut [f32], shares: &[&RowGradients], rate: f32) {
    let Table { weights, width, rate_factor, initial_squares } = table;
    let mut met: Vec<u32> = shares.iter().flat_map(|share| share.met()).copied().collect();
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
