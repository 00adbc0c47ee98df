//! A board that runs wug's firmware, on a serial port or in QEMU.

mod answer;
mod link;
mod qemu;
mod transfer;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wug_core::{Casing, Correction, Task, folded_label};
use wug_firmware::limits;
use wug_firmware::protocol::{Info, LabelRequest, Request};
pub use wug_firmware::protocol::{Instructions, Question, Settings};
use wug_runtime::{Example, Matched, require, text};

pub use self::answer::Answer;
pub(crate) use self::answer::{Heard, Listened};
pub use self::link::{Device, Line};
pub use self::qemu::qemu_command;
use crate::{Entry, Error, Learned, Result};

/// How many guesses a device is asked for: as many as a host gives.
pub(crate) const GUESSES: u8 = 10;

/// A word that a device has learned and stored.
#[derive(Debug, Serialize)]
pub struct Outcome {
    /// The word, how each sentence was used, and its neighbours.
    #[serde(flatten)]
    pub answer: crate::Answer,
    /// What it cost, if the board can count.
    pub instructions: Option<Instructions>,
}

/// The label that a device gave a word or a request.
#[derive(Debug, Serialize)]
pub struct Chosen {
    /// The answer, with the five likeliest labels. A word has only those and its label.
    #[serde(flatten)]
    pub matched: Matched,
    /// What it cost, if the board can count.
    pub instructions: Option<u32>,
}

impl Device {
    /// The device's space, lexicon and limits.
    pub fn info(&mut self) -> Result<Info> {
        self.ask(&Request::Info).and_then(|answer| self.expect(answer.info))
    }

    /// Learns `word`. It is safe in the device's flash when this returns.
    pub fn learn(
        &mut self,
        word: &str,
        texts: &[impl AsRef<str>],
        how: Settings,
    ) -> Result<Outcome> {
        let texts = checked_sentences(texts)?;
        let word = &checked_word(word)?;
        let lesson = texts.iter().map(AsRef::as_ref).collect();
        let Answer { mut words, mut sentences, guesses, neighbours, instructions, .. } =
            self.ask(&Request::Learn(word, lesson, Settings { guesses: GUESSES, ..how }))?;

        let entry = Entry::from_summary(self.expect(words.pop())?.summary);
        sentences.iter_mut().zip(texts).for_each(|(report, text)| report.text = text.into());
        let mut learned = Learned::reported(entry, sentences);
        learned.guesses = guesses;
        Ok(Outcome { answer: crate::Answer { learned, neighbours }, instructions })
    }

    /// A learned word, with the sentences that the device has kept of it.
    pub fn show(&mut self, word: &str) -> Result<Entry> {
        let stored = self.ask(&Request::Show(Some(&checked_word(word)?)))?.words.pop();
        Ok(Entry::from_summary(self.expect(stored)?.summary))
    }

    /// Removes one word.
    pub fn forget(&mut self, word: &str) -> Result<()> {
        self.ask(&Request::Forget(&checked_word(word)?)).map(drop)
    }

    /// Takes one sentence back from a word. A word with no other is removed.
    pub fn forget_sentence(&mut self, word: &str, text: &str) -> Result<()> {
        self.ask(&Request::ForgetSentence(&checked_word(word)?, &text::composed(text))).map(drop)
    }

    /// Says what `word` means or does not, or takes that back: everything, if `meaning` is empty.
    pub fn teach(&mut self, word: &str, how: Correction, meaning: &str) -> Result<Answer> {
        let word = &checked_word(word)?;
        let mut said = match how {
            Correction::Means => wug_runtime::corrections(meaning),
            _ => vec![(how, meaning.into())],
        };
        let mut tell = |(how, meaning): (_, String)| {
            self.ask(&Request::Teach(word, &text::composed(&meaning), how))
        };
        let first = tell(said.remove(0))?;
        said.into_iter().try_fold(first, |_, next| tell(next))
    }

    /// The label of `word`, from all that the device knows of it and from `texts`.
    pub fn pick(&mut self, word: &str, texts: &[impl AsRef<str>], how: Question) -> Result<Chosen> {
        let word = &checked_word(word)?;
        let texts = checked_sentences(texts)?;
        self.choose(LabelRequest::Pick(word, texts.iter().map(AsRef::as_ref).collect(), how))
    }

    /// The label of `request`.
    pub fn match_request(&mut self, request: &str, threshold: Option<f32>) -> Result<Chosen> {
        self.choose(LabelRequest::Match(&text::composed(request), threshold))
    }

    fn choose(&mut self, request: LabelRequest<'_>) -> Result<Chosen> {
        let Answer { mut matched, instructions, .. } = self.ask(&Request::Labels(request))?;
        matched.conclude(matched.reason, matched.labels.clone());
        Ok(Chosen { matched, instructions: instructions.map(|spent| spent.learning) })
    }

    /// Adds examples that were read from `path`. Nothing is stored unless every label has an example
    /// that the device knows, and all of them fit.
    ///
    /// Returns how many the device lacked, and those that have no word which it knows.
    pub fn add_examples<'e>(
        &mut self,
        task: Task,
        examples: &'e [Example],
        path: &Path,
    ) -> Result<(usize, Vec<&'e Example>)> {
        let adding = |Example { label, text, .. }: &'e Example, dry_run| {
            Request::Labels(LabelRequest::Add(task, label, text, dry_run))
        };
        let mut labels = BTreeMap::<String, Vec<_>>::new();
        let mut new = Vec::new();
        let mut unknown = Vec::new();
        let mut free_slots = 0;
        for example in examples {
            let answer = self.ask(&adding(example, true));
            let answer = answer.map_err(|cause| Error::at_line(path, example.line, cause))?;
            let checked = self.expect(answer.checked)?;
            labels
                .entry(folded_label(&example.label).collect())
                .or_default()
                .push((example, checked));
            new.extend(checked.is_new.then_some(example));
            unknown.extend((!checked.is_known).then_some(example));
            free_slots = checked.free_slots.into();
        }
        if labels.is_empty() {
            return Err(Error::content(path, "there are no labels"));
        }

        let mut slots = 0;
        for examples in labels.values() {
            let checks = || examples.iter().map(|(_, checked)| checked);
            if !checks().any(|checked| checked.is_known) {
                let Example { label, line, .. } = examples[0].0;
                let cause = format!("the label \"{label}\" has no example that the device knows");
                return Err(Error::at_line(path, *line, cause));
            }
            let in_a_slot = checks().map(|checked| checked.in_a_slot.max(1)).min().unwrap_or(1);
            slots += checks().filter(|checked| checked.is_new).count().div_ceil(in_a_slot.into());
        }
        require!(
            slots <= free_slots,
            OverLimit,
            "{}: too many labels for the device: they take the room of {slots} words, and it has \
             room for {free_slots}. Put them in its space with `wug compile`",
            path.display()
        );

        new.iter().try_for_each(|example| self.ask(&adding(example, false)).map(drop))?;
        Ok((new.len(), unknown))
    }
}

/// The device folds the case, as its space has it.
pub(crate) fn checked_word(word: &str) -> Result<String> {
    text::checked_word(word, Casing::Cased)
}

fn checked_sentences(texts: &[impl AsRef<str>]) -> Result<Vec<Cow<'_, str>>> {
    let most = limits::SENTENCES;
    require!(texts.len() <= most, OverLimit, "a device takes at most {most} sentences at a time");
    Ok(texts.iter().map(|text| text::composed(text.as_ref())).collect())
}
