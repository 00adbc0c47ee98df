use std::path::PathBuf;

use wug_runtime::require;

use super::{Output, SpaceArg, one_of};
use crate::{Among, Lexicon, Neighbour, Result};

const AMONG: [(&str, Among); 3] =
    [("known", Among::Known), ("learned", Among::Learned), ("all", Among::All)];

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
    #[arg(long, value_parser = one_of(AMONG), default_value = "all")]
    among: Among,
}

impl Near {
    pub fn run(self, output: Output) -> Result<()> {
        let Self { word, space, lexicon, top, among } = self;
        let space = space.open()?;
        require!(
            lexicon.is_some() || among != Among::Learned,
            BadOption,
            "--among learned needs --lexicon"
        );
        let lexicon =
            lexicon.map_or(Ok(Lexicon::new(&space)), |path| Lexicon::open_for(path, &space))?;
        output.print(&space.near_among(&lexicon, &word, top.top, among)?, |near| {
            let heading = format!("{} is near:", near.word);
            [heading].into_iter().chain(neighbour_lines(&near.neighbours)).collect()
        })
    }
}

pub(super) fn neighbour_lines(neighbours: &[Neighbour]) -> impl Iterator<Item = String> {
    neighbours.iter().map(|neighbour| format!("  {:.3}  {}", neighbour.similarity, neighbour.word))
}
