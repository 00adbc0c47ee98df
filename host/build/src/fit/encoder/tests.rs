use wug_core::internal::encoder::Readout;
use wug_core::{
    BoundedOverlay, Encoding, Method, NoLexicon, Options, Sentence, TableKind, Token, Workspace,
};
use wug_runtime::internal::{Draft, Vocabulary};

use super::network::Window;
use super::objective::Answer;
use super::readout::Fitted;
use super::*;

const SIZE: Size = Size { dimensions: 10, units: 12, local: 4, words: 5 };
const WORDS: usize = 12;

fn space(random: &mut Random) -> Space {
    let values: Vec<f32> = (0..WORDS * SIZE.dimensions).map(|_| random.unit() - 0.3).collect();
    let counts = (0..WORDS).map(|row| 10_000 >> row).collect();
    let mut vocabulary = Vocabulary {
        words: (0..WORDS).map(|row| format!("w{row}")).collect(),
        counts,
        ..Vocabulary::default()
    };
    vocabulary.meta.tokens = 20_000;
    let sections =
        vec![Section::table(TableKind::Meaning.tag(), Encoding::F32, &values, SIZE.dimensions)];
    Draft { vocabulary, sections, mean: None, note: String::new() }.build().unwrap()
}

fn weights(random: &mut Random) -> Vec<f32> {
    (0..SIZE.weights()).map(|_| 0.6 * (random.unit() - 0.5)).collect()
}

/// Slots at the start, in the middle and at the end, among unknown, common and rare words.
fn windows() -> Vec<Window> {
    [
        (vec![1, 2, 0, 9, 3], 0),
        (vec![13, 4, 2, 2, 0, 1, 8, 5, 6, 7, 3, 11, 2, 4, 9], 5),
        (vec![6, 1], 1),
    ]
    .map(|(words, slot)| Window { words, slot })
    .into()
}

#[test]
fn the_batched_network_matches_the_cores() {
    let random = &mut Random::new(1);
    let (space, weights) = (space(random), weights(random));
    let readout =
        Fitted { readout: Readout::default(), prior: vec![0.0; SIZE.dimensions], lean: 0.0 };
    let fitted = space.with_sections(SIZE.sections(&weights, &readout)).unwrap();
    // The weights as they were stored, so that rounding does not hide a fault.
    let stored = transplant::stored_weights(&fitted);
    let batched =
        Pass::default().forward(SIZE, &SIZE.split(&stored), &Inputs::new(&space), &windows());

    let learner =
        wug_core::Learner::new(fitted.view(), &NoLexicon, Options::new(Method::Wug)).unwrap();
    for (window, expected) in windows().iter().zip(batched.chunks(SIZE.dimensions)) {
        let token = |&word: &u32| {
            [Token::UNKNOWN, Token::SLOT]
                .get(word as usize)
                .copied()
                .unwrap_or_else(|| Token::known(word - 2))
        };
        let mut tokens: Vec<Token> = window.words.iter().map(token).collect();
        let (mut scratch, mut found) =
            (vec![f32::NAN; learner.scratch_len(0)], [0.0; SIZE.dimensions]);
        let overlay = &mut BoundedOverlay::new(&mut [], &mut [], 0);
        learner
            .learn(
                &mut [Sentence::new(&mut tokens)],
                &mut Workspace::new(overlay, random, &mut scratch),
                &mut found,
            )
            .unwrap();
        assert!(
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
            "{found:?} is not {expected:?}"
        );
    }
}

#[test]
fn every_gradient_matches_finite_differences() {
    let random = &mut Random::new(2);
    let (space, mut weights) = (space(random), weights(random));
    let (inputs, targets) =
        (Inputs::new(&space), Targets::new(decoded(&space.view().meaning()), SIZE.dimensions));
    let answers = [3, 7, 11].map(|row| Answer { row, beside: vec![0, row - 1] }).into();
    let goal = Goal::Pick {
        answers,
        echo_penalty: 0.5,
        crowd: targets.crowd(&Sampler::new([1.0; WORDS].into_iter()), 5, random),
    };
    let (pass, mut gradients) = (&mut Pass::default(), vec![0.0; weights.len()]);
    let (_, changes) =
        goal.loss(0, &pass.forward(SIZE, &SIZE.split(&weights), &inputs, &windows()));
    pass.backward(SIZE, &SIZE.split(&weights), &changes, &mut SIZE.split_mut(&mut gradients));

    const NUDGE: f32 = 1e-3;
    for (at, gradient) in gradients.into_iter().enumerate() {
        let original = weights[at];
        let [above, below] = [NUDGE, -NUDGE].map(|nudge| {
            weights[at] = original + nudge;
            goal.loss(0, &pass.forward(SIZE, &SIZE.split(&weights), &inputs, &windows())).0
        });
        weights[at] = original;
        let measured = (above - below) / (2.0 * NUDGE);
        assert!(
            (measured - gradient).abs() < 4e-3 + 0.02 * gradient.abs(),
            "weight {at}: {gradient} is not {measured}"
        );
    }
}
