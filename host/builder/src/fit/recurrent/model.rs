//! The recurrent network as the training loop sees it.

use wug_core::Random;
use wug_core::network::recurrent::layout::Direction;
use wug_runtime::Space;
use wug_runtime::space::Section;

use super::example::Example;
use super::head::Head;
use super::inputs::Inputs;
use super::loss::Softmax;
use super::reader::{Reader, words_passed};
use super::rows::Rows;
use super::size::Size;
use crate::fit::training::{Gradient, Model, Part, Table};

const WEIGHT_DECAY: f32 = 0.03;

/// The share of inputs and states that is zeroed, in a network with room to learn its text by heart.
const DROPOUT: f32 = 0.1;

/// The longest step of a word's learned input, in multiples of the learning rate.
const WORD_RATE: f32 = 300.0;

/// The same for its row, and for its bias.
const ROW_RATE: f32 = 80.0;
const BIAS_RATE: f32 = 60.0;

/// The squared gradient that a row gets from a few occurrences, and its bias from a few more. A row
/// that has only been a negative has had far less, and so hardly moves.
const ROW_SQUARES: f32 = 1000.0;
const BIAS_SQUARES: f32 = 10.0;

pub(super) struct Shard {
    pub examples: Vec<Example>,
    /// The words that the targets choose among, in order.
    pub choices: Vec<u32>,
    /// Seeds the dropout.
    pub seed: u64,
}

pub(super) struct Network<'a> {
    space: &'a Space,
    size: Size,
    /// What is added to each word's logit in training.
    offsets: Vec<f32>,
    pub dropout: f32,
    pub rows: Rows,
    /// What is added to the commonest words' inputs.
    pub words: Vec<f32>,
    pub weights: Vec<f32>,
}

/// What one shard's way through the network leaves.
pub(super) struct Pass {
    inputs: Inputs,
    head: Head,
    /// For each target of each example.
    pub evidence: Vec<f32>,
}

/// Where a target's two states are: its example, and the words that each reader has passed.
struct Beside {
    example: usize,
    passed: [usize; 2],
}

fn besides(examples: &[Example]) -> impl Iterator<Item = Beside> {
    examples.iter().enumerate().flat_map(|(index, example)| {
        example.targets.iter().map(move |target| Beside {
            example: index,
            passed: Direction::BOTH.map(|direction| words_passed(example, target.at, direction)),
        })
    })
}

impl<'a> Network<'a> {
    pub fn new(
        space: &'a Space,
        rows: Rows,
        offsets: Vec<f32>,
        size: Size,
        random: &mut Random,
    ) -> Self {
        let words = vec![0.0; size.word_weights()];
        let weights = size.initial_weights(random);
        let dropout = if rows.are_trained && !size.is_for_chip() { DROPOUT } else { 0.0 };
        Self { space, size, offsets, dropout, rows, words, weights }
    }

    pub fn sections(&self) -> Vec<Section<'static>> {
        self.size.sections(&self.words, &self.weights)
    }

    /// Zeroes a share of `values` and scales up the rest. The same seed does the same to a gradient.
    fn drop_out(&self, values: &mut [f32], seed: u64) {
        if self.dropout == 0.0 {
            return;
        }
        let random = &mut Random::new(seed);
        let bar = (self.dropout * 256.0) as u8;
        let gain = 256.0 / (256.0 - f32::from(bar));
        for values in values.as_chunks_mut::<8>().0 {
            for (value, draw) in values.iter_mut().zip(random.bits().to_le_bytes()) {
                *value *= f32::from(u8::from(draw >= bar)) * gain;
            }
        }
    }

    pub fn forward(&self, examples: &[Example], seed: u64, readers: &mut [Reader; 2]) -> Pass {
        let layers = self.size.split(&self.weights);
        let mut inputs = Inputs::new(self.space, &self.rows, &self.words, examples);
        self.drop_out(&mut inputs.values, seed);
        for (side, reader) in readers.iter_mut().enumerate() {
            let direction = Direction::BOTH[side];
            reader.forward(self.size, layers.readers[side], direction, examples, &inputs);
        }

        let unread = vec![0.0; self.size.units];
        let mut states = Vec::new();
        for Beside { example, passed } in besides(examples) {
            for (reader, passed) in readers.iter().zip(passed) {
                states.extend_from_slice(reader.state(example, passed).unwrap_or(&unread));
            }
        }
        self.drop_out(&mut states, !seed);
        let head = Head::forward(self.size, &layers, examples, &inputs, states);
        Pass { evidence: head.evidence(&layers), inputs, head }
    }

    /// Takes the evidence's gradient back to the layers, and returns the inputs'.
    fn backward(
        &self,
        Shard { examples, seed, .. }: &Shard,
        Pass { inputs, head, .. }: &Pass,
        readers: &mut [Reader; 2],
        at_evidence: &[f32],
        gradients: &mut [f32],
    ) -> Vec<f32> {
        let size = self.size;
        let layers = size.split(&self.weights);
        let mut gradients = size.split_mut(gradients);
        let mut at_inputs = vec![0.0; inputs.values.len()];
        let mut at_states =
            head.backward(&layers, inputs, at_evidence, &mut gradients, &mut at_inputs);
        self.drop_out(&mut at_states, !seed);

        for (beside, at_both) in besides(examples).zip(at_states.chunks(2 * size.units)) {
            for (side, at_state) in at_both.chunks(size.units).enumerate() {
                readers[side].add_state_gradient(beside.example, beside.passed[side], at_state);
            }
        }
        for (side, reader) in readers.iter_mut().enumerate() {
            let gradients = &mut *gradients.readers[side];
            reader.backward(size, layers.readers[side], inputs, gradients, &mut at_inputs);
        }
        self.drop_out(&mut at_inputs, *seed);
        at_inputs
    }
}

impl Model for Network<'_> {
    const NAME: &'static str = "wug";

    type Shard = Shard;
    type Scratch = [Reader; 2];

    fn parts(&mut self) -> Vec<Part<'_>> {
        let layers = self.size.split_mut(&mut self.weights).into_array();
        layers.into_iter().map(|layer| Part { decay: WEIGHT_DECAY, ..Part::new(layer) }).collect()
    }

    fn tables(&mut self) -> Vec<Table<'_>> {
        let table = |weights, width, rate_factor, initial_squares| Table {
            weights,
            width,
            rate_factor,
            initial_squares,
        };
        let Rows { dimensions, values, biases, are_trained, .. } = &mut self.rows;
        let mut tables = vec![table(&mut self.words, *dimensions, WORD_RATE, 1.0)];
        if *are_trained {
            tables.push(table(values, *dimensions, ROW_RATE, ROW_SQUARES));
            tables.push(table(biases, 1, BIAS_RATE, BIAS_SQUARES));
        }
        tables
    }

    fn add_gradient(
        &self,
        shard: &Shard,
        readers: &mut [Reader; 2],
        gradient: &mut Gradient,
    ) -> f64 {
        let Self { rows, offsets, .. } = self;
        let pass = self.forward(&shard.examples, shard.seed, readers);
        let targets = shard.examples.iter().flat_map(|example| &example.targets);
        let softmax = Softmax::new(rows, offsets, &shard.choices, targets, &pass.evidence);
        let at_evidence = softmax.at_evidence(rows);
        let mut at_inputs = self.backward(shard, &pass, readers, &at_evidence, &mut gradient.parts);

        let learned_rows = self.words.len() / rows.dimensions;
        pass.inputs.add_learned_gradients(&at_inputs, learned_rows, &mut gradient.tables[0]);
        if let [_, at_rows, at_biases] = &mut gradient.tables[..] {
            pass.inputs.add_row_gradients(&mut at_inputs, rows, at_rows);
            softmax.add_row_gradients(rows, &pass.evidence, at_rows, at_biases);
        }
        softmax.loss
    }
}
