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

use crc::{Algorithm, CRC_32_ISCSI, Crc, NoTable};

use super::pages::{Aligned, LARGEST_UNIT, Pages};
use crate::{Error, Result, Storage};

/// The bytes of the slot's number, which every item starts with.
pub(super) const KEY_BYTES: usize = 2;

/// The bits of a page's first or last readable bytes that must be clear for it to be begun or ended.
const CLEARED_BITS: u32 = 4;

const LENGTH_CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&Algorithm {
    width: 16,
    poly: 0x7458,
    init: 0xFFFF,
    xorout: 0xFFFF,
    ..CRC_32_ISCSI
});

const BYTES_CRC: Crc<u32, NoTable> =
    Crc::<u32, NoTable>::new(&Algorithm { init: 0x7777_7777, ..CRC_32_ISCSI });

/// What comes before an item: the CRC of its bytes, their length, and the CRC of that.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Header {
    crc: u32,
    length: u16,
}

impl Header {
    const BYTES: usize = 8;

    fn of(bytes: &[u8]) -> Self {
        // A first byte that is neither erased nor cleared shows that writing has begun.
        let crc = BYTES_CRC.checksum(bytes);
        let crc = if matches!(crc as u8, 0 | 0xFF) { crc ^ 1 } else { crc };
        Self { crc, length: bytes.len() as u16 }
    }

    fn to_bytes(self) -> [u8; Self::BYTES] {
        let check = LENGTH_CRC.checksum(&self.length.to_le_bytes()).min(0xFFFE);
        bytemuck::cast([self.crc, u32::from(self.length) | check << 16])
    }

    /// The header in `bytes`, unless its length fails its check.
    fn from_bytes(bytes: [u8; Self::BYTES]) -> Option<Self> {
        let [crc, length]: [u32; 2] = bytemuck::cast(bytes);
        Some(Self { crc, length: length as u16 }).filter(|header| header.to_bytes() == bytes)
    }
}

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
type Tagger = fn(&[u8]) -> Result<Option<NonZeroU16>>;

pub(super) struct Log<'a, F> {
    pub pages: Pages<F>,
    pub slots: &'a mut [Slot],
    /// The page that is being written, or is to be begun.
    head: u32,
    /// Where in it the next item goes, once it has been begun.
    free: Option<u32>,
}

impl<'a, F: Storage> Log<'a, F> {
    /// What each item takes beside its own bytes.
    #[inline(always)]
    pub fn header_bytes(&self) -> usize {
        self.padded(Header::BYTES)
    }

    /// The bytes that `length` bytes take up.
    #[inline(always)]
    pub fn padded(&self, length: usize) -> usize {
        length.next_multiple_of(self.pages.unit())
    }

    /// Reads nothing: [`Log::open`] comes before any other use, and again after any error.
    pub fn new(pages: Pages<F>, slots: &'a mut [Slot]) -> Self {
        Self { pages, slots, head: 0, free: None }
    }

    /// Finishes what a power cut interrupted, and fills in the slots.
    pub fn open(&mut self, buffer: &mut [u8], tagger: Tagger) -> Result<()> {
        self.slots.fill(Slot::EMPTY);
        self.pages.recover()?;
        self.head = self.find_head()?;
        if self.is_begun(self.head)? && self.is_begun(self.next(self.head))? {
            // Items were moving. The head holds only copies, so it can be begun afresh.
            self.pages.renew(self.head)?;
        }

        // Oldest first, so that each slot is left with its current item.
        let mut page = self.head;
        let mut free = 0;
        for _ in 0..self.pages.count {
            page = self.next(page);
            free = self.scan(page, buffer, tagger)?;
        }
        self.free = self.is_begun(self.head)?.then_some(free);
        Ok(())
    }

    /// The item in `slot`, key included, read into `buffer`.
    pub fn read<'b>(&mut self, slot: Slot, buffer: &'b mut [u8]) -> Result<&'b [u8]> {
        let padded = buffer.get_mut(..self.padded(slot.length.into())).ok_or(Error::Unreadable)?;
        self.pages.flash.read_at(slot.address + self.header_bytes() as u32, padded)?;
        padded.get(..slot.length.into()).ok_or(Error::Unreadable)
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
    ) -> Result<bool> {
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
    pub fn compact(&mut self) -> Result<()> {
        self.make_room(0)?;
        // No further, so that the head has its own items again, and with them its room.
        (1..self.pages.count).try_for_each(|_| self.advance())
    }

    /// The page that is begun but not ended, or else the first blank one.
    fn find_head(&mut self) -> Result<u32> {
        let mut blank = None;
        for page in 0..self.pages.count {
            let last = self.pages.addresses(page).end - self.pages.flash.geometry().read as u32;
            if !self.is_begun(page)? {
                blank = blank.or(Some(page));
            } else if !self.is_cleared(last)? {
                return Ok(page);
            }
        }
        blank.ok_or(Error::Unreadable)
    }

    /// Notes each sound item of `page`, and returns the address where the next may go.
    fn scan(&mut self, page: u32, buffer: &mut [u8], tagger: Tagger) -> Result<u32> {
        let Range { start: mut address, end } = self.item_addresses(page);
        let mut is_torn = false;
        while address + self.header_bytes() as u32 <= end {
            let mut bytes = Aligned([0xFF; LARGEST_UNIT]);
            self.pages.flash.read_at(address, &mut bytes.0[..self.header_bytes()])?;
            if bytes.0.iter().all(|&byte| byte == 0xFF) {
                break;
            }
            let header = Header::from_bytes(bytes.0.as_chunks().0[0]);
            let after =
                header.map_or(u32::MAX, |header| address + self.stored_bytes(header.length));
            let Some(header) = header.filter(|_| after <= end) else {
                // A cut tore this header. Release 1 put the next item at any unit after it.
                is_torn = true;
                address += self.pages.unit() as u32;
                continue;
            };

            let found = Slot { tag: None, length: header.length, address };
            let item = self.read(found, buffer)?;
            if Header::of(item) == header {
                let (key, value) = item.split_first_chunk().ok_or(Error::Unreadable)?;
                let slot = self.slots.get_mut(usize::from(u16::from_le_bytes(*key)));
                *slot.ok_or(Error::Unreadable)? = Slot { tag: tagger(value)?, ..found };
            }
            address = after;
        }
        // What is written next could complete a torn header, which would then hide it.
        Ok(if is_torn { end } else { address })
    }

    /// Moves on through the ring until the head has room for `bytes`, and says where.
    fn make_room(&mut self, bytes: usize) -> Result<Option<u32>> {
        for _ in 0..=self.pages.count {
            let end = self.item_addresses(self.head).end;
            if self.free.is_some_and(|free| free + bytes as u32 <= end) {
                return Ok(self.free);
            }
            self.advance()?;
        }
        Ok(None)
    }

    /// Ends the head if it was begun, begins the next, and makes the page after that blank.
    fn advance(&mut self) -> Result<()> {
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
    fn copy(&mut self, slot: Slot) -> Result<u32> {
        let target = self.free.unwrap_or_default();
        let end = slot.address + self.stored_bytes(slot.length);
        for address in (slot.address..end).step_by(LARGEST_UNIT) {
            let chunk = &mut Aligned([0; LARGEST_UNIT]);
            let chunk = &mut chunk.0[..LARGEST_UNIT.min((end - address) as usize)];
            self.pages.flash.read_at(address, chunk)?;
            self.extend(chunk)?;
        }
        Ok(target)
    }

    /// Writes `bytes` next in the head, and reads them back, which finds a worn-out cell.
    fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        let address = self.free.as_mut().ok_or(Error::Flash)?;
        self.pages.flash.write_at(*address, bytes)?;
        for written in bytes.chunks(LARGEST_UNIT) {
            let found = &mut Aligned([0; LARGEST_UNIT]);
            let found = &mut found.0[..written.len()];
            self.pages.flash.read_at(*address, found)?;
            if found != written {
                return Err(Error::Flash);
            }
            *address += written.len() as u32;
        }
        Ok(())
    }

    fn is_begun(&mut self, page: u32) -> Result<bool> {
        self.is_cleared(self.pages.addresses(page).start)
    }

    fn is_cleared(&mut self, address: u32) -> Result<bool> {
        let bytes = &mut Aligned([0; LARGEST_UNIT]);
        let bytes = &mut bytes.0[..self.pages.flash.geometry().read];
        self.pages.flash.read_at(address, bytes)?;
        Ok(bytes.iter().map(|byte| byte.count_zeros()).sum::<u32>() >= CLEARED_BITS)
    }

    fn clear(&mut self, address: u32) -> Result<()> {
        // On the stack, since some drivers cannot write from flash.
        let zeros = Aligned([0; LARGEST_UNIT]);
        self.pages.flash.write_at(address, &zeros.0[..self.pages.unit()])?;
        if self.is_cleared(address)? { Ok(()) } else { Err(Error::Flash) }
    }

    /// The addresses between a page's first and last unit.
    fn item_addresses(&self, page: u32) -> Range<u32> {
        let all = self.pages.addresses(page);
        all.start + self.pages.unit() as u32..all.end - self.pages.unit() as u32
    }

    fn next(&self, page: u32) -> u32 {
        if page + 1 < self.pages.count { page + 1 } else { 0 }
    }

    /// What an item of this length takes up, with its header.
    fn stored_bytes(&self, length: u16) -> u32 {
        (self.header_bytes() + self.padded(length.into())) as u32
    }
}
