//! Activation functions, a register at a time.

use wug_core::kernel::{Isa, Job, Simd};
pub(super) use wug_core::kernel::{sigmoid_lanes, tanh_lanes};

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
