//! A document's bytes on their way to a parser: unpacked, checked to be UTF-8, and metered.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use wug_runtime::Error;
use wug_runtime::files::{self, Reader};

/// The most of a document that is held at once, in bytes: one record, line or stretch of HTML.
pub const PIECE_BYTES: usize = 32 << 20;

/// Enough to tell a format by, and to hold a table's first row.
const START_BYTES: u64 = 1 << 14;

/// A document's faults are I/O errors, so that they can travel through a parser. This one has a line.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
struct AtLine {
    line: u64,
    cause: String,
}

pub(crate) fn at_line(line: u64, cause: impl Into<String>) -> io::Error {
    io::Error::other(AtLine { line, cause: cause.into() })
}

pub(crate) fn line_of(fault: &io::Error) -> Option<u64> {
    fault.get_ref()?.downcast_ref::<AtLine>().map(|at| at.line)
}

pub(crate) fn refusal(path: &Path, fault: io::Error) -> Error {
    match line_of(&fault) {
        Some(line) => Error::at_line(path, line, fault),
        None if fault.raw_os_error().is_some() => Error::io(path)(fault),
        None => Error::content(path, fault),
    }
}

pub(crate) struct Input {
    /// The first bytes, which reading gives again.
    pub start: Vec<u8>,
    /// The bytes that a parser has taken since it last finished a piece, and set this to zero. It
    /// holds what it takes, so a quote that is never closed would bring the whole file into memory.
    pub held: Rc<Cell<usize>>,
    bytes: Reader,
    /// The start of a character whose end has not been read.
    unchecked: Vec<u8>,
    line: u64,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut rest = files::decode(match path == Path::new("-") {
            true => files::unpack(io::stdin())?,
            false => files::unpack(File::open(path)?)?,
        });
        let mut start = Vec::new();
        rest.by_ref().take(START_BYTES).read_to_end(&mut start)?;
        if let Some(advice) = files::not_text(&start) {
            return Err(io::Error::other(advice));
        }
        let bytes = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(Self { start, held: Rc::default(), bytes, unchecked: Vec::new(), line: 1 })
    }

    /// Calls `visit` with each line, without its ending.
    pub fn for_each_line(self, mut visit: impl FnMut(&str)) -> io::Result<()> {
        let held = self.held.clone();
        for line in BufReader::new(self).lines() {
            held.set(0);
            line?.split('\r').for_each(&mut visit);
        }
        Ok(())
    }

    /// Reads to the end, however long the lines, and hands `visit` each block of bytes.
    pub fn for_each_block(mut self, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
        let mut block = vec![0; 1 << 16];
        while let length @ 1.. = self.read(&mut block)? {
            self.held.set(0);
            visit(&block[..length]);
        }
        Ok(())
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        let is_at_end = length == 0 && !buffer.is_empty();
        self.unchecked.extend_from_slice(&buffer[..length]);
        let fault = str::from_utf8(&self.unchecked).err();
        let sound = fault.map_or(self.unchecked.len(), |fault| fault.valid_up_to());
        self.line += self.unchecked.drain(..sound).filter(|&byte| byte == b'\n').count() as u64;
        if fault.is_some_and(|fault| fault.error_len().is_some() || is_at_end) {
            return Err(at_line(self.line, files::NOT_UTF8));
        }

        self.held.set(self.held.get() + length);
        if self.held.get() > PIECE_BYTES {
            let limit = PIECE_BYTES >> 20;
            let cause = format!("a line, record or element is over the limit of {limit} MiB");
            return Err(at_line(self.line, cause + ": is a quote left open?"));
        }
        Ok(length)
    }
}
