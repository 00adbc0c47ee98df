//! One task's labels as the core reads them: the compiled ones first, then those in the flash.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use wug_core::{
    CompiledLabels, Example, LabelStore, Labeller, Space, Task, folded_label, is_same_label,
};

use super::describing::labeller;
use crate::device::context::Context;
use crate::lexicon::StoredLabel;
use crate::{Error, Storage};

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
pub(super) const SLOT_FLOATS: usize = size_of::<Added>() / size_of::<f32>();

pub(super) struct Store<'s, 'a, F> {
    context: &'s Context<'s, 'a, F>,
    compiled: Option<CompiledLabels<'s>>,
    compiled_things: Option<CompiledLabels<'s>>,
    added: &'s [Added],
    record_len: usize,
    /// How many labels there are.
    pub count: usize,
}

/// FNV-1a, whatever the case.
fn name_hash(name: &str) -> u32 {
    let mix = |hash: u32, letter| (hash ^ u32::from(letter)).wrapping_mul(0x0100_0193);
    folded_label(name).fold(0x811C_9DC5, mix)
}

#[inline(never)]
fn compiled<'s>(labeller: &Labeller<'s>) -> Result<Option<CompiledLabels<'s>>, Error> {
    labeller.compiled().map_err(|error| match error {
        wug_core::Error::OtherModel => Error::StaleLabels,
        other => other.into(),
    })
}

impl<'s, 'a, F: Storage> Store<'s, 'a, F> {
    /// Numbers the labels in the flash's `slots`, in memory from the front of `scratch`.
    #[inline(never)]
    pub fn new<'m: 's>(
        space: &'s Space<'s>,
        context: &'s Context<'s, 'a, F>,
        slots: Range<u16>,
        task: Task,
        scratch: &mut &'m mut [f32],
    ) -> Result<Self, Error> {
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
            self.context.label(added.slot, &mut |mut label: StoredLabel<'_>| {
                while let Some(one) = label.take_example(record_len) {
                    visit(
                        label.name,
                        Example {
                            label: added.number,
                            text: if with_text { one.text() } else { "" },
                            record: one.record,
                        },
                    );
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
