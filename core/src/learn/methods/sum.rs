//! `sum`: the sum of the context's vectors.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::set_weights;
use crate::learn::setting::{Setting, Settings};
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe =
    Recipe { settings: Settings::of(&[Setting::Center]), ..Recipe::of(Code::summing(learn)) };

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    set_weights(sentences, &mut |_| 1.0);
    learner.add_weighted(sentences, learner.options.center, workspace.scratch, vector)
}
