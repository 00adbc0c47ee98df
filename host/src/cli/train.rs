use std::path::PathBuf;

use wug_build::train_until;
use wug_runtime::files;

use super::info::save_and_describe;
use super::interrupt::{exit_interrupted, stop_on_signal};
use super::{Output, word_list};
use crate::{Model, Result, TrainOptions};

#[derive(clap::Args)]
pub(super) struct Train {
    /// Text files with a sentence on each line: plain, .gz or .xz
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The length of a vector
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().dimensions)]
    dim: usize,
    /// Passes over the corpus, for each model [default: 5, or up to 50 for a small corpus]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// Leave out words that occur less often
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().min_count)]
    min_count: u64,
    /// The most words of context on each side
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().window)]
    window: usize,
    /// Negatives for each position
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().negatives)]
    negative: usize,
    /// The subsampling threshold, or 0 to keep every word
    #[arg(long, value_name = "S", default_value_t = TrainOptions::default().sample)]
    sample: f32,
    /// Skip-gram's first learning rate
    #[arg(long, value_name = "A", default_value_t = TrainOptions::default().alpha)]
    alpha: f32,
    /// CBOW's first learning rate [default: twice --alpha]
    #[arg(long, value_name = "A")]
    cbow_alpha: Option<f32>,
    /// The models to train
    #[arg(long, value_enum, default_value_t)]
    model: Model,
    /// Split at white space alone, not at punctuation
    #[arg(long, alias = "tokenized")]
    tokenised: bool,
    /// Keep capitals
    #[arg(long)]
    cased: bool,
    /// A file of words to leave out
    #[arg(long, value_name = "WORDS")]
    exclude: Option<PathBuf>,
    /// Whom the space's note credits for the corpus
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
    /// With --threads 1, a seed gives the same space every time
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().seed)]
    seed: u64,
}

impl Train {
    pub fn run(self, output: Output) -> Result<()> {
        let stop = stop_on_signal()?;
        // Half a space does not take the name asked for: that may hold a finished one.
        let mut partial = self.output.clone().into_os_string();
        partial.push(".partial");
        let partial = PathBuf::from(partial);
        let inputs = || self.corpus.iter().chain(&self.exclude);
        files::check_outputs(inputs(), [&self.output])?;
        if partial.exists() {
            files::check_outputs(inputs(), [&partial])?;
        }

        let mut options = TrainOptions::default();
        options.dimensions = self.dim;
        options.epochs = self.epochs;
        options.min_count = self.min_count;
        options.window = self.window;
        options.negatives = self.negative;
        options.sample = self.sample;
        options.alpha = self.alpha;
        options.cbow_alpha = self.cbow_alpha.unwrap_or((2.0 * self.alpha).min(1.0));
        options.model = self.model;
        options.tokenised = self.tokenised;
        options.cased = self.cased;
        options.exclude = word_list(self.exclude.as_ref())?;
        options.credit = self.credit.unwrap_or_default();
        options.seed = self.seed;
        let (space, cut) = train_until(&self.corpus, &options, &stop)?;
        let Some(cut) = cut else { return save_and_describe(&space, &self.output, output) };
        space.save(&partial)?;
        exit_interrupted(&format!("{cut}: the space so far is kept in {}", partial.display()))
    }
}
