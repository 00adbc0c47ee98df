//! A device's labels: chosen among, added and removed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wug_core::{Casing, Finding, Task, folded_label};
use wug_firmware::protocol::{LabelRequest, Request};
use wug_runtime::{Columns, Example, Examples, Matched, require, text};

use super::answer::Found;
use super::{Device, checked_sentences};
use crate::{Error, Result};

/// The label that a device gave a word or a request.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Chosen {
    /// The answer, with the five likeliest labels. A word has only those and its label.
    #[serde(flatten)]
    pub matched: Matched,
    /// What it cost, if the board can count.
    pub instructions: Option<u32>,
}

/// What came of adding a file of labels.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Added {
    /// How many of its examples the device lacked.
    pub examples: usize,
    /// Those that were left out, because they have no word that the device knows.
    pub passed_over: Vec<Example>,
}

/// What one label of a file needs of a device.
struct Need<'e> {
    first: &'e Example,
    is_known: bool,
    new: usize,
    in_a_slot: usize,
}

impl Device {
    /// The label of `word`, from all that the device knows of it and from `sentences`.
    pub fn pick(
        &mut self,
        word: &str,
        sentences: &[impl AsRef<str>],
        threshold: Option<f32>,
        no_spelling: bool,
    ) -> Result<Chosen> {
        let word = &text::checked_word(word, Casing::Cased)?;
        let composed = checked_sentences(sentences)?;
        let sentences = composed.iter().map(AsRef::as_ref).collect();
        self.choose("", LabelRequest::Pick { word, sentences, threshold, no_spelling })
    }

    /// The label of `request`.
    pub fn match_request(&mut self, request: &str, threshold: Option<f32>) -> Result<Chosen> {
        let request = &text::composed(request);
        self.choose(request, LabelRequest::Match { request, threshold })
    }

    /// The names of the task's labels, the compiled ones first.
    pub fn labels(&mut self, task: Task) -> Result<Vec<String>> {
        Ok(self.ask(&Request::Labels(LabelRequest::List(task)))?.label_names)
    }

    /// Adds the examples of a labels file. Nothing is stored unless every label has an example that
    /// the device knows, and all of them fit.
    pub fn add_labels(&mut self, task: Task, path: &Path) -> Result<Added> {
        self.add_examples(task, &Examples::open(path, &Columns::default())?.rows, path)
    }

    /// [`Device::add_labels`] for examples that have been read from `path`.
    pub fn add_examples(&mut self, task: Task, examples: &[Example], path: &Path) -> Result<Added> {
        let mut added = Added::default();
        let mut new = Vec::new();
        let mut needs = BTreeMap::new();
        let mut free_slots = 0;
        for example in examples {
            let answer = self.ask(&adding(task, example, true));
            let checked =
                answer.map_err(|cause| Error::at_line(path, example.line, cause))?.checked;
            let checked = self.expect(checked)?;
            let in_a_slot = usize::from(checked.in_a_slot).max(1);
            let unmet = Need { first: example, is_known: false, new: 0, in_a_slot };
            let need =
                needs.entry(folded_label(&example.label).collect::<String>()).or_insert(unmet);
            need.is_known |= checked.is_known;
            need.in_a_slot = need.in_a_slot.min(in_a_slot);
            need.new += usize::from(checked.is_new);
            free_slots = checked.free_slots.into();
            new.extend(checked.is_new.then_some(example));
            added.passed_over.extend((!checked.is_known).then(|| example.clone()));
        }

        if needs.is_empty() {
            return Err(Error::content(path, "there are no labels"));
        }
        if let Some(Need { first, .. }) = needs.values().find(|need| !need.is_known) {
            let cause =
                format!("the label \"{}\" has no example that the device knows", first.label);
            return Err(Error::at_line(path, first.line, cause));
        }
        let slots: usize = needs.values().map(|need| need.new.div_ceil(need.in_a_slot)).sum();
        require!(
            slots <= free_slots,
            OverLimit,
            "{}: too many labels for the device: they take the room of {slots} words, and it has \
             room for {free_slots}. Put them in its space with `wug compile`",
            path.display()
        );

        for example in &new {
            self.ask(&adding(task, example, false))?;
        }
        added.examples = new.len();
        Ok(added)
    }

    /// Removes the examples that were added to `label`, or else to any of the task's labels.
    pub fn remove_labels(&mut self, task: Task, label: Option<&str>) -> Result<()> {
        let label = label.map(text::composed);
        self.ask(&Request::Labels(LabelRequest::Remove(task, label.as_deref()))).map(drop)
    }

    fn choose(&mut self, text: &str, request: LabelRequest<'_>) -> Result<Chosen> {
        let answer = self.ask(&Request::Labels(request))?;
        let mut matched = Matched::default();
        matched.label = answer.label;
        matched.unknown = answer.unknown;
        for found in &answer.found {
            matched.add(
                text,
                &match found {
                    Found::Command(label) => Finding::Command(label),
                    Found::Slot { slot, value, span } => {
                        Finding::Slot { slot, value: value.as_deref(), span: span.clone() }
                    }
                    Found::Likely(value) => Finding::Likely(value),
                },
            );
        }
        matched.conclude(answer.reason, answer.labels);
        Ok(Chosen { matched, instructions: answer.instructions.map(|spent| spent.learning) })
    }
}

fn adding(task: Task, example: &Example, dry_run: bool) -> Request<'_> {
    Request::Labels(LabelRequest::Add {
        task,
        label: &example.label,
        example: &example.text,
        dry_run,
    })
}
