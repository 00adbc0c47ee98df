//! The inputs of a shard's words. Each distinct word is read, and multiplied, once.

use foldhash::HashMap;
use wug_core::Token;
use wug_core::kernel::{add_scaled, scale};
use wug_core::network::input::{centred_direction, input_length, word_row};
use wug_core::space::bag_weight;
use wug_runtime::Space;
use wug_runtime::matrix::row;

use super::rows::Rows;
use super::text::{Example, Word};
use crate::fit::training::RowGradients;

#[derive(Default)]
pub(super) struct Inputs {
    dimensions: usize,
    /// For each distinct word, its row of the space.
    pub words: Vec<Option<u32>>,
    directions: Vec<f32>,
    /// For each, its input.
    pub values: Vec<f32>,
    /// For each, the most of it that can be copied.
    pub copy_weights: Vec<f32>,
    /// For each example, which of the distinct words stands at each place.
    pub sentences: Vec<Vec<usize>>,
}

/// A word's row of the learned table, which may stop short of it.
fn learned_row(word: Option<u32>) -> usize {
    word_row(&word.map_or(Token::UNKNOWN, Token::known))
}

impl Inputs {
    pub fn new(space: &Space, rows: &Rows, learned: &[f32], examples: &[Example]) -> Self {
        let dimensions = rows.dimensions;
        let mut inputs = Self { dimensions, ..Self::default() };
        let mut seen = HashMap::default();
        for example in examples {
            let index = |word: &Word| {
                *seen.entry(word.row).or_insert_with(|| {
                    inputs.words.push(word.row);
                    inputs.words.len() - 1
                })
            };
            inputs.sentences.push(example.words.iter().map(index).collect());
        }

        inputs.directions = vec![0.0; inputs.words.len() * dimensions];
        for (&word, direction) in inputs.words.iter().zip(inputs.directions.chunks_mut(dimensions))
        {
            match word {
                Some(row) if rows.are_trained => rows.read_direction(row, direction),
                Some(row) => centred_direction(space.view(), row, direction),
                None => {}
            }
            let copy_weight = word.map_or(0.0, |row| bag_weight(space.view().frequency(row)));
            inputs.copy_weights.push(copy_weight);
        }
        inputs.values = inputs.directions.clone();
        for (&word, input) in inputs.words.iter().zip(inputs.values.chunks_mut(dimensions)) {
            scale(input, input_length(dimensions));
            add_scaled(
                input,
                1.0,
                learned.get(learned_row(word) * dimensions..).unwrap_or_default(),
            );
        }
        inputs
    }

    pub fn input(&self, index: usize) -> &[f32] {
        row(&self.values, index, self.dimensions)
    }

    /// Takes the inputs' gradient back to the first so many rows of the learned table.
    pub fn add_learned_gradients(&self, at_inputs: &[f32], count: usize, to: &mut RowGradients) {
        for (&word, at_input) in self.words.iter().zip(at_inputs.chunks(self.dimensions)) {
            if learned_row(word) < count {
                add_scaled(to.row_mut(learned_row(word) as u32), 1.0, at_input);
            }
        }
    }

    /// The same for the words' own `rows`.
    pub fn add_row_gradients(&self, at_inputs: &mut [f32], rows: &Rows, to: &mut RowGradients) {
        scale(at_inputs, input_length(self.dimensions));
        for (at, word) in self.words.iter().enumerate() {
            let Some(index) = *word else { continue };
            let direction = row(&self.directions, at, self.dimensions);
            rows.add_gradient(index, direction, row(at_inputs, at, self.dimensions), to);
        }
    }
}
