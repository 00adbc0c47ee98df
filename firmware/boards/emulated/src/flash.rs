//! NOR flash in a file on the host, so that it outlives QEMU.

use core::ffi::CStr;
use core::mem::MaybeUninit;
use core::ops::Range;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use semihosting::fs::File;
use semihosting::io::{Read, Seek, SeekFrom, Write};
use semihosting::sys::arm_compat::sys_get_cmdline_uninit;

use crate::stop;

/// Bytes moved at a time.
const CHUNK: usize = 64;

// Each board's `memory.x` sets these around the flash that it leaves for the lexicon.
unsafe extern "C" {
    static _lexicon_start: u8;
    static _lexicon_end: u8;
}

/// Flash with pages of `PAGE` bytes.
pub struct FileFlash<const PAGE: usize> {
    file: File,
    bytes: usize,
}

impl<const PAGE: usize> FileFlash<PAGE> {
    /// Opens the file that `-semihosting-config arg=flash=FILE` names, or else `wug.flash`.
    #[inline(never)]
    pub fn open() -> Self {
        let bytes = (&raw const _lexicon_end).addr() - (&raw const _lexicon_start).addr();
        let mut line = [MaybeUninit::uninit(); 272];
        let mut name = [0; 272];
        let line = sys_get_cmdline_uninit(&mut line).map_or(&[][..], |line| &*line);
        let given = line.strip_prefix(b"flash=").unwrap_or(b"wug.flash");
        name[..given.len()].copy_from_slice(given);
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();

        let mut options = File::options();
        let file = options.read(true).write(true).open(name);
        let file = file.or_else(|_| options.create(true).truncate(true).open(name));
        let Ok(file) = file else { stop("the flash file cannot be opened") };
        let mut flash = Self { file, bytes };
        match flash.file.metadata().map(|file| file.len()) {
            Ok(0) if flash.store(bytes as u32 - 1, &[0]).is_ok() => flash,
            Ok(length) if length == bytes as u64 => flash,
            _ => stop("the flash file is not the size of this board's, and was left alone"),
        }
    }

    pub(crate) fn range(&self) -> Range<u32> {
        0..self.bytes as u32
    }

    fn seek(&mut self, offset: u32) -> Result<(), NorFlashErrorKind> {
        self.file.seek(SeekFrom::Start(offset.into())).map(drop).or(Err(NorFlashErrorKind::Other))
    }

    fn store(&mut self, offset: u32, bytes: &[u8]) -> Result<(), NorFlashErrorKind> {
        self.seek(offset)?;
        self.file.write_all(bytes).or(Err(NorFlashErrorKind::Other))
    }
}

impl<const PAGE: usize> ErrorType for FileFlash<PAGE> {
    type Error = NorFlashErrorKind;
}

impl<const PAGE: usize> ReadNorFlash for FileFlash<PAGE> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        self.seek(offset)?;
        self.file.read_exact(bytes).or(Err(NorFlashErrorKind::Other))
    }

    fn capacity(&self) -> usize {
        self.bytes
    }
}

impl<const PAGE: usize> NorFlash for FileFlash<PAGE> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        (from..to).step_by(CHUNK).try_for_each(|offset| self.store(offset, &[0xFF; CHUNK]))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len())?;
        for (offset, bytes) in (offset..).step_by(CHUNK).zip(bytes.chunks(CHUNK)) {
            // As in real flash, writing can only clear bits.
            let cells = &mut [0; CHUNK][..bytes.len()];
            self.read(offset, cells)?;
            cells.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
            self.store(offset, cells)?;
        }
        Ok(())
    }
}
