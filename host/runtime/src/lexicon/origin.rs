//! What a word was learned from. Its vector follows from this and the space.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use wug_core::kernel::{add_scaled, scale};
use wug_core::{ModelId, SentenceHash};

use super::{FromText, Induced, Sentences};

/// Evidence, added up over some sentences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sum {
    pub sentences: u64,
    pub evidence: Vec<f32>,
}

impl Sum {
    pub fn zero(dimensions: usize) -> Self {
        Self { sentences: 0, evidence: vec![0.0; dimensions] }
    }

    pub fn add(&mut self, sentences: u64, evidence: &[f32]) {
        add_scaled(&mut self.evidence, 1.0, evidence);
        self.sentences = self.sentences.saturating_add(sentences);
    }

    /// Keeps the equal shares of so many of its sentences.
    pub fn keep(&mut self, sentences: u64) {
        scale(&mut self.evidence, sentences as f32 / self.sentences.max(1) as f32);
        self.sentences = sentences;
    }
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

    pub fn has(&self, hash: SentenceHash) -> bool {
        self.covers.iter().any(|one| one.is_same(hash))
    }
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

impl Origin {
    /// The distinct sentences, with those of the inherited sums.
    pub fn count(&self) -> u64 {
        self.sentences.count().saturating_add(self.unnamed())
    }

    /// How many sentences have no hash.
    pub fn unnamed(&self) -> u64 {
        self.inherited.iter().map(Inherited::unnamed).fold(0, u64::saturating_add)
    }

    pub fn sum(&self) -> Option<&Sum> {
        self.total.as_ref().or(self.inherited.first().map(|inherited| &inherited.sum))
    }

    pub fn induced(&self) -> Option<&Induced> {
        self.from_text.as_ref()?.induced.as_ref()
    }

    /// Whether it was read, and neither given by a person nor read thoroughly.
    pub fn is_only_read(&self) -> bool {
        self.from_text.as_ref().is_some_and(|from_text| !from_text.thorough)
    }

    /// Whether all the evidence could be made again from text.
    pub fn has_all_texts(&self) -> bool {
        self.inherited.is_empty() && self.sentences.used().iter().all(|held| held.text.is_some())
    }

    /// Whether it has evidence that its kept texts and the network would not give again.
    pub fn keeps_evidence(&self) -> bool {
        self.masked_model.is_some()
            || !self.has_all_texts()
            || self.sentences.most_texts < self.sentences.used().len()
    }

    /// Adds sums, each once.
    pub fn add_inherited(&mut self, more: impl IntoIterator<Item = Inherited>) {
        self.inherited.extend(more);
        self.inherited.sort_by_key(|one| (Reverse(one.covers.len()), one.identity));
        self.inherited.dedup_by_key(|one| one.identity);
    }

    /// The inherited sums as one, in which no sentence counts twice or after it was forgotten.
    ///
    /// A sum is taken whole if it can be. Else it gives an equal share to each of its sentences
    /// that neither an earlier sum has, nor is held with evidence of its own. One with no part goes.
    pub fn pool(&mut self, dimensions: usize) -> Inherited {
        let mut pooled = Inherited { identity: 0, sum: Sum::zero(dimensions), covers: Vec::new() };
        let is_held = |hash| self.sentences.get(hash).is_some();
        self.inherited.retain(|inherited| {
            let mut own = inherited.covers.clone();
            own.retain(|&hash| self.sentences.has(hash) && !pooled.has(hash));
            let is_needed = inherited.unnamed() > 0 || !own.iter().all(|&hash| is_held(hash));
            if !is_needed || own.len() < inherited.covers.len() {
                own.retain(|&hash| !is_held(hash));
            }

            let mut share = inherited.sum.clone();
            share.keep(inherited.unnamed() + own.len() as u64);
            pooled.sum.add(share.sentences, &share.evidence);
            pooled.covers.extend(own);
            is_needed
        });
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

    /// Adds another record of the word, which the same models made.
    pub fn merge(&mut self, other: Self) {
        // Sentences that a person gave are always read by the network.
        let thorough = [&*self, &other].into_iter().any(|origin| match &origin.from_text {
            Some(from_text) => from_text.thorough,
            None => !origin.sentences.is_empty() || !origin.inherited.is_empty(),
        });
        if let Some(theirs) = &other.from_text {
            let own = self.from_text.get_or_insert_with(|| theirs.clone());
            theirs.documents.iter().for_each(|(hash, name)| own.note_document(*hash, name));
        }
        self.from_text.iter_mut().for_each(|own| own.thorough = thorough);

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
}
