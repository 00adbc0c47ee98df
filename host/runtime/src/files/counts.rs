//! Counts the words of text files, in bounded memory.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::{Chunk, fold_chunks};
use crate::{Result, limits};

/// Distinct words that a thread gathers before it hands them over.
const THREAD_WORDS: usize = 500_000;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub sentences: u64,
    last_sentence: u64,
}

#[derive(Default)]
pub struct Counts {
    pub words: HashMap<Box<str>, Tally>,
    pub sentences: u64,
}

impl Counts {
    /// Counts, on all threads, whatever `read` finds in each chunk.
    pub fn gather(paths: &[PathBuf], read: impl Fn(&mut Self, &Chunk) + Sync) -> Result<Self> {
        let all = Mutex::new(Self::default());
        let remainders = fold_chunks(paths, "counting", |own: &mut Self, chunk| {
            read(own, &chunk);
            if own.words.len() > THREAD_WORDS {
                all.lock().unwrap_or_else(PoisonError::into_inner).absorb(std::mem::take(own));
            }
            Ok(())
        })?;
        let mut all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        remainders.into_iter().for_each(|own| all.absorb(own));
        Ok(all)
    }

    #[inline]
    pub fn count(&mut self, word: &str) {
        let tally = match self.words.get_mut(word) {
            Some(tally) => tally,
            None => self.words.entry(word.into()).or_default(),
        };
        tally.count += 1;
        tally.sentences += u64::from(tally.last_sentence != self.sentences);
        tally.last_sentence = self.sentences;
    }

    /// Words of equal count come in the order of their spellings.
    pub fn by_falling_count(self) -> Vec<(Box<str>, Tally)> {
        let mut words: Vec<_> = self.words.into_iter().collect();
        words.sort_unstable_by(|(word, tally), (other_word, other_tally)| {
            other_tally.count.cmp(&tally.count).then_with(|| word.cmp(other_word))
        });
        words
    }

    fn absorb(&mut self, other: Self) {
        self.sentences += other.sentences;
        for (word, more) in other.words {
            let tally = self.words.entry(word).or_default();
            tally.count += more.count;
            tally.sentences += more.sentences;
        }
        if self.words.len() > limits::COUNTED_WORDS {
            for floor in 1.. {
                self.words.retain(|_, tally| tally.count > floor);
                if self.words.len() <= limits::COUNTED_WORDS * 3 / 4 {
                    break;
                }
            }
        }
    }
}
