//! Labelled examples with their records, as the core reads them.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use wug_core::{Outline, Task};

use super::records::Known;
use crate::limits::{LABEL_EXAMPLES, LABELS, WORD_BYTES};
use crate::{Example, Examples, Result, require};

#[derive(Clone, Debug)]
pub(super) struct Recorded {
    label: u16,
    pub text: String,
    pub record: Vec<u8>,
    /// Made when a request first needs it.
    pub outline: OnceLock<Box<Outline>>,
}

impl Recorded {
    pub fn in_core(&self) -> wug_core::Example<'_> {
        wug_core::Example { label: self.label, text: &self.text, record: &self.record }
    }
}

/// One task's labels.
#[derive(Clone, Debug, Default)]
pub(super) struct Described {
    pub names: Vec<String>,
    pub examples: Vec<Recorded>,
    /// The examples that have no known word.
    pub unknown: Vec<String>,
    pub warnings: Vec<String>,
}

impl Described {
    pub fn new(known: Known<'_>, task: Task, mut all: Examples) -> Result<Self> {
        let mut described = Self::default();
        let labels = described.number_labels(&all)?;
        let record = |row: &Example| known.example(task, &row.label, &row.text);
        let records: Vec<_> = all.rows.par_iter().map(record).collect();

        let mut seen = HashSet::default();
        let mut firsts = HashMap::<String, _>::default();
        let mut shared = Vec::new();
        let mut unknown = Vec::new();
        for ((row, &label), record) in all.rows.iter().zip(&labels).zip(records) {
            let Example { ref text, line, .. } = *row;
            let first = *firsts.entry(wug_core::signs(text).collect()).or_insert((label, line));
            if first.0 != label && task != Task::Things {
                shared.push(format!("\"{text}\" ({} and {})", all.place(first.1), all.place(line)));
            }
            match record.map_err(|why| all.fault(line, why))? {
                // Copies would crowd the other examples out of the nearest few.
                Some(_) if !seen.insert((label, text.to_lowercase())) => {}
                Some(record) => described.push(label, text, record),
                None => {
                    unknown.push(format!("\"{text}\" ({})", all.place(line)));
                    described.unknown.push(text.clone());
                }
            }
        }

        let used: HashSet<_> = described.examples.iter().map(|example| example.label).collect();
        if let Some(place) = labels.iter().position(|label| !used.contains(label)) {
            let Example { label, text, line } = &all.rows[place];
            let lacks = "has no example that the space or the lexicon knows";
            let cause = format!("the label \"{label}\" {lacks}: \"{text}\" is unknown");
            return Err(all.fault(*line, cause));
        }
        all.warn("unknown, and so not used", &unknown);
        all.warn("one example has two labels", &shared);
        Ok(Self { warnings: all.warnings, ..described })
    }

    pub fn push(&mut self, label: u16, text: &str, record: Vec<u8>) {
        self.examples.push(Recorded { label, text: text.into(), record, outline: OnceLock::new() });
    }

    /// Each example's label and text.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let name = |label: u16| self.names.get(usize::from(label)).map_or("", String::as_str);
        self.examples.iter().map(move |example| (name(example.label), example.text.as_str()))
    }

    /// Lists the names, and returns the number of each example's label.
    fn number_labels(&mut self, all: &Examples) -> Result<Vec<u16>> {
        require!(!all.rows.is_empty(), "there are no labels");
        let mut numbers = HashMap::<String, usize>::default();
        let mut number = |place, Example { label, text, .. }: &Example| {
            require!(place < LABEL_EXAMPLES, "this is over the limit of {LABEL_EXAMPLES} examples");
            require!(!label.is_empty(), "the label is empty");
            require!(!text.is_empty(), "the example is empty");
            let fits = label.len() <= WORD_BYTES;
            require!(fits, "the label is over the limit of {WORD_BYTES} bytes");
            let next = self.names.len();
            let number = *numbers.entry(wug_core::folded_label(label).collect()).or_insert(next);
            require!(number < LABELS, "this is over the limit of {LABELS} labels");
            self.names.extend((number == next).then(|| label.clone()));
            Ok(number as u16)
        };
        let rows = all.rows.iter().enumerate();
        rows.map(|(at, row)| number(at, row).map_err(|why| all.fault(row.line, why))).collect()
    }
}
