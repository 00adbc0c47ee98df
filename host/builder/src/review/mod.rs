//! A lexicon for people and search engines: a page, a glossary and synonyms.

mod glossary;
mod page;
mod synonyms;
mod words;

use std::io::Read;
use std::path::Path;

use wug_runtime::{Lexicon, Result, Space, files, require};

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
        let (min_confidence, top) = if is_strict { (synonyms::CONFIDENCE, 1) } else { (0.0, 5) };
        Self { format, min_count: 0, min_confidence, top, lexicon_name: "FILE".into() }
    }
}

/// Whether writing to `path` would lose nothing but an earlier file of this format.
fn is_replaceable(path: &Path, format: ReviewFormat) -> bool {
    let Some(file) = path.is_file().then(|| std::fs::File::open(path)) else { return true };
    let mut start = Vec::new();
    let is_read = file.and_then(|file| file.take(512).read_to_end(&mut start)).is_ok();
    let start = String::from_utf8_lossy(&start);
    let mark = match format {
        ReviewFormat::Report => "<title>Learned words</title>",
        ReviewFormat::Glossary => "word,forms,sentences,confidence,",
        ReviewFormat::Synonyms => "# Each learned word, ",
    };
    is_read
        && (start.is_empty()
            || start.lines().any(|line| line.trim_start_matches('\u{FEFF}').starts_with(mark)))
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

    let mut words = words::chosen(space, lexicon, options)?;
    words.retain(|word| options.format != ReviewFormat::Synonyms || synonyms::rule(word).is_some());
    files::replace_private(path, |file| match options.format {
        ReviewFormat::Report => page::write(file, &words, &options.lexicon_name),
        ReviewFormat::Glossary => glossary::write(file, &words),
        ReviewFormat::Synonyms => synonyms::write(file, &words),
    })?;
    Ok(words.len())
}
