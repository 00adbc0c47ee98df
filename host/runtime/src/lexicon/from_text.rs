//! What a word has for having been read in running text.
//!
//! [`Stored`] and [`Induced`] are stored as they are declared, so they may only gain variants.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wug_core::SentenceHash;
use wug_core::kernel::{dot, normalise, scale};

use super::{Entry, Lexicon, Origin};

/// A word with so many sentences, and less confidence than this, has no everyday equivalent.
const TELLING_SENTENCES: u64 = 8;
const LEAST_CONFIDENCE: f32 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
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

#[derive(Serialize, Deserialize)]
enum Stored {
    Quick(Option<Induced>),
    Thorough(Option<Induced>),
    /// In a record, this variant's number starts a masked model's predictions.
    Reserved,
    WithDocuments(bool, Option<Induced>, Vec<(SentenceHash, String)>),
}

impl From<FromText> for Stored {
    fn from(FromText { thorough, induced, documents, .. }: FromText) -> Self {
        let documents =
            Vec::from_iter(documents.iter().map(|(hash, name)| (*hash, name.to_string())));
        match (documents.is_empty(), thorough) {
            (true, false) => Self::Quick(induced),
            (true, true) => Self::Thorough(induced),
            (false, _) => Self::WithDocuments(thorough, induced, documents),
        }
    }
}

impl From<Stored> for FromText {
    fn from(stored: Stored) -> Self {
        let (thorough, induced, documents) = match stored {
            Stored::Quick(induced) => (false, induced, Vec::new()),
            Stored::Thorough(induced) => (true, induced, Vec::new()),
            Stored::Reserved => Default::default(),
            Stored::WithDocuments(thorough, induced, documents) => (thorough, induced, documents),
        };
        let documents = documents.into_iter().map(|(hash, name)| (hash, name.into())).collect();
        Self { thorough, induced, pending: false, documents }
    }
}

/// What the sentences of all the words that were read say of one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Induced {
    /// A byte for each dimension.
    direction: Vec<i8>,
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

    pub fn dimensions(&self) -> usize {
        self.direction.len()
    }
}

impl Origin {
    pub fn induced(&self) -> Option<&Induced> {
        self.from_text.as_ref()?.induced.as_ref()
    }

    /// Whether it was read, and neither given by a person nor read thoroughly.
    pub fn is_only_read(&self) -> bool {
        self.from_text.as_ref().is_some_and(|from_text| !from_text.thorough)
    }

    /// Whether it has evidence that its kept texts and the network would not give again.
    pub fn keeps_evidence(&self) -> bool {
        self.masked_model.is_some()
            || !self.has_all_texts()
            || self.sentences.most_texts() < self.sentences.used().len()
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
        for (hash, name) in other.from_text.iter().flat_map(|other| &other.documents) {
            merged.note_document(*hash, name);
        }
        Some(merged)
    }
}

impl Entry {
    /// The name of the document in which one of its [kept sentences](Self::kept_sentences) was read.
    pub fn document_of(&self, sentence: &str) -> Option<&str> {
        let mut held = self.origin.sentences.held().iter();
        let hash = held.find(|held| held.text.as_deref() == Some(sentence))?.hash;
        let mut documents = self.origin.from_text.as_ref()?.documents.iter();
        documents.find(|(own, _)| *own == hash).map(|(_, name)| &**name)
    }

    /// Whether it was read in many sentences, and yet no known word is likely to mean the same. Its
    /// neighbours among the learned words then say more than its guesses do.
    pub fn lacks_equivalent(&self) -> bool {
        self.origin.induced().is_some()
            && self.sentences >= TELLING_SENTENCES
            && self.confidence.is_some_and(|confidence| confidence < LEAST_CONFIDENCE)
    }
}

impl Lexicon {
    /// The entries, of which no word, form or teaching may be changed.
    pub(crate) fn entries_to_induce(&mut self) -> &mut [Entry] {
        &mut self.entries
    }
}
