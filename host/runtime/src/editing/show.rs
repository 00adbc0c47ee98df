//! Why a word means what it does.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::{NoLexicon, Teaching};

use super::Learners;
use crate::learn::context_for;
use crate::{Entry, Learned, Lexicon, Result, SentenceReport, Space, WordSense};

/// A word of a lexicon, with its guesses and the sentences that were kept.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// The word as learning it would report it. Its sentences are those that were kept.
    #[serde(flatten)]
    pub learned: Learned,
    /// How many sentences it was learned from, kept or not.
    pub count: u64,
    /// Its other spellings.
    pub forms: Vec<String>,
    /// Names the models that made its evidence, in hexadecimal: zeros if they were not recorded.
    pub model: String,
    /// Whether the space's own model made it. If not, it has no guesses until it is migrated.
    pub current: bool,
    /// Whether it was mapped from another space.
    pub carried_over: bool,
    /// Its senses, the commonest first, if its kept sentences fall into clear groups.
    pub senses: Vec<WordSense>,
}

impl Shown {
    /// What can be said of an entry without its space.
    pub fn without_space(entry: &Entry) -> Self {
        let report =
            |text: &str| SentenceReport { text: text.into(), ..SentenceReport::with_ci(None) };
        Self {
            learned: Learned::reported(entry.clone(), entry.kept_sentences().map(report).collect()),
            count: entry.sentences,
            forms: entry.forms().to_vec(),
            model: entry.summary().model.to_string(),
            current: false,
            carried_over: entry.is_carried_over(),
            senses: Vec::new(),
        }
    }
}

impl Lexicon {
    /// The entry of `word`, if there is one, with its guesses and its kept sentences.
    pub fn show(&self, space: &Space, word: &str) -> Result<Option<Shown>> {
        let lexicon = self.in_space(space)?;
        let Some(entry) = lexicon.get(word) else { return Ok(None) };
        lexicon.shown(space, entry, &Learners::new(space, [entry])).map(Some)
    }

    /// [`Lexicon::show`] for each of `words` that has an entry, on rayon's threads.
    pub fn show_each(&self, space: &Space, words: &[&str]) -> Result<Vec<Shown>> {
        let lexicon = self.in_space(space)?;
        let entries: Vec<&Entry> = words.iter().filter_map(|word| lexicon.get(word)).collect();
        let learners = Learners::new(space, entries.iter().copied());
        entries.par_iter().map(|entry| lexicon.shown(space, entry, &learners)).collect()
    }

    fn shown(&self, space: &Space, entry: &Entry, learners: &Learners) -> Result<Shown> {
        let mut shown = Shown::without_space(entry);
        let spellings: Vec<String> = entry.spellings().map(String::from).collect();
        let read = |text| context_for(space, &NoLexicon, &spellings, text);
        let mut passages = entry.kept_sentences().map(read).collect::<Result<Vec<_>>>()?;
        if let Some(learner) = learners.of(entry).ok().filter(|learner| learner.made(entry)) {
            shown.current = true;
            if entry.method.adds_up() {
                // This also gives the sentences' words their weights.
                shown.senses = learner.senses(entry, &mut passages)?;
            }
            if entry.method.adds_up() && !entry.is_taught() {
                let conclusion = learner.conclude_entry(entry, Teaching::NONE, self)?;
                shown.learned.guesses = match conclusion {
                    Some(conclusion) => conclusion.guesses,
                    None => learner.induced_guesses(entry)?,
                };
            }
        }

        let report = |passage| SentenceReport::new(space, self, passage);
        shown.learned.sentences = passages.iter().map(report).collect();
        self.report_teaching(space, &mut shown.learned)?;
        Ok(shown)
    }
}
