//! Flash whose erases are all or nothing.
//!
//! A power cut during an erase can leave any bits of a page in any state, and the log would trust
//! such a page if its first byte survived. So each page starts with three marks, which this layer
//! hides. A page counts only between the writing of `Erased` and that of `Doomed`.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;
use strum::EnumCount;

use crate::{Error, Result};

/// The sizes of a flash, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Every read is of a multiple of this.
    pub read: usize,
    /// Every write is of a multiple of this, which is at most 32.
    pub write: usize,
    /// What one erase clears.
    pub page: usize,
    /// All of the flash.
    pub capacity: usize,
}

/// NOR flash. Every [`NorFlash`] is one: implement this only if the sizes are not constants.
///
/// A failure is reported as [`Error::Flash`].
pub trait Storage {
    /// The sizes, which must not change.
    fn geometry(&self) -> Geometry;
    /// Fills `bytes` from `address`.
    fn read_at(&mut self, address: u32, bytes: &mut [u8]) -> Result<()>;
    /// Clears the bits from `address` that are clear in `bytes`.
    fn write_at(&mut self, address: u32, bytes: &[u8]) -> Result<()>;
    /// Sets every bit of the page that starts at `address`.
    fn erase_page(&mut self, address: u32) -> Result<()>;
}

impl<F: NorFlash> Storage for F {
    // Inlined, so that arithmetic on the sizes is done by the compiler.
    #[inline(always)]
    fn geometry(&self) -> Geometry {
        Geometry {
            read: F::READ_SIZE,
            write: F::WRITE_SIZE,
            page: F::ERASE_SIZE,
            capacity: self.capacity(),
        }
    }

    fn read_at(&mut self, address: u32, bytes: &mut [u8]) -> Result<()> {
        self.read(address, bytes).or(Err(Error::Flash))
    }

    fn write_at(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        self.write(address, bytes).or(Err(Error::Flash))
    }

    fn erase_page(&mut self, address: u32) -> Result<()> {
        self.erase(address, address + F::ERASE_SIZE as u32).or(Err(Error::Flash))
    }
}

/// The value of every mark. It has as many zeros as ones, and can never change.
const PATTERN: [u8; 8] = *b"wug\x87\x88\x8A\x98\x78";

/// The largest unit of reading or writing that a flash may have.
pub(super) const LARGEST_UNIT: usize = 32;

/// Bytes that any flash driver can write from.
#[repr(align(4))]
pub(crate) struct Aligned<const BYTES: usize>(pub [u8; BYTES]);

#[derive(Clone, Copy, EnumCount)]
enum Mark {
    /// The page's last erase finished.
    Erased,
    /// Its next erase may have begun.
    Doomed,
    /// On the first page: every page is to be erased.
    Wipe,
}

pub(super) struct Pages<F> {
    pub flash: F,
    start: u32,
    pub count: u32,
}

impl<F: Storage> Pages<F> {
    /// Takes a range of whole pages.
    pub fn new(flash: F, range: Range<u32>) -> Option<Self> {
        let Geometry { read, write, page, capacity } = flash.geometry();
        let is_unit = |size: usize| size.is_power_of_two() && size <= LARGEST_UNIT;
        let usable = is_unit(read) && is_unit(write) && page.is_multiple_of(read.max(write));
        let page = page as u32;
        let whole = range.start.is_multiple_of(page) && range.end.is_multiple_of(page);
        let count = range.end.checked_sub(range.start)?.checked_div(page)?;
        let inside = range.end as usize <= capacity;
        (whole && usable && inside).then_some(Self { flash, start: range.start, count })
    }

    /// Every write, and all but the smallest reads, are of a multiple of this many bytes.
    #[inline(always)]
    pub fn unit(&self) -> usize {
        self.flash.geometry().write.max(self.flash.geometry().read)
    }

    /// What the marks leave of each page.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        self.flash.geometry().page.saturating_sub(Mark::COUNT * self.mark_bytes())
    }

    #[inline(always)]
    fn mark_bytes(&self) -> usize {
        self.unit().max(PATTERN.len())
    }

    /// The addresses of `page` that follow its marks.
    pub fn addresses(&self, page: u32) -> Range<u32> {
        self.address(page) + (Mark::COUNT * self.mark_bytes()) as u32..self.address(page + 1)
    }

    /// Finishes what a power cut interrupted, and erases pages that never were a lexicon's.
    pub fn recover(&mut self) -> Result<()> {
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
    pub fn wipe(&mut self) -> Result<()> {
        self.recover()?;
        self.set(0, Mark::Wipe)?;
        self.recover()
    }

    /// Erases one page, wholly or not at all.
    pub fn renew(&mut self, page: u32) -> Result<()> {
        if self.is_sound(page)? {
            self.set(page, Mark::Doomed)?;
        }
        self.flash.erase_page(self.address(page))?;
        self.set(page, Mark::Erased)
    }

    /// Whether the page counts. One flipped bit in a mark does not condemn it.
    fn is_sound(&mut self, page: u32) -> Result<bool> {
        let wrong_bits = (self.get(page, Mark::Erased)? ^ u64::from_le_bytes(PATTERN)).count_ones();
        Ok(wrong_bits <= 1 && !self.is_begun(page, Mark::Doomed)?)
    }

    /// Whether at least half of the mark's zeros have been written.
    fn is_begun(&mut self, page: u32, mark: Mark) -> Result<bool> {
        Ok(2 * self.get(page, mark)?.count_zeros() >= u64::from_le_bytes(PATTERN).count_zeros())
    }

    fn get(&mut self, page: u32, mark: Mark) -> Result<u64> {
        let mut bytes = Aligned([0; LARGEST_UNIT]);
        self.flash.read_at(self.mark_address(page, mark), &mut bytes.0[..self.mark_bytes()])?;
        Ok(u64::from_le_bytes(bytes.0.as_chunks().0[0]))
    }

    fn set(&mut self, page: u32, mark: Mark) -> Result<()> {
        let mut bytes = Aligned([0xFF; LARGEST_UNIT]);
        bytes.0[..PATTERN.len()].copy_from_slice(&PATTERN);
        self.flash.write_at(self.mark_address(page, mark), &bytes.0[..self.mark_bytes()])
    }

    fn address(&self, page: u32) -> u32 {
        self.start + page * self.flash.geometry().page as u32
    }

    fn mark_address(&self, page: u32, mark: Mark) -> u32 {
        self.address(page) + mark as u32 * self.mark_bytes() as u32
    }
}
