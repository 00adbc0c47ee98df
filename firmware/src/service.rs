//! From received bytes to sent bytes: each request as calls to the device.

use core::ops::Range;

use wug_core::text::{Spelling, fold};
use wug_core::{Guess, Space};

use crate::device::{Measured, verified};
use crate::lexicon::Record;
use crate::protocol::{
    self, Floats, FrameError, Info, Instructions, LexiconState, NO_ID, Received, Receiver, Reply,
    Request,
};
use crate::terminal::{self, Terminal};
use crate::{Among, Device, Error, Learned, Memory, Result, Settings, Storage, TEACHING, Word};

/// Takes the parts of an answer.
type Replies<'r> = &'r mut dyn FnMut(&Reply<'_>);

/// Answers the frames of `wug device`, and lines typed at a terminal, on one serial line.
pub struct Service<'a, F, const WORDS: usize> {
    receiver: Receiver<&'a mut [u8]>,
    device: Device<'a, F>,
}

impl<'a, F: Storage, const WORDS: usize> Service<'a, F, WORDS> {
    /// Starts a device, as [`Device::new`] does.
    // Not inlined, so that the copies that it makes leave the stack.
    #[inline(never)]
    pub fn new<const B: usize, const T: usize, const N: usize, const O: usize>(
        space: &'a [u8],
        flash: F,
        pages: Range<u32>,
        memory: &'a mut Memory<B, T, N, O, WORDS>,
    ) -> Result<Self> {
        let (request, buffers) = memory.split();
        let mut device = Device::with_buffers(&verified(space)?, flash, pages, buffers)?;
        device.request_bytes = B as u16;
        Ok(Self { receiver: Receiver::new(request), device })
    }

    /// The device, for an application to call between requests.
    pub fn device(&mut self) -> &mut Device<'a, F> {
        &mut self.device
    }

    /// Adds to the replies a wrapping count of instructions, and the most bytes that the stack has held.
    pub fn measure_with(&mut self, instructions: fn() -> u32, peak_stack: fn() -> u32) {
        self.device.instructions = instructions;
        self.device.peak_stack = Some(peak_stack);
    }

    /// Takes in `bytes`, and passes to `send` the answer to each request that they complete.
    pub fn receive(&mut self, bytes: &[u8], send: &mut dyn FnMut(&[u8])) {
        for &byte in bytes {
            match self.receiver.push(byte) {
                Received::Nothing => {}
                Received::Typed(byte) => send(&[byte]),
                Received::RubbedOut => send(b"\x08 \x08"),
                Received::Line(line) => self.device.answer_line(line, send),
                Received::Frame(frame) => self.device.answer_frame(frame, send),
            }
        }
    }
}

impl<F: Storage> Device<'_, F> {
    fn answer_frame(&mut self, frame: Option<&mut [u8]>, send: &mut dyn FnMut(&[u8])) {
        let decoded = frame.map(protocol::decode);
        let (id, request) = match decoded {
            Some(Ok((id, ref request))) => (id, Ok(request)),
            Some(Err(FrameError::Unknown(id))) => (id, Err(Error::Unsupported)),
            Some(Err(FrameError::Version(_))) => (NO_ID, Err(Error::Version)),
            Some(Err(FrameError::Damaged)) => (NO_ID, Err(Error::Damaged)),
            None => (NO_ID, Err(Error::TooLong(self.request_bytes))),
        };
        self.respond(request, &mut |reply| send_frame(id, reply, send));
    }

    fn answer_line(&mut self, line: Option<&[u8]>, send: &mut dyn FnMut(&[u8])) {
        let request = line.map(terminal::parse);
        let subject = if let Some(Ok(Request::Learn(word, ..))) = request { word } else { "" };
        let mut terminal = Terminal::start(send, subject);
        let too_long = Error::TooLong(self.request_bytes);
        match request.as_ref().map(Result::as_ref).transpose() {
            Ok(request) => self.respond(request.ok_or(too_long), &mut |reply| terminal.show(reply)),
            Err(advice) => advice.iter().for_each(|line| terminal.write(line, &[])),
        }
        terminal.write("> ", &[]);
    }

    fn respond(&mut self, request: Result<&Request<'_>>, reply: Replies<'_>) {
        let mut replies = 0;
        let counted: Replies<'_> = &mut |part| {
            replies += 1;
            reply(part);
        };
        let Err(error) = request.and_then(|request| self.answer(request, counted)) else {
            return reply(&Reply::Done(replies));
        };
        log!(warn, "refused: {}", error);
        error.with_message(&mut |message| reply(&Reply::Refused(error.reason(), message)));
    }

    fn answer(&mut self, request: &Request<'_>, reply: Replies<'_>) -> Result<()> {
        match *request {
            Request::Info => reply(&Reply::Info(self.info())),
            Request::Retired1(never) | Request::Retired6(never) => match never {},
            Request::Learn(word, ref texts, ref how) => {
                self.send_lesson(word, texts, how, reply)?
            }
            Request::Near(word, count) => self.send_near(word, Among::All, count, reply)?,
            Request::List => self.words(&mut |word| reply(&Reply::Entry(word.0.entry)))?,
            Request::Show(None) => self.words(&mut |word| send_word(word, reply))?,
            Request::Show(Some("")) => self.records(true, &mut |word| send_word(word, reply))?,
            Request::Show(Some(word)) => send_word(&self.word(word)?, reply),
            Request::Forget(word) => self.forget(word)?,
            Request::ForgetSentence(word, sentence) => self.forget_sentence(word, sentence)?,
            Request::ForgetAll => self.forget_all()?,
            Request::Put(entry, history) => self.put(&Record { entry, history })?,
            #[cfg(feature = "teaching")]
            Request::Teach(word, meaning, how) => {
                self.send_meanings(word, Some((how, meaning)), Settings::default().guesses, reply)?
            }
            #[cfg(feature = "teaching")]
            Request::Guess(word, count) => self.send_meanings(word, None, count, reply)?,
            #[cfg(feature = "teaching")]
            Request::Listen(text, dry_run, guesses) => {
                self.send_listened(text, dry_run, guesses, reply)?
            }
            #[cfg(feature = "teaching")]
            Request::NearAmong(word, among, count) => self.send_near(word, among, count, reply)?,
            #[cfg(feature = "teaching")]
            Request::WhenFull(when_full) => self.set_when_full(when_full),
            #[cfg(feature = "labels")]
            Request::Labels(ref request) => self.answer_labels(request, reply)?,
        }
        Ok(())
    }

    /// A host asks for this first, and must get as far as `forget --all` on any flash.
    fn info(&mut self) -> Info {
        let fingerprint = self.space.fingerprint();
        let mut lexicon = LexiconState::Ready;
        let mut learned = 0;
        let listed = self.words(&mut |word| {
            learned += 1;
            if word.0.entry.space != fingerprint {
                lexicon = LexiconState::OtherSpace;
            }
        });
        let labels = self.lexicon.len().saturating_sub(learned);
        Info {
            fingerprint,
            words: self.space.words() as u32,
            dimensions: self.space.dimensions() as u32,
            bytes: self.space.bytes().len() as u32,
            method: self.default_method,
            lexicon: listed.map_or(LexiconState::Unreadable, |()| lexicon),
            learned,
            capacity: self.lexicon.capacity.saturating_sub(labels),
            request_bytes: self.request_bytes,
            request_words: self.tokens.len() as u16,
            overlay_rows: self.overlay_rows.len() as u16,
            peak_stack: self.peak_stack.map(|peak_stack| peak_stack()),
        }
    }

    #[inline(never)]
    fn send_lesson(
        &mut self,
        word: &str,
        texts: &[&str],
        settings: &Settings,
        reply: Replies<'_>,
    ) -> Result<()> {
        let learned = &mut Learned::default();
        self.learn_into(word, texts, settings, learned)?;
        send_guesses(&self.space, learned, u8::MAX, reply);
        reply(&Reply::Entry(self.word(learned.word())?.0.entry));
        self.send_contexts(texts, &learned.measures, reply);

        let visit = &mut |word: &str, similarity| reply(&Reply::Neighbour(word, similarity));
        let search = self.search(learned.word(), Among::All, settings.neighbours.into(), visit)?;
        self.send_cost(learned.instructions, search, reply)
    }

    #[inline(never)]
    fn send_contexts(&self, texts: &[&str], measures: &[Measured], reply: Replies<'_>) {
        let mut tokens = &*self.tokens;
        for (text, &Measured { tokens: length, ci, .. }) in texts.iter().zip(measures) {
            reply(&Reply::Sentence(ci));
            for token in tokens.split_off(..length.into()).unwrap_or_default() {
                let typed = text.get(token.span()).unwrap_or_default();
                let buffer = &mut Spelling::new();
                if token.is_known() {
                    let word = match token.row() {
                        Some(row) => self.space.word(row),
                        None => fold(typed, self.space.casing(), buffer).unwrap_or_default(),
                    };
                    reply(&Reply::Context(word, ci.map(|_| token.cwi()), token.weight()));
                } else if !token.is_slot() {
                    reply(&Reply::Unknown(short(typed)));
                }
            }
        }
    }

    #[inline(never)]
    fn send_near(&mut self, word: &str, among: Among, count: u8, reply: Replies<'_>) -> Result<()> {
        let found = &mut Spelling::new();
        self.load_vector(word, found)?;
        reply(&Reply::Word(found, Floats::new(self.vector)));
        let visit = &mut |word: &str, similarity| reply(&Reply::Neighbour(word, similarity));
        let search = self.search(found, among, count.into(), visit)?;
        self.send_cost(0, search, reply)
    }

    fn send_cost(&self, learning: u32, search: u32, reply: Replies<'_>) -> Result<()> {
        self.peak_stack.inspect(|_| reply(&Reply::Instructions(Instructions { learning, search })));
        Ok(())
    }

    // Not inlined, like each of these, so that no request bears another's stack.
    #[cfg(feature = "teaching")]
    #[inline(never)]
    fn send_listened(
        &mut self,
        utterance: &str,
        dry_run: bool,
        guesses: u8,
        reply: Replies<'_>,
    ) -> Result<()> {
        let space = self.space;
        let settings = &Settings { dry_run, guesses, ..Settings::default() };
        self.listen(utterance, settings, &mut |word, learned| match learned {
            Ok(learned) => send_heard(&space, learned, guesses, reply),
            Err(error) => {
                error.with_message(&mut |why| reply(&Reply::Unlearned(short(word), why)));
            }
        })
    }

    /// Sends what `word` may mean, after any correction.
    #[cfg(feature = "teaching")]
    #[inline(never)]
    fn send_meanings(
        &mut self,
        word: &str,
        correction: Option<(wug_core::Correction, &str)>,
        guesses: u8,
        reply: Replies<'_>,
    ) -> Result<()> {
        let learned = match correction {
            Some((how, meaning)) => self.correct(word, how, meaning),
            None => self.guess(word),
        };
        let learned = learned.as_ref().map_err(|&error| error)?;
        send_heard(&self.space, learned, guesses, reply);
        match self.word(learned.word()) {
            // Nothing was left of it.
            Err(Error::UnknownWord) => Ok(()),
            word => word.map(|word| send_word(&word, reply)),
        }
    }

    #[cfg(feature = "labels")]
    #[inline(never)]
    fn answer_labels(
        &mut self,
        request: &protocol::LabelRequest<'_>,
        reply: Replies<'_>,
    ) -> Result<()> {
        use protocol::LabelRequest::{Add, List, Match, Pick, Remove};

        use crate::{Finding, Question};

        let start = (self.instructions)();
        let choice = match *request {
            Pick(word, ref texts, ref question) => self.pick(word, texts, question),
            Match(request, threshold) => {
                let question = &Question { threshold, spelling: true };
                let choice = self.match_commands(request, question, &mut |finding| {
                    reply(&match finding {
                        Finding::Unknown(word) => Reply::Unknown(short(word)),
                        Finding::Command(label) => Reply::Command(short(label)),
                        Finding::Slot { slot, value, span } => {
                            let span = [span.start as u16, span.end as u16];
                            Reply::Slot(short(slot), value.map(short), span)
                        }
                        Finding::Likely(value) => Reply::Likely(short(value)),
                        _ => return,
                    })
                });
                let reason = choice.as_ref().ok().and_then(|choice| choice.reason());
                reason.inspect(|&reason| reply(&Reply::NoLabel(reason)));
                choice
            }
            Add(task, label, example, true) => {
                let checked = self.check_example(task, label, example);
                return checked.map(|checked| reply(&Reply::Checked(checked)));
            }
            Add(task, label, example, _) => {
                return self.add_example(task, label, example).map(drop);
            }
            Remove(task, Some(label)) => return self.remove_label(task, label),
            Remove(task, None) => return self.remove_labels(task),
            List(task) => return self.labels(task, &mut |it| reply(&Reply::LabelName(short(it)))),
        };
        let learning = self.instructions_since(start);

        let choice = choice.as_ref().map_err(|&error| error)?;
        reply(&Reply::Chosen(choice.label()));
        choice.labels().for_each(|(label, probability)| reply(&Reply::Label(label, probability)));
        self.send_cost(learning, 0, reply)
    }
}

// Not inlined, so that its buffer is on the stack only while a frame is sent.
#[inline(never)]
fn send_frame(id: u16, reply: &Reply<'_>, send: &mut dyn FnMut(&[u8])) {
    // Every reply fits; were one not to, the host would miss it in the count.
    protocol::encode(id, reply, &mut [0; protocol::BODY_BYTES], send);
}

/// A word as it was typed, unless that may not fit a reply.
fn short(typed: &str) -> &str {
    if typed.len() > wug_core::limits::WORD_BYTES { "…" } else { typed }
}

fn send_word(word: &Word<'_>, reply: Replies<'_>) {
    reply(&Reply::Entry(word.0.entry));
    reply(&Reply::History(word.0.history));
}

#[cfg(feature = "teaching")]
fn send_heard(space: &Space<'_>, learned: &Learned, guesses: u8, reply: Replies<'_>) {
    reply(&Reply::Heard(learned.word(), learned.sentences(), learned.confidence()));
    send_guesses(space, learned, guesses, reply);
}

/// Sends at most `count` guesses, then the word that gave way, if any did.
fn send_guesses(space: &Space<'_>, learned: &Learned, count: u8, reply: Replies<'_>) {
    for &Guess { row, probability, .. } in learned.guesses().iter().take(count.into()) {
        reply(&Reply::Guess(space.word(row), probability));
    }
    learned.dropped().filter(|_| TEACHING).inspect(|word| reply(&Reply::Dropped(word)));
}
