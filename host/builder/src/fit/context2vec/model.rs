//! The weights while they are trained: where they start, and their gradient.

use foldhash::HashSet;
use wug_core::Random;
use wug_core::kernel::{add_scaled, dot};
use wug_runtime::Space;
use wug_runtime::language_model::activation::sigmoid;
use wug_runtime::language_model::context2vec::network::{FIRST_WORD, Network, OTHER_WORD, Place};
use wug_runtime::language_model::context2vec::sections;
use wug_runtime::matrix::{Matrix, row, row_mut};
use wug_runtime::space::{Section, decoded_rows};

use crate::axes::{principal_axes, randomise, unit_rows};
use crate::fit::training::{Gradient, Model, Part, Table, Weights};

/// As in Melamud et al.
pub(super) const NEGATIVES: usize = 10;

/// The root mean square of the values of an input vector, at the start.
const INPUT_SCALE: f32 = 0.5;

/// The length of the random part of a vector that starts from the space's, which has length one.
const JITTER: f32 = 0.1;

/// Places among the model's tables.
const INPUT_TABLE: usize = 0;
const TARGET_TABLE: usize = 1;

pub(super) struct Context2vec {
    pub network: Network,
    pub inputs: Vec<f32>,
    pub targets: Vec<f32>,
}

/// A sentence as input rows, and the words in it that are predicted.
pub(super) struct Example {
    pub rows: Vec<u32>,
    pub targets: Vec<Target>,
}

pub(super) struct Target {
    pub position: usize,
    /// The target rows of the word, and then of its negatives.
    pub rows: [u32; 1 + NEGATIVES],
}

impl Context2vec {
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
        let units = self.network.units();
        let width = self.network.width();
        let turned = turned_directions(space, self.targets.len() / width);

        let inputs = self.inputs.chunks_exact_mut(units).skip(FIRST_WORD as usize);
        let tables = inputs.zip(self.targets.chunks_exact_mut(width));
        let vectors = turned.chunks_exact(space.view().dimensions());
        for ((input, target), vector) in tables.zip(vectors) {
            input.iter_mut().for_each(|value| *value *= JITTER);
            add_scaled(input, INPUT_SCALE * (units as f32).sqrt(), vector);
            add_scaled(target, 1.0, vector);
        }
    }

    /// An excluded word reads as any unknown one does, and is no substitute.
    pub fn into_sections(mut self, excluded: &HashSet<u32>) -> Vec<Section<'static>> {
        let units = self.network.units();
        let other = row(&self.inputs, OTHER_WORD as usize, units).to_vec();
        for &word in excluded {
            row_mut(&mut self.inputs, (FIRST_WORD + word) as usize, units).copy_from_slice(&other);
            row_mut(&mut self.targets, word as usize, self.network.width()).fill(0.0);
        }
        sections(&mut self.network, &self.inputs, &mut self.targets)
    }

    /// Negative sampling's loss at one position. Adds the gradients of its context and its rows.
    fn add_target_gradient(
        &self,
        target: &Target,
        context: &[f32],
        context_gradient: &mut [f32],
        gradient: &mut Gradient,
    ) -> f64 {
        let vector = |index: u32| row(&self.targets, index as usize, context.len());
        let mut errors = target.rows.map(|index| dot(context, vector(index)));
        sigmoid(&mut errors);
        errors[0] -= 1.0;

        for (index, error) in target.rows.into_iter().zip(errors) {
            add_scaled(context_gradient, error, vector(index));
            add_scaled(gradient.tables[TARGET_TABLE].row_mut(index), error, context);
        }
        let likelihood: f64 = errors.iter().map(|error| 1.0 - f64::from(error.abs())).product();
        -(likelihood + 1e-30).ln()
    }
}

/// The space's first `words` vectors at unit length, along their principal axes.
fn turned_directions(space: &Space, words: usize) -> Vec<f32> {
    let dimensions = space.view().dimensions();
    let directions = unit_rows(decoded_rows(&space.view().meaning(), 0..words as u32), dimensions);
    let directions = Matrix::new(&directions, dimensions);
    let scatter = directions.transposed().times(directions);
    let axes = principal_axes(&scatter, dimensions).0.cast::<f32>();
    directions.times(Matrix::new(axes.as_slice(), dimensions).transposed())
}

impl Model for Context2vec {
    const NAME: &'static str = "context2vec";
    type Shard = Vec<Example>;
    type Scratch = ();

    fn weights(&mut self) -> Weights<'_> {
        let inputs = Table {
            weights: &mut self.inputs,
            width: self.network.units(),
            rate_factor: 500.0,
            initial_squares: 1.0,
        };
        let targets = Table {
            weights: &mut self.targets,
            width: self.network.width(),
            rate_factor: 40.0,
            initial_squares: 1000.0,
        };
        let parts = self.network.parts().into_iter().map(Part::new).collect();
        Weights { parts, tables: vec![inputs, targets] }
    }

    fn add_gradient(&self, examples: &Vec<Example>, (): &mut (), gradient: &mut Gradient) -> f64 {
        let units = self.network.units();
        let width = self.network.width();
        let sentences: Vec<&[u32]> = examples.iter().map(|example| &example.rows[..]).collect();
        let mut places = Vec::new();
        for (sentence, example) in examples.iter().enumerate() {
            let place = |target: &Target| Place { sentence, position: target.position };
            places.extend(example.targets.iter().map(place));
        }
        let embed = |index: u32, vector: &mut [f32]| {
            vector.copy_from_slice(row(&self.inputs, index as usize, units));
        };
        let (contexts, activations) = self.network.forward(&sentences, &places, &embed);

        let mut loss = 0.0;
        let mut context_gradients = vec![0.0; contexts.len()];
        for (at, target) in examples.iter().flat_map(|example| &example.targets).enumerate() {
            let context_gradient = row_mut(&mut context_gradients, at, width);
            let context = row(&contexts, at, width);
            loss += self.add_target_gradient(target, context, context_gradient, gradient);
        }

        let (mut network, sides) = self.network.backward(activations, &context_gradients);
        for (total, part) in gradient.parts.iter_mut().zip(network.parts()) {
            add_scaled(total, 1.0, part);
        }
        for side in sides {
            for (&index, values) in side.rows.iter().zip(side.values.chunks_exact(units)) {
                add_scaled(gradient.tables[INPUT_TABLE].row_mut(index), 1.0, values);
            }
        }
        loss
    }
}
