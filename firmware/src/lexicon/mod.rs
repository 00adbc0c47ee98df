//! Learned words in flash.
//!
//! Each word has a numbered slot in a log. Learning, relearning and forgetting each append one
//! record, so each happens wholly or not at all.

mod item;
mod kept;
mod log;
mod pages;
mod record;
#[cfg(test)]
mod tests;

use core::num::NonZeroU16;
use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::format::checksum;

pub(crate) use self::kept::Kept;
use self::log::{KEY_BYTES, Log, Slot};
use self::pages::{Aligned, LARGEST_UNIT, Pages};
pub(crate) use self::record::{Record, SENTENCE_BYTES};
use crate::protocol::{KeptSentence, Sentences};
use crate::{Error, limits};

/// Pages that hold no share of the capacity: one for compacting into, and one so that a full
/// lexicon can still relearn and forget.
const SPARE_PAGES: u32 = 2;

const ITEM_BYTES: usize =
    record::largest_plain_bytes(limits::DIMENSIONS).next_multiple_of(LARGEST_UNIT);

/// The RAM of a lexicon of at most `WORDS` words.
pub(crate) struct Buffers<const WORDS: usize> {
    item: Aligned<ITEM_BYTES>,
    slots: [Slot; WORDS],
}

impl<const WORDS: usize> Buffers<WORDS> {
    pub const fn new() -> Self {
        Self { item: Aligned([0; ITEM_BYTES]), slots: [Slot::EMPTY; WORDS] }
    }
}

fn tag(word: &str) -> NonZeroU16 {
    NonZeroU16::new(checksum(word.as_bytes()) as u16).unwrap_or(NonZeroU16::MIN)
}

fn tag_of_record(bytes: &[u8]) -> Result<Option<NonZeroU16>, Error> {
    Ok(Record::read(bytes)?.map(|record| tag(record.entry.word)))
}

pub(crate) struct FlashLexicon<'a, F> {
    log: Log<'a, F>,
    item: &'a mut [u8; ITEM_BYTES],
    capacity: u16,
    /// The most bytes that a word's item may take, so that a full lexicon fits the flash.
    share: usize,
    /// The most sentences whose hashes fit in that.
    kept_sentences: usize,
    /// No slot from this one on has a word.
    end: u16,
    /// Whether the slots say what the flash holds.
    is_open: bool,
}

impl<'a, F: NorFlash> FlashLexicon<'a, F> {
    /// A lexicon for a space of these dimensions. It reads nothing yet.
    pub fn new<const WORDS: usize>(
        flash: F,
        range: Range<u32>,
        dimensions: usize,
        buffers: &'a mut Buffers<WORDS>,
    ) -> Result<Self, Error> {
        let pages = Pages::new(flash, range).ok_or(Error::FlashRange)?;
        let usable_pages = pages.count().saturating_sub(SPARE_PAGES) as usize;
        let largest = Log::<F>::padded(record::largest_plain_bytes(dimensions));
        let most_in_a_page = Log::<F>::PAGE_BYTES / (Log::<F>::HEADER_BYTES + largest);
        let capacity = WORDS.min(usable_pages * most_in_a_page);
        if capacity == 0 {
            return Err(Error::FlashRange);
        }

        let each = Log::<F>::PAGE_BYTES / capacity.div_ceil(usable_pages) - Log::<F>::HEADER_BYTES;
        let packed = record::largest_packed_bytes(dimensions);
        let share = (each - each % Pages::<F>::UNIT).max(packed + Sentences::HASH_BYTES);
        Ok(Self {
            log: Log::new(pages, &mut buffers.slots),
            item: &mut buffers.item.0,
            capacity: capacity as u16,
            share,
            kept_sentences: limits::KEPT_SENTENCES.min((share - packed) / Sentences::HASH_BYTES),
            end: 0,
            is_open: false,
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

    pub fn len(&self) -> u16 {
        self.log.slots().iter().filter(|slot| slot.tag.is_some()).count() as u16
    }

    pub fn capacity(&self) -> u16 {
        self.capacity
    }

    /// An empty list of sentences, as long as a record has room for.
    pub fn no_sentences<'t>(&self) -> Kept<'t> {
        Kept::new(self.kept_sentences)
    }

    /// The slots that may have a word. After a narrower space, some lie past the capacity.
    pub fn slots(&self) -> Range<u16> {
        0..self.end
    }

    /// The word in `slot`, if there is one.
    pub fn get(&mut self, slot: u16) -> Result<Option<Record<'_>>, Error> {
        match self.log.slots().get(usize::from(slot)) {
            Some(&slot) if slot.tag.is_some() => Record::read(self.log.get(slot, self.item)?),
            _ => Ok(None),
        }
    }

    /// The slot of the word with exactly this spelling.
    pub fn find(&mut self, word: &str) -> Result<Option<u16>, Error> {
        let wanted = Some(tag(word));
        for slot in self.slots() {
            if self.log.slots()[usize::from(slot)].tag == wanted
                && self.get(slot)?.is_some_and(|record| record.entry.word == word)
            {
                return Ok(Some(slot));
            }
        }
        Ok(None)
    }

    /// The slot that `word` has, or else a free one.
    pub fn slot_for(&mut self, word: &str) -> Result<u16, Error> {
        let free = self.log.slots().iter().position(|slot| slot.tag.is_none());
        let free = free.filter(|_| self.len() < self.capacity).map(|slot| slot as u16);
        self.find(word)?.or(free).ok_or(Error::Full(self.capacity))
    }

    /// Fills `slot`, with `sentences` in place of the record's own. Once this returns, the change
    /// survives any power cut.
    pub fn set(
        &mut self,
        slot: u16,
        record: &Record<'_>,
        sentences: &[KeptSentence<'_>],
    ) -> Result<(), Error> {
        let room = self.item.get_mut(KEY_BYTES..self.share.min(ITEM_BYTES)).unwrap_or_default();
        let length = record.write(sentences, room);
        self.append(slot, Some(tag(record.entry.word)), length)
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
        let length = KEY_BYTES + length.ok_or(Error::BadVector)?;
        // After a failure, only the flash knows how far the change got.
        self.is_open = false;
        let fitted = self.log.append(slot, tag, self.item, length)?;
        self.is_open = true;
        self.end = self.end.max(slot + 1);
        if fitted { Ok(()) } else { Err(Error::Full(self.len())) }
    }
}
