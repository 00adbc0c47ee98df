//! Fits what turns evidence into a vector and a confidence, on words that the network never had as
//! targets.

mod confidence;
mod model;
#[cfg(test)]
mod tests;
mod trials;

use bytemuck::{bytes_of, cast_slice};
use wug_core::network::{FULL_LEAN, READOUT, Readout};
use wug_core::{Random, cosine};
use wug_runtime::space::Section;
use wug_runtime::{Result, Space};

use self::confidence::fit_confidence;
use self::model::ReadoutModel;
use self::trials::Trials;
pub(in crate::fit) use self::trials::{HELD_OUT_SENTENCES, HeldOut};
use super::targets::Targets;
use crate::fit::map::Map;
use crate::fit::training::{self, Schedule};

const EPOCHS: u64 = 5;
const RATE: f32 = 0.12;

/// A space whose words have this cosine with the mean, on average, gets the full lean.
const SHARED_MEAN: f32 = 0.25;

/// All that a space stores of its readout.
pub(in crate::fit) struct FittedReadout {
    pub readout: Readout,
    /// The evidence that any sentence gives.
    pub prior: Vec<f32>,
    /// How much of the mean's direction a new word's vector gets.
    pub lean: f32,
}

impl FittedReadout {
    /// The parent's readout, for `space`, which `map` pruned from it.
    pub fn carried_over(parent: &Space, space: &Space, map: &Map) -> Result<Self> {
        let (&readout, prior, lean) = Readout::of(parent.view())?;
        let readout = Readout { length: Targets::of(space).length, ..readout };
        Ok(Self { readout, prior: map.apply(prior.to_vec()), lean })
    }

    pub fn section_bytes(dimensions: usize) -> u64 {
        (size_of::<Readout>() + (dimensions + 1) * size_of::<f32>()) as u64
    }

    pub fn section(&self) -> Section<'static> {
        let bytes = [bytes_of(&self.readout), cast_slice(&self.prior), bytes_of(&self.lean)];
        Section::bytes(READOUT, bytes.concat())
    }
}

/// Fits the spelling heads, the discount and the prior, and then the confidence.
///
/// A share of the trials is `misleading`: their word is given another's spelling, so that spelling
/// is not trusted blindly.
pub(in crate::fit) fn fit_readout(
    space: &Space,
    targets: &Targets,
    held_out: &[HeldOut<'_>],
    misleading: f32,
    random: &mut Random,
) -> Result<FittedReadout> {
    let trials = Trials::new(space, held_out, misleading);
    let mut model = ReadoutModel::new(space, targets, &trials);
    let schedule = Schedule { targets: EPOCHS * trials.each_epoch(), rate: RATE, warm_up: 0.0 };
    training::train(&mut model, &schedule, None, |_| Ok(trials.epoch(random)))?;

    let lean = lean(space, targets);
    let confidence = [false, true].map(|spelling| fit_confidence(&model, lean, spelling));
    Ok(FittedReadout { readout: Readout { confidence, ..model.readout }, prior: model.prior, lean })
}

/// A new word leans towards the mean only as far as most words do. In GloVe only common ones do.
fn lean(space: &Space, targets: &Targets) -> f32 {
    let likeness = |row| cosine(targets.direction(row as u32), space.view().mean());
    let shared = (0..targets.rows()).map(likeness).sum::<f32>() / targets.rows() as f32;
    FULL_LEAN * (shared / SHARED_MEAN).clamp(0.0, 1.0)
}
