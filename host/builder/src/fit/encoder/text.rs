//! The corpus of a fit, and where and how often each word occurs in it.

use wug_core::Random;
use wug_runtime::{Result, require};
use xxhash_rust::xxh3::Xxh3;

use crate::corpus::EncodedCorpus;

/// The fewest words in a sentence that is learned from.
const SHORTEST_SENTENCE: usize = 3;

/// Occurrences are kept at random, so this many times more than are wanted are aimed for.
const SURPLUS: f32 = 1.5;

pub(in crate::fit) struct Text {
    pub corpus: EncodedCorpus,
    /// How often each row occurs in the sentences that are learned from.
    pub counts: Vec<u64>,
    /// Tells this text from another.
    pub digest: u64,
}

impl Text {
    /// Reads a corpus whose codes below `words` are rows that may be targets.
    pub fn new(corpus: EncodedCorpus, words: usize) -> Result<Self> {
        let mut text = Self { corpus, counts: Vec::new(), digest: 0 };
        let mut counts = vec![0; words];
        let mut digest = Xxh3::new();
        text.for_each_sentence(0..text.corpus.pieces(), |sentence| {
            digest.update(&(sentence.len() as u64).to_le_bytes());
            digest.update(bytemuck::cast_slice(sentence));
            for &row in sentence.iter().filter(|&&row| (row as usize) < words) {
                counts[row as usize] += 1;
            }
        })?;
        require!(
            counts.iter().any(|&count| count > 0),
            TooLittleText,
            "the corpus has no sentence to learn from: one needs {SHORTEST_SENTENCE} words"
        );
        text.counts = counts;
        text.digest = digest.digest();
        Ok(text)
    }

    /// Visits the sentences of `pieces` that are long enough to learn from.
    pub fn for_each_sentence(
        &self,
        pieces: impl IntoIterator<Item = usize>,
        mut visit: impl FnMut(&[u32]),
    ) -> Result<()> {
        for piece in pieces {
            let piece = self.corpus.piece(piece)?;
            let usable = piece.sentences().filter(|sentence| sentence.len() >= SHORTEST_SENTENCE);
            usable.for_each(&mut visit);
        }
        Ok(())
    }

    /// For each of `rows`, up to `count` of its occurrences from all over the corpus, in a random
    /// order. `describe` is given each one's sentence and position.
    pub fn occurrences<T>(
        &self,
        rows: &[u32],
        count: usize,
        random: &mut Random,
        describe: impl Fn(&[u32], usize) -> T,
    ) -> Result<Vec<Vec<T>>> {
        let mut places = vec![None; self.counts.len()];
        for (place, &row) in rows.iter().enumerate() {
            places[row as usize] = Some(place);
        }

        let mut found: Vec<Vec<T>> = rows.iter().map(|_| Vec::new()).collect();
        self.for_each_sentence(0..self.corpus.pieces(), |sentence| {
            for (position, &row) in sentence.iter().enumerate() {
                if let Some(&Some(place)) = places.get(row as usize)
                    && random.unit() * (self.counts[row as usize] as f32) < SURPLUS * count as f32
                {
                    found[place].push(describe(sentence, position));
                }
            }
        })?;

        for occurrences in &mut found {
            random.shuffle(occurrences);
            occurrences.truncate(count);
        }
        Ok(found)
    }
}
