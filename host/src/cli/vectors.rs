//! `import` and `export`: other tools' vector files.

use std::path::PathBuf;

use wug_build::import_with_remarks;
use wug_runtime::files;

use super::info::save_and_describe;
use super::output::warn;
use super::{Output, SpaceArg};
use crate::{ExportOptions, Exported, ImportOptions, Lexicon, Result};

#[derive(clap::Args)]
pub(super) struct Import {
    /// word2vec, GloVe or fastText vectors, plain or compressed, or a model's folder or safetensors
    vectors: PathBuf,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: ImportOptions,
}

impl Import {
    pub fn run(self, output: Output) -> Result<()> {
        files::check_outputs(self.options.inputs(&self.vectors)?, [&self.output])?;
        let (space, remarks) = import_with_remarks(&self.vectors, &self.options)?;
        remarks.iter().for_each(|remark| warn(remark));
        save_and_describe(&space, &self.output, output)
    }
}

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
        output.print(&exported, |Exported { words, dimensions, .. }| {
            let path = self.output.display();
            vec![format!("Wrote {path}: {words} words, {dimensions} dimensions")]
        })
    }
}
