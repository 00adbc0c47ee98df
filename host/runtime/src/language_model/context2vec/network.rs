//! The network of Melamud et al. 2016: an LSTM from each end of the sentence, then an MLP.

use super::lstm::{Lstm, Packing, Trace};
use crate::language_model::linear::{Linear, row_span};

/// The input row that both LSTMs start on.
pub const BOUNDARY: u32 = 0;
/// The input row of every word that has none of its own.
pub const OTHER_WORD: u32 = 1;
/// The input row of the space's first word.
pub const FIRST_WORD: u32 = 2;

/// As in context2vec's own code, states and targets are this much wider than input vectors.
pub const WIDENING: usize = 2;

/// The most words of a sentence that are read together.
pub const LONGEST_SENTENCE: usize = 64;

/// Every weight but the word vectors. The network's gradient has the same type.
#[derive(Clone)]
pub struct Network {
    /// Left to right, then right to left.
    pub sides: [Lstm; 2],
    /// The layer over both sides' states.
    pub hidden: Linear,
    /// The layer that gives the context vector.
    pub output: Linear,
}

/// A place whose context is wanted.
#[derive(Clone, Copy)]
pub struct Place {
    /// The sentence's index.
    pub sentence: usize,
    /// The word's index in it.
    pub position: usize,
}

/// One direction's view of some places.
struct Side {
    packing: Packing,
    /// For each place, the row of the last word read before it.
    rows: Vec<usize>,
    trace: Trace,
}

/// What the network computed on the way to some contexts.
pub struct Activations {
    sides: [Side; 2],
    joined: Vec<f32>,
    hidden: Vec<f32>,
}

/// The gradient of the input vectors that one direction read, and their rows in the table.
pub struct InputGradient {
    /// One for each word that was read.
    pub rows: Vec<u32>,
    /// A vector for each of those.
    pub values: Vec<f32>,
}

impl Network {
    /// A network of so many units, or its gradient.
    pub fn zeros(units: usize) -> Self {
        let width = WIDENING * units;
        Self {
            sides: [(); 2].map(|()| Lstm::zeros(units, width)),
            hidden: Linear::zeros(2 * width, 2 * width),
            output: Linear::zeros(2 * width, width),
        }
    }

    /// The length of an input vector.
    pub fn units(&self) -> usize {
        self.sides[0].input.inputs()
    }

    /// The length of a context or target vector.
    pub fn width(&self) -> usize {
        self.output.bias.len()
    }

    /// The weights, in the order in which they are stored.
    pub fn parts(&mut self) -> Vec<&mut [f32]> {
        let mut parts: Vec<&mut [f32]> = Vec::new();
        for Lstm { input, recurrent } in &mut self.sides {
            parts.extend([&mut input.weights[..], &mut input.bias, recurrent]);
        }
        for Linear { weights, bias } in [&mut self.hidden, &mut self.output] {
            parts.extend([&mut weights[..], bias]);
        }
        parts
    }

    /// The context vector of each place. `sentences` hold input rows, which `embed` looks up.
    pub fn forward(
        &self,
        sentences: &[&[u32]],
        places: &[Place],
        embed: &(impl Fn(u32, &mut [f32]) + Sync),
    ) -> (Vec<f32>, Activations) {
        let read = |side| self.read(side, sentences, places, embed);
        let sides: [Side; 2] = rayon::join(|| read(0), || read(1)).into();
        let mut joined = Vec::with_capacity(places.len() * self.hidden.inputs());
        for place in 0..places.len() {
            for Side { rows, trace, .. } in &sides {
                joined.extend_from_slice(&trace.states[row_span(rows[place], self.width())]);
            }
        }
        let mut hidden = self.hidden.forward(&joined);
        hidden.iter_mut().for_each(|value| *value = value.max(0.0));
        (self.output.forward(&hidden), Activations { sides, joined, hidden })
    }

    /// Runs one LSTM over each sentence, as far as its last place needs.
    fn read(
        &self,
        side: usize,
        sentences: &[&[u32]],
        places: &[Place],
        embed: &impl Fn(u32, &mut [f32]),
    ) -> Side {
        let from_side = |sentence: usize, position: usize| match side {
            0 => position,
            _ => sentences[sentence].len() - 1 - position,
        };
        let mut sequences = vec![vec![BOUNDARY]; sentences.len()];
        for &Place { sentence, position } in places {
            let unread = sequences[sentence].len() - 1..from_side(sentence, position);
            sequences[sentence]
                .extend(unread.map(|at| sentences[sentence][from_side(sentence, at)]));
        }
        let packing = Packing::new(&sequences);
        let row = |at: &Place| packing.row(at.sentence, from_side(at.sentence, at.position));
        let rows = places.iter().map(row).collect();
        let mut inputs = vec![0.0; packing.words.len() * self.units()];
        for (&word, input) in packing.words.iter().zip(inputs.chunks_exact_mut(self.units())) {
            embed(word, input);
        }
        Side { trace: self.sides[side].forward(&packing, inputs), packing, rows }
    }

    /// From the gradient of the contexts of distinct places, those of the network and its inputs.
    pub fn backward(&self, seen: Activations, gradient: &[f32]) -> (Self, [InputGradient; 2]) {
        let (output, mut gradient) = self.output.backward(&seen.hidden, gradient);
        for (gradient, &value) in gradient.iter_mut().zip(&seen.hidden) {
            *gradient = if value > 0.0 { *gradient } else { 0.0 };
        }
        let (hidden, joined) = self.hidden.backward(&seen.joined, &gradient);
        let width = self.width();
        let unwind = |side: usize, Side { packing, rows, trace }| {
            let mut states = vec![0.0; trace.states.len()];
            for (row, joined) in rows.into_iter().zip(joined.chunks_exact(2 * width)) {
                states[row_span(row, width)].copy_from_slice(&joined[row_span(side, width)]);
            }
            let (lstm, values) = self.sides[side].backward(&packing, trace, states);
            (lstm, InputGradient { rows: packing.words, values })
        };
        let [left, right] = seen.sides;
        let (left, right) = rayon::join(|| unwind(0, left), || unwind(1, right));
        (Self { sides: [left.0, right.0], hidden, output }, [left.1, right.1])
    }
}
