//! Learned words, and labels, in flash.
//!
//! Each has a numbered slot in a log. Learning, relearning and forgetting each append one
//! record, so each happens wholly or not at all.

#[cfg(feature = "labels")]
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
pub use self::pages::{Geometry, Storage};
pub(crate) use self::record::Record;
use crate::protocol::Kept;
use crate::{Error, Result, limits};

/// Pages that hold no share of the capacity: one for compacting into, and one so that a full
/// lexicon can still relearn and forget.
const SPARE_PAGES: u32 = 2;

/// A lexicon with more than one in so many of its slots in use is crowded. It then writes compact
/// records, since both the bytes of a change and the bytes that are in use wear the flash.
const CROWDING: u16 = 4;

/// The tag of every label, the least of a forgotten word's tombstones, and the least of a word.
const LABEL_TAG: NonZeroU16 = NonZeroU16::MIN;
const TOMBSTONE_TAG: NonZeroU16 = LABEL_TAG.saturating_add(1);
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
    let class = if record::names_tombstones(word) { TOMBSTONE_TAG } else { WORD_TAG };
    class | checksum(word.as_bytes()) as u16 & 0x7FFF
}

fn is_tombstone(slot: &Slot) -> bool {
    slot.tag > Some(LABEL_TAG) && slot.tag < Some(WORD_TAG)
}

fn tag_of_record(bytes: &[u8]) -> Result<Option<NonZeroU16>> {
    // These are the marks of labels, which firmware that was built without them still keeps.
    if matches!(bytes, [2, 2 | 3, ..]) {
        return Ok(Some(LABEL_TAG));
    }
    Ok(Record::read(bytes)?.map(|record| tag(record.entry.word)))
}

pub(crate) struct FlashLexicon<'a, F> {
    log: Log<'a, F>,
    item: &'a mut [u8; ITEM_BYTES],
    /// The most words and labels, together.
    pub capacity: u16,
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
    ) -> Result<Self> {
        let pages = Pages::new(flash, range).ok_or(Error::FlashRange)?;
        let usable_pages = pages.count.saturating_sub(SPARE_PAGES) as usize;
        let most_words = slots.len().min(u16::MAX.into());
        let log = Log::new(pages, slots);
        let page_bytes = log.pages.bytes().saturating_sub(2 * log.pages.unit());
        let largest = log.padded(record::largest_bytes(dimensions));
        let most_in_a_page = page_bytes / (log.header_bytes() + largest);
        let capacity = most_words.min(usable_pages * most_in_a_page);
        if capacity == 0 {
            return Err(Error::FlashRange);
        }

        let each = page_bytes / capacity.div_ceil(usable_pages) - log.header_bytes();
        let packed = record::largest_packed_bytes(dimensions);
        let share =
            (each - each % log.pages.unit()).max(packed + LEAST_SENTENCE_BYTES).min(ITEM_BYTES);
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
    pub fn open(&mut self) -> Result<()> {
        if !self.is_open {
            self.log.open(self.item, tag_of_record)?;
            let last = self.log.slots.iter().rposition(|slot| slot.tag.is_some());
            self.end = last.map_or(0, |last| last as u16 + 1);
            self.is_open = true;
            log!(debug, "the lexicon holds {=u16} words", self.len());
        }
        Ok(())
    }

    /// The words and the labels.
    pub fn len(&self) -> u16 {
        let is_used = |slot: &&Slot| slot.tag.is_some() && !is_tombstone(slot);
        self.log.slots.iter().filter(is_used).count() as u16
    }

    /// The slots that may have a word. After a narrower space, some lie past the capacity.
    pub fn slots(&self) -> Range<u16> {
        0..self.end
    }

    /// The word in `slot`, if there is one.
    pub fn get(&mut self, slot: impl Into<Option<u16>>) -> Result<Option<Record<'_>>> {
        self.record(slot.into(), WORD_TAG)
    }

    /// The same, or the tombstones of a word that was forgotten.
    pub fn get_any(&mut self, slot: u16) -> Result<Option<Record<'_>>> {
        self.record(Some(slot), TOMBSTONE_TAG)
    }

    /// The word that a slot is known to hold.
    pub fn word(&mut self, slot: u16) -> Result<Record<'_>> {
        self.get(slot)?.ok_or(Error::UnknownWord)
    }

    #[inline(never)]
    fn record(&mut self, slot: Option<u16>, least: NonZeroU16) -> Result<Option<Record<'_>>> {
        match slot.and_then(|slot| self.log.slots.get(usize::from(slot))) {
            Some(&slot) if slot.tag >= Some(least) => Record::read(self.value(slot)?),
            _ => Ok(None),
        }
    }

    fn value(&mut self, slot: Slot) -> Result<&[u8]> {
        self.log.read(slot, self.item)?.get(KEY_BYTES..).ok_or(Error::Flash)
    }

    /// The slot of the word with exactly this spelling.
    pub fn find(&mut self, word: &str) -> Result<Option<u16>> {
        let wanted = Some(tag(word));
        for slot in self.slots() {
            if self.log.slots[usize::from(slot)].tag == wanted
                && self.get_any(slot)?.is_some_and(|record| record.entry.word == word)
            {
                return Ok(Some(slot));
            }
        }
        Ok(None)
    }

    /// An empty slot or, if tombstones have taken up the capacity, one of theirs.
    pub fn free_slot(&self) -> Result<u16> {
        let slots = &*self.log.slots;
        let has_room =
            slots.iter().filter(|slot| slot.tag.is_some()).count() < self.capacity.into();
        let is_free = |slot: &Slot| if has_room { slot.tag.is_none() } else { is_tombstone(slot) };
        let free = slots.iter().position(is_free).filter(|_| self.len() < self.capacity);
        free.map(|slot| slot as u16).ok_or(Error::Full(self.capacity))
    }

    /// Fills `slot`, with as much of `kept` as fits in place of the record's own sentences. Once this
    /// returns, the change survives any power cut.
    #[inline(never)]
    pub fn set(&mut self, slot: u16, record: Record<'_>, kept: &Kept) -> Result<()> {
        let is_crowded = self.len() > self.capacity / CROWDING;
        let room = self.item.get_mut(KEY_BYTES..self.share).unwrap_or_default();
        let length = record.write(kept, is_crowded, room);
        self.append(slot, Some(tag(record.entry.word)), length)
    }

    /// Erases the old records, if they hold text that has been forgotten.
    pub fn erase_forgotten(&mut self) -> Result<()> {
        if core::mem::take(&mut self.has_forgotten) && core::mem::take(&mut self.is_open) {
            self.log.compact()?;
            self.is_open = true;
        }
        Ok(())
    }

    /// Empties `slot`, as safely as [`Self::set`] fills it.
    pub fn clear(&mut self, slot: u16) -> Result<()> {
        let length = Record::write_none(&mut self.item[KEY_BYTES..]);
        self.append(slot, None, length)
    }

    /// Erases everything, readable or not.
    pub fn wipe(&mut self) -> Result<()> {
        self.is_open = false;
        self.log.pages.wipe()
    }

    fn append(&mut self, slot: u16, tag: Option<NonZeroU16>, length: Option<usize>) -> Result<()> {
        let length = KEY_BYTES + length.ok_or(Error::TooLarge)?;
        // After a failure, only the flash knows how far the change got.
        self.is_open = false;
        let fitted = self.log.append(slot, tag, self.item, length)?;
        self.is_open = true;
        self.end = self.end.max(slot + 1);
        if fitted { Ok(()) } else { Err(Error::Full(self.len())) }
    }
}
