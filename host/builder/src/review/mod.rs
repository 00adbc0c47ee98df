//! A lexicon for people and search engines: a page, a glossary and synonyms.

mod formats;

use std::cmp::Reverse;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use wug_runtime::{Entry, Guess, Lexicon, Result, Shown, Space, files, progress, require};

/// From this confidence on, over nine first guesses in ten are right.
const SYNONYM_CONFIDENCE: f32 = 0.9;

/// The sentences that are shown of a word.
const SENTENCES: usize = 5;

/// A sentence with about so many known words reads best as an example.
const EXAMPLE_WORDS: usize = 15;

/// The words whose full reports are in memory at once.
const BATCH_WORDS: usize = 4096;

/// What [`review`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReviewFormat {
    /// One HTML page that needs no other file: searchable, with each word's guesses and sentences.
    Report,
    /// CSV, with a row for each word.
    Glossary,
    /// A file of synonyms in Solr's format, which Elasticsearch and OpenSearch read too.
    Synonyms,
}

/// The settings of [`review`]. A word whose meaning was taught is always written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReviewOptions {
    /// What to write.
    pub format: ReviewFormat,
    /// Words in fewer sentences are left out.
    pub min_count: u64,
    /// Words with a lower confidence are left out. Those of a method that gives none stay, but
    /// among synonyms only if this is 0.
    pub min_confidence: f32,
    /// The most guesses, and the most neighbours, of each word.
    pub top: usize,
    /// The lexicon's file, which the report names in the commands that correct a word.
    pub lexicon_name: String,
}

impl ReviewOptions {
    /// The defaults for `format`. Synonyms are acted on without a person, so theirs are stricter.
    pub fn new(format: ReviewFormat) -> Self {
        let is_strict = format == ReviewFormat::Synonyms;
        let (min_confidence, top) = if is_strict { (SYNONYM_CONFIDENCE, 1) } else { (0.0, 5) };
        Self { format, min_count: 0, min_confidence, top, lexicon_name: "FILE".into() }
    }
}

/// What is said of a word, in any format.
#[derive(Serialize)]
struct Word {
    word: String,
    forms: Vec<String>,
    count: u64,
    confidence: Option<f32>,
    meaning: Option<String>,
    ruled_out: Vec<String>,
    lacks_equivalent: bool,
    guesses: Vec<Guess>,
    neighbours: Vec<String>,
    /// Each with its file.
    sentences: Vec<(String, Option<String>)>,
}

/// Writes the words of `lexicon`, the commonest first, and says how many it wrote.
///
/// A new file is private to its owner. Only an earlier file of the same format is replaced.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// use wug_build::{ReviewFormat, ReviewOptions, review};
/// use wug_runtime::{Learner, Lexicon, Method, Options, Space};
///
/// let space = Space::built_in()?;
/// let mut lexicon = Lexicon::new(&space);
/// let learner = Learner::new(&space, Options::new(Method::Wug))?;
/// learner.learn_into(&mut lexicon, "zorp", &["Fry the zorp in butter."])?;
/// let options = ReviewOptions::new(ReviewFormat::Glossary);
/// assert_eq!(review(&space, &lexicon, path("words.csv"), &options)?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn review(
    space: &Space,
    lexicon: &Lexicon,
    path: impl AsRef<Path>,
    options: &ReviewOptions,
) -> Result<usize> {
    let path = path.as_ref();
    let is_share = (0.0..=1.0).contains(&options.min_confidence);
    require!(is_share, BadOption, "--min-confidence must be from 0 to 1");
    require!(options.top > 0, BadOption, "--top must be at least 1");
    files::check_writable(path)?;
    require!(
        is_replaceable(path, options.format),
        BadOption,
        "{} exists, and is not an earlier copy of this output: remove it, or name another file",
        path.display()
    );

    let is_synonyms = options.format == ReviewFormat::Synonyms;
    let lexicon = lexicon.in_space(space)?;
    let is_wanted = |entry: &&Entry| {
        let confidence = entry.confidence.unwrap_or(if is_synonyms { 0.0 } else { 1.0 });
        let is_sure = entry.sentences >= options.min_count && confidence >= options.min_confidence;
        is_sure || entry.meaning().is_some()
    };
    let mut entries: Vec<&Entry> = lexicon.entries().iter().filter(is_wanted).collect();
    entries.sort_by_key(|entry| (Reverse(entry.sentences), &entry.word));

    let bar = progress::bar("guessing", entries.len() as u64);
    let mut words = Vec::with_capacity(entries.len());
    for batch in entries.chunks(BATCH_WORDS) {
        let names: Vec<&str> = batch.iter().map(|entry| entry.word.as_str()).collect();
        let describe =
            |(shown, entry): (_, &&Entry)| describe(space, &lexicon, entry, shown, options.top);
        let shown = lexicon.show_each(space, &names)?.into_par_iter().zip(batch);
        words.extend(shown.map(describe).collect::<Result<Vec<_>>>()?);
        bar.inc(batch.len() as u64);
    }
    words.retain(|word| !is_synonyms || formats::rule(word).is_some());
    files::replace_private(path, |file| match options.format {
        ReviewFormat::Report => formats::report(file, &words, &options.lexicon_name),
        ReviewFormat::Glossary => formats::glossary(file, &words),
        ReviewFormat::Synonyms => formats::synonyms(file, &words),
    })?;
    Ok(words.len())
}

/// Whether writing to `path` would lose nothing but an earlier file of this format.
fn is_replaceable(path: &Path, format: ReviewFormat) -> bool {
    let mark = match format {
        ReviewFormat::Report => formats::TITLE,
        ReviewFormat::Glossary => formats::COLUMNS,
        ReviewFormat::Synonyms => formats::HEADING,
    };
    let has_mark = |line: &str| line.trim_start_matches('\u{FEFF}').starts_with(mark);
    let mut start = Vec::new();
    !path.is_file()
        || std::fs::File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).is_ok()
            && (start.is_empty() || String::from_utf8_lossy(&start).lines().any(has_mark))
}

fn describe(
    space: &Space,
    lexicon: &Lexicon,
    entry: &Entry,
    shown: Shown,
    top: usize,
) -> Result<Word> {
    let mut sentences = shown.learned.sentences;
    sentences.sort_by_key(|one| one.context.len().abs_diff(EXAMPLE_WORDS) + 2 * one.unknown.len());
    let examples = sentences.iter().take(SENTENCES).map(|sentence| &sentence.text);
    let neighbours = space.telling_neighbours(lexicon, entry, top)?;
    Ok(Word {
        word: entry.word.clone(),
        forms: shown.forms,
        count: shown.count,
        confidence: entry.confidence,
        meaning: entry.meaning().map(String::from),
        ruled_out: entry.ruled_out().map(String::from).collect(),
        lacks_equivalent: entry.lacks_equivalent(),
        guesses: shown.learned.guesses.into_iter().take(top).collect(),
        neighbours: neighbours.into_iter().map(|near| near.word).collect(),
        sentences: examples
            .map(|text| (text.clone(), entry.document_of(text).map(String::from)))
            .collect(),
    })
}
