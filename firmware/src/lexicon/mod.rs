//! Learned words in flash.
//!
//! Each word has a numbered slot, which is its key in a sequential-storage map. Learning,
//! relearning and forgetting each append one record, so each happens wholly or not at all.

mod pages;
mod record;
#[cfg(test)]
mod tests;

use core::cell::Cell;
use core::num::NonZeroU16;
use core::ops::Range;

use embassy_futures::block_on;
use embedded_storage::nor_flash::NorFlash;
use sequential_storage::Error as StorageError;
use sequential_storage::cache::key_pointers::ArrayKeyPointers;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::map::{MapConfig, MapStorage, Value};
use wug_core::internal::format::checksum;

use self::pages::{Aligned, Pages, Span};
use self::record::Record;
use crate::protocol::{Entry, LexiconState};
use crate::{Error, limits};

/// Pages that hold no share of the capacity: one for compacting into, and one so that a full
/// lexicon can still relearn and forget.
const SPARE_PAGES: u32 = 2;

const RECORD_BYTES: usize = record::largest_bytes(limits::DIMENSIONS).next_multiple_of(32);

/// The map's cache serves compaction, which would otherwise scan the flash for every record.
type Map<'a, F, const WORDS: usize> =
    MapStorage<u16, Pages<'a, F>, Cache<Uncached, Uncached, ArrayKeyPointers<u16, WORDS>, u16>>;

#[derive(Clone, Copy)]
struct Slot {
    /// A hash of the word, so that most look-ups never touch the flash. A free slot has none.
    tag: Option<NonZeroU16>,
    /// Where its record lies. The map would check that anew, at 60 instructions a byte.
    record: Span,
}

impl Slot {
    const FREE: Self = Self { tag: None, record: Span::EMPTY };
}

/// The RAM of a lexicon of at most `WORDS` words.
pub(crate) struct Buffers<const WORDS: usize> {
    record: Aligned<RECORD_BYTES>,
    slots: [Slot; WORDS],
    last_read: Cell<Span>,
}

impl<const WORDS: usize> Buffers<WORDS> {
    pub const fn new() -> Self {
        let (record, last_read) = (Aligned([0; RECORD_BYTES]), Cell::new(Span::EMPTY));
        Self { record, slots: [Slot::FREE; WORDS], last_read }
    }
}

fn tag(word: &str) -> Option<NonZeroU16> {
    Some(NonZeroU16::new(checksum(word.as_bytes()) as u16).unwrap_or(NonZeroU16::MIN))
}

pub(crate) struct FlashLexicon<'a, F: NorFlash, const WORDS: usize> {
    map: Map<'a, F, WORDS>,
    record: &'a mut [u8],
    slots: &'a mut [Slot],
    last_read: &'a Cell<Span>,
    space: u64,
    capacity: u16,
    /// No slot from this one on has a word.
    end: u16,
    /// `None` until the flash has been read, and again once it has changed.
    state: Option<LexiconState>,
}

impl<'a, F: NorFlash, const WORDS: usize> FlashLexicon<'a, F, WORDS> {
    /// A lexicon for the space with this fingerprint and dimensions. It reads nothing yet.
    pub fn new(
        flash: F,
        range: Range<u32>,
        space: u64,
        dimensions: usize,
        Buffers { record, slots, last_read }: &'a mut Buffers<WORDS>,
    ) -> Result<Self, Error> {
        let pages = Pages::new(flash, range, last_read).ok_or(Error::FlashRange)?;
        let unit = F::WRITE_SIZE.max(F::READ_SIZE);
        let largest = Map::<F, WORDS>::item_overhead_size() as usize
            + record::largest_bytes(dimensions).next_multiple_of(unit);
        // The map marks each page at both ends.
        let each_page = (Pages::<F>::BYTES as usize).saturating_sub(2 * unit) / largest;
        let capacity = pages.count().saturating_sub(SPARE_PAGES) as usize * each_page;
        let config = MapConfig::try_new(0..pages.count() * Pages::<F>::BYTES);
        let config = config.ok().filter(|_| capacity > 0).ok_or(Error::FlashRange)?;
        let cache = Cache::new(Uncached, Uncached, ArrayKeyPointers::new());
        let (map, capacity) = (MapStorage::new(pages, config, cache), capacity.min(WORDS) as u16);
        Ok(Self {
            map,
            record: &mut record.0,
            slots,
            last_read,
            space,
            capacity,
            end: 0,
            state: None,
        })
    }

    /// Reads the flash if need be, and says what it holds. This comes before any other use.
    pub fn open(&mut self) -> Result<LexiconState, Error> {
        if let Some(state) = self.state {
            return Ok(state);
        }
        self.map.flash().recover().map_err(|_| Error::Flash)?;
        let state = match block_on(self.scan()) {
            Err(StorageError::Storage { .. }) => return Err(Error::Flash),
            Err(_) => LexiconState::Unreadable,
            Ok(LexiconState::OtherSpace) if self.len() == 0 => {
                self.wipe()?;
                LexiconState::Ready
            }
            Ok(state) => state,
        };
        log!(debug, "the lexicon holds {=u16} words: {=str}", self.len(), state.name());
        self.state = Some(state);
        Ok(state)
    }

    /// Fills in the slots. Records come oldest first, so each slot is left with its current one.
    async fn scan(&mut self) -> Result<LexiconState, StorageError<F::Error>> {
        self.slots.fill(Slot::FREE);
        self.end = 0;
        let mut state = LexiconState::Ready;
        let mut records = self.map.fetch_all_items(self.record).await?;
        while let Some((number, Record(entry))) = records.next(self.record).await? {
            let Some(slot) = self.slots.get_mut(usize::from(number)) else {
                return Ok(LexiconState::Unreadable);
            };
            let tag = entry.and_then(|entry| tag(entry.word));
            *slot = Slot { tag, record: self.last_read.get() };
            self.end = self.end.max(number + 1);
            if entry.is_some_and(|entry| entry.space != self.space) {
                state = LexiconState::OtherSpace;
            }
        }
        Ok(state)
    }

    /// Like [`Self::open`], but refuses a lexicon that cannot be used with this space.
    pub fn require_ready(&mut self) -> Result<(), Error> {
        match self.open()? {
            LexiconState::Ready => Ok(()),
            LexiconState::OtherSpace => Err(Error::OtherSpace),
            LexiconState::Unreadable => Err(Error::Unreadable),
        }
    }

    pub fn len(&self) -> u16 {
        self.slots.iter().filter(|slot| slot.tag.is_some()).count() as u16
    }

    pub fn capacity(&self) -> u16 {
        self.capacity
    }

    /// The slots that may have a word.
    pub fn slots(&self) -> Range<u16> {
        0..self.end
    }

    /// The word in `slot`, if there is one.
    pub fn get(&mut self, slot: u16) -> Result<Option<Entry<'_>>, Error> {
        let Some(&Slot { tag: Some(_), record }) = self.slots.get(usize::from(slot)) else {
            return Ok(None);
        };
        let item = self.map.flash().reread(record, self.record);
        let record = item.and_then(|item| item.strip_prefix(&slot.to_le_bytes()));
        let record = record.and_then(|record| Record::deserialize_from(record).ok());
        record.map(|(Record(entry), _)| entry).ok_or(Error::Flash)
    }

    /// The slot of the word with exactly this spelling.
    pub fn find(&mut self, word: &str) -> Result<Option<u16>, Error> {
        let wanted = tag(word);
        for slot in self.slots() {
            if self.slots[usize::from(slot)].tag == wanted
                && self.get(slot)?.is_some_and(|entry| entry.word == word)
            {
                return Ok(Some(slot));
            }
        }
        Ok(None)
    }

    /// The slot that `word` has, or else a free one.
    pub fn slot_for(&mut self, word: &str) -> Result<u16, Error> {
        let free = (0..self.capacity).find(|&slot| self.slots[usize::from(slot)].tag.is_none());
        self.find(word)?.or(free).ok_or(Error::Full(self.capacity))
    }

    /// Fills or empties `slot`. Once this returns, the change survives any power cut.
    pub fn set(&mut self, slot: u16, entry: Option<Entry<'_>>) -> Result<(), Error> {
        self.state = None;
        let stored = block_on(self.map.store_item(self.record, &slot, &Record(entry)));
        stored.map_err(|_| Error::Flash)?;
        // Compaction may have moved any record. Reading back also finds a worn-out cell.
        self.require_ready()?;
        if self.get(slot)? == entry { Ok(()) } else { Err(Error::Flash) }
    }

    /// Erases everything, readable or not.
    pub fn wipe(&mut self) -> Result<(), Error> {
        // The map's cache is left pointing at old records. Only compaction follows it, for keys
        // that have been stored since, and storing a key renews its pointer.
        self.state = None;
        self.slots.fill(Slot::FREE);
        self.map.flash().wipe().map_err(|_| Error::Flash)
    }
}
