//! Opens a vector file, and tells its format from its first bytes. Names are too often wrong.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use wug_runtime::files::{self, Reader};
use wug_runtime::space::vectors::rows::{Rows, check_shape, check_values};
use wug_runtime::{Error, Result, limits, progress};

use super::charset::Charset;
use super::model::ModelFiles;
use super::{binary, fasttext, others, text};

/// What to take from a file.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// The most rows.
    pub limit: usize,
    pub charset: Charset,
    /// Whether the user named the set, so that words outside it are only left out.
    pub is_charset_sure: bool,
}

/// What a file holds.
pub(super) struct Source {
    pub format: &'static str,
    pub rows: Rows,
    /// One for each row, where the format has them.
    pub counts: Option<Vec<u64>>,
    /// The output weights, where the format has them.
    pub output: Option<Rows>,
}

/// The first line of word2vec's formats.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub rows: usize,
    pub dimensions: usize,
    /// Where the first row starts.
    end: usize,
}

/// Reads a file in any of the formats.
pub(super) fn read(path: &Path, wanted: Wanted) -> Result<Source> {
    if let Some(model) = ModelFiles::find(path)? {
        let rows = model.read(wanted.limit)?;
        return Ok(Source { format: "safetensors", rows, counts: None, output: None });
    }
    read_any(path, wanted).map_err(|error| match error {
        Error::Io { source, .. } if source.kind() == io::ErrorKind::UnexpectedEof => {
            Error::content(path, "the compressed file ends early")
        }
        other => other,
    })
}

fn read_any(path: &Path, wanted: Wanted) -> Result<Source> {
    let file = File::open(path).map_err(Error::io(path))?;
    let bar = progress::bar("reading", file.metadata().map_or(0, |metadata| metadata.len()));
    let mut reader = files::decode(files::unpack(bar.wrap_read(file)).map_err(Error::io(path))?);
    let mut start = Vec::new();
    let mut part = reader.by_ref().take(limits::LINE_BYTES as u64);
    part.read_to_end(&mut start).map_err(Error::io(path))?;
    if let Some(advice) = others::advice(&start) {
        return Err(Error::content(path, advice));
    }
    let source = match start.starts_with(&fasttext::MAGIC.to_le_bytes()) {
        true => fasttext::read(path, rejoined(start, reader), wanted)?,
        false => read_rows(path, start, reader, wanted)?,
    };
    for rows in [&source.rows].into_iter().chain(&source.output) {
        check_values(rows).map_err(|cause| Error::content(path, cause))?;
    }
    if !wanted.is_charset_sure {
        wanted.charset.check(&source.rows).map_err(|cause| Error::content(path, cause))?;
    }
    Ok(source)
}

fn rejoined(start: Vec<u8>, rest: Reader) -> Reader {
    Box::new(io::Read::chain(Cursor::new(start), rest))
}

fn read_rows(path: &Path, mut start: Vec<u8>, rest: Reader, wanted: Wanted) -> Result<Source> {
    let header = Header::parse(&start).map_err(|cause| Error::at_line(path, 1, cause))?;
    let (format, mut rows) = match header {
        Some(header) if !is_text(&start[header.end..], header.dimensions) => {
            start.drain(..header.end);
            let rows = binary::read(path, rejoined(start, rest), header.dimensions, wanted)?;
            ("word2vec binary", rows)
        }
        Some(_) => ("word2vec text", text::read(path, rejoined(start, rest), header, wanted)?),
        None => ("GloVe text", text::read(path, rejoined(start, rest), None, wanted)?),
    };
    let found = rows.words.len();
    let promised = header.map_or(found, |header| header.rows);
    if found > promised {
        rows.remarks.push(format!("The header's count is {promised}, but {found} rows were read."));
    } else if 0 < found && found < promised.min(wanted.limit) {
        let cause = format!(
            "the header's count is {promised}, but the file ends after row {found}: it ends early, \
             or the header is wrong and --limit {found} will import it"
        );
        return Err(Error::content(path, cause));
    }
    Ok(Source { format, rows, counts: None, output: None })
}

impl Header {
    fn parse(start: &[u8]) -> Result<Option<Self>, String> {
        let rest = start.trim_ascii_start();
        let line = first_line(rest);
        let fields = str::from_utf8(line).unwrap_or_default().split_ascii_whitespace();
        let numbers: Option<Vec<u64>> = fields.map(|field| field.parse().ok()).collect();
        let Some(&[rows, dimensions]) = numbers.as_deref() else { return Ok(None) };
        check_shape(rows, dimensions).map_err(|cause| format!("the header's {cause}"))?;
        let end = start.len() - rest.len() + line.len();
        Ok(Some(Self { rows: rows as usize, dimensions: dimensions as usize, end }))
    }
}

fn first_line(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())]
}

/// Whether the first row is a row of text, or at least has text where raw floats would be.
fn is_text(body: &[u8], dimensions: usize) -> bool {
    let body = body.trim_ascii_start();
    if text::parse_row(first_line(body).trim_ascii_end(), 0, &mut vec![0.0; dimensions]).is_some() {
        return true;
    }
    let values = &body[memchr::memchr2(b' ', b'\t', body).unwrap_or(0)..];
    let values = &values[..values.len().min(4 * dimensions + 64)];
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    !values.iter().any(is_binary)
        && !str::from_utf8(values).is_err_and(|error| error.error_len().is_some())
}
