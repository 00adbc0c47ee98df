//! What is kept of a learned word, the same on a host, on a chip and in C.

mod running_sum;
mod sentences;
mod state;
mod tombstones;

use core::fmt;

pub use self::running_sum::RunningSum;
pub use self::sentences::{Place, SentenceHash};
pub use self::state::WordState;
pub use self::tombstones::{Fact, Tombstone, TombstoneList, Tombstones, tombstone_name};
use crate::{Method, Random, Space};

/// The hash of whatever gave `hash`, followed by `value`. It takes a chip almost no code, and
/// cannot change, since lexicons store it.
#[inline(never)]
fn extend(hash: u64, value: u64) -> u64 {
    Random::new(hash ^ value).bits()
}

/// Names a method, its space, and all that was fitted for it there. Evidence adds up only under one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ModelId(u64);

impl ModelId {
    /// The model of a word that was stored without one.
    pub const UNRECORDED: Self = Self(0);

    /// The model that `method` is in `space`: the two of them, and all that was fitted for it.
    pub fn of(space: &Space<'_>, method: Method) -> Self {
        // How the tags of its own sections begin.
        let fitted = match method {
            Method::Wug => Some(b"WG"),
            Method::ALaCarte => Some(b"AL"),
            Method::Context2vec | Method::Substitutes | Method::SubstitutesIsf => Some(b"C2"),
            _ => None,
        };
        // A sum, so that the order of the sections does not matter.
        let mut sections: u64 = 0;
        for entry in space.directory() {
            if entry.tag.first_chunk() == fitted {
                let tag = u64::from(u32::from_le_bytes(entry.tag));
                sections = sections.wrapping_add(extend(tag << 32, entry.checksum.into()));
            }
        }
        Self(space.fingerprint()).mixed_with(method as u64).mixed_with(sections)
    }

    /// This model together with something that the space does not hold, such as a masked model.
    #[must_use]
    pub fn mixed_with(self, other: u64) -> Self {
        Self(extend(extend(self.0, 0), other))
    }

    /// The identity, for storing.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// An identity that was stored.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::space::format::{self, ALIGNMENT, CHECKED_FROM, Entry, Header, Tag};

    const SPACE: &[u8] = include_bytes!("../../../tests/files/space-v1.wug");

    /// The models of `wug` and `bag`, once the section `changed` has another checksum.
    fn models(changed: Tag) -> [ModelId; 2] {
        let mut words: Vec<u32> = SPACE.chunks(4).map(bytemuck::pod_read_unaligned).collect();
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        let header: Header = bytemuck::pod_read_unaligned(&bytes[..size_of::<Header>()]);
        let end = size_of::<Header>() + header.sections as usize * size_of::<Entry>();
        let directory: &mut [Entry] =
            bytemuck::cast_slice_mut(&mut bytes[size_of::<Header>()..end]);
        for entry in directory.iter_mut().filter(|entry| entry.tag == changed) {
            entry.checksum ^= 1;
        }
        let checksum = format::checksum(&bytes[CHECKED_FROM..end.next_multiple_of(ALIGNMENT)]);
        bytes[CHECKED_FROM - 4..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());

        let space = Space::open(bytes).unwrap();
        [Method::Wug, Method::Bag].map(|method| ModelId::of(&space, method))
    }

    #[test]
    fn a_refit_changes_the_model_of_that_method_alone() {
        let [wug, bag] = models(*b"none");
        assert_ne!(wug, bag);
        assert_eq!(models(format::NOTE), [wug, bag]);

        let [refitted, same] = models(*b"WGL1");
        assert_ne!(refitted, wug);
        assert_eq!(same, bag);
    }

    #[test]
    fn stored_identities_stay_the_same() {
        let identities = models(*b"none").map(ModelId::to_bits);
        assert_eq!(identities, [11023251356900320169, 11159113910724163499]);
    }
}
