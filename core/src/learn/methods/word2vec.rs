//! `word2vec`: ordinary skip-gram steps from a random start.

use crate::learn::recipe::Recipe;
use crate::learn::setting::Setting;
use crate::learn::steps::Run;
use crate::{Error, Learner, Options, Sentence, Token, Workspace};

pub(super) const RECIPE: Recipe =
    Recipe::stepping(learn).reading(&[Setting::Sample, Setting::Window]);

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    let spread = (vector.len() as f32).recip();
    vector.fill_with(|| (workspace.random.unit() - 0.5) * spread);

    let Options { alpha, min_alpha, epochs, window, .. } = learner.options;
    let keep = |token: &Token| learner.keep_probability(token);
    let mut run = Run::new(learner, workspace, vector)?;
    for epoch in 0..epochs {
        let rate = alpha - (alpha - min_alpha) * epoch as f32 / epochs as f32;
        for sentence in &mut *sentences {
            run.around_slots(sentence.tokens, window, &keep, &|_| rate);
        }
    }
    Ok(())
}
