//! Labelled examples with their records, as the core reads them.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use wug_core::{LabelStore, Outline, Task, folded_label, signs};

use super::Labels;
use super::examples::{Example, Examples};
use super::records::example_record;
use crate::error::require;
use crate::{Learner, Lexicon, Result, limits};

#[derive(Clone, Debug)]
pub(super) struct Recorded {
    pub label: u16,
    pub text: String,
    pub record: Vec<u8>,
    /// Made when a request first needs it.
    pub outline: OnceLock<Box<Outline>>,
}

/// One task's labels.
#[derive(Clone, Debug, Default)]
pub(super) struct Described {
    pub names: Vec<String>,
    pub examples: Vec<Recorded>,
    pub passed_over: Vec<Example>,
    pub warnings: Vec<String>,
}

impl Described {
    pub fn new(
        learner: &Learner,
        task: Task,
        lexicon: &Lexicon,
        mut source: Examples,
    ) -> Result<Self> {
        let mut described = Self::default();
        let labels = described.number_labels(&source)?;
        let record = |example| example_record(learner, task, lexicon, example);
        let records: Vec<_> = source.rows.par_iter().map(record).collect();

        let mut seen = HashSet::default();
        let mut first_uses = HashMap::<String, _>::default();
        let mut shared = Vec::new();
        for ((example, &label), record) in source.rows.iter().zip(&labels).zip(records) {
            let text = &example.text;
            let (owner, first) =
                *first_uses.entry(signs(text).collect()).or_insert((label, example));
            if owner != label && task != Task::Things {
                shared.push(format!(
                    "\"{text}\" ({} and {})",
                    source.place(first),
                    source.place(example)
                ));
            }
            match record.map_err(|why| source.fault(example, why))? {
                None => described.passed_over.push(example.clone()),
                // Copies would crowd the other examples out of the nearest few.
                Some(_) if !seen.insert((label, text.to_lowercase())) => {}
                Some(record) => described.push(label, text, record),
            }
        }

        let known: HashSet<_> = described.examples.iter().map(|example| example.label).collect();
        if let Some(place) = labels.iter().position(|label| !known.contains(label)) {
            let example @ Example { label, text, .. } = &source.rows[place];
            let cause = format!(
                "the label \"{label}\" has no example that the space or the lexicon knows: \
                 \"{text}\" is unknown"
            );
            return Err(source.fault(example, cause));
        }
        let named = |example: &Example| format!("\"{}\" ({})", example.text, source.place(example));
        let unknown: Vec<_> = described.passed_over.iter().map(named).collect();
        source.warn("unknown, and so not used", unknown);
        source.warn("one example has two labels", shared);
        Ok(Self { warnings: source.warnings, ..described })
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
    fn number_labels(&mut self, source: &Examples) -> Result<Vec<u16>> {
        use limits::{LABEL_EXAMPLES, LABELS, WORD_BYTES};
        require!(!source.rows.is_empty(), "there are no labels");
        let mut numbers = HashMap::<String, usize>::default();
        let mut number = |place, Example { label, text, .. }: &Example| {
            require!(place < LABEL_EXAMPLES, "this is over the limit of {LABEL_EXAMPLES} examples");
            require!(!label.is_empty(), "the label is empty");
            require!(!text.is_empty(), "the example is empty");
            require!(
                label.len() <= WORD_BYTES,
                "the label is over the limit of {WORD_BYTES} bytes"
            );
            let number = *numbers.entry(folded_label(label).collect()).or_insert(self.names.len());
            require!(number < LABELS, "this is over the limit of {LABELS} labels");
            self.names.extend((number == self.names.len()).then(|| label.clone()));
            Ok(number as u16)
        };
        let rows = source.rows.iter().enumerate();
        rows.map(|(place, row)| number(place, row).map_err(|why| source.fault(row, why))).collect()
    }
}

impl LabelStore for Labels {
    fn examples(&self, _: bool, visit: &mut dyn FnMut(wug_core::Example<'_>)) {
        for Recorded { label, text, record, .. } in &self.described.examples {
            visit(wug_core::Example { label: *label, text, record });
        }
    }

    fn name(&self, label: u16, take: &mut dyn FnMut(&str)) {
        self.described.names.get(usize::from(label)).inspect(|name| take(name));
    }

    fn things(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.things.pairs().for_each(|(name, wording)| visit(name, wording));
    }

    fn outline(&self, place: usize, parse: &mut dyn FnMut() -> Outline) -> Option<&Outline> {
        Some(self.described.examples.get(place)?.outline.get_or_init(|| parse().into()))
    }
}
