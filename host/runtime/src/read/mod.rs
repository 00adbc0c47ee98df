//! Reads running text, and learns the words and terms that the space lacks.

mod census;
mod choosing;
mod gathering;
mod phrases;
mod report;
mod term_list;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use self::choosing::Wanted;
use self::gathering::{Gatherer, Sought};
pub use self::report::{OtherSense, PassedOver, Reading, Reason};
pub use self::term_list::read_terms;
use crate::error::require;
use crate::files::rereadable;
use crate::lexicon::{FromText, Origin, Revision, Sentences};
use crate::study::Misfit;
use crate::terms::Glossary;
use crate::upkeep::Findings;
use crate::{Error, Learner, Lexicon, Result};

/// The most known words that are found in another sense, and the neighbours shown for each.
const OTHER_SENSES: usize = 100;
const NEIGHBOURS: usize = 3;

/// The settings of [`Learner::read`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A word that is in fewer sentences, with those that the lexicon has for it, is not learned.
    pub min_count: u64,
    /// The most words to learn, the commonest first. It bounds memory.
    pub max_words: usize,
    /// Whether sentences run over the ends of lines, so that only a blank line ends a paragraph.
    pub wrapped: bool,
    /// Words and phrases to learn whatever they look like and however rare they are, even if the
    /// space knows them.
    pub terms: Vec<String>,
    /// Whether to learn the phrases that the text repeats.
    pub phrases: bool,
    /// Whether to learn the known words that the text uses in [another sense](Reading::other_senses).
    pub other_senses: bool,
    /// Whether the network reads every word's sentences even in a large lexicon. Rare words come
    /// out better, and a large text takes far longer.
    pub thorough: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            min_count: 1,
            max_words: 200_000,
            wrapped: false,
            terms: Vec::new(),
            phrases: true,
            other_senses: false,
            thorough: false,
        }
    }
}

enum Outcome {
    Learned(Revision),
    Refined(Revision),
    /// It has the sentences that it had, but is to be learned from them in another way.
    Renewed(Revision),
    PassedOver(Reason, String),
    Kept,
    Nothing,
}

impl Learner {
    /// Learns into `lexicon` the words and terms of some text files that the space lacks. The method
    /// must be `wug` or `bag`, under which the order of the sentences does not matter.
    ///
    /// The files, plain or compressed, are read twice on rayon's threads. Each word keeps at most
    /// [`EVIDENCE_SENTENCES`](crate::limits::EVIDENCE_SENTENCES) sentences. All the words that the
    /// lexicon has read, now or before, are then learned from all of those together.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = |name: &str| folder.path().join(name);
    /// # use wug_runtime::{Learner, Lexicon, Method, Options, ReadOptions, Space};
    /// # let space = Space::built_in()?;
    /// std::fs::write(path("book.txt"), "Fry the zorp in butter. Serve the zorp hot.")?;
    /// let mut lexicon = Lexicon::new(&space);
    /// let learner = Learner::new(&space, Options::new(Method::Wug))?;
    /// learner.read(&mut lexicon, &[path("book.txt")], &ReadOptions::default())?;
    /// assert_eq!(lexicon.get("zorp").map(|entry| entry.sentences), Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(
        &self,
        lexicon: &mut Lexicon,
        files: &[impl AsRef<Path>],
        options: &ReadOptions,
    ) -> Result<Reading> {
        require!(
            self.options().method.adds_up(),
            BadOption,
            "only the methods wug and bag can read running text"
        );
        let paths = rereadable(files)?;
        lexicon.bring_into(self.space())?;
        let reader = self.keeping_as(lexicon);
        let mut reading = reader.read_files(lexicon, &paths, options)?;
        if options.other_senses && !reading.other_senses.is_empty() {
            let mut options = options.clone();
            options.terms.extend(reading.other_senses.iter().map(|sense| sense.word.clone()));
            reading.learned += reader.read_files(lexicon, &paths, &options)?.learned;
        }
        Ok(reading)
    }

    fn read_files(
        &self,
        lexicon: &mut Lexicon,
        paths: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<Reading> {
        let mut reading = Reading::default();
        let wanted = self.choose_words(lexicon, paths, options, &mut reading)?;
        let heard = self.gather(lexicon, paths, &wanted, options)?;

        let outcome = |(word, sentences)| self.outcome(lexicon, word, sentences, options);
        let outcomes =
            wanted.into_par_iter().zip(heard).map(outcome).collect::<Result<Vec<_>>>()?;
        lexicon.revise(outcomes.into_iter().filter_map(|outcome| reading.count(outcome)));
        let Findings { misfits, dropped } = lexicon.study(self.space(), Some(self))?;
        reading.learned = reading.learned.saturating_sub(dropped.len());
        reading.pass_over(Reason::NoContext, dropped.len() as u64, dropped);
        lexicon.honour_teaching(self.space())?;
        reading.other_senses = self.other_senses(&misfits[..misfits.len().min(OTHER_SENSES)])?;
        Ok(reading)
    }

    /// The sentences of each wanted word.
    fn gather(
        &self,
        lexicon: &Lexicon,
        paths: &[PathBuf],
        wanted: &[Wanted],
        options: &ReadOptions,
    ) -> Result<Vec<Sentences>> {
        let mut glossary = Glossary::new(self.space(), self.inflects());
        let mut sought = Vec::new();
        let mut heard = Vec::with_capacity(wanted.len());
        for (word, wanted) in wanted.iter().enumerate() {
            let add = if wanted.is_named { Glossary::add_loosely } else { Glossary::add };
            for spelling in &wanted.spellings {
                add(&mut glossary, spelling, sought.len() as u32);
                sought.push(Sought { spelling, word });
            }
            let earlier = wanted.entries.iter().map(|&position| lexicon.entry(position));
            heard.push(Mutex::new(self.new_origin(Vec::new(), earlier).sentences));
        }

        let gatherer =
            Gatherer { space: self.space(), glossary: &glossary, sought: &sought, heard: &heard };
        gatherer.gather(paths, options.wrapped)?;
        Ok(heard
            .into_iter()
            .map(|heard| heard.into_inner().unwrap_or_else(PoisonError::into_inner))
            .collect())
    }

    fn outcome(
        &self,
        lexicon: &Lexicon,
        wanted: Wanted,
        sentences: Sentences,
        options: &ReadOptions,
    ) -> Result<Outcome> {
        let Wanted { mut spellings, entries: replaces, was_seen, is_named } = wanted;
        if sentences.is_empty() {
            let is_news = was_seen && replaces.is_empty();
            return Ok(if is_news {
                Outcome::PassedOver(Reason::NoContext, spellings.swap_remove(0))
            } else {
                Outcome::Nothing
            });
        }
        if sentences.count() < options.min_count && replaces.is_empty() && !is_named {
            return Ok(Outcome::PassedOver(Reason::Rare, spellings.swap_remove(0)));
        }

        let most_texts = sentences.most_texts();
        let from_text = Some(FromText { thorough: options.thorough, ..FromText::default() });
        let mut origin =
            Origin { sentences, from_text, ..self.new_origin(spellings, [].into_iter()) };
        for &position in &replaces {
            match self.add_entry(&mut origin, lexicon.entry(position)) {
                Err(Error::WrongModel(_)) => return Ok(Outcome::Kept),
                other => other?,
            }
        }
        origin.sentences.set_most_texts(most_texts);

        let entry = self.pending(origin);
        Ok(match replaces[..] {
            [] => Outcome::Learned(Revision { entry, replaces }),
            [only] if entry.origin.has_heard_only(&lexicon.entry(only).origin) => {
                match entry.origin.is_read_as(&lexicon.entry(only).origin) {
                    true => Outcome::Nothing,
                    false => Outcome::Renewed(Revision { entry, replaces }),
                }
            }
            _ => Outcome::Refined(Revision { entry, replaces }),
        })
    }

    fn other_senses(&self, misfits: &[Misfit]) -> Result<Vec<OtherSense>> {
        let view = self.space().view();
        let directions: Vec<f32> =
            misfits.iter().flat_map(|misfit| &misfit.direction).copied().collect();
        if directions.is_empty() {
            return Ok(Vec::new());
        }
        let is_word = |row| view.word(row).starts_with(char::is_alphabetic);
        let nearest = self.space().nearest_rows(&directions, NEIGHBOURS + 1, &is_word)?;
        let sense = |(misfit, nearest): (&Misfit, Vec<wug_core::Neighbour>)| {
            let rows = nearest.into_iter().map(|found| found.row).filter(|&row| row != misfit.row);
            let near = rows.take(NEIGHBOURS).map(|row| view.word(row).into()).collect();
            OtherSense { word: view.word(misfit.row).into(), near }
        };
        Ok(misfits.iter().zip(nearest).map(sense).collect())
    }
}

impl Reading {
    fn count(&mut self, outcome: Outcome) -> Option<Revision> {
        match &outcome {
            Outcome::Learned(_) => self.learned += 1,
            Outcome::Refined(_) => self.refined += 1,
            Outcome::Kept => self.kept += 1,
            Outcome::PassedOver(reason, word) => self.pass_over(*reason, 1, [word]),
            Outcome::Renewed(_) | Outcome::Nothing => {}
        }
        match outcome {
            Outcome::Learned(revision)
            | Outcome::Refined(revision)
            | Outcome::Renewed(revision) => Some(revision),
            Outcome::PassedOver(..) | Outcome::Kept | Outcome::Nothing => None,
        }
    }
}
