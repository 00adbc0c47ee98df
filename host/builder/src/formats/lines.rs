//! Lines as bytes, a block at a time. They are not yet text: a word may stop inside a character.

use std::io::Read;
use std::path::Path;

use wug_runtime::files::Reader;
use wug_runtime::{Error, Result, limits};

/// Whole lines.
pub(super) struct Block {
    bytes: Vec<u8>,
    lines: Vec<(u64, std::ops::Range<usize>)>,
}

/// A line that is not blank, without its ending.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u64,
    pub bytes: &'a [u8],
}

impl Block {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let line = |(number, span): &(u64, std::ops::Range<usize>)| Line {
            number: *number,
            bytes: &self.bytes[span.clone()],
        };
        self.lines.iter().map(line)
    }
}

pub(super) struct Blocks<'a> {
    path: &'a Path,
    reader: Reader,
    /// The start of a line whose end has not been read.
    unfinished: Vec<u8>,
    number: u64,
}

impl<'a> Blocks<'a> {
    pub fn new(path: &'a Path, reader: Reader) -> Self {
        Self { path, reader, unfinished: Vec::new(), number: 0 }
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.unfinished);
        bytes.reserve_exact(limits::LINE_BYTES + 1);
        let mut part = self.reader.by_ref().take(limits::LINE_BYTES as u64);
        if part.read_to_end(&mut bytes).map_err(Error::io(self.path))? < limits::LINE_BYTES {
            if bytes.is_empty() {
                return Ok(None);
            }
            bytes.push(b'\n');
        }
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &bytes) {
            // A carriage return ends a line only where it is known to stand alone.
            if bytes[end] == b'\r' && matches!(bytes.get(end + 1), None | Some(b'\n')) {
                continue;
            }
            self.check_length(end - start)?;
            self.number += 1;
            let length = bytes[start..end].trim_ascii_end().len();
            if length > 0 {
                lines.push((self.number, start..start + length));
            }
            start = end + 1;
        }
        self.check_length(bytes.len() - start)?;
        self.unfinished = bytes[start..].to_vec();
        Ok(Some(Block { bytes, lines }))
    }

    fn check_length(&self, length: usize) -> Result<()> {
        if length <= limits::LINE_BYTES {
            return Ok(());
        }
        let cause = format!("the line is over the limit of {} bytes", limits::LINE_BYTES);
        Err(Error::at_line(self.path, self.number + 1, cause))
    }
}
