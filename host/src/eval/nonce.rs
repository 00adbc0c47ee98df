//! The definitional nonce task, and natural sentences in the same format.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use wug_core::NoLexicon;

use super::ranking::{gold_ranks, ranking_space};
use super::statistics::{mean, median};
use crate::learn::Passage;
use crate::{Error, Learner, Lexicon, Result, Space, files, progress, text};

/// How near learned vectors came to the true ones.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NonceScore {
    /// The items that were ranked.
    pub items: usize,
    /// The items with no true vector, or with no context that the method can use.
    pub skipped: usize,
    /// The median rank of the true vector.
    pub median_rank: f64,
    /// The mean reciprocal rank.
    pub mrr: f64,
    /// Each ranked item, in the file's order.
    pub ranks: Vec<Rank>,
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

/// A word and its sentences.
#[derive(Clone)]
pub(crate) struct Item {
    pub word: String,
    pub passages: Vec<Passage>,
}

/// Reads lines of a word, a tab, and sentences separated by `@@`. `#` starts a comment line.
pub(crate) fn read_items(space: &Space, path: &Path) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    files::for_each_line(path, |line| {
        if !line.starts_with('#') {
            let (word, sentences) =
                line.split_once('\t').ok_or("expected a word, a tab and a sentence")?;
            let word = text::checked_word(word, space.view().casing())
                .map_err(|cause| cause.to_string())?;
            let passages = sentences
                .split("@@")
                .map(|sentence| Passage::new(space, &NoLexicon, &word, sentence));
            let passages = passages.collect::<Result<_>>().map_err(|cause| cause.to_string())?;
            items.push(Item { word, passages });
        }
        Ok(())
    })?;
    Ok(items)
}

/// `None` in place of an error that only means this item cannot be learned.
pub(crate) fn unless_unlearnable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Core(wug_core::Error::NoContext | wug_core::Error::NoSlot)) => Ok(None),
        result => result.map(Some),
    }
}

/// Learns each word of a nonce file afresh, and ranks its true vector.
///
/// With `parent`, the space that the learner's was pruned from, ranks are among all of its words.
pub fn nonce(
    learner: &Learner,
    path: impl AsRef<Path>,
    parent: Option<&Space>,
) -> Result<NonceScore> {
    let (path, space) = (path.as_ref(), learner.space());
    let judge = ranking_space(space, parent)?;
    let mut items = read_items(space, path)?;
    let (empty, bar) = (Lexicon::new(space), progress::bar("learning", items.len() as u64));
    let learn = |(index, item): (usize, &mut Item)| {
        bar.inc(1);
        let Some(gold) = judge.find(&item.word) else { return Ok(None) };
        let inferred = learner.infer(
            &item.word,
            &mut item.passages,
            &empty,
            &mut learner.random(index as u64),
        );
        Ok(unless_unlearnable(inferred)?.map(|inferred| (inferred.entry, gold)))
    };
    let learned: Vec<_> = items.par_iter_mut().enumerate().map(learn).collect::<Result<_>>()?;
    let learned: Vec<_> = learned.into_iter().flatten().collect();
    if learned.is_empty() {
        let cause = format!(
            "none of its {} items has both a word and a context that the space knows",
            items.len()
        );
        return Err(Error::content(path, cause));
    }
    let queries: Vec<_> = learned.iter().map(|(entry, gold)| (&entry.vector[..], *gold)).collect();
    let ranks = gold_ranks(&judge, &queries)?;
    let places: Vec<f64> = ranks.iter().map(|&rank| rank.into()).collect();
    Ok(NonceScore {
        items: learned.len(),
        skipped: items.len() - learned.len(),
        median_rank: median(&places),
        mrr: mean(&places.iter().map(|place| place.recip()).collect::<Vec<_>>()),
        ranks: learned
            .into_iter()
            .zip(ranks)
            .map(|((entry, _), rank)| Rank { word: entry.word, rank })
            .collect(),
    })
}
