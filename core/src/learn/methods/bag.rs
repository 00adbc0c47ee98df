//! `bag`: centred vectors, weighted towards rare words.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::set_weights;
use crate::space::bag_weight;
use crate::{Error, Learner, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe { adds_up: true, ..Recipe::of(Code::summing(learn)) };

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    set_weights(sentences, &mut |token| bag_weight(learner.frequency(token)));
    learner.add_weighted(sentences, true, workspace.scratch, vector)
}
