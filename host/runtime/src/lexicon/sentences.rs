//! A bounded choice of a word's sentences, which ignores their order and their repeats.

use serde::{Deserialize, Serialize};
use wug_core::{Place, SentenceHash};

use crate::limits::{COUNTED_SENTENCES, EVIDENCE_SENTENCES};
use crate::passage::Prediction;

/// One of the sentences that a word holds on to, as text, as evidence, or as both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held {
    pub hash: SentenceHash,
    pub text: Option<String>,
    /// Stored only where the text is not, or would not give it again.
    pub contribution: Option<Contribution>,
}

/// What a model made of one sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Contribution {
    pub evidence: Vec<f32>,
    /// The rows of the sentence's own words, which the guesses hold back, in ascending order.
    pub own_rows: Vec<u32>,
    /// Whether the text and the space give it again, with no masked model and no learned word.
    pub repeatable: bool,
    /// A masked model's, which a word has at the end of its record.
    #[serde(skip)]
    pub predictions: Vec<Prediction>,
}

/// The sentences of one word. Of all that it has heard, those with the smallest hashes stay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sentences {
    /// How many keep their text, from the next [`Sentences::trim`] on.
    pub most_texts: usize,
    /// In ascending order, as `held` is.
    pub hashes: Vec<SentenceHash>,
    /// The smallest hash that there was no room for.
    pub ceiling: Option<SentenceHash>,
    pub held: Vec<Held>,
}

impl Default for Sentences {
    fn default() -> Self {
        Self::new(EVIDENCE_SENTENCES)
    }
}

impl Sentences {
    pub fn new(most_texts: usize) -> Self {
        Self { most_texts, hashes: Vec::new(), ceiling: None, held: Vec::new() }
    }

    pub fn most_texts(&self) -> usize {
        self.most_texts
    }

    pub fn set_most_texts(&mut self, most: usize) {
        self.most_texts = most;
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    pub fn has(&self, hash: SentenceHash) -> bool {
        matches!(hash.place_among(&self.hashes, usize::MAX, |&hash| hash), Place::Repeat(_))
    }

    /// Whether it has had no room to count such a sentence.
    pub fn is_uncounted(&self, hash: SentenceHash) -> bool {
        self.ceiling.is_some_and(|ceiling| hash >= ceiling)
    }

    pub fn get(&self, hash: SentenceHash) -> Option<&Held> {
        let Place::Repeat(index) = self.place_of(hash) else { return None };
        self.held.get(index)
    }

    pub fn text(&self, hash: SentenceHash) -> Option<&str> {
        self.get(hash)?.text.as_deref()
    }

    /// How many distinct sentences were heard. Past the bound, the hashes' density estimates it.
    pub fn count(&self) -> u64 {
        let counted = self.hashes.len() as u64;
        let Some(ceiling) = self.ceiling else { return counted };
        let share_counted = ceiling.to_bits() as f64 / u64::MAX as f64;
        ((counted as f64 / share_counted) as u64).max(counted + 1)
    }

    pub fn held(&self) -> &[Held] {
        &self.held
    }

    /// Those that the word's evidence is made of.
    pub fn used(&self) -> &[Held] {
        &self.held[..self.held.len().min(EVIDENCE_SENTENCES)]
    }

    pub fn contributions(&self) -> impl Iterator<Item = &Contribution> {
        self.held.iter().filter_map(|held| held.contribution.as_ref())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.held.iter().filter_map(|held| held.text.as_deref())
    }

    /// Counts a sentence, and holds on to it if there is room.
    pub fn hear(&mut self, hash: SentenceHash, text: &str, contribution: Option<Contribution>) {
        self.count_in(hash);
        if self.place_of(hash) != Place::Beyond {
            self.hold(Held { hash, text: Some(text.into()), contribution });
        }
    }

    /// Counts a sentence of which only the hash is known.
    pub fn count_in(&mut self, hash: SentenceHash) {
        if self.is_uncounted(hash) {
            return;
        }
        match hash.place_among(&self.hashes, usize::MAX, |&hash| hash) {
            Place::New(index) => self.hashes.insert(index, hash),
            // A whole hash takes the place of a device's short one.
            Place::Repeat(index) => self.hashes[index] = self.hashes[index].max(hash),
            Place::Beyond => {}
        }
        if self.hashes.len() > COUNTED_SENTENCES {
            self.ceiling = self.hashes.pop();
        }
    }

    /// Becomes what one reader of both sets of sentences would have kept.
    pub fn merge(&mut self, other: Self) {
        self.most_texts = self.most_texts.max(other.most_texts);
        self.ceiling = self.ceiling.into_iter().chain(other.ceiling).min();
        if let Some(ceiling) = self.ceiling {
            self.hashes.retain(|&hash| hash < ceiling);
        }
        other.hashes.into_iter().for_each(|hash| self.count_in(hash));
        other.held.into_iter().for_each(|held| self.hold(held));
    }

    pub fn forget(&mut self, hash: SentenceHash) {
        self.hashes.retain(|&own| !own.is_same(hash));
        self.held.retain(|held| !held.hash.is_same(hash));
        self.ceiling = self.ceiling.filter(|_| !self.hashes.is_empty());
    }

    /// Leaves only what a model can read again.
    pub fn drop_contributions(&mut self) {
        self.held.iter_mut().for_each(|held| held.contribution = None);
        self.held.retain(|held| held.text.is_some());
    }

    /// Drops the texts that are over the bound, and the contributions that are not needed.
    pub fn trim(&mut self) {
        for (index, held) in self.held.iter_mut().enumerate() {
            if index >= self.most_texts {
                held.text = None;
            }
            let has_text = held.text.is_some();
            held.contribution
                .take_if(|found| index >= EVIDENCE_SENTENCES || has_text && found.repeatable);
        }
        self.held.retain(|held| held.text.is_some() || held.contribution.is_some());
    }

    fn room(&self) -> usize {
        self.most_texts.max(EVIDENCE_SENTENCES)
    }

    fn place_of(&self, hash: SentenceHash) -> Place {
        hash.place_among(&self.held, self.room(), |held| held.hash)
    }

    fn hold(&mut self, new: Held) {
        match self.place_of(new.hash) {
            Place::Repeat(index) => self.held[index].complete_with(new),
            Place::New(index) => {
                self.held.insert(index, new);
                self.held.truncate(self.room());
            }
            Place::Beyond => {}
        }
    }
}

impl Held {
    /// Takes what is missing from another copy of the sentence.
    fn complete_with(&mut self, mut other: Self) {
        // Copies may differ in case or spacing. Which of them stays must not depend on their order.
        if other.text.is_some() && (self.text.is_none() || other.text < self.text) {
            std::mem::swap(self, &mut other);
        }
        let rereads = |found: &Contribution| found.repeatable && self.text != other.text;
        if self.contribution.is_none() {
            self.contribution = other.contribution.filter(|found| !rereads(found));
        }
    }
}

#[cfg(test)]
mod tests {
    use wug_core::Random;

    use super::*;

    fn heard(numbers: impl IntoIterator<Item = u64>) -> Sentences {
        let mut sentences = Sentences::default();
        for number in numbers {
            let text = format!("the ___ {number}");
            sentences.hear(SentenceHash::of("", &text), &text, None);
        }
        sentences
    }

    #[test]
    fn the_count_is_exact_up_to_the_bound_and_close_past_it() {
        let bound = COUNTED_SENTENCES as u64;
        assert_eq!(heard(0..bound).count(), bound);
        assert!(heard(0..=bound).count() > bound);

        let many = heard(0..50_000);
        assert!((47_500..52_500).contains(&many.count()), "{}", many.count());
        assert_eq!(many.hashes.len(), COUNTED_SENTENCES);
        assert_eq!(many.held.len(), EVIDENCE_SENTENCES);
    }

    #[test]
    fn overlapping_shards_merge_into_what_one_reader_keeps() {
        let mut random = Random::new(1);
        for total in [3, 100, 4096, 4097, 6000, 20_000] {
            let mut numbers: Vec<u64> = (0..total).collect();
            random.shuffle(&mut numbers);
            let start = random.below(total as u32) as usize;
            let end = start + random.below((numbers.len() - start) as u32) as usize;

            let mut merged = heard(numbers[start..].iter().copied());
            merged.merge(heard(numbers[..end].iter().copied()));
            merged.merge(merged.clone());
            assert!(merged == heard(0..total), "{total}");
        }
    }
}
