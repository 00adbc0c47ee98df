//! Fits the confidence: the chance that a first guess is the word, or a synonym.

use nalgebra::{SMatrix, SVector};
use wug_core::kernel::sigmoid;
use wug_core::network::guesses::AGREEMENT_FEATURES as FEATURES;

const NEWTON_STEPS: usize = 20;

/// Keeps the weights finite when every trial came out the same.
const RIDGE: f32 = 0.1;

pub(super) struct Outcome {
    pub features: [f32; FEATURES],
    pub is_good: bool,
}

/// The weights whose product with the features is the log-odds of a good outcome, by Newton's method.
pub(super) fn logistic_regression(outcomes: &[Outcome]) -> [f32; FEATURES] {
    let mut weights = SVector::<f32, FEATURES>::zeros();
    for _ in 0..NEWTON_STEPS {
        let mut gradient = weights * RIDGE;
        let mut hessian = SMatrix::<f32, FEATURES, FEATURES>::from_diagonal_element(RIDGE);
        for &Outcome { features, is_good } in outcomes {
            let features = SVector::from(features);
            let probability = sigmoid(weights.dot(&features));
            gradient += features * (probability - f32::from(is_good));
            hessian += features * features.transpose() * (probability * (1.0 - probability));
        }
        if let Some(hessian) = hessian.cholesky() {
            weights -= hessian.solve(&gradient);
        }
    }
    weights.into()
}
