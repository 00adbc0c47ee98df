//! Written by `scripts/fit-requests`.

#[allow(clippy::approx_constant, reason = "any likeness is by chance")]
impl super::Weights {
    /// Those that wug comes with.
    pub const FITTED: &Self = &Self {
        which: [12.87, -0.49, 1.15, 1.52, -1.61, 1.55, 0.90, 0.76],
        whether: [
            1.57, 0.00, 1.08, 1.31, -1.29, 0.28, -0.36, 0.73, -3.30, 1.19, 2.01, -2.81, 1.20,
            -2.07, -0.94, 2.18, 1.08, 0.66, 0.90, -0.24,
        ],
    };
}
