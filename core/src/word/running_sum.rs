//! A word's evidence where there is no room for each sentence's: on a chip, and in a C caller's memory.

use super::{Place, SentenceHash};
use crate::kernel::{add_scaled, scale};
use crate::limits::EVIDENCE_SENTENCES;

/// Which sentences a sum of evidence is made of: those that a host would use, in three bytes each.
///
/// A sentence that leaves takes its own evidence with it if that can be had, and else an equal share.
#[derive(Clone, Debug, Default)]
pub struct RunningSum {
    /// In ascending order.
    hashes: heapless::Vec<[u8; 3], EVIDENCE_SENTENCES>,
    /// How many sentences the sum holds. The oldest formats name only some of them.
    pub sentences: u32,
}

impl RunningSum {
    /// The [short](SentenceHash::short) hashes, smallest first.
    pub fn hashes(&self) -> &[[u8; 3]] {
        &self.hashes
    }

    /// Whether the sentence is one of them.
    pub fn has(&self, hash: SentenceHash) -> bool {
        matches!(self.place(hash), Place::Repeat(_))
    }

    /// Names a sentence that the sum holds already.
    pub fn note(&mut self, hash: SentenceHash) {
        if let Place::New(index) = self.place(hash) {
            // A record has no more than there is room for.
            let _ = self.hashes.insert(index.min(self.hashes.len()), hash.short());
        }
    }

    /// Adds a sentence's `evidence` to `sum`, unless it is a repeat or is not in the sample, and
    /// says whether it did.
    pub fn add(&mut self, hash: SentenceHash, evidence: &[f32], sum: &mut [f32]) -> bool {
        let Place::New(_) = self.place(hash) else { return false };
        if let Some(&largest) = self.hashes.get(EVIDENCE_SENTENCES - 1) {
            self.remove(SentenceHash::from_short(largest), None, sum);
        }
        self.note(hash);
        self.sentences = self.sentences.saturating_add(1);
        add_scaled(sum, 1.0, evidence);
        true
    }

    /// Takes a sentence out of `sum`.
    #[inline(never)]
    pub fn remove(&mut self, hash: SentenceHash, evidence: Option<&[f32]>, sum: &mut [f32]) {
        let Place::Repeat(index @ ..EVIDENCE_SENTENCES) = self.place(hash) else { return };
        self.hashes.remove(index);
        let left = self.sentences.saturating_sub(1);
        let Some(evidence) = evidence else { return self.keep_shares(left, sum) };
        self.sentences = left;
        add_scaled(sum, -1.0, evidence);
    }

    /// Takes out the sentences that have no hash.
    pub fn remove_unnamed(&mut self, sum: &mut [f32]) {
        self.keep_shares(self.sentences.min(self.hashes.len() as u32), sum);
    }

    fn keep_shares(&mut self, sentences: u32, sum: &mut [f32]) {
        scale(sum, sentences as f32 / self.sentences.max(1) as f32);
        self.sentences = sentences;
    }

    #[inline(never)]
    fn place(&self, hash: SentenceHash) -> Place {
        hash.place_among(&self.hashes, EVIDENCE_SENTENCES, |&short| SentenceHash::from_short(short))
    }
}
