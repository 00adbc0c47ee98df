//! The recurrent network as the training loop sees it.

use wug_core::Random;
use wug_core::network::recurrent::layout::{Direction, MARK_ROWS, slot_rows};
use wug_runtime::Space;

use super::head::Head;
use super::inputs::Inputs;
use super::layers::{CHIP_UNITS, Layers, Size};
use super::loss::Softmax;
use super::reader::{Reader, words_passed};
use super::rows::Rows;
use super::text::Example;
use crate::fit::training::{Gradient, Model, Part, Table, Weights};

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
    units: usize,
    /// What is added to each word's logit in training.
    offsets: Vec<f32>,
    pub dropout: f32,
    pub rows: Rows,
    pub layers: Layers,
}

impl<'a> Network<'a> {
    pub fn new(
        space: &'a Space,
        rows: Rows,
        offsets: Vec<f32>,
        size: Size,
        random: &mut Random,
    ) -> Self {
        let dropout = if rows.are_trained && size.units > CHIP_UNITS { DROPOUT } else { 0.0 };
        Self { space, units: size.units, offsets, dropout, rows, layers: Layers::new(size, random) }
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

    pub fn forward(
        &self,
        examples: &[Example],
        seed: u64,
        readers: &mut [Reader; 2],
    ) -> (Inputs, Head) {
        let mut inputs = Inputs::new(self.space, &self.rows, &self.layers.words, examples);
        self.drop_out(&mut inputs.values, seed);
        for (side, reader) in readers.iter_mut().enumerate() {
            reader.forward(&self.layers.readers[side], Direction::BOTH[side], examples, &inputs);
        }

        // Each target has the two states, a one for each of its marks, and a one for the bias.
        let unread = vec![0.0; self.units];
        let mut beside = Vec::new();
        for (number, (index, at)) in (1..).zip(slots(examples)) {
            let start = beside.len();
            for (reader, direction) in readers.iter().zip(Direction::BOTH) {
                let passed = words_passed(&examples[index], at, direction);
                beside.extend_from_slice(reader.state(index, passed).unwrap_or(&unread));
            }
            self.drop_out(&mut beside[start..], seed ^ number);
            let marks = slot_rows(examples[index].words[at].marks);
            beside.extend(
                (0..=MARK_ROWS).map(|row| f32::from(marks.contains(&row) || row == MARK_ROWS)),
            );
        }
        let head = Head::forward(&self.layers.head, examples, &inputs, beside);
        (inputs, head)
    }
}

/// Each target's example, and its place there.
fn slots(examples: &[Example]) -> impl Iterator<Item = (usize, usize)> {
    let numbered = examples.iter().enumerate();
    numbered
        .flat_map(|(index, example)| example.targets.iter().map(move |target| (index, target.at)))
}

impl Model for Network<'_> {
    const NAME: &'static str = "wug";

    type Shard = Shard;
    type Scratch = [Reader; 2];

    fn weights(&mut self) -> Weights<'_> {
        let Layers { readers, head, words } = &mut self.layers;
        let layers = head.iter_mut().chain(readers.as_flattened_mut());
        let parts =
            layers.map(|layer| Part { decay: WEIGHT_DECAY, ..Part::new(&mut layer.values) });

        let Rows { dimensions, values, biases, are_trained, .. } = &mut self.rows;
        let width = *dimensions;
        let mut tables =
            vec![Table { weights: words, width, rate_factor: WORD_RATE, initial_squares: 1.0 }];
        if *are_trained {
            tables.push(Table {
                weights: values,
                width,
                rate_factor: ROW_RATE,
                initial_squares: ROW_SQUARES,
            });
            tables.push(Table {
                weights: biases,
                width: 1,
                rate_factor: BIAS_RATE,
                initial_squares: BIAS_SQUARES,
            });
        }
        Weights { parts: parts.collect(), tables }
    }

    fn add_gradient(
        &self,
        shard: &Shard,
        readers: &mut [Reader; 2],
        gradient: &mut Gradient,
    ) -> f64 {
        let Self { rows, offsets, layers, units, .. } = self;
        let Shard { examples, choices, seed } = shard;
        let (inputs, head) = self.forward(examples, *seed, readers);
        let targets = examples.iter().flat_map(|example| &example.targets);
        let softmax = Softmax::new(rows, offsets, choices, targets, &head.evidence);

        let (of_head, of_readers) = gradient.parts.split_at_mut(layers.head.len());
        let mut at_inputs = vec![0.0; inputs.values.len()];
        let at_evidence = softmax.at_evidence(rows);
        let mut at_beside =
            head.backward(&layers.head, &inputs, &at_evidence, of_head, &mut at_inputs);
        let each = at_beside.chunks_mut(2 * units + MARK_ROWS + 1).zip(slots(examples));
        for (number, (at_beside, (index, at))) in (1..).zip(each) {
            self.drop_out(&mut at_beside[..2 * units], seed ^ number);
            for (side, at_state) in at_beside.chunks(*units).take(2).enumerate() {
                let passed = words_passed(&examples[index], at, Direction::BOTH[side]);
                readers[side].add_state_gradient(index, passed, at_state);
            }
        }
        for (side, gradients) in of_readers.chunks_mut(3).enumerate() {
            readers[side].backward(&layers.readers[side], &inputs, gradients, &mut at_inputs);
        }
        self.drop_out(&mut at_inputs, *seed);

        let learned_rows = layers.words.len() / rows.dimensions;
        inputs.add_learned_gradients(&at_inputs, learned_rows, &mut gradient.tables[0]);
        if let [_, at_rows, at_biases] = &mut gradient.tables[..] {
            inputs.add_row_gradients(&mut at_inputs, rows, at_rows);
            softmax.add_row_gradients(rows, &head.evidence, at_rows, at_biases);
        }
        softmax.loss
    }
}
