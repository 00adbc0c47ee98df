//! Makes a taught word's vector, confidence and guesses follow from its teaching.

use wug_core::{Method, NoLexicon, Options, Teaching, WordState};

use super::conclusion::{Conclusion, Question};
use super::{GUESSES, Guess, Learned, Learner, Summed, context_for};
use crate::lexicon::needs_lexicon;
use crate::{Entry, Lexicon, Result, Space};

/// The longest chain of words, each the meaning of the one before, that is followed.
const CHAIN: usize = 4;

impl Lexicon {
    /// Brings the taught words up to date, after a change to them or to the words of their meanings.
    pub(crate) fn honour_teaching(&mut self, space: &Space) -> Result<()> {
        for _ in 0..CHAIN {
            let is_due = |&position: &u32| {
                let taught = self.entry(position).taught.as_ref();
                taught.is_some_and(|taught| taught.stale || needs_lexicon(space, &taught.text))
            };
            let due: Vec<u32> = self.taught_positions().filter(is_due).collect();
            let mut has_moved = false;
            for position in due {
                let entry = self.entry(position);
                let Conclusion { vector, confidence, .. } = self.taught_conclusion(space, entry)?;
                has_moved |= vector != entry.vector;
                self.conclude_taught(position, vector, confidence);
            }
            if !has_moved {
                break;
            }
        }
        Ok(())
    }

    /// Puts what was taught about the word, if anything, into a report on it.
    pub(crate) fn report_teaching(&self, space: &Space, learned: &mut Learned) -> Result<()> {
        let Some(entry) = self.get(&learned.word).filter(|entry| entry.is_taught()) else {
            return Ok(());
        };
        let mut report = Learned::reported(entry.clone(), std::mem::take(&mut learned.sentences));
        if entry.meaning().is_none() {
            report.guesses = self.taught_conclusion(space, entry)?.guesses;
        }
        *learned = report;
        Ok(())
    }

    pub(crate) fn taught_conclusion(&self, space: &Space, entry: &Entry) -> Result<Conclusion> {
        let teaching = entry.teaching();
        let untaught = entry.untaught();
        let has_own_vector = entry.taught.as_ref().is_none_or(|taught| taught.untaught.is_some());
        let is_as_learned = teaching.is_empty() && has_own_vector;
        if teaching.meaning().is_none()
            && !is_as_learned
            && entry.method == Method::Wug
            && let Ok(learner) = Learner::new(space, Options::new(Method::Wug))
            && (!has_own_vector || learner.made(entry))
            && let Some(conclusion) = learner.conclude_entry(entry, teaching, self)?
        {
            return Ok(conclusion);
        }

        let mut vector = untaught.vector;
        let scratch = &mut vec![0.0; 2 * vector.len()];
        let applied = match entry.is_bare() && teaching.meaning().is_none() {
            true => teaching.apply_to_known(space.view(), self, &entry.word, scratch, &mut vector),
            false => teaching.apply(space.view(), self, scratch, &mut vector),
        };
        // Once a word of its meaning is no longer known, its vector is all that is left.
        match applied {
            Err(wug_core::Error::UnknownMeaning) => vector.clone_from(&entry.vector),
            applied => applied?,
        }
        Ok(match teaching.meaning() {
            Some(meaning) => {
                let guesses = vec![Guess::new(meaning.into(), 1.0)];
                Conclusion { vector, confidence: Some(1.0), guesses }
            }
            None => Conclusion { vector, confidence: untaught.confidence, guesses: Vec::new() },
        })
    }
}

impl Learner {
    /// What the stored evidence of `entry`, if it has any, comes to under `teaching`.
    pub(crate) fn conclude_entry(
        &self,
        entry: &Entry,
        teaching: Teaching<'_>,
        lexicon: &Lexicon,
    ) -> Result<Option<Conclusion>> {
        let Some(summed) = &self.stored_sum(entry)? else { return Ok(None) };
        self.answer(&Question { summed, teaching, lexicon }, GUESSES).map(Some)
    }

    pub(crate) fn stored_sum<'a>(&self, entry: &'a Entry) -> Result<Option<Summed<'a>>> {
        let Some(sum) = entry.origin.sum() else { return Ok(None) };
        let state = WordState::resume(entry.origin.model, sum.sentences, sum.evidence.clone());
        let mut summed = Summed::new(&entry.word, state, entry.origin.spelling);
        let spellings: Vec<String> = entry.spellings().map(String::from).collect();
        for held in entry.origin.sentences.used() {
            match (&held.contribution, &held.text) {
                (Some(contribution), _) => summed.note(contribution),
                (_, Some(text)) => {
                    let passage = context_for(&self.space, &NoLexicon, &spellings, text)?;
                    summed.own_rows.push(passage.rows());
                }
                _ => {}
            }
        }
        Ok(Some(summed))
    }
}
