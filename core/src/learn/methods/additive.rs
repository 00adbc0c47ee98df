//! `additive`: the mean of the words that are not stop words.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::learn::sums::weigh_mean;
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe =
    Recipe { settings: Settings::of(&[Setting::Center]), ..Recipe::of(Code::summing(learn)) };

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    weigh_mean(sentences, &|token| f32::from(!token.stop_word));
    learner.add_weighted(sentences, learner.options.center, workspace.scratch, vector)
}
