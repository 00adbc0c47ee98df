//! Adam with decoupled weight decay.

use rayon::prelude::*;

use super::parameters::{Parts, Size};

const MOMENTUM: f32 = 0.9;
const SQUARES: f32 = 0.99;
const DECAY: f32 = 0.05;

/// Weights that one thread steps at a time.
const RUN: usize = 1 << 15;

/// Each part's learning rate, as a multiple of the step's. A word's row is seldom met.
const RATES: Parts<f32> = Parts {
    words: 4.0,
    local: 1.0,
    first: 1.0,
    second: 1.0,
    output: 1.0,
    copy: 1.0,
    attention: 2.0,
};

pub(super) struct Adam {
    /// For each weight, the running means of its gradient and of that squared.
    moments: [Vec<f32>; 2],
    steps: i32,
}

impl Adam {
    pub fn new(weights: usize) -> Self {
        Self { moments: [vec![0.0; weights], vec![0.0; weights]], steps: 0 }
    }

    /// Steps a network against `gradients`, and leaves them at zero.
    pub fn step_network(
        &mut self,
        size: Size,
        weights: &mut [f32],
        gradients: &mut [f32],
        rate: f32,
    ) {
        let warmed = self.advance();
        let [momentum, squares] = &mut self.moments;
        let [weights, gradients, momentum, squares] =
            [weights, gradients, momentum, squares].map(|all| size.split_mut(all).into_array());
        let parts = (weights, gradients, momentum, squares, RATES.into_array()).into_par_iter();
        parts.for_each(|(weights, gradients, momentum, squares, factor)| {
            let runs = [weights, gradients, momentum, squares].map(|part| part.par_chunks_mut(RUN));
            let runs: (_, _, _, _) = runs.into();
            runs.into_par_iter()
                .for_each(|run| step(run.into(), rate * factor * warmed, rate * factor * DECAY));
        });
    }

    /// Steps any weights, without decay, and leaves `gradients` at zero.
    pub fn step(&mut self, weights: &mut [f32], gradients: &mut [f32], rate: f32) {
        let warmed = self.advance();
        let [momentum, squares] = &mut self.moments;
        step([weights, gradients, momentum, squares], rate * warmed, 0.0);
    }

    /// Counts a step, and returns what corrects the moments for having started at zero.
    fn advance(&mut self) -> f32 {
        self.steps = self.steps.saturating_add(1);
        (1.0 - SQUARES.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps))
    }
}

fn step([weights, gradients, momentum, squares]: [&mut [f32]; 4], rate: f32, decay: f32) {
    for (((weight, gradient), momentum), square) in
        weights.iter_mut().zip(gradients).zip(momentum).zip(squares)
    {
        // The floor keeps the moments of a row that is seldom met from going subnormal.
        let gradient = std::mem::take(gradient) + 1e-15;
        *momentum += (1.0 - MOMENTUM) * (gradient - *momentum);
        *square += (1.0 - SQUARES) * (gradient * gradient - *square);
        *weight -= decay * *weight + rate * *momentum / (square.sqrt() + 1e-8);
    }
}
