//! Carries the network whole into a pruned space that has room for it, by a change of coordinates.

use wug_core::kernel::scale;
use wug_core::network::input::{SPECIAL_ROWS, input_length};
use wug_core::network::pooling::layout::POOLS;
use wug_runtime::Space;

use super::parameters::{CUES_AT, POOL_SHARE_AT, Parts, Size};
use crate::fit::map::Map;

/// The parent's weights for a network of size `to`, if that differs only in dimensions and words.
pub(super) fn transplanted(parent: &Space, map: &Map, to: Size) -> Option<Vec<f32>> {
    let from = Size::of(parent)?;
    if from.units != to.units || from.local != to.local || from.words < to.words {
        return None;
    }
    let weights = Size::stored_weights(parent);
    let parts = from.split(&weights);

    // Inputs are scaled to their number of dimensions, so fewer must count for more.
    let gain = input_length(map.from) / input_length(map.to);
    let taking_inputs = |matrix: &[f32]| scaled(map.apply_to_inputs(matrix.to_vec()), gain);

    let words = &parts.words[..(SPECIAL_ROWS + to.words) * map.from];
    let (pools, adjacent) = parts.first.split_at(POOLS * map.from * from.units);
    let pools = pools.chunks(map.from * from.units).flat_map(taking_inputs);

    let (biases, cues) = parts.attention.split_at(CUES_AT);
    let mut attention = [biases, &scaled(map.apply(cues.to_vec()), gain)].concat();
    attention[POOL_SHARE_AT] *= gain;

    let carried = Parts {
        words: scaled(map.apply(words.to_vec()), gain.recip()),
        local: taking_inputs(parts.local),
        first: pools.chain(adjacent.iter().copied()).collect(),
        second: parts.second.to_vec(),
        output: map.apply(parts.output.to_vec()),
        copy: taking_inputs(&map.apply(parts.copy.to_vec())),
        attention,
    };
    Some(carried.into_array().concat())
}

fn scaled(mut values: Vec<f32>, factor: f32) -> Vec<f32> {
    scale(&mut values, factor);
    values
}
