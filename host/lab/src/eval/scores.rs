//! Each item's score, and what can be said from them: estimates, intervals and paired differences.

use serde::Serialize;
use wug_core::Random;
use wug_runtime::Learner;

use super::statistics::{deviation, mean, median, quantile};

const RESAMPLES: usize = 1000;

/// What a benchmark reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The median rank of the true vector. Lower is better.
    MedianRank,
    /// The mean reciprocal rank of the true vector.
    Mrr,
    /// Spearman's correlation with people's ratings.
    Spearman,
    /// The mean of any other score, such as the share of right answers.
    Mean,
}

impl Measure {
    /// Its name in prose.
    pub fn name(self) -> &'static str {
        match self {
            Self::MedianRank => "median rank",
            Self::Mrr => "MRR",
            Self::Spearman => "Spearman",
            Self::Mean => "mean",
        }
    }

    /// The decimals that are worth showing.
    pub fn decimals(self) -> usize {
        if self == Self::MedianRank { 0 } else { 4 }
    }

    /// Whether an interval of differences lies wholly on the better side of zero, or wholly on the
    /// worse. `None` if it holds zero.
    pub(crate) fn is_gain(self, [low, high]: [f64; 2]) -> Option<bool> {
        (low > 0.0 || high < 0.0).then_some((low > 0.0) != (self == Self::MedianRank))
    }

    /// The part that an item with this score plays in [`Measure::summary`].
    fn term(self, score: f64) -> f64 {
        if self == Self::Mrr { score.recip() } else { score }
    }

    fn summary(self, terms: &mut [f64]) -> f64 {
        if self == Self::MedianRank { median(terms) } else { mean(terms) }
    }
}

/// How well cosines agree with people's ratings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Correlation {
    /// The items that were scored.
    pub items: usize,
    /// The items that were left out.
    pub skipped: usize,
    /// Spearman's correlation. Over several shuffles or trials, its mean.
    pub spearman: f64,
    /// Its interval.
    pub interval: [f64; 2],
    /// Its standard deviation over shuffles or trials, if there were several.
    pub deviation: Option<f64>,
    /// The comparison with another method, if one was asked for.
    pub versus: Vec<Comparison>,
}

impl Correlation {
    pub(super) fn new(scores: &Scores, other: Option<(&Learner, &Scores)>) -> Self {
        let Estimate { value, interval, deviation } = scores.estimate(Measure::Spearman);
        let versus = other
            .and_then(|(other, theirs)| Comparison::new(Measure::Spearman, scores, other, theirs));
        let Coverage { items, skipped } = scores.coverage();
        Self {
            items,
            skipped,
            spearman: value,
            interval,
            deviation,
            versus: Vec::from_iter(versus),
        }
    }
}

/// A paired comparison with another method, on the items that both scored.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The other method's name.
    pub method: &'static str,
    /// What is compared.
    pub measure: Measure,
    /// This method's score minus the other's.
    pub difference: f64,
    /// The interval of the difference.
    pub interval: [f64; 2],
    /// Whether this method is the better, or `None` if the difference is within noise.
    pub better: Option<bool>,
}

impl Comparison {
    pub(super) fn new(
        measure: Measure,
        ours: &Scores,
        other: &Learner,
        theirs: &Scores,
    ) -> Option<Self> {
        let Estimate { value, interval, .. } = contrast(measure, &[(1.0, ours), (-1.0, theirs)])?;
        let method = other.options().method.name();
        let better = measure.is_gain(interval);
        Some(Self { method, measure, difference: value, interval, better })
    }
}

/// A measured figure.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Estimate {
    pub value: f64,
    pub interval: [f64; 2],
    /// Over shuffles or trials.
    pub deviation: Option<f64>,
}

/// How many items were scored, and how many were left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coverage {
    pub items: usize,
    pub skipped: usize,
}

/// For each run (a shuffle or a trial), each item's rank or correlation, unless it was skipped.
#[derive(Clone, Debug)]
pub(crate) struct Scores {
    pub runs: Vec<Vec<Option<f64>>>,
}

impl Scores {
    pub fn len(&self) -> usize {
        self.runs.first().map_or(0, Vec::len)
    }

    pub fn is_scored(&self, item: usize) -> bool {
        self.runs.iter().any(|run| run[item].is_some())
    }

    pub fn coverage(&self) -> Coverage {
        let items = (0..self.len()).filter(|&item| self.is_scored(item)).count();
        Coverage { items, skipped: self.len() - items }
    }

    /// The scores of the items that are `wanted`. The others count as skipped.
    pub fn only(&self, wanted: &[bool]) -> Self {
        let keep = |(score, &wanted): (&Option<f64>, &bool)| score.filter(|_| wanted);
        let of_run = |run: &Vec<_>| run.iter().zip(wanted).map(keep).collect();
        Self { runs: self.runs.iter().map(of_run).collect() }
    }

    pub fn map(mut self, change: fn(f64) -> f64) -> Self {
        self.runs.iter_mut().flatten().for_each(|score| *score = score.map(change));
        self
    }

    /// The mean over runs of the measure. Not a number if no item was scored.
    pub fn value(&self, measure: Measure) -> f64 {
        mean(&self.by_run(measure))
    }

    fn by_run(&self, measure: Measure) -> Vec<f64> {
        let summarise = |run: &Vec<Option<f64>>| {
            let mut terms: Vec<f64> =
                run.iter().flatten().map(|&score| measure.term(score)).collect();
            (!terms.is_empty()).then(|| measure.summary(&mut terms))
        };
        self.runs.iter().filter_map(summarise).collect()
    }

    pub fn estimate(&self, measure: Measure) -> Estimate {
        let by_run = self.by_run(measure);
        let interval = contrast(measure, &[(1.0, self)]).map_or([f64::NAN; 2], |own| own.interval);
        // A few pairs' influences can add up to more than a correlation can be.
        let limit = if measure == Measure::Spearman { 1.0 } else { f64::INFINITY };
        let interval = interval.map(|end| end.clamp(-limit, limit));
        Estimate { value: mean(&by_run), interval, deviation: deviation(&by_run) }
    }

    /// The terms of `items` in each run. A mean of means needs only each item's mean over the runs.
    fn terms(&self, measure: Measure, items: &[usize]) -> Vec<Vec<f64>> {
        let over_runs = |&item: &usize| {
            let terms =
                self.runs.iter().filter_map(|run| run[item]).map(|score| measure.term(score));
            mean(&terms.collect::<Vec<_>>())
        };
        let in_run = |run: &Vec<Option<f64>>| {
            items.iter().map(|item| run[*item].unwrap_or_else(|| over_runs(item))).collect()
        };
        match measure {
            Measure::MedianRank => self.runs.iter().map(in_run).collect(),
            _ => vec![items.iter().map(over_runs).collect()],
        }
    }
}

/// A weighted sum of several methods' measures, on the items that all of them scored, if any.
///
/// Each resample takes the same items from every method, which is what makes a difference paired.
pub(crate) fn contrast(measure: Measure, parts: &[(f64, &Scores)]) -> Option<Estimate> {
    let shared = |&item: &usize| parts.iter().all(|(_, scores)| scores.is_scored(item));
    let items: Vec<usize> = (0..parts.first()?.1.len()).filter(shared).collect();
    if items.is_empty() {
        return None;
    }
    let mut columns = Vec::new();
    for (weight, scores) in parts {
        let runs = scores.terms(measure, &items);
        let share = weight / runs.len() as f64;
        columns.extend(runs.into_iter().map(|terms| (share, terms)));
    }
    let mut drawn = vec![0.0; items.len()];
    let mut total = |picks: &[usize]| -> f64 {
        let weigh = |(share, terms): &(f64, Vec<f64>)| {
            drawn.iter_mut().zip(picks).for_each(|(term, &pick)| *term = terms[pick]);
            share * measure.summary(&mut drawn)
        };
        // Shares of a tenth do not cancel exactly, and a tie must not pass for a difference.
        (columns.iter().map(weigh).sum::<f64>() * 1e9).round() / 1e9 + 0.0
    };
    let mut picks = Vec::from_iter(0..items.len());
    let mut random = Random::new(0);
    let value = total(&picks);
    let resample = |_| {
        picks.fill_with(|| random.below(items.len() as u32) as usize);
        total(&picks)
    };
    let mut totals: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    let interval = [0.025, 0.975].map(|share| quantile(&mut totals, share));
    Some(Estimate { value, interval, deviation: None })
}

/// The share of `outcomes` that are true.
pub(super) fn share(outcomes: impl Iterator<Item = bool>) -> Estimate {
    let run = outcomes.map(|outcome| Some(f64::from(outcome))).collect();
    Scores { runs: vec![run] }.estimate(Measure::Mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(scores: impl IntoIterator<Item = f64>) -> Vec<Option<f64>> {
        scores.into_iter().map(Some).collect()
    }

    #[test]
    fn the_interval_of_a_mean_is_two_standard_errors_wide_on_each_side() {
        let scores = Scores { runs: vec![run((0..400).map(|item| f64::from(item % 2)))] };
        let Estimate { value, interval: [low, high], deviation } =
            scores.estimate(Measure::Spearman);
        assert_eq!((value, deviation), (0.5, None));
        assert!((low - 0.451).abs() < 0.008 && (high - 0.549).abs() < 0.008, "{low} {high}");
    }

    #[test]
    fn runs_give_a_mean_and_a_deviation_and_skipped_items_do_not_count() {
        let scores = Scores {
            runs: vec![
                vec![Some(1.0), None, Some(2.0), Some(4.0)],
                vec![Some(4.0), None, Some(4.0), Some(4.0)],
            ],
        };
        let rank = scores.estimate(Measure::MedianRank);
        assert_eq!(
            (rank.value, rank.deviation, scores.coverage()),
            (3.0, Some(2f64.sqrt()), Coverage { items: 3, skipped: 1 })
        );
        assert!((scores.estimate(Measure::Mrr).value - 2.5 / 6.0).abs() < 1e-12);
    }

    #[test]
    fn pairing_finds_a_small_steady_gain_and_no_gain_in_a_tie() {
        let ranks = |shift: f64| run((1..200).map(|item| f64::from(item * 50) + shift));
        let better = Scores { runs: vec![ranks(0.0)] };
        let worse = Scores { runs: vec![ranks(1.0)] };
        let shuffled = Scores { runs: vec![ranks(0.0); 10] };
        for measure in [Measure::MedianRank, Measure::Mrr] {
            let gain =
                |a, b| measure.is_gain(contrast(measure, &[(1.0, a), (-1.0, b)]).unwrap().interval);
            assert_eq!(gain(&better, &worse), Some(true));
            assert_eq!(gain(&worse, &better), Some(false));
            assert_eq!(gain(&better, &shuffled), None);
        }
    }
}
