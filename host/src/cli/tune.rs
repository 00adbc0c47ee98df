use std::path::PathBuf;

use super::{Output, SpaceArg};
use crate::Result;
use crate::eval::{self, Tuned};

#[derive(clap::Args)]
pub(super) struct Tune {
    /// Lines of a word, a tab and its definition [default: the training definitions in the data folder]
    definitions: Option<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The space to write, which may be the one that is read
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Tune {
    pub fn run(self, output: Output) -> Result<()> {
        let usual = || super::data_folder(None).join(eval::TRAINING_DEFINITIONS);
        let definitions = self.definitions.unwrap_or_else(usual);
        wug_runtime::files::check_outputs([&definitions], [&self.output])?;
        let (space, tuned) = eval::tune(&self.space.open()?, definitions)?;
        space.save(&self.output)?;

        let line = |Tuned { method, flags, rank_before, rank_after, .. }: &Tuned| {
            format!("  {method:14} typical rank {rank_before:.0} to {rank_after:.0}, with {flags}")
        };
        output.print(&tuned, |tuned| {
            let rest = "Any other method keeps its paper's settings.".into();
            let wrote = format!("Wrote {}", self.output.display());
            [wrote].into_iter().chain(tuned.iter().map(line)).chain([rest]).collect()
        })
    }
}
