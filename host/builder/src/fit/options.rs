//! What a fit is asked for, and the checks that every method shares.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashSet;
use wug_core::{Casing, Method, limits};
use wug_runtime::{Error, Result, Space, files, require, text};
use xxhash_rust::xxh3::xxh3_64;

use super::training::Checkpoint;

/// Finding the axes of so many takes minutes.
const MOST_JOINED_DIMENSIONS: usize = 4096;

/// The settings of [`fit`](super::fit). One that is `None` takes the method's default.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct FitOptions {
    /// The method whose model is fitted.
    #[cfg_attr(feature = "clap", arg(skip = Method::Wug))]
    pub method: Method,
    /// Aim wug at rare and technical words, not at everyday ones.
    #[cfg_attr(feature = "clap", arg(long))]
    pub rare_words: bool,
    /// Train the words' vectors too, which makes the guesses far better.
    #[cfg_attr(feature = "clap", arg(long))]
    pub train_rows: bool,
    /// Train them, starting from the vectors of these spaces rather than the space's own.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub start_from: Vec<Space>,
    /// Train them, in so many dimensions rather than the space's.
    #[cfg_attr(feature = "clap", arg(long = "dim", value_name = "N"))]
    pub dimensions: Option<usize>,
    /// Guess among only so many of the commonest words, which is quicker.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub candidates: Option<usize>,
    /// Words that are never targets, in any case. context2vec leaves out their sentences.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub exclude: Vec<String>,
    /// Seeds the methods that draw at random.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = 1))]
    pub seed: u64,
    /// Words that occur less often are not targets (wug 1; a-la-carte 100; context2vec 1).
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub min_count: Option<u64>,
    /// Passes over the training examples (wug up to 4; context2vec 1).
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub epochs: Option<u32>,
    /// The words to train on in all (for wug, targets), in place of epochs.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", conflicts_with = "epochs"))]
    pub train_words: Option<u64>,
    /// The width of the network (wug up to 128; context2vec 128; the paper has 800).
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub units: Option<usize>,
    /// The examples in one step (wug 768; context2vec 128 sentences).
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub batch: Option<usize>,
    /// The highest learning rate (wug 0.004; context2vec 0.002).
    #[cfg_attr(feature = "clap", arg(long, value_name = "A"))]
    pub alpha: Option<f32>,
    /// Start context2vec from random word vectors, not from the space's.
    #[cfg_attr(feature = "clap", arg(long))]
    pub from_scratch: bool,
    /// Save the progress of wug or context2vec in this file, and resume from it if it exists.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub checkpoint: Option<PathBuf>,
}

impl FitOptions {
    /// The usual settings of `method`.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            rare_words: false,
            train_rows: false,
            start_from: Vec::new(),
            dimensions: None,
            candidates: None,
            exclude: Vec::new(),
            seed: 1,
            min_count: None,
            epochs: None,
            train_words: None,
            units: None,
            batch: None,
            alpha: None,
            from_scratch: false,
            checkpoint: None,
        }
    }

    /// Refuses what no network could be trained with, before any text is read.
    pub(super) fn check(&self, units: RangeInclusive<usize>, most_batch: usize) -> Result<()> {
        within("units", self.units, units)?;
        within("batch", self.batch, 1..=most_batch)?;
        within("epochs", self.epochs, 1..=10_000)?;
        let is_sound = |rate: f32| rate > 0.0 && rate <= 1.0;
        require!(self.alpha.is_none_or(is_sound), BadOption, "alpha must be above 0 and at most 1");
        require!(self.train_words != Some(0), BadOption, "train-words must be at least 1");
        require!(self.candidates != Some(0), BadOption, "candidates must be at least 1");
        self.checkpoint.iter().try_for_each(files::check_writable)
    }

    /// The targets that were asked for in all, when an epoch has so many.
    pub(super) fn targets(&self, each_epoch: u64) -> Option<u64> {
        self.train_words.or(self.epochs.map(|epochs| u64::from(epochs) * each_epoch))
    }

    /// The checkpoint, if one was asked for, of the run that these numbers decide.
    pub(super) fn checkpoint_of(&self, run: &[u64]) -> Option<Checkpoint<'_>> {
        let identity = xxh3_64(bytemuck::cast_slice(run));
        let interval = Duration::from_secs(120);
        self.checkpoint.as_deref().map(|path| Checkpoint { path, identity, interval })
    }

    pub(super) fn trains_rows(&self) -> bool {
        self.train_rows || !self.start_from.is_empty() || self.dimensions.is_some()
    }

    /// The tables that the rows of `space` start from, and their dimensions, if they are trained.
    pub(super) fn starting_tables<'a>(
        &'a self,
        space: &'a Space,
    ) -> Result<Option<(&'a [Space], usize)>> {
        if !self.trains_rows() {
            return Ok(None);
        }
        for method in space.methods().filter(|m| *m == Method::ALaCarte || m.runs_language_model())
        {
            require!(
                method == Method::MlmSubstitutes,
                BadOption,
                "the space's {method} was fitted to its present vectors, and would be lost: train \
                 the rows of a space without it, then fit it again"
            );
        }
        let tables =
            if self.start_from.is_empty() { std::slice::from_ref(space) } else { &self.start_from };
        for table in tables {
            let view = space.view();
            require!(
                (0..view.words() as u32).any(|row| table.find(view.word(row)).is_some()),
                BadOption,
                "{} has none of the space's words",
                table.path().unwrap_or("a table to start from".as_ref()).display()
            );
        }
        let width: usize = tables.iter().map(|table| table.view().dimensions()).sum();
        within("the summed dimensions of start-from", Some(width), 1..=MOST_JOINED_DIMENSIONS)?;
        within("dim", self.dimensions, 1..=width.min(limits::DIMENSIONS))?;
        Ok(Some((tables, self.dimensions.unwrap_or(space.view().dimensions().min(width)))))
    }

    /// The flags of those settings that were given, but that the method ignores.
    pub fn unused(&self) -> Vec<&'static str> {
        let of_any_network = [
            ("seed", self.seed != Self::default().seed),
            ("epochs", self.epochs.is_some()),
            ("train-words", self.train_words.is_some()),
            ("units", self.units.is_some()),
            ("batch", self.batch.is_some()),
            ("alpha", self.alpha.is_some()),
            ("checkpoint", self.checkpoint.is_some()),
        ];
        let of_wug = [
            ("rare-words", self.rare_words),
            ("train-rows", self.train_rows),
            ("start-from", !self.start_from.is_empty()),
            ("dim", self.dimensions.is_some()),
            ("candidates", self.candidates.is_some()),
        ];
        let of_context2vec = [("from-scratch", self.from_scratch)];

        let ignored = match self.method {
            Method::Wug => of_context2vec.to_vec(),
            Method::ALaCarte => [&of_any_network[..], &of_wug, &of_context2vec].concat(),
            _ => of_wug.to_vec(),
        };
        ignored.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag)).collect()
    }
}

impl Default for FitOptions {
    fn default() -> Self {
        Self::new(Method::Wug)
    }
}

/// Refuses an option that was given outside its range.
fn within<T: Display + PartialOrd>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<()> {
    let Some(value) = value.filter(|value| !range.contains(value)) else { return Ok(()) };
    let (least, most) = range.into_inner();
    Err(Error::BadOption(format!("{name} must be from {least} to {most}, not {value}")))
}

/// The words that are kept out of a fit. They go by spelling, because the space need not know one,
/// and may know it in several cases.
pub(super) struct Excluded(HashSet<String>);

impl Excluded {
    pub fn new(words: &[String]) -> Self {
        Self(words.iter().filter_map(|word| text::spelled(word, Casing::Lower)).collect())
    }

    pub fn contains(&self, word: &str) -> bool {
        !self.0.is_empty()
            && text::spelled(word, Casing::Lower).is_some_and(|word| self.0.contains(&word))
    }

    pub fn rows(&self, space: &Space) -> HashSet<u32> {
        let view = space.view();
        (0..view.words() as u32).filter(|&row| self.contains(view.word(row))).collect()
    }
}
