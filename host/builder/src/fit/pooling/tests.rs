use wug_core::network::Readout;
use wug_core::{BoundedOverlay, Learner, Method, NoLexicon, Options, Sentence, Token, Workspace};

use super::model::{Goal, Shard};
use super::network::Window;
use super::*;
use crate::fit::encoder::Answer;
use crate::fit::training::check::assert_gradient;

const SIZE: Size = Size { dimensions: 10, units: 12, local: 4, words: 5 };
const WORDS: usize = 12;

fn space(random: &mut Random) -> Space {
    let words: Vec<String> = (0..WORDS).map(|row| format!("w{row}")).collect();
    let vectors = (0..WORDS * SIZE.dimensions).map(|_| random.unit() - 0.3).collect();
    let counts: Vec<u64> = (0..WORDS).map(|row| 10_000 >> row).collect();
    Space::from_vectors(&words, vectors, Some(&counts)).unwrap()
}

fn values(count: usize, random: &mut Random) -> Vec<f32> {
    (0..count).map(|_| 0.6 * (random.unit() - 0.5)).collect()
}

/// Slots at the start, in the middle and at the end, among unknown, common and rare words.
fn windows() -> Vec<Window> {
    vec![
        Window { words: vec![1, 2, 0, 9, 3], slot: 0 },
        Window { words: vec![13, 4, 2, 2, 0, 1, 8, 5, 6, 7, 3, 11, 2, 4, 9], slot: 5 },
        Window { words: vec![6, 1], slot: 1 },
    ]
}

fn evidence_in_the_core(space: &Space, window: &Window) -> Vec<f32> {
    let token = |&word: &u32| match word {
        0 => Token::UNKNOWN,
        1 => Token::SLOT,
        _ => Token::known(word - 2),
    };
    let mut tokens: Vec<Token> = window.words.iter().map(token).collect();
    let learner = Learner::new(space.view(), &NoLexicon, Options::new(Method::Wug)).unwrap();
    let mut scratch = vec![f32::NAN; learner.scratch_len(tokens.len())];
    let mut overlay = BoundedOverlay::new(&mut [], &mut [], 0);
    let mut random = Random::new(0);
    let mut workspace = Workspace::new(&mut overlay, &mut random, &mut scratch);

    let mut evidence = vec![0.0; SIZE.dimensions];
    learner.learn(&mut [Sentence::new(&mut tokens)], &mut workspace, &mut evidence).unwrap();
    evidence
}

#[test]
fn the_batched_network_matches_the_cores() {
    let random = &mut Random::new(1);
    let space = space(random);
    let prior = vec![0.0; SIZE.dimensions];
    let mut sections = SIZE.sections(&values(SIZE.weights(), random));
    sections.push(FittedReadout { readout: Readout::default(), prior, lean: 0.0 }.section());
    let fitted = space.with_sections(sections).unwrap();

    // The weights as they were stored, so that rounding does not hide a fault.
    let batched = Pooling::new(&space, SIZE, Size::stored_weights(&fitted)).evidence(&windows());
    for (window, found) in windows().iter().zip(batched.chunks(SIZE.dimensions)) {
        let expected = evidence_in_the_core(&fitted, window);
        let close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(close, "{found:?} is not {expected:?}");
    }
}

#[test]
fn every_gradient_matches_finite_differences_under_either_loss() {
    let random = &mut Random::new(2);
    let space = space(random);
    let targets = &Targets::of(&space);
    let mut model = Pooling::new(&space, SIZE, values(SIZE.weights(), random));

    let answers = [3, 7, 11].map(|row| Answer { row, echoes: vec![0, row - 1] }).into();
    let pick = Goal::Pick { targets, answers, negatives: vec![1, 3, 4, 4, 9], echo_penalty: 0.5 };
    let nearby = model.evidence(&windows()).into_iter().map(|value| value + random.unit() - 0.5);
    for goal in [pick, Goal::Match(nearby.collect())] {
        assert_gradient(&mut model, &Shard { windows: windows(), goal }, 4e-3);
    }
}

#[test]
fn an_ablated_part_stays_at_zero_while_the_others_learn() {
    let random = &mut Random::new(3);
    let space = space(random);
    let start = values(SIZE.weights(), random);
    let mut model = Pooling::new(&space, SIZE, start.clone());
    model.ablate(Parts::named(&["copy".into()]).unwrap());

    let schedule = training::Schedule { targets: 9, rate: 0.1, warm_up: 0.0 };
    training::train(&mut model, &schedule, None, |_| {
        let goal = Goal::Match(vec![1.0; 3 * SIZE.dimensions]);
        Ok(vec![training::Batch { shards: vec![Shard { windows: windows(), goal }], targets: 3 }])
    })
    .unwrap();
    assert!(SIZE.split(&model.weights).copy.iter().all(|&weight| weight == 0.0));
    assert_ne!(SIZE.split(&model.weights).output, SIZE.split(&start).output);
}
