//! Counts a corpus's words, in bounded memory.

use std::cmp::Reverse;
use std::mem::take;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use wug_core::space::format::{CASED, Meta};
use wug_runtime::files::fold_chunks;
use wug_runtime::space::Vocabulary;
use wug_runtime::{Result, limits, require, text};

use super::options::TrainOptions;

/// A line counts as one sentence for each so many words, since some corpora are a single line.
const SENTENCE_WORDS: usize = 1000;

/// Distinct words that a thread gathers before it hands them over.
const THREAD_WORDS: usize = 500_000;

#[derive(Default)]
struct Tally {
    count: u64,
    sentences: u64,
    last_sentence: u64,
}

#[derive(Default)]
struct Counts {
    words: HashMap<Box<str>, Tally>,
    sentences: u64,
}

impl Counts {
    fn add_line(&mut self, line: &str, options: &TrainOptions) {
        let mut position = 0;
        options.for_each_word(line, |word| {
            self.sentences += u64::from(position % SENTENCE_WORDS == 0);
            position += 1;
            let tally = match self.words.get_mut(word) {
                Some(tally) => tally,
                None => self.words.entry(word.into()).or_default(),
            };
            tally.count += 1;
            tally.sentences += u64::from(tally.last_sentence != self.sentences);
            tally.last_sentence = self.sentences;
        });
    }

    fn absorb(&mut self, other: Self) {
        self.sentences += other.sentences;
        for (word, more) in other.words {
            let tally = self.words.entry(word).or_default();
            tally.count += more.count;
            tally.sentences += more.sentences;
        }
        let is_full = self.words.len() > limits::COUNTED_WORDS;
        let mut floor = 1;
        while is_full && self.words.len() > limits::COUNTED_WORDS * 3 / 4 {
            self.words.retain(|_, tally| tally.count > floor);
            floor += 1;
        }
    }
}

/// The words that are common enough and are not excluded. Equals come in the order of their spellings.
pub(super) fn count_words(paths: &[PathBuf], options: &TrainOptions) -> Result<Vocabulary> {
    let all = Mutex::new(Counts::default());
    let remainders = fold_chunks(paths, "counting", |own: &mut Counts, chunk| {
        chunk.lines().for_each(|line| own.add_line(line, options));
        if own.words.len() > THREAD_WORDS {
            all.lock().unwrap_or_else(PoisonError::into_inner).absorb(take(own));
        }
        Ok(())
    })?;
    let mut all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
    remainders.into_iter().for_each(|own| all.absorb(own));

    let names = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    let most = all.words.values().map(|tally| tally.count).max().unwrap_or(0);
    require!(most > 0, TooLittleText, "{names}: the corpus holds no words");
    for word in options.exclude.iter().filter_map(|word| text::spelled(word, options.casing())) {
        all.words.remove(&*word);
    }
    let least = options.min_count;
    let mut kept: Vec<_> =
        all.words.into_iter().filter(|(_, tally)| tally.count >= least).collect();
    require!(
        kept.len() > 1,
        TooLittleText,
        "{names}: fewer than two words occur {least} times (the commonest occurs {most}): give more \
         text or lower --min-count"
    );
    kept.sort_unstable_by(|a, b| (Reverse(a.1.count), &a.0).cmp(&(Reverse(b.1.count), &b.0)));
    let counts: Vec<u64> = kept.iter().map(|(_, tally)| tally.count).collect();
    let flags = if options.cased { CASED } else { 0 };
    let (tokens, sentences) = (counts.iter().sum(), all.sentences);
    Ok(Vocabulary {
        meta: Meta { tokens, sentences, flags, ..Meta::default() },
        counts,
        sentence_counts: Some(kept.iter().map(|(_, tally)| tally.sentences).collect()),
        words: kept.into_iter().map(|(word, _)| word.into()).collect(),
    })
}
