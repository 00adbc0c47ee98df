//! Draws training windows from a corpus, for ever, in bounded memory.

use wug_core::internal::encoder::layout::{self, REACH};
use wug_core::internal::slot_window;
use wug_core::{Random, Token};
use wug_runtime::{Result, Space, require};

use super::network::Window;
use super::objective::Answer;
use crate::corpus::EncodedCorpus;

/// Examples that are shuffled together.
const POOL: usize = 1 << 18;

/// The fewest words in a sentence that is learned from.
const SHORTEST: usize = 3;

/// How much likelier a word that opens its sentence is to be an example. It is often being
/// defined, and definitions are scarce.
const OPENING_BOOST: f32 = 2.0;

pub(super) type Example = (Window, Answer);

/// For each row of `source`, the row of the word table of a network for `space`.
pub(super) fn word_rows(source: &Space, space: &Space) -> Vec<u32> {
    let token =
        |row| space.view().find(source.view().word(row)).map_or(Token::UNKNOWN, Token::known);
    (0..source.view().words() as u32).map(|row| layout::word_row(&token(row)) as u32).collect()
}

/// A corpus in the rows of `source`, read by a network whose space may have fewer words.
pub(super) struct Text<'a> {
    pub corpus: &'a EncodedCorpus,
    word_rows: Vec<u32>,
    /// How often each row occurs in this corpus.
    pub counts: Vec<u64>,
}

impl<'a> Text<'a> {
    pub fn new(corpus: &'a EncodedCorpus, source: &Space, space: &Space) -> Result<Self> {
        let word_rows = word_rows(source, space);
        let mut counts = vec![0; word_rows.len()];
        for piece in 0..corpus.pieces() {
            for &row in corpus.piece(piece)?.sentences().flatten() {
                if let Some(count) = counts.get_mut(row as usize) {
                    *count += 1;
                }
            }
        }
        Ok(Self { corpus, word_rows, counts })
    }

    fn window(&self, sentence: &[u32], at: usize) -> Window {
        let (target, span) = (sentence[at], slot_window(at, REACH, sentence.len()));
        let [unknown, slot] =
            [Token::UNKNOWN, Token::SLOT].map(|token| layout::word_row(&token) as u32);
        let word = |&row: &u32| {
            if row == target {
                slot
            } else {
                self.word_rows.get(row as usize).copied().unwrap_or(unknown)
            }
        };
        Window { slot: at - span.start, words: sentence[span].iter().map(word).collect() }
    }

    /// For each of `rows`, about `count` of its windows from all over the corpus, in a random order.
    pub fn sample(
        &self,
        rows: &[u32],
        count: usize,
        random: &mut Random,
    ) -> Result<Vec<Vec<Window>>> {
        let mut places = vec![None; self.counts.len()];
        rows.iter().enumerate().for_each(|(place, &row)| places[row as usize] = Some(place));
        let mut windows = vec![Vec::new(); rows.len()];
        for piece in 0..self.corpus.pieces() {
            for sentence in
                self.corpus.piece(piece)?.sentences().filter(|sentence| sentence.len() >= SHORTEST)
            {
                for (at, &row) in sentence.iter().enumerate() {
                    if let Some(&Some(place)) = places.get(row as usize)
                        && random.unit() * (self.counts[row as usize] as f32) < 1.5 * count as f32
                    {
                        windows[place].push(self.window(sentence, at));
                    }
                }
            }
        }
        windows.iter_mut().for_each(|windows| random.shuffle(windows));
        Ok(windows)
    }
}

pub(super) struct Stream<'a> {
    text: &'a Text<'a>,
    /// For each row, the chance that one of its occurrences is an example.
    chances: Vec<f32>,
    unread: Vec<usize>,
    pool: Vec<Example>,
    random: Random,
}

impl<'a> Stream<'a> {
    pub fn new(text: &'a Text<'a>, chances: Vec<f32>, random: Random) -> Self {
        Self { text, chances, unread: Vec::new(), pool: Vec::new(), random }
    }

    pub fn take(&mut self, count: usize) -> Result<Vec<Example>> {
        let mut passes = 0;
        // A small corpus is read until it gives a batch, not until it fills the pool.
        while self.pool.len() < count || (self.pool.len() < POOL && !self.unread.is_empty()) {
            match self.unread.pop() {
                Some(piece) => self.read(piece)?,
                None => {
                    passes += 1;
                    require!(
                        passes < 1000 || !self.pool.is_empty(),
                        TooLittleText,
                        "the corpus has no sentence to learn from"
                    );
                    self.unread.extend(0..self.text.corpus.pieces());
                    self.random.shuffle(&mut self.unread);
                }
            }
        }
        Ok((0..count)
            .map(|_| self.pool.swap_remove(self.random.below(self.pool.len() as u32) as usize))
            .collect())
    }

    fn read(&mut self, piece: usize) -> Result<()> {
        for sentence in
            self.text.corpus.piece(piece)?.sentences().filter(|sentence| sentence.len() >= SHORTEST)
        {
            for (at, &row) in sentence.iter().enumerate() {
                let boost = if at == 0 { OPENING_BOOST } else { 1.0 };
                let mut chance =
                    boost * self.chances.get(row as usize).unwrap_or(&0.0) - self.random.unit();
                while chance > 0.0 {
                    let around = sentence[slot_window(at, REACH, sentence.len())].iter().copied();
                    let may_be_target = |other: u32| {
                        self.chances.get(other as usize).is_some_and(|&chance| chance > 0.0)
                    };
                    let beside =
                        around.filter(|&other| other != row && may_be_target(other)).collect();
                    self.pool.push((self.text.window(sentence, at), Answer { row, beside }));
                    chance -= 1.0;
                }
            }
        }
        Ok(())
    }
}
