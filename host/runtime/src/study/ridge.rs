//! Weighted ridge regression from one row of numbers to another.

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, dot, scale};

use crate::matrix::{Matrix, row};

/// Examples whose products one thread adds up. It is fixed, so that threads do not change the sums.
const BATCH: usize = 1024;

/// The lower triangle `L` of a symmetric, positive definite matrix `L Lᵀ`.
pub(super) struct Cholesky {
    lower: Vec<f32>,
    size: usize,
}

impl Cholesky {
    /// Of `matrix` with `ridge` added to its diagonal.
    pub fn new(mut matrix: Vec<f32>, size: usize, ridge: f32) -> Self {
        for index in 0..size {
            let (done, rest) = matrix.split_at_mut(index * size);
            let own = &mut rest[..size];
            for (column, above) in done.chunks_exact(size).enumerate() {
                own[column] = (own[column] - dot(&own[..column], &above[..column])) / above[column];
            }
            let left = own[index] - dot(&own[..index], &own[..index]);
            own[index] = (left.max(0.0) + ridge).sqrt();
        }
        Self { lower: matrix, size }
    }

    /// Multiplies `vector` by the inverse of `L`.
    fn solve_lower(&self, vector: &mut [f32]) {
        for (index, own) in self.lower.chunks_exact(self.size).enumerate() {
            vector[index] = (vector[index] - dot(&own[..index], &vector[..index])) / own[index];
        }
    }

    /// Multiplies each of some vectors that lie end to end by the inverse of the matrix.
    pub fn solve(&self, vectors: &mut [f32]) {
        vectors.par_chunks_exact_mut(self.size).for_each(|vector| {
            self.solve_lower(vector);
            for (index, own) in self.lower.chunks_exact(self.size).enumerate().rev() {
                vector[index] /= own[index];
                let value = vector[index];
                add_scaled(&mut vector[..index], -value, &own[..index]);
            }
        });
    }
}

/// A map from inputs, less their mean, to targets, less theirs.
pub(super) struct Ridge {
    input_mean: Vec<f32>,
    pub target_mean: Vec<f32>,
    /// A row for each value of a target.
    map: Vec<f32>,
    /// Of the inputs' scatter.
    factor: Cholesky,
    /// The scatter of the fitted targets.
    pub explained: Vec<f32>,
}

impl Ridge {
    /// Fits on examples that lie end to end, of which there is at least one.
    pub fn fit(mut inputs: Vec<f32>, mut targets: Vec<f32>, weights: &[f32], ridge: f32) -> Self {
        let input_mean = centre_and_weigh(&mut inputs, weights);
        let target_mean = centre_and_weigh(&mut targets, weights);
        let (from, to) = (input_mean.len(), target_mean.len());
        let factor = Cholesky::new(scatter(&inputs, from, &inputs, from), from, ridge);
        let products = scatter(&targets, to, &inputs, from);
        let mut map = products.clone();
        factor.solve(&mut map);
        let explained = Matrix::new(&map, from).times(Matrix::new(&products, from).transposed());
        Self { input_mean, target_mean, map, factor, explained }
    }

    /// The targets, less their mean, of inputs that lie end to end.
    pub fn predict(&self, inputs: &[f32]) -> Vec<f32> {
        let width = self.input_mean.len();
        let mut predicted =
            Matrix::new(inputs, width).times(Matrix::new(&self.map, width).transposed());
        let offset: Vec<f32> =
            self.map.chunks_exact(width).map(|own| dot(own, &self.input_mean)).collect();
        predicted.chunks_exact_mut(offset.len()).for_each(|own| add_scaled(own, -1.0, &offset));
        predicted
    }

    /// Turns what was `predicted` for an example into what a fit without it would predict.
    pub fn leave_out(&self, input: &[f32], target: &[f32], weight: f32, predicted: &mut [f32]) {
        let mut centred = input.to_vec();
        add_scaled(&mut centred, -1.0, &self.input_mean);
        self.factor.solve_lower(&mut centred);
        let leverage = (weight * dot(&centred, &centred)).min(0.99);
        add_scaled(predicted, -leverage, target);
        add_scaled(predicted, leverage, &self.target_mean);
        scale(predicted, (1.0 - leverage).recip());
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
        let (inputs, targets) = examples(BATCH + 50, 0.0);
        let weights: Vec<f32> = (0..BATCH + 50).map(|index| 1.0 + (index % 3) as f32).collect();
        let ridge = Ridge::fit(inputs.clone(), targets.clone(), &weights, 1e-4);
        for (index, (found, target)) in ridge.predict(&inputs).iter().zip(targets).enumerate() {
            assert!((found + ridge.target_mean[index % 2] - target).abs() < 1e-3);
        }
    }

    #[test]
    fn leaving_an_example_out_is_close_to_fitting_without_it() {
        let (inputs, mut targets) = examples(60, 1.0);
        targets[1] += 5.0;
        let with = Ridge::fit(inputs.clone(), targets.clone(), &[1.0; 60], 0.1);
        let without = Ridge::fit(inputs[FROM..].to_vec(), targets[2..].to_vec(), &[1.0; 59], 0.1);
        let expected = without.predict(&inputs[..FROM])[1];

        let mut found = with.predict(&inputs[..FROM]);
        assert!((found[1] - expected).abs() > 0.2);
        with.leave_out(&inputs[..FROM], &targets[..2], 1.0, &mut found);
        assert!((found[1] - expected).abs() < 0.03, "{} {expected}", found[1]);
    }
}
