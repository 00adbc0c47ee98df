//! Each request as calls to the device, whether it came as a frame or a line.

use wug_core::limits::WORD_BYTES;
use wug_core::text::{Spelling, fold};
use wug_core::{Guess, Space};

use super::Responder;
use crate::device::{Learned, Measured, Settings, Word};
use crate::lexicon::Record;
use crate::protocol::{Floats, Info, Lesson, LexiconState, Reply, Request};
use crate::{Among, Error, Storage};

/// Takes the parts of an answer.
pub(super) type Replies<'r> = &'r mut dyn FnMut(&Reply<'_>);

impl<F: Storage> Responder<'_, F> {
    pub(super) fn answer(
        &mut self,
        request: &Request<'_>,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let device = &mut self.device;
        match *request {
            Request::Info => {
                self.info(reply);
                Ok(())
            }
            Request::Retired1(never) | Request::Retired6(never) => match never {},
            Request::Learn(ref lesson, guesses) => self.learn(lesson, guesses, reply),
            Request::Near { word, neighbours } => self.near(word, Among::All, neighbours, reply),
            Request::List => device.words(&mut |word| reply(&Reply::Entry(word.0.entry))),
            Request::Show(None) => device.words(&mut |word| send_word(word, reply)),
            Request::Show(Some("")) => device.records(true, &mut |word| send_word(word, reply)),
            Request::Show(Some(word)) => device.word(word).map(|word| send_word(&word, reply)),
            Request::Forget(word) => device.forget(word),
            Request::ForgetSentence { word, sentence } => device.forget_sentence(word, sentence),
            Request::ForgetAll => device.forget_all(),
            Request::Put(entry, history) => device.put(&Record { entry, history }),
            #[cfg(feature = "teaching")]
            Request::Teach { word, meaning, how } => self.teach(word, meaning, how, reply),
            #[cfg(feature = "teaching")]
            Request::Listen { utterance, dry_run, guesses } => {
                self.listen(utterance, &Settings { dry_run, guesses, ..Settings::default() }, reply)
            }
            #[cfg(feature = "teaching")]
            Request::Guess { word, guesses } => self.guess(word, guesses, reply),
            #[cfg(feature = "teaching")]
            Request::NearAmong { word, among, neighbours } => {
                self.near(word, among, neighbours, reply)
            }
            #[cfg(feature = "teaching")]
            Request::WhenFull(when_full) => {
                device.set_when_full(when_full);
                Ok(())
            }
            #[cfg(feature = "labels")]
            Request::Labels(ref request) => self.answer_labels(request, reply),
        }
    }

    /// A host asks for this first, and must get as far as `forget --all` on any flash.
    fn info(&mut self, reply: Replies<'_>) {
        let device = &mut self.device;
        let fingerprint = device.space.fingerprint();
        let mut lexicon = LexiconState::Ready;
        let mut learned = 0;
        let listed = device.words(&mut |word| {
            learned += 1;
            if word.0.entry.space != fingerprint {
                lexicon = LexiconState::OtherSpace;
            }
        });
        let labels = device.lexicon.len().saturating_sub(learned);

        reply(&Reply::Info(Info {
            space: fingerprint,
            words: device.space.words() as u32,
            dimensions: device.space.dimensions() as u32,
            bytes: device.space.bytes().len() as u32,
            method: device.default_method,
            lexicon: listed.map_or(LexiconState::Unreadable, |()| lexicon),
            learned,
            capacity: device.lexicon.capacity().saturating_sub(labels),
            request_bytes: self.request_bytes,
            request_words: device.tokens.len() as u16,
            overlay_rows: device.overlay_rows.len() as u16,
            peak_stack: self.peak_stack.map(|peak_stack| peak_stack()),
        }));
    }

    #[inline(never)]
    fn learn(&mut self, lesson: &Lesson<'_>, guesses: u8, reply: Replies<'_>) -> Result<(), Error> {
        let Lesson { word, ref sentences, method, cwi, center, no_spelling, seed, neighbours } =
            *lesson;
        let spelling = !no_spelling;
        let settings = Settings { method, cwi, center, spelling, seed, guesses, dry_run: false };
        let learned = &mut Learned::default();
        self.device.learn_into(word, sentences, &settings, learned)?;

        send_guesses(&self.device.space, learned, u8::MAX, reply);
        reply(&Reply::Entry(self.device.word(learned.word())?.0.entry));
        self.send_contexts(sentences, &learned.measures, reply);
        self.send_neighbours(learned.word(), Among::All, neighbours, learned.instructions, reply)
    }

    #[inline(never)]
    fn near(
        &mut self,
        word: &str,
        among: Among,
        count: u8,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let found = &mut Spelling::new();
        self.device.load_vector(word, found)?;
        reply(&Reply::Word { word: found, vector: Floats::new(self.device.vector) });
        self.send_neighbours(found, among, count, 0, reply)
    }

    /// Sends the words nearest to the device's vector, but for `word`, then what the request cost.
    fn send_neighbours(
        &mut self,
        word: &str,
        among: Among,
        count: u8,
        learning: u32,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let visit = &mut |word: &str, similarity| reply(&Reply::Neighbour { word, similarity });
        let search = self.device.neighbours(word, among, count.into(), visit)?;
        if self.peak_stack.is_some() {
            reply(&Reply::Instructions { learning, search });
        }
        Ok(())
    }

    #[inline(never)]
    fn send_contexts(&self, texts: &[&str], measures: &[Measured], reply: Replies<'_>) {
        let space = &self.device.space;
        let mut tokens = &*self.device.tokens;
        for (text, &Measured { tokens: length, ci, .. }) in texts.iter().zip(measures) {
            reply(&Reply::Sentence { ci });
            for token in tokens.split_off(..length.into()).unwrap_or_default() {
                let typed = text.get(token.span()).unwrap_or_default();
                let buffer = &mut Spelling::new();
                if token.is_known() {
                    let word = match token.row() {
                        Some(row) => space.word(row),
                        None => fold(typed, space.casing(), buffer).unwrap_or_default(),
                    };
                    let cwi = ci.map(|_| token.cwi());
                    reply(&Reply::Context { word, cwi, weight: token.weight() });
                } else if !token.is_slot() {
                    reply(&Reply::Unknown(shortened(typed)));
                }
            }
        }
    }
}

/// A word as it was typed, unless that may not fit a reply.
pub(super) fn shortened(typed: &str) -> &str {
    if typed.len() > WORD_BYTES { "…" } else { typed }
}

pub(super) fn send_word(word: &Word<'_>, reply: Replies<'_>) {
    reply(&Reply::Entry(word.0.entry));
    reply(&Reply::History(word.0.history));
}

/// Sends at most `count` guesses, then the word that gave way, if any did.
pub(super) fn send_guesses(space: &Space<'_>, learned: &Learned, count: u8, reply: Replies<'_>) {
    for &Guess { row, probability, .. } in learned.guesses().iter().take(count.into()) {
        reply(&Reply::Guess { word: space.word(row), probability });
    }
    #[cfg(feature = "teaching")]
    if let Some(word) = learned.dropped() {
        reply(&Reply::Dropped(word));
    }
}
