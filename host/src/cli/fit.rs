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
    /// Aim wug at rare and technical words, not at everyday ones
    #[arg(long)]
    rare_words: bool,
    /// Train the words' vectors too, which makes the guesses far better
    #[arg(long)]
    train_rows: bool,
    /// Train them, starting from the vectors of these spaces together [default: the space's own]
    #[arg(long, value_name = "FILE,...", value_delimiter = ',')]
    start_from: Vec<PathBuf>,
    /// Train them, in so many dimensions [default: the space's]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// Guess among only so many of the commonest words, which is quicker [default: all]
    #[arg(long, value_name = "N")]
    candidates: Option<usize>,
    /// A file of words that are never targets; context2vec leaves out their sentences
    #[arg(long, value_name = "WORDS")]
    exclude: Option<PathBuf>,
    /// Seeds the methods that draw at random
    #[arg(long, value_name = "N", default_value_t = FitOptions::default().seed)]
    seed: u64,
    /// Words that occur less often are not targets [wug 1; a-la-carte 100; context2vec 1]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Passes over the training examples [wug up to 4; context2vec 1]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// The words to train on in all, in place of --epochs
    #[arg(long, value_name = "N", conflicts_with = "epochs")]
    train_words: Option<u64>,
    /// The width of the network [wug up to 128; context2vec 128; the paper has 800]
    #[arg(long, value_name = "N")]
    units: Option<usize>,
    /// The examples in one step [wug 768; context2vec 128 sentences]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The highest learning rate [wug 0.004; context2vec 0.002]
    #[arg(long, value_name = "A")]
    alpha: Option<f32>,
    /// Start context2vec from random word vectors, not from the space's
    #[arg(long)]
    from_scratch: bool,
    /// Save the progress of wug or context2vec in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

impl Fit {
    pub fn run(self, output: Output) -> Result<()> {
        let outputs = self.checkpoint.iter().chain([&self.output]);
        files::check_outputs(
            self.corpus.iter().chain(&self.exclude).chain(&self.start_from),
            outputs,
        )?;
        files::check_outputs(&self.space.space, &self.checkpoint)?;

        let mut options = FitOptions::default();
        options.method = self.method;
        options.rare_words = self.rare_words;
        options.train_rows = self.train_rows;
        options.start_from = self.start_from.iter().map(Space::open).collect::<Result<_>>()?;
        options.dimensions = self.dim;
        options.candidates = self.candidates;
        options.exclude = word_list(self.exclude.as_ref())?;
        options.seed = self.seed;
        options.min_count = self.min_count;
        options.epochs = self.epochs;
        options.train_words = self.train_words;
        options.units = self.units;
        options.batch = self.batch;
        options.alpha = self.alpha;
        options.from_scratch = self.from_scratch;
        options.checkpoint = self.checkpoint;
        warn_of_unused(&[options.method], &options.unused());

        let fitted = crate::fit(&self.space.open()?, &self.corpus, &options)?;
        save_and_describe(&fitted, &self.output, output)
    }
}
