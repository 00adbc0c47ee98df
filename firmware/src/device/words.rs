//! The words of the lexicon: shown, stored as they were learned elsewhere, and forgotten.

use wug_core::engine::{Engine, WordStore};
use wug_core::{Method, SentenceHash, Teaching};

use super::editor::{Editor, Lookup};
use super::{Device, Learned};
use crate::lexicon::Record;
use crate::{Error, Storage, TEACHING, limits};

/// For a kept text, and for one with its numbers masked.
const ENGINE_BYTES: usize = 256 + if TEACHING { limits::MASKED_BYTES } else { 0 };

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
        self.0.history.sentences.texts().map(|kept| kept.text)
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
        self.records(false, visit)
    }

    /// Passes `visit` each word, or else the tombstones of each that `was_forgotten`.
    #[inline(never)]
    pub(crate) fn records(
        &mut self,
        was_forgotten: bool,
        visit: &mut dyn FnMut(&Word<'_>),
    ) -> Result<(), Error> {
        self.lexicon.open()?;
        for slot in self.lexicon.slots() {
            if let Some(record) = self.lexicon.get_any(slot)?
                && record.is_forgotten() == was_forgotten
            {
                visit(&Word(record));
            }
        }
        Ok(())
    }

    /// Removes a word with all that it was taught, and erases its text. That erases each page once.
    pub fn forget(&mut self, word: &str) -> Result<(), Error> {
        self.take_back(word, None)
    }

    /// Takes a sentence back from `word` and from any other that was heard in it, and erases its
    /// text as [`Device::forget`] does. A word with no other sentence, and no teaching, goes.
    pub fn forget_sentence(&mut self, word: &str, text: &str) -> Result<(), Error> {
        self.take_back(word, Some(text))
    }

    #[inline(never)]
    fn take_back(&mut self, word: &str, sentence: Option<&str>) -> Result<(), Error> {
        let learned = &mut Learned::default();
        let editor = &mut Editor::new(self, learned, Lookup::Stored);
        let room = &mut [0; ENGINE_BYTES];
        let mut engine = Engine::new(editor, room);
        let was_there = match sentence {
            Some(text) => engine.forget_sentence(word, text),
            None => engine.forget(word),
        };
        self.lexicon.erase_forgotten()?;
        if was_there? { Ok(()) } else { Err(Error::UnknownSentence) }
    }

    /// Erases every word and every label that was added, even if they cannot be read.
    pub fn forget_all(&mut self) -> Result<(), Error> {
        self.overlay_rows.fill(None);
        self.lexicon.wipe()
    }

    /// Stores a word as a host has merged it. One without a vector is concluded here.
    pub(crate) fn put(&mut self, record: &Record<'_>) -> Result<(), Error> {
        let Record { entry, history } = record;
        if entry.space != self.space.fingerprint() {
            return Err(Error::ForeignWord);
        }
        let dimensions = self.space.dimensions();
        if entry.vector.len() > 0 && !entry.vector.is_vector_of(dimensions)
            || entry.evidence.is_some_and(|evidence| !evidence.sum.is_vector_of(dimensions))
            || entry.confidence.is_some_and(|confidence| !confidence.is_finite())
        {
            return Err(Error::BadVector);
        }
        if history.teaching.len() > limits::TEACHING_BYTES {
            return Err(Error::TooLarge);
        }
        if let Some(slot) = self.replace(record)? {
            // It is stored. If it cannot be learned again, its vector still serves.
            let _ = self.relearn_if_stale(slot);
        }
        self.lexicon.erase_forgotten()
    }

    /// Returns the slot of a record that was stored as it came.
    #[inline(never)]
    fn replace(&mut self, record: &Record<'_>) -> Result<Option<u16>, Error> {
        let learned = &mut Learned::default();
        let editor = &mut Editor::new(self, learned, Lookup::OwnForm);
        editor.get(record.entry.word)?;
        let Editor { device, draft, .. } = editor;
        let earlier = draft.kept.sum.clone();
        draft.resume(record, &device.space, device.default_method, device.evidence);
        let is_kept = |&short| draft.kept.sum.has(SentenceHash::from_short(short));
        draft.has_forgotten = !earlier.hashes().iter().all(is_kept);
        if record.entry.vector.len() == 0 {
            draft.is_changed = true;
            draft.is_current &= draft.kept.without_text() > 0;
            return editor.put().map(|()| None);
        }

        let slot = draft.slot.map_or_else(|| device.lexicon.free_slot(), Ok)?;
        let mut record = *record;
        record.entry.word = &draft.word;
        device.lexicon.set(slot, record, &draft.kept)?;
        device.lexicon.has_forgotten |= draft.has_forgotten;
        Ok(Some(slot))
    }
}
