//! Trains skip-gram and CBOW with negative sampling over one vocabulary.

mod counting;
mod kernel;
mod options;
mod shared_rows;
mod trainer;

use std::path::Path;

use wug_core::TableKind;
use wug_runtime::space::Draft;
use wug_runtime::{Result, Space, files};

use self::counting::count_words;
pub use self::options::{Model, TrainOptions};
pub use self::trainer::Stop;
use self::trainer::Trainer;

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
    let vocabulary = count_words(paths, options)?;
    let trainer = Trainer::new(paths, &vocabulary, options, stop)?;
    let models: &[Model] = match options.model {
        Model::Both => &[Model::SkipGram, Model::Cbow],
        one => &[one],
    };
    let mut sections = Vec::new();
    let mut cut = None;
    // The first model's inputs are the space's meanings.
    for (&model, kinds) in models.iter().zip(TableKind::ALL.chunks(2)) {
        if cut.is_none() {
            cut = trainer.train(model, kinds, &mut sections)?;
        }
    }
    let mut note = options.note(vocabulary.meta.tokens);
    note.extend(cut.iter().map(|cut| format!("\nInterrupted {cut}.")));
    Ok((Draft { note, vocabulary, sections, mean: None }.build()?, cut))
}
