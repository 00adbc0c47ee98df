//! Trains context2vec (Melamud et al. 2016) over a space's words.

mod model;
#[cfg(test)]
mod tests;
mod text;

use std::path::PathBuf;

use wug_core::Random;
use wug_core::space::format;
use wug_runtime::language_model::context2vec::MOST_UNITS;
use wug_runtime::space::Section;
use wug_runtime::{Result, Space, files};

use self::model::{Context2vec, Example};
use self::text::Text;
use super::options::{FitOptions, Length, within};
use super::training::{self, Batch, Checkpoint, Progress, Schedule};

const WARM_UP: f32 = 0.02;

/// The sentences that go through the network together. Fewer waste its products; more, memory.
const SMALLEST_SHARD: usize = 8;
const LARGEST_SHARD: usize = 64;

/// Starts the line of the space's note that describes the model.
const NOTE_START: &str = "context2vec: ";

/// [`FitOptions`], checked and with the defaults filled in.
struct Settings {
    units: usize,
    batch: usize,
    rate: f32,
    length: Length,
    seed: u64,
    from_scratch: bool,
}

impl Settings {
    fn new(options: &FitOptions) -> Result<Self> {
        Ok(Self {
            units: within("units", options.units, 1..=MOST_UNITS)?.unwrap_or(128),
            batch: within("batch", options.batch, 1..=4096)?.unwrap_or(128),
            rate: options.checked_rate()?.unwrap_or(2e-3),
            length: options.checked_length()?.unwrap_or(Length::Epochs(1)),
            seed: options.seed,
            from_scratch: options.from_scratch,
        })
    }

    /// Checkpoints that users have stored hold this number, so it cannot change.
    fn identity(&self, space: &Space, text: &Text) -> u64 {
        training::identity(&[
            space.view().fingerprint(),
            text.digest,
            text.vocabulary as u64,
            self.length.targets(text.words),
            self.seed,
            self.from_scratch.into(),
            self.units as u64,
            self.batch as u64,
            self.rate.to_bits().into(),
        ])
    }

    /// The space's note, with a line on this model in place of any earlier one's.
    fn note(&self, space: &Space, progress: Progress) -> String {
        let Self { units, batch, rate, .. } = self;
        let Progress { targets, loss, .. } = progress;
        let start = if self.from_scratch { "random vectors" } else { "the space's vectors" };
        let own = format!(
            "{NOTE_START}{units} units, from {start}, trained on {targets} words in batches of \
             {batch} sentences at rate {rate}, to a loss of {loss:.3}."
        );
        let note = space.note();
        let others = note.lines().filter(|line| !line.starts_with(NOTE_START));
        others.chain([own.as_str()]).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    let settings = Settings::new(options)?;
    options.checkpoint.as_deref().map(files::check_writable).transpose()?;
    let text = Text::new(space, paths, options)?;

    let random = &mut Random::new(settings.seed);
    let mut model = Context2vec::random(settings.units, text.vocabulary, random);
    if !settings.from_scratch {
        model.start_from(space);
    }

    let targets = settings.length.targets(text.words);
    let schedule = Schedule { targets, rate: settings.rate, warm_up: WARM_UP };
    let identity = settings.identity(space, &text);
    let checkpoint = options.checkpoint.as_deref().map(|path| Checkpoint { path, identity });
    let progress = training::train(&mut model, &schedule, checkpoint, |round| {
        Ok(text.batches(round, settings.batch)?.into_iter().map(sharded).collect())
    })?;

    let mut sections = model.into_sections(&text.excluded);
    sections.push(Section::bytes(format::NOTE, settings.note(space, progress).into_bytes()));
    Ok(sections)
}

fn sharded(examples: Vec<Example>) -> Batch<Vec<Example>> {
    let targets = examples.iter().map(|example| example.targets.len() as u64).sum();
    // Each shard keeps two threads busy, one for each LSTM.
    let even = (2 * examples.len()).div_ceil(rayon::current_num_threads());
    let size = even.clamp(SMALLEST_SHARD, LARGEST_SHARD);

    let count = examples.len().div_ceil(size);
    let mut examples = examples.into_iter();
    Batch { shards: (0..count).map(|_| examples.by_ref().take(size).collect()).collect(), targets }
}
