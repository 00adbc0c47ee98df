//! The examples that are added at run time. Those of one label share slots.

use wug_core::text::Spelling;
use wug_core::{LabelStore, Task, is_same_label, is_thing_name};

use super::describing::{labeller, split_record};
use super::store::Store;
use crate::device::Device;
use crate::device::context::Context;
use crate::device::state::{Name, checked, copy_name};
use crate::lexicon::{StoredExample, StoredLabel};
use crate::protocol::Checked;
use crate::{Error, Storage};

/// The longest example for `pick` whose text is kept.
const KEPT_BYTES: usize = 255;

/// Where a new example would go.
enum Place {
    /// The label has it already.
    Nowhere,
    Beside(u16),
    /// In place of examples that another space or network described, if they have no text or
    /// there is no other room.
    InsteadOf(u16),
    NewSlot,
}

impl Place {
    fn or_instead_of(self, slot: u16) -> Self {
        if matches!(self, Self::NewSlot) { Self::InsteadOf(slot) } else { self }
    }
}

impl<F: Storage> Device<'_, F> {
    /// Gives `label` one more example, and says whether that was new. The first one makes the label,
    /// unless the space has it compiled in. Names that differ only in case are one label.
    ///
    /// An example of [`Task::Pick`] is a word, or a sentence with `___`. One of [`Task::Match`] is a
    /// request, and one of [`Task::Things`] is a wording of the label `slot:value`.
    pub fn add_example(&mut self, task: Task, label: &str, example: &str) -> Result<bool, Error> {
        let name = checked_name(task, label)?;
        let place = self.place_example(task, name, example)?;
        self.put_example(place, task, name, example)
    }

    fn put_example(
        &mut self,
        place: Place,
        task: Task,
        name: &str,
        example: &str,
    ) -> Result<bool, Error> {
        let slot = match place {
            Place::Nowhere => return Ok(false),
            Place::Beside(slot) | Place::InsteadOf(slot) => slot,
            Place::NewSlot => self.lexicon.free_slot().or(Err(Error::NoRoomForExample))?,
        };
        let labeller = labeller(&self.space, task);
        let example = stored(split_record(&labeller, self.scratch)?.0, task, example);
        let model = labeller.model().to_bits();
        let record_len = Some(example.record.len() as u16);
        let new = StoredLabel { task: task as u8, model, name, record_len, examples: &[] };
        let new = Some(&new).filter(|_| !matches!(place, Place::Beside(_)));
        self.lexicon.add_example(slot, new, &example).map(|()| true)
    }

    /// What [`Device::add_example`] would make of an example.
    pub(crate) fn check_example(
        &mut self,
        task: Task,
        label: &str,
        example: &str,
    ) -> Result<Checked, Error> {
        let name = checked_name(task, label)?;
        let place = match self.place_example(task, name, example) {
            Err(Error::UnknownExample) => None,
            place => Some(place?),
        };
        let bytes = labeller(&self.space, task).record_len() + stored(&[], task, example).bytes();
        Ok(Checked {
            is_known: place.is_some(),
            is_new: matches!(place, Some(Place::Beside(_) | Place::InsteadOf(_) | Place::NewSlot)),
            in_a_slot: (self.lexicon.label_room(name) / bytes) as u16,
            free_slots: self.lexicon.capacity().saturating_sub(self.lexicon.len()),
        })
    }

    /// Removes the examples that were added to `label`. Those that are compiled into the space stay.
    ///
    /// A power cut may leave some of them, which another call removes.
    pub fn remove_label(&mut self, task: Task, label: &str) -> Result<(), Error> {
        match self.remove_examples(task, Some(label.trim_ascii()))? {
            true => Ok(()),
            false => Err(Error::UnknownLabel),
        }
    }

    /// [`Device::remove_label`] for each of the task's labels.
    pub fn remove_labels(&mut self, task: Task) -> Result<(), Error> {
        self.remove_examples(task, None).map(drop)
    }

    /// Passes `visit` the name of each of the task's labels, the compiled ones first.
    pub fn labels(&mut self, task: Task, visit: &mut dyn FnMut(&str)) -> Result<(), Error> {
        self.lexicon.open()?;
        let slots = self.lexicon.slots();
        let context = &Context::new(&mut self.lexicon, &self.space);
        let store = Store::new(&self.space, context, slots, task, &mut &mut *self.scratch)?;
        (0..store.count).for_each(|label| store.name(label as u16, visit));
        context.finish()
    }

    /// Adds again each example in `slot` that another space or network described, and then empties it.
    ///
    /// If one has no word that this space knows, the slot stays for the next.
    #[inline(never)]
    pub(in crate::device) fn describe_again_if_stale(&mut self, slot: u16) -> Result<(), Error> {
        let mut outcome = Ok(());
        for index in 0.. {
            let Some(mut label) = self.lexicon.label(slot)? else { return Ok(()) };
            let task = [Task::Pick, Task::Match].into_iter().find(|&it| it as u8 == label.task);
            let task =
                task.filter(|&task| labeller(&self.space, task).model().to_bits() != label.model);
            let Some((task, record_len)) = task.zip(label.record_len) else { return Ok(()) };
            let name = &mut Name::new();
            copy_name(name, label.name)?;
            let mut examples = core::iter::from_fn(|| label.take_example(record_len.into()));
            let Some(example) = examples.nth(index) else { break };

            let text = &mut Spelling::new();
            text.push_str(example.text()).or(Err(Error::TooLarge))?;
            let added = self.place_example(task, name, text).and_then(|place| {
                let place = if let Place::InsteadOf(_) = place { Place::NewSlot } else { place };
                self.put_example(place, task, name, text)
            });
            outcome = outcome.and(added.map(drop));
        }
        outcome.and_then(|()| self.lexicon.clear(slot))
    }

    fn remove_examples(&mut self, task: Task, name: Option<&str>) -> Result<bool, Error> {
        let goes = |label: &StoredLabel<'_>| {
            label.task == task as u8 && name.is_none_or(|name| is_same_label(label.name, name))
        };
        self.lexicon.open()?;
        let mut any = false;
        for slot in self.lexicon.slots() {
            if self.lexicon.label(slot)?.is_some_and(|label| goes(&label)) {
                self.lexicon.clear(slot)?;
                any = true;
            }
        }
        Ok(any)
    }

    /// Describes `example`, and finds its place.
    fn place_example(&mut self, task: Task, name: &str, example: &str) -> Result<Place, Error> {
        self.lexicon.open()?;
        self.describe_example(task, example.trim_ascii())?;
        let labeller = labeller(&self.space, task);
        let model = labeller.model().to_bits();
        let example = stored(split_record(&labeller, self.scratch)?.0, task, example);
        let room = self.lexicon.label_room(name);

        let is_full = self.lexicon.free_slot().is_err();
        let mut place = Place::NewSlot;
        for slot in self.lexicon.slots() {
            let Some(mut label) = self.lexicon.label(slot)? else { continue };
            let is_stale = task != Task::Things && label.model != model;
            if label.task == task as u8 && is_stale && (is_full || label.record_len.is_none()) {
                place = place.or_instead_of(slot);
            }
            if label.task != task as u8 || is_stale || !is_same_label(label.name, name) {
                continue;
            }
            if label.record_len.is_some() && label.examples.len() + example.bytes() <= room {
                place = Place::Beside(slot);
            }
            while let Some(held) = label.take_example(example.record.len()) {
                // Two requests may have one record, so their texts decide.
                let is_same_text = task == Task::Pick || is_same_label(held.text(), example.text());
                if held.record == example.record && is_same_text {
                    return Ok(Place::Nowhere);
                }
            }
        }
        Ok(place)
    }
}

/// An example for `pick` is of use without its text, so one that is too long to keep is left out.
fn stored<'e>(record: &'e [u8], task: Task, example: &'e str) -> StoredExample<'e> {
    let text = example.as_bytes().trim_ascii();
    StoredExample {
        record,
        text: if task == Task::Pick && text.len() > KEPT_BYTES { &[] } else { text },
    }
}

fn checked_name(task: Task, label: &str) -> Result<&str, Error> {
    let name = checked(label.trim_ascii()).ok();
    name.filter(|name| task != Task::Things || is_thing_name(name)).ok_or(Error::BadLabel)
}
