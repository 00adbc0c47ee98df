//! Cosines against people's ratings: of made-up words, the chimeras, and of pairs, as in MEN.

use std::{fmt, path::Path};

use itertools::Itertools;
use serde::Serialize;
use wug_core::cosine;
use wug_runtime::{Error, Learner, Result, Space, files, require};

use super::items::{self, Item, Prepared, Run};
use super::lines::{Parsed, is_column_name, read_rows, unless_empty, wrong_fields};
use super::ranking::ranking_space;
use super::scores::{Comparison, Estimate, Measure::Spearman, Scores};
use super::statistics::{spearman, spearman_by_pair};
use super::{Candidate, EvalOptions};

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
        let Estimate { value: spearman, interval, deviation } = scores.estimate(Spearman);
        let versus = Vec::from_iter(other.and_then(|other| scores.versus(Spearman, other)));
        let [items, skipped] = [scores.items(), scores.skipped()];
        Self { items, skipped, spearman, interval, deviation, versus }
    }

    /// The correlation, and below it any comparison.
    pub(super) fn lines(&self) -> String {
        let own = Spearman.shown(self.spearman, self.interval, self.deviation);
        self.versus.iter().fold(own, |lines, versus| format!("{lines}\n{versus}"))
    }
}

impl fmt::Display for Correlation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{} items, {} skipped", self.lines(), self.items, self.skipped)
    }
}

fn rating(text: &str) -> Parsed<f64> {
    let rating = text.replace(',', ".").parse().ok().filter(|rating: &f64| rating.is_finite());
    Ok(rating.ok_or_else(|| format!("the rating \"{text}\" is not a number"))?)
}

/// Reads lines of an id, sentences separated by `@@`, probes and ratings, with tabs between.
pub(crate) fn read_chimeras(space: &Space, paths: &[impl AsRef<Path>]) -> Result<Vec<Item>> {
    let is_header = |fields: &[&str]| matches!(fields, [_, _, _, name] if is_column_name(name));
    let chimera = |fields: &[&str]| {
        let [id, sentences, probes, ratings] = *fields else {
            return wrong_fields("an id, sentences, probes and ratings", fields);
        };
        let [probes, ratings] = [probes, ratings].map(|list| list.split(',').map(str::trim));
        let (words, numbers) = (probes.clone().count(), ratings.clone().count());
        if words != numbers {
            let cure = "separate both with commas, and write decimals with a point";
            return Err(format!("there are {words} probes but {numbers} ratings: {cure}").into());
        }
        let ratings: Vec<f64> = ratings.map(rating).try_collect()?;
        let probes = probes.map(String::from).zip(ratings).collect();
        Ok(Item { name: id.into(), probes, ..Item::parse(space, "", sentences)? })
    };
    let read = paths.iter().map(|path| read_rows(path.as_ref(), "items", is_header, chimera));
    read.flatten_ok().collect()
}

/// Each chimera's correlation, without the probes that the space lacks.
pub(crate) fn score_chimeras(
    candidate: &Candidate,
    items: &[Item],
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Scores> {
    let judge = ranking_space(candidate.space(), options.parent.as_ref())?;
    let correlate = |run: Run| {
        let mut by_item = vec![None; items.len()];
        for (item, vector) in run {
            let compared = |(probe, rating): &(String, f64)| {
                Some((f64::from(cosine(&vector, &judge.vector(probe)?)), *rating))
            };
            let (cosines, ratings): (Vec<_>, Vec<_>) =
                items[item].probes.iter().filter_map(compared).unzip();
            by_item[item] = spearman(&cosines, &ratings);
        }
        by_item
    };
    let runs = items::learn(candidate, items, options, prepared)?;
    Ok(Scores(runs.into_iter().map(correlate).collect()))
}

/// Learns each chimera of the files, and averages the items' correlations.
///
/// An item is skipped if its known probes leave the correlation undefined.
pub fn chimera(
    method: impl Into<Candidate>,
    paths: &[impl AsRef<Path>],
    options: &EvalOptions,
) -> Result<Correlation> {
    let candidate = options.checked(method)?;
    require!(!paths.is_empty(), BadOption, "give at least one file");
    let items = read_chimeras(candidate.space(), paths)?;
    let prepared = &mut Prepared::default();
    let mut score = |candidate| score_chimeras(&candidate, &items, options, prepared);
    let scores = score(candidate)?;
    if scores.items() == 0 {
        let lack = "has a context and two probes that the space knows";
        let cause = format!("none of its {} items {lack}", items.len());
        return Err(Error::content(paths[0].as_ref(), cause));
    }
    let other = options.versus.as_ref();
    let theirs = other.map(|other| score(other.into())).transpose()?;
    Ok(Correlation::new(&scores, other.zip(theirs.as_ref())))
}

pub(crate) struct RatedPair {
    pub words: [String; 2],
    pub rating: f64,
}

/// Reads lines of two words and a rating, separated by white space, commas or semicolons.
pub(crate) fn read_pairs(path: &Path) -> Result<Vec<RatedPair>> {
    let mut pairs = Vec::new();
    let mut is_first = true;
    files::for_each_line(path, |line| {
        if line.starts_with('#') || line.chars().all(|c| ",;\"".contains(c)) {
            return Ok(());
        }
        // The first separator that gives three fields, so that a decimal comma is left whole.
        let split = |separator| {
            let fields = line.split(separator).map(|field| field.trim().trim_matches('"'));
            fields.filter(|field| !field.is_empty()).collect_tuple()
        };
        let fields = ['\t', ';', ' ', ','].into_iter().find_map(split);
        let (first, second, text) = fields.ok_or("expected two words and a rating")?;
        if !(std::mem::take(&mut is_first) && is_column_name(text)) {
            let rating = rating(text).map_err(|cause| cause.to_string())?;
            pairs.push(RatedPair { words: [first.into(), second.into()], rating });
        }
        Ok(())
    })?;
    unless_empty(pairs, path, "the file has no pairs")
}

/// Each pair's score in `space`.
pub(crate) fn score_pairs(space: &Space, pairs: &[RatedPair]) -> Scores {
    let compare = |RatedPair { words: [first, second], rating }: &RatedPair| {
        Some((f64::from(cosine(&space.vector(first)?, &space.vector(second)?)), *rating))
    };
    Scores(vec![spearman_by_pair(&pairs.iter().map(compare).collect_vec())])
}

/// Scores the space's own vectors on a file of rated pairs. A pair with an unknown word is skipped.
pub fn men(space: &Space, path: impl AsRef<Path>) -> Result<Correlation> {
    let scores = score_pairs(space, &read_pairs(path.as_ref())?);
    if scores.items() == 0 {
        let total = scores.len();
        let cause = format!("the space knows too few of its {total} pairs for a correlation");
        return Err(Error::content(path.as_ref(), cause));
    }
    Ok(Correlation::new(&scores, None))
}
