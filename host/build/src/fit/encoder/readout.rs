//! Fits the spelling evidence and the confidence, on words that the network never had as targets.

use bytemuck::{Zeroable, cast_slice_mut};
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;
use wug_core::internal::encoder::layout::centred_direction;
use wug_core::internal::encoder::{
    CONFIDENCE_FEATURES, FULL_LEAN, LOOKALIKE_FEATURES, Lookalike, Readout, SPELLING_HEADS, Spelled,
};
use wug_core::internal::{add_scaled, dot, sigmoid};
use wug_core::{Random, cosine};
use wug_runtime::Space;
use wug_runtime::internal::TrigramIndex;
use wug_runtime::matrix::{Matrix, add_weighted_rows, row};

use super::objective::{Answer, Targets};
use super::optimiser::Adam;
use crate::sampler::Sampler;

/// The numbers of sentences that a held-out word is tried with.
pub(super) const SENTENCE_COUNTS: [usize; 6] = [1, 1, 1, 2, 4, 8];

/// The share of trials that give a word another's spelling, so that spelling is not trusted blindly.
const MISLEADING: f32 = 0.25;

const EPOCHS: usize = 5;
const BATCH: usize = 48;
const CROWD: usize = 4095;
const RATE: f32 = 0.12;

/// How much further than the scores' weights the others step, being larger or smaller.
const GAIN_STEP: f32 = 6.0;
const OVERLAP_STEP: f32 = 0.1;
const PRIOR_STEP: f32 = 0.15;

/// A vector is good if its word ranks this high, or within the top hundredth of a small space.
const GOOD_RANK: usize = 100;

/// A space whose words have this cosine with the mean, on average, gets the full lean.
const SHARED_MEAN: f32 = 0.25;

/// A held-out word, and the evidence of each of its sentences, end to end.
pub(super) struct HeldOut<'a> {
    pub word: &'a str,
    pub target: u32,
    pub evidence: Vec<f32>,
}

#[derive(Clone)]
pub(super) struct Fitted {
    pub readout: Readout,
    pub prior: Vec<f32>,
    pub lean: f32,
}

struct Trial<'a> {
    target: u32,
    sentences: u64,
    context: Vec<f32>,
    lookalikes: &'a [Lookalike],
}

/// The part of a trial's evidence that the weights shape, kept for the backward pass.
struct Spelling {
    directions: Vec<f32>,
    features: Vec<[f32; LOOKALIKE_FEATURES]>,
    /// For each head, each lookalike's share and the mean that they make.
    heads: [(Vec<f32>, Vec<f32>); SPELLING_HEADS],
}

pub(super) fn fit_readout(
    space: &Space,
    targets: &Targets,
    rivals: &Sampler,
    held_out: &[HeldOut<'_>],
    random: &mut Random,
) -> Fitted {
    let index = TrigramIndex::new(space);
    let find = |held: &HeldOut<'_>| {
        let spelled = Spelled::new(held.word);
        index
            .shortlist(&spelled)
            .into_iter()
            .filter_map(|row| spelled.compare(space.view(), row))
            .collect()
    };
    let lookalikes: Vec<Vec<Lookalike>> = held_out.par_iter().map(find).collect();
    let mut trials = Vec::new();
    for (held, lookalikes) in held_out.iter().zip(&lookalikes) {
        let mut sentences = held.evidence.chunks_exact(targets.dimensions);
        for count in SENTENCE_COUNTS {
            if count <= sentences.len() {
                let mut context = vec![0.0; targets.dimensions];
                sentences
                    .by_ref()
                    .take(count)
                    .for_each(|evidence| add_scaled(&mut context, 1.0, evidence));
                trials.push(Trial {
                    target: held.target,
                    sentences: count as u64,
                    context,
                    lookalikes,
                });
            }
        }
    }
    let mut readout =
        Readout { length: targets.length, gains: [6.0; SPELLING_HEADS], ..Readout::zeroed() };
    // The heads start apart: on a shared stem, on a shared ending, and on any likeness.
    for (scores, feature) in readout.scores.iter_mut().zip([2, 3, 1]) {
        (scores[0], scores[feature]) = (-4.0, 6.0);
    }
    let zeros =
        Fitted { readout: Readout::zeroed(), prior: vec![0.0; targets.dimensions], lean: 0.0 };
    let mut fitted = Fitted { readout, lean: lean(space, targets), ..zeros.clone() };
    let mut adams = [size_of::<Readout>() / size_of::<f32>(), targets.dimensions].map(Adam::new);
    let steps = EPOCHS * trials.len().div_ceil(BATCH);
    for step in 0..steps {
        let mut pick = || &trials[random.below(trials.len() as u32) as usize];
        let pairs: Vec<_> = (0..BATCH).map(|_| (pick(), pick())).collect();
        let spelled_as =
            |(trial, other)| (trial, if random.unit() < MISLEADING { other } else { trial });
        let batch: Vec<(&Trial<'_>, &Trial<'_>)> = pairs.into_iter().map(spelled_as).collect();
        let forward = |(trial, spelled): &(&Trial<'_>, &Trial<'_>)| {
            Spelling::forward(space, &fitted, trial, spelled.lookalikes)
        };
        let (spellings, evidence): (Vec<_>, Vec<_>) = batch.par_iter().map(forward).unzip();
        let answers: Vec<_> = batch
            .iter()
            .map(|(trial, _)| Answer { row: trial.target, beside: Vec::new() })
            .collect();
        let (_, changes) =
            targets.crowd(rivals, CROWD, random).loss(&evidence.concat(), &answers, 0.0);
        let mut gradient = zeros.clone();
        for (((trial, _), spelling), change) in
            batch.iter().zip(spellings).zip(changes.chunks(targets.dimensions))
        {
            spelling.backward(&fitted, trial, change, &mut gradient);
        }
        let (Fitted { readout, prior, .. }, rate) =
            (&mut fitted, RATE * (1.0 - step as f32 / steps as f32));
        adams[1].step(prior, &mut gradient.prior, PRIOR_STEP * rate);
        let before = *readout;
        let [weights, gradient] = [&mut *readout, &mut gradient.readout]
            .map(|floats| cast_slice_mut(std::slice::from_mut(floats)));
        adams[0].step(weights, gradient, rate);
        let stretched = |old: f32, new: f32, factor: f32| old + factor * (new - old);
        readout.gains = std::array::from_fn(|head| {
            stretched(before.gains[head], readout.gains[head], GAIN_STEP)
        });
        readout.overlap = stretched(before.overlap, readout.overlap, OVERLAP_STEP).clamp(0.0, 1.0);
    }
    fitted.readout.confidence =
        [false, true].map(|spelling| fit_confidence(space, targets, &fitted, &trials, spelling));
    fitted
}

/// A new word leans towards the mean only as far as most words do. In GloVe only common ones do.
fn lean(space: &Space, targets: &Targets) -> f32 {
    let likeness = |row| cosine(targets.direction(row as u32), space.view().mean());
    let shared = (0..targets.rows()).map(likeness).sum::<f32>() / targets.rows() as f32;
    FULL_LEAN * (shared / SHARED_MEAN).clamp(0.0, 1.0)
}

impl Spelling {
    /// As [`Readout::add_spelling`], keeping what the gradient needs.
    fn forward(
        space: &Space,
        Fitted { readout, prior, .. }: &Fitted,
        trial: &Trial<'_>,
        lookalikes: &[Lookalike],
    ) -> (Self, Vec<f32>) {
        let (view, dimensions) = (space.view(), trial.context.len());
        let mut evidence = trial.context.clone();
        readout.combine(prior, trial.sentences, &mut evidence);
        let length = dot(&evidence, &evidence).sqrt();
        let mut directions = vec![0.0; lookalikes.len() * dimensions];
        let describe = |(lookalike, direction): (&Lookalike, &mut [f32])| {
            centred_direction(view, lookalike.row, direction);
            lookalike.features(view, direction, &evidence, length)
        };
        let features: Vec<_> =
            lookalikes.iter().zip(directions.chunks_exact_mut(dimensions)).map(describe).collect();
        let weights: Vec<_> = features.iter().map(|features| readout.weights(features)).collect();
        let heads = std::array::from_fn(|head| {
            let total = 1.0 + weights.iter().map(|weights| weights[head]).sum::<f32>();
            let shares: Vec<f32> = weights.iter().map(|weights| weights[head] / total).collect();
            let mut mean = vec![0.0; dimensions];
            add_weighted_rows(&mut mean, &shares, &directions);
            add_scaled(&mut evidence, readout.gains[head], &mean);
            (shares, mean)
        });
        (Self { directions, features, heads }, evidence)
    }

    fn backward(
        &self,
        Fitted { readout, prior, .. }: &Fitted,
        trial: &Trial<'_>,
        change: &[f32],
        gradient: &mut Fitted,
    ) {
        let (discount, sentences) = (readout.discount(trial.sentences), trial.sentences as f32);
        add_scaled(&mut gradient.prior, 1.0 - sentences * discount, change);
        let gradient = &mut gradient.readout;
        gradient.overlap -= sentences.ln()
            * discount
            * (dot(change, &trial.context) - sentences * dot(change, prior));
        let along: Vec<f32> = self
            .directions
            .chunks_exact(change.len())
            .map(|direction| dot(change, direction))
            .collect();
        for (head, (shares, mean)) in self.heads.iter().enumerate() {
            let at_mean = dot(change, mean);
            gradient.gains[head] += at_mean;
            for ((share, along), features) in shares.iter().zip(&along).zip(&self.features) {
                add_scaled(
                    &mut gradient.scores[head],
                    readout.gains[head] * share * (along - at_mean),
                    features,
                );
            }
        }
    }
}

/// Logistic regression, by Newton's method, of whether a trial's vector was good.
fn fit_confidence(
    space: &Space,
    targets: &Targets,
    fitted: &Fitted,
    trials: &[Trial<'_>],
    spelling: bool,
) -> [f32; CONFIDENCE_FEATURES] {
    let good_rank = GOOD_RANK.min(targets.rows().div_ceil(100));
    let judge = |trials: &[Trial<'_>]| -> Vec<_> {
        let evidence = |trial: &Trial<'_>| {
            Spelling::forward(space, fitted, trial, if spelling { trial.lookalikes } else { &[] }).1
        };
        let evidence = trials.iter().map(evidence).collect::<Vec<_>>().concat();
        let mut vectors = evidence.clone();
        for (vector, trial) in vectors.chunks_mut(targets.dimensions).zip(trials) {
            fitted.readout.finish(space.view(), fitted.lean, trial.sentences, vector);
        }
        let mut above = vec![0; trials.len()];
        let own = |(index, trial): (usize, &Trial<'_>)| {
            dot(row(&vectors, index, targets.dimensions), targets.direction(trial.target))
        };
        let bars: Vec<f32> = trials.iter().enumerate().map(own).collect();
        for block in targets.blocks() {
            let logits = Matrix::new(&vectors, targets.dimensions).times(block.transposed());
            for ((above, logits), bar) in
                above.iter_mut().zip(logits.chunks(logits.len() / trials.len())).zip(&bars)
            {
                *above += logits.iter().filter(|&&logit| logit > bar + 1e-5).count();
            }
        }
        let describe = |(index, trial): (usize, &Trial<'_>)| {
            let evidence = row(&evidence, index, targets.dimensions);
            let features = Readout::confidence_features(
                space.view(),
                &trial.context,
                trial.sentences,
                evidence,
            );
            (SVector::from(features), f32::from(above[index] < good_rank))
        };
        trials.iter().enumerate().map(describe).collect()
    };
    let outcomes: Vec<(SVector<f32, CONFIDENCE_FEATURES>, f32)> =
        trials.par_chunks(256).flat_map_iter(judge).collect();
    let mut weights = SVector::<f32, CONFIDENCE_FEATURES>::zeros();
    for _ in 0..20 {
        // A little ridge keeps the weights finite when every trial came out the same.
        let (mut slope, mut curvature) = (
            weights * 0.1,
            SMatrix::<f32, CONFIDENCE_FEATURES, CONFIDENCE_FEATURES>::identity() * 0.1,
        );
        for (features, good) in &outcomes {
            let chance = sigmoid(weights.dot(features));
            slope += features * (chance - good);
            curvature += features * features.transpose() * (chance * (1.0 - chance));
        }
        weights -=
            curvature.cholesky().map_or_else(SVector::zeros, |curvature| curvature.solve(&slope));
    }
    weights.into()
}
