//! Weighted ridge regression from one row of numbers to another.

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, dot, scale};

use crate::matrix::{Matrix, row};

/// Examples whose products one thread adds up. It is fixed, so that threads do not change the sums.
const BATCH: usize = 1024;

/// A map from inputs, less their mean, to targets, less theirs.
pub(super) struct Ridge {
    pub input_mean: Vec<f32>,
    pub target_mean: Vec<f32>,
    /// A row for each value of a target.
    map: Vec<f32>,
    /// The lower triangle `L` of the inputs' scatter `L Lᵀ`, with the ridge on its diagonal.
    lower: Vec<f32>,
}

impl Ridge {
    /// Fits on examples that lie end to end, of which there is at least one.
    pub fn fit(mut inputs: Vec<f32>, mut targets: Vec<f32>, weights: &[f32], ridge: f32) -> Self {
        let input_mean = centre_and_weigh(&mut inputs, weights);
        let target_mean = centre_and_weigh(&mut targets, weights);
        let width = input_mean.len();
        let lower = cholesky(scatter(&inputs, width, &inputs, width), width, ridge);
        let mut map = scatter(&targets, target_mean.len(), &inputs, width);
        map.par_chunks_exact_mut(width).for_each(|own| {
            solve_lower(&lower, own);
            for (index, row) in lower.chunks_exact(width).enumerate().rev() {
                own[index] /= row[index];
                let value = own[index];
                add_scaled(&mut own[..index], -value, &row[..index]);
            }
        });
        Self { input_mean, target_mean, map, lower }
    }

    /// The targets, less their mean, of inputs that lie end to end. It centres them.
    pub fn predict(&self, inputs: &mut [f32]) -> Vec<f32> {
        let width = self.input_mean.len();
        inputs.chunks_exact_mut(width).for_each(|own| add_scaled(own, -1.0, &self.input_mean));
        Matrix::new(inputs, width).times(Matrix::new(&self.map, width).transposed())
    }

    /// What a fit without one of its examples would predict for it.
    pub fn predict_left_out(&self, mut input: Vec<f32>, target: &[f32], weight: f32) -> Vec<f32> {
        let mut predicted = self.predict(&mut input);
        solve_lower(&self.lower, &mut input);
        let leverage = (weight * dot(&input, &input)).min(0.99);
        add_scaled(&mut predicted, -leverage, target);
        add_scaled(&mut predicted, leverage, &self.target_mean);
        scale(&mut predicted, (1.0 - leverage).recip());
        predicted
    }
}

fn cholesky(mut matrix: Vec<f32>, size: usize, ridge: f32) -> Vec<f32> {
    for index in 0..size {
        let (done, rest) = matrix.split_at_mut(index * size);
        let own = &mut rest[..size];
        solve_lower(done, own);
        own[index] = ((own[index] - dot(&own[..index], &own[..index])).max(0.0) + ridge).sqrt();
    }
    matrix
}

/// Multiplies `vector` by the inverse of a lower triangle, as far as that has rows.
fn solve_lower(lower: &[f32], vector: &mut [f32]) {
    for (index, row) in lower.chunks_exact(vector.len()).enumerate() {
        vector[index] = (vector[index] - dot(&row[..index], &vector[..index])) / row[index];
    }
}

/// Takes the weighted mean from each row, scales it by the root of its weight, and returns the mean.
fn centre_and_weigh(rows: &mut [f32], weights: &[f32]) -> Vec<f32> {
    let width = rows.len() / weights.len();
    let total: f32 = weights.iter().sum();
    let mut mean = vec![0.0; width];
    for (index, weight) in weights.iter().enumerate() {
        add_scaled(&mut mean, weight / total, row(rows, index, width));
    }
    for (own, weight) in rows.chunks_exact_mut(width).zip(weights) {
        add_scaled(own, -1.0, &mean);
        scale(own, weight.sqrt());
    }
    mean
}

/// `leftᵀ right`, for matrices of so many columns.
fn scatter(left: &[f32], left_width: usize, right: &[f32], right_width: usize) -> Vec<f32> {
    let batches = left.par_chunks(BATCH * left_width).zip(right.par_chunks(BATCH * right_width));
    let product = |(left, right)| {
        Matrix::new(left, left_width).transposed().times(Matrix::new(right, right_width))
    };
    let mut sum = vec![0.0; left_width * right_width];
    for part in batches.map(product).collect::<Vec<_>>() {
        add_scaled(&mut sum, 1.0, &part);
    }
    sum
}

#[cfg(test)]
mod tests {
    use wug_core::Random;

    use super::*;

    const FROM: usize = 5;

    fn examples(count: usize, noise: f32) -> (Vec<f32>, Vec<f32>) {
        let mut random = Random::new(1);
        let inputs: Vec<f32> = (0..count * FROM).map(|_| random.unit()).collect();
        let target = |own: &[f32]| [2.0 * own[0] - own[4] + 3.0, own[2] + noise * random.unit()];
        let targets = inputs.chunks(FROM).flat_map(target).collect();
        (inputs, targets)
    }

    #[test]
    fn a_linear_map_is_found_again() {
        let (mut inputs, targets) = examples(BATCH + 50, 0.0);
        let weights: Vec<f32> = (0..BATCH + 50).map(|index| 1.0 + (index % 3) as f32).collect();
        let ridge = Ridge::fit(inputs.clone(), targets.clone(), &weights, 1e-4);
        for (index, (found, target)) in ridge.predict(&mut inputs).iter().zip(targets).enumerate() {
            assert!((found + ridge.target_mean[index % 2] - target).abs() < 1e-3);
        }
    }

    #[test]
    fn leaving_an_example_out_is_close_to_fitting_without_it() {
        let (inputs, mut targets) = examples(60, 1.0);
        targets[1] += 5.0;
        let with = Ridge::fit(inputs.clone(), targets.clone(), &[1.0; 60], 0.1);
        let without = Ridge::fit(inputs[FROM..].to_vec(), targets[2..].to_vec(), &[1.0; 59], 0.1);
        let first = || inputs[..FROM].to_vec();
        let expected = without.predict(&mut first())[1];

        assert!((with.predict(&mut first())[1] - expected).abs() > 0.2);
        let found = with.predict_left_out(first(), &targets[..2], 1.0)[1];
        assert!((found - expected).abs() < 0.03, "{found} {expected}");
    }
}
