//! One direction's GRU over many sentences at once, and its gradient.

use std::ops::Range;

use wug_core::internal::add_scaled;
use wug_core::internal::encoder::recurrent::layout::{Direction, GATES, MARK_ROWS, mark_row};
use wug_core::internal::encoder::recurrent::step;
use wug_runtime::matrix::{Matrix, row, row_mut};

use super::example::Example;
use super::inputs::Inputs;
use super::size::Size;

/// A reader's matrix, in its parts.
struct Weights<T> {
    from_input: T,
    from_state: T,
    marks: T,
    bias: T,
}

impl<'a> Weights<&'a [f32]> {
    fn of(size: Size, all: &'a [f32]) -> Self {
        let width = GATES * size.units;
        let (from_input, rest) = all.split_at(size.dimensions * width);
        let (from_state, rest) = rest.split_at(size.units * width);
        let (marks, bias) = rest.split_at(MARK_ROWS * width);
        Self { from_input, from_state, marks, bias }
    }
}

impl<'a> Weights<&'a mut [f32]> {
    fn of_mut(size: Size, all: &'a mut [f32]) -> Self {
        let width = GATES * size.units;
        let (from_input, rest) = all.split_at_mut(size.dimensions * width);
        let (from_state, rest) = rest.split_at_mut(size.units * width);
        let (marks, bias) = rest.split_at_mut(MARK_ROWS * width);
        Self { from_input, from_state, marks, bias }
    }
}

/// One word as a reader meets it.
struct Cell {
    input: usize,
    mark_row: usize,
}

/// What a pass keeps. Cells lie step by step, and within a step the longest sentence comes first,
/// so that the sentences still being read are always the first rows of the step before.
#[derive(Default)]
pub(super) struct Reader {
    units: usize,
    cells: Vec<Cell>,
    steps: Vec<Range<usize>>,
    /// For each example, its row within a step.
    ranks: Vec<usize>,
    /// For each distinct word, what it gives the gates; on the way back, the gradient of that.
    projected: Vec<f32>,
    /// For each cell.
    gates: Vec<f32>,
    recalled: Vec<f32>,
    last_states: Vec<f32>,
    states: Vec<f32>,
    state_gradients: Vec<f32>,
}

/// The words that a reader passes before it comes to the place `at`.
pub(super) fn words_passed(example: &Example, at: usize, direction: Direction) -> usize {
    match direction {
        Direction::Forward => at,
        Direction::Backward => example.words.len() - 1 - at,
    }
}

impl Reader {
    /// Reads each example as far as its furthest target.
    pub fn forward(
        &mut self,
        size: Size,
        weights: &[f32],
        direction: Direction,
        examples: &[Example],
        inputs: &Inputs,
    ) {
        let weights = Weights::of(size, weights);
        let units = size.units;
        let width = GATES * units;
        self.units = units;
        self.pack(direction, examples, inputs);
        self.projected.resize(inputs.word_rows.len() * width, 0.0);
        for buffer in [&mut self.gates, &mut self.recalled] {
            buffer.resize(self.cells.len() * width, 0.0);
        }
        for buffer in [&mut self.last_states, &mut self.states, &mut self.state_gradients] {
            buffer.clear();
            buffer.resize(self.cells.len() * units, 0.0);
        }

        let from_input = Matrix::new(weights.from_input, width);
        Matrix::new(&inputs.values, size.dimensions).multiply(
            from_input,
            &mut self.projected,
            false,
        );
        self.projected.chunks_mut(width).for_each(|word| add_scaled(word, 1.0, weights.bias));

        for (number, cells) in self.steps.iter().enumerate() {
            let last_states = rows_mut(&mut self.last_states, cells, units);
            let recalled = rows_mut(&mut self.recalled, cells, width);
            if let Some(before) = number.checked_sub(1) {
                let start = self.steps[before].start * units;
                last_states.copy_from_slice(&self.states[start..][..last_states.len()]);
                let from_state = Matrix::new(weights.from_state, width);
                Matrix::new(last_states, units).multiply(from_state, recalled, false);
            } else {
                recalled.fill(0.0);
            }
            rows_mut(&mut self.states, cells, units).copy_from_slice(last_states);
            for index in cells.clone() {
                let cell = &self.cells[index];
                let gates = row_mut(&mut self.gates, index, width);
                gates.copy_from_slice(row(&self.projected, cell.input, width));
                add_scaled(gates, 1.0, row(weights.marks, cell.mark_row, width));
                let state = row_mut(&mut self.states, index, units);
                step(gates, row(&self.recalled, index, width), state);
            }
        }
    }

    /// An example's state after so many words, unless there are none and it is still zero.
    pub fn state(&self, example: usize, words: usize) -> Option<&[f32]> {
        Some(row(&self.states, self.cell(example, words)?, self.units))
    }

    /// Adds to the gradient of [`Reader::state`].
    pub fn add_state_gradient(&mut self, example: usize, words: usize, gradient: &[f32]) {
        if let Some(cell) = self.cell(example, words) {
            add_scaled(row_mut(&mut self.state_gradients, cell, self.units), 1.0, gradient);
        }
    }

    /// Takes the states' gradients back to the weights and the inputs.
    pub fn backward(
        &mut self,
        size: Size,
        weights: &[f32],
        inputs: &Inputs,
        gradients: &mut [f32],
        input_gradients: &mut [f32],
    ) {
        let weights = Weights::of(size, weights);
        let gradients = Weights::of_mut(size, gradients);
        let units = size.units;
        let width = GATES * units;
        self.projected.fill(0.0);

        for (number, cells) in self.steps.iter().enumerate().rev() {
            for index in cells.clone() {
                let gates = row_mut(&mut self.gates, index, width);
                step_back(
                    gates,
                    row_mut(&mut self.recalled, index, width),
                    row(&self.last_states, index, units),
                    row_mut(&mut self.state_gradients, index, units),
                );
                let cell = &self.cells[index];
                add_scaled(row_mut(&mut self.projected, cell.input, width), 1.0, gates);
                add_scaled(row_mut(gradients.marks, cell.mark_row, width), 1.0, gates);
            }
            let Some(before) = number.checked_sub(1) else { break };
            let (earlier, own) = self.state_gradients.split_at_mut(cells.start * units);
            let earlier = &mut earlier[self.steps[before].start * units..][..cells.len() * units];
            add_scaled(earlier, 1.0, own);
            let from_state = Matrix::new(weights.from_state, width).transposed();
            let recalled = rows_mut(&mut self.recalled, cells, width);
            Matrix::new(recalled, width).multiply(from_state, earlier, true);
        }

        let first_step = self.steps.first().map_or(0, Range::len);
        let last_states = Matrix::new(&self.last_states[first_step * units..], units);
        let recalled = Matrix::new(&self.recalled[first_step * width..], width);
        last_states.transposed().multiply(recalled, gradients.from_state, true);

        let projected = Matrix::new(&self.projected, width);
        let words = Matrix::new(&inputs.values, size.dimensions);
        words.transposed().multiply(projected, gradients.from_input, true);
        self.projected.chunks(width).for_each(|word| add_scaled(gradients.bias, 1.0, word));
        let from_input = Matrix::new(weights.from_input, width).transposed();
        projected.multiply(from_input, input_gradients, true);
    }

    fn cell(&self, example: usize, words: usize) -> Option<usize> {
        Some(self.steps[words.checked_sub(1)?].start + self.ranks[example])
    }

    fn pack(&mut self, direction: Direction, examples: &[Example], inputs: &Inputs) {
        let length = |example: &Example| {
            let passed = example.targets.iter().map(|t| words_passed(example, t.at, direction));
            passed.max().unwrap_or(0)
        };
        let lengths: Vec<usize> = examples.iter().map(length).collect();
        let mut order: Vec<usize> = (0..examples.len()).collect();
        order.sort_by_key(|&example| std::cmp::Reverse(lengths[example]));
        self.ranks.resize(examples.len(), 0);
        order.iter().enumerate().for_each(|(rank, &example)| self.ranks[example] = rank);

        self.cells.clear();
        self.steps.clear();
        for number in 0..lengths.iter().copied().max().unwrap_or(0) {
            let start = self.cells.len();
            for &example in order.iter().take_while(|&&example| lengths[example] > number) {
                // Counting from either end is its own inverse.
                let at = words_passed(&examples[example], number, direction);
                self.cells.push(Cell {
                    input: inputs.sentences[example][at],
                    mark_row: mark_row(examples[example].words[at].marks, direction),
                });
            }
            self.steps.push(start..self.cells.len());
        }
    }
}

fn rows_mut<'a>(values: &'a mut [f32], rows: &Range<usize>, width: usize) -> &'a mut [f32] {
    &mut values[rows.start * width..rows.end * width]
}

/// The reverse of [`step`]: `gates` and `recalled` become the gradients of what went into them, and
/// `gradient` the part of the new state's that passes straight to the last.
fn step_back(gates: &mut [f32], recalled: &mut [f32], last_state: &[f32], gradient: &mut [f32]) {
    let units = last_state.len();
    let (resets, rest) = gates.split_at_mut(units);
    let (updates, candidates) = rest.split_at_mut(units);
    let (to_gates, to_candidates) = recalled.split_at_mut(2 * units);
    let candidates = &mut candidates[..units];
    let to_candidates = &mut to_candidates[..units];
    let gradient = &mut gradient[..units];

    for unit in 0..units {
        let reset = resets[unit];
        let update = updates[unit];
        let candidate = candidates[unit];
        let at_candidate = gradient[unit] * update * (1.0 - candidate * candidate);
        resets[unit] = at_candidate * to_candidates[unit] * reset * (1.0 - reset);
        updates[unit] = gradient[unit] * (candidate - last_state[unit]) * update * (1.0 - update);
        candidates[unit] = at_candidate;
        to_candidates[unit] = at_candidate * reset;
        gradient[unit] *= 1.0 - update;
    }
    to_gates.copy_from_slice(&gates[..2 * units]);
}
