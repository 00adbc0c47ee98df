//! What a word was learned from. Its vector follows from this and the space.
//!
//! These types are stored as they are declared: a change needs a new version of the file.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use wug_core::kernel::add_scaled;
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

impl Inherited {
    /// How many of its sentences have no hash.
    pub fn unnamed(&self) -> u64 {
        self.sum.sentences.saturating_sub(self.covers.len() as u64)
    }
}

/// What a word's inherited sums come to.
pub(crate) struct Pooled {
    pub sum: Sum,
    /// The sentences with hashes that it stands for.
    pub covers: Vec<SentenceHash>,
    /// Whether each sum had any part in it.
    are_needed: Vec<bool>,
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
    /// Those that cover the most come first, and equals in the order of their identities.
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
        self.sentences.count().saturating_add(self.unnamed())
    }

    /// How many sentences have no hash.
    pub fn unnamed(&self) -> u64 {
        self.inherited.iter().map(Inherited::unnamed).fold(0, u64::saturating_add)
    }

    /// Whether an inherited sum holds this sentence's evidence.
    pub fn covers(&self, hash: SentenceHash) -> bool {
        self.inherited.iter().flat_map(|inherited| &inherited.covers).any(|one| one.is_same(hash))
    }

    /// Adds sums, each once.
    pub fn add_inherited(&mut self, more: impl IntoIterator<Item = Inherited>) {
        self.inherited.extend(more);
        self.inherited.sort_by_key(|one| (Reverse(one.covers.len()), one.identity));
        self.inherited.dedup_by_key(|one| one.identity);
    }

    /// Adds up the inherited sums, so that no sentence counts twice or after it was forgotten.
    ///
    /// A sum is taken whole if it can be. Else it gives an equal share to each of its sentences
    /// that neither an earlier sum has, nor `stands_alone` with evidence of its own.
    pub fn sum_of_inherited(
        &self,
        dimensions: usize,
        stands_alone: impl Fn(SentenceHash) -> bool,
    ) -> Pooled {
        let sum = Sum { sentences: 0, evidence: vec![0.0; dimensions] };
        let mut pooled = Pooled { sum, covers: Vec::new(), are_needed: Vec::new() };
        for inherited in &self.inherited {
            let mut own = inherited.covers.clone();
            own.retain(|&hash| {
                self.sentences.has(hash) && !pooled.covers.iter().any(|one| one.is_same(hash))
            });
            let is_needed = inherited.unnamed() > 0 || !own.iter().all(|&hash| stands_alone(hash));
            if !is_needed || own.len() < inherited.covers.len() {
                own.retain(|&hash| !stands_alone(hash));
            }

            let mut share = inherited.sum.clone();
            share.keep(inherited.unnamed() + own.len() as u64);
            add_scaled(&mut pooled.sum.evidence, 1.0, &share.evidence);
            pooled.sum.sentences = pooled.sum.sentences.saturating_add(share.sentences);
            pooled.covers.extend(own);
            pooled.are_needed.push(is_needed);
        }
        pooled
    }

    /// [`Origin::sum_of_inherited`] beside the sentences that are held. Sums with no part are dropped.
    pub fn pool(&mut self, dimensions: usize) -> Pooled {
        let pooled = self.sum_of_inherited(dimensions, |hash| self.sentences.get(hash).is_some());
        let mut are_needed = pooled.are_needed.iter();
        self.inherited.retain(|_| are_needed.next().is_some_and(|&is_needed| is_needed));
        pooled
    }

    /// Drops a sentence. Until the word is learned again, the total loses an equal share.
    pub fn forget(&mut self, hash: SentenceHash) {
        self.sentences.forget(hash);
        self.total = self.sum().cloned();
        self.total.iter_mut().for_each(|total| total.keep(total.sentences.saturating_sub(1)));
    }

    /// The same for all the sentences that have no hash.
    pub fn forget_unnamed(&mut self) {
        let unnamed = self.unnamed();
        self.total.iter_mut().for_each(|total| total.keep(total.sentences.saturating_sub(unnamed)));
        self.inherited.retain(|inherited| !inherited.covers.is_empty());
        self.inherited.iter_mut().for_each(|one| one.sum.keep(one.covers.len() as u64));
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
        self.add_inherited(other.inherited);

        self.carried_over |= other.carried_over;
        for former in other.former {
            if !self.former.contains(&former) {
                self.former.push(former);
            }
        }
    }

    /// What a masked model predicted, or nothing, for each sentence that has a contribution.
    pub fn predictions(&self) -> impl Iterator<Item = &Vec<Prediction>> {
        self.sentences
            .held()
            .iter()
            .filter_map(|held| Some(&held.contribution.as_ref()?.predictions))
    }

    /// Every list of evidence, each of which must be as long as the word's vector.
    pub fn all_evidence(&self) -> impl Iterator<Item = &Vec<f32>> {
        let sums = self.inherited.iter().map(|inherited| &inherited.sum).chain(&self.total);
        let contributions =
            self.sentences.held().iter().filter_map(|held| held.contribution.as_ref());
        sums.map(|sum| &sum.evidence)
            .chain(contributions.map(|contribution| &contribution.evidence))
    }
}
