//! Activation functions over slices.

use wug_core::kernel::{Simd, sigmoid_lanes};

/// Replaces each value with its logistic function.
pub fn sigmoid(values: &mut [f32]) {
    wug_core::with_simd!(|s: S| for lanes in values.chunks_mut(S::LANES) {
        s.write(lanes, sigmoid_lanes(s, s.read(lanes)));
    });
}
