//! The definitional nonce task, and natural sentences in the same format.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use wug_core::cosine;
use wug_runtime::{Error, Method, Result, Space, text};

use super::items::{self, Item, Prepared, Run};
use super::lines::{SLOT, heads_sentences, read_rows, wrong_fields};
use super::ranking::{gold_ranks, ranking_space};
use super::scores::{Comparison, Coverage, Measure, Scores};
use super::subsets::Subset;
use super::{Candidate, EvalOptions, subsets};

/// How near learned vectors came to the true ones.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NonceScore {
    /// The items that were ranked.
    pub items: usize,
    /// The items with no true vector, or with no context that the method can use.
    pub skipped: usize,
    /// Those of them whose word the space lacks.
    pub absent: usize,
    /// The median rank of the true vector. Over several shuffles or seeds, its mean.
    pub median_rank: f64,
    /// Its interval.
    pub median_rank_interval: [f64; 2],
    /// Its standard deviation over those, if there were several.
    pub median_rank_deviation: Option<f64>,
    /// The mean reciprocal rank. Over several shuffles or seeds, its mean.
    pub mrr: f64,
    /// Its interval.
    pub mrr_interval: [f64; 2],
    /// Its standard deviation over those, if there were several.
    pub mrr_deviation: Option<f64>,
    /// The comparisons with another method, if one was asked for.
    pub versus: Vec<Comparison>,
    /// Parts of the file that may flatter the method, and the method under its other setting.
    pub apart: Vec<RanksApart>,
    /// Each ranked item, in the order of learning: the file's, or the first shuffle's.
    pub ranks: Vec<Rank>,
}

/// The score of some of the items, or of the method with one setting changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RanksApart {
    /// Which items, and which setting.
    pub name: String,
    /// The items that were ranked.
    pub items: usize,
    /// The median rank of the true vector.
    pub median_rank: f64,
    /// The mean reciprocal rank.
    pub mrr: f64,
}

/// One item's result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rank {
    /// The word.
    pub word: String,
    /// Its true vector's place among the learned vector's neighbours, from one. Ties count against.
    pub rank: u32,
}

/// The ranks of each run.
pub(crate) struct Ranks {
    pub scores: Scores,
    /// The items that have no true vector.
    pub absent: usize,
    /// Each run's items with their ranks, in the order of learning.
    pub turns: Vec<Vec<(usize, u32)>>,
}

/// Reads lines of a word, a tab, and sentences separated by `@@`. `#` starts a comment line.
pub(crate) fn read_items(space: &Space, path: &Path) -> Result<Vec<Item>> {
    read_rows(path, "items", heads_sentences, |fields| match fields {
        [word, _] if word.contains(SLOT) => Err("the word must come first".into()),
        [word, sentences] => {
            let word = text::checked_word(word, space.view().casing());
            let word = word.map_err(|cause| cause.to_string())?;
            Item::new(space, &word, word.clone(), sentences)
        }
        found => Err(wrong_fields("a word, a tab and a sentence", found)),
    })
}

/// Learns `items` and ranks their true vectors.
pub(crate) fn rank(
    candidate: &Candidate,
    items: &mut [Item],
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Ranks> {
    let judge = ranking_space(candidate.space(), options.parent.as_ref())?;
    let golds: Vec<Option<u32>> = items.iter().map(|item| judge.find(&item.word)).collect();
    for (item, _) in items.iter_mut().zip(&golds).filter(|(_, gold)| gold.is_none()) {
        item.passages.clear();
    }
    let runs = items::learn(candidate, items, options, prepared)?;
    let gold = |item: usize| golds[item].unwrap_or_default();
    let queries = runs.iter().flatten().map(|(item, vector)| (&vector[..], gold(*item)));
    let mut ranks = gold_ranks(&judge, &queries.collect::<Vec<_>>())?.into_iter();

    let mut turns = Vec::new();
    let mut scores = Scores { runs: Vec::new() };
    for run in &runs {
        let mut ranked: Vec<(usize, u32)> =
            run.iter().map(|(item, _)| *item).zip(&mut ranks).collect();
        if options.shuffles.is_some() {
            ranked.par_iter_mut().enumerate().for_each(|(turn, (item, rank))| {
                *rank += nearer_words(run, turn, items, &judge.row_vector(gold(*item)));
            });
        }
        let mut by_item = vec![None; items.len()];
        ranked.iter().for_each(|&(item, rank)| by_item[item] = Some(rank.into()));
        scores.runs.push(by_item);
        turns.push(ranked);
    }
    let absent = golds.iter().filter(|gold| gold.is_none()).count();
    Ok(Ranks { scores, absent, turns })
}

/// The other words learned before this turn that are at least as near to its vector as `gold` is.
fn nearer_words(run: &Run, turn: usize, items: &[Item], gold: &[f32]) -> u32 {
    let (item, vector) = &run[turn];
    let bar = cosine(vector, gold);
    let earlier = run[..turn].iter().filter(|(other, _)| items[*other].word != items[*item].word);
    earlier.map(|(_, other)| u32::from(cosine(vector, other) >= bar)).sum()
}

/// Learns each word of a nonce file afresh, and ranks its true vector.
///
/// With shuffles, the words learned before it are context and neighbours too.
pub fn nonce(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
    options: &EvalOptions,
) -> Result<NonceScore> {
    let candidate = &options.checked(method)?;
    let mut items = read_items(candidate.space(), path.as_ref())?;
    let prepared = &mut Prepared::default();
    let Ranks { scores, absent, turns } = rank(candidate, &mut items, options, prepared)?;
    let Coverage { items: ranked, skipped } = scores.coverage();
    if ranked == 0 {
        let cause = format!(
            "none of its {skipped} items has both a word and a context that the space knows"
        );
        return Err(Error::content(path.as_ref(), cause));
    }
    let apart = score_apart(candidate, &mut items, &scores, options, prepared)?;

    let measures = [Measure::MedianRank, Measure::Mrr];
    let mut versus = Vec::new();
    if let Some(other) = &options.versus {
        let theirs = rank(&other.into(), &mut items, options, prepared)?.scores;
        let compare = |measure| Comparison::new(measure, &scores, other, &theirs);
        versus.extend(measures.into_iter().filter_map(compare));
    }

    let [median, mrr] = measures.map(|measure| scores.estimate(measure));
    let named = |&(item, rank): &(usize, u32)| Rank { word: items[item].word.clone(), rank };
    Ok(NonceScore {
        items: ranked,
        skipped,
        absent,
        median_rank: median.value,
        median_rank_interval: median.interval,
        median_rank_deviation: median.deviation,
        mrr: mrr.value,
        mrr_interval: mrr.interval,
        mrr_deviation: mrr.deviation,
        versus,
        apart,
        ranks: turns[0].iter().map(named).collect(),
    })
}

/// What has to be known beside `scores` to judge them fairly.
fn score_apart(
    candidate: &Candidate,
    items: &mut [Item],
    scores: &Scores,
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Vec<RanksApart>> {
    let learner = &candidate.learner;
    let settings = learner.options();
    let mut parts = Vec::new();
    if settings.method == Method::Wug && settings.spelling {
        let unspelled = learner.adjusted(|options| options.spelling = false);
        let context = rank(&(&unspelled).into(), items, options, prepared)?.scores;
        for Subset { name, holds } in subsets::by_inflection(learner.space(), items) {
            parts.push((name.into(), scores.only(&holds)));
            parts.push((format!("{name}, context only"), context.only(&holds)));
        }
    }
    // `wug` always centres its rows, so the method that it is most often set beside gets to as well.
    if settings.method == Method::ALaCarte && !settings.center {
        let centred = learner.adjusted(|options| options.center = true);
        parts.push(("centred".into(), rank(&(&centred).into(), items, options, prepared)?.scores));
    }

    let mut others = Vec::new();
    if !options.corpus.is_empty() {
        others.extend(subsets::by_overlap(&options.corpus, items)?);
    }
    others.extend(subsets::by_frequency(learner.space(), items));
    parts.extend(others.iter().map(|subset| (subset.name.into(), scores.only(&subset.holds))));

    let summary = |(name, scores): (String, Scores)| RanksApart {
        name,
        items: scores.coverage().items,
        median_rank: scores.value(Measure::MedianRank),
        mrr: scores.value(Measure::Mrr),
    };
    Ok(parts.into_iter().map(summary).filter(|part| part.items > 0).collect())
}
