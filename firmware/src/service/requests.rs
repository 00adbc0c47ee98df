//! What each request does, whether it came as a frame or a line.

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Spelling, fold};
use wug_core::{Casing, Method};

use super::device::{Device, Replies, spell};
use crate::Error;
use crate::lexicon::Record;
use crate::protocol::{Entry, Floats, History, Info, LexiconState, Reply, Request};

impl<F: NorFlash> Device<'_, F> {
    pub fn answer(&mut self, request: &Request<'_>, reply: Replies<'_>) -> Result<(), Error> {
        // A host asks for the description first, and must get as far as `forget --all` on any flash.
        if !matches!(request, Request::Info | Request::ForgetAll) {
            self.lexicon.open()?;
        }
        match request {
            Request::Info => self.info(reply),
            Request::Learn(lesson) => self.learn(lesson, 0, reply),
            Request::LearnAndGuess(lesson, guesses) => self.learn(lesson, *guesses, reply),
            Request::Near { word, neighbours } => self.near(word, *neighbours, reply),
            Request::List => self.list(false, reply),
            Request::Show(None) => self.list(true, reply),
            Request::Show(Some(word)) => {
                let slot = self.slot_of(word)?;
                self.send_word(slot, true, reply)
            }
            Request::Forget(word) => {
                let slot = self.slot_of(word)?;
                self.forget(slot)
            }
            Request::ForgetSentence { word, sentence } => {
                let slot = self.slot_of(word)?;
                self.forget_sentence(slot, sentence)
            }
            Request::ForgetAll => {
                self.overlay_rows.fill(None);
                self.lexicon.wipe()
            }
            Request::Put(entry) => self.put(entry, &History::UNRECORDED).map(drop),
            Request::PutWithHistory(entry, history) => {
                let slot = self.put(entry, history)?;
                // It is stored. If it cannot be learned again, its vector still serves.
                self.relearn_if_stale(slot).or(Ok(()))
            }
        }
    }

    fn info(&mut self, reply: Replies<'_>) -> Result<(), Error> {
        reply(&Reply::Info(Info {
            space: self.space.fingerprint(),
            words: self.space.words() as u32,
            dimensions: self.space.dimensions() as u32,
            bytes: self.space.bytes().len() as u32,
            method: Method::default_for(&self.space),
            lexicon: self.lexicon_state().unwrap_or(LexiconState::Unreadable),
            learned: self.lexicon.len(),
            capacity: self.lexicon.capacity(),
            request_bytes: self.request_bytes,
            request_words: self.tokens.len() as u16,
            overlay_rows: self.overlay_rows.len() as u16,
            peak_stack: self.gauges.map(|gauges| (gauges.peak_stack)()),
        }));
        Ok(())
    }

    fn lexicon_state(&mut self) -> Result<LexiconState, Error> {
        self.lexicon.open()?;
        for slot in self.lexicon.slots() {
            let space = self.lexicon.get(slot)?.map(|record| record.entry.space);
            if space.is_some_and(|space| space != self.space.fingerprint()) {
                return Ok(LexiconState::OtherSpace);
            }
        }
        Ok(LexiconState::Ready)
    }

    #[inline(never)]
    fn near(&mut self, word: &str, neighbours: u8, reply: Replies<'_>) -> Result<(), Error> {
        let buffer = &mut Spelling::new();
        let mut refusal = Error::UnknownWord;
        for casing in [self.space.casing(), Casing::Lower] {
            let word = fold(word.trim_ascii(), casing, buffer).ok_or(Error::BadWord)?;
            let slot = self.lexicon.find(word)?;
            if let Some(slot) = slot
                && let Some(Record { entry, .. }) = self.lexicon.get(slot)?
                && entry.space == self.space.fingerprint()
            {
                entry.vector.copy_to(self.vector);
            } else if let Some(row) = self.space.find(word) {
                self.space.meaning().read(row, self.vector);
            } else {
                refusal = if slot.is_some() { Error::OtherSpace } else { refusal };
                continue;
            }
            reply(&Reply::Word { word, vector: Floats::new(self.vector) });
            return self.send_neighbours(word, neighbours, 0, reply);
        }
        Err(refusal)
    }

    fn list(&mut self, with_history: bool, reply: Replies<'_>) -> Result<(), Error> {
        self.lexicon.slots().try_for_each(|slot| self.send_word(slot, with_history, reply))
    }

    /// Sends the word in `slot`, if there is one.
    pub fn send_word(
        &mut self,
        slot: u16,
        with_history: bool,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        if let Some(record) = self.lexicon.get(slot)? {
            reply(&Reply::Entry(record.entry));
            if with_history {
                reply(&Reply::History(record.history));
            }
        }
        Ok(())
    }

    pub fn forget(&mut self, slot: u16) -> Result<(), Error> {
        // Changed rows bear the word's trace, and its slot will go to another word.
        self.overlay_rows.fill(None);
        self.lexicon.clear(slot)
    }

    /// Stores a word that was learned elsewhere, and returns its slot.
    #[inline(never)]
    fn put(&mut self, entry: &Entry<'_>, history: &History<'_>) -> Result<u16, Error> {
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

        let buffer = &mut Spelling::new();
        let word = spell(&self.space, entry.word, buffer)?;
        let slot = self.lexicon.slot_for(word)?;
        let mut kept = self.lexicon.no_sentences();
        kept.resume(history);
        let record = Record {
            entry: Entry { word, ..*entry },
            history: History { overflowed: kept.overflowed(), ..*history },
        };
        self.lexicon.set(slot, &record, kept.sentences())?;
        Ok(slot)
    }
}
