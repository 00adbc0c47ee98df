//! The network's sizes, and its weights as one flat vector.

use bytemuck::bytes_of;
use wug_core::internal::bag_weight;
use wug_core::internal::encoder::Readout;
use wug_core::internal::encoder::layout::{
    self, ADJACENT, BIAS_ROWS, BIAS_WIDTH, CUES, POOLS, SPECIAL_ROWS,
};
use wug_core::internal::format::Tag;
use wug_core::{Encoding, Random, Token};
use wug_runtime::Space;
use wug_runtime::internal::Section;

use super::readout::Fitted;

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

/// Where the cues start in `attention`.
pub(super) const CUES_AT: usize = 1 + BIAS_ROWS * BIAS_WIDTH;

/// Where a bias row starts in `attention`.
pub(super) const fn bias_at(row: usize) -> usize {
    1 + row * BIAS_WIDTH
}

impl Parts<()> {
    pub const NAMES: [&str; 7] =
        ["words", "local", "first", "second", "output", "copy", "attention"];
}

impl<T> Parts<T> {
    pub fn into_array(self) -> [T; 7] {
        [self.words, self.local, self.first, self.second, self.output, self.copy, self.attention]
    }

    fn from_array([words, local, first, second, output, copy, attention]: [T; 7]) -> Self {
        Self { words, local, first, second, output, copy, attention }
    }
}

impl Size {
    /// The widest network that is chosen without being asked for.
    pub const MOST_UNITS: usize = 384;

    /// The sections that hold the parts, but for `attention`.
    pub const TABLES: [Tag; 6] =
        [layout::WORDS, layout::LOCAL, layout::FIRST, layout::SECOND, layout::OUTPUT, layout::COPY];

    const ENCODINGS: [Encoding; 6] =
        [Encoding::I4, Encoding::I8, Encoding::I8, Encoding::I8, Encoding::I8, Encoding::I8];

    /// The network of this many units for a space of `words` words.
    pub fn with_units(units: usize, dimensions: usize, words: usize) -> Self {
        let local = (units / 6).min(dimensions).next_multiple_of(8);
        Self { dimensions, units, local, words: (units * units / 32).min(words) }
    }

    /// The first layer's inputs.
    pub(super) fn features(self) -> usize {
        POOLS * self.dimensions + ADJACENT.len() * self.local + 1
    }

    /// Each part's rows and columns.
    pub(super) fn shapes(self) -> Parts<(usize, usize)> {
        let Self { dimensions, units, local, words } = self;
        Parts {
            words: (SPECIAL_ROWS + words, dimensions),
            local: (dimensions, local),
            first: (self.features(), units),
            second: (units, units),
            output: (units, 2 * dimensions),
            copy: (dimensions, dimensions),
            attention: (1, CUES_AT + CUES * dimensions),
        }
    }

    pub(super) fn weights(self) -> usize {
        self.shapes().into_array().iter().map(|(rows, columns)| rows * columns).sum()
    }

    pub(super) fn split(self, mut all: &[f32]) -> Parts<&[f32]> {
        let take = |(rows, columns)| all.split_off(..rows * columns).unwrap_or_default();
        Parts::from_array(self.shapes().into_array().map(take))
    }

    pub(super) fn split_mut(self, mut all: &mut [f32]) -> Parts<&mut [f32]> {
        let take = |(rows, columns)| all.split_off_mut(..rows * columns).unwrap_or_default();
        Parts::from_array(self.shapes().into_array().map(take))
    }

    /// Weights under which the network starts as a plain sum of its context.
    pub(super) fn initial_weights(self, random: &mut Random) -> Vec<f32> {
        let mut weights = vec![0.0; self.weights()];
        let parts = self.split_mut(&mut weights);
        let layers = [
            (parts.local, self.dimensions),
            (parts.first, self.features()),
            (parts.second, self.units),
        ];
        for (layer, inputs) in layers {
            let spread = (12.0 / inputs as f32).sqrt();
            layer.fill_with(|| (random.unit() - 0.5) * spread);
        }
        parts.copy.iter_mut().step_by(self.dimensions + 1).for_each(|weight| *weight = 0.5);
        // One pool starts on the whole sentence, one on the words before, one on the words after.
        for offset in 1..=layout::REACH as isize {
            for (pool, side) in [(1, -1), (2, 1)] {
                parts.attention[bias_at(layout::place_row(side * offset)) + pool] =
                    1.0 + 3.0 / (offset as f32).sqrt();
            }
        }
        weights
    }

    /// Initial weights that copy common words as little as `bag` does, which a small corpus would
    /// not teach.
    pub(super) fn bag_weights(self, space: &Space, random: &mut Random) -> Vec<f32> {
        let (view, mut weights) = (space.view(), self.initial_weights(random));
        let attention = self.split_mut(&mut weights).attention;
        for row in 0..view.words() as u32 {
            let band = layout::band_row(view, &Token::known(row));
            attention[bias_at(band) + POOLS] = bag_weight(view.frequency(row)).ln();
        }
        weights
    }

    /// The bytes of each of the network's sections.
    pub fn section_bytes(self) -> impl Iterator<Item = u64> {
        let tables = Self::ENCODINGS.into_iter().zip(self.shapes().into_array());
        let floats = [
            self.shapes().attention.1 * size_of::<f32>(),
            size_of::<Readout>() + (self.dimensions + 1) * size_of::<f32>(),
        ];
        tables
            .map(|(encoding, (rows, columns))| encoding.table_bytes(rows, columns))
            .chain(floats.map(|bytes| bytes as u64))
    }

    pub(super) fn sections(
        self,
        weights: &[f32],
        Fitted { readout, prior, lean }: &Fitted,
    ) -> Vec<Section<'static>> {
        let (parts, shapes) = (self.split(weights).into_array(), self.shapes().into_array());
        let table = |at: usize| {
            Section::table(Self::TABLES[at], Self::ENCODINGS[at], parts[at], shapes[at].1)
        };
        let attention = bytemuck::cast_slice(self.split(weights).attention).to_vec();
        let readout = [bytes_of(readout), bytemuck::cast_slice(prior), bytes_of(lean)].concat();
        let floats = [(layout::ATTENTION, attention), (layout::READOUT, readout)];
        (0..Self::TABLES.len())
            .map(table)
            .chain(floats.map(|(tag, bytes)| Section::bytes(tag, bytes)))
            .collect()
    }
}
