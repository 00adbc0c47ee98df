//! One learned word.

use serde::{Deserialize, Serialize};
use wug_core::{Fact, Method};

use super::{Origin, Taught};

/// One learned word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The word, cased as its space's words are.
    pub word: String,
    /// How it was learned.
    pub method: Method,
    /// How many sentences it was learned from. Under `wug` and `bag`, a repeat does not count.
    pub sentences: u64,
    /// Its vector.
    pub vector: Vec<f32>,
    /// From 0 to 1, for the methods that give one.
    pub confidence: Option<f32>,
    #[serde(default)]
    pub(crate) origin: Origin,
    #[serde(default)]
    pub(crate) taught: Option<Box<Taught>>,
}

impl Entry {
    pub(crate) fn new(word: String, method: Method, sentences: u64, vector: Vec<f32>) -> Self {
        let origin = Origin::default();
        Self { word, method, sentences, vector, confidence: None, origin, taught: None }
    }

    /// The sentences whose text the lexicon keeps, in no useful order.
    pub fn kept_sentences(&self) -> impl Iterator<Item = &str> {
        self.origin.sentences.texts()
    }

    /// The other spellings that it was learned under, such as its plural.
    pub fn forms(&self) -> &[String] {
        &self.origin.forms
    }

    /// Whether it was mapped from another space, for want of sentences to learn it again from.
    pub fn is_carried_over(&self) -> bool {
        self.origin.carried_over
    }

    /// Whether its guesses are a masked model's.
    pub fn is_predicted(&self) -> bool {
        self.origin.predictions().any(|predictions| !predictions.is_empty())
    }

    /// The word, and then its other forms.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.word).chain(&self.origin.forms).map(String::as_str)
    }

    /// Whether it rests on sentences that have no hash, as a word of a version 1 file does.
    pub(crate) fn has_unnamed(&self) -> bool {
        self.origin.unnamed() > 0 || self.sentences > 0 && self.origin.sentences.is_empty()
    }

    /// Its sentences, and each thing that it was taught.
    pub(crate) fn facts(&self) -> impl Iterator<Item = Fact> {
        let sentences = self.origin.sentences.hashes().iter().map(|&hash| Fact::sentence(hash));
        let taught = (0..).map_while(|index| self.teaching().fact(index));
        sentences.chain(taught).chain(self.has_unnamed().then_some(Fact::UNNAMED))
    }

    /// Whether it has heard all that `other` has, as far as can be told.
    pub(crate) fn has_heard_all_of(&self, other: &Self) -> bool {
        let has = |&hash| self.origin.sentences.may_have(hash);
        other.origin.sentences.hashes().iter().all(has)
            && (!other.has_unnamed() || self.sentences >= other.sentences)
    }
}
