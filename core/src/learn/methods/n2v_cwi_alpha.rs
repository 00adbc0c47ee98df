//! `n2v-cwi-alpha`: Nonce2Vec with each word's learning rate set by its CWI (Kabbach et al. 2019).

use crate::kernel::exp;
use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};
use crate::learn::steps::Run;
use crate::{Error, Learner, Options, Sentence, Workspace};

pub(super) const RECIPE: Recipe = Recipe {
    uses_cwi: true,
    takes_steps: true,
    settings: Settings::of(&[
        Setting::Center,
        Setting::Cwi,
        Setting::Arithmetic,
        Setting::CwiThreshold,
        Setting::Alpha,
        Setting::MinAlpha,
        Setting::Beta,
        Setting::Kappa,
        Setting::Negatives,
        Setting::Epochs,
    ]),
    ..Recipe::of(Code::stepping(learn))
};

/// Equation 3: the learning rate of a word with this CWI.
fn cwi_rate(options: &Options, cwi: f32) -> f32 {
    // tanh(x) + 1 = 2 / (1 + e^(-2x))
    let lifted_tanh = 2.0 / (1.0 + exp(-2.0 * options.beta * cwi));
    let share = (exp(options.kappa * lifted_tanh) - 1.0) / (exp(2.0 * options.kappa) - 1.0);
    (options.alpha * share).max(options.min_alpha)
}

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    learner.keep_informative(sentences);
    let mut run = Run::from_sum(learner, sentences, workspace, vector)?;
    for _ in 0..learner.options.epochs {
        for token in sentences.iter_mut().flat_map(|sentence| &mut *sentence.tokens) {
            run.step(token, cwi_rate(&learner.options, token.cwi));
        }
    }
    Ok(())
}
