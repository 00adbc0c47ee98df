use std::path::PathBuf;

use wug_runtime::files;

use super::output::warn;
use super::{Output, SpaceArg};
use crate::{ExportOptions, Exported, Lexicon, Result};

#[derive(clap::Args)]
pub(super) struct Export {
    #[command(flatten)]
    space: SpaceArg,
    /// Add these learned words, in place of any of the same spelling
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// The vectors to write, compressed if the name ends in .gz or .xz
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: ExportOptions,
}

impl Export {
    pub fn run(self, output: Output) -> Result<()> {
        let inputs = self.space.space.iter().chain(&self.lexicon);
        files::check_outputs(inputs, self.options.outputs(&self.output))?;
        let space = self.space.open()?;
        let lexicon = self.lexicon.map(|path| Lexicon::open_for(path, &space)).transpose()?;
        let exported = crate::export(&space, lexicon.as_ref(), &self.output, &self.options)?;
        exported.warnings.iter().for_each(|warning| warn(warning));
        // With `-o /dev/stdout`, a summary would end up among the vectors.
        if !self.output.is_file() || self.output.starts_with("/dev") {
            return Ok(());
        }
        output.print(&exported, |exported| {
            let Exported { words, dimensions, .. } = exported;
            let path = self.output.display();
            vec![format!("Wrote {path}: {words} words, {dimensions} dimensions")]
        })
    }
}
