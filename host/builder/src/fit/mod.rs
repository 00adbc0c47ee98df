//! Fits the learned methods to a space.

mod a_la_carte;
mod context2vec;
mod map;
mod options;
pub(crate) mod recurrent;
mod training;

use std::path::{Path, PathBuf};

use wug_core::Method;
use wug_runtime::labels::recompiled;
use wug_runtime::{Error, Result, Space, require};

pub(crate) use self::map::Map;
pub use self::options::FitOptions;
use crate::carry::carry;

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
    let paths: Vec<PathBuf> = corpus.iter().map(|path| path.as_ref().into()).collect();

    match options.method {
        Method::Wug => {
            let mut fitted = recurrent::fit(space, &paths, options, None)?;
            if options.trains_rows() {
                fitted = carry(space, &fitted)?;
            }
            recompiled(space, fitted)
        }
        Method::ALaCarte => space.with_sections(a_la_carte::fit(space, &paths, options)?),
        Method::Context2vec | Method::Substitutes | Method::SubstitutesIsf => {
            space.with_sections(context2vec::fit(space, &paths, options)?)
        }
        Method::MlmSubstitutes => Err(Error::BadOption(
            "mlm-substitutes has nothing to fit: give `wug learn` its model with --mlm".into(),
        )),
        other => Err(Error::BadOption(format!(
            "{other} has nothing to fit: give it to `wug learn --method` as it is"
        ))),
    }
}
