//! A space, and the words that have been learned in it.

use std::collections::HashSet;

use serde_json::json;
use wug_runtime::{Entry, Labels, Learner, Lexicon, Method, Options, Result, Space, Task};

use crate::request::{Examples, Reply, Request};

pub struct Session {
    learner: Learner,
    lexicon: Lexicon,
    /// The last labels of each task, so that the next request need not learn them again.
    recent: Vec<(Source, Labels)>,
}

/// What some labels are made of.
#[derive(PartialEq)]
struct Source {
    task: Task,
    labels: Examples,
    things: Option<Examples>,
}

impl Session {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let space = Space::from_bytes(bytes)?;
        let learner = Learner::new(&space, Options::new(Method::default_for(space.view())))?;
        Ok(Self { learner, lexicon: Lexicon::new(&space), recent: Vec::new() })
    }

    pub fn answer(&mut self, request: Request, file: &[u8]) -> Result<Reply> {
        // Examples may use the lexicon's words.
        if request.changes_lexicon() {
            self.recent.clear();
        }
        let Self { learner, lexicon, .. } = self;
        let space = learner.space();
        match request {
            Request::Open => Reply::of(space.info()),
            Request::Learn { word, sentences, dry_run } => {
                let lexicon = if dry_run { &mut lexicon.clone() } else { lexicon };
                Reply::of(learner.learn_into(lexicon, &word, &sentences)?)
            }
            Request::Listen { utterances, dry_run } => {
                let lexicon = if dry_run { &mut lexicon.clone() } else { lexicon };
                Reply::of(learner.listen_into(lexicon, &utterances)?)
            }
            Request::Teach { word, meaning } => {
                Reply::of(&lexicon.teach(space, &word, &meaning)?.word)
            }
            Request::RuleOut { word, meaning } => {
                Reply::of(&lexicon.rule_out(space, &word, &meaning)?.word)
            }
            Request::Unteach { word, meaning } => {
                Reply::of(lexicon.unteach(space, &word, meaning.as_deref())?)
            }
            Request::Pick { word, sentences, labels, threshold } => {
                let source = Source { task: Task::Pick, labels, things: None };
                Reply::of(self.labels(source, threshold)?.pick(&self.lexicon, &word, &sentences)?)
            }
            Request::Match { sentence, labels, things, threshold } => {
                let source = Source { task: Task::Match, labels, things };
                Reply::of(self.labels(source, threshold)?.match_request(&self.lexicon, &sentence)?)
            }
            Request::Words => Reply::of(Vec::from_iter(lexicon.entries().iter().map(listed))),
            Request::Show { word } => Reply::of(lexicon.show(space, &word)?),
            Request::Near { word, count } => {
                Reply::of(space.near(lexicon, &word, count)?.neighbours)
            }
            Request::Forget { word } => Reply::of(lexicon.forget(&word)),
            Request::ForgetSentence { word, sentence } => {
                Reply::of(lexicon.forget_sentence(space, &word, &sentence)?)
            }
            Request::Clear => {
                *lexicon = Lexicon::new(space);
                Reply::of(())
            }
            Request::Save { words } => {
                let file =
                    words.map_or_else(|| lexicon.to_bytes(), |words| part(lexicon, &words))?;
                Ok(Reply { file, ..Reply::of(())? })
            }
            Request::Adopt => self.adopt(Lexicon::from_bytes(file)?),
        }
    }

    fn labels(&mut self, source: Source, threshold: Option<f32>) -> Result<Labels> {
        let threshold = threshold.unwrap_or(source.task.default_threshold());
        if let Some((_, labels)) = self.recent.iter().find(|(known, _)| *known == source) {
            return labels.clone().with_threshold(threshold);
        }
        let examples = source.labels.read("labels")?;
        let mut labels = Labels::of(&self.learner, source.task, &self.lexicon, examples)?;
        if let Some(things) = &source.things {
            labels = labels.with_things(things.read("things")?)?;
        }
        self.recent.retain(|(known, _)| known.task != source.task);
        self.recent.push((source, labels.clone()));
        labels.with_threshold(threshold)
    }

    /// Merges in words of any space. Replies with those that were left behind, and a file of them.
    fn adopt(&mut self, mut other: Lexicon) -> Result<Reply> {
        let space = self.learner.space();
        let mut reply = Reply::of([(); 0])?;
        if other.fingerprint() != self.lexicon.fingerprint() {
            let migration = other.migrate(space)?;
            let left: Vec<_> = migration.left_behind.iter().map(|left| left.word.clone()).collect();
            reply = Reply { file: part(&other, &left)?, ..Reply::of(&migration.left_behind)? };
            other = migration.lexicon;
        }
        // A merge studies every word that was read again, which opening a file need not. A lexicon
        // with no words is not blank if its file remembers one that was forgotten.
        let is_blank = self.lexicon.entries().is_empty()
            && self.lexicon.to_bytes()? == Lexicon::new(space).to_bytes()?;
        if is_blank && other.dimensions() == self.lexicon.dimensions() {
            self.lexicon = other;
        } else {
            self.lexicon.merge(space, &other)?;
        }
        Ok(reply)
    }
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
fn part(lexicon: &Lexicon, words: &[String]) -> Result<Vec<u8>> {
    let words: HashSet<&String> = words.iter().collect();
    let mut part = lexicon.clone();
    part.retain(|entry| words.contains(&entry.word));
    part.to_bytes()
}
