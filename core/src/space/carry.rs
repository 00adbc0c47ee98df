//! The linear maps with which a space carries over the words of the spaces that it replaces.

use super::format::Tag;
use crate::{Space, Table};

/// The fingerprint of each space that is replaced, as a `u64`.
pub const REPLACED: Tag = *b"OLDF";

/// The most spaces that one replaces.
pub const MOST_REPLACED: usize = 16;

/// Takes vectors and evidence from an older space into the one that holds the map. In each table,
/// row `k` is where dimension `k` goes.
#[derive(Clone, Copy)]
pub struct CarryMap<'a> {
    /// For a word's vector.
    pub vectors: Table<'a>,
    /// For the `wug` method's evidence.
    pub evidence: Table<'a>,
}

impl<'a> CarryMap<'a> {
    /// The tables for the vectors and the evidence of the replaced space with this `number`.
    pub fn tags(number: usize) -> [Tag; 2] {
        let letter = b'D' + number as u8;
        [[b'O', b'L', letter, b'V'], [b'O', b'L', letter, b'E']]
    }

    /// Whether a section is one of the maps'.
    pub fn owns(tag: Tag) -> bool {
        tag.starts_with(b"OL")
    }

    /// The map that `space` has for the one with this `fingerprint` and so many `dimensions`.
    pub fn of(space: &Space<'a>, fingerprint: u64, dimensions: usize) -> Option<Self> {
        let mut replaced = space.section(REPLACED)?.as_chunks().0.iter().take(MOST_REPLACED);
        let [vectors, evidence] =
            Self::tags(replaced.position(|&old| old == fingerprint.to_le_bytes())?);
        let fits = |table: &Table<'_>| {
            table.rows() == dimensions && table.dimensions() == space.dimensions()
        };
        let table = |tag| space.tagged_table(tag).filter(fits);
        Some(Self { vectors: table(vectors)?, evidence: table(evidence)? })
    }
}
