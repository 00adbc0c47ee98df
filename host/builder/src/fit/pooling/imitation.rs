//! Carries the `wug` method into a pruned space without a corpus: a small network imitates the
//! parent's on made-up sentences.

use rayon::prelude::*;
use wug_core::Random;
use wug_runtime::{Result, Space};

use super::examples::Windows;
use super::model::{Goal, Pooling, SHARD_WINDOWS, Shard};
use super::parameters::Size;
use super::plan::WARM_UP;
use crate::fit::encoder::Teacher;
use crate::fit::map::Map;
use crate::fit::training::{self, Batch, Schedule};

/// Made-up sentences for each weight of the small network, and the most in all.
const EXAMPLES_PER_WEIGHT: u64 = 3;
const MOST_EXAMPLES: u64 = 500_000;

const RATE: f32 = 0.01;

/// Batches that are made at once, each on a thread.
const ROUND_BATCHES: u64 = 16;

/// The weights of a network of `size` for `space`, which `map` pruned from `parent`.
pub(super) fn imitate(parent: &Space, space: &Space, map: &Map, size: Size) -> Result<Vec<f32>> {
    let teacher = Teacher::new(parent)?;
    let windows = Windows::new(parent, space);
    let batch = |number| batch(&teacher, &windows, map, &mut Random::stream(0, number));

    let mut model = Pooling::new(space, size, size.initial_weights(&mut Random::new(0)));
    let targets = (EXAMPLES_PER_WEIGHT * size.weights() as u64).min(MOST_EXAMPLES);
    let schedule = Schedule { targets, rate: RATE, warm_up: WARM_UP };
    training::train(&mut model, &schedule, None, |round| {
        let first = round * ROUND_BATCHES;
        (first..first + ROUND_BATCHES).into_par_iter().map(batch).collect()
    })?;
    Ok(model.weights)
}

fn batch(
    teacher: &Teacher,
    reader: &Windows,
    map: &Map,
    random: &mut Random,
) -> Result<Batch<Shard<'static>>> {
    let mut windows = Vec::new();
    let mut evidence = Vec::new();
    for _ in 0..SHARD_WINDOWS {
        let lesson = teacher.lesson(random)?;
        windows.push(reader.of_tokens(lesson.tokens.into_iter(), lesson.slot));
        evidence.extend(lesson.evidence);
    }
    let shard = Shard { windows, goal: Goal::Match(map.apply(evidence)) };
    Ok(Batch { shards: vec![shard], targets: SHARD_WINDOWS as u64 })
}
