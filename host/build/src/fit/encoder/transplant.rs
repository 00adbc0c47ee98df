//! Carries the encoder whole into a pruned space that has room for it, by a change of coordinates.

use wug_core::internal::encoder::Readout;
use wug_core::internal::encoder::layout::{self, POOLS};
use wug_core::internal::scale;
use wug_runtime::internal::decoded;
use wug_runtime::{Learner, Method, Options, Result, Space};

use super::objective::Targets;
use super::parameters::{CUES_AT, Size};
use super::readout::Fitted;
use crate::prune::Map;

impl Size {
    /// The size of the network that `space` has.
    pub fn of(space: &Space) -> Option<Self> {
        // A learner checks that the tables fit each other.
        Learner::new(space, Options::new(Method::Wug)).ok()?;
        let table = |tag| space.view().tagged_table(tag);
        Some(Self {
            dimensions: space.view().dimensions(),
            units: table(layout::FIRST)?.dimensions(),
            local: table(layout::LOCAL)?.dimensions(),
            words: table(layout::WORDS)?.rows().checked_sub(layout::SPECIAL_ROWS)?,
        })
    }
}

/// The weights of a space's network, as they are stored.
pub(super) fn stored_weights(space: &Space) -> Vec<f32> {
    let view = space.view();
    let tables = Size::TABLES.iter().filter_map(|&tag| view.tagged_table(tag));
    let attention = bytemuck::cast_slice(view.section(layout::ATTENTION).unwrap_or_default());
    tables.flat_map(|table| decoded(&table)).chain(attention.iter().copied()).collect()
}

/// The parent's readout, for `space`.
pub(super) fn carried_readout(parent: &Space, space: &Space, map: &Map) -> Result<Fitted> {
    let (&readout, prior, lean) = Readout::of(parent.view())?;
    let length = Targets::new(decoded(&space.view().meaning()), map.to).length;
    Ok(Fitted { readout: Readout { length, ..readout }, prior: map.apply(prior.to_vec()), lean })
}

/// The parent's weights for a network of size `to`, if that differs only in dimensions and words.
pub(crate) fn transplanted(parent: &Space, map: &Map, to: Size) -> Option<Vec<f32>> {
    let from = Size::of(parent).filter(|from| {
        (from.units, from.local) == (to.units, to.local) && from.words >= to.words
    })?;
    let weights = stored_weights(parent);
    let parts = from.split(&weights);
    // Inputs are scaled to their number of dimensions, so fewer must count for more.
    let gain = layout::input_length(map.from) / layout::input_length(map.to);
    let scaled = |mut values: Vec<f32>, factor| {
        scale(&mut values, factor);
        values
    };
    let taking_inputs = |matrix: &[f32]| scaled(map.apply_to_inputs(matrix.to_vec()), gain);
    let (pools, adjacent) = parts.first.split_at(POOLS * map.from * from.units);
    let (biases, cues) = parts.attention.split_at(CUES_AT);
    let carried = [
        scaled(
            map.apply(parts.words[..(layout::SPECIAL_ROWS + to.words) * map.from].to_vec()),
            gain.recip(),
        ),
        taking_inputs(parts.local),
        pools.chunks(map.from * from.units).flat_map(taking_inputs).collect(),
        adjacent.to_vec(),
        parts.second.to_vec(),
        map.apply(parts.output.to_vec()),
        taking_inputs(&map.apply(parts.copy.to_vec())),
        [&[gain * biases[0]], &biases[1..]].concat(),
        scaled(map.apply(cues.to_vec()), gain),
    ];
    Some(carried.concat())
}
