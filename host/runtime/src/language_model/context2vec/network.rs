//! The network of Melamud et al. 2016: an LSTM from each end of the sentence, then an MLP.

use super::layers::{Linear, Lstm, Packing, Trace};
use crate::matrix::{row, row_mut};

/// The input row that both LSTMs start on.
const BOUNDARY: u32 = 0;
/// The input row of every word that has none of its own.
pub const OTHER_WORD: u32 = 1;
/// The input row of the space's first word.
pub const FIRST_WORD: u32 = 2;

/// As in context2vec's own code, states and targets are this much wider than input vectors.
pub(super) const WIDENING: usize = 2;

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

/// What the network computed on the way to some contexts.
pub struct Activations {
    /// For each direction, also the row of the last word read before each place.
    sides: [(Trace, Vec<usize>); 2],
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
        // Each LSTM runs over each sentence, as far as its last place needs.
        let read = |side: usize| {
            let from_side = |sentence: usize, at: usize| match side {
                0 => at,
                _ => sentences[sentence].len() - 1 - at,
            };
            let mut sequences = vec![vec![BOUNDARY]; sentences.len()];
            for &Place { sentence, position } in places {
                let unread = sequences[sentence].len() - 1..from_side(sentence, position);
                let words = unread.map(|at| sentences[sentence][from_side(sentence, at)]);
                sequences[sentence].extend(words);
            }
            let packing = Packing::new(&sequences);
            let row = |at: &Place| packing.row(at.sentence, from_side(at.sentence, at.position));
            let rows = Vec::from_iter(places.iter().map(row));
            let mut inputs = vec![0.0; packing.words.len() * self.units()];
            for (&word, input) in packing.words.iter().zip(inputs.chunks_exact_mut(self.units())) {
                embed(word, input);
            }
            (self.sides[side].forward(packing, inputs), rows)
        };
        let sides: [_; 2] = rayon::join(|| read(0), || read(1)).into();
        let mut joined = Vec::with_capacity(places.len() * self.hidden.inputs());
        for place in 0..places.len() {
            for (trace, rows) in &sides {
                joined.extend_from_slice(row(&trace.states, rows[place], self.width()));
            }
        }
        let mut hidden = self.hidden.forward(&joined);
        hidden.iter_mut().for_each(|value| *value = value.max(0.0));
        (self.output.forward(&hidden), Activations { sides, joined, hidden })
    }

    /// From the gradient of the contexts of distinct places, those of the network and its inputs.
    pub fn backward(&self, seen: Activations, gradient: &[f32]) -> (Self, [InputGradient; 2]) {
        let (output, mut gradient) = self.output.backward(&seen.hidden, gradient);
        for (gradient, &value) in gradient.iter_mut().zip(&seen.hidden) {
            *gradient = if value > 0.0 { *gradient } else { 0.0 };
        }
        let (hidden, joined) = self.hidden.backward(&seen.joined, &gradient);
        let width = self.width();
        let unwind = |side: usize, (mut trace, rows): (Trace, Vec<usize>)| {
            let mut states = vec![0.0; trace.states.len()];
            for (at, joined) in rows.into_iter().zip(joined.chunks_exact(2 * width)) {
                row_mut(&mut states, at, width).copy_from_slice(row(joined, side, width));
            }
            let (lstm, values) = self.sides[side].backward(&mut trace, states);
            (lstm, InputGradient { rows: trace.packing.words, values })
        };
        let [left, right] = seen.sides;
        let (left, right) = rayon::join(|| unwind(0, left), || unwind(1, right));
        (Self { sides: [left.0, right.0], hidden, output }, [left.1, right.1])
    }
}
