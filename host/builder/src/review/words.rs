//! What is said of each word, in any format.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;
use wug_runtime::{Entry, Guess, Lexicon, Result, Shown, Space, progress};

use super::{ReviewFormat, ReviewOptions};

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
    pub lacks_equivalent: bool,
    pub guesses: Vec<Guess>,
    pub neighbours: Vec<String>,
    pub sentences: Vec<Example>,
}

#[derive(Serialize)]
pub(super) struct Example {
    pub text: String,
    pub file: Option<String>,
}

pub(super) fn chosen(
    space: &Space,
    lexicon: &Lexicon,
    options: &ReviewOptions,
) -> Result<Vec<Word>> {
    let lexicon = lexicon.in_space(space)?;
    let is_wanted = |entry: &&Entry| {
        let unknown = if options.format == ReviewFormat::Synonyms { 0.0 } else { 1.0 };
        let is_sure = entry.confidence.unwrap_or(unknown) >= options.min_confidence;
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
    let neighbours = space.telling_neighbours(lexicon, entry, nearest)?;
    let mut sentences = shown.learned.sentences;
    sentences.sort_by_key(|one| one.context.len().abs_diff(EXAMPLE_WORDS) + 2 * one.unknown.len());
    let texts = sentences.into_iter().take(SENTENCES).map(|sentence| sentence.text);
    let example = |text: String| Example { file: entry.document_of(&text).map(String::from), text };
    Ok(Word {
        word: entry.word.clone(),
        forms: shown.forms,
        count: shown.count,
        confidence: entry.confidence,
        meaning: entry.meaning().map(String::from),
        ruled_out: entry.ruled_out().map(String::from).collect(),
        lacks_equivalent: entry.lacks_equivalent(),
        guesses: shown.learned.guesses.into_iter().take(options.top).collect(),
        neighbours: neighbours.into_iter().map(|near| near.word).collect(),
        sentences: texts.map(example).collect(),
    })
}
