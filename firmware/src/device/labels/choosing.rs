//! The label of a word or a request.

use wug_core::{Finding, LabelStore, Matcher, NoLabel, Space, Task, Weights};

use super::describing::{labeller, split_record};
use super::store::{SLOT_FLOATS, Store};
use crate::device::Device;
use crate::device::context::Context;
use crate::device::state::{Name, copy_name};
use crate::{Error, Storage, limits};

/// How a label is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The probability that a label needs, or else [`Task::default_threshold`].
    pub threshold: Option<f32>,
    /// Whether [`Device::pick`] draws on the word's spelling.
    pub spelling: bool,
}

impl Default for Question {
    fn default() -> Self {
        Self { threshold: None, spelling: true }
    }
}

/// The likeliest labels of a word or a request.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    likeliest: heapless::Vec<(Name, f32), { limits::RANKED_LABELS }>,
    reason: Option<NoLabel>,
}

impl Choice {
    /// The likeliest label, if it is likely enough to act on.
    pub fn label(&self) -> Option<&str> {
        self.labels().next().filter(|_| self.reason.is_none()).map(|(label, _)| label)
    }

    /// Why there is no label, if there is none.
    pub fn reason(&self) -> Option<NoLabel> {
        self.reason
    }

    /// Up to [`limits::RANKED_LABELS`] labels with their probabilities, likeliest first.
    pub fn labels(&self) -> impl Iterator<Item = (&str, f32)> {
        self.likeliest.iter().map(|(label, probability)| (&**label, *probability))
    }
}

/// The scratch that choosing needs, if each of so many slots holds a label of its own.
pub(in crate::device) fn floats_needed(space: &Space<'_>, words: usize, slots: usize) -> usize {
    let needed = |task| {
        let labeller = labeller(space, task);
        let compiled = labeller.compiled().ok().flatten().map_or(0, |compiled| compiled.count());
        labeller.record_len() / size_of::<f32>() + labeller.request_scratch_len(words) + compiled
    };
    needed(Task::Pick).max(needed(Task::Match)) + (1 + SLOT_FLOATS) * slots
}

impl<F: Storage> Device<'_, F> {
    /// Gives `word` one of the labels of [`Task::Pick`], from all that is known of it and from
    /// `sentences`, if there are any. It stores nothing.
    pub fn pick(
        &mut self,
        word: &str,
        sentences: &[&str],
        question: &Question,
    ) -> Result<Choice, Error> {
        self.lexicon.open()?;
        self.describe_word(word, sentences, question.spelling)?;
        self.choose(None, question, &mut |_| ())
    }

    /// Gives `request` one of the labels of [`Task::Match`], and passes each word that neither the
    /// space nor the lexicon knows to `unknown`. It stores nothing.
    pub fn match_request(
        &mut self,
        request: &str,
        question: &Question,
        unknown: &mut dyn FnMut(&str),
    ) -> Result<Choice, Error> {
        self.match_commands(request, question, &mut |finding| {
            if let Finding::Unknown(word) = finding {
                unknown(word);
            }
        })
    }

    /// [`Device::match_request`], which also passes `report` each command and its slots.
    pub fn match_commands(
        &mut self,
        request: &str,
        question: &Question,
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<Choice, Error> {
        let length = self.tokens(request)?.len();
        self.choose(Some((request, length)), question, report)
    }

    /// Chooses for a request of so many tokens, or else for the record that the scratch starts with.
    #[inline(never)]
    fn choose(
        &mut self,
        request: Option<(&str, usize)>,
        question: &Question,
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<Choice, Error> {
        let task = if request.is_some() { Task::Match } else { Task::Pick };
        let threshold = question.threshold.unwrap_or(task.default_threshold());
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::BadThreshold);
        }
        let labeller = labeller(&self.space, task);
        let (record, mut scratch) = split_record(&labeller, self.scratch)?;
        let slots = self.lexicon.slots();
        let context = &Context::new(&mut self.lexicon, &self.space);
        let store = &Store::new(&self.space, context, slots, task, &mut scratch)?;
        let spare = scratch.len().saturating_sub(labeller.scratch_len());
        if store.count > spare {
            return Err(Error::TooManyLabels(spare as u16));
        }

        let (probabilities, scratch) = scratch.split_at_mut(store.count);
        let reason = match request {
            Some((request, length)) => {
                let weights = Weights::FITTED;
                let matcher = Matcher { labeller, lexicon: context, store, weights, threshold };
                matcher.answer(request, &mut self.tokens[..length], scratch, probabilities, report)
            }
            None => {
                let label = labeller.pick(record, store, threshold, scratch, probabilities);
                label.map(|label| label.is_none().then_some(NoLabel::Unsure))
            }
        };
        let reason = reason.map_err(|error| match error {
            wug_core::Error::NoWords => Error::NoWords,
            wug_core::Error::NoLabels => Error::NoLabels,
            other => other.into(),
        })?;

        let mut choice = Choice { reason, ..Choice::default() };
        let mut named = Ok(());
        for _ in 0..probabilities.len().min(limits::RANKED_LABELS) {
            let likelier =
                |a: usize, b: usize| if probabilities[b] > probabilities[a] { b } else { a };
            let number = (1..probabilities.len()).fold(0, likelier);
            let mut ranked = (Name::new(), core::mem::replace(&mut probabilities[number], -1.0));
            store
                .name(number as u16, &mut |name| named = named.and(copy_name(&mut ranked.0, name)));
            // There is room for every turn of the loop.
            let _ = choice.likeliest.push(ranked);
        }
        context.finish().and(named.or(Err(Error::BadLabel))).map(|()| choice)
    }
}
