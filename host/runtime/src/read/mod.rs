//! Reads running text, and learns the words and terms that the space lacks.

mod census;
mod choosing;
mod passes;
mod report;
mod table;

use std::path::Path;

use rayon::prelude::*;
use wug_core::Casing;

pub use self::passes::DOCUMENT_MARK;
use self::passes::{Text, Wanted};
pub use self::report::{PassedOver, Reading};
use crate::error::require;
use crate::files::{for_each_line, rereadable};
pub use crate::induction::OtherSense;
use crate::lexicon::{Origin, Revision};
pub use crate::terms::Reason;
use crate::terms::mended;
use crate::{Error, Learner, Lexicon, Result, text};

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
        let text = Text::new(rereadable(files)?, options.wrapped);
        lexicon.bring_into(self.space())?;
        let reader = self.keeping_as(lexicon);
        let mut reading = reader.read_files(lexicon, &text, options)?;
        if options.other_senses && !reading.other_senses.is_empty() {
            let mut options = options.clone();
            options.terms.extend(reading.other_senses.iter().map(|sense| sense.word.clone()));
            reading.learned += reader.read_files(lexicon, &text, &options)?.learned;
        }
        Ok(reading)
    }

    fn read_files(
        &self,
        lexicon: &mut Lexicon,
        text: &Text,
        options: &ReadOptions,
    ) -> Result<Reading> {
        let mut reading = Reading::default();
        let mut wanted = self.choose_words(lexicon, text, options, &mut reading)?;
        text.gather(self, &wanted)?;
        wanted.retain_mut(|word| {
            let sentences = word.heard.get_mut().map_or(0, |heard| heard.0.count());
            let is_enough = sentences >= if word.is_named { 1 } else { options.min_count.max(1) };
            if word.entries.is_empty() && !is_enough {
                let reason = if sentences == 0 { Reason::NoContext } else { Reason::Rare };
                reading.pass_over(reason, 1, &word.spellings[..1]);
            }
            is_enough || sentences > 0 && !word.entries.is_empty()
        });

        let revision = |word| self.revision(lexicon, word, options.thorough);
        let revisions: Vec<_> = wanted.into_par_iter().map(revision).collect();
        reading.kept += revisions.iter().filter(|revision| revision.is_none()).count();
        for Revision { entry, replaces } in revisions.iter().flatten() {
            let mut earlier = replaces.iter().map(|&position| lexicon.entry(position));
            let is_same =
                earlier.any(|one| one.sentences == entry.sentences && one.forms() == entry.forms());
            reading.learned += usize::from(replaces.is_empty());
            reading.refined += usize::from(!replaces.is_empty() && !is_same);
        }
        lexicon.revise(revisions.into_iter().flatten());

        let remarks = lexicon.induce_read_words(self.space(), Some(self))?;
        reading.learned = reading.learned.saturating_sub(remarks.dropped.len());
        reading.pass_over(Reason::NoContext, remarks.dropped.len() as u64, remarks.dropped);
        reading.other_senses = remarks.other_senses;
        lexicon.honour_teaching(self.space())?;
        Ok(reading)
    }

    /// `None` if another model made the word's evidence, which cannot be made again.
    fn revision(&self, lexicon: &Lexicon, word: Wanted, thorough: bool) -> Option<Revision> {
        let (sentences, mut from_text) = word.heard.into_inner().ok()?;
        from_text.thorough = thorough;
        let most_texts = sentences.most_texts();
        let empty = self.new_origin(word.spellings, [].into_iter());
        let mut origin = Origin { sentences, from_text: Some(from_text), ..empty };
        for &position in &word.entries {
            self.add_entry(&mut origin, lexicon.entry(position)).ok()?;
        }
        origin.sentences.set_most_texts(most_texts);
        Some(Revision { entry: self.pending(origin), replaces: word.entries })
    }
}

/// Reads [terms](ReadOptions::terms): one on each line, or several with commas, semicolons or
/// tabs between them. Lines that start with `#` are comments.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("terms.txt"), "# Cooking\nsous vide, \"roux\"\n2,4-D\n")?;
/// assert_eq!(wug_runtime::read_terms(path("terms.txt"))?, ["sous vide", "roux", "2,4-D"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_terms(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let mut terms = Vec::new();
    for_each_line(path.as_ref(), |line| {
        // A comma between two digits is part of a term.
        let ends_term = |&(at, separator): &(usize, &str)| {
            separator != ","
                || !line[..at].ends_with(char::is_numeric)
                || !line[at + 1..].starts_with(char::is_numeric)
        };
        let ends = line.match_indices([',', ';', '\t']).filter(ends_term).map(|(at, _)| at);
        let mut start = 0;
        for end in ends.chain([line.len()]) {
            let term = mended(line[start..end].trim().trim_matches('"'));
            start = end + 1;
            if !term.is_empty() && !line.starts_with('#') {
                let term = text::checked_word(&term, Casing::Cased);
                terms.push(term.map_err(|cause| cause.to_string())?);
            }
        }
        Ok(())
    })?;
    if terms.is_empty() {
        return Err(Error::content(path.as_ref(), "it lists no terms"));
    }
    Ok(terms)
}
