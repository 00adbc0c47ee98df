//! A 64-bit hash that takes a chip almost no code. Lexicons store its values, so it cannot change.

use crate::Random;

/// The hash of whatever gave `hash`, followed by `value`.
#[inline(never)]
pub(super) fn extend(hash: u64, value: u64) -> u64 {
    Random::new(hash ^ value).bits()
}

#[inline(never)]
pub(super) fn of_text(seed: u64, text: &str) -> u64 {
    text.bytes().fold(extend(seed, 0), |hash, byte| extend(hash, byte.into()))
}
