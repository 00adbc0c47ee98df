//! The label of a word or a request, among those compiled into the space and those in the flash.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use wug_core::{
    CompiledLabels, Example, Finding, LabelStore, Labeller, Matcher, NoLabel, Space, Task, Weights,
    folded_label, is_same_label,
};

use super::examples::{labeller, split_record};
use super::finding::{Context, Name, copy_name};
use crate::{Device, Error, Question, Result, Storage, limits};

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
pub(super) fn floats_needed(space: &Space<'_>, words: usize, slots: usize) -> usize {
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
    pub fn pick(&mut self, word: &str, sentences: &[&str], question: &Question) -> Result<Choice> {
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
    ) -> Result<Choice> {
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
    ) -> Result<Choice> {
        let length = self.tokens(request)?.len();
        self.choose(Some((request, length)), question, report)
    }

    /// Passes `visit` the name of each of the task's labels, the compiled ones first.
    pub fn labels(&mut self, task: Task, visit: &mut dyn FnMut(&str)) -> Result<()> {
        self.lexicon.open()?;
        let slots = self.lexicon.slots();
        let context = &Context::new(&mut self.lexicon, &self.space);
        let store = Store::new(&self.space, context, slots, task, &mut &mut *self.scratch)?;
        (0..store.count).for_each(|label| store.name(label as u16, visit));
        context.finish()
    }

    /// Chooses for a request of so many tokens, or else for the record that the scratch starts with.
    #[inline(never)]
    fn choose(
        &mut self,
        request: Option<(&str, usize)>,
        question: &Question,
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<Choice> {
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
            let (name, _) = &mut ranked;
            store.name(number as u16, &mut |text| named = named.and(copy_name(name, text)));
            // There is room for every turn of the loop.
            let _ = choice.likeliest.push(ranked);
        }
        context.finish().and(named.or(Err(Error::BadLabel))).map(|()| choice)
    }
}

/// A slot of the flash that has examples of a label, or wordings of a thing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Added {
    name_hash: u32,
    /// The label's, or [`THING`].
    number: u16,
    slot: u16,
}

const THING: u16 = u16::MAX;

/// The floats of memory for each such slot.
const SLOT_FLOATS: usize = size_of::<Added>() / size_of::<f32>();

/// One task's labels as the core reads them: the compiled ones first.
struct Store<'s, 'a, F> {
    context: &'s Context<'s, 'a, F>,
    compiled: Option<CompiledLabels<'s>>,
    compiled_things: Option<CompiledLabels<'s>>,
    added: &'s [Added],
    record_len: usize,
    /// How many labels there are.
    count: usize,
}

/// FNV-1a, whatever the case.
fn name_hash(name: &str) -> u32 {
    let mix = |hash: u32, letter| (hash ^ u32::from(letter)).wrapping_mul(0x0100_0193);
    folded_label(name).fold(0x811C_9DC5, mix)
}

#[inline(never)]
fn compiled<'s>(labeller: &Labeller<'s>) -> Result<Option<CompiledLabels<'s>>> {
    labeller.compiled().map_err(|error| match error {
        wug_core::Error::OtherModel => Error::StaleLabels,
        other => other.into(),
    })
}

impl<'s, 'a, F: Storage> Store<'s, 'a, F> {
    /// Numbers the labels in the flash's `slots`, in memory from the front of `scratch`.
    #[inline(never)]
    fn new<'m: 's>(
        space: &'s Space<'s>,
        context: &'s Context<'s, 'a, F>,
        slots: Range<u16>,
        task: Task,
        scratch: &mut &'m mut [f32],
    ) -> Result<Self> {
        let own = labeller(space, task);
        let model = own.model().to_bits();
        let compiled_things = compiled(&labeller(space, Task::Things))?;
        let compiled = compiled(&own)?;
        let mut count = compiled.map_or(0, |compiled| compiled.count());

        let room: &mut [Added] = bytemuck::cast_slice_mut(scratch.as_chunks_mut::<SLOT_FLOATS>().0);
        let mut length = 0;
        for slot in slots {
            context.label(slot, &mut |label| {
                let name_hash = name_hash(label.name);
                let number = if label.task == task as u8 && label.model == model {
                    let mut earlier = room.iter().take(length).filter(|it| it.number != THING);
                    let met =
                        earlier.find(|met| met.name_hash == name_hash).map(|met| met.number.into());
                    let is_named = |name| is_same_label(name, label.name);
                    let known = met.or_else(|| compiled?.names().position(is_named));
                    count += usize::from(known.is_none());
                    known.unwrap_or(count - 1) as u16
                } else if label.task == Task::Things as u8 {
                    THING
                } else {
                    return;
                };
                if let Some(place) = room.get_mut(length) {
                    *place = Added { name_hash, number, slot };
                }
                length += 1;
            });
        }
        context.finish()?;

        let added =
            scratch.split_off_mut(..length * SLOT_FLOATS).ok_or(wug_core::Error::Scratch)?;
        let added = bytemuck::cast_slice(added.as_chunks::<SLOT_FLOATS>().0);
        Ok(Self { context, compiled, compiled_things, added, record_len: own.record_len(), count })
    }

    /// Passes `visit` each added example, or each added thing, with its label's name.
    #[inline(never)]
    fn each_added(&self, things: bool, with_text: bool, visit: &mut dyn FnMut(&str, Example<'_>)) {
        let record_len = if things { 0 } else { self.record_len };
        for added in self.added.iter().filter(|added| (added.number == THING) == things) {
            self.context.label(added.slot, &mut |mut label| {
                while let Some(one) = label.take_example(record_len) {
                    let text = if with_text { one.text() } else { "" };
                    visit(label.name, Example { label: added.number, text, record: one.record });
                }
            });
        }
    }
}

impl<F: Storage> LabelStore for Store<'_, '_, F> {
    fn examples(&self, with_text: bool, visit: &mut dyn FnMut(Example<'_>)) {
        if let Some(compiled) = &self.compiled {
            compiled.examples(with_text, visit);
        }
        self.each_added(false, with_text, &mut |_, example| visit(example));
    }

    fn name(&self, label: u16, take: &mut dyn FnMut(&str)) {
        if let Some(name) = self.compiled.and_then(|all| all.names().nth(label.into())) {
            take(name);
        } else if let Some(added) = self.added.iter().find(|added| added.number == label) {
            self.context.label(added.slot, &mut |label| take(label.name));
        }
    }

    fn things(&self, visit: &mut dyn FnMut(&str, &str)) {
        if let Some(things) = &self.compiled_things {
            things.examples(true, &mut |one| {
                visit(things.names().nth(one.label.into()).unwrap_or(""), one.text)
            });
        }
        self.each_added(true, true, &mut |name, thing| visit(name, thing.text));
    }
}
