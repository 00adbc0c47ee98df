use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use wug_core::network::{self, recurrent};
use wug_runtime::files;

use super::info::save_and_describe;
use super::learning::method_parser;
use super::output::warn;
use super::{Output, SpaceArg, word_list};
use crate::{Encoding, Method, PruneOptions, Result, Space};

#[derive(clap::Args)]
pub(super) struct Prune {
    /// Text to refit the wug method on, which is much better than carrying it over
    corpus: Vec<PathBuf>,
    /// The same as CORPUS
    #[arg(long = "corpus", value_name = "FILE", num_args = 1.., hide = true)]
    flagged_corpus: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The most that the file may take, such as 768KiB or 3MB
    #[arg(long, value_name = "SIZE", value_parser = |size: &str| parse_size::parse_size(size))]
    budget: u64,
    /// Keep only the tables that these methods need [default: all]
    #[arg(long, value_name = "M,...", value_delimiter = ',', value_parser = method_parser(), ignore_case = true)]
    methods: Vec<Method>,
    /// A file of words that stay however rare they are
    #[arg(long, value_name = "WORDS")]
    keep: Option<PathBuf>,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Keep at most this many of the most frequent words
    #[arg(long, value_name = "N")]
    words: Option<usize>,
    /// The length of a vector [default: to suit the budget]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// How values are stored [default: to suit the budget]
    #[arg(long, value_parser = encoding_parser())]
    encoding: Option<Encoding>,
    /// Rows of the CBOW output table, which set what CWI costs [default: to suit the budget]
    #[arg(long, value_name = "N")]
    cwi_rows: Option<usize>,
    /// Rows of the skip-gram output table: Nonce2Vec takes no step on a rarer word [default: all]
    #[arg(long, value_name = "N")]
    output_rows: Option<usize>,
    /// A file of words that are never targets when wug is refitted
    #[arg(long, value_name = "WORDS")]
    exclude: Option<PathBuf>,
    /// The examples that wug is refitted on [default: to suit the corpus]
    #[arg(long, value_name = "N")]
    train_words: Option<u64>,
}

pub(super) fn encoding_parser() -> impl TypedValueParser<Value = Encoding> {
    let named = |name: String| {
        Encoding::ALL
            .iter()
            .copied()
            .find(|encoding| encoding.name() == name)
            .ok_or("no such encoding")
    };
    PossibleValuesParser::new(Encoding::ALL.iter().map(|encoding| encoding.name())).try_map(named)
}

impl Prune {
    pub fn run(self, output: Output) -> Result<()> {
        let corpus = [self.corpus, self.flagged_corpus].concat();
        files::check_outputs(corpus.iter().chain(&self.keep).chain(&self.exclude), [&self.output])?;

        let refit_flags = self.exclude.is_some() || self.train_words.is_some();
        if refit_flags && corpus.is_empty() {
            warn("without a corpus, --exclude and --train-words are ignored");
        }

        let mut options = PruneOptions::new(self.budget);
        options.methods = self.methods;
        options.keep = word_list(self.keep.as_ref())?;
        options.words = self.words;
        options.dimensions = self.dim;
        options.encoding = self.encoding;
        options.cwi_rows = self.cwi_rows;
        options.output_rows = self.output_rows;
        options.corpus = corpus;
        options.fit.exclude = word_list(self.exclude.as_ref())?;
        options.fit.train_words = self.train_words;
        // The parent is dropped here, since Windows cannot replace a file that is mapped.
        let pruned = prune(self.space.load()?, &options)?;
        save_and_describe(&pruned, &self.output, output)
    }
}

fn prune(parent: Space, options: &PruneOptions) -> Result<Space> {
    let pruned = crate::prune(&parent, options)?;
    let is_recurrent = |space: &Space| network::version(space.view()) == recurrent::VERSION;
    let keeps_wug = pruned.methods().any(|method| method == Method::Wug);
    if keeps_wug && options.corpus.is_empty() && is_recurrent(&parent) && !is_recurrent(&pruned) {
        warn(
            "the space's network is not kept, so wug gets an untrained one that ranks below bag: \
             give a corpus to fit a smaller one on",
        );
    }
    Ok(pruned)
}
