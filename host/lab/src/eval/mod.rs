//! Scores a space or a learner on the papers' benchmarks, and on everyday sentences.
//!
//! Intervals are 95% percentile bootstraps over a benchmark's items. Every draw is seeded, and no
//! result depends on the number of threads.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("definitions.txt");
//! use wug_lab::eval;
//! use wug_runtime::{Learner, Method, Options, Space};
//!
//! std::fs::write(&path, "cello\t___ is a bowed string instrument\n")?;
//! let learner = Learner::new(&Space::built_in()?, Options::new(Method::Wug))?;
//! let score = eval::nonce(&learner, &path, &eval::EvalOptions::default())?;
//! assert!(score.median_rank < 100.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod candidate;
pub(crate) mod crw;
mod devices;
pub(crate) mod guessing;
pub(crate) mod items;
mod labelling;
pub(crate) mod lines;
pub(crate) mod nonce;
mod ranking;
pub(crate) mod ratings;
pub(crate) mod scores;
pub(crate) mod statistics;
pub(crate) mod subsets;
pub(crate) mod tuning;

use std::path::PathBuf;

pub use candidate::Candidate;
pub use crw::{CrwCount, CrwScore, Effort, crw};
pub use devices::{Actions, Device, DevicesScore, Trial, devices};
pub use guessing::{GuessScore, cloze, kinds};
pub use labelling::{LabelScore, RecoveryScore, intents, recovery, slots};
pub use nonce::{NonceScore, nonce};
pub use ratings::{Correlation, chimera, men};
pub use scores::{Comparison, Measure};
pub use tuning::{TRAINING_DEFINITIONS, Tuned, tune};
use wug_runtime::{Learner, Lexicon, Result, Space, limits::RUNS, require};

/// The orders of an incremental run, as in Kabbach et al.
pub const SHUFFLES: usize = 10;

/// How a benchmark is run. The default is one-shot, in the learner's own space.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// The space that the learner's was pruned from. True vectors and neighbours then come from it.
    pub parent: Option<Space>,
    /// Another learner in the same space, to compare with item by item.
    pub versus: Option<Learner>,
    /// For nonce and chimera: keep what is learned from item to item, in this many random orders.
    pub shuffles: Option<usize>,
    /// For one-shot nonce and chimera: run a method that draws at random this many times, and average.
    pub seeds: Option<usize>,
    /// For nonce and chimera: words learned beforehand. They are context, but never neighbours.
    pub lexicon: Option<Lexicon>,
    /// For CRW: the contexts of each word that samples are drawn from. The default is 255, or fewer
    /// for a costly method.
    pub contexts: Option<usize>,
    /// For CRW: the samples of each size. The default is 100, or fewer for a costly method.
    pub trials: Option<usize>,
    /// For nonce: text that the space was trained on. Items with a sentence in it are scored apart.
    pub corpus: Vec<PathBuf>,
}

impl EvalOptions {
    /// `method`, if these options can be used with it.
    fn checked(&self, method: impl Into<Candidate>) -> Result<Candidate> {
        let candidate = method.into();
        let runs = [("shuffles", self.shuffles), ("trials", self.trials), ("seeds", self.seeds)];
        for (name, count) in runs {
            let is_allowed = (1..=RUNS).contains(&count.unwrap_or(1));
            require!(is_allowed, BadOption, "{name} must be from 1 to {RUNS}");
        }
        require!(self.contexts != Some(0), BadOption, "contexts must be at least 1");
        if let Some(other) = &self.versus {
            let [ours, theirs] = [candidate.space(), other.space()].map(Space::view);
            let same = |row| ours.word(row) == theirs.word(row);
            let is_one_space = ours.words() == theirs.words() && (0..ours.words() as u32).all(same);
            require!(is_one_space, WrongSpace, "methods can be compared only in one space");
        }
        Ok(candidate)
    }
}

/// What to warn of, if over a tenth of a benchmark's items were skipped.
pub fn coverage_warning(items: usize, skipped: usize) -> Option<String> {
    let total = items + skipped;
    (10 * skipped > total).then(|| {
        format!("{skipped} of {total} items were skipped, so the score may not compare with others")
    })
}
