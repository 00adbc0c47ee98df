//! Why a word means what it does.

use serde::Serialize;
use wug_core::{NoLexicon, WordState};

use super::learner_of;
use crate::learn::{GUESSES, Grounds, context_for};
use crate::passage::Passage;
use crate::{Entry, Guess, Learned, Learner, Lexicon, Result, SentenceReport, Space};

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
}

impl Shown {
    /// What can be said of an entry without its space.
    #[doc(hidden)]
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
        }
    }
}

impl Lexicon {
    /// The entry of `word`, if there is one, with its guesses and its kept sentences.
    pub fn show(&self, space: &Space, word: &str) -> Result<Option<Shown>> {
        let lexicon = self.in_space(space)?;
        let Some(entry) = lexicon.get(word) else { return Ok(None) };
        let mut shown = Shown::without_space(entry);

        let spellings: Vec<String> = entry.spellings().map(String::from).collect();
        let read = |text| context_for(space, &NoLexicon, &spellings, text);
        let mut passages = entry.kept_sentences().map(read).collect::<Result<Vec<_>>>()?;
        if let Some(learner) = learner_of(space, entry).ok().filter(|learner| learner.made(entry)) {
            shown.current = true;
            if entry.method.adds_up() {
                // For the weights that it gives the words.
                learner.findings(&NoLexicon, &entry.word, &mut passages)?;
                shown.learned.guesses = guesses(&learner, entry, &passages)?;
            }
        }
        let report = |passage| SentenceReport::new(space, &lexicon, passage);
        shown.learned.sentences = passages.iter().map(report).collect();
        Ok(Some(shown))
    }
}

/// The guesses of `entry`, of whose kept sentences `passages` were read.
fn guesses(learner: &Learner, entry: &Entry, passages: &[Passage]) -> Result<Vec<Guess>> {
    let Some(sum) = entry.origin.sum() else { return Ok(Vec::new()) };
    let mut echoes = Vec::new();
    let mut passages = passages.iter();
    for held in entry.origin.sentences.used() {
        let passage = held.text.as_ref().and_then(|_| passages.next());
        let stored = held.finding.as_ref().map(|finding| finding.echoes.clone());
        echoes.extend(stored.or(passage.map(Passage::rows)));
    }
    let state = WordState::resume(entry.origin.model, sum.sentences, sum.evidence.clone());
    let grounds = Grounds { word: &entry.word, state, echoes, spelling: entry.origin.spelling };
    Ok(learner.conclude(&grounds, GUESSES)?.guesses)
}
