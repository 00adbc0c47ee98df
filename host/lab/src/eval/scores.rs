//! Each item's score, and what can be said from them: estimates, intervals and paired differences.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use wug_core::Random;
use wug_runtime::Learner;

use self::Measure::*;
use super::statistics::{deviation, mean, quantile};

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
    pub(crate) fn name(self) -> &'static str {
        match self {
            MedianRank => "median rank",
            Mrr => "MRR",
            Spearman => "Spearman",
            Mean => "mean",
        }
    }

    /// The decimals that are worth showing.
    pub(crate) fn decimals(self) -> usize {
        if self == MedianRank { 0 } else { 4 }
    }

    pub(super) fn shown(self, value: f64, interval: [f64; 2], deviation: Option<f64>) -> String {
        format!("{} {}", self.name(), shown(value, interval, deviation, self.decimals()))
    }

    /// Whether an interval of differences lies wholly on the better side of zero, or wholly on the
    /// worse. `None` if it holds zero.
    pub(crate) fn is_gain(self, [low, high]: [f64; 2]) -> Option<bool> {
        (low > 0.0 || high < 0.0).then_some((low > 0.0) != (self == MedianRank))
    }

    /// The part that an item with this score plays in [`Measure::summary`].
    fn term(self, score: f64) -> f64 {
        if self == Mrr { score.recip() } else { score }
    }

    fn summary(self, terms: &mut [f64]) -> f64 {
        if self == MedianRank { quantile(terms, 0.5) } else { mean(terms) }
    }
}

pub(super) fn shown(value: f64, [low, high]: [f64; 2], sd: Option<f64>, decimals: usize) -> String {
    let deviation = sd.map(|deviation| format!(" ± {deviation:.decimals$}")).unwrap_or_default();
    format!("{value:.decimals$}{deviation} (95%: {low:.decimals$} to {high:.decimals$})")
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

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = self.better.map_or("within noise", |is| if is { "better" } else { "worse" });
        let difference = self.measure.shown(self.difference, self.interval, None);
        write!(f, "  minus {}: {difference}, {verdict}", self.method)
    }
}

/// A measured figure.
pub(crate) struct Estimate {
    pub value: f64,
    pub interval: [f64; 2],
    /// Over shuffles or trials.
    pub deviation: Option<f64>,
}

/// For each run (a shuffle or a trial), each item's rank or correlation, unless it was skipped.
pub(crate) struct Scores(pub Vec<Vec<Option<f64>>>);

impl Scores {
    pub fn len(&self) -> usize {
        self.0.first().map_or(0, Vec::len)
    }

    pub fn is_scored(&self, item: usize) -> bool {
        self.0.iter().any(|run| run[item].is_some())
    }

    /// Those that were scored.
    pub fn items(&self) -> usize {
        (0..self.len()).filter(|&item| self.is_scored(item)).count()
    }

    pub fn skipped(&self) -> usize {
        self.len() - self.items()
    }

    /// The scores of the items that are `wanted`. The others count as skipped.
    pub fn only(&self, wanted: &[bool]) -> Self {
        let keep = |(score, &wanted): (&Option<f64>, &bool)| score.filter(|_| wanted);
        Self(self.0.iter().map(|run| run.iter().zip(wanted).map(keep).collect()).collect())
    }

    /// The mean over runs of the measure. Not a number if no item was scored.
    pub fn value(&self, measure: Measure) -> f64 {
        mean(&self.by_run(measure))
    }

    fn by_run(&self, measure: Measure) -> Vec<f64> {
        let terms = |run: &Vec<_>| run.iter().flatten().map(|&it| measure.term(it)).collect_vec();
        let scored = self.0.iter().map(terms).filter(|terms| !terms.is_empty());
        scored.map(|mut terms| measure.summary(&mut terms)).collect()
    }

    pub fn estimate(&self, measure: Measure) -> Estimate {
        let by_run = self.by_run(measure);
        let interval = contrast(measure, &[(1.0, self)]).map_or([f64::NAN; 2], |own| own.interval);
        // A few pairs' influences can add up to more than a correlation can be.
        let limit = if measure == Spearman { 1.0 } else { f64::INFINITY };
        let interval = interval.map(|end| end.clamp(-limit, limit));
        Estimate { value: mean(&by_run), interval, deviation: deviation(&by_run) }
    }

    pub fn minus(&self, other: &Self, measure: Measure) -> Option<Estimate> {
        contrast(measure, &[(1.0, self), (-1.0, other)])
    }

    pub fn versus(&self, measure: Measure, other: (&Learner, &Self)) -> Option<Comparison> {
        let Estimate { value: difference, interval, .. } = self.minus(other.1, measure)?;
        let method = other.0.options().method.name();
        let better = measure.is_gain(interval);
        Some(Comparison { method, measure, difference, interval, better })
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
    for (weight, Scores(runs)) in parts {
        let terms = |item: usize| runs.iter().filter_map(move |run| Some(measure.term(run[item]?)));
        let over_runs = |&item: &usize| mean(&terms(item).collect_vec());
        if measure == MedianRank {
            for run in runs {
                let ranks = items.iter().map(|item| run[*item].unwrap_or_else(|| over_runs(item)));
                columns.push((weight / runs.len() as f64, ranks.collect_vec()));
            }
        } else {
            // A mean of means needs only each item's mean over the runs.
            columns.push((*weight, items.iter().map(over_runs).collect_vec()));
        }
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

/// The share of `outcomes` that are true, and its interval.
pub(super) fn proportion(outcomes: impl Iterator<Item = bool>) -> (f64, [f64; 2]) {
    let run = outcomes.map(|outcome| Some(f64::from(outcome))).collect();
    let Estimate { value, interval, .. } = Scores(vec![run]).estimate(Mean);
    (value, interval)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(scores: impl IntoIterator<Item = f64>) -> Vec<Option<f64>> {
        scores.into_iter().map(Some).collect()
    }

    #[test]
    fn the_interval_of_a_mean_is_two_standard_errors_wide_on_each_side() {
        let scores = Scores(vec![run((0..400).map(|item| f64::from(item % 2)))]);
        let Estimate { value, interval: [low, high], deviation } = scores.estimate(Spearman);
        assert_eq!((value, deviation), (0.5, None));
        assert!((low - 0.451).abs() < 0.008 && (high - 0.549).abs() < 0.008, "{low} {high}");
    }

    #[test]
    fn runs_give_a_mean_and_a_deviation_and_skipped_items_do_not_count() {
        let scores = Scores(vec![
            vec![Some(1.0), None, Some(2.0), Some(4.0)],
            vec![Some(4.0), None, Some(4.0), Some(4.0)],
        ]);
        let rank = scores.estimate(MedianRank);
        assert_eq!((rank.value, rank.deviation), (3.0, Some(2f64.sqrt())));
        assert_eq!([scores.items(), scores.skipped()], [3, 1]);
        assert!((scores.estimate(Mrr).value - 2.5 / 6.0).abs() < 1e-12);
    }

    #[test]
    fn pairing_finds_a_small_steady_gain_and_no_gain_in_a_tie() {
        let ranks = |shift: f64| run((1..200).map(|item| f64::from(item * 50) + shift));
        let better = Scores(vec![ranks(0.0)]);
        let worse = Scores(vec![ranks(1.0)]);
        let shuffled = Scores(vec![ranks(0.0); 10]);
        for measure in [MedianRank, Mrr] {
            let gain = |a: &Scores, b| measure.is_gain(a.minus(b, measure).unwrap().interval);
            assert_eq!(gain(&better, &worse), Some(true));
            assert_eq!(gain(&worse, &better), Some(false));
            assert_eq!(gain(&better, &shuffled), None);
        }
    }
}
