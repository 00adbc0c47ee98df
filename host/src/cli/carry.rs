use std::path::PathBuf;

use wug_runtime::files::check_outputs;

use super::info::save_and_describe;
use super::{Output, SpaceArg};
use crate::{Result, Space};

#[derive(clap::Args)]
pub(super) struct Carry {
    /// The spaces that are being replaced
    #[arg(required = true, value_name = "OLD")]
    old: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The space to write, which may be the one that --space names
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Carry {
    pub fn run(self, output: Output) -> Result<()> {
        check_outputs(&self.old, [&self.output])?;
        let old = self.old.iter().map(Space::open).collect::<Result<Vec<_>>>()?;
        save_and_describe(&crate::carry_all(&old, &self.space.open()?)?, &self.output, output)
    }
}
