//! A space, the words that have been learned in it, and what JavaScript may ask of them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use wug_runtime::{Entry, Error, Labels, Learner, Lexicon, Method, Options, Result, Space, Task};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Request {
    Open,
    Learn { word: String, sentences: Vec<String>, dry_run: bool },
    Listen { utterances: Vec<String>, dry_run: bool },
    Teach { word: String, meaning: String },
    RuleOut { word: String, meaning: String },
    Unteach { word: String, meaning: Option<String> },
    Pick { word: String, sentences: Vec<String>, labels: Examples, threshold: Option<f32> },
    Match { sentence: String, labels: Examples, things: Option<Examples>, threshold: Option<f32> },
    Words,
    Show { word: String },
    Near { word: String, count: usize },
    Forget { word: String },
    ForgetSentence { word: String, sentence: String },
    Clear,
    Save { words: Option<Vec<String>> },
    Adopt,
}

#[derive(PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Examples {
    Text(String),
    Pairs(Vec<(String, String)>),
}

impl Examples {
    fn read(&self, name: &str) -> Result<wug_runtime::Examples> {
        match self {
            Self::Text(text) => wug_runtime::Examples::parse(text, name),
            Self::Pairs(pairs) => Ok(wug_runtime::Examples::new(pairs.clone())),
        }
    }
}

/// Some labels' task, examples and things.
type Source = (Task, Examples, Option<Examples>);

pub struct Session {
    learner: Learner,
    lexicon: Lexicon,
    /// The last labels of each task, so that the next request need not learn them again.
    recent: Vec<(Source, Labels)>,
}

impl Session {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let space = Space::from_bytes(bytes)?;
        let learner = Learner::new(&space, Options::new(Method::default_for(space.view())))?;
        Ok(Self { learner, lexicon: Lexicon::new(&space), recent: Vec::new() })
    }

    /// The value of the reply. A request may bring a `file`, and its reply may have one too.
    pub fn answer(
        &mut self,
        request: Request,
        file: &[u8],
        file_out: &mut Vec<u8>,
    ) -> Result<String> {
        use Request::*;
        let Self { learner, lexicon, recent } = self;
        let space = learner.space();
        // Examples may use the lexicon's words.
        match request {
            Learn { dry_run: true, .. } | Listen { dry_run: true, .. } => {}
            Pick { .. } | Match { .. } | Words | Show { .. } | Near { .. } | Save { .. } => {}
            _ => recent.clear(),
        }
        match request {
            Open => reply(space.info()),
            Learn { word, sentences, dry_run } => {
                let lexicon = if dry_run { &mut lexicon.clone() } else { lexicon };
                reply(learner.learn_into(lexicon, &word, &sentences)?)
            }
            Listen { utterances, dry_run: true } => reply(learner.listen(lexicon, &utterances)?),
            Listen { utterances, .. } => reply(learner.listen_into(lexicon, &utterances)?),
            Teach { word, meaning } => reply(&lexicon.teach(space, &word, &meaning)?.word),
            RuleOut { word, meaning } => reply(&lexicon.rule_out(space, &word, &meaning)?.word),
            Unteach { word, meaning } => {
                reply(lexicon.unteach(space, &word, meaning.as_deref())?)
            }
            Pick { word, sentences, labels, threshold } => {
                let labels = self.labels((Task::Pick, labels, None), threshold)?;
                reply(labels.pick(&self.lexicon, &word, &sentences)?)
            }
            Match { sentence, labels, things, threshold } => {
                let labels = self.labels((Task::Match, labels, things), threshold)?;
                reply(labels.match_request(&self.lexicon, &sentence)?)
            }
            Words => reply(Vec::from_iter(lexicon.entries().iter().map(listed))),
            Show { word } => reply(lexicon.show(space, &word)?),
            Near { word, count } => reply(space.near(lexicon, &word, count)?.neighbours),
            Forget { word } => reply(lexicon.forget(&word)),
            ForgetSentence { word, sentence } => {
                reply(lexicon.forget_sentence(space, &word, &sentence)?)
            }
            Clear => {
                *lexicon = Lexicon::new(space);
                reply(())
            }
            Save { words } => {
                *file_out =
                    words.map_or_else(|| lexicon.to_bytes(), |some| part(lexicon, &some))?;
                reply(())
            }
            Adopt => self.adopt(Lexicon::from_bytes(file)?, file_out),
        }
    }

    fn labels(&mut self, source: Source, threshold: Option<f32>) -> Result<Labels> {
        let (task, examples, things) = &source;
        let threshold = threshold.unwrap_or(task.default_threshold());
        if let Some((_, labels)) = self.recent.iter().find(|(known, _)| *known == source) {
            return labels.clone().with_threshold(threshold);
        }
        let mut labels = Labels::of(&self.learner, *task, &self.lexicon, examples.read("labels")?)?;
        if let Some(things) = things {
            labels = labels.with_things(things.read("things")?)?;
        }
        self.recent.retain(|(known, _)| known.0 != *task);
        self.recent.push((source, labels.clone()));
        labels.with_threshold(threshold)
    }

    /// Merges in words of any space. Replies with those that were left behind, and a file of them.
    fn adopt(&mut self, mut other: Lexicon, rest: &mut Vec<u8>) -> Result<String> {
        let space = self.learner.space();
        let mut left_behind = Vec::new();
        if other.fingerprint() != self.lexicon.fingerprint() {
            let migration = other.migrate(space)?;
            *rest = part(&other, migration.left_behind.iter().map(|left| &left.word))?;
            (other, left_behind) = (migration.lexicon, migration.left_behind);
        }
        // A merge learns every word that was read again, which opening a file need not. A lexicon
        // with no words is not blank if its file remembers one that was forgotten.
        let is_blank = self.lexicon.entries().is_empty()
            && self.lexicon.to_bytes()? == Lexicon::new(space).to_bytes()?;
        if is_blank && other.dimensions() == self.lexicon.dimensions() {
            self.lexicon = other;
        } else {
            self.lexicon.merge(space, &other)?;
        }
        reply(left_behind)
    }
}

/// `json!` would widen each f32, and write twice the digits.
fn reply(value: impl Serialize) -> Result<String> {
    serde_json::to_string(&value).map_err(Error::request)
}

fn listed(entry: &Entry) -> serde_json::Value {
    json!({
        "word": entry.word,
        "sentences": entry.sentences,
        "confidence": entry.confidence,
        "meaning": entry.meaning(),
        "ruled_out": Vec::from_iter(entry.ruled_out()),
    })
}

/// A lexicon's file that has only `words`.
fn part<'a>(lexicon: &Lexicon, words: impl IntoIterator<Item = &'a String>) -> Result<Vec<u8>> {
    let words: HashSet<&String> = words.into_iter().collect();
    let mut part = lexicon.clone();
    part.retain(|entry| words.contains(&entry.word));
    part.to_bytes()
}
