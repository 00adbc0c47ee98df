//! A lexicon for people and search engines: a page, a glossary and synonyms.

mod glossary;
mod page;
mod synonyms;
mod words;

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
    /// Words with a lower confidence are left out. Those of a method that gives none stay.
    pub min_confidence: f32,
    /// The most guesses, and the most neighbours, of each word.
    pub top: usize,
}

impl ReviewOptions {
    /// The defaults for `format`. Synonyms are acted on without a person, so theirs are stricter.
    pub fn new(format: ReviewFormat) -> Self {
        match format {
            ReviewFormat::Synonyms => Self { format, min_count: 0, min_confidence: 0.5, top: 3 },
            _ => Self { format, min_count: 0, min_confidence: 0.0, top: 5 },
        }
    }
}

/// Writes the words of `lexicon`, the commonest first, and says how many it wrote.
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

    let mut words = words::chosen(space, lexicon, options)?;
    match options.format {
        ReviewFormat::Report => files::replace(path, |file| page::write(file, &words))?,
        ReviewFormat::Glossary => files::replace(path, |file| glossary::write(file, &words))?,
        ReviewFormat::Synonyms => {
            words.retain(|word| synonyms::rule(word).is_some());
            files::replace(path, |file| synonyms::write(file, &words))?;
        }
    }
    Ok(words.len())
}
