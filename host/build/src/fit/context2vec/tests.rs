use wug_core::Method;

use super::model::{NEGATIVES, Term};
use super::*;
use crate::TrainOptions;

const WORDS: u32 = 7;

/// Its states are longer than a register, and not a whole number of them.
const UNITS: usize = 9;

fn model_and_examples() -> (Model, Vec<Example>) {
    let random = &mut Random::new(3);
    let mut model = Model::random(UNITS, WORDS as usize, random);
    let weights = model.network.parts().into_iter().flatten();
    weights.chain(&mut model.targets).for_each(|value| *value += 0.5 * (random.unit() - 0.5));
    let example = |length: usize| {
        let rows = (0..length).map(|_| random.below(FIRST_WORD + WORDS)).collect();
        let contest = |position| (position, [(); 1 + NEGATIVES].map(|()| random.below(WORDS)));
        Example { rows, contests: (0..length).filter(|&at| at != 2).map(contest).collect() }
    };
    (model, [3, 6, 1, 6, 2].map(example).into())
}

/// The loss as the paper defines it: a word at a time, in doubles.
fn plain_loss(model: &Model, examples: &[Example]) -> f64 {
    let Network { sides, hidden, output } = &model.network;
    let width = model.network.width();
    let doubles = |values: &[f32]| values.iter().copied().map(f64::from).collect::<Vec<_>>();
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let affine = |inputs: &[f64], weights: &[f32], mut sums: Vec<f64>| {
        for (input, row) in inputs.iter().zip(weights.chunks(sums.len())) {
            sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += input * f64::from(weight));
        }
        sums
    };
    let read = |side: usize, rows: Vec<u32>| {
        let (lstm, mut cell, mut state) = (&sides[side], vec![0.0; width], vec![0.0; width]);
        for row in [0].into_iter().chain(rows) {
            let word = doubles(&model.inputs[row as usize * UNITS..][..UNITS]);
            let gates = affine(&word, &lstm.input.weights, doubles(&lstm.input.bias));
            let gates = affine(&state, &lstm.recurrent, gates);
            for at in 0..width {
                let [input, forget, output, candidate] =
                    [0, 1, 2, 3].map(|n| gates[n * width + at]);
                cell[at] = sigmoid(forget) * cell[at] + sigmoid(input) * candidate.tanh();
                state[at] = sigmoid(output) * cell[at].tanh();
            }
        }
        state
    };
    let mut loss = 0.0;
    for Example { rows, contests } in examples {
        for (position, targets) in contests {
            let after = rows[position + 1..].iter().rev().copied().collect();
            let joined = [read(0, rows[..*position].into()), read(1, after)].concat();
            let inner = affine(&joined, &hidden.weights, doubles(&hidden.bias));
            let inner: Vec<f64> = inner.iter().map(|value| value.max(0.0)).collect();
            let context = affine(&inner, &output.weights, doubles(&output.bias));
            for (place, &target) in targets.iter().enumerate() {
                let target = doubles(&model.targets[target as usize * width..][..width]);
                let logit: f64 = context.iter().zip(target).map(|(a, b)| a * b).sum();
                loss -= sigmoid(if place == 0 { logit } else { -logit }).ln();
            }
        }
    }
    loss
}

fn weights(model: &mut Model) -> Vec<&mut [f32]> {
    let mut parts = model.network.parts();
    parts.extend([&mut model.inputs[..], &mut model.targets]);
    parts
}

#[test]
fn the_loss_and_its_gradient_are_those_of_a_plain_bilstm() {
    let (mut model, examples) = model_and_examples();
    let Gradient { loss, network, words } = model.gradient(&examples);
    assert!((loss / plain_loss(&model, &examples) - 1.0).abs() < 1e-5);

    let table = |length: usize, terms: Vec<Term<'_>>| {
        let mut table = vec![0.0; length];
        for Term { row, scale, values } in terms {
            add_scaled(&mut table[row as usize * values.len()..], scale, values);
        }
        table
    };
    let inputs = table(model.inputs.len(), words.input_terms().collect());
    let targets = table(model.targets.len(), words.target_terms().collect());
    let mut gradient = Model { network, inputs, targets };
    for (part, slopes) in weights(&mut gradient).into_iter().enumerate() {
        assert!(slopes.iter().any(|slope| slope.abs() > 0.01), "part {part}");
        for (at, &slope) in slopes.iter().enumerate().step_by(slopes.len().div_ceil(29) | 1) {
            let start = weights(&mut model)[part][at];
            let [low, high] = [start - 1e-5, start + 1e-5].map(|value| {
                weights(&mut model)[part][at] = value;
                (f64::from(value), plain_loss(&model, &examples))
            });
            weights(&mut model)[part][at] = start;
            let expected = (high.1 - low.1) / (high.0 - low.0);
            let miss = (f64::from(slope) - expected).abs();
            assert!(miss < 1e-4 * (1.0 + expected.abs()), "{part}, {at}: {slope}, {expected}");
        }
    }
}

/// A space of four words, and a corpus of `files` pieces in which each line has its own length.
fn space_and_corpus(folder: &Path, files: usize) -> (Space, Vec<PathBuf>) {
    let write = |file: usize| {
        let line = |length| ["a ", "b ", "c ", "d "].iter().cycle().take(length).copied().collect();
        let lines: Vec<String> = [1, 2, 3].map(|number| line(3 * file + number)).into();
        let path = folder.join(file.to_string());
        std::fs::write(&path, lines.join("\n")).unwrap();
        path
    };
    let paths: Vec<PathBuf> = (0..files).map(write).collect();
    let options = TrainOptions { dimensions: 4, min_count: 1, ..TrainOptions::default() };
    (crate::train(&paths, &options).unwrap(), paths)
}

#[test]
fn a_pass_reads_every_word_once() {
    let folder = tempfile::tempdir().unwrap();
    let (space, paths) = space_and_corpus(folder.path(), 35);
    let text = Text::new(&space, &paths, &FitOptions::new(Method::Context2vec)).unwrap();
    assert_eq!(text.words, 105 * 106 / 2);
    let mut expected: Vec<usize> = (1..=64).chain([64; 41]).chain(1..=41).collect();
    expected.sort_unstable();
    for pass in [0..35, 35..70] {
        let examples = pass.flat_map(|round| text.batches(round, 2).unwrap()).flatten();
        let mut lengths: Vec<usize> = examples.map(|example| example.contests.len()).collect();
        lengths.sort_unstable();
        assert_eq!(lengths, expected);
    }
}

#[test]
fn a_resumed_run_ends_just_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let (space, paths) = space_and_corpus(folder.path(), 3);
    let options =
        FitOptions { units: Some(3), epochs: Some(3), ..FitOptions::new(Method::Context2vec) };
    let bytes =
        |options: &FitOptions| crate::fit(&space, &paths, options).unwrap().view().bytes().to_vec();
    let (unbroken, path) = (bytes(&options), folder.path().join("checkpoint"));
    let resuming = FitOptions { checkpoint: Some(path.clone()), ..options };

    let mut run = Run::new(&space, &paths, &resuming).unwrap();
    (0..4).for_each(|_| run.train_round(&|_| ()).unwrap());
    assert!(!run.is_done());
    run.save(&path).unwrap();
    assert!(bytes(&resuming) == unbroken);

    // Were the checkpoint ignored, this change would be too.
    run.model.targets[0] += 1.0;
    run.save(&path).unwrap();
    assert!(bytes(&resuming) != unbroken);
}

#[test]
fn threads_and_shards_change_only_the_rounding() {
    let folder = tempfile::tempdir().unwrap();
    let (space, paths) = space_and_corpus(folder.path(), 5);
    let options = FitOptions { units: Some(3), ..FitOptions::new(Method::Context2vec) };
    let [alone, shared] = [1, 5].map(|threads| {
        let mut run = Run::new(&space, &paths, &options).unwrap();
        let rounds = (0..50).flat_map(|round| run.text.batches(round, 3).unwrap());
        let batch: Vec<Example> = rounds.flatten().collect();
        run.length = 10_000;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [(); 3].map(|()| run.step(&batch)))
    });
    assert!(alone[2] < alone[0]);
    assert!(
        alone.iter().zip(shared).all(|(a, b)| (a / b - 1.0).abs() < 1e-5),
        "{alone:?} {shared:?}"
    );
}
