//! Learned words, and labels, in flash.
//!
//! Each has a numbered slot in a log. Learning, relearning and forgetting each append one
//! record, so each happens wholly or not at all.

mod item;
mod label;
mod log;
mod pages;
mod record;
#[cfg(test)]
mod tests;

use core::num::NonZeroU16;
use core::ops::Range;

use wug_core::space::format::checksum;

#[cfg(feature = "labels")]
pub(crate) use self::label::{StoredExample, StoredLabel};
pub use self::log::Slot;
use self::log::{KEY_BYTES, Log};
use self::pages::{Aligned, LARGEST_UNIT, Pages};
pub(crate) use self::record::Record;
use crate::protocol::Kept;
use crate::{Error, Storage, limits};

/// Pages that hold no share of the capacity: one for compacting into, and one so that a full
/// lexicon can still relearn and forget.
const SPARE_PAGES: u32 = 2;

/// A lexicon with more than one in so many of its slots in use is crowded. It then writes compact
/// records, since both the bytes of a change and the bytes that are in use wear the flash.
const CROWDING: u16 = 4;

/// The tag of every label. No word has it.
const LABEL_TAG: NonZeroU16 = NonZeroU16::MIN;

/// The least tag of a word. That of a forgotten word's tombstones lies between the two.
const WORD_TAG: NonZeroU16 = NonZeroU16::new(0x8000).unwrap();

/// The fewest bytes that a record has for its sentences.
const LEAST_SENTENCE_BYTES: usize = 16;

/// The largest record that any release has written: the first format's, in 128 dimensions.
const ITEM_BYTES: usize = record::largest_plain_bytes(128).next_multiple_of(LARGEST_UNIT);
const _: () = assert!(record::largest_bytes(limits::DIMENSIONS) <= ITEM_BYTES);

/// Room for one record.
pub struct RecordBuffer(Aligned<ITEM_BYTES>);

impl RecordBuffer {
    /// All zeros.
    pub const EMPTY: Self = Self(Aligned([0; ITEM_BYTES]));
}

fn tag(word: &str) -> NonZeroU16 {
    let class = if record::names_tombstones(word) { LABEL_TAG.saturating_add(1) } else { WORD_TAG };
    class | checksum(word.as_bytes()) as u16 & 0x7FFF
}

fn is_tombstone(slot: &Slot) -> bool {
    slot.tag > Some(LABEL_TAG) && slot.tag < Some(WORD_TAG)
}

fn tag_of_record(bytes: &[u8]) -> Result<Option<NonZeroU16>, Error> {
    // Firmware that was built without labels still keeps them.
    if bytes.first_chunk().is_some_and(|mark| label::MARKS.contains(mark)) {
        return Ok(Some(LABEL_TAG));
    }
    Ok(Record::read(bytes)?.map(|record| tag(record.entry.word)))
}

pub(crate) struct FlashLexicon<'a, F> {
    log: Log<'a, F>,
    item: &'a mut [u8; ITEM_BYTES],
    capacity: u16,
    /// The most bytes that a word's item may take, so that a full lexicon fits the flash.
    share: usize,
    /// No slot from this one on has a word.
    end: u16,
    /// Whether the slots say what the flash holds.
    is_open: bool,
    /// Whether old records hold text that has been forgotten.
    pub has_forgotten: bool,
}

impl<'a, F: Storage> FlashLexicon<'a, F> {
    /// A lexicon for a space of these dimensions. It reads nothing yet.
    pub fn new(
        flash: F,
        range: Range<u32>,
        dimensions: usize,
        buffer: &'a mut RecordBuffer,
        slots: &'a mut [Slot],
    ) -> Result<Self, Error> {
        let pages = Pages::new(flash, range).ok_or(Error::FlashRange)?;
        let usable_pages = pages.count().saturating_sub(SPARE_PAGES) as usize;
        let most_words = slots.len().min(u16::MAX.into());
        let log = Log::new(pages, slots);
        let largest = log.padded(record::largest_bytes(dimensions));
        let most_in_a_page = log.page_bytes() / (log.header_bytes() + largest);
        let capacity = most_words.min(usable_pages * most_in_a_page);
        if capacity == 0 {
            return Err(Error::FlashRange);
        }

        let each = log.page_bytes() / capacity.div_ceil(usable_pages) - log.header_bytes();
        let packed = record::largest_packed_bytes(dimensions);
        let share = (each - each % log.unit()).max(packed + LEAST_SENTENCE_BYTES).min(ITEM_BYTES);
        Ok(Self {
            log,
            item: &mut buffer.0.0,
            capacity: capacity as u16,
            share,
            end: 0,
            is_open: false,
            has_forgotten: false,
        })
    }

    /// Reads the flash, if need be. This comes before any other use.
    pub fn open(&mut self) -> Result<(), Error> {
        if !self.is_open {
            self.log.open(self.item, tag_of_record)?;
            let last = self.log.slots().iter().rposition(|slot| slot.tag.is_some());
            self.end = last.map_or(0, |last| last as u16 + 1);
            self.is_open = true;
            log!(debug, "the lexicon holds {=u16} words", self.len());
        }
        Ok(())
    }

    /// The words and the labels.
    pub fn len(&self) -> u16 {
        self.log.slots().iter().filter(|slot| slot.tag.is_some() && !is_tombstone(slot)).count()
            as u16
    }

    pub fn capacity(&self) -> u16 {
        self.capacity
    }

    /// The slots that may have a word. After a narrower space, some lie past the capacity.
    pub fn slots(&self) -> Range<u16> {
        0..self.end
    }

    /// The word in `slot`, if there is one.
    pub fn get(&mut self, slot: u16) -> Result<Option<Record<'_>>, Error> {
        match self.log.slots().get(usize::from(slot)) {
            Some(held) if held.tag >= Some(WORD_TAG) => self.get_any(slot),
            _ => Ok(None),
        }
    }

    /// The same, or the tombstones of a word that was forgotten.
    #[inline(never)]
    pub fn get_any(&mut self, slot: u16) -> Result<Option<Record<'_>>, Error> {
        match self.log.slots().get(usize::from(slot)) {
            Some(&slot) if slot.tag > Some(LABEL_TAG) => {
                Record::read(self.log.get(slot, self.item)?)
            }
            _ => Ok(None),
        }
    }

    /// The slot of the word with exactly this spelling.
    pub fn find(&mut self, word: &str) -> Result<Option<u16>, Error> {
        let wanted = Some(tag(word));
        for slot in self.slots() {
            if self.log.slots()[usize::from(slot)].tag == wanted
                && self.get_any(slot)?.is_some_and(|record| record.entry.word == word)
            {
                return Ok(Some(slot));
            }
        }
        Ok(None)
    }

    /// An empty slot or, if tombstones have taken up the capacity, one of theirs.
    pub fn free_slot(&self) -> Result<u16, Error> {
        let slots = self.log.slots();
        let has_room =
            slots.iter().filter(|slot| slot.tag.is_some()).count() < self.capacity.into();
        let is_free = |slot: &Slot| if has_room { slot.tag.is_none() } else { is_tombstone(slot) };
        let free = slots.iter().position(is_free).filter(|_| self.len() < self.capacity);
        free.map(|slot| slot as u16).ok_or(Error::Full(self.capacity))
    }

    /// Fills `slot`, with as much of `kept` as fits in place of the record's own sentences. Once this
    /// returns, the change survives any power cut.
    #[inline(never)]
    pub fn set(&mut self, slot: u16, record: Record<'_>, kept: &Kept) -> Result<(), Error> {
        let is_crowded = self.len() > self.capacity / CROWDING;
        let room = self.item.get_mut(KEY_BYTES..self.share).unwrap_or_default();
        let length = record.write(kept, is_crowded, room);
        self.append(slot, Some(tag(record.entry.word)), length)
    }

    /// Erases the old records, if they hold text that has been forgotten.
    pub fn erase_forgotten(&mut self) -> Result<(), Error> {
        if core::mem::take(&mut self.has_forgotten) && core::mem::take(&mut self.is_open) {
            self.log.compact()?;
            self.is_open = true;
        }
        Ok(())
    }

    /// Empties `slot`, as safely as [`Self::set`] fills it.
    pub fn clear(&mut self, slot: u16) -> Result<(), Error> {
        let length = Record::write_none(&mut self.item[KEY_BYTES..]);
        self.append(slot, None, length)
    }

    /// Erases everything, readable or not.
    pub fn wipe(&mut self) -> Result<(), Error> {
        self.is_open = false;
        self.log.wipe()
    }

    fn append(
        &mut self,
        slot: u16,
        tag: Option<NonZeroU16>,
        length: Option<usize>,
    ) -> Result<(), Error> {
        let length = KEY_BYTES + length.ok_or(Error::TooLarge)?;
        // After a failure, only the flash knows how far the change got.
        self.is_open = false;
        let fitted = self.log.append(slot, tag, self.item, length)?;
        self.is_open = true;
        self.end = self.end.max(slot + 1);
        if fitted { Ok(()) } else { Err(Error::Full(self.len())) }
    }
}

#[cfg(feature = "labels")]
impl<F: Storage> FlashLexicon<'_, F> {
    /// The label in `slot`, if there is one.
    pub fn label(&mut self, slot: u16) -> Result<Option<StoredLabel<'_>>, Error> {
        match self.log.slots().get(usize::from(slot)) {
            Some(&slot) if slot.tag == Some(LABEL_TAG) => {
                StoredLabel::read(self.log.get(slot, self.item)?).map(Some).ok_or(Error::Unreadable)
            }
            _ => Ok(None),
        }
    }

    /// The bytes of examples that one slot holds for a label of this name.
    pub fn label_room(&self, name: &str) -> usize {
        self.share.saturating_sub(KEY_BYTES + StoredLabel::HEAD_BYTES + name.len())
    }

    /// Adds `example` to the label in `slot`, or makes it the first of a `new` one there, as safely as
    /// [`Self::set`] changes a word.
    pub fn add_example(
        &mut self,
        slot: u16,
        new: Option<&StoredLabel<'_>>,
        example: &StoredExample<'_>,
    ) -> Result<(), Error> {
        let mut kept = 0;
        if new.is_none() {
            // Reading it leaves it in the buffer.
            let label = self.label(slot)?.ok_or(Error::Flash)?;
            kept = StoredLabel::HEAD_BYTES + label.name.len() + label.examples.len();
        }
        let room = &mut self.item.get_mut(KEY_BYTES + kept..self.share).unwrap_or_default();
        let written = new.map_or(Some(()), |label| label.write_head(room)).and(example.write(room));
        let length = written.map(|()| self.share - KEY_BYTES - room.len());
        self.append(slot, Some(LABEL_TAG), length)
    }
}
