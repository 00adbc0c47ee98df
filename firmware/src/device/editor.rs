//! One word of the flash while it is being changed, which makes the lexicon the engine's store.

use wug_core::engine::{self, Peek, Record as _, WordStore};
use wug_core::{
    Correction, Meaning, Method, ModelId, Options, RunningSum, SentenceHash, Space, Teaching,
    Tombstones, tombstone_name,
};

use super::finding::{Context, Name, copy_name};
use super::reading::sentence_hash;
use crate::lexicon::Record;
use crate::protocol::{Entry, Evidence, Floats, History, Kept, TombstoneList};
use crate::{Device, Error, Learned, Result, Settings, Storage, TEACHING, WhenFull, limits};

/// A word, and how its sentences are read.
pub(super) struct Subject {
    pub word: Name,
    pub options: Options,
    pub seed: u64,
}

pub(super) struct Draft {
    pub subject: Subject,
    pub kept: Kept,
    pub teaching: heapless::String<{ limits::TEACHING_BYTES }>,
    /// Where it is stored, or its tombstones are.
    pub slot: Option<u16>,
    /// Whether the device's buffer holds its evidence under this space's model.
    pub is_current: bool,
    /// Whether it differs from what is stored.
    pub is_changed: bool,
    /// Whether it has lost a text that older records of it still hold.
    pub has_forgotten: bool,
}

impl Draft {
    /// Becomes `record` in all but its spelling, and gives `evidence` what its sentences gave.
    #[inline(never)]
    pub fn resume(
        &mut self,
        record: &Record<'_>,
        space: &Space<'_>,
        default_method: Method,
        evidence: &mut [f32],
    ) {
        let Record { entry, history } = record;
        self.kept.clear();
        self.kept.read(history.sentences, entry.sentences);
        self.teaching.clear();
        // No record has a longer one.
        let _ = self.teaching.push_str(history.teaching);

        let is_bare = entry.sentences == 0;
        let method = (!is_bare).then_some(entry.method);
        let spelling = entry.evidence.is_none_or(|evidence| evidence.spelling);
        let History { cwi, center, .. } = *history;
        let settings = Settings { method, cwi, center, spelling, ..Settings::default() };
        self.subject.options = settings.options(default_method);

        let is_usable = record.is_current(space);
        let sum = record.evidence().filter(|_| is_usable && !is_bare);
        evidence.fill(0.0);
        sum.inspect(|sum| sum.copy_to(evidence));
        self.is_current = sum.is_some() || is_bare;
        self.is_changed = !is_usable || entry.word != self.subject.word.as_str();
        self.has_forgotten = false;
    }

    /// Whether there is neither a sentence nor a teaching to make the word of.
    pub fn is_empty(&self) -> bool {
        self.kept.sum.sentences == 0 && self.teaching.is_empty()
    }
}

impl engine::Record for Draft {
    type List = TombstoneList;

    fn word(&self) -> &str {
        &self.subject.word
    }

    fn teaching(&self) -> Teaching<'_> {
        Teaching::from_stored(&self.teaching)
    }

    fn set_teaching(&mut self, teaching: Teaching<'_>) -> Result<(), wug_core::Error> {
        self.is_changed = true;
        self.teaching.clear();
        self.teaching.push_str(teaching.stored()).or(Err(wug_core::Error::TeachingFull))
    }

    fn tombstones(&self) -> &Tombstones<TombstoneList> {
        &self.kept.tombstones
    }

    fn tombstones_mut(&mut self) -> &mut Tombstones<TombstoneList> {
        &mut self.kept.tombstones
    }

    fn hash(&self, index: usize) -> Option<SentenceHash> {
        self.kept.sum.hashes().get(index).copied().map(SentenceHash::from_short)
    }

    fn uncounted(&self) -> Option<SentenceHash> {
        let last = self.kept.sum.hashes().last().filter(|_| self.kept.has_overflowed());
        last.copied().map(SentenceHash::from_short)
    }

    fn text(&self, hash: SentenceHash) -> Option<&str> {
        Some(self.kept.texts.get(hash).text).filter(|text| !text.is_empty())
    }

    fn clear(&mut self) {
        self.kept.sum = RunningSum::default();
        self.is_current = true;
        self.has_forgotten = true;
    }
}

/// How a word is looked for.
#[derive(Clone, Copy, PartialEq)]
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
    pub start: u32,
}

impl<'e, 'a, F: Storage> Editor<'e, 'a, F> {
    #[inline(always)]
    pub fn new(device: &'e mut Device<'a, F>, learned: &'e mut Learned, lookup: Lookup) -> Self {
        let options = Settings::default().options(device.default_method);
        let draft = Draft {
            subject: Subject { word: Name::new(), options, seed: 0 },
            kept: Kept::default(),
            teaching: heapless::String::new(),
            slot: None,
            is_current: true,
            is_changed: false,
            has_forgotten: false,
        };
        Self { start: (device.instructions)(), device, draft, learned, guesses: 0, lookup }
    }

    /// Opens the word in `slot`, or its tombstones.
    #[inline(never)]
    pub fn load(&mut self, slot: u16) -> Result<()> {
        let Device { lexicon, space, evidence, default_method, .. } = self.device;
        let record = lexicon.get_any(slot)?.ok_or(Error::UnknownWord)?;
        self.draft.resume(&record, space, *default_method, evidence);
        self.draft.slot = Some(slot);
        Ok(())
    }

    /// Writes the draft into `slot`, with the vector that the device holds.
    #[inline(never)]
    fn store(&mut self, slot: u16) -> Result<()> {
        let Draft { subject: Subject { word, options, .. }, kept, teaching, .. } = &self.draft;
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
            ..History::UNRECORDED
        };
        lexicon.set(slot, Record { entry, history }, kept)
    }

    /// A slot for a new word: a free one, or else that of the word which gives way. The newcomer's
    /// record replaces that in one write, so nothing is lost unless it is stored.
    #[inline(never)]
    fn new_slot(&mut self) -> Result<u16> {
        let Device { lexicon, space, overlay_rows, when_full, .. } = self.device;
        let mut chosen = lexicon.free_slot();
        if !TEACHING || chosen.is_ok() || *when_full == WhenFull::Refuse {
            return chosen;
        }
        let mut least = None;
        for slot in lexicon.slots() {
            let Some(Record { entry, history }) = lexicon.get(slot)? else { continue };
            let is_of_this_space = entry.space == space.fingerprint();
            let usefulness = (is_of_this_space, entry.sentences, entry.confidence.unwrap_or(0.0));
            if history.teaching.is_empty() && least.is_none_or(|least| usefulness < least) {
                least = Some(usefulness);
                chosen = Ok(slot);
                copy_name(&mut self.learned.dropped, entry.word)?;
            }
        }
        chosen.inspect(|_| overlay_rows.fill(None))
    }
}

impl<F: Storage> WordStore for Editor<'_, '_, F> {
    type Error = Error;
    type Record = Draft;

    fn places(&self) -> u32 {
        self.device.lexicon.slots().end.into()
    }

    fn peek(&mut self, place: u32, visit: Peek<'_>) -> Result<()> {
        self.device.lexicon.get(place as u16)?.inspect(|it| visit(it.entry.word, it.teaching()));
        Ok(())
    }

    #[inline(never)]
    fn get(&mut self, word: &str) -> Result<bool> {
        let device = &mut *self.device;
        device.lexicon.open()?;
        let name = &mut self.draft.subject.word;
        let own = if self.lookup == Lookup::Stored {
            let slot = device.slot_of(word)?;
            copy_name(name, device.lexicon.word(slot)?.entry.word)?;
            Some(slot)
        } else {
            device.name(word, self.lookup == Lookup::AnyForm, name)?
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
    fn put(&mut self) -> Result<()> {
        if !self.draft.is_current {
            self.read_what_can_be_read()?;
        }
        if !self.draft.is_empty() {
            let slot = self.draft.slot.map_or_else(|| self.new_slot(), Ok)?;
            self.conclude()?;
            // A repeat does not wear the flash.
            if self.draft.is_changed {
                self.store(slot)?;
            }
        } else if let Some(slot) = self.draft.slot {
            // Changed rows bear the word's trace, and its slot will go to another word.
            self.device.overlay_rows.fill(None);
            self.learned.confidence = None;
            match self.store(slot) {
                // Even the fullest flash can forget.
                Err(Error::Full(_)) => self.device.lexicon.clear(slot)?,
                stored => stored?,
            }
        }
        self.device.lexicon.has_forgotten |= self.draft.has_forgotten;
        Ok(())
    }

    #[inline(never)]
    fn read_meaning(&mut self, typed: &str, _: Correction) -> Result<Meaning> {
        let Device { lexicon, space, .. } = self.device;
        let context = Context::new(lexicon, space);
        let meaning = Meaning::read(space, &context, self.draft.word(), typed);
        context.finish()?;
        Ok(meaning?)
    }

    fn find_sentence(&mut self, text: &str) -> Option<SentenceHash> {
        let hash = sentence_hash(self.draft.word(), text, self.device.scratch);
        self.draft.kept.sum.has(hash).then_some(hash)
    }

    fn take_out(&mut self, hash: SentenceHash, text: &str) -> Result<()> {
        let Draft { kept, subject, is_current, .. } = &self.draft;
        let others_have_texts = kept.without_text() <= u32::from(self.draft.text(hash).is_none());
        if others_have_texts {
            self.draft.kept.sum.remove(hash, None, self.device.evidence);
            self.read_what_can_be_read()?;
        } else if *is_current && subject.options.method.adds_up() {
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
