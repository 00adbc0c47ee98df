//! Fits the confidence: the probability that a trial's vector came out good.

use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;
use wug_core::internal::encoder::{CONFIDENCE_FEATURES, Readout};
use wug_core::internal::{dot, sigmoid};
use wug_runtime::matrix::{Matrix, row};

use super::model::ReadoutModel;
use super::trials::Trial;
use crate::fit::encoder::targets::Targets;

/// A vector is good if its word ranks this high, or within the top hundredth of a small space.
const GOOD_RANK: usize = 100;

/// Trials that are ranked in one product.
const BLOCK_TRIALS: usize = 256;

const NEWTON_STEPS: usize = 20;

/// Keeps the weights finite when every trial came out the same.
const RIDGE: f32 = 0.1;

type Features = SVector<f32, CONFIDENCE_FEATURES>;

struct Outcome {
    features: Features,
    is_good: bool,
}

/// The weights of [`Readout::confidence_features`], for vectors made with or without `spelling`.
pub(super) fn fit_confidence(
    model: &ReadoutModel<'_>,
    lean: f32,
    spelling: bool,
) -> [f32; CONFIDENCE_FEATURES] {
    let blocks = model.trials.all.par_chunks(BLOCK_TRIALS);
    let outcomes: Vec<Outcome> =
        blocks.flat_map_iter(|trials| outcomes(model, trials, lean, spelling)).collect();
    logistic_regression(&outcomes).into()
}

fn outcomes(model: &ReadoutModel<'_>, trials: &[Trial], lean: f32, spelling: bool) -> Vec<Outcome> {
    let view = model.space.view();
    let mut features = Vec::new();
    let mut vectors = Vec::new();
    for trial in trials {
        let lookalikes = if spelling { &model.trials.lookalikes[trial.word][..] } else { &[] };
        let mut vector = model.forward(trial, lookalikes).evidence;
        features.push(Readout::confidence_features(view, &trial.context, trial.sentences, &vector));
        model.readout.finish(view, lean, trial.sentences, &mut vector);
        vectors.extend(vector);
    }

    let good_rank = GOOD_RANK.min(model.targets.rows().div_ceil(100));
    let outcome = |(features, ahead): ([f32; CONFIDENCE_FEATURES], usize)| Outcome {
        features: features.into(),
        is_good: ahead < good_rank,
    };
    features.into_iter().zip(words_ahead(model.targets, trials, &vectors)).map(outcome).collect()
}

/// For each trial, how many words lie nearer to its vector than its own word does.
fn words_ahead(targets: &Targets, trials: &[Trial], vectors: &[f32]) -> Vec<usize> {
    let own_score = |(at, trial): (usize, &Trial)| {
        dot(row(vectors, at, targets.dimensions), targets.direction(trial.row))
    };
    let own_scores: Vec<f32> = trials.iter().enumerate().map(own_score).collect();

    let mut ahead = vec![0; trials.len()];
    for block in targets.blocks() {
        let scores = Matrix::new(vectors, targets.dimensions).times(block.transposed());
        for (at, scores) in scores.chunks_exact(scores.len() / trials.len()).enumerate() {
            // The margin keeps rounding from putting a word ahead of itself.
            ahead[at] += scores.iter().filter(|&&score| score > own_scores[at] + 1e-5).count();
        }
    }
    ahead
}

/// By Newton's method.
fn logistic_regression(outcomes: &[Outcome]) -> Features {
    let mut weights = Features::zeros();
    for _ in 0..NEWTON_STEPS {
        let mut gradient = weights * RIDGE;
        let mut hessian = SMatrix::from_diagonal(&Features::repeat(RIDGE));
        for Outcome { features, is_good } in outcomes {
            let probability = sigmoid(weights.dot(features));
            gradient += features * (probability - f32::from(*is_good));
            hessian += features * features.transpose() * (probability * (1.0 - probability));
        }
        if let Some(hessian) = hessian.cholesky() {
            weights -= hessian.solve(&gradient);
        }
    }
    weights
}
