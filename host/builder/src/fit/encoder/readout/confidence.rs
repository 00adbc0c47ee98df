//! Fits the confidence: the probability that a trial's vector came out good.

use rayon::prelude::*;
use wug_core::network::{CONFIDENCE_FEATURES, Readout};

use super::model::ReadoutModel;
use super::trials::Trial;
use crate::fit::encoder::outcomes::{Outcome, logistic_regression, words_ahead};

/// A vector is good if its word ranks this high, or within the top hundredth of a small space.
const GOOD_RANK: usize = 100;

/// Trials that are ranked in one product.
const BLOCK_TRIALS: usize = 256;

/// The weights of [`Readout::confidence_features`], for vectors made with or without `spelling`.
pub(super) fn fit_confidence(
    model: &ReadoutModel<'_>,
    lean: f32,
    spelling: bool,
) -> [f32; CONFIDENCE_FEATURES] {
    let blocks = model.trials.all.par_chunks(BLOCK_TRIALS);
    let outcomes: Vec<Outcome<CONFIDENCE_FEATURES>> =
        blocks.flat_map_iter(|trials| outcomes(model, trials, lean, spelling)).collect();
    logistic_regression(&outcomes)
}

fn outcomes(
    model: &ReadoutModel<'_>,
    trials: &[Trial],
    lean: f32,
    spelling: bool,
) -> Vec<Outcome<CONFIDENCE_FEATURES>> {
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
    let rows: Vec<u32> = trials.iter().map(|trial| trial.row).collect();
    let outcome = |(features, ahead)| Outcome { features, is_good: ahead < good_rank };
    features.into_iter().zip(words_ahead(model.targets, &rows, &vectors)).map(outcome).collect()
}
