//! A device's replies, gathered into the host's types.

use serde::Serialize;
use wug_core::ModelId;
use wug_firmware::protocol::{self, History, Info, KeptSentence, Reply};
use wug_runtime::internal::{Remembered, Summary};

use crate::{ContextWord, Entry, Guess, Neighbour, SentenceReport};

/// Instructions, not cycles.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Instructions {
    /// From raw text to the guesses and the vector.
    pub learning: u32,
    /// On the neighbour search.
    pub search: u32,
}

/// A word of a device's lexicon.
pub(super) struct Stored {
    /// The fingerprint of the space that it was learned in.
    pub space: u64,
    pub summary: Summary,
}

impl Stored {
    fn new(entry: &protocol::Entry<'_>) -> Self {
        let summary = Summary {
            word: entry.word.into(),
            method: entry.method,
            model: ModelId::UNRECORDED,
            sentences: entry.sentences.into(),
            vector: entry.vector.iter().collect(),
            confidence: entry.confidence,
            evidence: entry.evidence.map(|evidence| evidence.sum.iter().collect()),
            spelling: entry.evidence.is_some_and(|evidence| evidence.spelling),
            center: false,
            heard: Vec::new(),
        };
        Self { space: entry.space, summary }
    }

    fn add_history(&mut self, history: &History<'_>) {
        let remembered = |KeptSentence { hash, text }| Remembered {
            hash,
            text: (!text.is_empty()).then(|| text.into()),
        };
        self.summary.model = ModelId::from_bits(history.model);
        self.summary.center = history.center;
        self.summary.heard = history.sentences.iter().map(remembered).collect();
    }

    pub fn into_entry(self) -> Entry {
        Entry::from_summary(self.summary)
    }
}

/// The parts of one answer.
#[derive(Default)]
pub(super) struct Answer {
    pub info: Option<Info>,
    pub words: Vec<Stored>,
    /// The word that neighbours were asked for, and its vector.
    pub word: Option<(String, Vec<f32>)>,
    pub guesses: Vec<Guess>,
    pub sentences: Vec<SentenceReport>,
    pub neighbours: Vec<Neighbour>,
    pub instructions: Option<Instructions>,
}

impl Answer {
    pub fn take(&mut self, reply: Reply<'_>) {
        match reply {
            Reply::Info(info) => self.info = Some(info),
            Reply::Entry(entry) => self.words.push(Stored::new(&entry)),
            Reply::History(history) => {
                if let Some(word) = self.words.last_mut() {
                    word.add_history(&history);
                }
            }
            Reply::Word { word, vector } => {
                self.word = Some((word.into(), vector.iter().collect()))
            }
            Reply::Guess { word, probability } => {
                self.guesses.push(Guess::new(word.into(), probability));
            }
            Reply::Sentence { ci } => self.sentences.push(SentenceReport::with_ci(ci)),
            Reply::Context { word, cwi, weight } => {
                if let Some(sentence) = self.sentences.last_mut() {
                    sentence.context.push(ContextWord::new(word.into(), cwi, weight));
                }
            }
            Reply::Unknown(word) => {
                if let Some(sentence) = self.sentences.last_mut() {
                    sentence.unknown.push(word.into());
                }
            }
            Reply::Neighbour { word, similarity } => {
                self.neighbours.push(Neighbour::new(word.into(), similarity));
            }
            Reply::Instructions { learning, search } => {
                self.instructions = Some(Instructions { learning, search });
            }
            _ => {}
        }
    }
}
