use std::path::Path;

use wug_core::Method;
use wug_runtime::language_model::context2vec::network::{FIRST_WORD, Network};

use super::model::{NEGATIVES, Target};
use super::*;
use crate::TrainOptions;
use crate::fit::training::check::assert_gradient_of;
use crate::fit::training::{Gradient, Model};

const WORDS: u32 = 7;

/// Its states are longer than a register, and not a whole number of them.
const UNITS: usize = 9;

fn model(random: &mut Random) -> Context2vec {
    let mut model = Context2vec::random(UNITS, WORDS as usize, random);
    let weights = model.network.parts().into_iter().flatten();
    weights.chain(&mut model.targets).for_each(|value| *value += 0.5 * (random.unit() - 0.5));
    model
}

fn example(length: usize, random: &mut Random) -> Example {
    let rows = (0..length).map(|_| random.below(FIRST_WORD + WORDS)).collect();
    let target =
        |position| Target { position, rows: [(); 1 + NEGATIVES].map(|()| random.below(WORDS)) };
    Example { rows, targets: (0..length).filter(|&at| at != 2).map(target).collect() }
}

fn doubles(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

fn affine(inputs: &[f64], weights: &[f32], mut sums: Vec<f64>) -> Vec<f64> {
    for (input, row) in inputs.iter().zip(weights.chunks(sums.len())) {
        sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += input * f64::from(weight));
    }
    sums
}

/// One LSTM's state after the boundary, and after each of `rows`.
fn plain_states(
    model: &Context2vec,
    side: usize,
    rows: impl Iterator<Item = u32>,
) -> Vec<Vec<f64>> {
    let lstm = &model.network.sides[side];
    let width = model.network.width();
    let mut cell = vec![0.0; width];
    let mut state = vec![0.0; width];
    let read = |row: u32| {
        let word = doubles(&model.inputs[row as usize * UNITS..][..UNITS]);
        let gates = affine(&word, &lstm.input.weights, doubles(&lstm.input.bias));
        let gates = affine(&state, &lstm.recurrent, gates);
        for at in 0..width {
            let [input, forget, output, candidate] = [0, 1, 2, 3].map(|n| gates[n * width + at]);
            cell[at] = sigmoid(forget) * cell[at] + sigmoid(input) * candidate.tanh();
            state[at] = sigmoid(output) * cell[at].tanh();
        }
        state.clone()
    };
    [0].into_iter().chain(rows).map(read).collect()
}

/// The loss as the paper defines it: a word at a time, in doubles.
fn plain_loss(model: &Context2vec, examples: &[Example]) -> f64 {
    let Network { hidden, output, .. } = &model.network;
    let width = model.network.width();
    let mut loss = 0.0;
    for Example { rows, targets } in examples {
        let before = plain_states(model, 0, rows.iter().copied());
        let after = plain_states(model, 1, rows.iter().rev().copied());
        for target in targets {
            let from_end = rows.len() - 1 - target.position;
            let joined = [&before[target.position][..], &after[from_end]].concat();
            let inner = affine(&joined, &hidden.weights, doubles(&hidden.bias));
            let inner: Vec<f64> = inner.iter().map(|value| value.max(0.0)).collect();
            let context = affine(&inner, &output.weights, doubles(&output.bias));
            for (place, &row) in target.rows.iter().enumerate() {
                let vector = &model.targets[row as usize * width..][..width];
                let logit: f64 = context.iter().zip(vector).map(|(a, &b)| a * f64::from(b)).sum();
                loss -= sigmoid(if place == 0 { logit } else { -logit }).ln();
            }
        }
    }
    loss
}

#[test]
fn the_loss_and_every_gradient_are_those_of_a_plain_bilstm() {
    let random = &mut Random::new(3);
    let mut model = model(random);
    let examples: Vec<Example> = [3, 5, 1, 2].map(|length| example(length, random)).into();

    let gradient = &mut Gradient::zeros(&model.weights());
    let loss = model.add_gradient(&examples, &mut (), gradient);
    assert!((loss / plain_loss(&model, &examples) - 1.0).abs() < 1e-5);
    assert_gradient_of(&mut model, &examples, |model| plain_loss(model, &examples), 1e-5, 1e-4);
}

/// A corpus of `files` pieces, in which each line has its own length.
fn corpus(folder: &Path, files: usize) -> Vec<PathBuf> {
    let write = |file: usize| {
        let line = |length| ["a ", "b ", "c ", "d "].iter().cycle().take(length).copied().collect();
        let lines: Vec<String> = [1, 2, 3].map(|number| line(3 * file + number)).into();
        let path = folder.join(file.to_string());
        std::fs::write(&path, lines.join("\n")).unwrap();
        path
    };
    (0..files).map(write).collect()
}

#[test]
fn an_epoch_reads_every_word_once() {
    let folder = tempfile::tempdir().unwrap();
    let paths = corpus(folder.path(), 35);
    let options = TrainOptions { dimensions: 4, min_count: 1, ..TrainOptions::default() };
    let space = crate::train(&paths, &options).unwrap();
    let text = Text::new(&space, &paths, &FitOptions::new(Method::Context2vec)).unwrap();
    assert_eq!(text.words, 105 * 106 / 2);

    let mut expected: Vec<usize> = (1..=64).chain([64; 41]).chain(1..=41).collect();
    expected.sort_unstable();
    for epoch in [0..35, 35..70] {
        let batches = epoch.flat_map(|round| text.batches(round, 2).unwrap()).map(sharded);
        let examples = batches.flat_map(|batch| batch.shards).flatten();
        let mut lengths: Vec<usize> = examples.map(|example| example.targets.len()).collect();
        lengths.sort_unstable();
        assert_eq!(lengths, expected);
    }
}
