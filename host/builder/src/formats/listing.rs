//! The rows that an export writes: a space's, with a lexicon's over and after them.

use std::io::{self, Write};

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::Table;
use wug_runtime::text::{printable, quoted};
use wug_runtime::{Entry, Space, progress};

/// Values that one thread formats at a time, and that are formatted before any are written.
const TASK_VALUES: usize = 1 << 15;
const BATCH_TASKS: usize = 32;

/// Other tools end a word at the first of these.
const GAPS: [char; 7] = [' ', '\t', '\n', '\r', '\x0B', '\x0C', '\0'];

pub(super) struct Word<'a> {
    pub spelling: String,
    pub count: u64,
    row: Option<u32>,
    learned: Option<&'a [f32]>,
}

/// The words to write, and a warning if any had to be spelled another way.
pub(super) fn words<'a>(space: &Space, learned: &'a [Entry]) -> (Vec<Word<'a>>, Option<String>) {
    let view = space.view();
    let known = (0..view.words() as u32).map(|row| (view.word(row), Some(row), None));
    let learned = learned.iter().filter(|entry| entry.has_vector());
    let learned = learned.map(|entry| (&*entry.word, None, Some(&*entry.vector)));
    let mut words = Vec::new();
    let mut changed = Vec::new();
    let mut places = HashMap::default();
    for (word, row, learned) in known.chain(learned) {
        let spelling = printable(&word.replace(GAPS, "_"));
        if spelling != word {
            changed.push(word);
            if row.is_some() && view.find(&spelling).is_some() {
                continue;
            }
        }
        let place = *places.entry(spelling.clone()).or_insert(words.len());
        match words.get_mut(place) {
            Some(Word { learned: earlier, .. }) => *earlier = learned,
            None => words.push(Word {
                spelling,
                count: row.map_or(1, |row| view.count(row)),
                row,
                learned,
            }),
        }
    }
    let what = "Words whose spaces are written as _, or control characters as escapes";
    let warning = |first: &&str| format!("{what}: {}, first {}.", changed.len(), quoted(first));
    (words, changed.first().map(warning))
}

/// Words with their rows of one table.
pub(super) struct Listing<'a> {
    pub words: &'a [Word<'a>],
    pub table: Table<'a>,
    /// Only the meaning table has rows for learned words.
    pub is_meaning: bool,
}

impl<'a> Listing<'a> {
    /// Only the words that `table` has rows for.
    pub fn covered(words: &'a [Word<'a>], table: Table<'a>) -> Self {
        let is_covered =
            |word: &Word<'_>| word.row.is_some_and(|row| (row as usize) < table.rows());
        Self { words: &words[..words.partition_point(is_covered)], table, is_meaning: false }
    }

    /// Writes the bytes that `encode` appends for each word and vector, in order.
    pub fn write_rows(
        &self,
        file: &mut dyn Write,
        encode: fn(&str, &[f32], &mut Vec<u8>),
    ) -> io::Result<()> {
        let encode_all = |words: &[Word<'_>]| {
            let mut vector = vec![0.0; self.table.dimensions()];
            let mut bytes = Vec::new();
            for word in words {
                self.table.read(word.row.unwrap_or(u32::MAX), &mut vector);
                let learned = word.learned.filter(|_| self.is_meaning);
                encode(&word.spelling, learned.unwrap_or(&vector), &mut bytes);
            }
            bytes
        };
        let bar = progress::bar("writing", self.words.len() as u64);
        let task = TASK_VALUES.div_ceil(self.table.dimensions());
        for batch in self.words.chunks(BATCH_TASKS * task) {
            let parts: Vec<_> = batch.par_chunks(task).map(encode_all).collect();
            parts.iter().try_for_each(|part| file.write_all(part))?;
            bar.inc(batch.len() as u64);
        }
        Ok(())
    }
}
