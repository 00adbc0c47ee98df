//! Adam for the network, and AdaGrad with one sum to a row for the word tables.

use rayon::prelude::*;
use wug_core::internal::{add_scaled, dot};
use wug_runtime::internal::context2vec::network::Network;

use super::model::{Model, Term, WordGradients};

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.99;

/// Values, or rows of a table, that one thread updates at a time.
const BLOCK: usize = 8192;

/// How a table's rows move.
struct RowRule {
    /// The longest step, in multiples of the network's learning rate.
    reach: f32,
    /// Added to a row's summed squares, so that its first few gradients do not undo its start.
    inertia: f32,
}

const INPUT_RULE: RowRule = RowRule { reach: 500.0, inertia: 1.0 };
const TARGET_RULE: RowRule = RowRule { reach: 40.0, inertia: 1000.0 };

pub(super) struct Optimiser {
    first_moments: Network,
    second_moments: Network,
    input_squares: Vec<f32>,
    target_squares: Vec<f32>,
}

impl Optimiser {
    pub fn new(model: &Model) -> Self {
        let (units, width) = (model.network.units(), model.network.width());
        Self {
            first_moments: Network::zeros(units),
            second_moments: Network::zeros(units),
            input_squares: vec![0.0; model.inputs.len() / units],
            target_squares: vec![0.0; model.targets.len() / width],
        }
    }

    /// All that it remembers.
    pub fn parts(&mut self) -> Vec<&mut [f32]> {
        let mut parts = self.first_moments.parts();
        parts.extend(self.second_moments.parts());
        parts.extend([&mut self.input_squares[..], &mut self.target_squares]);
        parts
    }

    /// Takes the step of this number, counted from one.
    pub fn step(
        &mut self,
        model: &mut Model,
        mut gradient: Network,
        words: &[WordGradients],
        number: u64,
        rate: f32,
    ) {
        let warmed = |decay: f32| 1.0 - decay.powf(number as f32);
        let unbiased_rate = rate * warmed(SECOND_DECAY).sqrt() / warmed(FIRST_DECAY);
        let moments = self.first_moments.parts().into_iter().zip(self.second_moments.parts());
        let parts = model.network.parts().into_iter().zip(gradient.parts()).zip(moments);
        for ((weights, gradient), (first, second)) in parts {
            let blocks = [weights, gradient, first, second].map(|part| part.par_chunks_mut(BLOCK));
            <(_, _, _, _)>::from(blocks).into_par_iter().for_each(
                |(weights, gradient, first, second)| {
                    adam(weights, gradient, first, second, unbiased_rate);
                },
            );
        }
        let inputs = words.iter().flat_map(WordGradients::input_terms).collect();
        INPUT_RULE.apply(&mut model.inputs, &mut self.input_squares, inputs, rate);
        let targets = words.iter().flat_map(WordGradients::target_terms).collect();
        TARGET_RULE.apply(&mut model.targets, &mut self.target_squares, targets, rate);
    }
}

fn adam(weights: &mut [f32], gradient: &[f32], first: &mut [f32], second: &mut [f32], rate: f32) {
    for (((weight, gradient), first), second) in
        weights.iter_mut().zip(gradient).zip(first).zip(second)
    {
        *first += (1.0 - FIRST_DECAY) * (gradient - *first);
        *second += (1.0 - SECOND_DECAY) * (gradient * gradient - *second);
        *weight -= rate * *first / (second.sqrt() + 1e-6);
    }
}

impl RowRule {
    fn apply(&self, table: &mut [f32], squares: &mut [f32], mut terms: Vec<Term<'_>>, rate: f32) {
        let width = table.len() / squares.len();
        terms.sort_by_key(|term| term.row);
        let blocks = table.par_chunks_mut(BLOCK * width).zip(squares.par_chunks_mut(BLOCK));
        blocks.enumerate().for_each(|(block, (table, squares))| {
            let start_of =
                |block| terms.partition_point(|term| (term.row as usize) < block * BLOCK);
            let mut gradient = vec![0.0; width];
            for terms in terms[start_of(block)..start_of(block + 1)].chunk_by(|a, b| a.row == b.row)
            {
                gradient.fill(0.0);
                terms.iter().for_each(|term| add_scaled(&mut gradient, term.scale, term.values));
                let row = terms[0].row as usize % BLOCK;
                squares[row] += dot(&gradient, &gradient);
                let step = rate * self.reach / (self.inertia + squares[row]).sqrt();
                add_scaled(&mut table[row * width..][..width], -step, &gradient);
            }
        });
    }
}
