//! The network's sizes, and its weights as one flat vector.

use bytemuck::cast_slice;
use wug_core::network::input::{REACH, SPECIAL_ROWS, WORDS, place_row};
use wug_core::network::pooling::layout::{self, ADJACENT, BIAS_ROWS, BIAS_WIDTH, CUES, POOLS};
use wug_core::space::bag_weight;
use wug_core::space::format::Tag;
use wug_core::{Encoding, Learner, Method, NoLexicon, Options, Random, Token};
use wug_runtime::space::{Section, decoded};
use wug_runtime::{Result, Space, require};

use crate::fit::encoder::FittedReadout;

/// How the parts are stored, in order, but for `attention`, which is plain floats.
const TABLES: [(Tag, Encoding); Parts::COUNT - 1] = [
    (WORDS, Encoding::I4),
    (layout::LOCAL, Encoding::I8),
    (layout::FIRST, Encoding::I8),
    (layout::SECOND, Encoding::I8),
    (layout::OUTPUT, Encoding::I8),
    (layout::COPY, Encoding::I8),
];

/// Where the query's share of the first pool is in `attention`, and where the cues start.
pub(super) const POOL_SHARE_AT: usize = 0;
pub(super) const CUES_AT: usize = bias_at(BIAS_ROWS);

/// Where a bias row starts in `attention`.
pub(super) const fn bias_at(row: usize) -> usize {
    1 + row * BIAS_WIDTH
}

/// Something for each of the network's parts.
pub(super) struct Parts<T> {
    pub words: T,
    pub local: T,
    pub first: T,
    pub second: T,
    pub output: T,
    pub copy: T,
    /// The query's share of the first pool, the biases, then the cues.
    pub attention: T,
}

impl Parts<bool> {
    pub const COUNT: usize = 7;

    /// Whether each part is among `names`.
    pub fn named(names: &[String]) -> Result<Self> {
        let all = ["words", "local", "first", "second", "output", "copy", "attention"];
        for name in names {
            require!(
                all.contains(&&**name),
                BadOption,
                "no part \"{name}\": the parts are {}",
                all.join(", ")
            );
        }
        Ok(Self::from_array(all.map(|part| names.iter().any(|name| name == part))))
    }
}

impl<T> Parts<T> {
    pub fn into_array(self) -> [T; Parts::COUNT] {
        [self.words, self.local, self.first, self.second, self.output, self.copy, self.attention]
    }

    fn from_array(parts: [T; Parts::COUNT]) -> Self {
        let [words, local, first, second, output, copy, attention] = parts;
        Self { words, local, first, second, output, copy, attention }
    }
}

#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    columns: usize,
}

impl Shape {
    fn weights(self) -> usize {
        self.rows * self.columns
    }
}

/// How large a network is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub dimensions: usize,
    /// In each hidden layer.
    pub units: usize,
    /// The width that an adjacent word is narrowed to.
    pub local: usize,
    /// The commonest words, which get a learned row.
    pub words: usize,
}

impl Size {
    /// The network of this many units for a space of `words` words.
    pub fn with_units(units: usize, dimensions: usize, words: usize) -> Self {
        let local = (units / 6).min(dimensions).next_multiple_of(8);
        Self { dimensions, units, local, words: (units * units / 32).min(words) }
    }

    /// The size of the pooling network that `space` has, if it has one.
    pub fn of(space: &Space) -> Option<Self> {
        let view = space.view();
        // A learner checks that the tables fit each other.
        Learner::new(view, &NoLexicon, Options::new(Method::Wug)).ok()?;
        Some(Self {
            dimensions: view.dimensions(),
            units: view.tagged_table(layout::FIRST)?.dimensions(),
            local: view.tagged_table(layout::LOCAL)?.dimensions(),
            words: view.tagged_table(WORDS)?.rows().checked_sub(SPECIAL_ROWS)?,
        })
    }

    /// The first layer's inputs.
    pub(super) fn features(self) -> usize {
        POOLS * self.dimensions + ADJACENT.len() * self.local + 1
    }

    fn shapes(self) -> Parts<Shape> {
        let Self { dimensions, units, local, words } = self;
        Parts {
            words: Shape { rows: SPECIAL_ROWS + words, columns: dimensions },
            local: Shape { rows: dimensions, columns: local },
            first: Shape { rows: self.features(), columns: units },
            second: Shape { rows: units, columns: units },
            output: Shape { rows: units, columns: 2 * dimensions },
            copy: Shape { rows: dimensions, columns: dimensions },
            attention: Shape { rows: 1, columns: CUES_AT + CUES * dimensions },
        }
    }

    pub(super) fn weights(self) -> usize {
        self.shapes().into_array().map(Shape::weights).iter().sum()
    }

    pub(super) fn split(self, mut all: &[f32]) -> Parts<&[f32]> {
        let take = |shape: Shape| all.split_off(..shape.weights()).unwrap_or_default();
        Parts::from_array(self.shapes().into_array().map(take))
    }

    pub(super) fn split_mut(self, mut all: &mut [f32]) -> Parts<&mut [f32]> {
        let take = |shape: Shape| all.split_off_mut(..shape.weights()).unwrap_or_default();
        Parts::from_array(self.shapes().into_array().map(take))
    }

    /// Weights under which the network starts as a plain sum of its context.
    pub(super) fn initial_weights(self, random: &mut Random) -> Vec<f32> {
        let mut weights = vec![0.0; self.weights()];
        let parts = self.split_mut(&mut weights);
        let mut randomise = |layer: &mut [f32], inputs: usize| {
            let spread = (12.0 / inputs as f32).sqrt();
            layer.fill_with(|| (random.unit() - 0.5) * spread);
        };
        randomise(parts.local, self.dimensions);
        randomise(parts.first, self.features());
        randomise(parts.second, self.units);
        parts.copy.iter_mut().step_by(self.dimensions + 1).for_each(|weight| *weight = 0.5);

        // One pool starts on the whole sentence, one on the words before, one on the words after.
        for distance in 1..=REACH as isize {
            let bias = 1.0 + 3.0 / (distance as f32).sqrt();
            parts.attention[bias_at(place_row(-distance)) + 1] = bias;
            parts.attention[bias_at(place_row(distance)) + 2] = bias;
        }
        weights
    }

    /// Initial weights that copy common words as little as `bag` does, which a small corpus would
    /// not teach.
    pub(super) fn bag_weights(self, space: &Space, random: &mut Random) -> Vec<f32> {
        let view = space.view();
        let mut weights = self.initial_weights(random);
        let attention = self.split_mut(&mut weights).attention;
        for row in 0..view.words() as u32 {
            let band = layout::band_row(view, &Token::known(row));
            attention[bias_at(band) + POOLS] = bag_weight(view.frequency(row)).ln();
        }
        weights
    }

    /// The bytes of each section that the network and its readout take.
    pub fn section_bytes(self) -> impl Iterator<Item = u64> {
        let table_bytes = |((_, encoding), shape): ((Tag, Encoding), Shape)| {
            encoding.table_bytes(shape.rows, shape.columns)
        };
        let tables = TABLES.into_iter().zip(self.shapes().into_array()).map(table_bytes);
        let attention = (self.shapes().attention.weights() * size_of::<f32>()) as u64;
        tables.chain([attention, FittedReadout::section_bytes(self.dimensions)])
    }

    /// The sections that hold the network.
    pub(super) fn sections(self, weights: &[f32]) -> Vec<Section<'static>> {
        let parts = self.split(weights).into_array().into_iter().zip(self.shapes().into_array());
        let mut sections = Vec::new();
        for ((tag, encoding), (part, shape)) in TABLES.into_iter().zip(parts) {
            sections.push(Section::table(tag, encoding, part, shape.columns));
        }
        let attention: Vec<u8> = cast_slice(self.split(weights).attention).to_vec();
        sections.push(Section::bytes(layout::ATTENTION, attention));
        sections
    }

    /// The weights of a space that has a pooling network, as they are stored.
    pub(super) fn stored_weights(space: &Space) -> Vec<f32> {
        let view = space.view();
        let tables = TABLES.iter().filter_map(|&(tag, _)| view.tagged_table(tag));
        let attention = cast_slice(view.section(layout::ATTENTION).unwrap_or_default());
        tables.flat_map(|table| decoded(&table)).chain(attention.iter().copied()).collect()
    }
}
