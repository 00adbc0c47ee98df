//! Fits how spelling and further sentences add to evidence, on sentences that the network never met.

mod model;
#[cfg(test)]
mod tests;
mod trials;

use bytemuck::{bytes_of, cast_slice};
use wug_core::Random;
use wug_core::network::{READOUT, Readout};
use wug_runtime::space::Section;
use wug_runtime::{Result, Space};

use self::model::ReadoutModel;
use self::trials::Trials;
pub(super) use self::trials::{HELD_OUT_SENTENCES, HeldOut, MISLEADING};
use crate::fit::map::Map;
use crate::fit::training::{self, Schedule};

const EPOCHS: u64 = 5;
const RATE: f32 = 0.12;

/// All that a space stores of its readout.
pub(super) struct FittedReadout {
    pub readout: Readout,
    /// The evidence that any sentence gives.
    pub prior: Vec<f32>,
}

impl FittedReadout {
    /// The parent's readout, for `space`, which `map` pruned from it.
    pub fn carried_over(parent: &Space, space: &Space, map: &Map) -> Result<Self> {
        let (&readout, prior, _) = Readout::of(parent.view())?;
        let readout = Readout { length: typical_length(space), ..readout };
        Ok(Self { readout, prior: map.apply(prior.to_vec()) })
    }

    pub fn section_bytes(dimensions: usize) -> u64 {
        (size_of::<Readout>() + dimensions * size_of::<f32>()) as u64
    }

    pub fn section(&self) -> Section<'static> {
        Section::bytes(READOUT, [bytes_of(&self.readout), cast_slice(&self.prior)].concat())
    }
}

/// The median length of the space's vectors.
fn typical_length(space: &Space) -> f32 {
    let mut inverses = space.view().inverse_norms().to_vec();
    inverses.sort_by(f32::total_cmp);
    let inverse = inverses[inverses.len() / 2];
    if inverse > 0.0 { inverse.recip() } else { 1.0 }
}

/// Fits the spelling heads, the discount and the prior.
pub(super) fn fit_readout(
    space: &Space,
    held_out: &[HeldOut],
    random: &mut Random,
) -> Result<FittedReadout> {
    let trials = Trials::new(space, held_out);
    let mut model = ReadoutModel::new(space, &trials);
    let schedule = Schedule { targets: EPOCHS * trials.each_epoch(), rate: RATE, warm_up: 0.0 };
    training::train(&mut model, &schedule, None, |_| Ok(trials.epoch(random)))?;
    Ok(FittedReadout { readout: model.readout, prior: model.prior })
}
