//! Activation functions, a register at a time.

use wug_core::kernel::Simd;
pub(super) use wug_core::kernel::{sigmoid_lanes, tanh_lanes};

/// Replaces each value with its logistic function.
pub fn sigmoid(values: &mut [f32]) {
    wug_core::with_simd!(|s: S| for lanes in values.chunks_mut(S::LANES) {
        let found = sigmoid_lanes(s, s.read(lanes));
        s.write(lanes, found);
    });
}
