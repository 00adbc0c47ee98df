//! `n2v`: Nonce2Vec as Herbelot and Baroni 2017 have it.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::learn::steps::{Run, drop_repeats};
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe {
    needs_slot: true,
    takes_steps: true,
    settings: Settings::of(&[
        Setting::Center,
        Setting::Sample,
        Setting::Alpha,
        Setting::MinAlpha,
        Setting::Lambda,
        Setting::Negatives,
        Setting::Window,
        Setting::WindowDecay,
        Setting::N2vSample,
        Setting::SampleDecay,
        Setting::Epochs,
    ]),
    ..Recipe::of(Code::stepping(learn))
};

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    learner.keep_at_random(sentences, workspace.random);
    drop_repeats(sentences);
    Run::from_sum(learner, sentences, workspace, vector)?.decaying(sentences);
    Ok(())
}
