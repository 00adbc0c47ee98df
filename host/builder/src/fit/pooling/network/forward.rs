//! From windows to evidence.

use wug_core::kernel::{add_scaled, dot, scale, sigmoid, softmax};
use wug_core::network::activate;
use wug_core::network::input::{input_length, place_row};
use wug_core::network::pooling::layout::{ADJACENT, POOLS};
use wug_runtime::matrix::{Matrix, add_weighted_rows, row, row_mut};

use super::{COPY_BIAS, Network, Pass, Window, Word};
use crate::fit::pooling::parameters::{CUES_AT, POOL_SHARE_AT, Size, bias_at};

impl Pass {
    /// Each window's evidence, end to end.
    pub(in crate::fit::pooling) fn forward(
        &mut self,
        network: &Network<'_>,
        windows: &[Window],
    ) -> Vec<f32> {
        if windows.is_empty() {
            return Vec::new();
        }
        self.read(network, windows);
        self.features = vec![0.0; windows.len() * network.size.features()];
        self.pool(network);
        self.narrow_adjacent(network);
        self.apply_layers(network);
        self.copy(network);

        let dimensions = network.size.dimensions;
        let direct = self.outputs.chunks_exact(dimensions).step_by(2);
        let mut evidence = direct.collect::<Vec<_>>().concat();
        let copy = Matrix::new(network.weights.copy, dimensions);
        Matrix::new(&self.copied, dimensions).multiply(copy, &mut evidence, true);
        evidence
    }

    fn read(&mut self, network: &Network<'_>, windows: &[Window]) {
        let Network { size: Size { dimensions, .. }, ref weights, inputs } = *network;
        self.spans.clear();
        self.words.clear();
        self.inputs.clear();
        for window in windows {
            self.spans.push(self.words.len()..self.words.len() + window.words.len());
            for (offset, &word) in (-(window.slot as isize)..).zip(&window.words) {
                let word = word as usize;
                self.inputs.extend_from_slice(row(&inputs.vectors, word, dimensions));
                if let Some(learned) = weights.words.get(word * dimensions..(word + 1) * dimensions)
                {
                    let input = row_mut(&mut self.inputs, self.words.len(), dimensions);
                    add_scaled(input, 1.0, learned);
                }

                let biases = [place_row(offset), inputs.bands[word].into()].map(bias_at);
                let adjacent = ADJACENT.iter().position(|&adjacent| adjacent == offset);
                self.words.push(Word { row: word, biases, adjacent });
            }
        }
    }

    /// Fills the first of each window's features with its weighted means.
    fn pool(&mut self, network: &Network<'_>) {
        let Network { size, weights, .. } = network;
        let dimensions = size.dimensions;
        let inputs = Matrix::new(&self.inputs, dimensions);
        let cues =
            Matrix::new(&weights.attention[CUES_AT..], dimensions).times(inputs.transposed());

        for (pool, attention) in self.attention.iter_mut().enumerate() {
            let own_cues = row(&cues, pool, self.words.len());
            let cues_for_next = row(&cues, POOLS + pool, self.words.len());
            attention.clear();
            for (window, span) in self.spans.iter().enumerate() {
                let mut from_previous = 0.0;
                for at in span.clone() {
                    let bias = self.words[at].bias(weights.attention, pool);
                    attention.push(bias + own_cues[at] + from_previous);
                    from_previous = cues_for_next[at];
                }
                let attention = &mut attention[span.clone()];
                softmax(attention);

                let features = row_mut(&mut self.features, window, size.features());
                let inputs = &self.inputs[span.start * dimensions..];
                add_weighted_rows(row_mut(features, pool, dimensions), attention, inputs);
            }
        }
    }

    /// Fills the rest of each window's features: the words beside its slot, and a one.
    fn narrow_adjacent(&mut self, network: &Network<'_>) {
        let Size { dimensions, local, .. } = network.size;
        self.adjacent = vec![0.0; self.spans.len() * ADJACENT.len() * dimensions];
        for (window, span) in self.spans.iter().enumerate() {
            for at in span.clone() {
                if let Some(place) = self.words[at].adjacent {
                    row_mut(&mut self.adjacent, window * ADJACENT.len() + place, dimensions)
                        .copy_from_slice(row(&self.inputs, at, dimensions));
                }
            }
        }

        let narrowing = Matrix::new(network.weights.local, local);
        let narrowed = Matrix::new(&self.adjacent, dimensions).times(narrowing);
        let width = network.size.features();
        for (window, features) in self.features.chunks_exact_mut(width).enumerate() {
            let narrowed = row(&narrowed, window, ADJACENT.len() * local);
            features[POOLS * dimensions..width - 1].copy_from_slice(narrowed);
            features[width - 1] = 1.0;
        }
    }

    fn apply_layers(&mut self, network: &Network<'_>) {
        let Network { size, weights, .. } = network;
        let units = size.units;
        let features = Matrix::new(&self.features, size.features());
        self.hidden = features.times(Matrix::new(weights.first, units));
        self.hidden.chunks_exact_mut(units).for_each(activate);

        self.second = Matrix::new(&self.hidden, units).times(Matrix::new(weights.second, units));
        let residual = |(unit, below): (&f32, &f32)| unit.max(0.0) + below;
        self.refined = self.second.iter().zip(&self.hidden).map(residual).collect();
        self.refined.chunks_exact_mut(units).for_each(activate);

        let output = Matrix::new(weights.output, 2 * size.dimensions);
        self.outputs = Matrix::new(&self.refined, units).times(output);
    }

    /// Finishes each window's query, and sums the words that it picks.
    fn copy(&mut self, network: &Network<'_>) {
        let Network { size, weights, .. } = network;
        let dimensions = size.dimensions;
        self.gates.clear();
        self.copied = vec![0.0; self.spans.len() * dimensions];
        for (window, span) in self.spans.iter().enumerate() {
            let query = row_mut(&mut self.outputs, 2 * window + 1, dimensions);
            let first_pool = &self.features[window * size.features()..][..dimensions];
            add_scaled(query, weights.attention[POOL_SHARE_AT], first_pool);
            scale(query, input_length(dimensions).recip());

            for at in span.clone() {
                let bias = self.words[at].bias(weights.attention, COPY_BIAS);
                self.gates.push(sigmoid(dot(query, row(&self.inputs, at, dimensions)) + bias));
            }
            let copied = row_mut(&mut self.copied, window, dimensions);
            let inputs = &self.inputs[span.start * dimensions..];
            add_weighted_rows(copied, &self.gates[span.clone()], inputs);
        }
    }
}
