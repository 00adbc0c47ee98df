//! Reads running text, and learns the words and terms that the space lacks.

mod census;
mod choosing;
mod gathering;
mod passes;
mod phrases;
mod report;
mod term_list;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use self::choosing::Wanted;
use self::gathering::Heard;
pub use self::passes::DOCUMENT_MARK;
use self::passes::Text;
pub use self::report::{PassedOver, Reading};
pub use self::term_list::read_terms;
use crate::error::require;
use crate::files::rereadable;
pub use crate::induction::OtherSense;
use crate::lexicon::{Origin, Revision};
pub use crate::terms::Reason;
use crate::{Error, Learner, Lexicon, Result};

/// The settings of [`Learner::read`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A word that is in fewer sentences, with those that the lexicon has for it, is not learned.
    pub min_count: u64,
    /// The most words to learn: all of `terms`, and then the commonest. It bounds memory.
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
    /// With whether the word is new, or has more sentences than it had.
    Revised(Box<Revision>, bool),
    PassedOver(Reason, String),
    /// Another model made its evidence, which cannot be made again.
    Kept,
    Unchanged,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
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
        let text = &mut Text { paths, wrapped: options.wrapped, documents: Default::default() };
        lexicon.bring_into(self.space())?;
        let reader = self.keeping_as(lexicon);
        let mut reading = reader.read_files(lexicon, text, options)?;
        if options.other_senses && !reading.other_senses.is_empty() {
            let mut options = options.clone();
            options.terms.extend(reading.other_senses.iter().map(|sense| sense.word.clone()));
            reading.learned += reader.read_files(lexicon, text, &options)?.learned;
        }
        Ok(reading)
    }

    fn read_files(
        &self,
        lexicon: &mut Lexicon,
        text: &mut Text,
        options: &ReadOptions,
    ) -> Result<Reading> {
        let mut reading = Reading::default();
        let wanted = self.choose_words(lexicon, text, options, &mut reading)?;
        let heard = self.gather(lexicon, text, &wanted)?;
        let outcome = |(word, heard): (_, Mutex<Heard>)| {
            self.outcome(
                lexicon,
                word,
                heard.into_inner().unwrap_or_else(PoisonError::into_inner),
                options,
            )
        };
        let outcomes =
            wanted.into_par_iter().zip(heard).map(outcome).collect::<Result<Vec<_>>>()?;

        lexicon.revise(outcomes.into_iter().filter_map(|outcome| {
            match outcome {
                Outcome::Revised(revision, has_more) => {
                    let is_new = revision.replaces.is_empty();
                    reading.learned += usize::from(is_new);
                    reading.refined += usize::from(has_more && !is_new);
                    return Some(*revision);
                }
                Outcome::PassedOver(reason, word) => reading.pass_over(reason, 1, [word]),
                Outcome::Kept => reading.kept += 1,
                Outcome::Unchanged => {}
            }
            None
        }));
        let findings = lexicon.induce_read_words(self.space(), Some(self))?;
        reading.learned = reading.learned.saturating_sub(findings.dropped.len());
        reading.pass_over(Reason::NoContext, findings.dropped.len() as u64, findings.dropped);
        reading.other_senses = findings.other_senses;
        lexicon.honour_teaching(self.space())?;
        Ok(reading)
    }

    fn outcome(
        &self,
        lexicon: &Lexicon,
        Wanted { mut spellings, entries: replaces, is_named }: Wanted,
        Heard { sentences, mut from_text }: Heard,
        options: &ReadOptions,
    ) -> Result<Outcome> {
        let is_rare = sentences.count() < options.min_count && !is_named;
        if replaces.is_empty() && (sentences.is_empty() || is_rare) {
            let reason = if sentences.is_empty() { Reason::NoContext } else { Reason::Rare };
            return Ok(Outcome::PassedOver(reason, spellings.swap_remove(0)));
        }
        if sentences.is_empty() {
            return Ok(Outcome::Unchanged);
        }

        from_text.thorough = options.thorough;
        let most_texts = sentences.most_texts();
        let empty = self.new_origin(spellings, [].into_iter());
        let mut origin = Origin { sentences, from_text: Some(from_text), ..empty };
        for &position in &replaces {
            match self.add_entry(&mut origin, lexicon.entry(position)) {
                Err(Error::WrongModel(_)) => return Ok(Outcome::Kept),
                other => other?,
            }
        }
        origin.sentences.set_most_texts(most_texts);

        let entry = self.pending(origin);
        let is_as_before = |&position: &u32| {
            let earlier = lexicon.entry(position);
            earlier.sentences == entry.sentences && earlier.forms() == entry.forms()
        };
        let has_more = !replaces.iter().any(is_as_before);
        Ok(Outcome::Revised(Revision { entry, replaces }.into(), has_more))
    }
}
