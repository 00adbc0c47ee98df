//! What pruning is asked for.

use std::path::PathBuf;

use wug_core::{Encoding, Method, Options};
use wug_runtime::labels::compiled_rows;
use wug_runtime::{Learner, Result, Space, require};

use crate::fit::FitOptions;

/// A budget up to this suggests a chip, and one under the second a slow chip.
pub(super) const CHIP_BUDGET: u64 = 1 << 20;
pub(super) const SLOW_CHIP_BUDGET: u64 = 256 << 10;

/// The settings of [`prune`](super::prune). Whatever is `None` is chosen to suit the budget.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct PruneOptions {
    /// The most bytes that the file may take.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub budget: u64,
    /// The methods to keep tables for. If empty, all that the space serves and that can be kept.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub methods: Vec<Method>,
    /// Words that stay however rare they are. The space must have them.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub keep: Vec<String>,
    /// Keep at most so many of the most frequent words.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub words: Option<usize>,
    /// The length of a vector.
    #[cfg_attr(feature = "clap", arg(long = "dim", value_name = "N"))]
    pub dimensions: Option<usize>,
    /// How the word tables are stored.
    #[cfg_attr(feature = "clap", arg(long, value_parser = crate::formats::encodings()))]
    pub encoding: Option<Encoding>,
    /// The rows of the CBOW output table, which set what CWI costs.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub cwi_rows: Option<usize>,
    /// The rows of the skip-gram output table, if not all. Nonce2Vec takes no step on a rarer word.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub output_rows: Option<usize>,
    /// Text to fit the wug method a new network on. Without any, the space's own is kept if it fits.
    pub corpus: Vec<PathBuf>,
    /// How that network is fitted. Its width follows from the budget.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub fit: FitOptions,
}

impl PruneOptions {
    /// The best space that fits `budget` bytes.
    pub fn new(budget: u64) -> Self {
        Self { budget, ..Self::default() }
    }

    pub(super) fn methods_for(&self, space: &Space) -> Result<Vec<Method>> {
        let refitted = (!self.corpus.is_empty()).then_some(Method::Wug);
        if self.methods.is_empty() {
            // A language model is not cut down with its space.
            let served = space.methods().filter(|method| !method.runs_language_model());
            return Ok(served.chain(refitted).collect());
        }
        require!(
            refitted.is_none_or(|wug| self.methods.contains(&wug)),
            BadOption,
            "a corpus is only for refitting wug, which is not among the methods"
        );
        for &method in self.methods.iter().filter(|&&method| Some(method) != refitted) {
            require!(
                !method.runs_language_model(),
                BadOption,
                "{method} cannot be pruned: prune first, then run `wug fit`"
            );
            Learner::new(space, Options::new(method))?;
        }
        Ok(self.methods.clone())
    }

    pub(super) fn kept_rows(&self, space: &Space) -> Result<Vec<u32>> {
        let words = self.keep.iter().map(String::as_str);
        let missing: Vec<&str> = words.filter(|word| space.find(word).is_none()).collect();
        require!(
            missing.is_empty(),
            BadOption,
            "the space lacks {} of the words to keep, such as {}: take them off the list, \
             and learn them instead",
            missing.len(),
            missing[..missing.len().min(10)].join(", ")
        );
        let mut rows: Vec<u32> = self.keep.iter().filter_map(|word| space.find(word)).collect();
        rows.extend(compiled_rows(space)?);
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }
}
