//! Draws training windows from a corpus, a round at a time.

use wug_core::network::input::{REACH, word_row};
use wug_core::{Random, Token, slot_window};
use wug_runtime::{Result, Space};

use super::model::{Goal, SHARD_WINDOWS, Shard};
use super::network::Window;
use crate::fit::encoder::{Answer, Sampling, Targets, Text};
use crate::fit::training::Batch;

/// About so many examples are shuffled together, which bounds memory.
const ROUND_EXAMPLES: u64 = 1 << 18;

/// Words that the true one must be picked from.
const NEGATIVES: usize = 1023;

/// How much likelier a word that opens its sentence is to be an example. It is often being
/// defined, and definitions are scarce.
const OPENING_BOOST: f32 = 2.0;

/// Turns sentences in the rows of one space into windows for the network of another, which may have
/// fewer words.
pub(super) struct Windows {
    /// For each row of the first space, the row of the network's word table.
    word_rows: Vec<u32>,
}

impl Windows {
    pub fn new(source: &Space, space: &Space) -> Self {
        let word_row = |row| {
            let known = space.view().find(source.view().word(row));
            word_row(&known.map_or(Token::UNKNOWN, Token::known)) as u32
        };
        Self { word_rows: (0..source.view().words() as u32).map(word_row).collect() }
    }

    /// The window of the word at `position`, which is a slot wherever it stands.
    pub fn around(&self, sentence: &[u32], position: usize) -> Window {
        let token = |&row: &u32| match row {
            _ if row == sentence[position] => Token::SLOT,
            _ if (row as usize) < self.word_rows.len() => Token::known(row),
            _ => Token::UNKNOWN,
        };
        let span = slot_window(position, REACH, sentence.len());
        self.of_tokens(sentence[span.clone()].iter().map(token), position - span.start)
    }

    pub fn of_tokens(&self, tokens: impl Iterator<Item = Token>, slot: usize) -> Window {
        let word_row = |token: Token| match token.row() {
            Some(row) => self.word_rows[row as usize],
            None => word_row(&token) as u32,
        };
        Window { words: tokens.map(word_row).collect(), slot }
    }
}

struct Example {
    window: Window,
    answer: Answer,
}

pub(super) struct Examples<'a> {
    pub text: &'a Text,
    pub sampling: &'a Sampling,
    pub targets: &'a Targets,
    pub windows: &'a Windows,
    pub batch: usize,
    pub echo_penalty: f32,
    pub seed: u64,
}

impl<'a> Examples<'a> {
    /// The batches of the round with this number.
    pub fn round(&self, round: u64) -> Result<Vec<Batch<Shard<'a>>>> {
        let random = &mut Random::stream(self.seed, round);
        let pieces = self.text.corpus.pieces_of_round(round, self.pieces_each_round(), self.seed);
        let mut examples = Vec::new();
        self.text
            .for_each_sentence(pieces, |sentence| self.draw(sentence, random, &mut examples))?;
        random.shuffle(&mut examples);

        // The last few are left over, unless they are all that there is.
        let mut batches = Vec::new();
        while examples.len() >= self.batch || (batches.is_empty() && !examples.is_empty()) {
            let batch = examples.split_off(examples.len().saturating_sub(self.batch));
            batches.push(self.sharded(batch, random));
        }
        Ok(batches)
    }

    /// An epoch's, but no more than fill a round, and at least enough for a batch.
    fn pieces_each_round(&self) -> usize {
        let each_epoch = self.sampling.targets_each_epoch;
        let wanted = each_epoch.min(ROUND_EXAMPLES).max(self.batch as u64);
        (wanted * self.text.corpus.pieces() as u64).div_ceil(each_epoch) as usize
    }

    fn draw(&self, sentence: &[u32], random: &mut Random, examples: &mut Vec<Example>) {
        for (position, &row) in sentence.iter().enumerate() {
            let boost = if position == 0 { OPENING_BOOST } else { 1.0 };
            let copies = (boost * self.sampling.keep_probability(row) - random.unit()).ceil();
            for _ in 0..copies as usize {
                let window = self.windows.around(sentence, position);
                let answer = Answer { echoes: self.echoes(sentence, position), ..Answer::new(row) };
                examples.push(Example { window, answer });
            }
        }
    }

    /// Echoes are negatives, so only words that may be targets count.
    fn echoes(&self, sentence: &[u32], position: usize) -> Vec<u32> {
        if self.echo_penalty == 0.0 {
            return Vec::new();
        }
        let is_echo =
            |&row: &u32| row != sentence[position] && self.sampling.keep_probability(row) > 0.0;
        let around = &sentence[slot_window(position, REACH, sentence.len())];
        around.iter().copied().filter(is_echo).collect()
    }

    fn sharded(&self, examples: Vec<Example>, random: &mut Random) -> Batch<Shard<'a>> {
        let count = examples.len();
        let mut examples = examples.into_iter().map(|example| (example.window, example.answer));
        let shard = |_| {
            let (windows, answers) = examples.by_ref().take(SHARD_WINDOWS).unzip();
            let goal = Goal::Pick {
                targets: self.targets,
                answers,
                negatives: self.sampling.negatives(NEGATIVES, random),
                echo_penalty: self.echo_penalty,
            };
            Shard { windows, goal }
        };
        let shards = (0..count.div_ceil(SHARD_WINDOWS)).map(shard).collect();
        Batch { shards, targets: count as u64 }
    }
}
