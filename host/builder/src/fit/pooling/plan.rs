//! The width, length and learning rate that suit a corpus.

use crate::fit::encoder::Settings;
use crate::fit::training::Schedule;

pub(super) const WARM_UP: f32 = 0.04;

/// Unless asked otherwise: the epochs, and the most examples that they make.
const EPOCHS: u64 = 3;
const MOST_EXAMPLES: u64 = 12_000_000;

const FEWEST_UNITS: usize = 32;
const MOST_UNITS: usize = 384;

/// The highest learning rate from random weights, and from a parent's.
const RATE: f32 = 0.005;
const TUNING_RATE: f32 = 0.0015;

/// With fewer examples in an epoch the rate is lower, so that the network stays near its start.
const AMPLE_EXAMPLES: f32 = 100_000.0;

pub(super) struct Plan {
    pub units: usize,
    pub batch: usize,
    pub schedule: Schedule,
}

impl Plan {
    /// Fills in what `settings` leave open, for a corpus that gives so many examples `each_epoch`.
    /// A network `is_tuned` if it starts from trained weights.
    pub fn new(settings: &Settings<'_>, each_epoch: u64, is_tuned: bool) -> Self {
        let examples = match settings.length {
            Some(length) => length.targets(each_epoch),
            None => (EPOCHS * each_epoch).min(MOST_EXAMPLES),
        };
        let distinct = each_epoch.min(examples);
        let units = (distinct.isqrt() as usize / 8).clamp(FEWEST_UNITS, MOST_UNITS);
        let batch = if examples < 1_000_000 { 256 } else { 1024 };

        let caution = (each_epoch as f32 / AMPLE_EXAMPLES).sqrt().min(1.0);
        let rate = settings.rate.unwrap_or(caution * if is_tuned { TUNING_RATE } else { RATE });
        Self {
            units: settings.units.unwrap_or(units.next_multiple_of(16)),
            batch: settings.batch.unwrap_or(batch),
            schedule: Schedule { targets: examples, rate, warm_up: WARM_UP },
        }
    }
}
