use std::path::PathBuf;

use wug_runtime::files;

use super::info::save_and_describe;
use super::learning::method_parser;
use super::output::warn;
use super::{Output, SpaceArg, word_list};
use crate::{Method, PruneOptions, Result, Space};

#[derive(clap::Args)]
pub(super) struct Prune {
    #[command(flatten)]
    space: SpaceArg,
    /// The most that the file may take, such as 756KiB or 3MB
    #[arg(long, value_name = "SIZE", value_parser = |size: &str| parse_size::parse_size(size))]
    budget: u64,
    /// Keep only the tables that these methods need [default: all that can be kept]
    #[arg(long, value_name = "M,...", value_delimiter = ',', value_parser = method_parser(), ignore_case = true)]
    methods: Vec<Method>,
    /// A file of words that stay however rare they are
    #[arg(long, value_name = "WORDS")]
    keep: Option<PathBuf>,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: PruneOptions,
    /// A file of words that are never targets when wug is refitted
    #[arg(long, value_name = "WORDS")]
    exclude: Option<PathBuf>,
    /// The examples that wug is refitted on [default: to suit the corpus]
    #[arg(long, value_name = "N")]
    train_words: Option<u64>,
}

impl Prune {
    pub fn run(self, output: Output) -> Result<()> {
        let mut options = self.options;
        let inputs = options.corpus.iter().chain(&self.keep).chain(&self.exclude);
        files::check_outputs(inputs, [&self.output])?;
        if options.corpus.is_empty() && (self.exclude.is_some() || self.train_words.is_some()) {
            warn("without a corpus, --exclude and --train-words are ignored");
        }
        options.budget = self.budget;
        options.methods = self.methods;
        options.keep = word_list(self.keep.as_ref())?;
        options.fit.exclude = word_list(self.exclude.as_ref())?;
        options.fit.train_words = self.train_words;

        let parent = self.space.open()?;
        let pruned = crate::prune(&parent, &options)?;
        let has_wug = |space: &Space| space.methods().any(|method| method == Method::Wug);
        if options.methods.is_empty() && has_wug(&parent) && !has_wug(&pruned) {
            warn("wug is left out, since its network does not fit: give a corpus to fit one on");
        }
        save_and_describe(&pruned, &self.output, output)
    }
}
