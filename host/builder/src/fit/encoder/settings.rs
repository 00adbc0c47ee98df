//! The options of a `wug` fit, checked once.

use std::path::Path;

use wug_runtime::{Result, files};

use crate::fit::options::{Excluded, FitOptions, Length, within};
use crate::fit::training::Checkpoint;

/// [`FitOptions`] that are known to be sound. What is `None` is chosen to suit the corpus.
pub(in crate::fit) struct Settings<'a> {
    pub excluded: Excluded,
    pub rare_words: bool,
    pub seed: u64,
    pub min_count: u64,
    pub length: Option<Length>,
    pub units: Option<usize>,
    pub batch: Option<usize>,
    pub rate: Option<f32>,
    pub echo_penalty: f32,
    checkpoint: Option<&'a Path>,
}

impl<'a> Settings<'a> {
    pub fn new(options: &'a FitOptions) -> Result<Self> {
        within("echo-penalty", Some(options.echo_penalty), 0.0..=100.0)?;
        let checkpoint = options.checkpoint.as_deref();
        checkpoint.map(files::check_writable).transpose()?;
        Ok(Self {
            excluded: Excluded::new(&options.exclude),
            rare_words: options.rare_words,
            seed: options.seed,
            min_count: options.min_count.unwrap_or(1).max(1),
            length: options.checked_length()?,
            units: within("units", options.units, 8..=4096)?,
            batch: within("batch", options.batch, 1..=1 << 16)?,
            rate: options.checked_rate()?,
            echo_penalty: options.echo_penalty,
            checkpoint,
        })
    }

    /// The checkpoint of the run with this identity, if one was asked for.
    pub fn checkpoint(&self, identity: u64) -> Option<Checkpoint<'a>> {
        self.checkpoint.map(|path| Checkpoint { path, identity })
    }
}
