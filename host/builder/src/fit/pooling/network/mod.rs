//! The network on a batch of windows, forwards and backwards. The core's is the plain version.

mod backward;
mod forward;

use std::ops::Range;

use wug_core::Token;
use wug_core::kernel::scale;
use wug_core::network::input::{SPECIAL_ROWS, centred_direction, input_length};
use wug_core::network::pooling::layout::{self, POOLS};
use wug_runtime::Space;

use super::parameters::{Parts, Size};

/// The words around one slot, as rows of the network's word table.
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
        let view = space.view();
        let dimensions = view.dimensions();
        let mut vectors = vec![0.0; (SPECIAL_ROWS + view.words()) * dimensions];
        for (row, vector) in (0..).zip(vectors.chunks_exact_mut(dimensions).skip(SPECIAL_ROWS)) {
            centred_direction(view, row, vector);
            scale(vector, input_length(dimensions));
        }

        let known = (0..view.words() as u32).map(Token::known);
        let tokens = [Token::UNKNOWN, Token::SLOT].into_iter().chain(known);
        Self { vectors, bands: tokens.map(|token| layout::band_row(view, &token) as u8).collect() }
    }
}

pub(super) struct Network<'a> {
    pub size: Size,
    pub weights: Parts<&'a [f32]>,
    pub inputs: &'a Inputs,
}

/// One word of one window.
struct Word {
    row: usize,
    /// Where its two bias rows start.
    biases: [usize; 2],
    /// Its place among the adjacent words, if it is one.
    adjacent: Option<usize>,
}

/// The column of a bias row that is for copying. Those before it are for the pools.
const COPY_BIAS: usize = POOLS;

impl Word {
    fn bias(&self, attention: &[f32], column: usize) -> f32 {
        self.biases.iter().map(|start| attention[start + column]).sum()
    }

    fn add_to_biases(&self, attention: &mut [f32], column: usize, amount: f32) {
        self.biases.iter().for_each(|start| attention[start + column] += amount);
    }
}

/// A batch's activations, kept from the forward pass for the backward one.
#[derive(Default)]
pub(in crate::fit) struct Pass {
    /// Where each window is in `words`.
    spans: Vec<Range<usize>>,
    words: Vec<Word>,
    inputs: Vec<f32>,
    /// Each pool's weights for every word.
    attention: [Vec<f32>; POOLS],
    adjacent: Vec<f32>,
    features: Vec<f32>,
    hidden: Vec<f32>,
    second: Vec<f32>,
    refined: Vec<f32>,
    /// For each window, the direct evidence and then the finished query.
    outputs: Vec<f32>,
    /// How much of each word is copied.
    gates: Vec<f32>,
    copied: Vec<f32>,
}
