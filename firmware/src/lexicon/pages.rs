//! Flash whose erases are all or nothing.
//!
//! A power cut during an erase can leave any bits of a page in any state, and sequential-storage
//! would trust such a page if its first byte survived. So each page starts with three marks, which
//! this layer hides. A page counts only between the writing of `Erased` and that of `Doomed`.

use core::cell::Cell;
use core::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash};
use embedded_storage_async::nor_flash as asynchronous;

/// The value of every mark. It has as many zeros as ones, and can never change.
const PATTERN: [u8; 8] = *b"wug\x87\x88\x8A\x98\x78";

/// The largest unit of reading or writing that sequential-storage allows.
const LARGEST_UNIT: usize = 32;

/// Bytes that any flash driver can write from.
#[repr(align(4))]
pub(crate) struct Aligned<const BYTES: usize>(pub [u8; BYTES]);

#[derive(Clone, Copy)]
enum Mark {
    /// The page's last erase finished.
    Erased,
    /// Its next erase may have begun.
    Doomed,
    /// On the first page: every page is to be erased.
    Wipe,
}

/// Some bytes of one page.
#[derive(Clone, Copy)]
pub(super) struct Span {
    address: u32,
    length: u16,
}

impl Span {
    pub const EMPTY: Self = Self { address: 0, length: 0 };
}

pub(super) struct Pages<'a, F> {
    flash: F,
    /// What sequential-storage read last, which tells where the item that it yields lies.
    last_read: &'a Cell<Span>,
    start: u32,
    count: u32,
}

impl<'a, F: NorFlash> Pages<'a, F> {
    const MARK_BYTES: usize = larger(PATTERN.len(), larger(F::READ_SIZE, F::WRITE_SIZE));
    const HIDDEN_BYTES: u32 = 3 * Self::MARK_BYTES as u32;
    /// What is left of each page.
    pub const BYTES: u32 = F::ERASE_SIZE as u32 - Self::HIDDEN_BYTES;

    /// Takes a range of whole pages.
    pub fn new(flash: F, range: Range<u32>, last_read: &'a Cell<Span>) -> Option<Self> {
        let page = F::ERASE_SIZE as u32;
        let whole = range.start.is_multiple_of(page) && range.end.is_multiple_of(page);
        let usable = range.end as usize <= flash.capacity() && Self::MARK_BYTES <= LARGEST_UNIT;
        let count = range.end.checked_sub(range.start)? / page;
        (whole && usable).then_some(Self { flash, last_read, start: range.start, count })
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// Reads again what was once `last_read`.
    pub fn reread<'b>(&mut self, span: Span, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        let bytes = buffer.get_mut(..span.length.into())?;
        self.flash.read(span.address, bytes).ok().map(|()| &*bytes)
    }

    /// Finishes what a power cut interrupted, and erases pages that never were a lexicon's.
    pub fn recover(&mut self) -> Result<(), F::Error> {
        let wiping = self.is_sound(0)? && self.is_begun(0, Mark::Wipe)?;
        // The first page goes last, since it holds the order to wipe.
        for page in (0..self.count).rev() {
            if wiping || !self.is_sound(page)? {
                self.renew(page)?;
            }
        }
        Ok(())
    }

    /// Erases every page or, if the power fails too soon, none.
    pub fn wipe(&mut self) -> Result<(), F::Error> {
        self.recover()?;
        self.set(0, Mark::Wipe)?;
        self.recover()
    }

    fn renew(&mut self, page: u32) -> Result<(), F::Error> {
        if self.is_sound(page)? {
            self.set(page, Mark::Doomed)?;
        }
        self.flash.erase(self.address(page), self.address(page + 1))?;
        self.set(page, Mark::Erased)
    }

    /// Whether the page counts. One flipped bit in a mark does not condemn it.
    fn is_sound(&mut self, page: u32) -> Result<bool, F::Error> {
        let wrong_bits = (self.get(page, Mark::Erased)? ^ u64::from_le_bytes(PATTERN)).count_ones();
        Ok(wrong_bits <= 1 && !self.is_begun(page, Mark::Doomed)?)
    }

    /// Whether at least half of the mark's zeros have been written.
    fn is_begun(&mut self, page: u32, mark: Mark) -> Result<bool, F::Error> {
        Ok(2 * self.get(page, mark)?.count_zeros() >= u64::from_le_bytes(PATTERN).count_zeros())
    }

    fn get(&mut self, page: u32, mark: Mark) -> Result<u64, F::Error> {
        let mut bytes = Aligned([0; LARGEST_UNIT]);
        self.flash.read(self.mark_address(page, mark), &mut bytes.0[..Self::MARK_BYTES])?;
        Ok(u64::from_le_bytes(bytes.0.as_chunks().0[0]))
    }

    fn set(&mut self, page: u32, mark: Mark) -> Result<(), F::Error> {
        let mut bytes = Aligned([0xFF; LARGEST_UNIT]);
        bytes.0[..PATTERN.len()].copy_from_slice(&PATTERN);
        self.flash.write(self.mark_address(page, mark), &bytes.0[..Self::MARK_BYTES])
    }

    fn address(&self, page: u32) -> u32 {
        self.start + page * F::ERASE_SIZE as u32
    }

    fn mark_address(&self, page: u32, mark: Mark) -> u32 {
        self.address(page) + mark as u32 * Self::MARK_BYTES as u32
    }

    /// Where `offset` really is. sequential-storage never reads or writes across pages.
    fn locate(&self, offset: u32) -> u32 {
        self.address(offset / Self::BYTES) + Self::HIDDEN_BYTES + offset % Self::BYTES
    }
}

const fn larger(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

impl<F: NorFlash> ErrorType for Pages<'_, F> {
    type Error = F::Error;
}

impl<F: NorFlash> asynchronous::ReadNorFlash for Pages<'_, F> {
    const READ_SIZE: usize = F::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> impl Future<Output = Outcome<F>> {
        let address = self.locate(offset);
        self.last_read.set(Span { address, length: bytes.len() as u16 });
        core::future::ready(self.flash.read(address, bytes))
    }

    fn capacity(&self) -> usize {
        (self.count * Self::BYTES) as usize
    }
}

impl<F: NorFlash> asynchronous::NorFlash for Pages<'_, F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = Self::BYTES as usize;

    fn erase(&mut self, from: u32, to: u32) -> impl Future<Output = Outcome<F>> {
        let mut pages = from / Self::BYTES..to / Self::BYTES;
        core::future::ready(pages.try_for_each(|page| self.renew(page)))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> impl Future<Output = Outcome<F>> {
        core::future::ready(self.flash.write(self.locate(offset), bytes))
    }
}

type Outcome<F> = Result<(), <F as ErrorType>::Error>;
