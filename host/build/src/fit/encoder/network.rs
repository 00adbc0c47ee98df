//! The encoder on a batch of windows, forwards and backwards. The core's is the plain version.

use std::ops::Range;

use wug_core::Token;
use wug_core::internal::encoder::activate;
use wug_core::internal::encoder::layout::{self, ADJACENT, CUES, POOLS, SPECIAL_ROWS};
use wug_core::internal::{add_scaled, dot, scale, sigmoid, softmax};
use wug_runtime::Space;
use wug_runtime::matrix::{Matrix, add_weighted_rows, row, row_mut};

use super::parameters::{CUES_AT, Parts, Size, bias_at};

/// The words around one slot, as rows of the network's word table.
#[derive(Clone, Default)]
pub(super) struct Window {
    pub words: Vec<u32>,
    pub slot: usize,
}

/// What the network knows of each word before it learns anything, in the order of its word table.
pub(super) struct Inputs {
    vectors: Vec<f32>,
    bands: Vec<u8>,
}

impl Inputs {
    pub fn new(space: &Space) -> Self {
        let (view, dimensions) = (space.view(), space.view().dimensions());
        let mut vectors = vec![0.0; (SPECIAL_ROWS + view.words()) * dimensions];
        for (row, vector) in (0..).zip(vectors.chunks_exact_mut(dimensions).skip(SPECIAL_ROWS)) {
            layout::centred_direction(view, row, vector);
            scale(vector, layout::input_length(dimensions));
        }
        let tokens = [Token::UNKNOWN, Token::SLOT]
            .into_iter()
            .chain((0..view.words() as u32).map(Token::known));
        Self { vectors, bands: tokens.map(|token| layout::band_row(view, &token) as u8).collect() }
    }
}

struct Word {
    row: usize,
    /// Where its two bias rows start.
    biases: [usize; 2],
    /// Its place among the adjacent words, if it is one.
    adjacent: Option<usize>,
}

/// A batch's activations, kept from the forward pass for the backward one.
#[derive(Default)]
pub(super) struct Pass {
    spans: Vec<Range<usize>>,
    words: Vec<Word>,
    inputs: Vec<f32>,
    /// Each pool's weights for every word, pool by pool.
    attention: [Vec<f32>; POOLS],
    adjacent: Vec<f32>,
    features: Vec<f32>,
    hidden: Vec<f32>,
    second: Vec<f32>,
    refined: Vec<f32>,
    /// For each window, the direct evidence and then the finished query.
    outputs: Vec<f32>,
    copied: Vec<f32>,
    gates: Vec<f32>,
    gate_changes: Vec<f32>,
}

impl Pass {
    /// Each window's evidence.
    pub fn forward(
        &mut self,
        size: Size,
        weights: &Parts<&[f32]>,
        inputs: &Inputs,
        windows: &[Window],
    ) -> Vec<f32> {
        let Size { dimensions: d, units, .. } = size;
        self.read(size, weights, inputs, windows);
        self.gather(size, weights);
        self.hidden =
            Matrix::new(&self.features, size.features()).times(Matrix::new(weights.first, units));
        self.hidden.chunks_exact_mut(units).for_each(activate);
        self.second = Matrix::new(&self.hidden, units).times(Matrix::new(weights.second, units));
        self.refined = self
            .second
            .iter()
            .zip(&self.hidden)
            .map(|(unit, below)| unit.max(0.0) + below)
            .collect();
        self.refined.chunks_exact_mut(units).for_each(activate);
        self.outputs = Matrix::new(&self.refined, units).times(Matrix::new(weights.output, 2 * d));

        self.copied = vec![0.0; windows.len() * d];
        let mut evidence = Vec::with_capacity(windows.len() * d);
        for (window, span) in self.spans.iter().enumerate() {
            let (direct, query) = row_mut(&mut self.outputs, window, 2 * d).split_at_mut(d);
            evidence.extend_from_slice(direct);
            add_scaled(query, weights.attention[0], row(&self.features, window, size.features()));
            scale(query, layout::input_length(d).recip());
            for at in span.clone() {
                let (word, input) = (&self.words[at], row(&self.inputs, at, d));
                let bias: f32 = word.biases.iter().map(|at| weights.attention[at + POOLS]).sum();
                self.gates.push(sigmoid(dot(query, input) + bias));
            }
            add_weighted_rows(
                row_mut(&mut self.copied, window, d),
                &self.gates[span.clone()],
                &self.inputs[span.start * d..],
            );
        }
        Matrix::new(&self.copied, d).multiply(Matrix::new(weights.copy, d), &mut evidence, true);
        evidence
    }

    fn read(&mut self, size: Size, weights: &Parts<&[f32]>, inputs: &Inputs, windows: &[Window]) {
        let d = size.dimensions;
        self.spans.clear();
        self.words.clear();
        self.gates.clear();
        self.inputs.clear();
        for window in windows {
            self.spans.push(self.words.len()..self.words.len() + window.words.len());
            for (offset, &word) in (-(window.slot as isize)..).zip(&window.words) {
                let word = word as usize;
                self.inputs.extend_from_slice(row(&inputs.vectors, word, d));
                if let Some(learned) = weights.words.get(word * d..(word + 1) * d) {
                    add_scaled(row_mut(&mut self.inputs, self.words.len(), d), 1.0, learned);
                }
                let biases = [layout::place_row(offset), inputs.bands[word].into()].map(bias_at);
                let adjacent = ADJACENT.iter().position(|&adjacent| adjacent == offset);
                self.words.push(Word { row: word, biases, adjacent });
            }
        }
    }

    fn gather(&mut self, size: Size, weights: &Parts<&[f32]>) {
        let (d, width, windows) = (size.dimensions, size.features(), self.spans.len());
        self.features = vec![0.0; windows * width];
        self.adjacent = vec![0.0; windows * ADJACENT.len() * d];
        let cues = Matrix::new(&weights.attention[CUES_AT..], d)
            .times(Matrix::new(&self.inputs, d).transposed());
        self.attention.iter_mut().for_each(Vec::clear);
        for (window, span) in self.spans.iter().enumerate() {
            for (pool, attention) in self.attention.iter_mut().enumerate() {
                let mut from_previous = 0.0;
                for at in span.clone() {
                    let bias: f32 =
                        self.words[at].biases.iter().map(|at| weights.attention[at + pool]).sum();
                    attention.push(bias + cues[pool * self.words.len() + at] + from_previous);
                    from_previous = cues[(POOLS + pool) * self.words.len() + at];
                }
                softmax(&mut attention[span.clone()]);
                let pooled = row_mut(&mut self.features[window * width..], pool, d);
                add_weighted_rows(pooled, &attention[span.clone()], &self.inputs[span.start * d..]);
            }
            for at in span.clone() {
                if let Some(place) = self.words[at].adjacent {
                    row_mut(&mut self.adjacent, window * ADJACENT.len() + place, d)
                        .copy_from_slice(row(&self.inputs, at, d));
                }
            }
        }
        let narrowed = Matrix::new(&self.adjacent, d).times(Matrix::new(weights.local, size.local));
        for (features, narrowed) in
            self.features.chunks_exact_mut(width).zip(narrowed.chunks(ADJACENT.len() * size.local))
        {
            features[POOLS * d..width - 1].copy_from_slice(narrowed);
            features[width - 1] = 1.0;
        }
    }

    /// Adds to `gradients` those of a loss whose gradient for the evidence is `changes`.
    pub fn backward(
        &mut self,
        size: Size,
        weights: &Parts<&[f32]>,
        changes: &[f32],
        gradients: &mut Parts<&mut [f32]>,
    ) {
        let (Size { dimensions: d, units, .. }, width) = (size, size.features());
        let copied_changes = layer_backward(&self.copied, weights.copy, changes, d, gradients.copy);
        self.gate_changes.clear();
        let mut output_changes = vec![0.0; self.outputs.len()];
        for (window, span) in self.spans.iter().enumerate() {
            let (direct, query_change) =
                row_mut(&mut output_changes, window, 2 * d).split_at_mut(d);
            direct.copy_from_slice(row(changes, window, d));
            for at in span.clone() {
                let slope = self.gates[at] * (1.0 - self.gates[at]);
                let change = slope * dot(row(&copied_changes, window, d), row(&self.inputs, at, d));
                self.words[at]
                    .biases
                    .iter()
                    .for_each(|at| gradients.attention[at + POOLS] += change);
                self.gate_changes.push(change);
            }
            add_weighted_rows(
                query_change,
                &self.gate_changes[span.clone()],
                &self.inputs[span.start * d..],
            );
            scale(query_change, layout::input_length(d).recip());
            gradients.attention[0] += dot(query_change, row(&self.features, window, width));
        }

        let mut hidden_changes =
            layer_backward(&self.refined, weights.output, &output_changes, 2 * d, gradients.output);
        hidden_changes.chunks_exact_mut(units).for_each(|changes| changes[units - 1] = 0.0);
        let passed = |(change, unit): (&f32, &f32)| if *unit > 0.0 { *change } else { 0.0 };
        let second_changes: Vec<f32> =
            hidden_changes.iter().zip(&self.second).map(passed).collect();
        add_scaled(
            &mut hidden_changes,
            1.0,
            &layer_backward(&self.hidden, weights.second, &second_changes, units, gradients.second),
        );
        hidden_changes.chunks_exact_mut(units).for_each(|changes| changes[units - 1] = 0.0);
        let first_changes: Vec<f32> = hidden_changes.iter().zip(&self.hidden).map(passed).collect();
        let mut feature_changes =
            layer_backward(&self.features, weights.first, &first_changes, units, gradients.first);
        for (window, changes) in feature_changes.chunks_exact_mut(width).enumerate() {
            add_scaled(changes, weights.attention[0], row(&output_changes, 2 * window + 1, d));
        }
        self.gather_backward(size, weights, [&feature_changes, &copied_changes], gradients);
    }

    fn gather_backward(
        &mut self,
        size: Size,
        weights: &Parts<&[f32]>,
        [changes, copied_changes]: [&[f32]; 2],
        gradients: &mut Parts<&mut [f32]>,
    ) {
        let (d, width) = (size.dimensions, size.features());
        let narrowed: Vec<&[f32]> =
            changes.chunks_exact(width).map(|changes| &changes[POOLS * d..width - 1]).collect();
        let adjacent_changes = layer_backward(
            &self.adjacent,
            weights.local,
            &narrowed.concat(),
            size.local,
            gradients.local,
        );
        // A word's cue changes: first for its own scores, then for the next word's.
        let mut cue_changes = vec![[0.0; CUES]; self.words.len()];
        // What a word's own change is a weighted sum of: the cues, then rows of its window's.
        let mut sources = weights.attention[CUES_AT..].to_vec();
        for (window, span) in self.spans.iter().enumerate() {
            let pool_changes = &changes[window * width..][..POOLS * d];
            sources.truncate(CUES * d);
            for source in [
                pool_changes,
                row(copied_changes, window, d),
                row(&self.outputs, 2 * window + 1, d),
            ] {
                sources.extend_from_slice(source);
            }
            for pool in 0..POOLS {
                let change = row(pool_changes, pool, d);
                let at_mean = dot(change, row(&self.features[window * width..], pool, d));
                for at in span.clone() {
                    let score = self.attention[pool][at]
                        * (dot(change, row(&self.inputs, at, d)) - at_mean);
                    self.words[at]
                        .biases
                        .iter()
                        .for_each(|at| gradients.attention[at + pool] += score);
                    cue_changes[at][pool] = score;
                    if at > span.start {
                        cue_changes[at - 1][POOLS + pool] = score;
                    }
                }
            }
            for at in span.clone() {
                let word = &self.words[at];
                let Some(gradient) = gradients.words.get_mut(word.row * d..(word.row + 1) * d)
                else {
                    continue;
                };
                let mut shares = [0.0; CUES + POOLS + 2];
                shares[..CUES].copy_from_slice(&cue_changes[at]);
                (0..POOLS).for_each(|pool| shares[CUES + pool] = self.attention[pool][at]);
                shares[CUES + POOLS..].copy_from_slice(&[self.gates[at], self.gate_changes[at]]);
                add_weighted_rows(gradient, &shares, &sources);
                if let Some(place) = word.adjacent {
                    add_scaled(
                        gradient,
                        1.0,
                        row(&adjacent_changes, window * ADJACENT.len() + place, d),
                    );
                }
            }
        }
        let cue_changes = Matrix::new(cue_changes.as_flattened(), CUES).transposed();
        cue_changes.multiply(
            Matrix::new(&self.inputs, d),
            &mut gradients.attention[CUES_AT..],
            true,
        );
    }
}

/// For `outputs = inputs * weights`, adds the weights' gradient and returns the inputs'.
fn layer_backward(
    inputs: &[f32],
    weights: &[f32],
    changes: &[f32],
    columns: usize,
    gradient: &mut [f32],
) -> Vec<f32> {
    let changes = Matrix::new(changes, columns);
    Matrix::new(inputs, weights.len() / columns).transposed().multiply(changes, gradient, true);
    changes.times(Matrix::new(weights, columns).transposed())
}
