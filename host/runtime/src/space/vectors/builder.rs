//! Orders foreign rows as a space's words, and matches further tables to them.

use std::cmp::Reverse;

use wug_core::space::format::{CASED, ESTIMATED_COUNTS, Meta};
use wug_core::{Encoding, TableKind};

use super::rows::{Rows, quoted};
use crate::space::{Draft, Section, Vocabulary};
use crate::{Result, Space};

/// The tokens in a usual sentence, since no foreign format counts sentences.
const SENTENCE_TOKENS: u64 = 20;

/// A vocabulary, and the tables that have been matched to it so far.
pub struct Builder {
    vocabulary: Vocabulary,
    dimensions: usize,
    encoding: Encoding,
    sections: Vec<Section<'static>>,
    pub remarks: Vec<String>,
}

impl Builder {
    pub fn new(
        mut rows: Rows,
        counts: Option<Vec<u64>>,
        encoding: Encoding,
    ) -> Result<Self, String> {
        let mut order = rows.usable();
        if order.is_empty() {
            return Err("every word is empty, not UTF-8, or over the limit on length".into());
        }
        let mut flags = if counts.is_none() { ESTIMATED_COUNTS } else { 0 };
        let counts = match counts {
            Some(counts) => {
                order.sort_by_key(|&row| Reverse(counts[row]));
                order.iter().map(|&row| counts[row].max(1)).collect()
            }
            None => estimate_counts(order.len()),
        };
        let tokens = counts.iter().try_fold(0_u64, |total, &count| total.checked_add(count));
        let tokens = tokens.ok_or("the counts are too large to add up")?;
        rows.select(&order);
        let Rows { words, dimensions, values, remarks, .. } = rows;
        // A marker such as <UNK> does not make a space cased, nor does a sign such as ℝ.
        let is_capital = |c: char| c.is_uppercase() && c.to_lowercase().ne([c]);
        if words.iter().any(|word| !word.starts_with(['<', '[']) && word.contains(is_capital)) {
            flags |= CASED;
        }
        let meta =
            Meta { tokens, sentences: tokens.div_ceil(SENTENCE_TOKENS), flags, ..Meta::default() };
        Ok(Self {
            vocabulary: Vocabulary { words, counts, sentence_counts: None, meta },
            sections: vec![Section::drained(
                TableKind::Meaning.tag(),
                encoding,
                values,
                dimensions,
            )],
            dimensions,
            encoding,
            remarks,
        })
    }

    /// Adds a table, matched by spelling. It may lack the rarest words, but no others.
    /// Its rows are as long as the meaning table's unless `dimensions` says otherwise.
    pub fn add(
        &mut self,
        kind: TableKind,
        mut rows: Rows,
        dimensions: Option<usize>,
    ) -> Result<(), String> {
        let name = kind.name();
        let dimensions = dimensions.unwrap_or(self.dimensions);
        if rows.dimensions != dimensions {
            return Err(format!(
                "the {name} table has {} dimensions, but its input vectors have {dimensions}",
                rows.dimensions
            ));
        }
        let index = rows.index();
        let words = &self.vocabulary.words;
        let order: Vec<_> =
            words.iter().map_while(|word| index.get(word.as_str()).copied()).collect();
        if let [missing, later @ ..] = &words[order.len()..] {
            if order.is_empty() || later.iter().any(|word| index.contains_key(word.as_str())) {
                return Err(format!(
                    "the {name} table has no row for {}: it may lack only the rarest words",
                    quoted(missing)
                ));
            }
            self.remarks.push(format!("The {name} table ends after word {}.", order.len()));
        }
        rows.select(&order);
        self.sections.push(Section::drained(kind.tag(), self.encoding, rows.values, dimensions));
        Ok(())
    }

    pub fn build(self, origin: &str) -> Result<Space> {
        let Self { vocabulary, sections, remarks, .. } = self;
        let estimated = (vocabulary.meta.flags & ESTIMATED_COUNTS != 0)
            .then_some("Counts are estimated from the order of the rows.");
        let lines = [origin].into_iter().chain(estimated).chain(remarks.iter().map(String::as_str));
        Draft { note: lines.collect::<Vec<_>>().join("\n"), vocabulary, sections, mean: None }
            .build()
    }
}

/// Counts by Zipf's law, as from a corpus of 100M tokens, or more where the vocabulary needs it.
fn estimate_counts(words: usize) -> Vec<u64> {
    let commonest = (50 * words as u64).max(8_000_000);
    (1..=words as u64).map(|rank| commonest / rank).collect()
}
