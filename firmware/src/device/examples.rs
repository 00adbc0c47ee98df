//! The examples that are added at run time. Those of one label share slots.
//!
//! To describe a word or a request is to leave the core's record of it at the front of the scratch.

use wug_core::text::{Spelling, fold};
use wug_core::{
    Arithmetic, Labeller, Meaning, MeantTokens, Method, Sense, Space, Task, Teaching, Token,
    Unmarked, Wording, is_same_label, is_thing_name, unmarked,
};

use super::finding::{Context, Name, checked, copy_name};
use super::reading::sentence_hash;
use crate::lexicon::{StoredExample, StoredLabel};
use crate::protocol::{Checked, Kept, KeptSentence};
use crate::{Device, Error, Learned, Result, Settings, Storage};

/// A longer example for `pick` is taken for a sentence that lacks its slot.
const TERM_WORDS: usize = 3;

/// As many guesses as say what a word is.
const GUESSES: u8 = 10;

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

impl<F: Storage> Device<'_, F> {
    /// Gives `label` one more example, and says whether that was new. The first one makes the label,
    /// unless the space has it compiled in. Names that differ only in case are one label.
    ///
    /// An example of [`Task::Pick`] is a word, or a sentence with `___`. One of [`Task::Match`] is a
    /// request, and one of [`Task::Things`] is a wording of the label `slot:value`.
    pub fn add_example(&mut self, task: Task, label: &str, example: &str) -> Result<bool> {
        let name = checked_name(task, label)?;
        let place = self.place_example(task, name, example)?;
        self.put_example(place, task, name, example)
    }

    fn put_example(&mut self, place: Place, task: Task, name: &str, example: &str) -> Result<bool> {
        let slot = match place {
            Place::Nowhere => return Ok(false),
            Place::Beside(slot) | Place::InsteadOf(slot) => slot,
            Place::NewSlot => self.lexicon.free_slot().or(Err(Error::NoRoomForExample))?,
        };
        let labeller = labeller(&self.space, task);
        let example = stored(split_record(&labeller, self.scratch)?.0, task, example);
        let new = (task as u8, labeller.model().to_bits(), name);
        let new = Some(new).filter(|_| !matches!(place, Place::Beside(_)));
        self.lexicon.add_example(slot, new, &example).map(|()| true)
    }

    /// What [`Device::add_example`] would make of an example.
    pub(crate) fn check_example(
        &mut self,
        task: Task,
        label: &str,
        example: &str,
    ) -> Result<Checked> {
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
            free_slots: self.lexicon.capacity.saturating_sub(self.lexicon.len()),
        })
    }

    /// Removes the examples that were added to `label`. Those that are compiled into the space stay.
    ///
    /// A power cut may leave some of them, which another call removes.
    pub fn remove_label(&mut self, task: Task, label: &str) -> Result<()> {
        let any = self.remove_examples(task, Some(label.trim_ascii()))?;
        any.then_some(()).ok_or(Error::UnknownLabel)
    }

    /// [`Device::remove_label`] for each of the task's labels.
    pub fn remove_labels(&mut self, task: Task) -> Result<()> {
        self.remove_examples(task, None).map(drop)
    }

    /// Adds again each example in `slot` that another space or network described, and then empties it.
    ///
    /// If one has no word that this space knows, the slot stays for the next.
    #[inline(never)]
    pub(super) fn describe_again_if_stale(&mut self, slot: u16) -> Result<()> {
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

    fn remove_examples(&mut self, task: Task, name: Option<&str>) -> Result<bool> {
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
    fn place_example(&mut self, task: Task, name: &str, example: &str) -> Result<Place> {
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
            if label.task != task as u8 {
                continue;
            } else if task != Task::Things && label.model != model {
                if matches!(place, Place::NewSlot) && (is_full || label.record_len.is_none()) {
                    place = Place::InsteadOf(slot);
                }
                continue;
            } else if !is_same_label(label.name, name) {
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

    /// Describes an example. [`Error::UnknownExample`] if it is empty, or is for `pick` and has no
    /// word that is known.
    fn describe_example(&mut self, task: Task, text: &str) -> Result<()> {
        let described = match task {
            _ if text.is_empty() => Err(Error::UnknownWord),
            Task::Match => self.describe_request(text),
            Task::Things => Ok(()),
            _ if self.tokens(text)?.iter().any(Token::is_slot) => {
                self.describe_word("___", &[text], false)
            }
            _ if text.split_ascii_whitespace().count() > TERM_WORDS => Err(Error::BadExample),
            _ => self.describe_term(text),
        };
        described.map_err(|error| match error {
            Error::UnknownWord | Error::Core(wug_core::Error::NoContext) => Error::UnknownExample,
            other => other,
        })
    }

    #[inline(never)]
    fn describe_request(&mut self, example: &str) -> Result<()> {
        let buffer = &mut Unmarked::new();
        let text = unmarked(example, buffer).or(Err(Error::TooLarge))?;
        let length = self.tokens(text)?.len();
        let context = Context::new(&mut self.lexicon, &self.space);
        let labeller = labeller(&self.space, Task::Match);
        let (record, scratch) = split_record(&labeller, self.scratch)?;
        labeller.describe_request(&context, text, &mut self.tokens[..length], scratch, record)?;
        context.finish()
    }

    /// Describes a word from what the lexicon has of it, and from `texts`.
    #[inline(never)]
    pub(super) fn describe_word(
        &mut self,
        word: &str,
        texts: &[&str],
        spelling: bool,
    ) -> Result<()> {
        let learned = &mut Learned::default();
        let slot = self.name(word, true, &mut learned.word)?;
        let stored = self.lexicon.get(slot)?.filter(|record| record.is_usable_in(&self.space));
        let teaching = stored.map_or(Teaching::NONE, |record| record.teaching());
        let is_taught = !teaching.is_empty();
        let texts = if teaching.meaning().is_some() { &[] } else { texts };
        let adds_up = stored.is_some_and(|record| record.has_current_evidence(&self.space));

        match stored {
            None if texts.is_empty() => return self.describe_term(word),
            Some(record) if texts.is_empty() && (is_taught || !adds_up) => {
                record.entry.vector.copy_to(self.vector);
            }
            _ => {
                let method = adds_up.then_some(Method::Wug);
                let usual = Settings { guesses: GUESSES, dry_run: true, ..Settings::default() };
                self.learn_into(word, texts, &Settings { method, spelling, ..usual }, learned)?;
            }
        }

        let mut wording = Wording::default();
        if !is_taught {
            let slot = slot.filter(|_| adds_up || texts.is_empty());
            self.add_wording(learned.word(), slot, texts, &mut wording)?;
        }
        let guesses = learned.guesses();
        let sense = if is_taught || guesses.is_empty() {
            Sense::Vector(self.vector)
        } else {
            Sense::Guessed {
                evidence: self.evidence,
                guesses,
                row: self.space.find(learned.word()),
            }
        };
        write_record(&self.space, sense, &wording, self.scratch)
    }

    /// Adds the sentences of the word in `slot` and those of `texts`, each once.
    #[inline(never)]
    fn add_wording(
        &mut self,
        word: &str,
        slot: Option<u16>,
        texts: &[&str],
        wording: &mut Wording,
    ) -> Result<()> {
        let mut kept = Kept::default();
        self.lexicon.get(slot)?.inspect(|record| kept.read(record.history.sentences, 0));
        for text in texts {
            kept.note(KeptSentence { hash: sentence_hash(word, text, self.scratch), text });
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        for KeptSentence { text, .. } in kept.sentences() {
            let tokens = &mut MeantTokens::new(&self.space, &context, word, text);
            wording.add_sentence(&self.space, text, tokens);
        }
        context.finish()
    }

    /// Describes a word or a term by itself, if all of it is known. The space's sense comes first.
    #[inline(never)]
    fn describe_term(&mut self, term: &str) -> Result<()> {
        let space = &self.space;
        let row = fold(term.trim_ascii(), space.casing(), &mut Spelling::new())
            .and_then(|term| space.find(term));
        if row.is_none() {
            let context = Context::new(&mut self.lexicon, space);
            let applied = Meaning::read(space, &context, "", term).and_then(|meaning| {
                let teaching = Teaching::from_stored(meaning.as_str());
                teaching.apply(space, &context, self.scratch, self.vector)
            });
            context.finish()?;
            applied.or(Err(Error::UnknownWord))?;
        }
        let sense = row.map_or(Sense::Vector(self.vector), Sense::Row);
        write_record(space, sense, &Wording::default(), self.scratch)
    }
}

#[inline(never)]
fn write_record(
    space: &Space<'_>,
    sense: Sense<'_>,
    wording: &Wording,
    scratch: &mut [f32],
) -> Result<()> {
    let labeller = labeller(space, Task::Pick);
    let (record, scratch) = split_record(&labeller, scratch)?;
    Ok(labeller.describe_word(sense, wording, scratch, record)?)
}

pub(super) fn labeller<'s>(space: &'s Space<'s>, task: Task) -> Labeller<'s> {
    Labeller::new(space, task, Arithmetic::Integer)
}

/// The record at the front of `scratch`, and the rest.
pub(super) fn split_record<'s>(
    labeller: &Labeller<'_>,
    scratch: &'s mut [f32],
) -> Result<(&'s mut [u8], &'s mut [f32])> {
    let parts = scratch.split_at_mut_checked(labeller.record_len() / size_of::<f32>());
    let (record, rest) = parts.ok_or(wug_core::Error::Scratch)?;
    Ok((bytemuck::cast_slice_mut(record), rest))
}

/// An example for `pick` is of use without its text, so one that is too long to keep is left out.
fn stored<'e>(record: &'e [u8], task: Task, example: &'e str) -> StoredExample<'e> {
    let text = example.as_bytes().trim_ascii();
    let is_left_out = task == Task::Pick && text.len() > KEPT_BYTES;
    StoredExample { record, text: if is_left_out { &[] } else { text } }
}

fn checked_name(task: Task, label: &str) -> Result<&str> {
    let name = checked(label.trim_ascii()).ok();
    name.filter(|name| task != Task::Things || is_thing_name(name)).ok_or(Error::BadLabel)
}
