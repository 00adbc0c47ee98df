//! From the two states beside each target to its evidence, and the gradient of that.

use wug_core::kernel::{add_scaled, dot};
use wug_core::network::input::{input_length, place_row};
use wug_core::network::recurrent::copy_gate;
use wug_core::network::recurrent::layout::{MARK_ROWS, slot_rows};
use wug_core::network::{activate, activate_residual};
use wug_runtime::matrix::{Matrix, row, row_mut};

use super::example::Example;
use super::inputs::Inputs;
use super::size::{Layers, Size};

/// One word that one target may copy.
struct Copied {
    target: usize,
    input: usize,
    place: usize,
    gate: f32,
}

/// What a pass keeps, with a row for each target.
pub(super) struct Head {
    size: Size,
    states: Vec<f32>,
    /// The rows of the first layer, after the states', that each target adds.
    added_rows: Vec<[usize; 3]>,
    hidden: Vec<f32>,
    queries: Vec<f32>,
    copies: Vec<Copied>,
    copied: Vec<f32>,
    refined: Vec<f32>,
}

/// A layer's rows for the hidden units, and those for the copied words.
fn halves(layer: &[f32], size: Size) -> [Matrix<'_>; 2] {
    let columns = layer.len() / (size.hidden + size.dimensions);
    let (from_hidden, from_copied) = layer.split_at(size.hidden * columns);
    [Matrix::rough(from_hidden, columns), Matrix::rough(from_copied, columns)]
}

impl Head {
    /// `states` has both readers' for each target of `examples`, in order.
    pub fn forward(
        size: Size,
        layers: &Layers<&[f32]>,
        examples: &[Example],
        inputs: &Inputs,
        states: Vec<f32>,
    ) -> Self {
        let (from_states, rows) = layers.first.split_at(2 * size.units * size.hidden);
        let mut hidden =
            Matrix::rough(&states, 2 * size.units).times(Matrix::rough(from_states, size.hidden));
        let marks = examples.iter().flat_map(|example| {
            example.targets.iter().map(|target| slot_rows(example.words[target.at].marks))
        });
        let added_rows: Vec<_> = marks.map(|[before, after]| [before, after, MARK_ROWS]).collect();
        for (units, added) in hidden.chunks_mut(size.hidden).zip(&added_rows) {
            added.iter().for_each(|&index| add_scaled(units, 1.0, row(rows, index, size.hidden)));
            activate(units);
        }
        let queries = Matrix::rough(&hidden, size.hidden)
            .times(Matrix::rough(layers.query, size.query_width()));

        let copied = vec![0.0; added_rows.len() * size.dimensions];
        let mut head = Self {
            size,
            states,
            added_rows,
            hidden,
            queries,
            copies: vec![],
            copied,
            refined: vec![],
        };
        head.copy(examples, inputs);
        head.refined = head.through(layers.second, &head.hidden);
        let below = head.hidden.chunks(size.hidden);
        for (units, below) in head.refined.chunks_mut(size.hidden).zip(below) {
            activate_residual(units, below);
        }
        head
    }

    /// Each target's evidence.
    pub fn evidence(&self, layers: &Layers<&[f32]>) -> Vec<f32> {
        self.through(layers.output, &self.refined)
    }

    /// Takes the evidence's gradient back to the layers and the inputs, and returns the states'.
    pub fn backward(
        &self,
        layers: &Layers<&[f32]>,
        inputs: &Inputs,
        at_evidence: &[f32],
        gradients: &mut Layers<&mut [f32]>,
        input_gradients: &mut [f32],
    ) -> Vec<f32> {
        let Size { units, hidden, .. } = self.size;
        let mut at_hidden = vec![0.0; self.hidden.len()];
        let mut at_copied = vec![0.0; self.copied.len()];
        let mut below = [&mut at_hidden[..], &mut at_copied];
        self.back_through(layers.output, &self.refined, at_evidence, gradients.output, &mut below);

        // A constant unit passes nothing back, and nor does one that its rectifier shut.
        below[0].chunks_mut(hidden).for_each(|units| units[hidden - 1] = 0.0);
        let opened = self.refined.iter().zip(&self.hidden).map(|(sum, residual)| sum > residual);
        let at_second: Vec<f32> =
            opened.zip(&*below[0]).map(|(open, &passed)| if open { passed } else { 0.0 }).collect();
        self.back_through(layers.second, &self.hidden, &at_second, gradients.second, &mut below);

        let at_queries = self.back_through_copies(inputs, &at_copied, input_gradients);
        let at_queries = Matrix::rough(&at_queries, self.size.query_width());
        Matrix::rough(&self.hidden, hidden).transposed().multiply(
            at_queries,
            gradients.query,
            true,
        );
        let query = Matrix::rough(layers.query, self.size.query_width());
        at_queries.multiply(query.transposed(), &mut at_hidden, true);

        for (gradient, &unit) in at_hidden.iter_mut().zip(&self.hidden) {
            *gradient = if unit > 0.0 { *gradient } else { 0.0 };
        }
        let (from_states, rows) = gradients.first.split_at_mut(2 * units * hidden);
        for (gradient, added) in at_hidden.chunks_mut(hidden).zip(&self.added_rows) {
            gradient[hidden - 1] = 0.0;
            added.iter().for_each(|&index| add_scaled(row_mut(rows, index, hidden), 1.0, gradient));
        }
        let at_hidden = Matrix::rough(&at_hidden, hidden);
        Matrix::rough(&self.states, 2 * units).transposed().multiply(at_hidden, from_states, true);
        at_hidden.times(Matrix::rough(&layers.first[..from_states.len()], hidden).transposed())
    }

    fn copy(&mut self, examples: &[Example], inputs: &Inputs) {
        let dimensions = self.size.dimensions;
        let slots = examples.iter().zip(&inputs.sentences).flat_map(|(example, sentence)| {
            example.targets.iter().map(move |target| (target.at, sentence))
        });
        for (target, (slot, sentence)) in slots.enumerate() {
            let query = row(&self.queries, target, self.size.query_width());
            let copied = row_mut(&mut self.copied, target, dimensions);
            for (at, &input) in sentence.iter().enumerate().filter(|&(at, _)| at != slot) {
                let place = place_row(at as isize - slot as isize);
                let gate = copy_gate(query, inputs.input(input), place);
                add_scaled(copied, gate * inputs.copy_weights[input], inputs.input(input));
                self.copies.push(Copied { target, input, place, gate });
            }
        }
    }

    /// Returns the queries' gradient.
    fn back_through_copies(
        &self,
        inputs: &Inputs,
        at_copied: &[f32],
        input_gradients: &mut [f32],
    ) -> Vec<f32> {
        let dimensions = self.size.dimensions;
        let mut at_queries = vec![0.0; self.queries.len()];
        for &Copied { target, input, place, gate } in &self.copies {
            let at_copied = row(at_copied, target, dimensions);
            let weight = gate * inputs.copy_weights[input];
            let at_logit = dot(at_copied, inputs.input(input)) * weight * (1.0 - gate);
            let at_product = at_logit / input_length(dimensions);
            let at_query = row_mut(&mut at_queries, target, self.size.query_width());
            at_query[dimensions + place] += at_logit;
            add_scaled(at_query, at_product, inputs.input(input));
            let at_input = row_mut(input_gradients, input, dimensions);
            add_scaled(at_input, weight, at_copied);
            add_scaled(at_input, at_product, row(&self.queries, target, self.size.query_width()));
        }
        at_queries
    }

    /// `units` and the copied words, through a layer that takes both.
    fn through(&self, layer: &[f32], units: &[f32]) -> Vec<f32> {
        let [from_hidden, from_copied] = halves(layer, self.size);
        let mut outputs = Matrix::rough(units, self.size.hidden).times(from_hidden);
        Matrix::rough(&self.copied, self.size.dimensions).multiply(from_copied, &mut outputs, true);
        outputs
    }

    /// The reverse of [`Head::through`]. `below` are the gradients of the units and copied words.
    fn back_through(
        &self,
        layer: &[f32],
        units: &[f32],
        at_outputs: &[f32],
        gradient: &mut [f32],
        below: &mut [&mut [f32]; 2],
    ) {
        let Size { dimensions, hidden, .. } = self.size;
        let columns = layer.len() / (hidden + dimensions);
        let at_outputs = Matrix::rough(at_outputs, columns);
        let (to_hidden, to_copied) = gradient.split_at_mut(hidden * columns);
        Matrix::rough(units, hidden).transposed().multiply(at_outputs, to_hidden, true);
        Matrix::rough(&self.copied, dimensions).transposed().multiply(at_outputs, to_copied, true);
        for (weights, below) in halves(layer, self.size).into_iter().zip(below) {
            at_outputs.multiply(weights.transposed(), below, true);
        }
    }
}
