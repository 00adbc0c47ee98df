//! From the two states beside each target to its evidence, and the gradient of that.

use wug_core::kernel::{add_scaled, dot};
use wug_core::network::input::{input_length, place_row};
use wug_core::network::recurrent::copy_gate;
use wug_core::network::{activate, activate_residual};
use wug_runtime::matrix::{row, row_mut};

use super::inputs::Inputs;
use super::layers::Layer;
use super::text::Example;

/// One word that one target may copy.
struct Copied {
    target: usize,
    input: usize,
    place: usize,
    gate: f32,
}

/// What a pass keeps, with a row for each target.
pub(super) struct Head {
    /// The first layer's inputs.
    beside: Vec<f32>,
    hidden: Vec<f32>,
    queries: Vec<f32>,
    copies: Vec<Copied>,
    /// The second layer's inputs: the hidden units, then the sum of the copied words.
    joined: Vec<f32>,
    /// The same with the second layer's units.
    refined: Vec<f32>,
    pub evidence: Vec<f32>,
}

impl Head {
    pub fn forward(
        [first, query, second, output]: &[Layer; 4],
        examples: &[Example],
        inputs: &Inputs,
        beside: Vec<f32>,
    ) -> Self {
        let units = first.columns;
        let width = units + output.columns;
        let mut hidden = first.forward(&beside);
        hidden.chunks_mut(units).for_each(activate);
        let queries = query.forward(&hidden);

        let mut copies = Vec::new();
        let mut joined = vec![0.0; hidden.len() / units * width];
        let slots = examples.iter().zip(&inputs.sentences).flat_map(|(example, sentence)| {
            example.targets.iter().map(move |target| (target.at, sentence))
        });
        for (target, (slot, sentence)) in slots.enumerate() {
            let (own_units, copied) = row_mut(&mut joined, target, width).split_at_mut(units);
            own_units.copy_from_slice(row(&hidden, target, units));
            for (at, &input) in sentence.iter().enumerate().filter(|&(at, _)| at != slot) {
                let place = place_row(at as isize - slot as isize);
                let gate =
                    copy_gate(row(&queries, target, query.columns), inputs.input(input), place);
                add_scaled(copied, gate * inputs.copy_weights[input], inputs.input(input));
                copies.push(Copied { target, input, place, gate });
            }
        }

        let mut refined = joined.clone();
        for (refined, sums) in
            refined.chunks_mut(width).zip(second.forward(&joined).chunks_mut(units))
        {
            activate_residual(sums, refined);
            refined[..units].copy_from_slice(sums);
        }
        Self {
            evidence: output.forward(&refined),
            beside,
            hidden,
            queries,
            copies,
            joined,
            refined,
        }
    }

    /// Takes the evidence's gradient back to the layers and the inputs, and returns that of `beside`.
    pub fn backward(
        &self,
        [first, query, second, output]: &[Layer; 4],
        inputs: &Inputs,
        at_evidence: &[f32],
        gradients: &mut [Vec<f32>],
        at_inputs: &mut [f32],
    ) -> Vec<f32> {
        let units = first.columns;
        let dimensions = output.columns;
        let width = units + dimensions;
        let mut at_joined = output.backward(&self.refined, at_evidence, &mut gradients[3]);

        // A constant unit passes nothing back, and nor does one that its rectifier shut.
        let mut at_second = Vec::with_capacity(self.hidden.len());
        for (target, passed) in at_joined.chunks(width).enumerate() {
            let sums =
                row(&self.refined, target, width).iter().zip(row(&self.hidden, target, units));
            at_second.extend(
                sums.zip(passed)
                    .map(|((sum, residual), &passed)| if sum > residual { passed } else { 0.0 }),
            );
        }
        add_scaled(
            &mut at_joined,
            1.0,
            &second.backward(&self.joined, &at_second, &mut gradients[2]),
        );

        let mut at_queries = vec![0.0; self.queries.len()];
        for &Copied { target, input, place, gate } in &self.copies {
            let at_copied = &row(&at_joined, target, width)[units..];
            let weight = gate * inputs.copy_weights[input];
            let at_logit = dot(at_copied, inputs.input(input)) * weight * (1.0 - gate);
            let at_product = at_logit / input_length(dimensions);
            let at_query = row_mut(&mut at_queries, target, query.columns);
            at_query[dimensions + place] += at_logit;
            add_scaled(at_query, at_product, inputs.input(input));
            let at_input = row_mut(at_inputs, input, dimensions);
            add_scaled(at_input, weight, at_copied);
            add_scaled(at_input, at_product, row(&self.queries, target, query.columns));
        }

        let mut at_hidden = query.backward(&self.hidden, &at_queries, &mut gradients[1]);
        for (target, gradient) in at_hidden.chunks_mut(units).enumerate() {
            add_scaled(gradient, 1.0, row(&at_joined, target, width));
            for (gradient, &unit) in gradient.iter_mut().zip(row(&self.hidden, target, units)) {
                *gradient = if unit > 0.0 { *gradient } else { 0.0 };
            }
            gradient[units - 1] = 0.0;
        }
        first.backward(&self.beside, &at_hidden, &mut gradients[0])
    }
}
