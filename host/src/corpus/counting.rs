//! Counts a corpus's words.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use wug_core::Casing;
use wug_core::internal::format::{CASED, Meta};

use super::{Chunk, Splitting, fold_chunks};
use crate::error::require;
use crate::space::Vocabulary;
use crate::{Result, limits};

/// Distinct words that a thread gathers before it hands them over.
const THREAD_WORDS: usize = 500_000;

/// A line counts as one sentence for each so many words, since some corpora are a single line.
const SENTENCE_WORDS: usize = 1000;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub count: u64,
    sentences: u64,
    last_sentence: u64,
}

#[derive(Default)]
pub(crate) struct Counts {
    words: HashMap<Box<str>, Tally>,
    sentences: u64,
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
        words.sort_unstable_by(|a, b| b.1.count.cmp(&a.1.count).then_with(|| a.0.cmp(&b.0)));
        words
    }

    fn read(&mut self, chunk: &Chunk, splitting: Splitting) {
        for line in chunk.lines() {
            let mut position = 0;
            splitting.for_each_word(line, |word| {
                self.sentences += u64::from(position % SENTENCE_WORDS == 0);
                position += 1;
                self.count(word);
            });
        }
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

/// The words that occur at least `min_count` times and are not `excluded`.
pub(crate) fn count_words(
    paths: &[PathBuf],
    splitting: Splitting,
    min_count: u64,
    excluded: &HashSet<String>,
) -> Result<Vocabulary> {
    let mut all = Counts::gather(paths, |counts, chunk| counts.read(chunk, splitting))?;
    let names = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    let most = all.words.values().map(|tally| tally.count).max().unwrap_or(0);
    require!(most > 0, "{names}: the corpus holds no words");
    all.words.retain(|word, tally| tally.count >= min_count && !excluded.contains(&**word));
    let (sentences, kept) = (all.sentences, all.by_falling_count());
    require!(
        kept.len() > 1,
        "{names}: fewer than two words occur {min_count} times (the commonest occurs {most}): \
         give more text or lower --min-count"
    );
    let counts: Vec<u64> = kept.iter().map(|(_, tally)| tally.count).collect();
    let flags = if splitting.casing == Casing::Cased { CASED } else { 0 };
    Ok(Vocabulary {
        meta: Meta { tokens: counts.iter().sum(), sentences, flags, ..Meta::default() },
        counts,
        sentence_counts: Some(kept.iter().map(|(_, tally)| tally.sentences).collect()),
        words: kept.into_iter().map(|(word, _)| word.into()).collect(),
    })
}
