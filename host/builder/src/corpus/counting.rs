//! Counts a corpus's words.

use std::path::PathBuf;

use foldhash::HashSet;
use wug_core::Casing;
use wug_core::space::format::{CASED, Meta};
use wug_runtime::files::{Chunk, Counts};
use wug_runtime::space::Vocabulary;
use wug_runtime::{Result, require};

use super::Splitting;

/// A line counts as one sentence for each so many words, since some corpora are a single line.
const SENTENCE_WORDS: usize = 1000;

fn count_chunk(counts: &mut Counts, chunk: &Chunk, splitting: Splitting) {
    for line in chunk.lines() {
        let mut position = 0;
        splitting.for_each_word(line, |word| {
            counts.sentences += u64::from(position % SENTENCE_WORDS == 0);
            position += 1;
            counts.count(word);
        });
    }
}

/// The words that occur at least `min_count` times and are not `excluded`.
pub(crate) fn count_words(
    paths: &[PathBuf],
    splitting: Splitting,
    min_count: u64,
    excluded: &HashSet<String>,
) -> Result<Vocabulary> {
    let mut all = Counts::gather(paths, |counts, chunk| count_chunk(counts, chunk, splitting))?;
    let names = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    let most = all.words.values().map(|tally| tally.count).max().unwrap_or(0);
    require!(most > 0, TooLittleText, "{names}: the corpus holds no words");
    all.words.retain(|word, tally| tally.count >= min_count && !excluded.contains(&**word));
    let sentences = all.sentences;
    let kept = all.by_falling_count();
    require!(
        kept.len() > 1,
        TooLittleText,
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
