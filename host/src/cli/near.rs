use std::path::PathBuf;

use super::{Output, SpaceArg};
use crate::{Lexicon, Neighbour, Result};

#[derive(clap::Args)]
pub(super) struct Top {
    /// How many neighbours to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
}

#[derive(clap::Args)]
pub(super) struct Near {
    /// A word of the space or the lexicon
    word: String,
    #[command(flatten)]
    space: SpaceArg,
    /// Look among the words learned in this file too
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    #[command(flatten)]
    top: Top,
}

impl Near {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let lexicon = self
            .lexicon
            .map_or_else(|| Ok(Lexicon::new(&space)), |path| Lexicon::open_for(path, &space))?;
        output.print(&space.near(&lexicon, &self.word, self.top.top)?, |near| {
            [format!("{} is near:", near.word)]
                .into_iter()
                .chain(neighbour_lines(&near.neighbours))
                .collect()
        })
    }
}

pub(super) fn neighbour_lines(neighbours: &[Neighbour]) -> impl Iterator<Item = String> {
    neighbours.iter().map(|neighbour| format!("  {:.3}  {}", neighbour.similarity, neighbour.word))
}
