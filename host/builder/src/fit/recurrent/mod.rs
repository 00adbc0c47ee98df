//! Trains the recurrent network. Every word of a sentence can be a target in the same pass.

mod calibration;
mod carrying;
mod head;
mod inputs;
mod layers;
mod loss;
mod model;
mod reader;
mod readout;
mod rows;
mod stream;
#[cfg(test)]
mod tests;
mod text;
mod vocabulary;

use std::path::PathBuf;

use bytemuck::cast_slice;
use wug_core::Random;
use wug_core::network::guesses::NAMED_ONLY;
use wug_runtime::{Result, Space};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::carrying::{carried_over, own_rows};
pub(crate) use self::layers::{CHIP_UNITS, SLOW_CHIP_UNITS, Size};
use self::model::Network;
use self::rows::Rows;
use self::stream::Stream;
use self::text::Text;
use self::vocabulary::Vocabulary;
use super::options::FitOptions;
use super::training::{self, Schedule};

/// Unless asked otherwise: the epochs, and the most targets that they make.
const EPOCHS: u64 = 4;
const MOST_TARGETS: u64 = 5_000_000;

const FEWEST_UNITS: usize = 32;
const MOST_UNITS: usize = 128;

/// The highest learning rate of a network of so many units. A wider one takes a lower.
const RATE: f32 = 0.004;
const RATE_UNITS: f32 = 128.0;

const WARM_UP: f32 = 0.02;

/// With fewer targets in an epoch the rate is lower, so that the network stays near its start.
const AMPLE_TARGETS: f32 = 100_000.0;

/// Where every row is trained, only so many words for each unit gain from an input of their own.
const WORDS_EACH_UNIT: usize = 2;

/// `space` with a network: of the `fitting_units` that a budget has room for, or else
/// as wide as the options or the corpus say.
pub(crate) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
    fitting_units: Option<usize>,
) -> Result<Space> {
    let view = space.view();
    options.check(8..=4096, 1 << 16)?;
    let FitOptions { seed, rare_words, .. } = *options;
    let random = &mut Random::new(seed);
    let tables = options.starting_tables(space)?;
    let start = tables.map(|(tables, dimensions)| rows::joined_rows(space, tables, dimensions));
    let rows = Rows::new(space, start);
    let text = Text::read(paths, space)?;
    let vocabulary = Vocabulary::new(space, &text, options)?;

    let each_epoch = vocabulary.targets_each_epoch();
    let targets = options.targets(each_epoch).unwrap_or((EPOCHS * each_epoch).min(MOST_TARGETS));
    let suited = (each_epoch.min(targets).isqrt() as usize / 10).clamp(FEWEST_UNITS, MOST_UNITS);
    let units = fitting_units.or(options.units).unwrap_or(suited.next_multiple_of(16));
    let caution = (each_epoch as f32 / AMPLE_TARGETS).sqrt().min(1.0);
    let rate = options.alpha.unwrap_or(caution * RATE * (RATE_UNITS / units as f32).sqrt());
    let batch = options.batch.unwrap_or(if targets < 1_000_000 { 256 } else { 768 });
    let mut size = Size::with_units(units, rows.dimensions, view.words());
    if rows.are_trained {
        size.words = size.words.min(WORDS_EACH_UNIT * units);
    }
    // Few of the words that are read are rare enough to be targets, so a wider head costs little.
    if rare_words && fitting_units.is_none() {
        size.hidden *= 2;
    }

    let stream = Stream { text: &text, vocabulary: &vocabulary, batch, seed, rare_words };
    let mut network = Network::new(space, rows, stream.offsets(), size, random);
    let checkpoint = options.checkpoint_of(&[
        view.fingerprint(),
        options.start_from.iter().fold(0, |all, table| all ^ table.view().fingerprint()),
        xxh3_64(cast_slice(&network.layers.head[2].values)),
        xxh3_64(cast_slice(&vocabulary.keep_probabilities)),
        vocabulary.digest,
        batch as u64,
        targets,
        rate.to_bits().into(),
    ]);
    let schedule = Schedule { targets, rate, warm_up: WARM_UP };
    training::train(&mut network, &schedule, checkpoint, |round| stream.round(round))?;

    let held_out = stream.held_out(random)?;
    let mut priors = vocabulary.stored_priors(&network.rows.biases, size.candidates());
    for prior in priors.iter_mut().skip(options.candidates.unwrap_or(usize::MAX)) {
        *prior = NAMED_ONLY.min(*prior);
    }
    let sections = network.layers.sections();
    let space =
        if network.rows.are_trained { network.rows.into_space(space)? } else { space.clone() };
    // An old network may be of another kind, with sections of its own.
    let space = space.replacing_sections(|tag| tag.starts_with(b"WG"), sections)?;
    let fitted = calibration::calibrate(&space, size, &priors, &held_out, rare_words, random)?;
    space.with_sections(fitted)
}
