//! A board that runs wug's firmware, on a serial port or in QEMU.

mod link;
mod qemu;

use std::path::Path;

pub use qemu::qemu_command;
use serde::Serialize;
use wug_core::{Casing, Cwi, Method, ModelId};
use wug_firmware::limits;
use wug_firmware::protocol::{self, Floats, Info, Lesson, Reply, Request};
use wug_runtime::internal::Summary;
use wug_runtime::{require, text};

use self::link::{Line, Link};
use self::qemu::Qemu;
use crate::{ContextWord, Entry, Error, Learned, Lexicon, Near, Neighbour, Result, SentenceReport};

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

/// Instructions, not cycles.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Instructions {
    /// From raw text to the vector.
    pub learning: u32,
    /// On the neighbour search.
    pub search: u32,
}

/// The parts of one answer.
#[derive(Default)]
struct Answer {
    info: Option<Info>,
    /// Each with the fingerprint of its space.
    entries: Vec<(u64, Entry)>,
    word: Option<(String, Vec<f32>)>,
    sentences: Vec<SentenceReport>,
    neighbours: Vec<Neighbour>,
    instructions: Option<Instructions>,
}

impl Answer {
    fn take(&mut self, reply: Reply<'_>) {
        match (reply, self.sentences.last_mut()) {
            (Reply::Info(info), _) => self.info = Some(info),
            (Reply::Entry(sent), _) => {
                let entry = Entry::from_summary(Summary {
                    word: sent.word.into(),
                    method: sent.method,
                    model: ModelId::UNRECORDED,
                    sentences: sent.sentences.into(),
                    vector: sent.vector.iter().collect(),
                    confidence: sent.confidence,
                    evidence: sent.evidence.map(|evidence| evidence.sum.iter().collect()),
                    spelling: sent.evidence.is_some_and(|evidence| evidence.spelling),
                    center: false,
                    heard: Vec::new(),
                });
                self.entries.push((sent.space, entry));
            }
            (Reply::Word { word, vector }, _) => {
                self.word = Some((word.into(), vector.iter().collect()));
            }
            (Reply::Sentence { ci }, _) => {
                self.sentences.push(SentenceReport::with_ci(ci));
            }
            (Reply::Context { word, cwi, weight }, Some(sentence)) => {
                sentence.context.push(ContextWord::new(word.into(), cwi, weight));
            }
            (Reply::Unknown(word), Some(sentence)) => sentence.unknown.push(word.into()),
            (Reply::Neighbour { word, similarity }, _) => {
                self.neighbours.push(Neighbour::new(word.into(), similarity));
            }
            (Reply::Instructions { learning, search }, _) => {
                self.instructions = Some(Instructions { learning, search });
            }
            _ => {}
        }
    }
}

/// A device that has answered in this build's version of the protocol.
pub struct Device {
    link: Link,
}

impl Device {
    /// Opens a serial port.
    pub fn on_port(port: &Path, baud: u32) -> Result<Self> {
        let line = serial2::SerialPort::open(port, baud).map_err(|fault| {
            Error::content(port, format!("cannot be opened as a serial port: {fault}"))
        })?;
        // Many USB adapters pass nothing until this is set, and a pseudo-terminal lacks it.
        let _ = line.set_dtr(true);
        Self::greet(Box::new(line), port)
    }

    /// Boots `image` in QEMU, with its flash in the file `flash`. Dropping it cuts the power.
    pub fn in_qemu(image: &Path, flash: &Path) -> Result<Self> {
        Self::greet(Box::new(Qemu::start(image, flash)?), image)
    }

    fn greet(line: Box<dyn Line>, name: &Path) -> Result<Self> {
        let (mut link, mut answer) = (Link::new(line, name.into()), Answer::default());
        link.greet(&mut |reply| answer.take(reply))?;
        let mut device = Self { link };
        device.link.request_bytes = device.expect(answer.info)?.request_bytes.into();
        Ok(device)
    }

    fn ask(&mut self, request: &Request<'_>) -> Result<Answer> {
        let mut answer = Answer::default();
        self.link.ask(request, &mut |reply| answer.take(reply))?;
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
        let composed: Vec<_> = sentences.iter().map(|text| text::composed(text.as_ref())).collect();
        let most = limits::SENTENCES;
        require!(
            composed.len() <= most,
            OverLimit,
            "a device takes at most {most} sentences at a time"
        );
        let mut answer = self.ask(&Request::Learn(Lesson {
            word: &text::checked_word(word, Casing::Cased)?,
            sentences: composed.iter().map(AsRef::as_ref).collect(),
            method,
            cwi,
            center,
            no_spelling,
            seed,
            neighbours: checked_neighbours(neighbours)?,
        }))?;
        let (_, entry) = self.expect(answer.entries.pop())?;
        for (report, text) in answer.sentences.iter_mut().zip(composed) {
            report.text = text.into();
        }
        let learned = Learned::reported(entry, answer.sentences);
        Ok(Outcome { learned, neighbours: answer.neighbours, instructions: answer.instructions })
    }

    /// A word of the device's lexicon or space, with its neighbours.
    pub fn near(&mut self, word: &str, neighbours: usize) -> Result<Near> {
        let word = &text::checked_word(word, Casing::Cased)?;
        let answer =
            self.ask(&Request::Near { word, neighbours: checked_neighbours(neighbours)? })?;
        let (word, vector) = self.expect(answer.word)?;
        Ok(Near::new(word, vector, answer.neighbours))
    }

    /// Removes one word.
    pub fn forget(&mut self, word: &str) -> Result<()> {
        self.ask(&Request::Forget(&text::checked_word(word, Casing::Cased)?)).map(drop)
    }

    /// Erases the lexicon, whatever it holds.
    pub fn forget_all(&mut self) -> Result<()> {
        self.ask(&Request::ForgetAll).map(drop)
    }

    /// The device's lexicon, for the space that it was learned in.
    pub fn pull(&mut self) -> Result<Lexicon> {
        let (info, entries) = (self.info()?, self.ask(&Request::List)?.entries);
        let own = (info.space, info.dimensions as usize);
        let coordinates = |(space, entry): &(u64, Entry)| (*space, entry.vector.len());
        let (space, dimensions) = entries.first().map_or(own, coordinates);
        self.expect(
            entries.iter().all(|entry| coordinates(entry) == (space, dimensions)).then_some(()),
        )?;
        let mut lexicon = Lexicon::for_coordinates(space, dimensions);
        entries.into_iter().for_each(|(_, entry)| lexicon.insert(entry));
        Ok(lexicon)
    }

    /// Stores every word of `lexicon`, in place of any of the same spelling. Nothing is sent
    /// unless all of them fit.
    pub fn push(&mut self, lexicon: &Lexicon) -> Result<()> {
        let (info, held) = (self.info()?, self.pull()?);
        require!(
            lexicon.fingerprint() == info.space,
            WrongSpace,
            "the lexicon was learned in another space than the device's (fingerprint {:016x}, not \
             {:016x}): learn its words with the space that the firmware was built with",
            lexicon.fingerprint(),
            info.space
        );
        let mut words = held.entries().len();
        for Entry { word, .. } in lexicon.entries() {
            let most = limits::WORD_BYTES;
            require!(
                word.len() <= most,
                OverLimit,
                "\"{word}\" is over a device's limit of {most} bytes"
            );
            words += usize::from(wug_core::Lexicon::find(&held, word).is_none());
        }
        let room = info.capacity;
        require!(
            words <= room.into(),
            OverLimit,
            "the device has room for {room} words, not {words}"
        );
        lexicon.entries().iter().map(Entry::summary).try_for_each(|entry| {
            let request = Request::Put(protocol::Entry {
                space: lexicon.fingerprint(),
                word: &entry.word,
                method: entry.method,
                sentences: entry.sentences.try_into().unwrap_or(u32::MAX),
                confidence: entry.confidence,
                vector: Floats::new(&entry.vector),
                evidence: entry.evidence.as_ref().map(|sum| protocol::Evidence {
                    sum: Floats::new(sum),
                    spelling: entry.spelling,
                }),
            });
            self.ask(&request).map(drop)
        })
    }
}

fn checked_neighbours(count: usize) -> Result<u8> {
    let most = limits::NEIGHBOURS;
    require!(count <= most, OverLimit, "a device finds at most {most} neighbours");
    Ok(count as u8)
}
