//! The methods that sum the context's vectors. They differ only in each word's weight.

use core::f32::consts::LN_2;

use crate::learn::recipe::{Code, Recipe};
use crate::learn::set_weights;
use crate::learn::setting::Setting::*;
use crate::learn::sums::{weigh_mean, weigh_or_keep_all};
use crate::space::bag_weight;
use crate::{Space, Token};

pub(super) const SUM: Recipe =
    Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        set_weights(sentences, &mut |_| 1.0);
        learner.add_weighted(sentences, workspace, vector)
    }))
    .reading(&[Center]);

pub(super) const SUM_RANDOM: Recipe =
    Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        learner.keep_at_random(sentences, workspace.random);
        learner.add_weighted(sentences, workspace, vector)
    }))
    .reading(&[Center, Sample])
    .drawing_at_random();

pub(super) const SUM_SELF: Recipe =
    Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        let information = |token: &Token| self_information(learner.keep_probability(token));
        let threshold = learner.options.self_threshold;
        weigh_or_keep_all(sentences, &mut |token| f32::from(information(token) > threshold));
        learner.add_weighted(sentences, workspace, vector)
    }))
    .reading(&[Center, Sample, SelfThreshold]);

pub(super) const SUM_CWI: Recipe =
    Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        learner.keep_informative(sentences);
        learner.add_weighted(sentences, workspace, vector)
    }))
    .reading(&[Center])
    .with_cwi();

pub(super) const ADDITIVE: Recipe =
    Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        weigh_mean(sentences, &|token| f32::from(!token.stop_word));
        learner.add_weighted(sentences, workspace, vector)
    }))
    .reading(&[Center]);

pub(super) const ISF: Recipe =
    Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        weigh_mean(sentences, &|token| inverse_sentence_frequency(learner.space, token));
        learner.add_weighted(sentences, workspace, vector)
    }))
    .reading(&[Center]);

pub(super) const BAG: Recipe = Recipe {
    adds_up: true,
    ..Recipe::of(Code::summing(|learner, sentences, workspace, vector| {
        set_weights(sentences, &mut |token| bag_weight(learner.frequency(token)));
        learner.add_rows(sentences, true, workspace.scratch, vector)
    }))
};

/// nonce2vec's self-information: the log of the probability as a 32-bit integer.
fn self_information(probability: f32) -> f32 {
    libm::logf(probability) + 32.0 * LN_2
}

fn inverse_sentence_frequency(space: &Space<'_>, token: &Token) -> f32 {
    let share = space.sentence_share(token.row().unwrap_or(u32::MAX));
    if token.stop_word { 0.0 } else { libm::logf(1.0 + share.recip()) }
}
