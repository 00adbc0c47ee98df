//! The flash lexicon as the engine's store.

use wug_core::engine::{Peek, Record as _, WordStore};
use wug_core::network::forms;
use wug_core::{Correction, Meaning, Method, ModelId, SentenceHash, Teaching, tombstone_name};

use super::context::Context;
use super::draft::Draft;
use super::state::copy_name;
use super::{Device, Learned};
use crate::lexicon::Record;
use crate::protocol::{Entry, Evidence, Floats, History, Sentences};
use crate::{Error, INFLECTIONS, Storage};

/// How a word is looked for.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    /// It must be there.
    Stored,
    /// It may be new, or be kept under another of its forms.
    AnyForm,
    /// It may be new, and its other forms are other words.
    OwnForm,
}

/// A device with one word open. The word's evidence and its vector are in the device's buffers.
pub(super) struct Editor<'e, 'a, F> {
    pub device: &'e mut Device<'a, F>,
    pub draft: Draft,
    pub learned: &'e mut Learned,
    /// How many guesses to put there.
    pub guesses: usize,
    lookup: Lookup,
    /// The count of instructions when the call began.
    start: u32,
}

impl<'e, 'a, F: Storage> Editor<'e, 'a, F> {
    #[inline(always)]
    pub fn new(device: &'e mut Device<'a, F>, learned: &'e mut Learned, lookup: Lookup) -> Self {
        let start = (device.instructions)();
        Self {
            draft: Draft::new(device.default_method),
            device,
            learned,
            guesses: 0,
            lookup,
            start,
        }
    }

    /// Opens the word in `slot`, or its tombstones.
    #[inline(never)]
    pub fn load(&mut self, slot: u16) -> Result<(), Error> {
        let Device { lexicon, space, evidence, default_method, .. } = self.device;
        let record = lexicon.get_any(slot)?.ok_or(Error::UnknownWord)?;
        self.draft.resume(&record, space, *default_method, evidence);
        self.draft.slot = Some(slot);
        Ok(())
    }

    /// Gives the draft its vector and guesses, and reports them.
    pub fn report(&mut self) -> Result<(), Error> {
        self.conclude()?;
        self.learned.sentences = self.draft.kept.sum.sentences;
        self.learned.instructions = self.device.instructions_since(self.start);
        Ok(())
    }

    /// Writes the draft into `slot`, with the vector that the device holds.
    #[inline(never)]
    pub fn store(&mut self, slot: u16) -> Result<(), Error> {
        let Draft { word, options, kept, teaching, .. } = &self.draft;
        let Device { lexicon, space, evidence, vector, .. } = self.device;
        let is_gone = self.draft.is_empty();
        let name = tombstone_name(word);
        let evidence = Evidence { sum: Floats::new(evidence), spelling: options.spelling };
        // Another method's is its vector untaught, to which an undoing returns.
        let has_evidence = !is_gone && (options.method == Method::Wug || !teaching.is_empty());
        let entry = Entry {
            space: space.fingerprint(),
            word: if is_gone { &name } else { word },
            method: options.method,
            sentences: kept.sum.sentences,
            confidence: self.learned.confidence,
            vector: Floats::new(if is_gone { &[] } else { vector }),
            evidence: has_evidence.then_some(evidence),
        };
        let history = History {
            model: ModelId::of(space, options.method).to_bits(),
            cwi: options.cwi,
            center: options.center,
            overflowed: kept.has_overflowed(),
            teaching,
            sentences: Sentences(&[]),
        };
        lexicon.set(slot, Record { entry, history }, kept)
    }

    fn remove(&mut self, slot: u16) -> Result<(), Error> {
        // Changed rows bear the word's trace, and its slot will go to another word.
        self.device.overlay_rows.fill(None);
        self.learned.confidence = None;
        match self.store(slot) {
            // Even the fullest flash can forget.
            Err(Error::Full(_)) => self.device.lexicon.clear(slot),
            stored => stored,
        }
    }
}

impl<F: Storage> WordStore for Editor<'_, '_, F> {
    type Error = Error;
    type Record = Draft;

    fn places(&self) -> u32 {
        self.device.lexicon.slots().end.into()
    }

    fn peek(&mut self, place: u32, visit: Peek<'_>) -> Result<(), Error> {
        if let Some(Record { entry, history }) = self.device.lexicon.get(place as u16)? {
            visit(entry.word, Teaching::from_stored(history.teaching));
        }
        Ok(())
    }

    #[inline(never)]
    fn get(&mut self, word: &str) -> Result<bool, Error> {
        let device = &mut *self.device;
        device.lexicon.open()?;
        let name = &mut self.draft.word;
        let own = match self.lookup {
            Lookup::Stored => {
                let slot = device.slot_of(word)?;
                copy_name(name, device.lexicon.get(slot)?.ok_or(Error::UnknownWord)?.entry.word)?;
                Some(slot)
            }
            lookup => device.name(word, matches!(lookup, Lookup::AnyForm), name)?,
        };
        copy_name(&mut self.learned.word, name)?;
        let slot = if own.is_some() { own } else { device.lexicon.find(&tombstone_name(name))? };
        // A draft is new when it is first opened, and only stored words are opened after that.
        device.evidence.fill(0.0);
        slot.map_or(Ok(()), |slot| self.load(slot))?;
        Ok(own.is_some())
    }

    fn record(&mut self) -> &mut Draft {
        &mut self.draft
    }

    #[inline(never)]
    fn put(&mut self) -> Result<(), Error> {
        if !self.draft.is_current {
            self.read_what_can_be_read()?;
        }
        if self.draft.is_empty() {
            self.draft.slot.map_or(Ok(()), |slot| self.remove(slot))?;
        } else {
            let own = self.draft.slot;
            let slot = own.map_or_else(|| self.device.new_slot(&mut self.learned.dropped), Ok)?;
            self.report()?;
            // A repeat does not wear the flash.
            if self.draft.is_changed {
                self.store(slot)?;
            }
        }
        self.device.lexicon.has_forgotten |= self.draft.has_forgotten;
        Ok(())
    }

    #[inline(never)]
    fn read_meaning(&mut self, typed: &str, _: Correction) -> Result<Meaning, Error> {
        let Device { lexicon, space, .. } = self.device;
        let context = Context::new(lexicon, space);
        let meaning = Meaning::read(space, &context, self.draft.word(), typed);
        context.finish()?;
        Ok(meaning?)
    }

    fn find_sentence(&mut self, text: &str) -> Option<SentenceHash> {
        let hash = sentence_hash(&self.draft.word, text, self.device.scratch);
        self.draft.kept.sum.has(hash).then_some(hash)
    }

    fn take_out(&mut self, hash: SentenceHash, text: &str) -> Result<(), Error> {
        let Draft { kept, options, is_current, .. } = &self.draft;
        let others_have_texts = kept.without_text() <= u32::from(self.draft.text(hash).is_none());
        if others_have_texts {
            self.draft.kept.sum.remove(hash, None, self.device.evidence);
            self.read_what_can_be_read()?;
        } else if *is_current && options.method.adds_up() {
            self.subtract(hash, text)?;
        } else {
            return Err(Error::SentencesNotKept);
        }
        self.draft.is_changed = true;
        self.draft.has_forgotten = true;
        Ok(())
    }

    fn take_out_unnamed(&mut self) {
        self.draft.kept.sum.remove_unnamed(self.device.evidence);
        self.draft.is_changed = true;
    }
}

/// The hash of a sentence about `word`. `scratch` is overwritten.
pub(super) fn sentence_hash(word: &str, text: &str, scratch: &mut [f32]) -> SentenceHash {
    match INFLECTIONS {
        true => forms::sentence_hash(word, text, bytemuck::cast_slice_mut(scratch)),
        false => SentenceHash::of(word, text),
    }
}
