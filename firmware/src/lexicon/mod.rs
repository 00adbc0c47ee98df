//! Learned words in flash.
//!
//! Each word has a numbered slot, which is its key in a sequential-storage map. Learning,
//! relearning and forgetting each append one record, so each happens wholly or not at all.

mod pages;
mod record;
#[cfg(test)]
mod tests;

use core::num::NonZeroU16;
use core::ops::Range;

use embassy_futures::block_on;
use embedded_storage::nor_flash::NorFlash;
use sequential_storage::cache::key_pointers::ArrayKeyPointers;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::map::{MapConfig, MapStorage};
use wug_core::internal::format::checksum;

use self::pages::{Aligned, Pages};
use self::record::Record;
use crate::protocol::{Entry, LexiconState};
use crate::{Error, limits};

/// Pages that hold no share of the capacity: one for compacting into, and one so that a full
/// lexicon can still relearn and forget.
const SPARE_PAGES: u32 = 2;

const RECORD_BYTES: usize = record::largest_bytes(limits::DIMENSIONS).next_multiple_of(32);

type Map<F, const WORDS: usize> =
    MapStorage<u16, Pages<F>, Cache<Uncached, Uncached, ArrayKeyPointers<u16, WORDS>, u16>>;

/// The RAM of a lexicon of at most `WORDS` words.
pub(crate) struct Buffers<const WORDS: usize> {
    record: Aligned<RECORD_BYTES>,
    /// A hash of the word in each slot, so that most look-ups never touch the flash.
    tags: [Option<NonZeroU16>; WORDS],
}

impl<const WORDS: usize> Buffers<WORDS> {
    pub const fn new() -> Self {
        Self { record: Aligned([0; RECORD_BYTES]), tags: [None; WORDS] }
    }
}

fn tag(word: &str) -> Option<NonZeroU16> {
    Some(NonZeroU16::new(checksum(word.as_bytes()) as u16).unwrap_or(NonZeroU16::MIN))
}

pub(crate) struct FlashLexicon<'a, F: NorFlash, const WORDS: usize> {
    map: Map<F, WORDS>,
    buffers: &'a mut Buffers<WORDS>,
    space: u64,
    capacity: u16,
    /// No slot from this one on has a word.
    end: usize,
    /// `None` until the flash has been read, and again after it has failed.
    state: Option<LexiconState>,
}

impl<'a, F: NorFlash, const WORDS: usize> FlashLexicon<'a, F, WORDS> {
    /// A lexicon for the space with this fingerprint and dimensions. It reads nothing yet.
    pub fn new(
        flash: F,
        range: Range<u32>,
        space: u64,
        dimensions: usize,
        buffers: &'a mut Buffers<WORDS>,
    ) -> Result<Self, Error> {
        let pages = Pages::new(flash, range).ok_or(Error::FlashRange)?;
        let unit = F::WRITE_SIZE.max(F::READ_SIZE);
        let record = Map::<F, WORDS>::item_overhead_size() as usize
            + record::largest_bytes(dimensions).next_multiple_of(unit);
        // The map marks each page at both ends.
        let each_page = (Pages::<F>::BYTES as usize).saturating_sub(2 * unit) / record;
        let capacity = pages.count().saturating_sub(SPARE_PAGES) as usize * each_page;
        let capacity = u16::try_from(capacity.min(WORDS)).unwrap_or(u16::MAX);
        let config = MapConfig::try_new(0..pages.count() * Pages::<F>::BYTES);
        let config = config.ok().filter(|_| capacity > 0).ok_or(Error::FlashRange)?;
        let cache = Cache::new(Uncached, Uncached, ArrayKeyPointers::new());
        Ok(Self {
            map: MapStorage::new(pages, config, cache),
            buffers,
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
        let mut tags = [None; WORDS];
        let (space, mut foreign, mut overflows) = (self.space, false, false);
        let scanned = self.scan(&mut |slot, entry| {
            foreign |= entry.is_some_and(|entry| entry.space != space);
            match tags.get_mut(usize::from(slot)) {
                Some(place) => *place = entry.and_then(|entry| tag(entry.word)),
                None => overflows = true,
            }
        });
        self.buffers.tags = tags;
        self.end = tags.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let state = match scanned {
            Err(Error::Flash) => return Err(Error::Flash),
            _ if scanned.is_err() || overflows => LexiconState::Unreadable,
            _ if !foreign => LexiconState::Ready,
            _ if self.len() > 0 => LexiconState::OtherSpace,
            _ => return self.wipe().map(|()| LexiconState::Ready),
        };
        log!(info, "the lexicon holds {=u16} words: {=str}", self.len(), state.name());
        self.state = Some(state);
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
        self.buffers.tags.iter().flatten().count() as u16
    }

    pub fn capacity(&self) -> u16 {
        self.capacity
    }

    /// The word in `slot`, if there is one.
    pub fn get(&mut self, slot: u16) -> Result<Option<Entry<'_>>, Error> {
        if self.buffers.tags.get(usize::from(slot)).is_none_or(Option::is_none) {
            return Ok(None);
        }
        let fetched = block_on(self.map.fetch_item::<Record>(&mut self.buffers.record.0, &slot));
        Ok(fetched.map_err(|error| fail(&mut self.state, error))?.and_then(|record| record.0))
    }

    /// The slot of the word with exactly this spelling.
    pub fn find(&mut self, word: &str) -> Result<Option<u16>, Error> {
        let (wanted, mut from) = (tag(word), 0);
        while let Some(skipped) =
            self.buffers.tags[from..self.end].iter().position(|&tag| tag == wanted)
        {
            let slot = (from + skipped) as u16;
            if self.get(slot)?.is_some_and(|entry| entry.word == word) {
                return Ok(Some(slot));
            }
            from += skipped + 1;
        }
        Ok(None)
    }

    /// The slot that `word` has, or else a free one.
    pub fn slot_for(&mut self, word: &str) -> Result<u16, Error> {
        let free = self.buffers.tags.iter().take(self.capacity.into()).position(Option::is_none);
        self.find(word)?.or(free.map(|slot| slot as u16)).ok_or(Error::Full(self.capacity))
    }

    /// Fills or empties `slot`. Once this returns, the change survives any power cut.
    pub fn set(&mut self, slot: u16, entry: Option<Entry<'_>>) -> Result<(), Error> {
        let Buffers { record, tags } = &mut *self.buffers;
        let place = tags.get_mut(usize::from(slot)).ok_or(Error::Full(self.capacity))?;
        let stored = block_on(self.map.store_item(&mut record.0, &slot, &Record(entry)));
        stored.map_err(|error| fail(&mut self.state, error))?;
        *place = entry.and_then(|entry| tag(entry.word));
        self.end = self.end.max(usize::from(slot) + 1);
        Ok(())
    }

    /// Visits every record in one pass, oldest first: only a slot's last record is current.
    pub fn scan(&mut self, visit: &mut dyn FnMut(u16, Option<Entry<'_>>)) -> Result<(), Error> {
        let (map, buffer) = (&mut self.map, &mut self.buffers.record.0);
        let scanned = block_on(async {
            let mut records = map.fetch_all_items(buffer).await?;
            while let Some((slot, Record(entry))) = records.next(buffer).await? {
                visit(slot, entry);
            }
            Ok(())
        });
        scanned.map_err(|error| fail(&mut self.state, error))
    }

    /// Erases everything, readable or not.
    pub fn wipe(&mut self) -> Result<(), Error> {
        self.state = None;
        // The map's cache still points at the old records, but only slots with a tag are fetched,
        // and storing a slot renews its pointer.
        self.buffers.tags.fill(None);
        self.map.flash().wipe().map_err(|_| Error::Flash)?;
        self.state = Some(LexiconState::Ready);
        Ok(())
    }
}

/// After a failure nothing is assumed about the flash until it has been read again.
fn fail<E>(state: &mut Option<LexiconState>, error: sequential_storage::Error<E>) -> Error {
    *state = None;
    match error {
        sequential_storage::Error::Storage { .. } | sequential_storage::Error::FullStorage => {
            Error::Flash
        }
        _ => Error::Unreadable,
    }
}
