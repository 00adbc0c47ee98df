//! What a word has for having been read in running text.
//!
//! These types are stored as they are declared: a change needs a new version of the file.

use serde::{Deserialize, Serialize};
use wug_core::kernel::{dot, normalise, scale};

use super::{Entry, Lexicon, Origin};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FromText {
    /// Whether the network reads its sentences however large the lexicon is.
    pub thorough: bool,
    pub studied: Option<Studied>,
    /// Whether its vector has yet to follow from its sentences.
    #[serde(skip)]
    pub pending: bool,
}

/// What the sentences of all the words that were read say of one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Studied {
    /// A byte for each dimension.
    direction: Vec<i8>,
    length: f32,
    /// For a word that the network has not read.
    pub confidence: f32,
}

impl Studied {
    /// `None` if `meaning` is zero.
    pub fn new(meaning: &[f32], confidence: f32) -> Option<Self> {
        let largest = meaning.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let length = dot(meaning, meaning).sqrt();
        let direction = meaning.iter().map(|value| (value / largest * 127.0).round() as i8);
        length.is_normal().then(|| Self { direction: direction.collect(), length, confidence })
    }

    /// It is less the space's mean, and of about unit length if there was much to go on.
    pub fn meaning(&self) -> Vec<f32> {
        let mut meaning: Vec<f32> = self.direction.iter().map(|&value| value.into()).collect();
        normalise(&mut meaning);
        scale(&mut meaning, self.length);
        meaning
    }

    pub fn dimensions(&self) -> usize {
        self.direction.len()
    }
}

impl Origin {
    pub fn studied(&self) -> Option<&Studied> {
        self.from_text.as_ref()?.studied.as_ref()
    }

    /// Whether it has no sentence or form that `earlier`, which it holds all of, lacks.
    pub fn has_heard_only(&self, earlier: &Self) -> bool {
        self.forms == earlier.forms
            && self.sentences.hashes() == earlier.sentences.hashes()
            && self.sentences.count() == earlier.sentences.count()
    }

    /// Whether it keeps the same texts as `earlier`, and has the same models read them.
    pub fn is_read_as(&self, earlier: &Self) -> bool {
        let settings = |origin: &Self| {
            let thorough = origin.from_text.as_ref().map(|from_text| from_text.thorough);
            (
                origin.model,
                origin.masked_model,
                origin.spelling,
                origin.center,
                thorough,
                origin.sentences.most_texts(),
            )
        };
        let kept = self.sentences.texts().take(self.sentences.most_texts());
        settings(self) == settings(earlier) && kept.eq(earlier.sentences.texts())
    }

    /// Puts the shortest spelling first. It is the base, if the base has been seen.
    pub fn order_forms(&mut self) {
        self.forms.sort_by(|a, b| a.len().cmp(&b.len()).then(a.cmp(b)));
        self.forms.dedup();
    }

    /// What the two come to together. Sentences that a person gave are always read by the network.
    pub(super) fn merged_from_text(&self, other: &Self) -> Option<FromText> {
        let is_thorough = |origin: &Self| match &origin.from_text {
            Some(from_text) => from_text.thorough,
            None => !origin.sentences.is_empty() || !origin.inherited.is_empty(),
        };
        let mut merged = self.from_text.as_ref().or(other.from_text.as_ref())?.clone();
        merged.thorough = is_thorough(self) || is_thorough(other);
        Some(merged)
    }
}

impl Lexicon {
    /// The entries, of which no word, form or teaching may be changed.
    pub(crate) fn entries_to_study(&mut self) -> &mut [Entry] {
        &mut self.entries
    }
}
