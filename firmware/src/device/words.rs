//! The words of the lexicon: learned, shown, forgotten, and stored as they were learned elsewhere.

use wug_core::engine::{Engine, WordStore};
use wug_core::{Guess, Method, Options, SentenceHash};

use super::editor::{Editor, Lookup};
use super::finding::{Name, copy_name};
use super::reading::Measures;
use crate::lexicon::Record;
use crate::protocol::Entry;
use crate::{Device, Error, Result, Settings, Storage, TEACHING, limits};

/// For a kept text, and for one with its numbers masked.
const ENGINE_BYTES: usize = 256 + if TEACHING { limits::MASKED_BYTES } else { 0 };

/// Takes a new word as it was said, with what was learned or why nothing was.
pub type Listener<'l> = &'l mut dyn FnMut(&str, Result<&Learned>);

/// What a word now seems to mean.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    pub(super) word: Name,
    pub(super) dropped: Name,
    pub(super) guesses: [Guess; limits::GUESSES],
    pub(super) guess_count: usize,
    pub(super) sentences: u32,
    pub(super) confidence: Option<f32>,
    pub(crate) measures: Measures,
    pub(crate) instructions: u32,
}

impl Learned {
    /// The spelling that it is kept under: the shortest of its forms that have been learned.
    pub fn word(&self) -> &str {
        &self.word
    }

    /// The likeliest words of the space, best first. Only the method `wug` has any.
    pub fn guesses(&self) -> &[Guess] {
        self.guesses.get(..self.guess_count).unwrap_or_default()
    }

    /// The chance that the first guess is right or close, if the method says.
    pub fn confidence(&self) -> Option<f32> {
        self.confidence
    }

    /// How many sentences it rests on.
    pub fn sentences(&self) -> u32 {
        self.sentences
    }

    /// The word that was dropped from a full lexicon to make room.
    pub fn dropped(&self) -> Option<&str> {
        Some(&*self.dropped).filter(|word| !word.is_empty())
    }
}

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
        self.0.teaching().meaning()
    }

    /// The meanings that were ruled out.
    pub fn ruled_out(&self) -> impl Iterator<Item = &'w str> + use<'w> {
        self.0.teaching().ruled_out()
    }
}

impl<F: Storage> Device<'_, F> {
    /// Learns `word` from sentences that each hold it, or `___` in its place, and keeps it.
    ///
    /// The methods `wug` and `bag` add to what the word has heard before. The others make its vector
    /// from these sentences alone.
    pub fn learn(
        &mut self,
        word: &str,
        sentences: &[&str],
        settings: &Settings,
    ) -> Result<Learned> {
        let mut learned = Learned::default();
        self.learn_into(word, sentences, settings, &mut learned)?;
        Ok(learned)
    }

    /// What a word of the lexicon may mean, from all that it has heard and been taught.
    pub fn guess(&mut self, word: &str) -> Result<Learned> {
        let slot = self.slot_of(word)?;
        let record = self.lexicon.word(slot)?;
        let Entry { word, method, sentences, confidence, evidence, .. } = record.entry;
        let mut learned = Learned { sentences, confidence, ..Learned::default() };
        copy_name(&mut learned.word, word)?;

        if record.teaching().meaning().is_some() || record.has_current_evidence(&self.space) {
            let settings = Settings {
                method: Some(method),
                spelling: evidence.is_none_or(|evidence| evidence.spelling),
                guesses: limits::GUESSES as u8,
                dry_run: true,
                ..Settings::default()
            };
            self.learn_into(&learned.word.clone(), &[], &settings, &mut learned)?;
        }
        Ok(learned)
    }

    /// [`Device::learn`], which leaves the vector in `self.vector` and the tokens in `self.tokens`.
    // Not inlined, so that its buffers have left the stack before any reply is sent.
    #[inline(never)]
    pub(crate) fn learn_into(
        &mut self,
        word: &str,
        texts: &[&str],
        settings: &Settings,
        learned: &mut Learned,
    ) -> Result<()> {
        let options @ Options { method, .. } = settings.options(self.default_method);
        let inflects = method == Method::Wug && settings.spelling;
        let lookup = if inflects { Lookup::AnyForm } else { Lookup::OwnForm };
        let editor = &mut Editor::new(self, learned, lookup);
        editor.guesses = limits::GUESSES.min(settings.guesses.into());
        editor.get(word)?;

        let draft = &mut editor.draft;
        let earlier = core::mem::replace(&mut draft.subject.options, options);
        draft.subject.seed = settings.seed;
        draft.is_changed |= method == Method::Wug && earlier.spelling != settings.spelling;
        if earlier.method != method || !draft.is_current {
            let would_lose = draft.is_current && earlier.method.adds_up() && !settings.dry_run;
            if would_lose && draft.kept.without_text() > 0 {
                return Err(Error::SentencesNotKept);
            }
            draft.is_current = true;
            if method.adds_up() {
                editor.read_what_can_be_read()?;
            }
        }

        if !texts.is_empty() || editor.draft.is_empty() {
            editor.hear(texts)?;
        }
        if settings.dry_run { editor.conclude() } else { editor.put() }
    }

    /// A word of the lexicon.
    pub fn word(&mut self, word: &str) -> Result<Word<'_>> {
        let slot = self.slot_of(word)?;
        self.lexicon.word(slot).map(Word)
    }

    /// Passes each word of the lexicon to `visit`.
    pub fn words(&mut self, visit: &mut dyn FnMut(&Word<'_>)) -> Result<()> {
        self.records(false, visit)
    }

    /// Passes `visit` each word, or else the tombstones of each that `was_forgotten`.
    #[inline(never)]
    pub(crate) fn records(
        &mut self,
        was_forgotten: bool,
        visit: &mut dyn FnMut(&Word<'_>),
    ) -> Result<()> {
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
    pub fn forget(&mut self, word: &str) -> Result<()> {
        self.take_back(word, None)
    }

    /// Takes a sentence back from `word` and from any other that was heard in it, and erases its
    /// text as [`Device::forget`] does. A word with no other sentence, and no teaching, goes.
    pub fn forget_sentence(&mut self, word: &str, text: &str) -> Result<()> {
        self.take_back(word, Some(text))
    }

    #[inline(never)]
    fn take_back(&mut self, word: &str, sentence: Option<&str>) -> Result<()> {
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
    pub fn forget_all(&mut self) -> Result<()> {
        self.overlay_rows.fill(None);
        self.lexicon.wipe()
    }

    /// Stores a word as a host has merged it. One without a vector is concluded here.
    pub(crate) fn put(&mut self, record: &Record<'_>) -> Result<()> {
        let Record { entry, history } = record;
        if entry.space != self.space.fingerprint() {
            return Err(Error::OtherSpace);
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
    fn replace(&mut self, record: &Record<'_>) -> Result<Option<u16>> {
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
        record.entry.word = &draft.subject.word;
        device.lexicon.set(slot, record, &draft.kept)?;
        device.lexicon.has_forgotten |= draft.has_forgotten;
        Ok(Some(slot))
    }
}
