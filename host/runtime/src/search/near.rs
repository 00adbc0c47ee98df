//! Nearest neighbours among a space's words and some learned ones.

use serde::Serialize;

use crate::{Result, Space};

/// A word, and its cosine with a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// The word.
    pub word: String,
    /// The cosine.
    pub similarity: f32,
}

impl Neighbour {
    pub fn new(word: String, similarity: f32) -> Self {
        Self { word, similarity }
    }
}

/// Which words a search may find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Among {
    /// The space's.
    Known,
    /// The lexicon's.
    Learned,
    /// Both. A learned word takes the place of the space's word of the same spelling.
    #[default]
    All,
}

pub(crate) struct Query<'a> {
    pub vector: &'a [f32],
    pub except: &'a str,
    pub count: usize,
    pub among: Among,
}

impl Space {
    /// The words nearest to a query, given each learned word's cosine with it.
    pub(crate) fn nearest_beside<'a>(
        &'a self,
        query: &Query<'_>,
        learned: impl Iterator<Item = (&'a str, f32)>,
        is_learned: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Vec<Neighbour>> {
        let Query { vector, except, count, among } = *query;
        let view = self.view();
        if vector.len() != view.dimensions() {
            return Err(wug_core::Error::Dimensions.into());
        }

        let mut found = Vec::new();
        if among != Among::Learned {
            let is_replaced = |word| among == Among::All && is_learned(word);
            let allow = |row| view.word(row) != except && !is_replaced(view.word(row));
            let rows = self.nearest_rows(vector, count, &allow)?.concat();
            found.extend(rows.iter().map(|found| (view.word(found.row), found.similarity)));
        }
        if among != Among::Known {
            let mut to_beat = None;
            for (word, cosine) in learned {
                if to_beat.is_none_or(|least| cosine > least) && word != except {
                    found.push((word, cosine));
                }
                if found.len() > count.saturating_mul(2) {
                    keep_nearest(&mut found, count);
                    to_beat = found.last().map(|&(_, least)| least);
                }
            }
        }
        keep_nearest(&mut found, count);
        Ok(found.into_iter().map(|(word, cosine)| Neighbour::new(word.into(), cosine)).collect())
    }
}

/// Of equal cosines, the earlier stays first.
fn keep_nearest(found: &mut Vec<(&str, f32)>, count: usize) {
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.truncate(count);
}
