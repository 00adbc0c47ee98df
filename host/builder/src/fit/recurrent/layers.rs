//! The recurrent network's matrices: their size, where they start, and how a space stores them.

use wug_core::kernel::add_scaled;
use wug_core::network::input::{PLACES, SPECIAL_ROWS, WORDS};
use wug_core::network::recurrent::layout::{
    FIRST, GATES, MARK_ROWS, OUTPUT, QUERY, READERS, SECOND,
};
use wug_core::network::{self, recurrent};
use wug_core::{Encoding, Random};
use wug_runtime::matrix::{Matrix, row, row_mut};
use wug_runtime::space::Section;

use crate::axes::randomise;

/// Before any training: the log-odds of copying a word, and how much of the copy is evidence. A
/// definition's answer needs a far larger share than other words, so the gates start nearly shut.
const FIRST_COPY_LOGIT: f32 = -2.5;
const FIRST_COPY_GAIN: f32 = 2.0;

/// Before any training, a reader keeps three quarters of its state at each word.
const FIRST_UPDATE_LOGIT: f32 = -1.0;

/// The widest network that is taken to be for a chip, and the words that it guesses among.
pub(crate) const CHIP_UNITS: usize = 64;
const CANDIDATES_EACH_UNIT: usize = 104;

/// The same for a chip without an FPU, on which a word costs far more.
pub(crate) const SLOW_CHIP_UNITS: usize = 32;
const SLOW_CANDIDATES_EACH_UNIT: usize = 44;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    pub dimensions: usize,
    /// In each reader.
    pub units: usize,
    /// In each layer of the head.
    pub hidden: usize,
    /// The commonest words, which get a learned row.
    pub words: usize,
}

impl Size {
    /// The network of this many units for a space of `words` words.
    pub fn with_units(units: usize, dimensions: usize, words: usize) -> Self {
        Self { dimensions, units, hidden: 2 * units, words: (units * units / 5).min(words) }
    }

    /// The words that are scanned for guesses. A network that is small enough for a chip spends
    /// about as much on them as on reading a sentence.
    pub(super) fn candidates(self) -> usize {
        match self.units {
            ..=SLOW_CHIP_UNITS => SLOW_CANDIDATES_EACH_UNIT * self.units,
            units if units <= CHIP_UNITS => CANDIDATES_EACH_UNIT * units,
            _ => usize::MAX,
        }
    }

    /// The bytes of each of the network's sections.
    pub fn section_bytes(self) -> impl Iterator<Item = u64> {
        let Self { dimensions, units, hidden, words } = self;
        let layers = [
            [dimensions + units + MARK_ROWS, GATES * units],
            [dimensions + units + MARK_ROWS, GATES * units],
            [2 * units + MARK_ROWS, hidden],
            [hidden, dimensions + PLACES],
            [hidden + dimensions, hidden],
            [hidden + dimensions, dimensions],
        ];
        let layers = layers.map(|[rows, columns]| Encoding::I8.table_bytes(rows, columns));
        let words = Encoding::I4.table_bytes(SPECIAL_ROWS + words, dimensions);
        [size_of_val(&recurrent::VERSION) as u64, words].into_iter().chain(layers)
    }
}

/// A matrix with a row for each input.
pub(super) struct Layer {
    pub values: Vec<f32>,
    pub columns: usize,
}

impl Layer {
    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::rough(&self.values, self.columns)
    }

    pub fn row(&self, index: usize) -> &[f32] {
        row(&self.values, index, self.columns)
    }

    pub fn forward(&self, inputs: &[f32]) -> Vec<f32> {
        Matrix::rough(inputs, self.values.len() / self.columns).times(self.matrix())
    }

    /// Adds to the layer's `gradient`, given that of its outputs, and returns that of its `inputs`.
    pub fn backward(&self, inputs: &[f32], at_outputs: &[f32], gradient: &mut [f32]) -> Vec<f32> {
        let at_outputs = Matrix::rough(at_outputs, self.columns);
        let inputs = Matrix::rough(inputs, self.values.len() / self.columns);
        inputs.transposed().multiply(at_outputs, gradient, true);
        at_outputs.times(self.matrix().transposed())
    }

    /// The last row is a bias in training, so that a rare mark learns from every word. A space has it
    /// added to so many of the rows before it.
    fn with_bias_in(&self, rows: usize) -> Vec<f32> {
        let (values, bias) = self.values.split_at(self.values.len() - self.columns);
        let mut values = values.to_vec();
        values.rchunks_mut(self.columns).take(rows).for_each(|row| add_scaled(row, 1.0, bias));
        values
    }
}

pub(super) struct Layers {
    /// For each direction: from a word's input, from the last state, and from the marks.
    pub readers: [[Layer; 3]; 2],
    /// The first layer, the query, the second layer and the output.
    pub head: [Layer; 4],
    /// What is added to the commonest words' inputs.
    pub words: Vec<f32>,
}

impl Layers {
    /// Weights under which the network starts as `bag`: a weighted sum of its context.
    pub fn new(Size { dimensions, units, hidden, words }: Size, random: &mut Random) -> Self {
        let mut layer = |rows: usize, columns, variance: f32| {
            let mut values = vec![0.0; rows * columns];
            randomise(&mut values, variance.sqrt(), random);
            Layer { values, columns }
        };
        let width = GATES * units;
        let readers = [(); 2].map(|()| {
            let mut marks = layer(MARK_ROWS + 1, width, 0.0);
            row_mut(&mut marks.values, MARK_ROWS, width)[units..2 * units].fill(FIRST_UPDATE_LOGIT);
            let [from_input, from_state] =
                [dimensions, units].map(|rows| layer(rows, width, 0.5 / rows as f32));
            [from_input, from_state, marks]
        });

        let mut first = layer(2 * units, hidden, 2.0 / units as f32);
        first.values.resize((2 * units + MARK_ROWS + 1) * hidden, 0.0);
        let mut query = layer(hidden, dimensions + PLACES, 0.0);
        // The last hidden unit is the constant one.
        query.values.iter_mut().rev().take(PLACES).for_each(|bias| *bias = FIRST_COPY_LOGIT);
        let second = layer(hidden + dimensions, hidden, 0.5 / (hidden + dimensions) as f32);
        let mut output = layer(hidden + dimensions, dimensions, 0.0);
        let from_copied = output.values[hidden * dimensions..].iter_mut();
        from_copied.step_by(dimensions + 1).for_each(|weight| *weight = FIRST_COPY_GAIN);
        let words = vec![0.0; (SPECIAL_ROWS + words) * dimensions];
        Self { readers, head: [first, query, second, output], words }
    }

    pub fn sections(&self) -> Vec<Section<'static>> {
        let [first, query, second, output] = &self.head;
        let mut sections = vec![
            Section::bytes(network::VERSION, recurrent::VERSION.to_le_bytes().to_vec()),
            Section::table(WORDS, Encoding::I4, &self.words, output.columns),
        ];
        let mut add = |tag, values: &[f32], columns| {
            sections.push(Section::table(tag, Encoding::I8, values, columns))
        };
        for (tag, [from_input, from_state, marks]) in READERS.into_iter().zip(&self.readers) {
            let parts =
                [&from_input.values[..], &from_state.values, &marks.with_bias_in(MARK_ROWS)];
            add(tag, &parts.concat(), marks.columns);
        }
        // A slot takes one row of each half of the marks, so one half carries the bias.
        add(FIRST, &first.with_bias_in(MARK_ROWS / 2), first.columns);
        for (tag, layer) in [(QUERY, query), (SECOND, second), (OUTPUT, output)] {
            add(tag, &layer.values, layer.columns);
        }
        sections
    }
}
