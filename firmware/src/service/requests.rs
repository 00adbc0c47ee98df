//! What each request does, whether it came as a frame or a line.

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Spelling, fold};
use wug_core::{Casing, Method, OutputRow, Space, Token};

use super::Gauges;
use crate::lexicon::FlashLexicon;
use crate::protocol::{Entry, Floats, Info, LexiconState, Reply, Request};
use crate::{Error, limits};

/// Takes the parts of an answer.
pub(super) type Replies<'r> = &'r mut dyn FnMut(&Reply<'_>);

pub(super) struct Device<'a, F: NorFlash, const WORDS: usize> {
    pub space: Space<'a>,
    pub lexicon: FlashLexicon<'a, F, WORDS>,
    pub tokens: &'a mut [Token],
    pub vector: &'a mut [f32],
    /// What the sentences gave, from which `vector` is concluded.
    pub evidence: &'a mut [f32],
    pub overlay_rows: &'a mut [Option<(OutputRow, u16)>],
    pub overlay_values: &'a mut [f32],
    pub scratch: &'a mut [f32],
    pub request_bytes: u16,
    pub gauges: Option<Gauges>,
}

impl<F: NorFlash, const WORDS: usize> Device<'_, F, WORDS> {
    pub fn answer(&mut self, request: &Request<'_>, reply: Replies<'_>) -> Result<(), Error> {
        match request {
            Request::Info => self.info(reply),
            Request::Learn(lesson) => self.learn(lesson, reply),
            Request::Near { word, neighbours } => self.near(word, *neighbours, reply),
            Request::List => self.list(reply),
            Request::Forget(word) => self.forget(word),
            Request::ForgetAll => {
                self.overlay_rows.fill(None);
                self.lexicon.wipe()
            }
            Request::Put(entry) => self.put(entry),
        }
    }

    /// The board's count of instructions, or zero.
    pub fn instructions(&self) -> u32 {
        self.gauges.map_or(0, |gauges| (gauges.instructions)())
    }

    fn info(&mut self, reply: Replies<'_>) -> Result<(), Error> {
        reply(&Reply::Info(Info {
            space: self.space.fingerprint(),
            words: self.space.words() as u32,
            dimensions: self.space.dimensions() as u32,
            bytes: self.space.bytes().len() as u32,
            method: Method::default_for(&self.space),
            // A host asks this first, and must get as far as `forget --all` on any flash.
            lexicon: self.lexicon.open().unwrap_or(LexiconState::Unreadable),
            learned: self.lexicon.len(),
            capacity: self.lexicon.capacity(),
            request_bytes: self.request_bytes,
            request_words: self.tokens.len() as u16,
            overlay_rows: self.overlay_rows.len() as u16,
            peak_stack: self.gauges.map(|gauges| (gauges.peak_stack)()),
        }));
        Ok(())
    }

    #[inline(never)]
    fn near(&mut self, word: &str, neighbours: u8, reply: Replies<'_>) -> Result<(), Error> {
        self.lexicon.require_ready()?;
        let buffer = &mut Spelling::new();
        for casing in [self.space.casing(), Casing::Lower] {
            let word = fold(word.trim_ascii(), casing, buffer).ok_or(Error::BadWord)?;
            if let Some(slot) = self.lexicon.find(word)? {
                self.lexicon.get(slot)?.ok_or(Error::Flash)?.vector.copy_to(self.vector);
            } else if let Some(row) = self.space.find(word) {
                self.space.meaning().read(row, self.vector);
            } else {
                continue;
            }
            reply(&Reply::Word { word, vector: Floats::new(self.vector) });
            return self.send_neighbours(word, neighbours, 0, reply);
        }
        Err(Error::UnknownWord)
    }

    fn list(&mut self, reply: Replies<'_>) -> Result<(), Error> {
        if self.lexicon.open()? == LexiconState::Unreadable {
            return Err(Error::Unreadable);
        }
        for slot in self.lexicon.slots() {
            if let Some(entry) = self.lexicon.get(slot)? {
                reply(&Reply::Entry(entry));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn forget(&mut self, word: &str) -> Result<(), Error> {
        self.lexicon.require_ready()?;
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, word, buffer)?;
        let slot = self.lexicon.find(word)?.ok_or(Error::UnknownWord)?;
        // Changed rows bear the word's trace, and its slot will go to another word.
        self.overlay_rows.fill(None);
        self.lexicon.set(slot, None)
    }

    #[inline(never)]
    fn put(&mut self, entry: &Entry<'_>) -> Result<(), Error> {
        self.lexicon.require_ready()?;
        if entry.space != self.space.fingerprint() {
            return Err(Error::ForeignWord);
        }
        let sound = |values: Floats<'_>| values.is_vector_of(self.space.dimensions());
        if !sound(entry.vector)
            || entry.evidence.is_some_and(|evidence| !sound(evidence.sum))
            || entry.confidence.is_some_and(|confidence| !confidence.is_finite())
        {
            return Err(Error::BadVector);
        }
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, entry.word, buffer)?;
        let slot = self.lexicon.slot_for(word)?;
        self.lexicon.set(slot, Some(Entry { word, ..*entry }))
    }
}

/// The spelling under which `word` is stored.
pub(super) fn spell<'w>(
    space: &Space<'_>,
    word: &'w str,
    buffer: &'w mut Spelling,
) -> Result<&'w str, Error> {
    let word = fold(word.trim_ascii(), space.casing(), buffer).ok_or(Error::BadWord)?;
    let sound =
        (1..=limits::WORD_BYTES).contains(&word.len()) && !word.chars().any(char::is_control);
    sound.then_some(word).ok_or(Error::BadWord)
}
