//! How large a recurrent network is, and how its weights are laid out and stored.

use wug_core::kernel::add_scaled;
use wug_core::network::input::{PLACES, SPECIAL_ROWS, WORDS};
use wug_core::network::recurrent::layout::{self, GATES, MARK_ROWS};
use wug_core::network::{self, recurrent};
use wug_core::space::format::Tag;
use wug_core::{Encoding, Random};
use wug_runtime::space::Section;

/// Before any training: the log-odds of copying a word, and how much of the copy is evidence. A
/// definition's answer needs a far larger share than other words, so the gates start nearly shut.
const FIRST_COPY_LOGIT: f32 = -2.5;
const FIRST_COPY_GAIN: f32 = 2.0;

/// Before any training, a reader keeps three quarters of its state at each word.
const FIRST_UPDATE_LOGIT: f32 = -1.0;

/// The widest network that is taken to be for a chip, and the words that it guesses among.
const CHIP_UNITS: usize = 64;
const CANDIDATES_EACH_UNIT: usize = 104;

/// The same for a chip without an FPU, on which a word costs far more.
const SLOW_CHIP_UNITS: usize = 32;
const SLOW_CANDIDATES_EACH_UNIT: usize = 44;

/// Where every row is trained, only so many words for each unit gain from an input of their own.
const WORDS_EACH_UNIT: usize = 2;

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

/// Something for each of the network's matrices.
#[derive(Clone, Copy)]
pub(super) struct Layers<T> {
    pub readers: [T; 2],
    pub first: T,
    pub query: T,
    pub second: T,
    pub output: T,
}

impl<T> Layers<T> {
    pub fn into_array(self) -> [T; 6] {
        let [forward, backward] = self.readers;
        [forward, backward, self.first, self.query, self.second, self.output]
    }

    fn from_array([forward, backward, first, query, second, output]: [T; 6]) -> Self {
        Self { readers: [forward, backward], first, query, second, output }
    }
}

/// One matrix, with a row for each input.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    tag: Tag,
    rows: usize,
    columns: usize,
    /// The last so many rows share a bias. It is one more row in training, so that a rare mark
    /// learns from every word, and is added to them when they are stored.
    biased_rows: usize,
}

impl Shape {
    fn trained_len(self) -> usize {
        (self.rows + usize::from(self.biased_rows > 0)) * self.columns
    }

    fn section(self, trained: &[f32]) -> Section<'static> {
        let (rows, bias) = trained.split_at(self.rows * self.columns);
        let mut rows = rows.to_vec();
        for row in rows.rchunks_mut(self.columns).take(self.biased_rows) {
            add_scaled(row, 1.0, bias);
        }
        Section::table(self.tag, Encoding::I8, &rows, self.columns)
    }
}

impl Size {
    /// The network of this many units for a space of `words` words.
    pub fn with_units(units: usize, dimensions: usize, words: usize) -> Self {
        Self { dimensions, units, hidden: 2 * units, words: (units * units / 5).min(words) }
    }

    /// The same network over rows that are trained.
    pub(super) fn for_trained_rows(self) -> Self {
        Self { words: self.words.min(WORDS_EACH_UNIT * self.units), ..self }
    }

    /// The same readers for rare words. Few of the words that they read are then targets, so a wider
    /// head costs little.
    pub(super) fn for_rare_words(self) -> Self {
        Self { hidden: 4 * self.units, ..self }
    }

    fn shapes(self) -> Layers<Shape> {
        let Self { dimensions, units, hidden, .. } = self;
        let plain = |tag, rows, columns| Shape { tag, rows, columns, biased_rows: 0 };
        let reader = |tag| Shape {
            biased_rows: MARK_ROWS,
            ..plain(tag, dimensions + units + MARK_ROWS, GATES * units)
        };
        Layers {
            readers: layout::READERS.map(reader),
            // A slot takes one row of each half, so one half carries the bias.
            first: Shape {
                biased_rows: MARK_ROWS / 2,
                ..plain(layout::FIRST, 2 * units + MARK_ROWS, hidden)
            },
            query: plain(layout::QUERY, hidden, self.query_width()),
            second: plain(layout::SECOND, hidden + dimensions, hidden),
            output: plain(layout::OUTPUT, hidden + dimensions, dimensions),
        }
    }

    /// The words that are scanned for guesses. A network that is small enough for a chip spends
    /// about as much on them as on reading a sentence.
    pub(super) fn candidates(self) -> usize {
        match self.units {
            ..=SLOW_CHIP_UNITS => SLOW_CANDIDATES_EACH_UNIT * self.units,
            _ if self.is_for_chip() => CANDIDATES_EACH_UNIT * self.units,
            _ => usize::MAX,
        }
    }

    pub(super) fn is_for_chip(self) -> bool {
        self.units <= CHIP_UNITS
    }

    pub(super) fn query_width(self) -> usize {
        self.dimensions + PLACES
    }

    /// The values of the learned word rows.
    pub(super) fn word_weights(self) -> usize {
        (SPECIAL_ROWS + self.words) * self.dimensions
    }

    pub(super) fn split(self, mut all: &[f32]) -> Layers<&[f32]> {
        let take = |shape: Shape| all.split_off(..shape.trained_len()).unwrap_or_default();
        Layers::from_array(self.shapes().into_array().map(take))
    }

    pub(super) fn split_mut(self, mut all: &mut [f32]) -> Layers<&mut [f32]> {
        let take = |shape: Shape| all.split_off_mut(..shape.trained_len()).unwrap_or_default();
        Layers::from_array(self.shapes().into_array().map(take))
    }

    /// Weights under which the network starts as `bag`: a weighted sum of its context.
    pub(super) fn initial_weights(self, random: &mut Random) -> Vec<f32> {
        let Self { dimensions, units, hidden, .. } = self;
        let mut weights =
            vec![0.0; self.shapes().into_array().map(Shape::trained_len).iter().sum()];
        let layers = self.split_mut(&mut weights);
        let mut scatter = |values: &mut [f32], variance: f32| {
            let spread = (12.0 * variance).sqrt();
            values.fill_with(|| (random.unit() - 0.5) * spread);
        };

        for reader in layers.readers {
            let (from_input, rest) = reader.split_at_mut(dimensions * GATES * units);
            let (from_state, marks) = rest.split_at_mut(units * GATES * units);
            scatter(from_input, 0.5 / dimensions as f32);
            scatter(from_state, 0.5 / units as f32);
            marks[MARK_ROWS * GATES * units..][units..2 * units].fill(FIRST_UPDATE_LOGIT);
        }
        scatter(&mut layers.first[..2 * units * hidden], 2.0 / units as f32);
        scatter(layers.second, 0.5 / (hidden + dimensions) as f32);
        let from_copied = &mut layers.output[hidden * dimensions..];
        from_copied.iter_mut().step_by(dimensions + 1).for_each(|weight| *weight = FIRST_COPY_GAIN);
        // The last hidden unit is the constant one.
        layers.query.iter_mut().rev().take(PLACES).for_each(|bias| *bias = FIRST_COPY_LOGIT);
        weights
    }

    /// The bytes of each of the network's sections.
    pub fn section_bytes(self) -> impl Iterator<Item = u64> {
        let words = Encoding::I4.table_bytes(SPECIAL_ROWS + self.words, self.dimensions);
        let layers = self.shapes().into_array();
        let layers = layers.map(|shape| Encoding::I8.table_bytes(shape.rows, shape.columns));
        [size_of_val(&recurrent::VERSION) as u64, words].into_iter().chain(layers)
    }

    pub(super) fn sections(self, words: &[f32], weights: &[f32]) -> Vec<Section<'static>> {
        let mut sections = vec![
            Section::bytes(network::VERSION, recurrent::VERSION.to_le_bytes().to_vec()),
            Section::table(WORDS, Encoding::I4, words, self.dimensions),
        ];
        let layers = self.shapes().into_array().into_iter().zip(self.split(weights).into_array());
        sections.extend(layers.map(|(shape, trained)| shape.section(trained)));
        sections
    }
}
