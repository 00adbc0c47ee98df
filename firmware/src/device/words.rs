//! The words of the lexicon: shown, stored as they were learned elsewhere, and forgotten.

use wug_core::text::Spelling;
use wug_core::{Method, Teaching};

use super::Device;
use super::state::spell;
use crate::lexicon::{Kept, Record};
use crate::protocol::{Entry, History};
use crate::{Error, Storage, limits};

/// A word of the lexicon.
#[derive(Clone, Copy)]
pub struct Word<'w>(pub(crate) Record<'w>);

impl<'w> Word<'w> {
    /// The spelling.
    pub fn word(&self) -> &'w str {
        self.0.entry.word
    }

    /// The method that last learned it.
    pub fn method(&self) -> Method {
        self.0.entry.method
    }

    /// How many sentences counted.
    pub fn sentences(&self) -> u32 {
        self.0.entry.sentences
    }

    /// The chance that its first guess is right or close, if its method says.
    pub fn confidence(&self) -> Option<f32> {
        self.0.entry.confidence
    }

    /// Those of its sentences that there was room for.
    pub fn kept_sentences(&self) -> impl Iterator<Item = &'w str> + use<'w> {
        self.0.history.sentences.iter().map(|kept| kept.text).filter(|text| !text.is_empty())
    }

    /// The meaning that it was taught.
    pub fn meaning(&self) -> Option<&'w str> {
        Teaching::from_stored(self.0.history.teaching).meaning()
    }

    /// The meanings that were ruled out.
    pub fn ruled_out(&self) -> impl Iterator<Item = &'w str> + use<'w> {
        Teaching::from_stored(self.0.history.teaching).ruled_out()
    }
}

impl<F: Storage> Device<'_, F> {
    /// A word of the lexicon.
    pub fn word(&mut self, word: &str) -> Result<Word<'_>, Error> {
        let slot = self.slot_of(word)?;
        self.lexicon.get(slot)?.map(Word).ok_or(Error::UnknownWord)
    }

    /// Passes each word of the lexicon to `visit`.
    pub fn words(&mut self, visit: &mut dyn FnMut(&Word<'_>)) -> Result<(), Error> {
        self.lexicon.open()?;
        for slot in self.lexicon.slots() {
            if let Some(record) = self.lexicon.get(slot)? {
                visit(&Word(record));
            }
        }
        Ok(())
    }

    /// Removes a word, with all that it was taught.
    pub fn forget(&mut self, word: &str) -> Result<(), Error> {
        let slot = self.slot_of(word)?;
        self.forget_slot(slot)
    }

    /// Erases every word and every label that was added, even if they cannot be read.
    pub fn forget_all(&mut self) -> Result<(), Error> {
        self.overlay_rows.fill(None);
        self.lexicon.wipe()
    }

    pub(super) fn forget_slot(&mut self, slot: u16) -> Result<(), Error> {
        // Changed rows bear the word's trace, and its slot will go to another word.
        self.overlay_rows.fill(None);
        self.lexicon.clear(slot)
    }

    /// Stores a word that was learned elsewhere, and returns its slot.
    #[inline(never)]
    pub(crate) fn put(&mut self, entry: &Entry<'_>, history: &History<'_>) -> Result<u16, Error> {
        self.lexicon.open()?;
        if entry.space != self.space.fingerprint() {
            return Err(Error::ForeignWord);
        }
        let dimensions = self.space.dimensions();
        if !entry.vector.is_vector_of(dimensions)
            || entry.evidence.is_some_and(|evidence| !evidence.sum.is_vector_of(dimensions))
            || entry.confidence.is_some_and(|confidence| !confidence.is_finite())
        {
            return Err(Error::BadVector);
        }
        if history.teaching.len() > limits::TEACHING_BYTES {
            return Err(Error::TooLarge);
        }

        let buffer = &mut Spelling::new();
        let word = spell(&self.space, entry.word, buffer)?;
        let slot = self.lexicon.slot_for(word)?;
        let mut kept = Kept::new(limits::KEPT_SENTENCES);
        kept.resume(history);
        let record = Record {
            entry: Entry { word, ..*entry },
            history: History { overflowed: kept.overflowed(), ..*history },
        };
        self.lexicon.set(slot, record, kept.sentences())?;
        Ok(slot)
    }
}
