//! Trains skip-gram and CBOW with negative sampling over one vocabulary.

mod kernel;
mod options;
mod shared_rows;
mod stop;
mod trainer;

use std::path::Path;

use wug_core::{Casing, TableKind};
use wug_runtime::space::Draft;
use wug_runtime::{Result, Space, files, text};

pub use self::options::{Model, TrainOptions};
pub use self::stop::Stop;
use self::trainer::Trainer;
use crate::corpus::{Splitting, count_words};

/// Where a model's inputs and outputs go: as the space's meanings, or beside another model's.
const FIRST_TABLES: [TableKind; 2] = [TableKind::Meaning, TableKind::SkipGramOutput];
const SECOND_TABLES: [TableKind; 2] = [TableKind::CbowInput, TableKind::CbowOutput];

/// Trains a space on text files with a sentence on each line: plain, gzip or xz.
///
/// It runs on rayon's threads. Memory depends on the vocabulary alone; a temporary file takes about
/// two bytes for each word of the corpus.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("corpus.txt"), "The cat sat.\nThe dog sat.\n".repeat(50))?;
/// let mut options = wug_build::TrainOptions::default();
/// options.dimensions = 16;
/// assert_eq!(wug_build::train(&[path("corpus.txt")], &options)?.info().words, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn train(corpus: &[impl AsRef<Path>], options: &TrainOptions) -> Result<Space> {
    Ok(train_until(corpus, options, &Stop::default())?.0)
}

/// [`train`], and how far it had come if `stop` cut it short.
pub fn train_until(
    corpus: &[impl AsRef<Path>],
    options: &TrainOptions,
    stop: &Stop,
) -> Result<(Space, Option<String>)> {
    options.check()?;
    let paths = &files::rereadable(corpus)?;
    let casing = if options.cased { Casing::Cased } else { Casing::Lower };
    let splitting = Splitting { tokenised: options.tokenised, casing };
    let excluded = options.exclude.iter().filter_map(|word| text::spelled(word, casing)).collect();
    let vocabulary = count_words(paths, splitting, options.min_count, &excluded)?;
    let trainer = Trainer::new(paths, splitting, &vocabulary, options)?;

    let models: &[Model] = match options.model {
        Model::Both => &[Model::SkipGram, Model::Cbow],
        one => &[one],
    };
    let mut sections = Vec::new();
    let mut cut = None;
    stop.begin_training();
    for (&model, kinds) in models.iter().zip([FIRST_TABLES, SECOND_TABLES]) {
        let trained = trainer.train(model, kinds, stop)?;
        sections.extend(trained.tables);
        cut = trained.cut;
        if cut.is_some() {
            break;
        }
    }

    let mut note = options.note(&vocabulary);
    note.extend(cut.iter().map(|cut| format!("\nInterrupted {cut}.")));
    Ok((Draft { note, vocabulary, sections, mean: None }.build()?, cut))
}
