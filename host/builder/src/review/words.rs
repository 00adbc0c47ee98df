//! What is said of each word, in any format.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;
use wug_runtime::{Entry, Lexicon, Result, SentenceReport, Shown, Space, progress};

use super::ReviewOptions;

/// The sentences that are shown of a word.
const SENTENCES: usize = 5;

/// A sentence with about so many known words reads best as an example.
const EXAMPLE_WORDS: usize = 15;

/// The words whose full reports are in memory at once.
const BATCH_WORDS: usize = 4096;

#[derive(Serialize)]
pub(super) struct Word {
    pub word: String,
    pub forms: Vec<String>,
    pub count: u64,
    pub confidence: Option<f32>,
    pub meaning: Option<String>,
    pub ruled_out: Vec<String>,
    /// With their probabilities.
    pub guesses: Vec<Scored>,
    /// With their cosines.
    pub neighbours: Vec<Scored>,
    pub sentences: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Scored {
    pub word: String,
    pub score: f32,
}

pub(super) fn chosen(
    space: &Space,
    lexicon: &Lexicon,
    options: &ReviewOptions,
) -> Result<Vec<Word>> {
    let lexicon = lexicon.in_space(space)?;
    let is_wanted = |entry: &&Entry| {
        let is_sure = entry.confidence.is_none_or(|sure| sure >= options.min_confidence);
        entry.meaning().is_some() || (entry.sentences >= options.min_count && is_sure)
    };
    let mut entries: Vec<&Entry> = lexicon.entries().iter().filter(is_wanted).collect();
    entries.sort_by_key(|entry| (Reverse(entry.sentences), &entry.word));

    let bar = progress::bar("guessing", entries.len() as u64);
    let mut words = Vec::with_capacity(entries.len());
    for batch in entries.chunks(BATCH_WORDS) {
        let names: Vec<&str> = batch.iter().map(|entry| entry.word.as_str()).collect();
        let shown = lexicon.show_each(space, &names)?.into_par_iter().zip(batch);
        let described =
            shown.map(|(shown, entry)| describe(space, &lexicon, entry, shown, options));
        words.extend(described.collect::<Result<Vec<_>>>()?);
        bar.inc(batch.len() as u64);
    }
    Ok(words)
}

fn describe(
    space: &Space,
    lexicon: &Lexicon,
    entry: &Entry,
    shown: Shown,
    options: &ReviewOptions,
) -> Result<Word> {
    let nearest = if entry.has_vector() { options.top } else { 0 };
    let neighbours = space.nearest(lexicon, &entry.vector, &entry.word, nearest)?.into_iter();
    let guesses = shown.learned.guesses.into_iter().take(options.top);
    Ok(Word {
        word: entry.word.clone(),
        forms: shown.forms,
        count: shown.count,
        confidence: entry.confidence,
        meaning: entry.meaning().map(String::from),
        ruled_out: entry.ruled_out().map(String::from).collect(),
        guesses: guesses.map(|one| Scored { word: one.word, score: one.probability }).collect(),
        neighbours: neighbours
            .map(|one| Scored { word: one.word, score: one.similarity })
            .collect(),
        sentences: examples(shown.learned.sentences),
    })
}

fn examples(mut sentences: Vec<SentenceReport>) -> Vec<String> {
    sentences.sort_by_key(|one| one.context.len().abs_diff(EXAMPLE_WORDS) + 2 * one.unknown.len());
    sentences.into_iter().take(SENTENCES).map(|sentence| sentence.text).collect()
}
