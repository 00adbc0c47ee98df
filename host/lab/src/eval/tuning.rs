//! Chooses the methods' settings on the training definitions, as the papers' authors did.

use std::path::Path;

use serde::Serialize;
use wug_core::Setting::{self, *};
use wug_runtime::{Error, Learner, Method, Options, Result, Space, progress, space::Section};

use super::items::{Item, Prepared};
use super::scores::{Measure::Mean, Scores};
use super::{EvalOptions, nonce};

/// The file of the training definitions, within the data folder.
pub const TRAINING_DEFINITIONS: &str = "nonce/n2v.definitional.dataset.train.txt";

/// The values that are tried, one setting after another. The filters' thresholds are not among
/// them, since they define their methods.
const GRID: [(Setting, &[f32]); 8] = [
    (Alpha, &[0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1.0]),
    (Lambda, &[15.0, 30.0, 70.0, 200.0]),
    (Beta, &[300.0, 1000.0, 3000.0]),
    (Negatives, &[3.0, 5.0, 10.0]),
    (Window, &[5.0, 10.0, 15.0, 20.0]),
    (Epochs, &[1.0, 2.0, 5.0]),
    (Sample, &[1e-5, 1e-4, 1e-3]),
    (N2vSample, &[500.0, 1000.0, 10_000.0]),
];

/// The seeds that each trial of a method that draws at random is averaged over.
const SEEDS: usize = 2;

/// One method's settings, where they differ from its paper's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuned {
    /// The method's name.
    pub method: &'static str,
    /// The changes, as the flags of `wug learn`.
    pub flags: String,
    /// The geometric mean rank on the training definitions, with the paper's values.
    pub rank_before: f64,
    /// The same with these.
    pub rank_after: f64,
}

/// A copy of `space` that keeps the settings which rank `definitions` best, and what they are.
///
/// A setting leaves its paper's value only for a gain that is beyond noise.
pub fn tune(space: &Space, definitions: impl AsRef<Path>) -> Result<(Space, Vec<Tuned>)> {
    let items = nonce::read_items(space, definitions.as_ref())?;
    if items.iter().all(|item| space.find(&item.word).is_none()) {
        return Err(Error::content(definitions.as_ref(), "the space has none of its words"));
    }
    tune_on(space, &items, None)
}

pub(crate) fn tune_on(
    space: &Space,
    items: &[Item],
    parent: Option<Space>,
) -> Result<(Space, Vec<Tuned>)> {
    let protocol = EvalOptions { seeds: Some(SEEDS), parent, ..Default::default() };
    let prepared = &mut Prepared::default();
    // A few first places decide an MRR, and one item a median. The logarithm lets every item count.
    let mut log_ranks = |options: Options| -> Result<Scores> {
        let candidate = (&Learner::new(space, options)?).into();
        let mut scores = nonce::rank(&candidate, items, &protocol, prepared)?.scores;
        scores.0.iter_mut().flatten().flatten().for_each(|rank| *rank = rank.ln());
        Ok(scores)
    };
    let typical_rank = |scores: &Scores| scores.value(Mean).exp();

    let is_tunable = |method: &Method| GRID.iter().any(|&(setting, _)| method.uses(setting));
    let methods: Vec<Method> = space.methods().filter(is_tunable).collect();
    let mut records = Vec::new();
    let mut tuned = Vec::new();
    for &method in progress::bar("tuning", methods.len() as u64).wrap_iter(methods.iter()) {
        let mut options = Options::new(method);
        let mut scores = log_ranks(options)?;
        let rank_before = typical_rank(&scores);
        let mut flags = Vec::new();

        for (setting, values) in GRID.into_iter().filter(|&(setting, _)| method.uses(setting)) {
            let mut trials = Vec::new();
            for &value in values {
                let mut changed = options;
                changed.set(setting, value);
                if changed != options {
                    trials.push((value, changed, log_ranks(changed)?));
                }
            }
            trials.sort_by(|a, b| typical_rank(&a.2).total_cmp(&typical_rank(&b.2)));
            let (value, best, its_scores) = trials.swap_remove(0);
            if its_scores.minus(&scores, Mean).is_some_and(|change| change.interval[1] < 0.0) {
                (options, scores) = (best, its_scores);
                records.extend(setting.record(method, value));
                flags.push(format!("--{} {value}", setting.name()));
            }
        }

        if !flags.is_empty() {
            let rank_after = typical_rank(&scores);
            let flags = flags.join(" ");
            tuned.push(Tuned { method: method.name(), flags, rank_before, rank_after });
        }
    }
    Ok((space.with_sections(vec![Section::bytes(Setting::TUNED, records)])?, tuned))
}
