//! A device's replies, gathered into the host's types.

use serde::Serialize;
use wug_core::{Method, ModelId, NoLabel, Tombstone};
use wug_firmware::protocol::{self, Checked, History, Info, Kept, KeptSentence, Reply};
use wug_runtime::Summary;

use crate::{Choice, ContextWord, Guess, Neighbour, SentenceReport};

/// Instructions, not cycles.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Instructions {
    /// From raw text to the guesses and the vector.
    pub learning: u32,
    /// On the neighbour search.
    pub search: u32,
}

/// What a word now seems to mean to a device.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Heard {
    /// The spelling that it is kept under.
    pub word: String,
    /// What it was taught to mean. Listening does not report this.
    pub meaning: Option<String>,
    /// What it was taught not to mean. Listening does not report this.
    pub ruled_out: Vec<String>,
    /// The likeliest words of the space, best first.
    pub guesses: Vec<Guess>,
    /// The chance that the first guess is right or close, if the method says.
    pub confidence: Option<f32>,
    /// How many sentences it rests on.
    pub sentences: u32,
}

/// What came of a device's listening.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Listened {
    /// The words that the space lacks, in the order in which they were first said.
    pub words: Vec<Heard>,
    /// Those that could not be learned.
    pub unlearned: Vec<String>,
    /// Why, for each of those.
    pub causes: Vec<String>,
}

/// A word of a device's lexicon.
pub(super) struct Stored {
    /// The fingerprint of the space that it was learned in.
    pub space: u64,
    pub summary: Summary,
    pub tombstones: Vec<Tombstone>,
}

impl Stored {
    fn new(entry: &protocol::Entry<'_>) -> Self {
        let summary = Summary {
            sentences: entry.sentences.into(),
            vector: entry.vector.iter().collect(),
            confidence: entry.confidence,
            evidence: entry
                .evidence
                .filter(|_| entry.sentences > 0)
                .map(|it| it.sum.iter().collect()),
            spelling: entry.evidence.is_some_and(|it| it.spelling && entry.method == Method::Wug),
            ..Summary::new(entry.word.into(), entry.method)
        };
        Self { space: entry.space, summary, tombstones: Vec::new() }
    }

    fn add_history(&mut self, history: &History<'_>) {
        let mut kept = Kept::default();
        kept.read(history.sentences, 0);
        let sentences = (0..).map_while(|index| kept.sentence(index));
        let owned = |KeptSentence { hash, text }| (hash, (!text.is_empty()).then(|| text.into()));
        self.summary.heard = sentences.map(owned).collect();
        self.summary.model = ModelId::from_bits(history.model);
        self.summary.teaching = history.teaching.into();
        self.summary.center = history.center;
        self.tombstones = kept.tombstones.0.to_vec();
    }
}

/// A finding about a request, as the core has it but owned.
pub(super) enum Found {
    Command(String),
    Slot { slot: String, value: Option<String>, span: std::ops::Range<usize> },
    Likely(String),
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
    pub listened: Listened,
    pub dropped: Vec<String>,
    pub label: Option<String>,
    pub labels: Vec<Choice>,
    pub found: Vec<Found>,
    pub reason: Option<NoLabel>,
    pub label_names: Vec<String>,
    /// The unknown words of a request.
    pub unknown: Vec<String>,
    pub checked: Option<Checked>,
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
                let heard = self.listened.words.last_mut();
                let guesses = heard.map_or(&mut self.guesses, |heard| &mut heard.guesses);
                guesses.push(Guess::new(word.into(), probability));
            }
            Reply::Heard { word, sentences, confidence } => {
                let word = word.into();
                self.listened.words.push(Heard { word, sentences, confidence, ..Heard::default() });
            }
            Reply::Unlearned { word, message } => {
                self.listened.unlearned.push(word.into());
                self.listened.causes.push(message.into());
            }
            Reply::Dropped(word) => self.dropped.push(word.into()),
            Reply::Sentence { ci } => self.sentences.push(SentenceReport::with_ci(ci)),
            Reply::Context { word, cwi, weight } => {
                if let Some(sentence) = self.sentences.last_mut() {
                    sentence.context.push(ContextWord::new(word.into(), cwi, weight));
                }
            }
            Reply::Unknown(word) => {
                let sentence = self.sentences.last_mut();
                sentence
                    .map_or(&mut self.unknown, |sentence| &mut sentence.unknown)
                    .push(word.into());
            }
            Reply::Chosen(label) => self.label = label.map(String::from),
            Reply::Label { label, probability } => {
                self.labels.push(Choice::new(label.into(), probability))
            }
            Reply::Command(label) => self.found.push(Found::Command(label.into())),
            Reply::Slot { slot, value, start, end } => {
                let value = value.map(String::from);
                self.found.push(Found::Slot {
                    slot: slot.into(),
                    value,
                    span: start.into()..end.into(),
                });
            }
            Reply::Likely(value) => self.found.push(Found::Likely(value.into())),
            Reply::NoLabel(reason) => self.reason = Some(reason),
            Reply::LabelName(label) => self.label_names.push(label.into()),
            Reply::Checked(checked) => self.checked = Some(checked),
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
