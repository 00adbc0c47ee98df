//! What picking and matching yield.

use serde::Serialize;
use wug_core::{Finding, NoLabel};

use crate::Guess;

/// A label, and the chance that it is the right one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// Its name.
    pub label: String,
    /// What all the labels leave of one is the chance that none fits.
    pub probability: f32,
}

impl Choice {
    /// For a label that was chosen elsewhere, as on a chip.
    pub fn new(label: String, probability: f32) -> Self {
        Self { label, probability }
    }
}

/// The label of a word.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Picked {
    /// The word, cased as the space's words are.
    pub word: String,
    /// The likeliest label, if it reaches the threshold.
    pub label: Option<String>,
    /// Every label, likeliest first.
    pub labels: Vec<Choice>,
    /// What the word may mean, if it was learned or taught.
    pub guesses: Vec<Guess>,
}

impl Picked {
    /// For a word that was labelled elsewhere, and so has no guesses.
    pub fn new(word: String, label: Option<String>, labels: Vec<Choice>) -> Self {
        Self { word, label, labels, guesses: Vec::new() }
    }
}

/// A value that a request gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Slot {
    /// The slot's name.
    pub slot: String,
    /// A thing's value, or a number in digits. There is none for words that must be asked about.
    pub value: Option<String>,
    /// The words of the request that say it.
    pub text: String,
    /// Their start and end, in characters.
    pub span: [usize; 2],
    /// If it has no value, those to offer, likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub likeliest: Vec<String>,
}

/// One thing to be done.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Command {
    /// Its label.
    pub label: String,
    /// Its values.
    pub slots: Vec<Slot>,
}

/// What a request asks for.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Matched {
    /// The label, if there is just one thing to be done.
    pub label: Option<String>,
    /// Every label, likeliest first.
    pub labels: Vec<Choice>,
    /// The request's words that neither the space nor the lexicon knows, numbers aside.
    pub unknown: Vec<String>,
    /// The label's values. If the request is unexplained, those of its likeliest label.
    pub slots: Vec<Slot>,
    /// Why there is no label.
    pub reason: Option<NoLabel>,
    /// Each thing to be done, in order.
    pub commands: Vec<Command>,
}

impl Matched {
    /// Takes the next of the core's findings about `request`.
    pub fn add(&mut self, request: &str, finding: &Finding<'_>) {
        let slots = self.commands.last_mut().map_or(&mut self.slots, |command| &mut command.slots);
        match *finding {
            Finding::Unknown(word) => self.unknown.push(word.into()),
            Finding::Command(label) => {
                self.commands.push(Command { label: label.into(), slots: Vec::new() });
            }
            Finding::Slot { slot, value, ref span } => slots.push(Slot {
                slot: slot.into(),
                value: value.map(String::from),
                text: request.get(span.clone()).unwrap_or_default().into(),
                span: [span.start, span.end]
                    .map(|end| request.get(..end).unwrap_or_default().chars().count()),
                likeliest: Vec::new(),
            }),
            Finding::Likely(value) => {
                slots.last_mut().into_iter().for_each(|slot| slot.likeliest.push(value.into()));
            }
            _ => {}
        }
    }

    /// Ends the findings.
    pub fn conclude(&mut self, reason: Option<NoLabel>, labels: Vec<Choice>) {
        self.reason = reason;
        self.labels = labels;
        if let [only] = &self.commands[..] {
            self.label = Some(only.label.clone());
            self.slots = only.slots.clone();
        }
    }
}
