//! An LSTM over whole batches, forward and backward.

use std::cmp::Reverse;
use std::ops::Range;

use wug_core::kernel::Isa;

use super::gates::{self, GATES};
use crate::language_model::linear::{Linear, row_span, span, transpose};
use crate::matrix::Matrix;

/// Sequences laid out step by step, longest first, so that each step is one run of rows.
pub struct Packing {
    /// The rows of each step.
    steps: Vec<Range<usize>>,
    /// Each sequence's place within a step.
    lanes: Vec<usize>,
    /// The word in each row.
    pub words: Vec<u32>,
}

impl Packing {
    pub fn new(sequences: &[Vec<u32>]) -> Self {
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        order.sort_by_key(|&sequence| Reverse(sequences[sequence].len()));
        let mut lanes = vec![0; order.len()];
        order.iter().enumerate().for_each(|(lane, &sequence)| lanes[sequence] = lane);
        let mut steps = Vec::new();
        let mut words = Vec::new();
        for step in 0..sequences.iter().map(Vec::len).max().unwrap_or(0) {
            let start = words.len();
            words.extend(order.iter().map_while(|&sequence| sequences[sequence].get(step)));
            steps.push(start..words.len());
        }
        Self { steps, lanes, words }
    }

    pub fn row(&self, sequence: usize, step: usize) -> usize {
        self.steps[step].start + self.lanes[sequence]
    }

    /// The rows that those of `step` follow on from.
    fn before(&self, step: usize) -> Option<Range<usize>> {
        let start = self.steps[step.checked_sub(1)?].start;
        Some(start..start + self.steps[step].len())
    }
}

#[derive(Clone)]
pub struct Lstm {
    /// From a word's vector to the gates.
    pub input: Linear,
    /// From the last state to the gates.
    pub recurrent: Vec<f32>,
}

/// What an LSTM computed for each row of a [`Packing`].
pub(super) struct Trace {
    inputs: Vec<f32>,
    gates: Vec<f32>,
    cells: Vec<f32>,
    pub states: Vec<f32>,
}

impl Lstm {
    pub fn zeros(inputs: usize, width: usize) -> Self {
        let input = Linear::zeros(inputs, GATES * width);
        Self { input, recurrent: vec![0.0; GATES * width * width] }
    }

    pub fn width(&self) -> usize {
        self.input.bias.len() / GATES
    }

    pub fn forget_bias(&mut self) -> &mut [f32] {
        let width = self.width();
        &mut self.input.bias[row_span(1, width)]
    }

    pub(super) fn forward(&self, packing: &Packing, inputs: Vec<f32>) -> Trace {
        let width = self.width();
        let isa = Isa::best();
        let recurrent = Matrix::new(&self.recurrent, GATES * width);
        let empty = vec![0.0; width];
        let mut gates = self.input.forward(&inputs);
        let [mut cells, mut states] = [(); 2].map(|()| vec![0.0; packing.words.len() * width]);
        for (step, rows) in packing.steps.iter().enumerate() {
            let before = packing.before(step);
            if let Some(before) = before.clone() {
                let gates = &mut gates[span(rows.clone(), GATES * width)];
                Matrix::new(&states[span(before, width)], width).multiply(recurrent, gates, true);
            }
            let (earlier, cells) = cells.split_at_mut(rows.start * width);
            for (lane, row) in rows.clone().enumerate() {
                let last = before.as_ref().map(|before| row_span(before.start + lane, width));
                isa.run(gates::Forward {
                    gates: &mut gates[row_span(row, GATES * width)],
                    last_cell: last.map_or(&empty, |last| &earlier[last]),
                    cell: &mut cells[row_span(lane, width)],
                    state: &mut states[row_span(row, width)],
                });
            }
        }
        Trace { inputs, gates, cells, states }
    }

    /// From the gradient of the states, those of the LSTM and of its inputs.
    pub(super) fn backward(
        &self,
        packing: &Packing,
        trace: Trace,
        mut gradient: Vec<f32>,
    ) -> (Self, Vec<f32>) {
        let Trace { inputs, mut gates, cells, states } = trace;
        let width = self.width();
        let isa = Isa::best();
        // Transposed once, or each step's small product would gather it again.
        let transposed = transpose(&self.recurrent, GATES * width);
        let mut carried = vec![0.0; packing.lanes.len() * width];
        let empty = vec![0.0; width];
        for (step, rows) in packing.steps.iter().enumerate().rev() {
            let before = packing.before(step);
            for (lane, row) in rows.clone().enumerate() {
                let last = before.as_ref().map(|before| row_span(before.start + lane, width));
                isa.run(gates::Backward {
                    gates: &mut gates[row_span(row, GATES * width)],
                    last_cell: last.map_or(&empty, |last| &cells[last]),
                    cell: &cells[row_span(row, width)],
                    state_gradient: &gradient[row_span(row, width)],
                    cell_gradient: &mut carried[row_span(lane, width)],
                });
            }
            if let Some(before) = before {
                Matrix::new(&gates[span(rows.clone(), GATES * width)], GATES * width).multiply(
                    Matrix::new(&transposed, width),
                    &mut gradient[span(before, width)],
                    true,
                );
            }
        }
        let mut last_states = gradient;
        last_states.clear();
        for before in (0..packing.steps.len()).filter_map(|step| packing.before(step)) {
            last_states.extend_from_slice(&states[span(before, width)]);
        }
        let later_gates = &gates[gates.len() - GATES * last_states.len()..];
        let recurrent = Matrix::new(&last_states, width)
            .transposed()
            .times(Matrix::new(later_gates, GATES * width));
        let (input, input_gradient) = self.input.backward(&inputs, &gates);
        (Self { input, recurrent }, input_gradient)
    }
}
