//! One direction's GRU over many sentences at once, and its gradient.

use std::ops::Range;

use wug_core::kernel::add_scaled;
use wug_core::network::recurrent::layout::{Direction, GATES, MARK_ROWS, mark_row};
use wug_core::network::recurrent::step;
use wug_runtime::matrix::{Factor, Matrix, row, row_mut};

use super::inputs::Inputs;
use super::layers::Layer;
use super::text::Example;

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
    /// For each cell: its gates, what the last state gave its candidates, and its own state.
    gates: Vec<f32>,
    to_candidates: Vec<f32>,
    states: Vec<f32>,
    state_gradients: Vec<f32>,
    /// For each cell of one step, what the last state gives the gates, or the gradient of that.
    recalled: Vec<f32>,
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
        [from_input, from_state, marks]: &[Layer; 3],
        direction: Direction,
        examples: &[Example],
        inputs: &Inputs,
    ) {
        let width = marks.columns;
        let units = width / GATES;
        self.units = units;
        self.pack(direction, examples, inputs);
        let cells = self.cells.len();
        self.gates.resize(cells * width, 0.0);
        self.to_candidates.resize(cells * units, 0.0);
        self.states.resize(cells * units, 0.0);
        self.state_gradients.clear();
        self.state_gradients.resize(cells * units, 0.0);
        self.recalled.clear();
        self.recalled.resize(examples.len() * width, 0.0);

        self.projected = from_input.forward(&inputs.values);
        self.projected
            .chunks_mut(width)
            .for_each(|word| add_scaled(word, 1.0, marks.row(MARK_ROWS)));

        let from_state = Factor::new(from_state.matrix());
        for (number, cells) in self.steps.iter().enumerate() {
            let recalled = &mut self.recalled[..cells.len() * width];
            let (earlier, states) = self.states.split_at_mut(cells.start * units);
            let states = &mut states[..cells.len() * units];
            if let Some(before) = number.checked_sub(1) {
                states
                    .copy_from_slice(&earlier[self.steps[before].start * units..][..states.len()]);
                from_state.multiply(Matrix::rough(states, units), recalled, false);
            } else {
                states.fill(0.0);
            }
            let each = recalled.chunks(width).zip(states.chunks_mut(units));
            for (index, (recalled, state)) in cells.clone().zip(each) {
                let cell = &self.cells[index];
                let gates = row_mut(&mut self.gates, index, width);
                gates.copy_from_slice(row(&self.projected, cell.input, width));
                add_scaled(gates, 1.0, marks.row(cell.mark_row));
                step(gates, recalled, state);
                row_mut(&mut self.to_candidates, index, units)
                    .copy_from_slice(&recalled[2 * units..]);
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
        [from_input, from_state, marks]: &[Layer; 3],
        inputs: &Inputs,
        gradients: &mut [Vec<f32>],
        at_inputs: &mut [f32],
    ) {
        let units = self.units;
        let width = marks.columns;
        self.projected.fill(0.0);

        let unread = vec![0.0; self.ranks.len() * units];
        let from_state = Factor::new(from_state.matrix().transposed());
        for (number, cells) in self.steps.iter().enumerate().rev() {
            let before = number.checked_sub(1).map(|before| self.steps[before].start * units);
            let last_states = before.map_or(&unread[..], |start| &self.states[start..]);
            let last_states = &last_states[..cells.len() * units];
            let recalled = &mut self.recalled[..cells.len() * width];
            let each = recalled.chunks_mut(width).zip(last_states.chunks(units));
            for (index, (recalled, last_state)) in cells.clone().zip(each) {
                let gates = row_mut(&mut self.gates, index, width);
                recalled[2 * units..].copy_from_slice(row(&self.to_candidates, index, units));
                let gradient = row_mut(&mut self.state_gradients, index, units);
                step_back(gates, recalled, last_state, gradient);
                let cell = &self.cells[index];
                add_scaled(row_mut(&mut self.projected, cell.input, width), 1.0, gates);
                add_scaled(row_mut(&mut gradients[2], cell.mark_row, width), 1.0, gates);
            }

            let Some(before) = before else { break };
            let (earlier, own) = self.state_gradients.split_at_mut(cells.start * units);
            let earlier = &mut earlier[before..][..cells.len() * units];
            add_scaled(earlier, 1.0, own);
            let recalled = Matrix::rough(recalled, width);
            from_state.multiply(recalled, earlier, true);
            let last_states = Matrix::rough(last_states, units).transposed();
            last_states.multiply(recalled, &mut gradients[1], true);
        }

        let at_bias = row_mut(&mut gradients[2], MARK_ROWS, width);
        self.projected.chunks(width).for_each(|word| add_scaled(at_bias, 1.0, word));
        add_scaled(
            at_inputs,
            1.0,
            &from_input.backward(&inputs.values, &self.projected, &mut gradients[0]),
        );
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
