//! Activation functions, a register at a time.

use wug_core::internal::{Isa, Job, Simd, logistic_gradient};

#[inline(always)]
pub(super) fn sigmoid_lanes<S: Simd>(s: S, x: S::V) -> S::V {
    logistic_gradient(s, x, s.splat(0.0), s.splat(-1.0))
}

/// `tanh x = 2σ(2x) - 1`.
#[inline(always)]
pub(super) fn tanh_lanes<S: Simd>(s: S, x: S::V) -> S::V {
    logistic_gradient(s, s.add(x, x), s.splat(0.5), s.splat(-2.0))
}

/// Replaces each value with its logistic function.
pub fn sigmoid(values: &mut [f32]) {
    Isa::best().run(Sigmoid(values));
}

struct Sigmoid<'a>(&'a mut [f32]);

impl Job for Sigmoid<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        for lanes in self.0.chunks_mut(S::LANES) {
            s.write(lanes, sigmoid_lanes(s, s.read(lanes)));
        }
    }
}
