//! One learned word, and the shorter record of it that a device or a version 1 file has.

use serde::{Deserialize, Serialize};
use wug_core::{Method, ModelId, SentenceHash};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Former, Inherited, Origin, Sum, Taught};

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

/// A word whose evidence is one sum, with as much as is known of its sentences.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The word.
    pub word: String,
    /// How it was learned.
    pub method: Method,
    /// What made its evidence.
    pub model: ModelId,
    /// How many sentences it was learned from. With `evidence`, how many that is the sum of.
    pub sentences: u64,
    /// Its vector.
    pub vector: Vec<f32>,
    /// From 0 to 1, for the methods that give one.
    pub confidence: Option<f32>,
    /// The summed evidence of a word that `wug` learned.
    pub evidence: Option<Vec<f32>>,
    /// Whether its spelling was used.
    pub spelling: bool,
    /// Whether the mean vector was removed from the rows that were summed.
    pub center: bool,
    /// Some or all of its sentences, the smallest hash first.
    pub heard: Vec<Remembered>,
}

/// A sentence of a [`Summary`].
#[derive(Clone, Debug, PartialEq)]
pub struct Remembered {
    /// Its hash.
    pub hash: SentenceHash,
    /// Its text, if that was kept.
    pub text: Option<String>,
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

    /// The entry that a device's record stands for.
    pub fn from_summary(summary: Summary) -> Self {
        let Summary { method, model, sentences, spelling, center, .. } = summary;
        let mut origin = Origin { model, spelling, center, ..Origin::default() };
        for Remembered { hash, text } in &summary.heard {
            match text {
                Some(text) => origin.sentences.hear(*hash, text, None),
                None => origin.sentences.count_in(*hash),
            }
        }

        let texts = origin.sentences.texts().count() as u64;
        if texts > 0 && texts >= sentences {
            origin.total = summary.evidence.map(|evidence| Sum { sentences, evidence });
        } else if method.adds_up() {
            // Under `bag`, the vector is the sum.
            let bag = || (method == Method::Bag).then(|| summary.vector.clone());
            origin.inherited.extend(summary.evidence.or_else(bag).map(|evidence| Inherited {
                identity: identity(sentences, &evidence),
                sum: Sum { sentences, evidence },
                covers: origin.sentences.hashes().to_vec(),
            }));
        }

        let Summary { word, vector, confidence, .. } = summary;
        Self { word, method, sentences, vector, confidence, origin, taught: None }
    }

    /// The record that a device would have of the word, with the sentences that its sum is of.
    pub fn summary(&self) -> Summary {
        let origin = &self.origin;
        let sum = origin.sum().filter(|_| self.method != Method::Bag);
        let used = origin.sentences.used().iter();
        Summary {
            word: self.word.clone(),
            method: self.method,
            model: origin.masked_model.map_or(origin.model, |id| origin.model.mixed_with(id)),
            sentences: sum.map_or(self.sentences, |sum| sum.sentences),
            vector: self.vector.clone(),
            confidence: self.confidence,
            evidence: sum.map(|sum| sum.evidence.clone()),
            spelling: origin.spelling,
            center: origin.center,
            heard: used
                .map(|held| Remembered { hash: held.hash, text: held.text.clone() })
                .collect(),
        }
    }

    /// The record to keep of the word as it leaves the space with this fingerprint.
    pub(crate) fn as_former(&self, space: u64) -> Former {
        let Summary { model, sentences, vector, confidence, evidence, .. } = self.summary();
        Former { space, model, vector, confidence, sentences, evidence }
    }

    /// The word as `former` has it.
    pub(crate) fn restored(&self, former: &Former) -> Self {
        let Former { model, vector, confidence, sentences, evidence, .. } = former.clone();
        let summary = Summary { model, vector, confidence, sentences, evidence, ..self.summary() };
        Self::from_summary(summary)
    }
}

fn identity(sentences: u64, evidence: &[f32]) -> u64 {
    xxh3_64_with_seed(bytemuck::cast_slice(evidence), sentences)
}
