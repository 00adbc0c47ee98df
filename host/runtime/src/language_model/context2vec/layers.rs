//! The linear layer and the LSTM over whole batches, forward and backward. The gradient of a layer
//! has the layer's own type.

use std::cmp::Reverse;
use std::ops::Range;

use wug_core::kernel::{Simd, add_scaled, tanh_lanes};
use wug_core::with_simd;

use crate::language_model::activation::sigmoid;
use crate::matrix::{Matrix, row, row_mut, span};

/// A row of gates holds the input, forget and output gates and the candidate, one after another.
const GATES: usize = 4;

#[derive(Clone)]
pub struct Linear {
    /// A row for each input.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Linear {
    pub(super) fn zeros(inputs: usize, outputs: usize) -> Self {
        Self { weights: vec![0.0; inputs * outputs], bias: vec![0.0; outputs] }
    }

    pub(super) fn inputs(&self) -> usize {
        self.weights.len() / self.bias.len()
    }

    pub(super) fn forward(&self, rows: &[f32]) -> Vec<f32> {
        let mut outputs = self.bias.repeat(rows.len() / self.inputs());
        let weights = Matrix::new(&self.weights, self.bias.len());
        Matrix::new(rows, self.inputs()).multiply(weights, &mut outputs, true);
        outputs
    }

    /// From the gradient of the outputs, those of the layer and of `rows`.
    pub(super) fn backward(&self, rows: &[f32], gradient: &[f32]) -> (Self, Vec<f32>) {
        let mut bias = vec![0.0; self.bias.len()];
        gradient.chunks_exact(bias.len()).for_each(|row| add_scaled(&mut bias, 1.0, row));
        let gradient = Matrix::new(gradient, bias.len());
        let weights = Matrix::new(rows, self.inputs()).transposed().times(gradient);
        let inputs = gradient.times(Matrix::new(&self.weights, bias.len()).transposed());
        (Self { weights, bias }, inputs)
    }
}

/// Sequences laid out step by step, longest first, so that each step is one run of rows.
pub(super) struct Packing {
    /// The rows of each step, and those that they follow on from. The first follows none.
    steps: Vec<[Range<usize>; 2]>,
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
        let mut steps = Vec::<[Range<usize>; 2]>::new();
        let mut words = Vec::new();
        for step in 0..sequences.iter().map(Vec::len).max().unwrap_or(0) {
            let start = words.len();
            words.extend(order.iter().map_while(|&sequence| sequences[sequence].get(step)));
            let rows = start..words.len();
            let before = steps.last().map_or(0..0, |[last, _]| last.start..last.start + rows.len());
            steps.push([rows, before]);
        }
        Self { steps, lanes, words }
    }

    pub fn row(&self, sequence: usize, step: usize) -> usize {
        self.steps[step][0].start + self.lanes[sequence]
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
    pub packing: Packing,
    inputs: Vec<f32>,
    gates: Vec<f32>,
    cells: Vec<f32>,
    pub states: Vec<f32>,
}

impl Lstm {
    pub(super) fn zeros(inputs: usize, width: usize) -> Self {
        let input = Linear::zeros(inputs, GATES * width);
        Self { input, recurrent: vec![0.0; GATES * width * width] }
    }

    pub fn forget_bias(&mut self) -> &mut [f32] {
        split(&mut self.input.bias)[1]
    }

    pub(super) fn forward(&self, packing: Packing, inputs: Vec<f32>) -> Trace {
        let width = self.input.bias.len() / GATES;
        let recurrent = Matrix::new(&self.recurrent, GATES * width);
        let mut gates = self.input.forward(&inputs);
        let [mut cells, mut states] = [(); 2].map(|()| vec![0.0; packing.words.len() * width]);
        for [rows, before] in packing.steps.iter().cloned() {
            let gates = &mut gates[span(rows.clone(), GATES * width)];
            if !before.is_empty() {
                cells.copy_within(span(before.clone(), width), rows.start * width);
                Matrix::new(&states[span(before, width)], width).multiply(recurrent, gates, true);
            }
            for (at, gates) in rows.zip(gates.chunks_exact_mut(GATES * width)) {
                step(gates, row_mut(&mut cells, at, width), row_mut(&mut states, at, width));
            }
        }
        Trace { packing, inputs, gates, cells, states }
    }

    /// From the gradient of the states, those of the LSTM and of its inputs.
    pub(super) fn backward(&self, trace: &mut Trace, mut gradient: Vec<f32>) -> (Self, Vec<f32>) {
        let Trace { packing, inputs, gates, cells, states } = trace;
        let width = self.input.bias.len() / GATES;
        // Transposed once, or each step's small product would gather it again.
        let transposed = transpose(&self.recurrent, GATES * width);
        let transposed = Matrix::new(&transposed, width);
        let mut carried = vec![0.0; packing.lanes.len() * width];
        for [rows, before] in packing.steps.iter().cloned().rev() {
            let gates = &mut gates[span(rows.clone(), GATES * width)];
            let lanes = gates.chunks_exact_mut(GATES * width).zip(carried.chunks_exact_mut(width));
            for (at, (gates, carried)) in rows.zip(lanes) {
                step_back(gates, row(cells, at, width), row(&gradient, at, width), carried);
            }
            if !before.is_empty() {
                let earlier = &mut gradient[span(before, width)];
                Matrix::new(gates, GATES * width).multiply(transposed, earlier, true);
            }
        }
        let followed = packing.steps.iter().map(|[_, before]| &states[span(before.clone(), width)]);
        let followed = Vec::from_iter(followed).concat();
        let later = Matrix::new(&gates[gates.len() - GATES * followed.len()..], GATES * width);
        let recurrent = Matrix::new(&followed, width).transposed().times(later);
        let (input, input_gradient) = self.input.backward(inputs, gates);
        (Self { input, recurrent }, input_gradient)
    }
}

fn split(gates: &mut [f32]) -> [&mut [f32]; GATES] {
    let mut parts = gates.chunks_exact_mut(gates.len() / GATES);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// Activates the gates in place, moves the cell on, and writes the state.
fn step(gates: &mut [f32], cells: &mut [f32], states: &mut [f32]) {
    sigmoid(&mut gates[..3 * cells.len()]);
    let [inputs, forgets, outputs, candidates] = split(gates);
    with_simd!(|s: S| for at in (0..cells.len()).step_by(S::LANES) {
        let candidate = tanh_lanes(s, s.read(&candidates[at..]));
        let added = s.mul(s.read(&inputs[at..]), candidate);
        let cell = s.mul_add(s.read(&forgets[at..]), s.read(&cells[at..]), added);
        s.write(&mut candidates[at..], candidate);
        s.write(&mut cells[at..], cell);
        s.write(&mut states[at..], s.mul(s.read(&outputs[at..]), tanh_lanes(s, cell)));
    });
}

/// Replaces the activated gates with the gradient of what went into them. `carried` is the gradient
/// of this step's cell on the way in, and of the last step's on the way out.
fn step_back(gates: &mut [f32], cells: &[f32], state_gradient: &[f32], carried: &mut [f32]) {
    let [inputs, forgets, outputs, candidates] = split(gates);
    with_simd!(|s: S| for at in (0..cells.len()).step_by(S::LANES) {
        let one = s.splat(1.0);
        let (input, forget) = (s.read(&inputs[at..]), s.read(&forgets[at..]));
        let (output, candidate) = (s.read(&outputs[at..]), s.read(&candidates[at..]));
        let cell = s.read(&cells[at..]);
        let squashed = tanh_lanes(s, cell);
        let shown = s.mul(s.read(&state_gradient[at..]), output);
        let of_cell =
            s.mul_add(shown, s.sub(one, s.mul(squashed, squashed)), s.read(&carried[at..]));
        // A gate's slope is itself times its complement, and each term already holds the gate once.
        let added = s.mul(input, candidate);
        s.write(&mut inputs[at..], s.mul(s.mul(of_cell, added), s.sub(one, input)));
        s.write(&mut forgets[at..], s.mul(s.mul(of_cell, s.sub(cell, added)), s.sub(one, forget)));
        s.write(&mut outputs[at..], s.mul(s.mul(shown, squashed), s.sub(one, output)));
        s.write(&mut candidates[at..], s.mul(of_cell, s.sub(input, s.mul(added, candidate))));
        s.write(&mut carried[at..], s.mul(of_cell, forget));
    });
}

fn transpose(values: &[f32], columns: usize) -> Vec<f32> {
    // A few rows at a time, so that their cache lines are used up before they are evicted.
    const BAND: usize = 8;
    let mut transposed = vec![0.0; values.len()];
    for (band, rows) in values.chunks(BAND * columns).enumerate() {
        for (column, line) in transposed.chunks_exact_mut(values.len() / columns).enumerate() {
            let values = rows[column..].iter().step_by(columns);
            line[band * BAND..].iter_mut().zip(values).for_each(|(to, from)| *to = *from);
        }
    }
    transposed
}
