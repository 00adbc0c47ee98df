//! A document's bytes on their way to a parser: unpacked, checked to be UTF-8, and metered.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use wug_runtime::files::{self, Reader};

use crate::fault::Fault;

/// The most of a document that is held at once, in bytes: one record, line or stretch of HTML.
pub const PIECE_BYTES: usize = 32 << 20;

/// Enough to tell a format by, and to hold a table's first row.
const START_BYTES: u64 = 1 << 14;

/// Counts the bytes that a parser has taken since it last finished a piece. Parsers hold what they
/// take, so a quote that is never closed would otherwise bring the whole file into memory.
#[derive(Clone, Default)]
pub(crate) struct Meter(Rc<Cell<usize>>);

impl Meter {
    pub fn reset(&self) {
        self.0.set(0);
    }

    pub fn held(&self) -> usize {
        self.0.get()
    }
}

pub(crate) struct Input {
    /// The first bytes, which reading gives again.
    pub start: Vec<u8>,
    pub meter: Meter,
    bytes: Reader,
    /// The start of a character whose end has not been read.
    unchecked: Vec<u8>,
    line: u64,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let mut rest = files::decode(match path == Path::new("-") {
            true => files::unpack(io::stdin())?,
            false => files::unpack(File::open(path).map_err(Fault::opening)?)?,
        });
        let mut start = Vec::new();
        rest.by_ref().take(START_BYTES).read_to_end(&mut start)?;
        if let Some(advice) = files::not_text(&start) {
            return Err(Fault::new(advice));
        }
        let bytes = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(Self { start, meter: Meter::default(), bytes, unchecked: Vec::new(), line: 1 })
    }

    /// Calls `visit` with each line, without its ending.
    pub fn for_each_line(
        self,
        mut visit: impl FnMut(&str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let meter = self.meter.clone();
        for line in BufReader::new(self).lines() {
            meter.reset();
            line?.split('\r').try_for_each(&mut visit)?;
        }
        Ok(())
    }

    /// Reads to the end, however long the lines, and hands `visit` each block of bytes.
    pub fn for_each_block(mut self, mut visit: impl FnMut(&[u8])) -> Result<(), Fault> {
        let mut block = vec![0; 1 << 16];
        loop {
            self.meter.reset();
            match self.read(&mut block)? {
                0 => return Ok(()),
                length => visit(&block[..length]),
            }
        }
    }

    fn check(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.unchecked.extend_from_slice(bytes);
        let fault = str::from_utf8(&self.unchecked).err();
        let sound = fault.map_or(self.unchecked.len(), |fault| fault.valid_up_to());
        self.line += self.unchecked.drain(..sound).filter(|&byte| byte == b'\n').count() as u64;
        if fault.is_some_and(|fault| fault.error_len().is_some() || bytes.is_empty()) {
            return Err(Fault::at(self.line, files::NOT_UTF8));
        }

        let held = self.meter.held() + bytes.len();
        self.meter.0.set(held);
        if held > PIECE_BYTES {
            let cause = format!(
                "a line, record or element is over the limit of {} MiB: is a quote left open?",
                PIECE_BYTES >> 20
            );
            return Err(Fault::at(self.line, cause));
        }
        Ok(())
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        let length = self.bytes.read(buffer)?;
        self.check(&buffer[..length]).map_err(io::Error::other)?;
        Ok(length)
    }
}
