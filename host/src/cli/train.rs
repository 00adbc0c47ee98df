use std::path::PathBuf;

use wug_build::train_until;
use wug_runtime::files;

use super::info::save_and_describe;
use super::interrupt::{exit_interrupted, stop_on_signal};
use super::{Output, word_list};
use crate::{Result, TrainOptions};

#[derive(clap::Args)]
pub(super) struct Train {
    /// Text files with a sentence on each line: plain, .gz or .xz
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: TrainOptions,
    /// CBOW's first learning rate [default: twice --alpha]
    #[arg(long, value_name = "ALPHA")]
    cbow_alpha: Option<f32>,
    /// A file of words to leave out
    #[arg(long, value_name = "WORDS")]
    exclude: Option<PathBuf>,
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

        let mut options = self.options;
        options.cbow_alpha = self.cbow_alpha.unwrap_or((2.0 * options.alpha).min(1.0));
        options.exclude = word_list(self.exclude.as_ref())?;
        let (space, cut) = train_until(&self.corpus, &options, &stop)?;
        let Some(cut) = cut else { return save_and_describe(&space, &self.output, output) };
        space.save(&partial)?;
        exit_interrupted(&format!("{cut}: the space so far is kept in {}", partial.display()))
    }
}
