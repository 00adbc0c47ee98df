//! Fits the learned methods to a space.

mod a_la_carte;
mod context2vec;
pub(crate) mod encoder;

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use wug_core::Method;
use wug_runtime::{Error, Result, Space, require};

/// The settings of [`fit`]. One that is `None` takes the method's default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitOptions {
    /// The method whose model is fitted.
    pub method: Method,
    /// Words that are never targets. context2vec leaves out every sentence that holds one.
    pub exclude: Vec<String>,
    /// Seeds the methods that draw at random.
    pub seed: u64,
    /// Words that occur less often are not targets.
    pub min_count: Option<u64>,
    /// Passes over the training examples.
    pub epochs: Option<u32>,
    /// The words to train on in all (for `wug`, examples), in place of `epochs`.
    pub train_words: Option<u64>,
    /// The width of the network.
    pub units: Option<usize>,
    /// The examples in one step.
    pub batch: Option<usize>,
    /// The highest learning rate.
    pub alpha: Option<f32>,
    /// How hard `wug` is kept from echoing a sentence's own words: 0 ranks best, and 0.1 gives
    /// neighbours that read better.
    pub echo_penalty: f32,
    /// Parts of the `wug` network to hold at zero, to measure what they add.
    pub ablate: Vec<String>,
    /// Whether context2vec starts from random word vectors, rather than from the space's.
    pub from_scratch: bool,
    /// A file that context2vec saves its progress in, and resumes from if it exists.
    pub checkpoint: Option<PathBuf>,
}

impl FitOptions {
    /// The usual settings of `method`.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            exclude: Vec::new(),
            seed: 1,
            min_count: None,
            epochs: None,
            train_words: None,
            units: None,
            batch: None,
            alpha: None,
            echo_penalty: 0.0,
            ablate: Vec::new(),
            from_scratch: false,
            checkpoint: None,
        }
    }

    fn excluded_rows(&self, space: &Space) -> HashSet<u32> {
        self.exclude.iter().filter_map(|word| space.find(word)).collect()
    }
}

impl Default for FitOptions {
    fn default() -> Self {
        Self::new(Method::Wug)
    }
}

/// A copy of `space` with a method's model added, or replaced.
///
/// The corpus is text files with a sentence on each line: plain, gzip or xz.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// # std::fs::write(path("corpus.txt"), "The cat sat.\nThe dog sat.\n".repeat(600))?;
/// # let mut training = wug_build::TrainOptions::default();
/// # training.dimensions = 2;
/// # let space = wug_build::train(&[path("corpus.txt")], &training)?;
/// use wug_build::FitOptions;
/// use wug_runtime::Method;
///
/// let fitted = wug_build::fit(&space, &[path("corpus.txt")], &FitOptions::new(Method::ALaCarte))?;
/// assert!(fitted.methods().any(|method| method == Method::ALaCarte));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fit(space: &Space, corpus: &[impl AsRef<Path>], options: &FitOptions) -> Result<Space> {
    require!(!corpus.is_empty(), BadOption, "name at least one corpus file");
    let paths: &[PathBuf] = &corpus.iter().map(|path| path.as_ref().into()).collect::<Vec<_>>();
    // The copy gets new checksums, which would hide any damage.
    space.verify()?;
    let sections = match options.method {
        Method::Wug => encoder::fit(space, paths, options)?,
        Method::ALaCarte => a_la_carte::fit(space, paths, options)?,
        Method::Context2vec | Method::Substitutes | Method::SubstitutesIsf => {
            context2vec::fit(space, paths, options)?
        }
        Method::MlmSubstitutes => {
            return Err(Error::BadOption(
                "mlm-substitutes has nothing to fit: give `wug learn` its model with --mlm".into(),
            ));
        }
        other => {
            return Err(Error::BadOption(format!(
                "{other} has nothing to fit: give it to `wug learn --method` as it is"
            )));
        }
    };
    space.with_sections(sections)
}
