//! A board that runs wug's firmware, on a serial port or in QEMU.

mod answer;
mod labels;
mod link;
mod qemu;
mod transfer;

use std::borrow::Cow;
use std::path::Path;

pub use qemu::qemu_command;
use wug_core::{Casing, Correction, Cwi, Method};
use wug_firmware::protocol::{Info, Lesson, Request};
use wug_firmware::{WhenFull, limits};
use wug_runtime::{require, text};

use self::answer::Answer;
pub use self::answer::{Heard, Instructions, Listened};
pub use self::labels::{Added, Chosen};
pub use self::link::Line;
use self::link::Link;
use self::qemu::Qemu;
use crate::{Among, Entry, Error, Learned, Near, Neighbour, Result};

/// How many guesses a device is asked for: as many as a host gives.
const GUESSES: u8 = 10;

/// A greeting is repeated, since some boards restart when their port is opened.
const PORT_GREETINGS: u32 = 5;

/// Under QEMU the line is sure to work, and silence means that words are being learned again.
const QEMU_GREETINGS: u32 = 60;

/// How a device is to learn a word.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The method, or else the default of the device's space.
    pub method: Option<Method>,
    /// How CWI is computed.
    pub cwi: Cwi,
    /// Whether the mean vector is removed from the rows that are summed.
    pub center: bool,
    /// Whether `wug` leaves out the evidence of spelling.
    pub no_spelling: bool,
    /// Seeds the methods that draw at random.
    pub seed: u64,
    /// How many neighbours to find.
    pub neighbours: usize,
}

/// A word that a device has learned and stored.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The word, and how each sentence was used.
    pub learned: Learned,
    /// Its neighbours, nearest first.
    pub neighbours: Vec<Neighbour>,
    /// What it cost, if the board can count.
    pub instructions: Option<Instructions>,
}

/// A device that has answered in this build's version of the protocol.
pub struct Device {
    link: Link,
    dropped: Vec<String>,
}

impl Device {
    /// Opens a serial port.
    pub fn on_port(port: &Path, baud: u32) -> Result<Self> {
        let line = serial2::SerialPort::open(port, baud).map_err(|fault| {
            Error::content(port, format!("cannot be opened as a serial port: {fault}"))
        })?;
        // Many USB adapters pass nothing until this is set, and a pseudo-terminal lacks it.
        let _ = line.set_dtr(true);
        Self::greet(Box::new(line), port, PORT_GREETINGS)
    }

    /// Boots `image` in QEMU, with its flash in the file `flash`. Dropping it cuts the power.
    pub fn in_qemu(image: &Path, flash: &Path) -> Result<Self> {
        Self::greet(Box::new(Qemu::start(image, flash)?), image, QEMU_GREETINGS)
    }

    /// Greets a device on any line, up to so many times. Errors give it this `name`.
    pub fn greet(line: Box<dyn Line>, name: &Path, greetings: u32) -> Result<Self> {
        let mut link = Link::new(line, name.into());
        let mut answer = Answer::default();
        link.greet(greetings, &mut |reply| answer.take(reply))?;
        let mut device = Self { link, dropped: Vec::new() };
        device.link.request_bytes = device.expect(answer.info)?.request_bytes.into();
        Ok(device)
    }

    fn ask(&mut self, request: &Request<'_>) -> Result<Answer> {
        let mut answer = Answer::default();
        self.link.ask(request, &mut |reply| answer.take(reply))?;
        self.dropped.append(&mut answer.dropped);
        Ok(answer)
    }

    fn expect<T>(&self, part: Option<T>) -> Result<T> {
        part.ok_or_else(|| self.link.fault("the device's answer is not one that this wug knows"))
    }

    /// Sends bytes as they are, to test what a device makes of them.
    pub fn send_raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.link.line.send(bytes).map_err(Error::io(&self.link.name))
    }

    /// The device's space, lexicon and limits.
    pub fn info(&mut self) -> Result<Info> {
        let info = self.ask(&Request::Info)?.info;
        self.expect(info)
    }

    /// Learns `word`. It is safe in the device's flash when this returns.
    pub fn learn(
        &mut self,
        word: &str,
        sentences: &[impl AsRef<str>],
        settings: Settings,
    ) -> Result<Outcome> {
        let Settings { method, cwi, center, no_spelling, seed, neighbours } = settings;
        let composed = checked_sentences(sentences)?;
        let lesson = Lesson {
            word: &text::checked_word(word, Casing::Cased)?,
            sentences: composed.iter().map(AsRef::as_ref).collect(),
            method,
            cwi,
            center,
            no_spelling,
            seed,
            neighbours: checked_neighbours(neighbours)?,
        };
        let mut answer = self.ask(&Request::Learn(lesson, GUESSES))?;

        let entry = Entry::from_summary(self.expect(answer.words.pop())?.summary);
        for (report, text) in answer.sentences.iter_mut().zip(&composed) {
            report.text = text.to_string();
        }
        let mut learned = Learned::reported(entry, answer.sentences);
        learned.guesses = answer.guesses;
        Ok(Outcome { learned, neighbours: answer.neighbours, instructions: answer.instructions })
    }

    /// A word of the device's lexicon or space, with its neighbours.
    pub fn near(&mut self, word: &str, neighbours: usize, among: Among) -> Result<Near> {
        let word = &text::checked_word(word, Casing::Cased)?;
        let neighbours = checked_neighbours(neighbours)?;
        let only = |among| Request::NearAmong { word, among, neighbours };
        let answer = self.ask(&match among {
            Among::Known => only(wug_firmware::Among::Known),
            Among::Learned => only(wug_firmware::Among::Learned),
            _ => Request::Near { word, neighbours },
        })?;
        let (word, vector) = self.expect(answer.word)?;
        Ok(Near::new(word, vector, answer.neighbours))
    }

    /// Removes one word.
    pub fn forget(&mut self, word: &str) -> Result<()> {
        self.ask(&Request::Forget(&text::checked_word(word, Casing::Cased)?)).map(drop)
    }

    /// A learned word, with the sentences that the device has kept of it.
    pub fn show(&mut self, word: &str) -> Result<Entry> {
        let word = &text::checked_word(word, Casing::Cased)?;
        let stored = self.ask(&Request::Show(Some(word)))?.words.pop();
        Ok(Entry::from_summary(self.expect(stored)?.summary))
    }

    /// Takes one sentence back from a word. A word with no other is removed.
    pub fn forget_sentence(&mut self, word: &str, sentence: &str) -> Result<()> {
        let word = &text::checked_word(word, Casing::Cased)?;
        self.ask(&Request::ForgetSentence { word, sentence: &text::composed(sentence) }).map(drop)
    }

    /// Erases the lexicon, whatever it holds.
    pub fn forget_all(&mut self) -> Result<()> {
        self.ask(&Request::ForgetAll).map(drop)
    }

    /// Says what `word` means or does not, or takes that back: everything, if `meaning` is empty.
    pub fn teach(&mut self, word: &str, how: Correction, meaning: &str) -> Result<Heard> {
        let word = &text::checked_word(word, Casing::Cased)?;
        self.ask_about_a_word(&Request::Teach { word, meaning: &text::composed(meaning), how })
    }

    /// What a word of the device's lexicon may mean.
    pub fn guess(&mut self, word: &str) -> Result<Heard> {
        let word = &text::checked_word(word, Casing::Cased)?;
        self.ask_about_a_word(&Request::Guess { word, guesses: GUESSES })
    }

    /// Learns each new word of `utterance`. A `dry_run` stores nothing.
    pub fn listen(&mut self, utterance: &str, dry_run: bool) -> Result<Listened> {
        let utterance = &text::composed(utterance);
        Ok(self.ask(&Request::Listen { utterance, dry_run, guesses: GUESSES })?.listened)
    }

    /// Chooses whether a new word takes the place of the least useful one when the lexicon is full,
    /// until the device next starts.
    pub fn make_room(&mut self, make_room: bool) -> Result<()> {
        let when_full = if make_room { WhenFull::DropLeastUseful } else { WhenFull::Refuse };
        self.ask(&Request::WhenFull(when_full)).map(drop)
    }

    /// The words that have given way since this was opened.
    pub fn dropped(&self) -> &[String] {
        &self.dropped
    }

    fn ask_about_a_word(&mut self, request: &Request<'_>) -> Result<Heard> {
        let mut answer = self.ask(request)?;
        let mut heard = self.expect(answer.listened.words.pop())?;
        if let Some(stored) = answer.words.pop() {
            let entry = Entry::from_summary(stored.summary);
            heard.meaning = entry.meaning().map(String::from);
            heard.ruled_out = entry.ruled_out().map(String::from).collect();
        }
        Ok(heard)
    }
}

fn checked_neighbours(count: usize) -> Result<u8> {
    let most = limits::NEIGHBOURS;
    require!(count <= most, OverLimit, "a device finds at most {most} neighbours");
    Ok(count as u8)
}

fn checked_sentences(sentences: &[impl AsRef<str>]) -> Result<Vec<Cow<'_, str>>> {
    let most = limits::SENTENCES;
    require!(
        sentences.len() <= most,
        OverLimit,
        "a device takes at most {most} sentences at a time"
    );
    Ok(sentences.iter().map(|text| text::composed(text.as_ref())).collect())
}
