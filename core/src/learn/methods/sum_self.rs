//! `sum-self`: the sum of the words that are rare enough.

use core::f32::consts::LN_2;

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::learn::sums::weigh_or_keep_all;
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe {
    settings: Settings::of(&[Setting::Center, Setting::Sample, Setting::SelfThreshold]),
    ..Recipe::of(Code::summing(learn))
};

/// nonce2vec's self-information: the log of the probability as a 32-bit integer.
fn self_information(probability: f32) -> f32 {
    libm::logf(probability) + 32.0 * LN_2
}

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    weigh_or_keep_all(sentences, &mut |token| {
        f32::from(
            self_information(learner.keep_probability(token)) > learner.options.self_threshold,
        )
    });
    learner.add_weighted(sentences, learner.options.center, workspace.scratch, vector)
}
