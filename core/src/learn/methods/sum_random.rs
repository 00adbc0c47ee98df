//! `sum-random`: the sum of the words that survive word2vec's subsampling.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe {
    settings: Settings::of(&[Setting::Center, Setting::Sample]),
    ..Recipe::of(Code::summing(learn))
};

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    learner.keep_at_random(sentences, workspace.random);
    learner.add_weighted(sentences, learner.options.center, workspace.scratch, vector)
}
