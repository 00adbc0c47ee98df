//! The caller's flash functions, as the firmware's storage.

use core::ffi::c_void;
use core::ops::Range;

use wug_firmware::{Error, Geometry, Storage};

use crate::status::{Refusal, Result, WUG_BAD_ARGUMENT, WUG_BAD_FLASH, require};

/// Three or more pages of NOR flash. Each function returns 0 once it has finished, or anything else
/// if it failed, and must not call the lexicon.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Flash {
    /// Passed to each function.
    pub context: *mut c_void,
    /// Reads any number of bytes from any address.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            address: u32,
            bytes: *mut u8,
            length: usize,
        ) -> i32,
    >,
    /// Clears the bits that are clear in `bytes`, which are in RAM and aligned to four. The address
    /// and the length are multiples of `write_bytes`.
    pub write: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            address: u32,
            bytes: *const u8,
            length: usize,
        ) -> i32,
    >,
    /// Sets every byte of the page at `address` to 0xFF.
    pub erase: Option<unsafe extern "C" fn(context: *mut c_void, address: u32) -> i32>,
    /// The address of the first page.
    pub start: u32,
    /// How many pages there are.
    pub pages: u32,
    /// The size of each.
    pub page_bytes: u32,
    /// The smallest write: 1, 2, 4, 8, 16 or 32.
    pub write_bytes: u32,
}

impl Flash {
    /// The addresses of its pages, counted from `start`, if it is sound.
    pub(super) fn range(&self) -> Result<Range<u32>> {
        let has_functions = self.read.is_some() && self.write.is_some() && self.erase.is_some();
        require(has_functions, WUG_BAD_ARGUMENT)?;
        let length = self.pages.checked_mul(self.page_bytes);
        let length = length.filter(|&length| self.start.checked_add(length).is_some());
        length.map(|length| 0..length).ok_or(Refusal(WUG_BAD_FLASH))
    }
}

fn succeeded(code: Option<i32>) -> core::result::Result<(), Error> {
    if code == Some(0) { Ok(()) } else { Err(Error::Flash) }
}

impl Storage for Flash {
    fn geometry(&self) -> Geometry {
        let page = self.page_bytes as usize;
        Geometry {
            read: 1,
            write: self.write_bytes as usize,
            page,
            capacity: page * self.pages as usize,
        }
    }

    fn read_at(&mut self, address: u32, bytes: &mut [u8]) -> core::result::Result<(), Error> {
        let address = self.start + address;
        // SAFETY: the function is the caller's, and the bytes are valid for their length.
        succeeded(
            self.read.map(|read| unsafe {
                read(self.context, address, bytes.as_mut_ptr(), bytes.len())
            }),
        )
    }

    fn write_at(&mut self, address: u32, bytes: &[u8]) -> core::result::Result<(), Error> {
        let address = self.start + address;
        // SAFETY: the function is the caller's, and the bytes are valid for their length.
        succeeded(
            self.write
                .map(|write| unsafe { write(self.context, address, bytes.as_ptr(), bytes.len()) }),
        )
    }

    fn erase_page(&mut self, address: u32) -> core::result::Result<(), Error> {
        // SAFETY: the function is the caller's.
        succeeded(self.erase.map(|erase| unsafe { erase(self.context, self.start + address) }))
    }
}
