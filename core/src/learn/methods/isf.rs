//! `isf`: `additive`, weighted by inverse sentence frequency.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::learn::sums::weigh_mean;
use crate::{Error, Learner, Sentence, Space, Token, Workspace};

pub(super) const RECIPE: Recipe =
    Recipe { settings: Settings::of(&[Setting::Center]), ..Recipe::of(Code::summing(learn)) };

fn weight(space: &Space<'_>, token: &Token) -> f32 {
    let share = space.sentence_share(token.row().unwrap_or(u32::MAX));
    if token.stop_word { 0.0 } else { libm::logf(1.0 + share.recip()) }
}

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    weigh_mean(sentences, &|token| weight(learner.space, token));
    learner.add_weighted(sentences, learner.options.center, workspace.scratch, vector)
}
