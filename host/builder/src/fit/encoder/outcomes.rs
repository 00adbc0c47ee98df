//! Whether trials came out well, and the probability that the next will.

use nalgebra::{DMatrix, DVector};
use wug_core::kernel::{dot, sigmoid};
use wug_runtime::matrix::{Matrix, row};

use super::targets::Targets;

const NEWTON_STEPS: usize = 20;

/// Keeps the weights finite when every trial came out the same.
const RIDGE: f32 = 0.1;

pub(in crate::fit) struct Outcome<const FEATURES: usize> {
    pub features: [f32; FEATURES],
    pub is_good: bool,
}

/// For each of `vectors`, how many words lie nearer to it than its own of `rows` does.
pub(in crate::fit) fn words_ahead(targets: &Targets, rows: &[u32], vectors: &[f32]) -> Vec<usize> {
    let own_score = |(at, &own): (usize, &u32)| {
        dot(row(vectors, at, targets.dimensions), targets.direction(own))
    };
    let own_scores: Vec<f32> = rows.iter().enumerate().map(own_score).collect();

    let mut ahead = vec![0; rows.len()];
    for block in targets.blocks() {
        let scores = Matrix::new(vectors, targets.dimensions).times(block.transposed());
        for (at, scores) in scores.chunks_exact(scores.len() / rows.len()).enumerate() {
            // The margin keeps rounding from putting a word ahead of itself.
            ahead[at] += scores.iter().filter(|&&score| score > own_scores[at] + 1e-5).count();
        }
    }
    ahead
}

/// The weights whose product with the features is the log-odds of a good outcome, by Newton's method.
pub(in crate::fit) fn logistic_regression<const FEATURES: usize>(
    outcomes: &[Outcome<FEATURES>],
) -> [f32; FEATURES] {
    let mut weights = DVector::zeros(FEATURES);
    for _ in 0..NEWTON_STEPS {
        let mut gradient = &weights * RIDGE;
        let mut hessian = DMatrix::from_diagonal_element(FEATURES, FEATURES, RIDGE);
        for Outcome { features, is_good } in outcomes {
            let features = DVector::from_column_slice(features);
            let probability = sigmoid(weights.dot(&features));
            gradient.axpy(probability - f32::from(*is_good), &features, 1.0);
            hessian.ger(probability * (1.0 - probability), &features, &features, 1.0);
        }
        if let Some(hessian) = hessian.cholesky() {
            weights -= hessian.solve(&gradient);
        }
    }
    std::array::from_fn(|at| weights[at])
}
