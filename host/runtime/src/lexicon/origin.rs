//! What a word was learned from. Its vector follows from this and the space.
//!
//! These types are stored as they are declared: a change needs a new version of the file.

use serde::{Deserialize, Serialize};
use wug_core::{ModelId, SentenceHash};

use super::{FromText, Sentences};
use crate::passage::Prediction;

/// Evidence, added up over some sentences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sum {
    pub sentences: u64,
    pub evidence: Vec<f32>,
}

/// A sum that came without all of its sentences: from a version 1 file, or from a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inherited {
    /// A hash of the sum as it first came, so that a second copy of it is known for one.
    pub identity: u64,
    pub sum: Sum,
    /// The sentences that are known to be in it.
    pub covers: Vec<SentenceHash>,
}

/// A word as it was before a move that could not be undone from its sentences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Former {
    /// The fingerprint of the space that it was in.
    pub space: u64,
    pub model: ModelId,
    pub vector: Vec<f32>,
    pub confidence: Option<f32>,
    pub sentences: u64,
    pub evidence: Option<Vec<f32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The method, the space and its network, which made all the evidence here.
    pub model: ModelId,
    /// The masked model that read `sentences`.
    pub masked_model: Option<u64>,
    pub spelling: bool,
    pub center: bool,
    /// The word's other spellings, such as its plural, in order.
    pub forms: Vec<String>,
    pub sentences: Sentences,
    /// In the order of their identities.
    pub inherited: Vec<Inherited>,
    /// All the evidence of a word that `wug` learned, unless that is just one inherited sum.
    pub total: Option<Sum>,
    /// Whether some of it was mapped from another space.
    pub carried_over: bool,
    pub former: Vec<Former>,
    /// A word that was read has this at the end of its record.
    #[serde(skip)]
    pub from_text: Option<FromText>,
}

impl Default for Origin {
    fn default() -> Self {
        Self {
            model: ModelId::UNRECORDED,
            masked_model: None,
            spelling: false,
            center: false,
            forms: Vec::new(),
            sentences: Sentences::default(),
            inherited: Vec::new(),
            total: None,
            carried_over: false,
            former: Vec::new(),
            from_text: None,
        }
    }
}

impl Origin {
    /// The distinct sentences, with those of the inherited sums.
    pub fn count(&self) -> u64 {
        let covered = self.sentences.hashes().iter().filter(|&&hash| self.covers(hash)).count();
        let own = self.sentences.count() - covered as u64;
        self.inherited.iter().fold(own, |count, more| count.saturating_add(more.sum.sentences))
    }

    /// Whether an inherited sum holds this sentence's evidence already.
    pub fn covers(&self, hash: SentenceHash) -> bool {
        self.inherited.iter().any(|inherited| inherited.covers.contains(&hash))
    }

    pub fn sum(&self) -> Option<&Sum> {
        self.total.as_ref().or(self.inherited.first().map(|inherited| &inherited.sum))
    }

    /// Whether all the evidence could be made again from text.
    pub fn has_all_texts(&self) -> bool {
        self.inherited.is_empty() && self.sentences.used().iter().all(|held| held.text.is_some())
    }

    /// Adds another record of the word, which the same models made.
    pub fn merge(&mut self, other: Self) {
        self.from_text = self.merged_from_text(&other);
        self.forms.extend(other.forms);
        self.sentences.merge(other.sentences);

        self.inherited.extend(other.inherited);
        self.inherited.sort_by_key(|inherited| inherited.identity);
        self.inherited.dedup_by_key(|inherited| inherited.identity);

        self.carried_over |= other.carried_over;
        for former in other.former {
            if !self.former.contains(&former) {
                self.former.push(former);
            }
        }
    }

    /// What a masked model predicted, or nothing, for each sentence that has a finding.
    pub fn predictions(&self) -> impl Iterator<Item = &Vec<Prediction>> {
        self.sentences.held().iter().filter_map(|held| Some(&held.finding.as_ref()?.predictions))
    }

    /// Every list of evidence, each of which must be as long as the word's vector.
    pub fn all_evidence(&self) -> impl Iterator<Item = &Vec<f32>> {
        let sums = self.inherited.iter().map(|inherited| &inherited.sum).chain(&self.total);
        let findings = self.sentences.held().iter().filter_map(|held| held.finding.as_ref());
        sums.map(|sum| &sum.evidence).chain(findings.map(|finding| &finding.evidence))
    }
}
