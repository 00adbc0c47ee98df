use std::path::PathBuf;

use wug_runtime::files;

use super::info::save_and_describe;
use super::learning::{method_parser, warn_of_unused};
use super::{Output, SpaceArg, word_list};
use crate::{FitOptions, Method, Result, Space};

#[derive(clap::Args)]
pub(super) struct Fit {
    /// Text files with a sentence on each line: plain, .gz or .xz
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The space to write, which may be the one that is read
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The method to fit
    #[arg(long, value_name = "M", value_parser = method_parser(), ignore_case = true)]
    #[arg(default_value_t = FitOptions::default().method, hide_possible_values = true)]
    method: Method,
    /// Train the words' vectors, starting from those of these spaces together
    #[arg(long, value_name = "FILE,...", value_delimiter = ',')]
    start_from: Vec<PathBuf>,
    /// A file of words that are never targets; context2vec leaves out their sentences
    #[arg(long, value_name = "WORDS")]
    exclude: Option<PathBuf>,
    #[command(flatten)]
    options: FitOptions,
}

impl Fit {
    pub fn run(self, output: Output) -> Result<()> {
        let mut options = self.options;
        let inputs = self.corpus.iter().chain(&self.exclude).chain(&self.start_from);
        files::check_outputs(inputs, options.checkpoint.iter().chain([&self.output]))?;
        files::check_outputs(&self.space.space, &options.checkpoint)?;
        options.method = self.method;
        options.start_from = self.start_from.iter().map(Space::open).collect::<Result<_>>()?;
        options.exclude = word_list(self.exclude.as_ref())?;
        warn_of_unused(&[options.method], &options.unused());

        let fitted = crate::fit(&self.space.open()?, &self.corpus, &options)?;
        save_and_describe(&fitted, &self.output, output)
    }
}
