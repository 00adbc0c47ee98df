//! From the gradient of the evidence to that of the weights. `of_x` is the gradient of `x`.

use wug_core::kernel::{add_scaled, dot, scale};
use wug_core::network::input::input_length;
use wug_core::network::pooling::layout::{ADJACENT, CUES, POOLS};
use wug_runtime::matrix::{Matrix, add_weighted_rows, row, row_mut};

use super::{COPY_BIAS, Network, Pass};
use crate::fit::pooling::parameters::{CUES_AT, POOL_SHARE_AT, Parts, Size};

type Gradients<'a> = Parts<&'a mut [f32]>;

/// The gradient of everything that a word's input goes into.
struct Uses {
    of_features: Vec<f32>,
    of_copied: Vec<f32>,
    of_gate_logits: Vec<f32>,
    of_adjacent: Vec<f32>,
    /// For each word: first the cues for its own scores, then those for the next word's.
    of_cues: Vec<[f32; CUES]>,
}

impl Pass {
    /// Adds to `gradients` those of a loss whose gradient for the last batch is `of_evidence`.
    pub(in crate::fit::pooling) fn backward(
        &self,
        network: &Network<'_>,
        of_evidence: &[f32],
        gradients: &mut Gradients<'_>,
    ) {
        let Network { size, weights, .. } = network;
        let dimensions = size.dimensions;
        let of_copied =
            layer_backward(&self.copied, weights.copy, of_evidence, dimensions, gradients.copy);
        let of_gate_logits = self.gates_backward(dimensions, &of_copied, gradients);
        let of_outputs = self.outputs_backward(*size, of_evidence, &of_gate_logits, gradients);
        let of_features = self.layers_backward(network, &of_outputs, gradients);

        let of_adjacent = self.adjacent_backward(network, &of_features, gradients);
        let of_cues = self.pools_backward(*size, &of_features, gradients);
        let uses = Uses { of_features, of_copied, of_gate_logits, of_adjacent, of_cues };
        self.words_backward(network, &uses, gradients);
    }

    fn gates_backward(
        &self,
        dimensions: usize,
        of_copied: &[f32],
        gradients: &mut Gradients<'_>,
    ) -> Vec<f32> {
        let mut of_logits = Vec::with_capacity(self.words.len());
        for (span, of_copied) in self.spans.iter().zip(of_copied.chunks_exact(dimensions)) {
            for at in span.clone() {
                let slope = self.gates[at] * (1.0 - self.gates[at]);
                let of_logit = slope * dot(of_copied, row(&self.inputs, at, dimensions));
                self.words[at].add_to_biases(gradients.attention, COPY_BIAS, of_logit);
                of_logits.push(of_logit);
            }
        }
        of_logits
    }

    fn outputs_backward(
        &self,
        size: Size,
        of_evidence: &[f32],
        of_gate_logits: &[f32],
        gradients: &mut Gradients<'_>,
    ) -> Vec<f32> {
        let dimensions = size.dimensions;
        let mut of_outputs = vec![0.0; self.outputs.len()];
        for (window, span) in self.spans.iter().enumerate() {
            let of_direct = row_mut(&mut of_outputs, 2 * window, dimensions);
            of_direct.copy_from_slice(row(of_evidence, window, dimensions));

            let of_query = row_mut(&mut of_outputs, 2 * window + 1, dimensions);
            let inputs = &self.inputs[span.start * dimensions..];
            add_weighted_rows(of_query, &of_gate_logits[span.clone()], inputs);
            scale(of_query, input_length(dimensions).recip());

            let first_pool = &self.features[window * size.features()..][..dimensions];
            gradients.attention[POOL_SHARE_AT] += dot(of_query, first_pool);
        }
        of_outputs
    }

    fn layers_backward(
        &self,
        network: &Network<'_>,
        of_outputs: &[f32],
        gradients: &mut Gradients<'_>,
    ) -> Vec<f32> {
        let Network { size, weights, .. } = network;
        let Size { dimensions, units, .. } = *size;
        let columns = 2 * dimensions;
        let of_refined =
            layer_backward(&self.refined, weights.output, of_outputs, columns, gradients.output);

        let of_second = activation_backward(&of_refined, &self.second, units);
        let mut of_hidden =
            layer_backward(&self.hidden, weights.second, &of_second, units, gradients.second);
        add_scaled(&mut of_hidden, 1.0, &of_refined);

        let of_first = activation_backward(&of_hidden, &self.hidden, units);
        let mut of_features =
            layer_backward(&self.features, weights.first, &of_first, units, gradients.first);

        // The first pool also goes straight into the query.
        for (window, of_features) in of_features.chunks_exact_mut(size.features()).enumerate() {
            let of_query = row(of_outputs, 2 * window + 1, dimensions);
            add_scaled(&mut of_features[..dimensions], weights.attention[POOL_SHARE_AT], of_query);
        }
        of_features
    }

    fn adjacent_backward(
        &self,
        network: &Network<'_>,
        of_features: &[f32],
        gradients: &mut Gradients<'_>,
    ) -> Vec<f32> {
        let Network { size, weights, .. } = network;
        let narrowed = POOLS * size.dimensions..size.features() - 1;
        let windows = of_features.chunks_exact(size.features());
        let of_narrowed = windows.map(|all| &all[narrowed.clone()]).collect::<Vec<_>>().concat();
        layer_backward(&self.adjacent, weights.local, &of_narrowed, size.local, gradients.local)
    }

    fn pools_backward(
        &self,
        size: Size,
        of_features: &[f32],
        gradients: &mut Gradients<'_>,
    ) -> Vec<[f32; CUES]> {
        let dimensions = size.dimensions;
        let mut of_cues = vec![[0.0; CUES]; self.words.len()];
        for (window, span) in self.spans.iter().enumerate() {
            for pool in 0..POOLS {
                let start = window * size.features() + pool * dimensions;
                let of_mean = &of_features[start..][..dimensions];
                let along_mean = dot(of_mean, &self.features[start..][..dimensions]);
                for at in span.clone() {
                    let along = dot(of_mean, row(&self.inputs, at, dimensions));
                    let of_logit = self.attention[pool][at] * (along - along_mean);
                    self.words[at].add_to_biases(gradients.attention, pool, of_logit);
                    of_cues[at][pool] = of_logit;
                    if at > span.start {
                        of_cues[at - 1][POOLS + pool] = of_logit;
                    }
                }
            }
        }
        let inputs = Matrix::new(&self.inputs, dimensions);
        let by_cue = Matrix::new(of_cues.as_flattened(), CUES).transposed();
        by_cue.multiply(inputs, &mut gradients.attention[CUES_AT..], true);
        of_cues
    }

    /// A learned row's gradient is a weighted sum of the cues and of a few rows of its window's.
    fn words_backward(&self, network: &Network<'_>, uses: &Uses, gradients: &mut Gradients<'_>) {
        let Network { size, weights, .. } = network;
        let dimensions = size.dimensions;
        let mut terms = weights.attention[CUES_AT..].to_vec();
        for (window, span) in self.spans.iter().enumerate() {
            terms.truncate(CUES * dimensions);
            terms.extend(&uses.of_features[window * size.features()..][..POOLS * dimensions]);
            terms.extend(row(&uses.of_copied, window, dimensions));
            terms.extend(row(&self.outputs, 2 * window + 1, dimensions));

            for at in span.clone() {
                let word = &self.words[at];
                let learned = word.row * dimensions..(word.row + 1) * dimensions;
                let Some(gradient) = gradients.words.get_mut(learned) else { continue };

                let mut shares = [0.0; CUES + POOLS + 2];
                shares[..CUES].copy_from_slice(&uses.of_cues[at]);
                (0..POOLS).for_each(|pool| shares[CUES + pool] = self.attention[pool][at]);
                shares[CUES + POOLS..].copy_from_slice(&[self.gates[at], uses.of_gate_logits[at]]);
                add_weighted_rows(gradient, &shares, &terms);
                if let Some(place) = word.adjacent {
                    let index = window * ADJACENT.len() + place;
                    add_scaled(gradient, 1.0, row(&uses.of_adjacent, index, dimensions));
                }
            }
        }
    }
}

/// For `outputs = inputs * weights`, adds the weights' gradient and returns the inputs'.
fn layer_backward(
    inputs: &[f32],
    weights: &[f32],
    of_outputs: &[f32],
    columns: usize,
    gradient: &mut [f32],
) -> Vec<f32> {
    let of_outputs = Matrix::new(of_outputs, columns);
    Matrix::new(inputs, weights.len() / columns).transposed().multiply(of_outputs, gradient, true);
    of_outputs.times(Matrix::new(weights, columns).transposed())
}

/// Only the units that were positive pass a gradient back, and never the last, which is constant.
fn activation_backward(of_units: &[f32], values: &[f32], units: usize) -> Vec<f32> {
    let passed = |(&gradient, &value): (&f32, &f32)| if value > 0.0 { gradient } else { 0.0 };
    let mut passed: Vec<f32> = of_units.iter().zip(values).map(passed).collect();
    passed.chunks_exact_mut(units).for_each(|layer| layer[units - 1] = 0.0);
    passed
}
