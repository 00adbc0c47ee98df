//! Takes a lexicon's vectors and evidence into a space that has replaced its own.

use wug_core::Table;
use wug_core::space::carry;

use super::Lexicon;
use crate::Space;

pub(crate) struct CarryMap<'a>(carry::CarryMap<'a>);

impl<'a> CarryMap<'a> {
    /// The map that `space` has for the words of `lexicon`.
    pub fn of(space: &'a Space, lexicon: &Lexicon) -> Option<Self> {
        carry::CarryMap::of(space.view(), lexicon.fingerprint(), lexicon.dimensions()).map(Self)
    }

    pub fn vector(&self, old: &[f32]) -> Vec<f32> {
        apply(&self.0.vectors, old)
    }

    pub fn evidence(&self, old: &[f32]) -> Vec<f32> {
        apply(&self.0.evidence, old)
    }
}

fn apply(matrix: &Table<'_>, old: &[f32]) -> Vec<f32> {
    let mut new = vec![0.0; matrix.dimensions()];
    matrix.add_all(old, &mut new);
    new
}
