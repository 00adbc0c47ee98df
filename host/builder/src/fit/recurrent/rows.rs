//! The words' rows as the network reads and predicts them, and the space that trained ones make.

use wug_core::kernel::{add_scaled, dot, normalise, scale};
use wug_core::space::{bag_weight, format};
use wug_core::{Encoding, TableKind};
use wug_runtime::matrix::{Matrix, row};
use wug_runtime::space::{Draft, Section, Vocabulary, decoded};
use wug_runtime::{Result, Space};

use crate::axes::{principal_axes, random_turn, row_by_row, subtract_mean, unit_rows};
use crate::carry::products_map;
use crate::fit::training::RowGradients;

pub(super) struct Rows {
    pub dimensions: usize,
    /// Only a row's direction counts. Each starts at unit length.
    pub values: Vec<f32>,
    /// What training adds to each word's log prior.
    pub biases: Vec<f32>,
    pub are_trained: bool,
    /// Whether they are read as four bits will leave them, so that the network learns to do with that.
    pub are_rounded: bool,
}

impl Rows {
    /// The rows of `space`, or others to train from a `start`.
    pub fn new(space: &Space, start: Option<Vec<f32>>) -> Self {
        let meaning = space.view().meaning();
        let are_trained = start.is_some();
        let values = start.unwrap_or_else(|| decoded(&meaning));
        let dimensions = values.len() / meaning.rows();
        let values = unit_rows(values, dimensions);
        let are_rounded = are_trained && meaning.encoding() == Encoding::I4;
        Self { dimensions, values, biases: vec![0.0; meaning.rows()], are_trained, are_rounded }
    }

    pub fn read_direction(&self, index: u32, direction: &mut [f32]) {
        direction.copy_from_slice(row(&self.values, index as usize, self.dimensions));
        if self.are_rounded {
            round_to_four_bits(direction);
        }
        normalise(direction);
    }

    /// Takes the gradient of a row's `direction` back to the row. Rounding passes it straight on.
    pub fn add_gradient(
        &self,
        index: u32,
        direction: &[f32],
        at_direction: &[f32],
        gradients: &mut RowGradients,
    ) {
        let values = row(&self.values, index as usize, self.dimensions);
        let inverse_length = dot(values, values).sqrt().max(0.5).recip();
        let gradient = gradients.row_mut(index);
        add_scaled(gradient, inverse_length, at_direction);
        add_scaled(gradient, -inverse_length * dot(at_direction, direction), direction);
    }

    /// `space` with these rows as its vectors, each as long as the one that it replaces.
    pub fn into_space(self, space: &Space) -> Result<Space> {
        let view = space.view();
        let mut vectors = vec![0.0; self.values.len()];
        for (index, vector) in (0..).zip(vectors.chunks_mut(self.dimensions)) {
            self.read_direction(index, vector);
            let inverse_norm = view.inverse_norms()[index as usize];
            scale(vector, if inverse_norm > 0.0 { inverse_norm.recip() } else { 1.0 });
        }
        let table = |kind: TableKind, values: &[f32]| {
            Section::table(kind.tag(), view.meaning().encoding(), values, self.dimensions)
        };

        let mut sections = vec![table(TableKind::Meaning, &vectors)];
        if let Some(output) = view.table(TableKind::SkipGramOutput) {
            let old = decoded(&view.meaning());
            let map = products_map(&old, &vectors, view.words())?;
            let mapped = Matrix::new(&decoded(&output), view.dimensions())
                .times(Matrix::new(&map, self.dimensions));
            sections.push(table(TableKind::SkipGramOutput, &mapped));
        }
        sections.push(Section::floats(format::CENTRE, &centre(space, &vectors)));
        let cbow = [TableKind::CbowInput, TableKind::CbowOutput].map(TableKind::tag);
        sections
            .extend(cbow.iter().filter_map(|&tag| Some(Section::bytes(tag, view.section(tag)?))));

        let mut vocabulary = Vocabulary::of(space, 0..view.words() as u32);
        vocabulary.meta.parent = 0;
        // The network was trained on the rows as they are, with nothing taken from them.
        let mean = Some(vec![0.0; self.dimensions]);
        Draft { vocabulary, sections, mean, note: space.note() }.build()
    }
}

/// Where trained rows start: so many of the main axes of `tables`, side by side. A table that lacks
/// one of the words of `space` has no say in it.
pub(super) fn joined_rows(space: &Space, tables: &[Space], dimensions: usize) -> Vec<f32> {
    let words = space.view().words();
    let width = tables.iter().map(|table| table.view().dimensions()).sum();
    let mut joined = vec![0.0; words * width];
    let mut column = 0;
    for table in tables {
        let own_width = table.view().dimensions();
        let found = |row: usize| Some((row, table.vector(space.view().word(row as u32))?));
        let (rows, vectors): (Vec<usize>, Vec<_>) = (0..words).filter_map(found).unzip();
        let mut vectors = unit_rows(vectors.concat(), own_width);
        subtract_mean(&mut vectors, own_width);
        for (row, vector) in rows.into_iter().zip(vectors.chunks_mut(own_width)) {
            normalise(vector);
            joined[row * width + column..][..own_width].copy_from_slice(vector);
        }
        column += own_width;
    }

    let joined = Matrix::new(&joined, width);
    let (axes, variances) = principal_axes(&joined.transposed().times(joined), width);
    let mut axes = axes.columns(0, dimensions).into_owned();
    // Half whitened, so that the few strongest axes do not drown out the rest.
    for (mut axis, variance) in axes.column_iter_mut().zip(&variances) {
        axis /= variance.max(1e-6 * variances[0]).max(1e-12).powf(0.25);
    }
    joined.times(Matrix::new(&row_by_row(&(axes * random_turn(dimensions))), dimensions))
}

/// The mean of the words of running text, as `bag` weighs them.
fn centre(space: &Space, vectors: &[f32]) -> Vec<f32> {
    let view = space.view();
    let weight = |row| view.frequency(row) * bag_weight(view.frequency(row));
    let mut weights: Vec<f32> = (0..view.words() as u32).map(weight).collect();
    let total: f32 = weights.iter().sum();
    scale(&mut weights, total.max(f32::MIN_POSITIVE).recip());
    Matrix::new(&weights, view.words()).times(Matrix::new(vectors, vectors.len() / view.words()))
}

/// Moves each value to one of sixteen levels. The largest takes the outermost, so that a table
/// stores just these.
fn round_to_four_bits(values: &mut [f32]) {
    /// The step that suits a normal distribution best, in standard deviations (Max 1960).
    const STEP: f32 = 0.335;
    const OUTERMOST: f32 = 7.5;
    /// Adding 1.5 * 2^23 rounds to an integer.
    const ROUNDER: f32 = 12_582_912.0;

    let deviation = (dot(values, values) / values.len() as f32).sqrt();
    // Magnitudes order as their bits do, and comparisons of those vectorise.
    let largest = values.iter().fold(0, |most, value| (value.abs().to_bits() as i32).max(most));
    let step = (STEP * deviation).min(f32::from_bits(largest as u32) / OUTERMOST);
    let to_levels = step.max(f32::MIN_POSITIVE).recip();
    for value in values {
        let level = (*value * to_levels).clamp(-OUTERMOST, OUTERMOST);
        *value = step * (level - 0.5 + ROUNDER - ROUNDER + 0.5);
    }
}
