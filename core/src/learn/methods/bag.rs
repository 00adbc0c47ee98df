//! `bag`: centred vectors, weighted towards rare words.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::set_weights;
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe { adds_up: true, ..Recipe::of(Code::summing(learn)) };

/// The frequency at which a word has half weight.
const HALF_WEIGHT: f32 = 1e-3;

/// The weight that `bag` gives a word of this frequency.
pub fn bag_weight(frequency: f32) -> f32 {
    HALF_WEIGHT / (HALF_WEIGHT + frequency)
}

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    set_weights(sentences, &mut |token| bag_weight(learner.frequency(token)));
    learner.add_weighted(sentences, true, workspace.scratch, vector)
}
