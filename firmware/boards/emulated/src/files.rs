//! Files on the host, through semihosting. The crate's own would take 600 bytes more of flash.

use core::ops::Range;

use semihosting::sys::arm_compat::syscall::{OperationNumber as Operation, ParamRegW, syscall};
use wug_firmware::{Error, Geometry, Storage};

use crate::stop;

/// Semihosting's numbers for the modes "r+b" and "w+b".
const UPDATE: usize = 3;
const CREATE: usize = 7;

/// Bytes moved at a time.
const CHUNK: usize = 64;

// Each board's `memory.x` sets these around the flash that it leaves for the lexicon.
unsafe extern "C" {
    static _lexicon_start: u8;
    static _lexicon_end: u8;
}

/// # Safety
/// Each address in `block` must be valid for what `operation` does with it.
#[inline(never)]
unsafe fn call(operation: Operation, block: &mut [usize; 3]) -> isize {
    // SAFETY: the caller's promise.
    unsafe { syscall(operation, ParamRegW::ptr(block.as_mut_ptr())) }.usize() as isize
}

/// The handle of the file with this `name`, whose last byte is zero.
fn open(name: &[u8], mode: usize) -> Option<usize> {
    let block = &mut [name.as_ptr().expose_provenance(), mode, name.len() - 1];
    // SAFETY: the host only reads the name.
    usize::try_from(unsafe { call(Operation::SYS_OPEN, block) }).ok()
}

/// NOR flash with pages of `PAGE` bytes, in a file so that it outlives QEMU.
pub struct FileFlash<const PAGE: usize>(usize);

impl<const PAGE: usize> FileFlash<PAGE> {
    /// Opens the file that `-semihosting-config arg=flash=FILE` names, or else `wug.flash`.
    #[inline(never)]
    pub fn open() -> Self {
        let mut line = [0u8; 272];
        let block = &mut [line.as_mut_ptr().expose_provenance(), line.len(), 0];
        // SAFETY: the host writes no more than the line holds, and leaves the length in the block.
        unsafe { call(Operation::SYS_GET_CMDLINE, block) };
        let given = line.get(..=block[1]).and_then(|line| line.strip_prefix(b"flash="));
        let name = given.unwrap_or(b"wug.flash\0");

        let file = open(name, UPDATE).or_else(|| open(name, CREATE));
        let mut flash = Self(file.unwrap_or_else(|| stop("the flash file cannot be opened")));
        let bytes = flash.range().end;
        // SAFETY: there is no address.
        match unsafe { call(Operation::SYS_FLEN, &mut [flash.0, 0, 0]) } {
            0 if flash.transfer(Operation::SYS_WRITE, bytes - 1, &mut [0]).is_ok() => flash,
            length if length as u32 == bytes => flash,
            _ => stop("the flash file is not the size of this board's, and was left alone"),
        }
    }

    /// All of its addresses.
    pub fn range(&self) -> Range<u32> {
        0..((&raw const _lexicon_end).addr() - (&raw const _lexicon_start).addr()) as u32
    }

    /// Reads or writes the bytes at `offset`.
    #[inline(never)]
    fn transfer(&mut self, how: Operation, offset: u32, bytes: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the host may read or write bytes that are borrowed for writing.
        let is_done = unsafe {
            call(Operation::SYS_SEEK, &mut [self.0, offset as usize, 0]) == 0
                && call(how, &mut [self.0, bytes.as_mut_ptr().expose_provenance(), bytes.len()])
                    == 0
        };
        if is_done { Ok(()) } else { Err(Error::Flash) }
    }
}

impl<const PAGE: usize> Storage for FileFlash<PAGE> {
    #[inline(always)]
    fn geometry(&self) -> Geometry {
        Geometry { read: 1, write: 4, page: PAGE, capacity: self.range().end as usize }
    }

    fn read_at(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.transfer(Operation::SYS_READ, address, bytes)
    }

    fn write_at(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        for (address, bytes) in (address..).step_by(CHUNK).zip(bytes.chunks(CHUNK)) {
            // As in real flash, writing can only clear bits.
            let cells = &mut [0; CHUNK][..bytes.len()];
            self.read_at(address, cells)?;
            cells.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
            self.transfer(Operation::SYS_WRITE, address, cells)?;
        }
        Ok(())
    }

    fn erase_page(&mut self, address: u32) -> Result<(), Error> {
        let erased = &mut [0xFF; CHUNK];
        let mut chunks = (address..address + PAGE as u32).step_by(CHUNK);
        chunks.try_for_each(|address| self.transfer(Operation::SYS_WRITE, address, erased))
    }
}

/// The file `wug.waits`, if QEMU's folder has one. For each answer, it gets the instructions from the
/// last byte received to the first byte sent, as a little-endian `u32`.
pub struct Waits(Option<usize>);

impl Waits {
    pub fn open() -> Self {
        Self(open(b"wug.waits\0", UPDATE))
    }

    // Not inlined, since `bench/chip_profile.py` ends its trace at this function.
    #[inline(never)]
    pub fn note(&self, instructions: u32) {
        if let Some(file) = self.0 {
            let block = &mut [file, (&raw const instructions).expose_provenance(), 4];
            // SAFETY: the host only reads the number.
            unsafe { call(Operation::SYS_WRITE, block) };
        }
    }
}
