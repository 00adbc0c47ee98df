//! Nonce2Vec (Herbelot and Baroni 2017), and Kabbach et al.'s two ways to guide it by CWI.

use crate::Options;
use crate::kernel::exp;
use crate::learn::recipe::Recipe;
use crate::learn::setting::Setting::{self, *};
use crate::learn::steps::{Run, drop_repeats};

/// What [`Run::decaying`] reads.
const DECAYING: &[Setting] = &[Lambda, Window, WindowDecay, N2vSample, SampleDecay];

pub(super) const N2V: Recipe = Recipe::stepping(|learner, sentences, workspace, vector| {
    learner.keep_at_random(sentences, workspace.random);
    drop_repeats(sentences);
    Run::from_sum(learner, sentences, workspace, vector)?.decaying(sentences);
    Ok(())
})
.reading(&[Center, Sample])
.reading(DECAYING);

pub(super) const CWI_INIT: Recipe = Recipe::stepping(|learner, sentences, workspace, vector| {
    learner.keep_informative(sentences);
    drop_repeats(sentences);
    Run::from_sum(learner, sentences, workspace, vector)?.decaying(sentences);
    Ok(())
})
.reading(&[Center])
.reading(DECAYING)
.with_cwi();

pub(super) const CWI_ALPHA: Recipe = Recipe {
    needs_slot: false,
    ..Recipe::stepping(|learner, sentences, workspace, vector| {
        learner.keep_informative(sentences);
        let mut run = Run::from_sum(learner, sentences, workspace, vector)?;
        for _ in 0..learner.options.epochs {
            for token in sentences.iter_mut().flat_map(|sentence| &mut *sentence.tokens) {
                run.step(token, cwi_rate(&learner.options, token.cwi));
            }
        }
        Ok(())
    })
    .reading(&[Center, Beta, Kappa])
    .with_cwi()
};

/// Equation 3: the learning rate of a word with this CWI.
fn cwi_rate(options: &Options, cwi: f32) -> f32 {
    // tanh(x) + 1 = 2 / (1 + e^(-2x))
    let lifted_tanh = 2.0 / (1.0 + exp(-2.0 * options.beta * cwi));
    let share = (exp(options.kappa * lifted_tanh) - 1.0) / (exp(2.0 * options.kappa) - 1.0);
    (options.alpha * share).max(options.min_alpha)
}
