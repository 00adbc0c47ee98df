//! The training text, as batches of sentences of like length with their negatives.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashSet;
use wug_core::space::negative_weight;
use wug_core::{NoLexicon, Random, Tokens};
use wug_runtime::language_model::context2vec::network::{FIRST_WORD, LONGEST_SENTENCE, OTHER_WORD};
use wug_runtime::{Result, Space, require, text};
use xxhash_rust::xxh3::xxh3_64;

use super::model::{Example, NEGATIVES, Target};
use crate::corpus::{EncodedCorpus, Piece, UNKNOWN};
use crate::fit::options::{Excluded, FitOptions};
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
    /// The targets in one epoch.
    pub words: u64,
    /// Tells this text from another.
    pub digest: u64,
}

impl Text {
    pub fn new(space: &Space, paths: &[PathBuf], options: &FitOptions) -> Result<Self> {
        let view = space.view();
        let min_count = options.min_count.unwrap_or(0);
        let rows = 0..view.words().min(MOST_WORDS) as u32;
        let vocabulary = rows.take_while(|&row| view.count(row) >= min_count).count();

        let excluded_words = Excluded::new(&options.exclude);
        let mut excluded = excluded_words.rows(space);
        excluded.retain(|&row| (row as usize) < vocabulary);
        require!(
            vocabulary > excluded.len() + 1,
            TooLittleText,
            "fewer than two words are left to train: lower --min-count or exclude fewer"
        );

        let words = AtomicU64::new(0);
        let digest = AtomicU64::new(0);
        let corpus = EncodedCorpus::new(paths, |line, rows| {
            let line = text::composed(line);
            let start = rows.len();
            for token in Tokens::new(view, &NoLexicon, "", &line) {
                match token.row().filter(|&row| (row as usize) < vocabulary) {
                    Some(row) if !excluded.contains(&row) => rows.push(row),
                    None if !excluded_words.contains(&line[token.span()]) => rows.push(UNKNOWN),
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

    /// The batches of one round, which is about a piece's worth of sentences. An epoch has as many
    /// rounds as there are pieces, and its own order.
    pub fn batches(&self, round: u64, sentences: usize) -> Result<Vec<Vec<Example>>> {
        let epoch = round / self.corpus.pieces() as u64;
        let turn = (round % self.corpus.pieces() as u64) as usize;
        let pieces = self.mixed_pieces(epoch, turn)?;
        let all = pieces.iter().flat_map(Piece::sentences);
        let parts = all.flat_map(|sentence| sentence.chunks(LONGEST_SENTENCE));
        let own = parts.skip(turn % MIXED_PIECES).step_by(pieces.len());
        let mut parts: Vec<&[u32]> =
            own.filter(|part| part.iter().any(|&row| row != UNKNOWN)).collect();

        let random = &mut Random::stream(self.seed, round);
        random.shuffle(&mut parts);
        parts.sort_by_key(|part| part.len());
        let batch =
            |parts: &[&[u32]]| parts.iter().map(|part| self.example(part, random)).collect();
        let mut batches: Vec<Vec<Example>> = parts.chunks(sentences).map(batch).collect();
        random.shuffle(&mut batches);
        Ok(batches)
    }

    /// The pieces that an epoch's round of this `turn` takes a share of.
    fn mixed_pieces(&self, epoch: u64, turn: usize) -> Result<Vec<Piece>> {
        let order = self.corpus.pieces_of_round(epoch, self.corpus.pieces(), self.seed);
        let group = order.iter().skip(turn - turn % MIXED_PIECES).take(MIXED_PIECES);
        group.map(|&piece| self.corpus.piece(piece)).collect()
    }

    fn example(&self, sentence: &[u32], random: &mut Random) -> Example {
        let input_row = |&row: &u32| if row == UNKNOWN { OTHER_WORD } else { FIRST_WORD + row };
        let target = |(position, &row): (usize, &u32)| {
            let mut rows = [row; 1 + NEGATIVES];
            rows[1..].fill_with(|| self.negatives.draw(random));
            Target { position, rows }
        };
        let known = sentence.iter().enumerate().filter(|(_, row)| **row != UNKNOWN);
        Example {
            rows: sentence.iter().map(input_row).collect(),
            targets: known.map(target).collect(),
        }
    }
}
