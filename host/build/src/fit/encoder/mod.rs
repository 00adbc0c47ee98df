//! Trains the `wug` method for a space.

mod examples;
mod imitation;
mod network;
mod objective;
mod optimiser;
mod parameters;
mod readout;
#[cfg(test)]
mod tests;
mod training;
mod transplant;

use std::path::PathBuf;

use rayon::prelude::*;
use wug_core::Random;
use wug_runtime::internal::{Section, decoded};
use wug_runtime::{Error, Result, Space, require};

use self::examples::{Stream, Text};
use self::network::{Inputs, Pass};
use self::objective::{Goal, Targets};
use self::parameters::Parts;
pub(crate) use self::parameters::Size;
use self::readout::{HeldOut, SENTENCE_COUNTS, fit_readout};
use self::training::{Schedule, train};
pub(crate) use self::transplant::transplanted;
use super::FitOptions;
use crate::corpus::EncodedCorpus;
use crate::prune::Map;
use crate::sampler::Sampler;

/// A word is an example at most about this often in a pass, so that common words do not drown out
/// the kind that is new.
const OCCURRENCES: f32 = 250.0;

/// Words that are rarer than this in their space are taught to be equally likely.
const FEWEST_DUE: f32 = 20.0;

/// Words that the true one must be picked from.
const CROWD: usize = 1023;

/// The share of the target words that is kept from the network, and the most words.
const HELD_OUT_SHARE: usize = 20;
const MOST_HELD_OUT: usize = 1500;

/// Unless asked otherwise: the passes, and the most examples that they make.
const PASSES: u64 = 3;
const MOST_EXAMPLES: u64 = 12_000_000;

/// The highest learning rate from random weights, and from a parent's.
const RATE: f32 = 0.005;
const TUNING_RATE: f32 = 0.0015;

/// With fewer examples in a pass the rate is lower, so that the network stays near its start.
const AMPLE_EXAMPLES: f32 = 100_000.0;

pub(crate) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    fit_for(space, space, decoded(&space.view().meaning()), None, paths, options)
}

/// An encoder of `size` for `space`, which `map` pruned from `parent`, made without a corpus.
pub(crate) fn carry_over(
    parent: &Space,
    space: &Space,
    map: &Map,
    size: Size,
) -> Result<Vec<Section<'static>>> {
    let weights = transplanted(parent, map, size)
        .map_or_else(|| imitation::imitate(parent, space, map, size), Ok)?;
    Ok(size.sections(&weights, &transplant::carried_readout(parent, space, map)?))
}

/// Fits an encoder that reads `space`'s words and aims at `source`'s, whose `vectors` are given in
/// `space`'s coordinates. `network` is a size and any weights to start from; without it, the size
/// is one that the corpus can fill.
pub(crate) fn fit_for(
    space: &Space,
    source: &Space,
    vectors: Vec<f32>,
    network: Option<(Size, Option<Vec<f32>>)>,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    require!(
        options.units.is_none_or(|units| (8..=4096).contains(&units)),
        BadOption,
        "units must be from 8 to 4096"
    );
    require!(
        options.batch.is_none_or(|batch| (1..=1 << 16).contains(&batch)),
        BadOption,
        "batch must be from 1 to 65536"
    );
    require!(
        options.alpha.is_none_or(|alpha| alpha > 0.0 && alpha <= 1.0),
        BadOption,
        "alpha must be above 0 and at most 1"
    );
    require!(
        options.epochs != Some(0) && options.train_words != Some(0),
        BadOption,
        "there must be something to train on"
    );
    require!(
        (0.0..=100.0).contains(&options.echo_penalty),
        BadOption,
        "echo-penalty must be from 0 to 100"
    );
    let place = |name: &String| {
        let unknown = || {
            Error::BadOption(format!(
                "no part \"{name}\": the parts are {}",
                Parts::NAMES.join(", ")
            ))
        };
        Parts::NAMES.iter().position(|part| part == name).ok_or_else(unknown)
    };
    let ablated = options.ablate.iter().map(place).collect::<Result<_>>()?;
    let (view, random) = (space.view(), &mut Random::new(options.seed));
    let corpus = EncodedCorpus::for_space(paths, source)?;
    let text = Text::new(&corpus, source, space)?;
    let targets = Targets::new(vectors, view.dimensions());

    let excluded = options.excluded_rows(source);
    let mut chances = vec![0.0; targets.rows()];
    // A slice of the space's corpus gives a slice of the examples, in the same proportions.
    let share = (text.counts.iter().sum::<u64>() as f32 / source.view().meta().tokens as f32)
        .clamp(0.05, 1.0);
    for row in (0..targets.rows() as u32).filter(|row| !excluded.contains(row)) {
        let count = text.counts[row as usize];
        if count >= options.min_count.unwrap_or(1).max(1) {
            chances[row as usize] = (share * OCCURRENCES / count as f32).min(1.0);
        }
    }
    let rivalries = rivalries(source, &text, &chances);
    let held_out = hold_out(&text, &mut chances, random)?;
    let rivals = Sampler::new(rivalries.into_iter());
    let each_pass = chances
        .iter()
        .zip(&text.counts)
        .map(|(chance, &count)| f64::from(*chance) * count as f64)
        .sum::<f64>() as u64;
    let examples =
        options.train_words.or(options.epochs.map(|epochs| u64::from(epochs) * each_pass.max(1)));
    let examples = examples.unwrap_or((PASSES * each_pass).clamp(1, MOST_EXAMPLES));
    let units = options.units.unwrap_or(
        (each_pass.min(examples).isqrt() as usize / 8)
            .clamp(32, Size::MOST_UNITS)
            .next_multiple_of(16),
    );
    let (size, start) =
        network.unwrap_or_else(|| (Size::with_units(units, view.dimensions(), view.words()), None));
    let caution = (each_pass as f32 / AMPLE_EXAMPLES).sqrt().min(1.0);
    let rate = options.alpha.unwrap_or(caution * if start.is_some() { TUNING_RATE } else { RATE });
    let batch = options.batch.unwrap_or(if examples < 1_000_000 { 256 } else { 1024 });

    let (inputs, schedule) = (Inputs::new(space), Schedule { examples, batch, rate, ablated });
    let mut stream = Stream::new(&text, chances, Random::new(random.bits()));
    let start = start.unwrap_or_else(|| size.bag_weights(space, random));
    let weights = train(size, start, &inputs, &schedule, random, |count, random| {
        let (windows, answers) = stream.take(count)?.into_iter().unzip();
        Ok((
            windows,
            Goal::Pick {
                answers,
                echo_penalty: options.echo_penalty,
                crowd: targets.crowd(&rivals, CROWD, random),
            },
        ))
    })?;

    let windows = text.sample(&held_out, SENTENCE_COUNTS.iter().sum(), random)?;
    let encode = |(&target, windows): (&u32, Vec<_>)| {
        let evidence = if windows.is_empty() {
            Vec::new()
        } else {
            Pass::default().forward(size, &size.split(&weights), &inputs, &windows)
        };
        HeldOut { word: source.view().word(target), target, evidence }
    };
    let held_out: Vec<_> = held_out.par_iter().zip(windows).map(encode).collect();
    Ok(size.sections(&weights, &fit_readout(space, &targets, &rivals, &held_out, random)))
}

/// How often each word is in the crowd: the share of its due examples that this corpus gives.
/// The network would learn to shun a word that was a rival more often than that.
fn rivalries(source: &Space, text: &Text<'_>, chances: &[f32]) -> Vec<f64> {
    let rivalry = |(row, (chance, &count)): (u32, (&f32, &u64))| {
        let due = (source.view().count(row) as f32).clamp(FEWEST_DUE, OCCURRENCES);
        f64::from(chance * count as f32 / due)
    };
    (0..).zip(chances.iter().zip(&text.counts)).map(rivalry).collect()
}

/// Takes some words out of the targets, favouring each as training would have.
fn hold_out(text: &Text<'_>, chances: &mut [f32], random: &mut Random) -> Result<Vec<u32>> {
    let candidates = (0..chances.len()).filter(|&row| chances[row] > 0.0);
    // The smallest exponential waiting times are a weighted draw without replacement.
    let wait = |row: usize| {
        (-(1.0 - random.unit()).ln() / (chances[row] * text.counts[row] as f32), row as u32)
    };
    let mut waits: Vec<(f32, u32)> = candidates.map(wait).collect();
    require!(
        waits.len() >= 4,
        TooLittleText,
        "the corpus holds only {} of the space's words that may be targets",
        waits.len()
    );
    waits.sort_by(|a, b| a.0.total_cmp(&b.0));
    let count = waits.len().div_ceil(HELD_OUT_SHARE).min(MOST_HELD_OUT);
    let rows: Vec<u32> = waits[..count].iter().map(|&(_, row)| row).collect();
    rows.iter().for_each(|&row| chances[row as usize] = 0.0);
    Ok(rows)
}
