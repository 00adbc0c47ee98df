//! Reads running text and learns every word that the space lacks.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;
use wug_core::internal::{Spelling, add_scaled, fold};
use wug_core::{Method, NoLexicon, Token, Tokens};

use crate::error::require;
use crate::files::{Chunk, Counts, fold_chunks, rereadable};
use crate::{Learner, Lexicon, Result, text};

/// A longer run of words with no end of sentence is taken in parts of this many.
const SENTENCE_WORDS: usize = 250;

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
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { min_count: 1, max_words: 200_000, wrapped: false }
    }
}

/// What reading found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The words read, repeats included.
    pub tokens: u64,
    /// The distinct words that the space lacks. Numbers do not count.
    pub unknown: usize,
    /// Those that were added to the lexicon.
    pub learned: usize,
    /// Those that the lexicon had, and that were refined.
    pub refined: usize,
    /// Those that the lexicon has by another method, and that were left as they are.
    pub kept: usize,
    /// Those that were common enough, but beyond `max_words`.
    pub over_limit: usize,
}

/// The evidence of some sentences, and how many they are.
type Gathered = Mutex<(Vec<f32>, u64)>;

impl Learner {
    /// Learns into `lexicon` the words of some text files that the space lacks. The method must be
    /// `wug` or `bag`, under which the order of the sentences does not matter.
    ///
    /// The files, plain, gzip or xz, are read twice on rayon's threads.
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
            matches!(self.options().method, Method::Wug | Method::Bag),
            BadOption,
            "only the methods wug and bag can read running text"
        );
        lexicon.check(self.space())?;
        let paths = rereadable(files)?;
        let mut reading = Reading::default();
        let wanted = self.choose_words(lexicon, &paths, options, &mut reading)?;
        let gathered: HashMap<&str, Gathered> =
            wanted.iter().map(|word| (&**word, Mutex::default())).collect();
        fold_chunks(&paths, "learning", |(): &mut (), chunk| {
            self.for_each_sentence(&chunk, options, |text, tokens| {
                self.gather(text, tokens, &gathered)
            })
        })?;

        let conclude = |word: &str| {
            let (sum, sentences) =
                std::mem::take(&mut *gathered[word].lock().unwrap_or_else(PoisonError::into_inner));
            (sentences > 0).then(|| self.refine(word, sum, sentences, lexicon))
        };
        let entries =
            wanted.par_iter().filter_map(|word| conclude(word)).collect::<Result<Vec<_>>>()?;
        for entry in entries {
            match lexicon.exactly(&entry.word) {
                Some(_) => reading.refined += 1,
                None if entry.sentences >= options.min_count => reading.learned += 1,
                None => continue,
            }
            lexicon.insert(entry);
        }
        Ok(reading)
    }

    /// The first pass: the unknown words that are worth the encoder's time, the commonest first.
    fn choose_words(
        &self,
        lexicon: &Lexicon,
        paths: &[PathBuf],
        options: &ReadOptions,
        reading: &mut Reading,
    ) -> Result<Vec<Box<str>>> {
        let tokens_read = Mutex::new(0);
        let counts = Counts::gather(paths, |counts, chunk| {
            let (buffer, mut read) = (&mut Spelling::new(), 0);
            // Sentences need not be found just to count words.
            for line in chunk.lines().map(text::composed) {
                for token in Tokens::new(self.space().view(), &NoLexicon, "", &line) {
                    read += 1;
                    self.new_word(&line, &token, buffer)
                        .into_iter()
                        .for_each(|word| counts.count(word));
                }
            }
            *tokens_read.lock().unwrap_or_else(PoisonError::into_inner) += read;
        })?;
        reading.tokens = tokens_read.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut wanted = counts.by_falling_count();
        reading.unknown = wanted.len();
        wanted.retain(|(word, tally)| match lexicon.exactly(word) {
            Some(entry) => {
                let refinable = entry.running_sum(self.options().method).is_some();
                reading.kept += usize::from(!refinable);
                refinable
            }
            None => tally.count >= options.min_count,
        });
        reading.over_limit = wanted.len().saturating_sub(options.max_words);
        Ok(wanted.into_iter().take(options.max_words).map(|(word, _)| word).collect())
    }

    fn for_each_sentence(
        &self,
        chunk: &Chunk,
        options: &ReadOptions,
        mut visit: impl FnMut(&str, &[Token]) -> Result<()>,
    ) -> Result<()> {
        let unwrapped = options.wrapped.then(|| chunk.unwrapped());
        let mut tokens = Vec::new();
        let mut read = |sentence: &str| {
            tokens.clear();
            tokens.extend(Tokens::new(self.space().view(), &NoLexicon, "", sentence));
            // A blank in running text is a word that is missing, not the one being learned.
            tokens
                .iter_mut()
                .filter(|token| token.is_slot())
                .for_each(|token| *token = Token::UNKNOWN);
            tokens.chunks(SENTENCE_WORDS).try_for_each(|tokens| visit(sentence, tokens))
        };
        for line in unwrapped.as_ref().unwrap_or(chunk).lines().map(text::composed) {
            match line.contains(['.', '!', '?', '。', '।', '؟']) {
                true => line.split_sentence_bounds().try_for_each(&mut read)?,
                false => read(&line)?,
            }
        }
        Ok(())
    }

    /// The token's spelling, if it is a word that the space lacks.
    fn new_word<'a>(
        &self,
        text: &'a str,
        token: &Token,
        buffer: &'a mut Spelling,
    ) -> Option<&'a str> {
        let written = text
            .get(token.span())
            .filter(|word| !token.is_known() && word.contains(char::is_alphabetic))?;
        fold(written, self.space().view().casing(), buffer)
    }

    /// Adds a sentence's evidence for each wanted word that it holds.
    fn gather(
        &self,
        text: &str,
        tokens: &[Token],
        gathered: &HashMap<&str, Gathered>,
    ) -> Result<()> {
        let buffer = &mut Spelling::new();
        let wanted =
            |(at, token)| Some((gathered.get_key_value(self.new_word(text, token, buffer)?)?, at));
        let mut found: Vec<_> = tokens.iter().enumerate().filter_map(wanted).collect();
        found.sort_by_key(|((word, _), _)| **word);
        for places in found.chunk_by(|a, b| a.0.0 == b.0.0) {
            let mut slotted = tokens.to_vec();
            places.iter().for_each(|&(_, at)| slotted[at] = Token::SLOT);
            if let Some(evidence) = self.evidence(&mut slotted)? {
                let (sum, sentences) =
                    &mut *places[0].0.1.lock().unwrap_or_else(PoisonError::into_inner);
                sum.resize(evidence.len(), 0.0);
                add_scaled(sum, 1.0, &evidence);
                *sentences += 1;
            }
        }
        Ok(())
    }
}
