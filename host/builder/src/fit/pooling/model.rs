//! The network as the training loop sees it.

use std::marker::PhantomData;

use wug_runtime::Space;

use super::network::{Inputs, Network, Pass, Window};
use super::parameters::{Parts, Size};
use crate::fit::encoder::{Answer, Targets, sampled_softmax, squared_error};
use crate::fit::training::{Gradient, Model, Part};

/// Windows that go through the network together: few enough for their activations to stay in cache.
pub(super) const SHARD_WINDOWS: usize = 256;

const DECAY: f32 = 0.05;

/// A word's row is seldom met, so it steps further.
const RATE_FACTORS: Parts<f32> = Parts {
    words: 4.0,
    local: 1.0,
    first: 1.0,
    second: 1.0,
    output: 1.0,
    copy: 1.0,
    attention: 2.0,
};

pub(super) struct Shard<'a> {
    pub windows: Vec<Window>,
    pub goal: Goal<'a>,
}

/// What a shard's windows should yield.
pub(super) enum Goal<'a> {
    /// Evidence that picks each answer out of the negatives.
    Pick { targets: &'a Targets, answers: Vec<Answer>, negatives: Vec<u32>, echo_penalty: f32 },
    /// This evidence, end to end.
    Match(Vec<f32>),
}

/// A network in training, whose shards borrow their targets for `'a`.
pub(super) struct Pooling<'a> {
    size: Size,
    inputs: Inputs,
    pub weights: Vec<f32>,
    pub rate_factors: [f32; Parts::COUNT],
    shards: PhantomData<Shard<'a>>,
}

impl Pooling<'_> {
    pub fn new(space: &Space, size: Size, weights: Vec<f32>) -> Self {
        let rate_factors = RATE_FACTORS.into_array();
        Self { size, inputs: Inputs::new(space), weights, rate_factors, shards: PhantomData }
    }

    /// Holds the chosen parts at zero.
    pub fn ablate(&mut self, chosen: Parts<bool>) {
        let parts = self.size.split_mut(&mut self.weights).into_array();
        let parts = parts.into_iter().zip(&mut self.rate_factors);
        for ((weights, rate_factor), is_chosen) in parts.zip(chosen.into_array()) {
            if is_chosen {
                weights.fill(0.0);
                *rate_factor = 0.0;
            }
        }
    }

    /// Each window's evidence, end to end.
    pub fn evidence(&self, windows: &[Window]) -> Vec<f32> {
        Pass::default().forward(&self.network(), windows)
    }

    fn network(&self) -> Network<'_> {
        Network { size: self.size, weights: self.size.split(&self.weights), inputs: &self.inputs }
    }
}

impl<'a> Model for Pooling<'a> {
    const NAME: &'static str = "wug";
    type Shard = Shard<'a>;
    type Scratch = Pass;

    fn parts(&mut self) -> Vec<Part<'_>> {
        let parts = self.size.split_mut(&mut self.weights).into_array();
        let part = |(weights, rate_factor)| Part { weights, rate_factor, decay: DECAY };
        parts.into_iter().zip(self.rate_factors).map(part).collect()
    }

    fn add_gradient(&self, shard: &Shard<'a>, pass: &mut Pass, gradient: &mut Gradient) -> f64 {
        let network = self.network();
        let evidence = pass.forward(&network, &shard.windows);
        let loss = match &shard.goal {
            Goal::Pick { targets, answers, negatives, echo_penalty } => {
                sampled_softmax(targets, negatives, answers, *echo_penalty, &evidence)
            }
            Goal::Match(expected) => squared_error(expected, &evidence),
        };
        pass.backward(&network, &loss.gradient, &mut self.size.split_mut(&mut gradient.parts));
        loss.value
    }
}
