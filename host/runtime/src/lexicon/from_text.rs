//! What a word has for having been read in running text.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wug_core::SentenceHash;
use wug_core::kernel::{dot, normalise, scale};

#[derive(Clone, Debug, Default)]
pub(crate) struct FromText {
    /// Whether the network reads its sentences however large the lexicon is.
    pub thorough: bool,
    pub induced: Option<Induced>,
    /// Whether its vector has yet to follow from its sentences.
    pub pending: bool,
    /// The document of each kept sentence, in the order of their hashes.
    pub documents: Vec<(SentenceHash, Arc<str>)>,
}

/// The names of its documents are no part of what a word is.
impl PartialEq for FromText {
    fn eq(&self, other: &Self) -> bool {
        (self.thorough, &self.induced, self.pending)
            == (other.thorough, &other.induced, other.pending)
    }
}

impl FromText {
    /// Of two documents with one sentence, the first by name stays, so that order does not matter.
    pub fn note_document(&mut self, hash: SentenceHash, name: &Arc<str>) {
        match self.documents.binary_search_by_key(&hash, |&(hash, _)| hash) {
            Ok(index) if *name < self.documents[index].1 => self.documents[index].1 = name.clone(),
            Ok(_) => {}
            Err(index) => self.documents.insert(index, (hash, name.clone())),
        }
    }
}

/// What the sentences of all the words that were read say of one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Induced {
    /// A byte for each dimension.
    pub(super) direction: Vec<i8>,
    length: f32,
    /// The chance that its first guess is the word or a synonym.
    pub confidence: f32,
}

impl Induced {
    /// `None` if `meaning` is zero.
    pub fn new(meaning: &[f32], confidence: f32) -> Option<Self> {
        let largest = meaning.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let length = dot(meaning, meaning).sqrt();
        let step = 127.0 / largest;
        let direction = meaning.iter().map(|value| (value * step + 0.5_f32.copysign(*value)) as i8);
        length.is_normal().then(|| Self { direction: direction.collect(), length, confidence })
    }

    /// It is less the space's mean.
    pub fn meaning(&self) -> Vec<f32> {
        let mut meaning: Vec<f32> = self.direction.iter().map(|&value| value.into()).collect();
        normalise(&mut meaning);
        scale(&mut meaning, self.length);
        meaning
    }
}
