use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use super::info::save_and_describe;
use super::output::warn;
use super::{Output, word_list};
use crate::train::{Stop, train_until};
use crate::{Error, Model, Result, TrainOptions, files};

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
        files::check_writable(&self.output)?;
        let options = TrainOptions {
            dimensions: self.dim,
            epochs: self.epochs,
            min_count: self.min_count,
            window: self.window,
            negatives: self.negative,
            sample: self.sample,
            alpha: self.alpha,
            cbow_alpha: self.cbow_alpha.unwrap_or((2.0 * self.alpha).min(1.0)),
            model: self.model,
            tokenised: self.tokenised,
            cased: self.cased,
            exclude: word_list(self.exclude.as_ref())?,
            credit: self.credit.unwrap_or_default(),
            seed: self.seed,
        };
        let (space, cut) = train_until(&self.corpus, &options, &stop)?;
        let Some(cut) = cut else { return save_and_describe(&space, &self.output, output) };
        // Not under the name asked for: that may hold a finished space.
        let mut partial = self.output.into_os_string();
        partial.push(".partial");
        space.save(&partial)?;
        exit_interrupted(&format!("{cut}: the space so far is kept in {}", partial.display()))
    }
}

fn stop_on_signal() -> Result<Arc<Stop>> {
    let (signalled, stop) = (Arc::new(AtomicBool::new(false)), Arc::new(Stop::default()));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, signalled.clone()).map_err(Error::request)?;
    }
    let watched = stop.clone();
    let watch = move || {
        while !signalled.swap(false, SeqCst) || watched.ask() {
            std::thread::sleep(Duration::from_millis(50));
        }
        exit_interrupted("with nothing kept and no file changed")
    };
    std::thread::Builder::new().spawn(watch).map_err(Error::request)?;
    Ok(stop)
}

/// Ends with the status that shells give to Ctrl-C.
fn exit_interrupted(how: &str) -> ! {
    warn(&format!("interrupted {how}"));
    std::process::exit(130)
}
