//! Learning a word from sentences, and guessing what it means.

use wug_core::engine::WordStore;
use wug_core::text::Spelling;
use wug_core::{Cwi, Guess, Method, Teaching};

use super::Device;
use super::draft::options_of;
use super::editor::{Editor, Lookup};
use super::reading::Measures;
use super::state::{Name, copy_name, has_current_evidence, spell};
use crate::protocol::Entry;
use crate::{Error, INFLECTIONS, Storage, limits};

/// How a word is learned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The method, or else the device's default.
    pub method: Option<Method>,
    /// How CWI is computed.
    pub cwi: Cwi,
    /// Whether the mean vector is removed from the rows that are summed.
    pub center: bool,
    /// Whether `wug` draws on words that are spelled alike, and takes an inflection for its base.
    pub spelling: bool,
    /// Seeds the methods that draw at random.
    pub seed: u64,
    /// How many guesses to make, up to [`limits::GUESSES`].
    pub guesses: u8,
    /// Whether the lexicon is left as it is.
    pub dry_run: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: None,
            cwi: Cwi::default(),
            center: false,
            spelling: true,
            seed: 0,
            guesses: 5,
            dry_run: false,
        }
    }
}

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
    ) -> Result<Learned, Error> {
        let mut learned = Learned::default();
        self.learn_into(word, sentences, settings, &mut learned)?;
        Ok(learned)
    }

    /// What a word of the lexicon may mean, from all that it has heard and been taught.
    pub fn guess(&mut self, word: &str) -> Result<Learned, Error> {
        let slot = self.slot_of(word)?;
        let record = self.lexicon.get(slot)?.ok_or(Error::UnknownWord)?;
        let Entry { word, method, sentences, confidence, evidence, .. } = record.entry;
        let mut learned = Learned { sentences, confidence, ..Learned::default() };
        copy_name(&mut learned.word, word)?;

        let has_meaning = Teaching::from_stored(record.history.teaching).meaning().is_some();
        if has_meaning || has_current_evidence(&self.space, &record) {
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
    ) -> Result<(), Error> {
        let method = settings.method.unwrap_or(self.default_method);
        let inflects = method == Method::Wug && settings.spelling;
        let lookup = if inflects { Lookup::AnyForm } else { Lookup::OwnForm };
        let editor = &mut Editor::new(self, learned, lookup);
        editor.guesses = limits::GUESSES.min(settings.guesses.into());
        editor.get(word)?;

        let draft = &mut editor.draft;
        let earlier = core::mem::replace(&mut draft.options, options_of(method));
        draft.options.cwi = settings.cwi;
        draft.options.center = settings.center;
        draft.options.spelling = settings.spelling;
        draft.seed = settings.seed;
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
        if settings.dry_run { editor.report() } else { editor.put() }
    }

    /// Puts the spelling that `word` is to be kept under in `name`, and returns its slot if it has
    /// one. If it `inflects`, that may be the slot of another of its forms.
    #[inline(never)]
    pub(super) fn name(
        &mut self,
        word: &str,
        inflects: bool,
        name: &mut Name,
    ) -> Result<Option<u16>, Error> {
        copy_name(name, spell(&self.space, word, &mut Spelling::new())?)?;
        let own = self.lexicon.find(name)?;
        if !INFLECTIONS || !inflects || own.is_some() {
            return Ok(own);
        }

        let Some(slot) = self.slot_of_any_form(name)? else { return Ok(None) };
        let Some(record) = self.lexicon.get(slot)? else { return Ok(None) };
        let is_taught = !record.history.teaching.is_empty();
        if !is_taught && record.entry.evidence.is_none_or(|evidence| !evidence.spelling) {
            return Ok(None);
        }
        if record.entry.word.len() < name.len() {
            copy_name(name, record.entry.word)?;
        }
        Ok(Some(slot))
    }

    /// A slot for a new word. The spelling of a word that gives way is left in `dropped`.
    pub(super) fn new_slot(&mut self, _dropped: &mut Name) -> Result<u16, Error> {
        let free = self.lexicon.free_slot();
        #[cfg(feature = "teaching")]
        if free.is_err() {
            return self.slot_to_reuse(_dropped)?.map_or(free, Ok);
        }
        free
    }
}
