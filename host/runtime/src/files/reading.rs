//! Reads files as users save them: packed or not, in UTF-8 or UTF-16, with any ends of lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memmap2::MmapMut;

use super::BUFFER_BYTES;
use crate::{Error, Result, limits, text};

/// What to tell a user whose text is in another encoding.
pub const NOT_UTF8: &str = "the text is not UTF-8: convert it first, for example with iconv";

/// Bytes from any source.
pub type Reader = Box<dyn BufRead + Send>;

fn buffered(reader: impl Read + Send + 'static) -> Reader {
    Box::new(BufReader::with_capacity(BUFFER_BYTES, reader))
}

/// The bytes of `source`, unpacked if they are gzip, xz or bzip2.
pub fn unpack(source: impl Read + Send + 'static) -> io::Result<Reader> {
    let mut source = buffered(source);
    Ok(match source.fill_buf()? {
        [0x1F, 0x8B, ..] => buffered(flate2::bufread::MultiGzDecoder::new(source)),
        #[cfg(not(target_family = "wasm"))]
        [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            buffered(liblzma::bufread::XzDecoder::new_multi_decoder(source))
        }
        // The size of a block, and then the mark of the first block or of the end.
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..]
        | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
            buffered(bzip2::bufread::MultiBzDecoder::new(source))
        }
        _ => source,
    })
}

/// The bytes of a file, unpacked.
pub fn open(path: &Path) -> Result<Reader> {
    File::open(path).and_then(unpack).map_err(Error::io(path))
}

/// `bytes` as UTF-8 without a byte-order mark. They are not yet validated.
pub fn decode(bytes: Reader) -> Reader {
    buffered(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes),
    )
}

/// A large file in memory of its own. A mapped one would kill the process if it were written over.
pub(crate) fn read_whole(file: &File) -> io::Result<MmapMut> {
    let length = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
    let mut memory = MmapMut::map_anon(length)?;
    // Faults on small pages would take longer than the reading. It is only advice.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileExt;

        use rayon::prelude::*;
        const PART_BYTES: usize = 16 << 20;
        let parts = memory.par_chunks_mut(PART_BYTES).enumerate();
        parts
            .try_for_each(|(index, part)| file.read_exact_at(part, (index * PART_BYTES) as u64))?;
    }
    #[cfg(not(unix))]
    io::Seek::rewind(&mut &*file).and_then(|()| (&mut &*file).read_exact(&mut memory))?;
    Ok(memory)
}

/// A line that is not blank. It is not yet text: in a file of vectors, a word may be any bytes.
pub struct Line {
    /// Counted from one.
    pub number: u64,
    /// Without white space at the end.
    pub bytes: Vec<u8>,
}

/// The lines of a file, whether they end in LF, CRLF or CR.
pub struct Lines<'a, R> {
    path: &'a Path,
    reader: R,
    number: u64,
    is_after_cr: bool,
}

impl<'a, R: BufRead> Lines<'a, R> {
    /// `path` names the file in errors.
    pub fn new(path: &'a Path, reader: R) -> Self {
        Self { path, reader, number: 1, is_after_cr: false }
    }

    fn read(&mut self) -> Result<Option<Line>> {
        let mut bytes = Vec::new();
        loop {
            let buffer = self.reader.fill_buf().map_err(Error::io(self.path))?;
            let length = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let ending = buffer.get(length).copied();
            bytes.extend(&buffer[..length]);
            self.reader.consume(length + usize::from(ending.is_some()));
            let number = self.number;
            if bytes.len() > limits::LINE_BYTES {
                let cause = format!("the line is over the limit of {} bytes", limits::LINE_BYTES);
                return Err(Error::at_line(self.path, number, cause));
            }
            if ending.is_none() && length > 0 {
                continue;
            }

            let ends_crlf = self.is_after_cr && bytes.is_empty() && ending == Some(b'\n');
            self.number += u64::from(!ends_crlf);
            self.is_after_cr = ending == Some(b'\r');
            bytes.truncate(bytes.trim_ascii_end().len());
            if !bytes.is_empty() || ending.is_none() {
                return Ok((!bytes.is_empty()).then_some(Line { number, bytes }));
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<'_, R> {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// Calls `visit` with each line of a text file that is not blank, trimmed and with accents composed.
/// An error from `visit` is reported with the file and the line.
pub fn for_each_line(path: &Path, visit: impl FnMut(&str) -> Result<(), String>) -> Result<()> {
    for_each_line_of(path, decode(open(path)?), visit)
}

/// [`for_each_line`] over text that is already open. `path` names it in errors.
pub fn for_each_line_of(
    path: &Path,
    reader: impl BufRead,
    mut visit: impl FnMut(&str) -> Result<(), String>,
) -> Result<()> {
    Lines::new(path, reader).try_for_each(|line| {
        let Line { number, bytes } = line?;
        let line = str::from_utf8(&bytes).map_err(|_| Error::at_line(path, number, NOT_UTF8))?;
        visit(&text::composed(line.trim_ascii())).map_err(|why| Error::at_line(path, number, why))
    })
}

/// Reads a list of words: separated by white space, commas or semicolons, with `#` comment lines.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("terms.txt"), "# Herbs\nsage, dill\n")?;
/// assert_eq!(wug_runtime::read_words(path("terms.txt"))?, ["sage", "dill"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_words(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for_each_line(path.as_ref(), |line| {
        if !line.starts_with('#') {
            let fields = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
            let fields = fields.map(|word| word.trim_matches('"')).filter(|word| !word.is_empty());
            words.extend(fields.map(String::from));
        }
        Ok(())
    })?;
    Ok(words)
}
