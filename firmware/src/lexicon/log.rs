//! A ring of pages to which items are appended. The last item of each slot is the one that counts.
//!
//! The bytes are those of a sequential-storage map with `u16` keys. That crate is asynchronous, and
//! takes 6 KiB more of a chip's flash.
//!
//! A page is begun by clearing its first unit, and ended by clearing its last. The page after the
//! one being written is kept blank: when that is begun, the current items of the oldest page move
//! into it, and the oldest page is erased.

use core::num::NonZeroU16;
use core::ops::Range;

use super::item::Header;
use super::pages::{Aligned, LARGEST_UNIT, Pages};
use crate::{Error, Storage};

/// The bytes of the slot's number, which every item starts with.
pub(super) const KEY_BYTES: usize = 2;

/// The bits of a page's first or last readable bytes that must be clear for it to be begun or ended.
const CLEARED_BITS: u32 = 4;

/// Where a slot's current item lies.
#[derive(Clone, Copy)]
pub struct Slot {
    /// What the lexicon finds the item by, so that most look-ups never touch the flash. An empty
    /// slot has none.
    pub(super) tag: Option<NonZeroU16>,
    length: u16,
    /// Of the item's header.
    address: u32,
}

impl Slot {
    /// All zeros.
    pub const EMPTY: Self = Self { tag: None, length: 0, address: 0 };
}

/// The tag of an item's value, or none for the item that empties a slot.
type Tagger = fn(&[u8]) -> Result<Option<NonZeroU16>, Error>;

pub(super) struct Log<'a, F> {
    pages: Pages<F>,
    slots: &'a mut [Slot],
    /// The page that is being written, or is to be begun.
    head: u32,
    /// Where in it the next item goes, once it has been begun.
    free: Option<u32>,
}

impl<'a, F: Storage> Log<'a, F> {
    #[inline(always)]
    pub fn unit(&self) -> usize {
        self.pages.unit()
    }

    /// What each item takes beside its own bytes.
    #[inline(always)]
    pub fn header_bytes(&self) -> usize {
        self.padded(Header::BYTES)
    }

    /// The room for items in a page.
    #[inline(always)]
    pub fn page_bytes(&self) -> usize {
        self.pages.bytes().saturating_sub(2 * self.unit())
    }

    /// The bytes that `length` bytes take up.
    #[inline(always)]
    pub fn padded(&self, length: usize) -> usize {
        length.next_multiple_of(self.unit())
    }

    /// Reads nothing: [`Log::open`] comes before any other use, and again after any error.
    pub fn new(pages: Pages<F>, slots: &'a mut [Slot]) -> Self {
        Self { pages, slots, head: 0, free: None }
    }

    pub fn slots(&self) -> &[Slot] {
        self.slots
    }

    /// Finishes what a power cut interrupted, and fills in the slots.
    pub fn open(&mut self, buffer: &mut [u8], tagger: Tagger) -> Result<(), Error> {
        self.slots.fill(Slot::EMPTY);
        self.pages.recover()?;
        self.head = self.find_head()?;
        if self.is_begun(self.head)? && self.is_begun(self.next(self.head))? {
            // Items were moving. The head holds only copies, so it can be begun afresh.
            self.pages.renew(self.head)?;
        }

        // Oldest first, so that each slot is left with its current item.
        let mut page = self.head;
        let free = loop {
            page = self.next(page);
            let free = self.scan(page, buffer, tagger)?;
            if page == self.head {
                break free;
            }
        };
        self.free = self.is_begun(self.head)?.then_some(free);
        Ok(())
    }

    /// The value of the item in `slot`, read into `buffer`.
    pub fn get<'b>(&mut self, slot: Slot, buffer: &'b mut [u8]) -> Result<&'b [u8], Error> {
        let item = self.read_item(slot.address, slot.length, buffer)?;
        item.get(KEY_BYTES..).ok_or(Error::Flash)
    }

    /// Appends the item that takes the first `length` bytes of `buffer`, key included.
    ///
    /// Returns `false` if no page has room for it.
    pub fn append(
        &mut self,
        number: u16,
        tag: Option<NonZeroU16>,
        buffer: &mut [u8],
        length: usize,
    ) -> Result<bool, Error> {
        let padded = buffer.get_mut(..self.padded(length)).ok_or(Error::Flash)?;
        *padded.first_chunk_mut().ok_or(Error::Flash)? = number.to_le_bytes();
        let (item, padding) = padded.split_at_mut(length);
        padding.fill(0);
        let header = Header::of(item);

        // An item that is being dropped need not be moved, so even the fullest log can forget.
        if tag.is_none() {
            self.slots[usize::from(number)].tag = None;
        }
        let Some(address) = self.make_room(self.header_bytes() + padded.len())? else {
            return Ok(false);
        };

        let mut bytes = Aligned([0xFF; LARGEST_UNIT]);
        bytes.0[..Header::BYTES].copy_from_slice(&header.to_bytes());
        self.extend(&bytes.0[..self.header_bytes()])?;
        self.extend(padded)?;
        self.slots[usize::from(number)] = Slot { tag, length: header.length, address };
        Ok(true)
    }

    /// Moves every current item, and erases the pages that they were in.
    pub fn compact(&mut self) -> Result<(), Error> {
        self.make_room(0)?;
        // No further, so that the head has its own items again, and with them its room.
        (1..self.pages.count()).try_for_each(|_| self.advance())
    }

    /// Erases everything, readable or not.
    pub fn wipe(&mut self) -> Result<(), Error> {
        self.pages.wipe()
    }

    /// The page that is begun but not ended, or else the first blank one.
    fn find_head(&mut self) -> Result<u32, Error> {
        let mut blank = None;
        for page in 0..self.pages.count() {
            if !self.is_begun(page)? {
                blank = blank.or(Some(page));
            } else if !self
                .is_cleared(self.pages.addresses(page).end - self.pages.read_unit() as u32)?
            {
                return Ok(page);
            }
        }
        blank.ok_or(Error::Unreadable)
    }

    /// Notes each sound item of `page`, and returns the address where the next may go.
    fn scan(&mut self, page: u32, buffer: &mut [u8], tagger: Tagger) -> Result<u32, Error> {
        let Range { start: mut address, end } = self.item_addresses(page);
        let mut is_torn = false;
        while address + self.header_bytes() as u32 <= end {
            let mut bytes = Aligned([0xFF; LARGEST_UNIT]);
            self.pages.read(address, &mut bytes.0[..self.header_bytes()])?;
            if bytes.0.iter().all(|&byte| byte == 0xFF) {
                break;
            }
            let header = Header::from_bytes(bytes.0.as_chunks().0[0]);
            let after =
                header.map_or(u32::MAX, |header| address + self.stored_bytes(header.length));
            let Some(header) = header.filter(|_| after <= end) else {
                // A cut tore this header. Release 1 put the next item at any unit after it.
                is_torn = true;
                address += self.unit() as u32;
                continue;
            };

            let item = self.read_item(address, header.length, buffer)?;
            if Header::of(item) == header {
                let (key, value) = item.split_first_chunk().ok_or(Error::Unreadable)?;
                let slot = self.slots.get_mut(usize::from(u16::from_le_bytes(*key)));
                *slot.ok_or(Error::Unreadable)? =
                    Slot { tag: tagger(value)?, length: header.length, address };
            }
            address = after;
        }
        // What is written next could complete a torn header, which would then hide it.
        Ok(if is_torn { end } else { address })
    }

    /// Moves on through the ring until the head has room for `bytes`, and says where.
    fn make_room(&mut self, bytes: usize) -> Result<Option<u32>, Error> {
        for _ in 0..=self.pages.count() {
            let end = self.item_addresses(self.head).end;
            if self.free.is_some_and(|free| free + bytes as u32 <= end) {
                return Ok(self.free);
            }
            self.advance()?;
        }
        Ok(None)
    }

    /// Ends the head if it was begun, begins the next, and makes the page after that blank.
    fn advance(&mut self) -> Result<(), Error> {
        if self.free.is_some() {
            self.clear(self.item_addresses(self.head).end)?;
            self.head = self.next(self.head);
        }
        self.clear(self.pages.addresses(self.head).start)?;
        self.free = Some(self.item_addresses(self.head).start);
        let oldest = self.next(self.head);
        if !self.is_begun(oldest)? {
            return Ok(());
        }

        for number in 0..self.slots.len() {
            let slot = self.slots[number];
            if slot.tag.is_some() && self.item_addresses(oldest).contains(&slot.address) {
                self.slots[number].address = self.copy(slot)?;
            }
        }
        self.pages.renew(oldest)
    }

    /// Copies an item to the head, and says where it went.
    fn copy(&mut self, slot: Slot) -> Result<u32, Error> {
        let target = self.free.unwrap_or_default();
        let end = slot.address + self.stored_bytes(slot.length);
        let mut address = slot.address;
        while address < end {
            let chunk = &mut Aligned([0; LARGEST_UNIT]);
            let chunk = &mut chunk.0[..LARGEST_UNIT.min((end - address) as usize)];
            self.pages.read(address, chunk)?;
            self.extend(chunk)?;
            address += LARGEST_UNIT as u32;
        }
        Ok(target)
    }

    /// Writes `bytes` next in the head, and reads them back, which finds a worn-out cell.
    fn extend(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let address = self.free.as_mut().ok_or(Error::Flash)?;
        self.pages.write(*address, bytes)?;
        for written in bytes.chunks(LARGEST_UNIT) {
            let found = &mut Aligned([0; LARGEST_UNIT]);
            let found = &mut found.0[..written.len()];
            self.pages.read(*address, found)?;
            if found != written {
                return Err(Error::Flash);
            }
            *address += written.len() as u32;
        }
        Ok(())
    }

    fn read_item<'b>(
        &mut self,
        address: u32,
        length: u16,
        buffer: &'b mut [u8],
    ) -> Result<&'b [u8], Error> {
        let padded = buffer.get_mut(..self.padded(length.into())).ok_or(Error::Unreadable)?;
        self.pages.read(address + self.header_bytes() as u32, padded)?;
        padded.get(..length.into()).ok_or(Error::Unreadable)
    }

    fn is_begun(&mut self, page: u32) -> Result<bool, Error> {
        self.is_cleared(self.pages.addresses(page).start)
    }

    fn is_cleared(&mut self, address: u32) -> Result<bool, Error> {
        let bytes = &mut Aligned([0; LARGEST_UNIT]);
        let bytes = &mut bytes.0[..self.pages.read_unit()];
        self.pages.read(address, bytes)?;
        Ok(bytes.iter().map(|byte| byte.count_zeros()).sum::<u32>() >= CLEARED_BITS)
    }

    fn clear(&mut self, address: u32) -> Result<(), Error> {
        // On the stack, since some drivers cannot write from flash.
        let zeros = Aligned([0; LARGEST_UNIT]);
        self.pages.write(address, &zeros.0[..self.unit()])?;
        if self.is_cleared(address)? { Ok(()) } else { Err(Error::Flash) }
    }

    /// The addresses between a page's first and last unit.
    fn item_addresses(&self, page: u32) -> Range<u32> {
        let all = self.pages.addresses(page);
        all.start + self.unit() as u32..all.end - self.unit() as u32
    }

    fn next(&self, page: u32) -> u32 {
        if page + 1 < self.pages.count() { page + 1 } else { 0 }
    }

    /// What an item of this length takes up, with its header.
    fn stored_bytes(&self, length: u16) -> u32 {
        (self.header_bytes() + self.padded(length.into())) as u32
    }
}
