//! The forward pass of BERT and of ModernBERT. Sentences lie end to end, so a batch needs no padding.

use std::ops::Range;

use wug_core::kernel::{Simd, add_scaled, dot, sigmoid_lanes, softmax};
use wug_core::with_simd;

use super::dense::Dense;
use crate::matrix::span;

/// About so many pieces go through the layers together, so that their states stay in the cache.
const PIECES_AT_ONCE: usize = 192;

/// A sentence's pieces, and the positions whose logits are wanted.
pub(super) struct Masked {
    pub pieces: Vec<u32>,
    pub wanted: Range<usize>,
}

/// Layer normalisation.
pub(super) struct Norm {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub epsilon: f32,
    /// Whether the states go on normalised, as in BERT, or only the next step reads them so.
    pub lasts: bool,
}

/// Each half starts with its norm, so the one that ends a layer of BERT's belongs to the next.
pub(super) struct Layer {
    pub attention_norm: Norm,
    /// To queries, keys and values.
    pub project: Dense,
    pub heads: usize,
    /// How many pieces to either side a piece sees.
    pub reach: usize,
    /// The cosines and sines of rotary positions, or none.
    pub turns: Vec<f32>,
    pub output: Dense,
    pub norm: Norm,
    /// In ModernBERT, the second half of its outputs multiplies the first.
    pub expand: Dense,
    pub contract: Dense,
}

pub(super) struct Transformer {
    /// Its outputs are the pieces, and an output's weights that piece's vector.
    pub pieces: Dense,
    /// None, where attention has rotary positions.
    pub positions: Vec<f32>,
    pub layers: Vec<Layer>,
    pub last_norm: Norm,
    pub transform: Dense,
    pub head_norm: Norm,
    /// From a state to each piece's logit, unless that is `pieces` again.
    pub decoder: Option<Dense>,
}

impl Norm {
    /// The outputs of `next` for the normalised `states`.
    fn feed(&self, states: &mut [f32], next: &Dense) -> Vec<f32> {
        let rows = if self.lasts { states } else { &mut states.to_vec() };
        let each = rows.chunks_exact_mut(self.scale.len());
        with_simd!(|s: S| for row in each {
            let mut sum = s.splat(0.0);
            for lanes in row.chunks(S::LANES) {
                sum = s.add(sum, s.read(lanes));
            }
            let mean = s.sum(sum) / row.len() as f32;
            row.iter_mut().for_each(|value| *value -= mean);
            let factor = (dot(row, row) / row.len() as f32 + self.epsilon).sqrt().recip();
            for ((value, scale), shift) in row.iter_mut().zip(&self.scale).zip(&self.shift) {
                *value = *value * factor * scale + shift;
            }
        });
        next.forward(rows)
    }
}

impl Layer {
    /// The next states. Of the last layer's, only those of the wanted positions are worked out.
    fn forward(&self, mut states: Vec<f32>, batch: &[Masked], is_last: bool) -> Vec<f32> {
        let width = self.output.outputs;
        let mut projected = self.attention_norm.feed(&mut states, &self.project);
        let mut mixed = Vec::with_capacity(states.len());
        let mut first = 0;
        for sentence in batch {
            let rows = first..first + sentence.pieces.len();
            let kept = if is_last { sentence.wanted.clone() } else { 0..rows.len() };
            states.copy_within(span(first + kept.start..first + kept.end, width), mixed.len());
            first = rows.end;
            mixed.extend(self.attend(&mut projected[span(rows, 3 * width)], kept));
        }
        states.truncate(mixed.len());
        add_scaled(&mut states, 1.0, &self.output.forward(&mixed));

        let expanded = self.norm.feed(&mut states, &self.expand);
        let activated = activate(expanded, self.expand.outputs, self.contract.inputs);
        add_scaled(&mut states, 1.0, &self.contract.forward(&activated));
        states
    }

    /// What the `asking` pieces gather. `sentence` has each piece's queries, keys and values.
    fn attend(&self, sentence: &mut [f32], asking: Range<usize>) -> Vec<f32> {
        let width = self.output.outputs;
        let size = width / self.heads;
        let scale = (size as f32).sqrt().recip();
        with_simd!(|s: S| {
            for (piece, turn) in sentence.chunks_exact_mut(3 * width).zip(self.turns.chunks(size)) {
                let (cosines, sines) = turn.split_at(size / 2);
                for head in piece[..2 * width].chunks_exact_mut(size) {
                    let (xs, ys) = head.split_at_mut(size / 2);
                    for (((x, y), cos), sin) in xs.iter_mut().zip(ys).zip(cosines).zip(sines) {
                        (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                    }
                }
            }
            let pieces: Vec<&[f32]> = sentence.chunks_exact(3 * width).collect();
            let mut mixed = vec![0.0; asking.len() * width];
            let mut shares = vec![0.0; pieces.len()];
            for start in (0..width).step_by(size) {
                for (own, mixed) in asking.clone().zip(mixed.chunks_exact_mut(width)) {
                    let last = own.saturating_add(self.reach).min(pieces.len() - 1);
                    let seen = &pieces[own.saturating_sub(self.reach)..=last];
                    let shares = &mut shares[..seen.len()];
                    // A head's product is too short to be worth a call of the core's.
                    for (share, other) in shares.iter_mut().zip(seen) {
                        let query = pieces[own][start..start + size].chunks(S::LANES);
                        let mut sum = s.splat(0.0);
                        for (query, key) in query.zip(other[width + start..].chunks(S::LANES)) {
                            sum = s.mul_add(s.read(query), s.read(key), sum);
                        }
                        *share = scale * s.sum(sum);
                    }
                    softmax(shares);
                    let lanes = mixed[start..start + size].chunks_mut(S::LANES);
                    for (at, lanes) in (2 * width + start..).step_by(S::LANES).zip(lanes) {
                        let mut sum = s.splat(0.0);
                        for (&share, other) in shares.iter().zip(seen) {
                            sum = s.mul_add(s.splat(share), s.read(&other[at..]), sum);
                        }
                        s.write(lanes, sum);
                    }
                }
            }
            mixed
        })
    }
}

impl Transformer {
    /// For each wanted position of each sentence, every piece's logit.
    pub fn logits(&self, batch: &[Masked]) -> Vec<f32> {
        let pieces: usize = batch.iter().map(|sentence| sentence.pieces.len()).sum();
        let groups = batch.chunks(batch.len().div_ceil(pieces / PIECES_AT_ONCE + 1).max(1));
        let mut states = groups.map(|group| self.encode(group)).collect::<Vec<_>>().concat();

        let width = self.transform.outputs;
        let transformed = self.last_norm.feed(&mut states, &self.transform);
        let decoder = self.decoder.as_ref().unwrap_or(&self.pieces);
        self.head_norm.feed(&mut activate(transformed, width, width), decoder)
    }

    /// The last states of the wanted positions.
    fn encode(&self, batch: &[Masked]) -> Vec<f32> {
        let mut states = Vec::new();
        for Masked { pieces, .. } in batch {
            let start = states.len();
            pieces.iter().for_each(|&piece| states.extend(self.pieces.weights_of(piece as usize)));
            add_scaled(&mut states[start..], 1.0, &self.positions);
        }
        for (number, layer) in (1..).zip(&self.layers) {
            states = layer.forward(states, batch, number == self.layers.len());
        }
        states
    }
}

/// GELU of the first `kept` values of rows of this `width`, times the others if there are any.
fn activate(mut rows: Vec<f32>, width: usize, kept: usize) -> Vec<f32> {
    let count = rows.len() / width;
    for row in 0..count {
        let (values, gates) = rows[row * width..][..width].split_at_mut(kept);
        gelu(values);
        values.iter_mut().zip(gates).for_each(|(value, gate)| *value *= *gate);
        if kept < width {
            rows.copy_within(row * width..row * width + kept, row * kept);
        }
    }
    rows.truncate(count * kept);
    rows
}

/// Hendrycks and Gimpel's approximation of `xΦ(x)`, good to 5e-4: far less than is rounded off.
fn gelu(values: &mut [f32]) {
    with_simd!(|s: S| for lanes in values.chunks_mut(S::LANES) {
        let x = s.read(lanes);
        let slope = s.mul_add(s.mul(x, x), s.splat(0.071_354_816), s.splat(1.595_769));
        s.write(lanes, s.mul(x, sigmoid_lanes(s, s.mul(x, slope))));
    });
}
