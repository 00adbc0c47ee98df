//! The width, length and learning rate that suit a corpus.

use crate::fit::options::FitOptions;
use crate::fit::training::Schedule;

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

pub(super) struct Plan {
    pub units: usize,
    pub batch: usize,
    pub schedule: Schedule,
}

impl Plan {
    /// Fills in what `options` leave open, for a corpus that gives so many targets `each_epoch`.
    pub fn new(options: &FitOptions, units: Option<usize>, each_epoch: u64) -> Self {
        let targets =
            options.targets(each_epoch).unwrap_or((EPOCHS * each_epoch).min(MOST_TARGETS));
        let suited =
            (each_epoch.min(targets).isqrt() as usize / 10).clamp(FEWEST_UNITS, MOST_UNITS);
        let units = units.or(options.units).unwrap_or(suited.next_multiple_of(16));

        let caution = (each_epoch as f32 / AMPLE_TARGETS).sqrt().min(1.0);
        let rate = options.alpha.unwrap_or(caution * RATE * (RATE_UNITS / units as f32).sqrt());
        Self {
            units,
            batch: options.batch.unwrap_or(if targets < 1_000_000 { 256 } else { 768 }),
            schedule: Schedule { targets, rate, warm_up: WARM_UP },
        }
    }
}
