//! A device's replies, gathered into the host's types.

use serde::Serialize;
use wug_core::{Finding, Method, ModelId, Teaching, Tombstone};
use wug_firmware::protocol::{
    self, Checked, History, Info, Instructions, Kept, KeptSentence, Reply,
};
use wug_runtime::Summary;

use crate::{Choice, ContextWord, Guess, Matched, Neighbour, SentenceReport};

/// What a word now seems to mean to a device.
#[derive(Default, Serialize)]
pub(crate) struct Heard {
    pub word: String,
    pub meaning: Option<String>,
    pub ruled_out: Vec<String>,
    pub guesses: Vec<Guess>,
    pub confidence: Option<f32>,
    pub sentences: u32,
}

#[derive(Default, Serialize)]
pub(crate) struct Listened {
    pub words: Vec<Heard>,
    pub unlearned: Vec<String>,
    pub causes: Vec<String>,
    pub stored: bool,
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
        let evidence = entry.evidence.filter(|_| entry.sentences > 0);
        let summary = Summary {
            sentences: entry.sentences.into(),
            vector: entry.vector.iter().collect(),
            confidence: entry.confidence,
            evidence: evidence.map(|evidence| evidence.sum.iter().collect()),
            spelling: entry.evidence.is_some_and(|it| it.spelling && entry.method == Method::Wug),
            ..Summary::new(entry.word.into(), entry.method)
        };
        Self { space: entry.space, summary, tombstones: Vec::new() }
    }

    fn add_history(&mut self, history: &History<'_>) {
        let mut kept = Kept::default();
        kept.read(history.sentences, 0);
        let owned = |KeptSentence { hash, text }| (hash, (!text.is_empty()).then(|| text.into()));
        self.summary.heard = kept.sentences().map(owned).collect();
        self.summary.model = ModelId::from_bits(history.model);
        self.summary.teaching = history.teaching.into();
        self.summary.center = history.center;
        self.tombstones = kept.tombstones.0.to_vec();
    }
}

/// The parts of one answer.
#[derive(Default)]
pub struct Answer {
    pub(super) info: Option<Info>,
    pub(super) words: Vec<Stored>,
    /// The word that neighbours were asked for, and its vector.
    pub(crate) word: Option<(String, Vec<f32>)>,
    pub(super) guesses: Vec<Guess>,
    pub(super) sentences: Vec<SentenceReport>,
    pub(crate) neighbours: Vec<Neighbour>,
    pub(super) instructions: Option<Instructions>,
    pub(crate) listened: Listened,
    pub(super) matched: Matched,
    pub(crate) label_names: Vec<String>,
    pub(super) checked: Option<Checked>,
}

impl Answer {
    /// Takes a reply. Slots are places in `text`.
    pub(super) fn take(&mut self, reply: Reply<'_>, text: &str) {
        let Self { matched, listened, .. } = self;
        let sentence = self.sentences.last_mut();
        match reply {
            Reply::Info(info) => self.info = Some(info),
            Reply::Entry(entry) => self.words.push(Stored::new(&entry)),
            Reply::History(history) => {
                self.words.last_mut().into_iter().for_each(|word| word.add_history(&history));
                if let Some(heard) = listened.words.last_mut() {
                    let teaching = Teaching::from_stored(history.teaching);
                    heard.meaning = teaching.meaning().map(String::from);
                    heard.ruled_out = teaching.ruled_out().map(String::from).collect();
                }
            }
            Reply::Guess(word, probability) => {
                let heard = listened.words.last_mut();
                let guesses = heard.map_or(&mut self.guesses, |heard| &mut heard.guesses);
                guesses.push(Guess::new(word.into(), probability));
            }
            Reply::Word(word, vector) => self.word = Some((word.into(), vector.iter().collect())),
            Reply::Sentence(ci) => self.sentences.push(SentenceReport::with_ci(ci)),
            Reply::Context(word, cwi, weight) => {
                let word = ContextWord::new(word.into(), cwi, weight);
                sentence.into_iter().for_each(|sentence| sentence.context.push(word.clone()));
            }
            Reply::Neighbour(word, near) => self.neighbours.push(Neighbour::new(word.into(), near)),
            Reply::Instructions(spent) => self.instructions = Some(spent),
            Reply::Heard(word, sentences, confidence) => {
                let word = word.into();
                listened.words.push(Heard { word, sentences, confidence, ..Heard::default() });
            }
            Reply::Unlearned(word, cause) => {
                listened.unlearned.push(word.into());
                listened.causes.push(cause.into());
            }
            Reply::Unknown(word) => {
                sentence.map_or(&mut matched.unknown, |it| &mut it.unknown).push(word.into())
            }
            Reply::Command(label) => matched.add(text, &Finding::Command(label)),
            Reply::Slot(slot, value, [start, end]) => {
                matched.add(text, &Finding::Slot { slot, value, span: start.into()..end.into() });
            }
            Reply::Likely(value) => matched.add(text, &Finding::Likely(value)),
            Reply::NoLabel(reason) => matched.reason = Some(reason),
            Reply::Chosen(label) => matched.label = label.map(String::from),
            Reply::Label(label, share) => matched.labels.push(Choice::new(label.into(), share)),
            Reply::LabelName(label) => self.label_names.push(label.into()),
            Reply::Checked(checked) => self.checked = Some(checked),
            _ => {}
        }
    }
}
