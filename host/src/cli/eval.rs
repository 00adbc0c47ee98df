use std::path::PathBuf;

use super::learning::LearningArgs;
use super::output::warn;
use super::{Output, SpaceArg};
use crate::{Result, Space, eval};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Benchmark {
    /// Definitions or natural sentences: the rank of each word's true vector
    Nonce,
    /// Rated word pairs, for the space's own vectors
    Men,
}

#[derive(clap::Args)]
pub(super) struct Eval {
    benchmark: Benchmark,
    /// The benchmark's file
    path: PathBuf,
    #[command(flatten)]
    space: SpaceArg,
    /// Rank among all the words of the space that --space was pruned from
    #[arg(long, value_name = "FILE")]
    parent: Option<PathBuf>,
    #[command(flatten)]
    learning: LearningArgs,
}

impl Eval {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let parent = self.parent.map(Space::open).transpose()?;
        match self.benchmark {
            Benchmark::Nonce => {
                let score =
                    eval::nonce(&self.learning.learner(&space)?, &self.path, parent.as_ref())?;
                let coverage = coverage(score.items, score.skipped);
                output.print(&score, |score| {
                    vec![format!(
                        "median rank {}, MRR {:.4} ({coverage})",
                        score.median_rank, score.mrr
                    )]
                })
            }
            Benchmark::Men => {
                let score = eval::men(&space, &self.path)?;
                let coverage = coverage(score.items, score.skipped);
                output.print(&score, |score| {
                    vec![format!("Spearman {:.4} ({coverage})", score.spearman)]
                })
            }
        }
    }
}

/// Describes how many items were scored, and warns if over a tenth were not.
fn coverage(items: usize, skipped: usize) -> String {
    if 10 * skipped > items + skipped {
        warn(&format!(
            "{skipped} of {} items were skipped, so the score may not compare with others",
            items + skipped
        ));
    }
    format!("{items} items, {skipped} skipped")
}
