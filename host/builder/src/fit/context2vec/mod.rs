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
use wug_runtime::{Result, Space};

use self::model::{Context2vec, Example};
use self::text::Text;
use super::options::FitOptions;
use super::training::{self, Batch, Progress, Schedule};

const WARM_UP: f32 = 0.02;

/// The sentences that go through the network together. Fewer waste its products; more, memory.
const SMALLEST_SHARD: usize = 8;
const LARGEST_SHARD: usize = 64;

/// Starts the line of the space's note that describes the model.
const NOTE_START: &str = "context2vec: ";

pub(super) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    options.check(1..=MOST_UNITS, 4096)?;
    let text = Text::new(space, paths, options)?;
    let units = options.units.unwrap_or(128);
    let batch = options.batch.unwrap_or(128);
    let rate = options.alpha.unwrap_or(2e-3);
    let targets = options.targets(text.words).unwrap_or(text.words);

    let mut model = Context2vec::random(units, text.vocabulary, &mut Random::new(options.seed));
    if !options.from_scratch {
        model.start_from(space);
    }
    // Checkpoints that users have stored hold the hash of these, so they cannot change.
    let checkpoint = options.checkpoint_of(&[
        space.view().fingerprint(),
        text.digest,
        text.vocabulary as u64,
        targets,
        options.seed,
        options.from_scratch.into(),
        units as u64,
        batch as u64,
        rate.to_bits().into(),
    ]);
    let schedule = Schedule { targets, rate, warm_up: WARM_UP };
    let round = |number| Ok(text.batches(number, batch)?.into_iter().map(sharded).collect());
    let Progress { targets, loss, .. } = training::train(&mut model, &schedule, checkpoint, round)?;

    let start = if options.from_scratch { "random vectors" } else { "the space's vectors" };
    let own_line = format!(
        "{NOTE_START}{units} units, from {start}, trained on {targets} words in batches of {batch} \
         sentences at rate {rate}, to a loss of {loss:.3}."
    );
    let note = space.note();
    let other_lines = note.lines().filter(|line| !line.starts_with(NOTE_START));
    let note = other_lines.chain([own_line.as_str()]).collect::<Vec<_>>().join("\n");

    let mut sections = model.into_sections(&text.excluded);
    sections.push(Section::bytes(format::NOTE, note.into_bytes()));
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
