//! `sum-cwi`: the sum of the words whose CWI is positive (Kabbach et al. 2019).

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe {
    uses_cwi: true,
    settings: Settings::of(&[
        Setting::Center,
        Setting::Cwi,
        Setting::Arithmetic,
        Setting::CwiThreshold,
    ]),
    ..Recipe::of(Code::summing(learn).with_nonce2vec())
};

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    learner.keep_informative(sentences);
    learner.add_weighted(sentences, learner.options.center, workspace.scratch, vector)
}
