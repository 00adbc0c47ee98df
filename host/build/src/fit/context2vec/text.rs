//! The training text, as batches of sentences of like length with their negatives.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashSet;
use wug_core::internal::negative_weight;
use wug_core::{Casing, NoLexicon, Random, Tokens};
use wug_runtime::internal::context2vec::network::{FIRST_WORD, LONGEST_SENTENCE, OTHER_WORD};
use wug_runtime::{Result, Space, require, text};
use xxhash_rust::xxh3::xxh3_64;

use super::model::{Example, NEGATIVES};
use crate::FitOptions;
use crate::corpus::{EncodedCorpus, UNKNOWN};
use crate::sampler::Sampler;

/// Only so many of the commonest words get vectors, which bounds memory.
const MOST_WORDS: usize = 250_000;

/// A round takes its share of so many pieces, so that no document's words come all at once.
const MIXED_PIECES: usize = 32;

pub(super) struct Text {
    corpus: EncodedCorpus,
    negatives: Sampler,
    seed: u64,
    /// The model has vectors for the space's rows below this.
    pub vocabulary: usize,
    /// The rows among those that it never sees.
    pub excluded: HashSet<u32>,
    /// The targets in one pass.
    pub words: u64,
    /// Tells this text from another.
    pub digest: u64,
}

impl Text {
    pub fn new(space: &Space, paths: &[PathBuf], options: &FitOptions) -> Result<Self> {
        let (view, min_count) = (space.view(), options.min_count.unwrap_or(0));
        let rows = 0..view.words().min(MOST_WORDS) as u32;
        let vocabulary = rows.take_while(|&row| view.count(row) >= min_count).count();
        // By spelling, because the space need not know an excluded word.
        let lower = |word: &str| text::spelled(word, Casing::Lower);
        let unwanted: HashSet<String> =
            options.exclude.iter().filter_map(|word| lower(word)).collect();
        let is_unwanted = |word: &str| lower(word).is_some_and(|word| unwanted.contains(&word));
        let excluded: HashSet<u32> =
            (0..vocabulary as u32).filter(|&row| is_unwanted(view.word(row))).collect();
        require!(
            vocabulary > excluded.len() + 1,
            TooLittleText,
            "fewer than two words are left to train: lower --min-count or exclude fewer"
        );

        let (words, digest) = (AtomicU64::new(0), AtomicU64::new(0));
        let corpus = EncodedCorpus::new(paths, |line, rows| {
            let (line, start) = (text::composed(line), rows.len());
            for token in Tokens::new(view, &NoLexicon, "", &line) {
                match token.row().filter(|&row| (row as usize) < vocabulary) {
                    Some(row) if !excluded.contains(&row) => rows.push(row),
                    None if !is_unwanted(&line[token.span()]) => rows.push(UNKNOWN),
                    _ => return rows.truncate(start),
                }
            }
            let known = rows[start..].iter().filter(|&&row| row != UNKNOWN).count();
            words.fetch_add(known as u64, Relaxed);
            digest.fetch_add(xxh3_64(bytemuck::cast_slice(&rows[start..])), Relaxed);
        })?;
        let weight = |row| match excluded.contains(&row) {
            true => 0.0,
            false => negative_weight(view.count(row).max(1)),
        };
        Ok(Self {
            corpus,
            negatives: Sampler::new((0..vocabulary as u32).map(weight)),
            seed: options.seed,
            vocabulary,
            excluded,
            words: words.into_inner(),
            digest: digest.into_inner(),
        })
    }

    /// The batches of one round, which is about a piece's worth of sentences. A pass has as many
    /// rounds as there are pieces, and its own order.
    pub fn batches(&self, round: u64, sentences: usize) -> Result<Vec<Vec<Example>>> {
        let mut order: Vec<usize> = (0..self.corpus.pieces()).collect();
        let (pass, turn) = (round / order.len() as u64, (round % order.len() as u64) as usize);
        Random::stream(!self.seed, pass).shuffle(&mut order);
        let group = &order[turn - turn % MIXED_PIECES..];
        let pieces = group.iter().take(MIXED_PIECES).map(|&piece| self.corpus.piece(piece));
        let pieces = pieces.collect::<Result<Vec<_>>>()?;

        let random = &mut Random::stream(self.seed, round);
        let all = pieces.iter().flat_map(|piece| piece.sentences());
        let parts = all.flat_map(|sentence| sentence.chunks(LONGEST_SENTENCE));
        let own = parts.skip(turn % MIXED_PIECES).step_by(pieces.len());
        let mut parts: Vec<&[u32]> =
            own.filter(|part| part.iter().any(|&row| row != UNKNOWN)).collect();
        random.shuffle(&mut parts);
        parts.sort_by_key(|part| part.len());
        let batch =
            |parts: &[&[u32]]| parts.iter().map(|part| self.example(part, random)).collect();
        let mut batches: Vec<Vec<Example>> = parts.chunks(sentences).map(batch).collect();
        random.shuffle(&mut batches);
        Ok(batches)
    }

    fn example(&self, sentence: &[u32], random: &mut Random) -> Example {
        let input_row = |&row: &u32| if row == UNKNOWN { OTHER_WORD } else { FIRST_WORD + row };
        let contest = |(position, &row): (usize, &u32)| {
            let mut rows = [row; 1 + NEGATIVES];
            rows[1..].fill_with(|| self.negatives.draw(random));
            (position, rows)
        };
        let known = sentence.iter().enumerate().filter(|(_, row)| **row != UNKNOWN);
        Example {
            rows: sentence.iter().map(input_row).collect(),
            contests: known.map(contest).collect(),
        }
    }
}
