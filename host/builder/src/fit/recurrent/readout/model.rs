//! The spelling heads, the discount and the prior while they are trained.

use bytemuck::Zeroable;
use wug_core::kernel::{add_scaled, dot};
use wug_core::network::input::centred_direction;
use wug_core::network::{LOOKALIKE_FEATURES, Lookalike, Readout, SPELLING_HEADS};
use wug_runtime::Space;
use wug_runtime::matrix::{add_weighted_rows, row};

use super::trials::{Draw, Trial, Trials};
use super::typical_length;
use crate::fit::recurrent::loss::Softmax;
use crate::fit::recurrent::rows::Rows;
use crate::fit::recurrent::text::Target;
use crate::fit::training::{Gradient, Model, Part, Weights};

/// Places among [`Lookalike::features`]. The last three depend on the context's evidence.
const CONSTANT: usize = 0;
const OVERLAP: usize = 1;
const SHARED_STEM: usize = 2;
const SHARED_ENDING: usize = 3;
const AGREEMENT: usize = 13;
const SQUARED_AGREEMENT: usize = 14;
const AGREEMENT_BY_OVERLAP: usize = 15;

/// The agreement is this many times the cosine of a lookalike and the context.
const AGREEMENT_SCALE: f32 = 4.0;

/// Places among the parts.
const SCORES: usize = 0;
const GAINS: usize = 1;
const DISCOUNT: usize = 2;
const PRIOR: usize = 3;

pub(super) struct ReadoutModel<'a> {
    space: &'a Space,
    rows: Rows,
    trials: &'a Trials,
    pub readout: Readout,
    pub prior: Vec<f32>,
}

/// A trial's evidence, and the steps to it that the gradient needs.
pub(super) struct Pass {
    /// The sentences' discounted evidence, before spelling.
    context: Vec<f32>,
    directions: Vec<f32>,
    features: Vec<[f32; LOOKALIKE_FEATURES]>,
    heads: [Head; SPELLING_HEADS],
    pub evidence: Vec<f32>,
}

struct Head {
    /// Each lookalike's share of the mean.
    shares: Vec<f32>,
    mean: Vec<f32>,
}

impl<'a> ReadoutModel<'a> {
    pub fn new(space: &'a Space, trials: &'a Trials) -> Self {
        let mut readout = Readout {
            length: typical_length(space),
            gains: [6.0; SPELLING_HEADS],
            ..Readout::zeroed()
        };
        // The heads start apart, each on a likeness of its own.
        let likenesses = [SHARED_STEM, SHARED_ENDING, OVERLAP];
        for (scores, feature) in readout.scores.iter_mut().zip(likenesses) {
            scores[CONSTANT] = -4.0;
            scores[feature] = 6.0;
        }
        let rows = Rows::new(space, None);
        Self { space, trials, readout, prior: vec![0.0; rows.dimensions], rows }
    }

    /// As [`Readout::combine`] and then [`Readout::add_spelling`].
    pub fn forward(&self, trial: &Trial, lookalikes: &[Lookalike]) -> Pass {
        let view = self.space.view();
        let dimensions = self.rows.dimensions;
        let mut context = trial.context.clone();
        self.readout.combine(&self.prior, trial.sentences, &mut context);
        let length = dot(&context, &context).sqrt();

        let mut directions = vec![0.0; lookalikes.len() * dimensions];
        let mut features = Vec::new();
        for (lookalike, direction) in lookalikes.iter().zip(directions.chunks_mut(dimensions)) {
            centred_direction(view, lookalike.row, direction);
            features.push(lookalike.features(view, direction, &context, length));
        }

        let weights: Vec<_> = features.iter().map(|each| self.readout.weights(each)).collect();
        let mut evidence = context.clone();
        let heads = std::array::from_fn(|head| {
            let total = 1.0 + weights.iter().map(|weights| weights[head]).sum::<f32>();
            let shares: Vec<f32> = weights.iter().map(|weights| weights[head] / total).collect();
            let mut mean = vec![0.0; dimensions];
            add_weighted_rows(&mut mean, &shares, &directions);
            add_scaled(&mut evidence, self.readout.gains[head], &mean);
            Head { shares, mean }
        });
        Pass { context, directions, features, heads, evidence }
    }

    /// Adds the gradient of the heads, given `upstream`, that of the evidence. Returns that of each
    /// lookalike's agreement.
    fn heads_backward(&self, pass: &Pass, upstream: &[f32], gradient: &mut [Vec<f32>]) -> Vec<f32> {
        let directions = pass.directions.chunks_exact(upstream.len());
        let along: Vec<f32> = directions.map(|direction| dot(upstream, direction)).collect();

        let mut agreements = vec![0.0; along.len()];
        for (head, Head { shares, mean }) in pass.heads.iter().enumerate() {
            let along_mean = dot(upstream, mean);
            gradient[GAINS][head] += along_mean;

            let scores = &self.readout.scores[head];
            let score_gradients = &mut gradient[SCORES][head * LOOKALIKE_FEATURES..];
            for (at, features) in pass.features.iter().enumerate() {
                let of_logit = self.readout.gains[head] * shares[at] * (along[at] - along_mean);
                add_scaled(score_gradients, of_logit, features);

                let slope = scores[AGREEMENT]
                    + scores[SQUARED_AGREEMENT] * 2.0 * features[AGREEMENT].abs()
                    + scores[AGREEMENT_BY_OVERLAP] * features[OVERLAP];
                agreements[at] += of_logit * slope;
            }
        }
        agreements
    }

    /// Adds the gradient of the discount and the prior, given `upstream`, that of the context.
    fn discount_backward(&self, trial: &Trial, upstream: &[f32], gradient: &mut [Vec<f32>]) {
        let sentences = trial.sentences as f32;
        let discount = self.readout.discount(trial.sentences);
        let of_discount = dot(upstream, &trial.context) - sentences * dot(upstream, &self.prior);
        gradient[DISCOUNT][0] -= sentences.ln() * discount * of_discount;
        add_scaled(&mut gradient[PRIOR], 1.0 - sentences * discount, upstream);
    }
}

impl Pass {
    /// The context counts twice: as evidence, and in how each lookalike agrees with it.
    fn context_gradient(&self, of_evidence: &[f32], of_agreements: &[f32]) -> Vec<f32> {
        let mut gradient = of_evidence.to_vec();
        let length = dot(&self.context, &self.context).sqrt();
        if length == 0.0 {
            return gradient;
        }
        for (at, &of_agreement) in of_agreements.iter().enumerate() {
            let direction = row(&self.directions, at, gradient.len());
            let agreement = self.features[at][AGREEMENT];
            add_scaled(&mut gradient, of_agreement * AGREEMENT_SCALE / length, direction);
            add_scaled(&mut gradient, -of_agreement * agreement / (length * length), &self.context);
        }
        gradient
    }
}

impl Model for ReadoutModel<'_> {
    const NAME: &'static str = "spelling";
    type Shard = Vec<Draw>;
    type Scratch = ();

    /// Each part's rate suits the size of its weights.
    fn weights(&mut self) -> Weights<'_> {
        let Readout { scores, gains, overlap, .. } = &mut self.readout;
        let parts = vec![
            Part::new(scores.as_flattened_mut()),
            Part { rate_factor: 6.0, ..Part::new(gains) },
            Part { rate_factor: 0.1, ..Part::new(std::slice::from_mut(overlap)) },
            Part { rate_factor: 0.15, ..Part::new(&mut self.prior) },
        ];
        Weights { parts, tables: Vec::new() }
    }

    fn add_gradient(&self, draws: &Vec<Draw>, (): &mut (), gradient: &mut Gradient) -> f64 {
        let mut passes = Vec::new();
        let mut answers = Vec::new();
        for draw in draws {
            let trial = &self.trials.all[draw.trial];
            passes.push(self.forward(trial, &self.trials.lookalikes[draw.spelled_as]));
            answers.push(Target::new(0, trial.row));
        }
        let evidence: Vec<f32> = passes.iter().flat_map(|pass| &pass.evidence).copied().collect();
        let Trials { offsets, choices, .. } = self.trials;
        let softmax = Softmax::new(&self.rows, offsets, choices, answers.iter(), &evidence);
        let at_evidence = softmax.at_evidence(&self.rows);

        for (at, (draw, pass)) in draws.iter().zip(&passes).enumerate() {
            let of_evidence = row(&at_evidence, at, self.rows.dimensions);
            let of_agreements = self.heads_backward(pass, of_evidence, &mut gradient.parts);
            let of_context = pass.context_gradient(of_evidence, &of_agreements);
            self.discount_backward(&self.trials.all[draw.trial], &of_context, &mut gradient.parts);
        }
        softmax.loss
    }

    fn constrain(&mut self) {
        self.readout.overlap = self.readout.overlap.clamp(0.0, 1.0);
    }
}
