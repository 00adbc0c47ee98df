//! The rows that an export writes: a space's, with a lexicon's over and after them.

use std::borrow::Cow;
use std::io::{self, Write};

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use wug_core::Table;
use wug_runtime::space::vectors::rows::quoted;
use wug_runtime::{Entry, Space, progress};

/// Values that one thread formats at a time, and that are formatted before any are written.
const TASK_VALUES: usize = 1 << 15;
const BATCH_TASKS: usize = 32;

pub(super) struct Word<'a> {
    pub spelling: Cow<'a, str>,
    pub count: u64,
    row: Option<u32>,
    learned: Option<&'a [f32]>,
}

/// Other tools end a word at the first of these.
const GAPS: [char; 7] = [' ', '\t', '\n', '\r', '\x0B', '\x0C', '\0'];

/// The words to write, and remarks on any whose spelling had to change.
pub(super) fn words<'a>(space: &'a Space, learned: &'a [Entry]) -> (Vec<Word<'a>>, Vec<String>) {
    let view = space.view();
    let mut joined = Vec::new();
    let mut join = |word: &'a str| match word.contains(GAPS) {
        true => {
            joined.push(word);
            Cow::Owned(word.replace(GAPS, "_"))
        }
        false => Cow::Borrowed(word),
    };
    let mut words = Vec::new();
    let mut places = HashMap::with_capacity(view.words());
    for row in 0..view.words() as u32 {
        let spelling = join(view.word(row));
        let is_taken = spelling != view.word(row) && view.find(&spelling).is_some();
        if !is_taken && *places.entry(spelling.clone()).or_insert(words.len()) == words.len() {
            words.push(Word { spelling, count: view.count(row), row: Some(row), learned: None });
        }
    }
    for entry in learned.iter().filter(|entry| entry.has_vector()) {
        let spelling = join(&entry.word);
        let place = *places.entry(spelling.clone()).or_insert(words.len());
        if place == words.len() {
            words.push(Word { spelling, count: 1, row: None, learned: None });
        }
        words[place].learned = Some(&entry.vector);
    }
    let remark = joined.first().map(|first| {
        format!(
            "Words with spaces, written with _ unless that word exists: {}, first {}.",
            joined.len(),
            quoted(first)
        )
    });
    (words, remark.into_iter().collect())
}

/// Words with their rows of one table.
pub(super) struct Listing<'a> {
    pub words: &'a [Word<'a>],
    table: Table<'a>,
    with_learned: bool,
}

impl<'a> Listing<'a> {
    pub fn meaning(words: &'a [Word<'a>], table: Table<'a>) -> Self {
        Self { words, table, with_learned: true }
    }

    /// Only the words that `table` has rows for.
    pub fn other(words: &'a [Word<'a>], table: Table<'a>) -> Self {
        let covered = |word: &Word<'_>| word.row.is_some_and(|row| (row as usize) < table.rows());
        Self { words: &words[..words.partition_point(covered)], table, with_learned: false }
    }

    pub fn dimensions(&self) -> usize {
        self.table.dimensions()
    }

    /// Writes the bytes that `encode` appends for each word and vector, in order.
    pub fn write_rows(
        &self,
        file: &mut dyn Write,
        encode: impl Fn(&str, &[f32], &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let encode_all = |words: &[Word<'_>]| {
            let mut vector = vec![0.0; self.dimensions()];
            let mut bytes = Vec::new();
            for word in words {
                self.table.read(word.row.unwrap_or(u32::MAX), &mut vector);
                let learned = word.learned.filter(|_| self.with_learned);
                encode(&word.spelling, learned.unwrap_or(&vector), &mut bytes);
            }
            bytes
        };
        let bar = progress::bar("writing", self.words.len() as u64);
        let task = TASK_VALUES.div_ceil(self.dimensions());
        for batch in self.words.chunks(BATCH_TASKS * task) {
            let parts: Vec<_> = batch.par_chunks(task).map(encode_all).collect();
            parts.iter().try_for_each(|part| file.write_all(part))?;
            bar.inc(batch.len() as u64);
        }
        Ok(())
    }
}
