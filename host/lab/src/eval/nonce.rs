//! The definitional nonce task, and natural sentences in the same format.

use std::{fmt, path::Path};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use wug_core::cosine;
use wug_runtime::{Error, Method, Options, Result, Space, text};

use super::items::{self, Item, Prepared, Run};
use super::lines::{SLOT, heads_sentences, read_rows, wrong_fields};
use super::ranking::{gold_ranks, ranking_space};
use super::scores::{Comparison, Measure::*, Scores};
use super::subsets::{self, Subset};
use super::{Candidate, EvalOptions};

/// How near learned vectors came to the true ones.
#[derive(Clone, Debug, Serialize)]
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
    apart: Vec<Apart>,
    /// In the order of learning: the file's, or the first shuffle's.
    ranks: Vec<Rank>,
}

/// The score of items that may flatter the method, or of the method with one setting changed.
#[derive(Clone, Debug, Serialize)]
struct Apart {
    name: String,
    items: usize,
    median_rank: f64,
    mrr: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Rank {
    word: String,
    rank: u32,
}

impl fmt::Display for NonceScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { items, skipped, absent, median_rank: rank, .. } = *self;
        let rank = MedianRank.shown(rank, self.median_rank_interval, self.median_rank_deviation);
        writeln!(f, "{rank}\n{}", Mrr.shown(self.mrr, self.mrr_interval, self.mrr_deviation))?;
        self.versus.iter().try_for_each(|comparison| writeln!(f, "{comparison}"))?;
        writeln!(f, "{items} items, {skipped} skipped")?;
        if absent > 0 {
            let lacked = format!("{absent} of the {} words", items + skipped);
            writeln!(f, "The space lacks {lacked}, and only the rest are scored.")?;
        }
        self.apart.iter().try_for_each(|Apart { name, items, median_rank, mrr }| {
            writeln!(f, "  {name:25} {items:5} items, median rank {median_rank:.0}, MRR {mrr:.4}")
        })
    }
}

/// The ranks of each run.
pub(crate) struct Ranks {
    pub scores: Scores,
    /// The items that have no true vector.
    absent: usize,
    /// Each run's items with their ranks, in the order of learning.
    pub turns: Vec<Vec<(usize, u32)>>,
}

/// Reads lines of a word, a tab, and sentences separated by `@@`.
pub(crate) fn read_items(space: &Space, path: &Path) -> Result<Vec<Item>> {
    let casing = space.view().casing();
    read_rows(path, "items", heads_sentences, |fields| match fields {
        [word, _] if word.contains(SLOT) => Err("the word must come first".into()),
        [word, sentences] => Ok(Item::parse(space, &text::checked_word(word, casing)?, sentences)?),
        _ => wrong_fields("a word, a tab and a sentence", fields),
    })
}

/// Learns `items` and ranks their true vectors, from one. Ties count against.
pub(crate) fn rank(
    candidate: &Candidate,
    items: &[Item],
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Ranks> {
    let judge = ranking_space(candidate.space(), options.parent.as_ref())?;
    let is_absent = |item: &Item| judge.find(&item.word).is_none();
    let mut items = items.to_vec();
    items.iter_mut().filter(|item| is_absent(item)).for_each(|item| item.passages.clear());
    let runs = items::learn(candidate, &items, options, prepared)?;
    let gold = |item: usize| judge.find(&items[item].word).unwrap_or_default();
    let queries = runs.iter().flatten().map(|(item, vector)| (&vector[..], gold(*item)));
    let mut ranks = gold_ranks(&judge, &queries.collect_vec())?.into_iter();

    let mut turns = Vec::new();
    let mut scores = vec![vec![None; items.len()]; runs.len()];
    for (run, scores) in runs.iter().zip(&mut scores) {
        let mut ranked = run.iter().map(|(item, _)| *item).zip(&mut ranks).collect_vec();
        if options.shuffles.is_some() {
            ranked.par_iter_mut().enumerate().for_each(|(turn, (item, rank))| {
                *rank += nearer_words(run, turn, &items, &judge.row_vector(gold(*item)));
            });
        }
        ranked.iter().for_each(|&(item, rank)| scores[item] = Some(rank.into()));
        turns.push(ranked);
    }
    let absent = items.iter().filter(|item| is_absent(item)).count();
    Ok(Ranks { scores: Scores(scores), absent, turns })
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
    let learner = &candidate.learner;
    let items = &read_items(learner.space(), path.as_ref())?;
    let prepared = &mut Prepared::default();
    let Ranks { scores, absent, turns } = rank(candidate, items, options, prepared)?;
    if scores.items() == 0 {
        let lack = "has both a word and a context that the space knows";
        let cause = format!("none of its {} items {lack}", items.len());
        return Err(Error::content(path.as_ref(), cause));
    }
    let mut scores_of =
        |other: Candidate| rank(&other, items, options, prepared).map(|it| it.scores);
    let adjusted = |change: fn(&mut Options)| (&learner.adjusted(change)).into();

    let mut parts = Vec::new();
    let settings = learner.options();
    if settings.method == Method::Wug && settings.spelling {
        let context = scores_of(adjusted(|options| options.spelling = false))?;
        for Subset { name, holds } in subsets::by_inflection(learner.space(), items) {
            parts.push((name.into(), scores.only(&holds)));
            parts.push((format!("{name}, context only"), context.only(&holds)));
        }
    }
    // `wug` always centres its rows, so the method that it is most often set beside gets to as well.
    if settings.method == Method::ALaCarte && !settings.center {
        parts.push(("centred".into(), scores_of(adjusted(|options| options.center = true))?));
    }
    let mut others = subsets::by_overlap(&options.corpus, items)?;
    others.extend(subsets::by_frequency(learner.space(), items));
    parts.extend(others.iter().map(|subset| (subset.name.into(), scores.only(&subset.holds))));
    let apart = parts.into_iter().map(|(name, part)| {
        let [median_rank, mrr] = [MedianRank, Mrr].map(|measure| part.value(measure));
        Apart { name, items: part.items(), median_rank, mrr }
    });

    let mut versus = Vec::new();
    if let Some(other) = &options.versus {
        let theirs = (other, &scores_of(other.into())?);
        versus.extend([MedianRank, Mrr].iter().filter_map(|&by| scores.versus(by, theirs)));
    }
    let [median, mrr] = [MedianRank, Mrr].map(|measure| scores.estimate(measure));
    let named = |&(item, rank): &(usize, u32)| Rank { word: items[item].word.clone(), rank };
    Ok(NonceScore {
        items: scores.items(),
        skipped: scores.skipped(),
        absent,
        median_rank: median.value,
        median_rank_interval: median.interval,
        median_rank_deviation: median.deviation,
        mrr: mrr.value,
        mrr_interval: mrr.interval,
        mrr_deviation: mrr.deviation,
        versus,
        apart: apart.filter(|part| part.items > 0).collect(),
        ranks: turns[0].iter().map(named).collect(),
    })
}
