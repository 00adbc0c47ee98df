//! The weights while they are trained: where they start, and their gradient.

use nalgebra::DMatrix;
use wug_core::Random;
use wug_core::internal::{add_scaled, dot, normalise};
use wug_runtime::Space;
use wug_runtime::internal::activation::sigmoid;
use wug_runtime::internal::context2vec::network::{FIRST_WORD, InputGradient, Network, Place};
use wug_runtime::matrix::Matrix;

/// As in Melamud et al.
pub(super) const NEGATIVES: usize = 10;

/// The root mean square of the values of an input vector, at the start.
const INPUT_SCALE: f32 = 0.5;

/// The length of the random part of a vector that starts from the space's, which has length one.
const JITTER: f32 = 0.1;

pub(super) struct Model {
    pub network: Network,
    pub inputs: Vec<f32>,
    pub targets: Vec<f32>,
}

/// A sentence as input rows, and what is to be told apart at each position.
pub(super) struct Example {
    pub rows: Vec<u32>,
    /// A position, and the target rows of its word and then of its negatives.
    pub contests: Vec<(usize, [u32; 1 + NEGATIVES])>,
}

/// The gradient of the summed loss of some examples.
pub(super) struct Gradient {
    pub loss: f64,
    pub network: Network,
    pub words: WordGradients,
}

pub(super) struct WordGradients {
    inputs: [InputGradient; 2],
    contexts: Vec<f32>,
    /// For each context, its targets and the gradient of each one's logit.
    contests: Vec<([u32; 1 + NEGATIVES], [f32; 1 + NEGATIVES])>,
}

/// One term of the gradient of a table's row: `scale` times `values`.
pub(super) struct Term<'a> {
    pub row: u32,
    pub scale: f32,
    pub values: &'a [f32],
}

impl WordGradients {
    pub fn input_terms(&self) -> impl Iterator<Item = Term<'_>> {
        self.inputs.iter().flat_map(|InputGradient { rows, values }| {
            let vectors = values.chunks_exact(values.len() / rows.len());
            rows.iter().zip(vectors).map(|(&row, values)| Term { row, scale: 1.0, values })
        })
    }

    pub fn target_terms(&self) -> impl Iterator<Item = Term<'_>> {
        let contexts = self.contexts.chunks_exact(self.contexts.len() / self.contests.len());
        self.contests.iter().zip(contexts).flat_map(|((rows, scales), values)| {
            rows.iter().zip(scales).map(move |(&row, &scale)| Term { row, scale, values })
        })
    }
}

/// Fills `values` with numbers of this root mean square.
fn randomise(values: &mut [f32], scale: f32, random: &mut Random) {
    values.iter_mut().for_each(|value| *value = (random.unit() - 0.5) * 12f32.sqrt() * scale);
}

impl Model {
    pub fn random(units: usize, words: usize, random: &mut Random) -> Self {
        let mut network = Network::zeros(units);
        let width = network.width();
        let keeping_scale = |inputs: usize| (inputs as f32).sqrt().recip();
        for side in &mut network.sides {
            randomise(&mut side.input.weights, keeping_scale(units), random);
            randomise(&mut side.recurrent, 0.5 * keeping_scale(width), random);
            side.forget_bias().fill(1.0);
        }
        for layer in [&mut network.hidden, &mut network.output] {
            randomise(&mut layer.weights, keeping_scale(2 * width), random);
        }
        let mut inputs = vec![0.0; (FIRST_WORD as usize + words) * units];
        let mut targets = vec![0.0; words * width];
        randomise(&mut inputs, INPUT_SCALE, random);
        randomise(&mut targets, JITTER * keeping_scale(width), random);
        Self { network, inputs, targets }
    }

    /// Moves both tables of a random model to the space's vectors, which saves most of the text
    /// that rare words would need. They are turned to their principal axes and cut to length.
    pub fn start_from(&mut self, space: &Space) {
        let (units, width) = (self.network.units(), self.network.width());
        let dimensions = space.view().dimensions();
        let unit_row = |row| {
            let mut vector = space.row_vector(row as u32);
            normalise(&mut vector);
            vector
        };
        let rows: Vec<f32> = (0..self.targets.len() / width).flat_map(unit_row).collect();
        let rows = Matrix::new(&rows, dimensions);
        let moments = DMatrix::from_vec(dimensions, dimensions, rows.transposed().times(rows));
        let eigen = moments.cast::<f64>().symmetric_eigen();
        let mut order: Vec<usize> = (0..dimensions).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let axes = eigen.eigenvectors.select_columns(&order).cast::<f32>();
        let turned = rows.times(Matrix::new(axes.as_slice(), dimensions).transposed());

        let inputs = self.inputs.chunks_exact_mut(units).skip(FIRST_WORD as usize);
        let tables = inputs.zip(self.targets.chunks_exact_mut(width));
        for ((input, target), vector) in tables.zip(turned.chunks_exact(dimensions)) {
            input.iter_mut().for_each(|value| *value *= JITTER);
            add_scaled(input, INPUT_SCALE * (units as f32).sqrt(), vector);
            add_scaled(target, 1.0, vector);
        }
    }

    /// Negative sampling's loss and its gradient, over examples that each have a contest.
    pub fn gradient(&self, examples: &[Example]) -> Gradient {
        let (units, width) = (self.network.units(), self.network.width());
        let sentences: Vec<&[u32]> = examples.iter().map(|example| &example.rows[..]).collect();
        let (mut places, mut contests) = (Vec::new(), Vec::new());
        for (sentence, example) in examples.iter().enumerate() {
            for &(position, rows) in &example.contests {
                places.push(Place { sentence, position });
                contests.push((rows, [0.0; 1 + NEGATIVES]));
            }
        }
        let embed = |row: u32, vector: &mut [f32]| {
            vector.copy_from_slice(&self.inputs[row as usize * units..][..units]);
        };
        let (contexts, activations) = self.network.forward(&sentences, &places, &embed);

        let target = |row: u32| &self.targets[row as usize * width..][..width];
        let (mut loss, mut gradient) = (0.0, vec![0.0; contexts.len()]);
        let vectors = contexts.chunks_exact(width).zip(gradient.chunks_exact_mut(width));
        for ((rows, errors), (context, gradient)) in contests.iter_mut().zip(vectors) {
            *errors = rows.map(|row| dot(context, target(row)));
            sigmoid(errors);
            errors[0] -= 1.0;
            let likelihood: f64 = errors.iter().map(|error| 1.0 - f64::from(error.abs())).product();
            loss -= (likelihood + 1e-30).ln();
            rows.iter()
                .zip(errors)
                .for_each(|(&row, error)| add_scaled(gradient, *error, target(row)));
        }
        let (network, inputs) = self.network.backward(activations, &gradient);
        Gradient { loss, network, words: WordGradients { inputs, contexts, contests } }
    }
}
