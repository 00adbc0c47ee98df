use std::path::PathBuf;

use wug_runtime::files;

use super::import::TableFiles;
use super::output::warn;
use super::{Output, SpaceArg};
use crate::{ExportOptions, Format, Lexicon, Result};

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
    /// The format [default: word2vec-binary for a name in .bin, else word2vec-text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    tables: TableFiles,
}

impl Export {
    pub fn run(self, output: Output) -> Result<()> {
        let inputs = self.space.space.iter().chain(&self.lexicon);
        files::check_outputs(inputs, self.tables.paths().chain([&self.output]))?;
        let space = self.space.open()?;
        let lexicon = self.lexicon.map(|path| Lexicon::open_for(path, &space)).transpose()?;
        let TableFiles { output_vectors, cbow_input, cbow_output, counts } = self.tables;
        let mut options = ExportOptions::default();
        options.format = self.format;
        options.output_vectors = output_vectors;
        options.cbow_input = cbow_input;
        options.cbow_output = cbow_output;
        options.counts = counts;
        let exported = crate::export(&space, lexicon.as_ref(), &self.output, &options)?;
        exported.warnings.iter().for_each(|warning| warn(warning));
        // With `-o /dev/stdout`, a summary would end up among the vectors.
        if !self.output.is_file() || self.output.starts_with("/dev") {
            return Ok(());
        }
        output.print(&exported, |exported| {
            let path = self.output.display();
            let words = exported.words;
            let dimensions = exported.dimensions;
            vec![format!("Wrote {path}: {words} words, {dimensions} dimensions")]
        })
    }
}
