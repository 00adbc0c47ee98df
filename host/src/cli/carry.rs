use std::path::PathBuf;

use wug_runtime::files::check_outputs;

use super::info::save_and_describe;
use super::{Output, SpaceArg};
use crate::{Result, Space};

#[derive(clap::Args)]
pub(super) struct Carry {
    /// The space that is being replaced
    #[arg(value_name = "OLD")]
    old: PathBuf,
    #[command(flatten)]
    space: SpaceArg,
    /// The space to write, which may be the one that --space names
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Carry {
    pub fn run(self, output: Output) -> Result<()> {
        check_outputs([&self.old], [&self.output])?;
        // The new space is dropped here, since Windows cannot replace a file that is mapped.
        let carrying = crate::carry(&Space::open(&self.old)?, &self.space.load()?)?;
        save_and_describe(&carrying, &self.output, output)
    }
}
