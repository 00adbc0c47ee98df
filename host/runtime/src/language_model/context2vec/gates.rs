//! One step of one LSTM, between its matrix products.
//!
//! A row of gates holds the input, forget and output gates and the candidate, one after another.

use wug_core::kernel::{Job, Simd};

use crate::language_model::activation::{sigmoid_lanes, tanh_lanes};

pub(super) const GATES: usize = 4;

fn split(gates: &mut [f32]) -> [&mut [f32]; GATES] {
    let (first, second) = gates.split_at_mut(gates.len() / 2);
    let (input, forget) = first.split_at_mut(first.len() / 2);
    let (output, candidate) = second.split_at_mut(second.len() / 2);
    [input, forget, output, candidate]
}

/// Activates the gates in place, and writes the new cell and state.
pub(super) struct Forward<'a> {
    pub gates: &'a mut [f32],
    pub last_cell: &'a [f32],
    pub cell: &'a mut [f32],
    pub state: &'a mut [f32],
}

impl Job for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let [inputs, forgets, outputs, candidates] = split(self.gates);
        for at in (0..self.cell.len()).step_by(S::LANES) {
            let input = sigmoid_lanes(s, s.read(&inputs[at..]));
            let forget = sigmoid_lanes(s, s.read(&forgets[at..]));
            let output = sigmoid_lanes(s, s.read(&outputs[at..]));
            let candidate = tanh_lanes(s, s.read(&candidates[at..]));
            let cell = s.mul_add(forget, s.read(&self.last_cell[at..]), s.mul(input, candidate));
            s.write(&mut inputs[at..], input);
            s.write(&mut forgets[at..], forget);
            s.write(&mut outputs[at..], output);
            s.write(&mut candidates[at..], candidate);
            s.write(&mut self.cell[at..], cell);
            s.write(&mut self.state[at..], s.mul(output, tanh_lanes(s, cell)));
        }
    }
}

/// Replaces the activated gates with the gradient of what went into them.
pub(super) struct Backward<'a> {
    pub gates: &'a mut [f32],
    pub last_cell: &'a [f32],
    pub cell: &'a [f32],
    pub state_gradient: &'a [f32],
    /// That of this step's cell on the way in, and of the last step's on the way out.
    pub cell_gradient: &'a mut [f32],
}

#[inline(always)]
fn through_sigmoid<S: Simd>(s: S, value: S::V, gradient: S::V) -> S::V {
    s.mul(gradient, s.sub(value, s.mul(value, value)))
}

#[inline(always)]
fn through_tanh<S: Simd>(s: S, value: S::V, gradient: S::V) -> S::V {
    s.mul(gradient, s.sub(s.splat(1.0), s.mul(value, value)))
}

impl Job for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let [inputs, forgets, outputs, candidates] = split(self.gates);
        for at in (0..self.cell.len()).step_by(S::LANES) {
            let input = s.read(&inputs[at..]);
            let forget = s.read(&forgets[at..]);
            let output = s.read(&outputs[at..]);
            let candidate = s.read(&candidates[at..]);
            let squashed = tanh_lanes(s, s.read(&self.cell[at..]));
            let from_state = s.read(&self.state_gradient[at..]);
            let from_cell = s.add(
                s.read(&self.cell_gradient[at..]),
                through_tanh(s, squashed, s.mul(from_state, output)),
            );
            let last_cell = s.read(&self.last_cell[at..]);
            s.write(&mut inputs[at..], through_sigmoid(s, input, s.mul(from_cell, candidate)));
            s.write(&mut forgets[at..], through_sigmoid(s, forget, s.mul(from_cell, last_cell)));
            s.write(&mut outputs[at..], through_sigmoid(s, output, s.mul(from_state, squashed)));
            s.write(&mut candidates[at..], through_tanh(s, candidate, s.mul(from_cell, input)));
            s.write(&mut self.cell_gradient[at..], s.mul(from_cell, forget));
        }
    }
}
