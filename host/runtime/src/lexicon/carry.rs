//! The linear maps with which a space carries over the words of the space that it replaces.

use wug_core::internal::format::Tag;
use wug_core::{Encoding, Table};

use super::Lexicon;
use crate::Space;
use crate::space::Section;

/// The old space's fingerprint, as a `u64`.
const FROM: Tag = *b"OLDF";
/// A table: row `k` is where dimension `k` of an old vector goes.
const VECTORS: Tag = *b"OLDV";
/// A table: the same for the `wug` method's evidence.
const EVIDENCE: Tag = *b"OLDE";

/// Takes vectors and evidence from an older space into the one that holds the map.
pub struct CarryMap<'a> {
    vectors: Table<'a>,
    evidence: Table<'a>,
}

impl<'a> CarryMap<'a> {
    /// The map that `space` has for the words of `lexicon`.
    pub(crate) fn of(space: &'a Space, lexicon: &Lexicon) -> Option<Self> {
        let view = space.view();
        if view.section(FROM)? != lexicon.fingerprint().to_le_bytes() {
            return None;
        }
        let fits = |table: &Table<'_>| {
            table.rows() == lexicon.dimensions() && table.dimensions() == view.dimensions()
        };
        let table = |tag| view.tagged_table(tag).filter(fits);
        Some(Self { vectors: table(VECTORS)?, evidence: table(EVIDENCE)? })
    }

    /// The sections that hold two matrices, each with a row for every dimension of `old`.
    pub fn sections(old: &Space, vectors: &[f32], evidence: &[f32]) -> Vec<Section<'static>> {
        let columns = vectors.len() / old.view().dimensions();
        vec![
            Section::bytes(FROM, old.view().fingerprint().to_le_bytes().to_vec()),
            Section::table(VECTORS, Encoding::F16, vectors, columns),
            Section::table(EVIDENCE, Encoding::F16, evidence, columns),
        ]
    }

    pub(crate) fn vector(&self, old: &[f32]) -> Vec<f32> {
        apply(&self.vectors, old)
    }

    pub(crate) fn evidence(&self, old: &[f32]) -> Vec<f32> {
        apply(&self.evidence, old)
    }
}

fn apply(matrix: &Table<'_>, old: &[f32]) -> Vec<f32> {
    let mut new = vec![0.0; matrix.dimensions()];
    matrix.add_all(old, &mut new);
    new
}
