//! What pruning is asked for.

use std::path::PathBuf;

use wug_core::{Encoding, Method, Options};
use wug_runtime::labels::compiled_rows;
use wug_runtime::{Learner, Result, Space, require};

use crate::fit::FitOptions;

/// A budget up to this suggests a chip.
pub(super) const CHIP_BUDGET: u64 = 1 << 20;

/// The settings of [`prune`](super::prune). Whatever is `None` is chosen to suit the budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PruneOptions {
    /// The most bytes that the file may take.
    pub budget: u64,
    /// The methods to keep tables for. If empty, all that the space serves and that can be pruned.
    pub methods: Vec<Method>,
    /// Words that stay however rare they are. The space must have them.
    pub keep: Vec<String>,
    /// The most frequent words to consider.
    pub words: Option<usize>,
    /// The dimensions of the meaning table.
    pub dimensions: Option<usize>,
    /// The encoding of the word tables.
    pub encoding: Option<Encoding>,
    /// The rows of the CBOW output table, which set what CWI costs.
    pub cwi_rows: Option<usize>,
    /// The rows of the skip-gram output table. Nonce2Vec takes no step on a rarer word.
    pub output_rows: Option<usize>,
    /// Text to refit `wug` on. Without any, the space's own network is carried over if it fits, and
    /// is otherwise imitated by a pooling one.
    pub corpus: Vec<PathBuf>,
    /// How `wug` is refitted on `corpus`. Its width follows from the budget.
    pub fit: FitOptions,
}

impl PruneOptions {
    /// The best space that fits `budget` bytes.
    pub fn new(budget: u64) -> Self {
        Self {
            budget,
            methods: Vec::new(),
            keep: Vec::new(),
            words: None,
            dimensions: None,
            encoding: None,
            cwi_rows: None,
            output_rows: None,
            corpus: Vec::new(),
            fit: FitOptions::new(Method::Wug),
        }
    }

    pub(super) fn methods_for(&self, space: &Space) -> Result<Vec<Method>> {
        let refitted = |method| method == Method::Wug && !self.corpus.is_empty();
        if self.methods.is_empty() {
            let served: Vec<Method> =
                space.methods().filter(|&method| can_be_pruned(method)).collect();
            let stays = |&method: &Method| served.contains(&method) || refitted(method);
            return Ok(Method::ALL.iter().copied().filter(stays).collect());
        }
        require!(
            self.corpus.is_empty() || self.methods.contains(&Method::Wug),
            BadOption,
            "a corpus is only for refitting wug, which is not among the methods"
        );
        for &method in self.methods.iter().filter(|&&method| !refitted(method)) {
            require!(
                can_be_pruned(method),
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

/// A language model is not cut down with its space.
fn can_be_pruned(method: Method) -> bool {
    !method.runs_language_model()
}
