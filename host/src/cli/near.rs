use std::path::PathBuf;

use wug_runtime::require;

use super::{Output, SpaceArg};
use crate::{Among, Lexicon, Neighbour, Result};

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
    /// Which words may be neighbours: the space's, the lexicon's, or both
    #[arg(long, value_enum, default_value = "all")]
    among: AmongFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AmongFlag {
    Known,
    Learned,
    All,
}

impl Near {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let among = match self.among {
            AmongFlag::Known => Among::Known,
            AmongFlag::Learned => Among::Learned,
            AmongFlag::All => Among::All,
        };
        let lexicon = match self.lexicon {
            Some(path) => Lexicon::open_for(path, &space)?,
            None => {
                require!(among != Among::Learned, BadOption, "--among learned needs --lexicon");
                Lexicon::new(&space)
            }
        };
        output.print(&space.near_among(&lexicon, &self.word, self.top.top, among)?, |near| {
            let heading = format!("{} is near:", near.word);
            [heading].into_iter().chain(neighbour_lines(&near.neighbours)).collect()
        })
    }
}

pub(super) fn neighbour_lines(neighbours: &[Neighbour]) -> impl Iterator<Item = String> {
    neighbours.iter().map(|neighbour| format!("  {:.3}  {}", neighbour.similarity, neighbour.word))
}
