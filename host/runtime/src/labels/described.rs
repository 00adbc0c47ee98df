//! From labelled examples to the records that the core compares.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::{LabelStore, Task, Token, folded_label, signs};

use super::examples::{Example, Examples};
use super::hearing::hear;
use super::records::{meant_tokens, request_record, term_record, unmarked};
use crate::error::require;
use crate::{Error, Learner, Lexicon, Result, limits};

/// Marks an example's slot, and is the word that is learned from it: it is spelled like no other.
const SLOT: &str = "___";

/// A longer example for `pick` is taken for a sentence that lacks its slot.
const TERM_WORDS: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Recorded {
    pub label: u16,
    pub text: String,
    pub record: Vec<u8>,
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
        let record = |example: &Example| {
            example_record(learner, task, lexicon, example)
                .map_err(|why| source.fault(example, why))
        };
        let records: Vec<_> = source.rows.par_iter().map(record).collect();

        let mut has_example = vec![false; described.names.len()];
        let mut seen = foldhash::HashSet::default();
        for ((example, &label), record) in source.rows.iter().zip(&labels).zip(records) {
            let Some(record) = record? else {
                described.passed_over.push(example.clone());
                continue;
            };
            has_example[usize::from(label)] = true;
            // Copies would crowd the other examples out of the nearest few.
            if seen.insert((label, example.text.to_lowercase())) {
                described.examples.push(Recorded { label, text: example.text.clone(), record });
            }
        }
        if let Some(place) = labels.iter().position(|&label| !has_example[usize::from(label)]) {
            let example @ Example { label, text, .. } = &source.rows[place];
            let cause = format!(
                "the label \"{label}\" has no example that the space or the lexicon knows: \
                 \"{text}\" is unknown"
            );
            return Err(source.fault(example, cause));
        }

        let named = |example: &Example| format!("\"{}\" ({})", example.text, source.place(example));
        let unknown: Vec<_> = described.passed_over.iter().map(named).collect();
        source.warn("unknown, and so not used", &unknown);
        if task != Task::Things {
            source.warn("one example has two labels", &shared_examples(&source, &labels));
        }
        Ok(Self { warnings: source.warnings, ..described })
    }

    /// Each example's label and text.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let name = |label: u16| self.names.get(usize::from(label)).map_or("", String::as_str);
        self.examples.iter().map(move |example| (name(example.label), example.text.as_str()))
    }

    /// Lists the names, and returns the number of each example's label.
    fn number_labels(&mut self, source: &Examples) -> Result<Vec<u16>> {
        require!(!source.rows.is_empty(), "there are no labels");
        let over = |most, what| format!("this is over the limit of {most} {what}");
        if let Some(extra) = source.rows.get(limits::LABEL_EXAMPLES) {
            return Err(source.fault(extra, over(limits::LABEL_EXAMPLES, "examples")));
        }

        let mut numbers = HashMap::<String, usize>::default();
        let mut number = |example: &Example| {
            if example.label.is_empty() || example.text.is_empty() {
                let empty = if example.label.is_empty() { "label" } else { "example" };
                return Err(format!("the {empty} is empty"));
            }
            if example.label.len() > limits::WORD_BYTES {
                return Err(format!("the label is over the limit of {} bytes", limits::WORD_BYTES));
            }
            let name = folded_label(&example.label).collect();
            let number = *numbers.entry(name).or_insert(self.names.len());
            if number == limits::LABELS {
                return Err(over(limits::LABELS, "labels"));
            }
            self.names.extend((number == self.names.len()).then(|| example.label.clone()));
            Ok(number as u16)
        };
        source.rows.iter().map(|row| number(row).map_err(|why| source.fault(row, why))).collect()
    }
}

/// The examples that two labels have, each with both of its places.
fn shared_examples(source: &Examples, labels: &[u16]) -> Vec<String> {
    let mut first_places = HashMap::<String, usize>::default();
    let mut shared = Vec::new();
    for (place, example) in source.rows.iter().enumerate() {
        match first_places.entry(signs(&unmarked(&example.text).unwrap_or_default()).collect()) {
            Entry::Vacant(entry) => _ = entry.insert(place),
            Entry::Occupied(first) if labels[*first.get()] != labels[place] => {
                let places = [&source.rows[*first.get()], example].map(|row| source.place(row));
                shared.push(format!("\"{}\" ({})", example.text, places.join(" and ")));
            }
            Entry::Occupied(_) => {}
        }
    }
    shared
}

/// `None` for an example that has no known word.
fn example_record(
    learner: &Learner,
    task: Task,
    lexicon: &Lexicon,
    Example { label, text, .. }: &Example,
) -> Result<Option<Vec<u8>>> {
    match task {
        Task::Match => return request_record(learner, lexicon, text).map(Some),
        Task::Things => {
            require!(wug_core::is_thing_name(label), "expected slot:value, not \"{label}\"");
            return Ok(Some(Vec::new()));
        }
        _ => {}
    }
    if !meant_tokens(learner.space(), lexicon, text)?.iter().any(Token::is_slot) {
        require!(
            text.split(' ').count() <= TERM_WORDS,
            NoSlot,
            "an example for pick is a word, or a sentence with {SLOT} in the word's place"
        );
        return term_record(learner, lexicon, text);
    }

    match hear(learner, lexicon, SLOT, &[text]) {
        Err(Error::NoContext(_) | Error::Core(wug_core::Error::NoContext)) => Ok(None),
        heard => Ok(Some(heard?.record)),
    }
}

/// Labels and things, as the core reads them.
pub(super) struct Store<'a> {
    pub labels: &'a Described,
    pub things: &'a Described,
}

impl LabelStore for Store<'_> {
    fn examples(&self, _: bool, visit: &mut dyn FnMut(wug_core::Example<'_>)) {
        for Recorded { label, text, record } in &self.labels.examples {
            visit(wug_core::Example { label: *label, text, record });
        }
    }

    fn name(&self, label: u16, take: &mut dyn FnMut(&str)) {
        self.labels.names.get(usize::from(label)).inspect(|name| take(name));
    }

    fn things(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.things.pairs().for_each(|(name, wording)| visit(name, wording));
    }
}
