//! A word's sentences while the word is being changed.

use heapless::Vec;
use wug_core::{Place, SentenceHash};

use crate::limits;
use crate::protocol::{History, KeptSentence};

/// The sentences with the smallest hashes, smallest first.
///
/// Once a hash has been dropped, no larger one is let in again. So a repeat is never taken for new.
pub(crate) struct Kept<'t> {
    sentences: Vec<KeptSentence<'t>, { limits::KEPT_SENTENCES }>,
    bound: usize,
    overflowed: bool,
}

impl<'t> Kept<'t> {
    /// No sentences yet, and room for `bound`.
    pub fn new(bound: usize) -> Self {
        Self { sentences: Vec::new(), bound, overflowed: false }
    }

    /// Takes in those of a history.
    pub fn resume(&mut self, history: &History<'t>) {
        for sentence in history.sentences.iter() {
            self.insert(sentence);
        }
        self.overflowed |= history.overflowed;
    }

    pub fn sentences(&self) -> &[KeptSentence<'t>] {
        &self.sentences
    }

    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Offers a sentence, and says whether it is surely new.
    pub fn insert(&mut self, sentence: KeptSentence<'t>) -> bool {
        let held = self.sentences.len();
        let bound = if self.overflowed && held > 0 { held } else { self.bound };
        match self.place(sentence.hash, bound) {
            Place::New(index) => {
                if held >= self.bound {
                    self.sentences.pop();
                    self.overflowed = true;
                }
                // There is room now.
                let _ = self.sentences.insert(index, sentence);
                true
            }
            Place::Repeat(index) => {
                if let Some(kept) =
                    self.sentences.get_mut(index).filter(|kept| kept.text.is_empty())
                {
                    kept.text = sentence.text;
                }
                false
            }
            Place::Beyond => {
                self.overflowed = true;
                false
            }
        }
    }

    /// Takes out the sentence with this hash.
    pub fn remove(&mut self, hash: SentenceHash) -> Option<KeptSentence<'t>> {
        let Place::Repeat(index) = self.place(hash, self.bound) else { return None };
        Some(self.sentences.remove(index))
    }

    fn place(&self, hash: SentenceHash, bound: usize) -> Place {
        hash.place_among(&self.sentences, bound, |kept| kept.hash)
    }
}

#[cfg(test)]
mod tests {
    use wug_core::Random;

    use super::*;

    #[test]
    fn no_sentence_is_new_twice_unless_it_was_taken_out() {
        let random = &mut Random::new(1);
        for _ in 0..100 {
            let mut kept = Kept::new(4);
            let mut counted = [false; 30];
            for _ in 0..100 {
                let number = random.below(30) as usize;
                let hash = SentenceHash::from_bits(number as u64);
                if random.below(5) == 0 && kept.sentences().len() > 1 {
                    counted[number] &= kept.remove(hash).is_none();
                } else if kept.insert(KeptSentence { hash, text: "" }) {
                    assert!(!counted[number]);
                    counted[number] = true;
                }
            }
            assert!(counted.contains(&true));
        }
    }
}
