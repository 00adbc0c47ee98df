//! A 64-bit hash that takes a chip almost no code. Lexicons store its values, so it cannot change.

use crate::Random;

/// The hash of whatever gave `hash`, followed by `value`.
#[inline(never)]
pub(super) fn extend(hash: u64, value: u64) -> u64 {
    Random::new(hash ^ value).bits()
}
