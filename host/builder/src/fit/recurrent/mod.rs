//! Trains the recurrent network. Every word of a sentence can be a target in the same pass.

mod calibration;
mod confidence;
mod example;
mod head;
mod inputs;
mod loss;
mod model;
mod plan;
mod reader;
mod readout;
mod rows;
mod size;
mod start;
mod stream;
#[cfg(test)]
mod tests;
mod text;
mod transplant;
mod vocabulary;

use std::path::PathBuf;

use bytemuck::cast_slice;
use wug_core::Random;
use wug_core::network::guesses::NAMED_ONLY;
use wug_runtime::{Result, Space};
use xxhash_rust::xxh3::xxh3_64;

use self::model::Network;
use self::plan::Plan;
use self::rows::Rows;
pub(crate) use self::size::Size;
use self::stream::Stream;
use self::text::Text;
pub(crate) use self::transplant::transplant;
use self::vocabulary::Vocabulary;
use super::options::FitOptions;
use super::training;

/// `space` with a network: of so many `units`, or else as wide as the options or the corpus say.
pub(crate) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
    units: Option<usize>,
) -> Result<Space> {
    let view = space.view();
    options.check(8..=4096, 1 << 16)?;
    let FitOptions { seed, rare_words, .. } = *options;
    let random = &mut Random::new(seed);
    let tables = options.starting_tables(space)?;
    let start = tables.map(|(tables, dimensions)| start::joined_rows(space, tables, dimensions));
    let rows = Rows::new(space, start);
    let text = Text::read(paths, space)?;
    let mut vocabulary = Vocabulary::new(space, &text, options)?;
    let plan = Plan::new(options, units, vocabulary.targets_each_epoch());

    let size = Size::with_units(plan.units, rows.dimensions, view.words());
    let size = if rows.are_trained { size.for_trained_rows() } else { size };
    // Given `units` are all that a budget has room for.
    let size = if rare_words && units.is_none() { size.for_rare_words() } else { size };
    let stream =
        Stream { text: &text, vocabulary: &vocabulary, batch: plan.batch, seed, rare_words };
    let mut network = Network::new(space, rows, stream.offsets(), size, random);
    let checkpoint = options.checkpoint_of(&[
        view.fingerprint(),
        options.start_from.iter().fold(0, |all, table| all ^ table.view().fingerprint()),
        xxh3_64(cast_slice(&network.weights)),
        xxh3_64(cast_slice(&vocabulary.keep_probabilities)),
        vocabulary.digest,
        plan.batch as u64,
        plan.schedule.targets,
        plan.schedule.rate.to_bits().into(),
    ]);
    training::train(&mut network, &plan.schedule, checkpoint, |round| stream.round(round))?;

    let held_out = stream.held_out(random)?;
    vocabulary.add_biases(&network.rows.biases);
    let mut priors = vocabulary.stored_priors(size.candidates());
    for prior in priors.iter_mut().skip(options.candidates.unwrap_or(usize::MAX)) {
        *prior = NAMED_ONLY.min(*prior);
    }
    let sections = network.sections();
    let space =
        if network.rows.are_trained { network.rows.into_space(space)? } else { space.clone() };
    // An old network may be of another kind, with sections of its own.
    let space = space.replacing_sections(|tag| tag.starts_with(b"WG"), sections)?;
    let fitted = calibration::calibrate(&space, size, &priors, &held_out, rare_words, random)?;
    space.with_sections(fitted)
}
