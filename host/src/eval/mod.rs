//! Scores a space or a learner on the papers' benchmarks.

mod men;
mod nonce;
mod ranking;
mod statistics;

pub use men::{Correlation, men};
pub use nonce::{NonceScore, Rank, nonce};
