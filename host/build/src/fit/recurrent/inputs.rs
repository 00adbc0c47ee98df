//! The inputs of a shard's words. Each distinct word is read, and multiplied, once.

use foldhash::HashMap;
use wug_core::Token;
use wug_core::internal::encoder::input::{centred_direction, input_length, word_row};
use wug_core::internal::{add_scaled, bag_weight, scale};
use wug_runtime::Space;
use wug_runtime::matrix::row;

use super::example::{Example, Word};

#[derive(Default)]
pub(super) struct Inputs {
    dimensions: usize,
    /// For each distinct word, its input.
    pub values: Vec<f32>,
    /// For each, its row of the learned table, which may stop short of it.
    pub word_rows: Vec<usize>,
    /// For each, the most of it that can be copied.
    pub copy_weights: Vec<f32>,
    /// For each example, which of the distinct words stands at each place.
    pub sentences: Vec<Vec<usize>>,
}

impl Inputs {
    pub fn new(space: &Space, learned: &[f32], examples: &[Example]) -> Self {
        let mut inputs = Self { dimensions: space.view().dimensions(), ..Self::default() };
        let mut seen = HashMap::default();
        for example in examples {
            let index = |word: &Word| {
                *seen.entry(word.row).or_insert_with(|| inputs.add(space, learned, word.row))
            };
            let sentence = example.words.iter().map(index).collect();
            inputs.sentences.push(sentence);
        }
        inputs
    }

    pub fn input(&self, index: usize) -> &[f32] {
        row(&self.values, index, self.dimensions)
    }

    fn add(&mut self, space: &Space, learned: &[f32], known: Option<u32>) -> usize {
        let start = self.values.len();
        self.values.resize(start + self.dimensions, 0.0);
        let input = &mut self.values[start..];
        if let Some(row) = known {
            centred_direction(space.view(), row, input);
            scale(input, input_length(self.dimensions));
        }
        let word_row = word_row(&known.map_or(Token::UNKNOWN, Token::known));
        add_scaled(input, 1.0, learned.get(word_row * self.dimensions..).unwrap_or_default());

        self.word_rows.push(word_row);
        self.copy_weights.push(known.map_or(0.0, |row| bag_weight(space.view().frequency(row))));
        self.word_rows.len() - 1
    }
}
