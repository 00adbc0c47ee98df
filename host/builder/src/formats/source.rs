//! Opens a vector file, and tells its format from its first bytes. Names are too often wrong.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use wug_runtime::files::{self, Lines, Reader};
use wug_runtime::space::vectors::Rows;
use wug_runtime::{Error, Result, limits, progress};

use super::charset::Charset;
use super::{binary, fasttext, model, text};

/// What a file holds.
pub(super) struct Source {
    pub format: &'static str,
    pub rows: Rows,
    /// The output weights, where the format has them.
    pub output: Option<Rows>,
}

/// Reads at most `limit` rows of a file in any of the formats.
pub(super) fn read(path: &Path, limit: usize, charset: Charset) -> Result<Source> {
    if let Some(files) = model::files(path)? {
        return Ok(Source { format: "safetensors", rows: files.read(limit)?, output: None });
    }
    let source = read_stream(path, limit, charset).map_err(|error| match error {
        Error::Io { source, .. } if source.kind() == io::ErrorKind::UnexpectedEof => {
            Error::content(path, "the compressed file ends early")
        }
        other => other,
    })?;
    charset.check(&source.rows).map_err(|cause| Error::content(path, cause))?;
    Ok(source)
}

fn read_stream(path: &Path, limit: usize, charset: Charset) -> Result<Source> {
    let file = File::open(path).map_err(Error::io(path))?;
    let bar = progress::bar("reading", file.metadata().map_or(0, |metadata| metadata.len()));
    let mut rest = files::decode(files::unpack(bar.wrap_read(file)).map_err(Error::io(path))?);
    let mut start = Vec::new();
    rest.by_ref()
        .take(limits::LINE_BYTES as u64)
        .read_to_end(&mut start)
        .map_err(Error::io(path))?;
    if let Some(advice) = other_format(&start) {
        return Err(Error::content(path, advice));
    }
    let reader = |start: &[u8]| -> Reader { Box::new(Cursor::new(start.to_vec()).chain(rest)) };
    if start.starts_with(&fasttext::MAGIC.to_le_bytes()) {
        let (rows, output) = fasttext::read(path, reader(&start), limit, charset)?;
        return Ok(Source { format: "fastText binary", rows, output });
    }

    // word2vec's formats start with a line of two numbers.
    let (first, body) = split_line(start.trim_ascii_start());
    let fields = str::from_utf8(first).unwrap_or_default().split_ascii_whitespace();
    let numbers: Option<Vec<usize>> = fields.map(|field| field.parse().ok()).collect();
    let Some(&[promised, dimensions]) = numbers.as_deref() else {
        let rows = text::read(path, Lines::new(path, reader(&start)).take(limit), None, charset)?;
        return Ok(Source { format: "GloVe text", rows, output: None });
    };
    let empty = Rows::new(promised, dimensions);
    let empty = empty.map_err(|cause| Error::at_line(path, 1, format!("the header's {cause}")))?;
    let (format, mut rows) = if is_text(body.trim_ascii_start(), dimensions) {
        let lines = Lines::new(path, reader(&start)).skip(1).take(limit);
        ("word2vec text", text::read(path, lines, Some(empty), charset)?)
    } else {
        ("word2vec binary", binary::read(path, reader(body), empty, limit, charset)?)
    };

    let found = rows.words.len();
    if found > promised {
        rows.remarks.push(format!("The header's count is {promised}, but {found} rows were read."));
    } else if 0 < found && found < promised.min(limit) {
        let cause = format!(
            "the header's count is {promised}, but the file ends after row {found}: it ends early, \
             or the header is wrong and --limit {found} will import it"
        );
        return Err(Error::content(path, cause));
    }
    Ok(Source { format, rows, output: None })
}

fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()))
}

/// Whether the first row is a row of text, or at least has text where raw floats would be.
fn is_text(body: &[u8], dimensions: usize) -> bool {
    let values = &body[memchr::memchr2(b' ', b'\t', body).unwrap_or(0)..];
    let values = &values[..values.len().min(4 * dimensions + 64)];
    let is_binary =
        values.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
            || str::from_utf8(values).is_err_and(|error| error.error_len().is_some());
    let first_row = split_line(body).0.trim_ascii_end();
    !is_binary || text::parse_row(first_row, 0, &mut vec![0.0; dimensions]).is_some()
}

/// What a file is and what to do with it, if it is one that users take for vectors.
fn other_format(start: &[u8]) -> Option<&'static str> {
    let starts =
        |mark: &[u8]| start.get(..mark.len()).is_some_and(|own| own.eq_ignore_ascii_case(mark));
    Some(if starts(&wug_core::space::format::MAGIC) {
        "this is a wug space already: pass it with --space"
    } else if matches!(start, [0x80, 2..=5, ..]) || starts(b"\x93NUMPY") {
        "this is a Python pickle or a NumPy array: if it is of a gensim model, convert the model \
         with wug's scripts/convert_gensim.py"
    } else if starts(b"version https://git-lfs") {
        "this is a Git LFS pointer: fetch the file with `git lfs pull`"
    } else if starts(b"\x89HDF\r\n") || starts(b"SQLite format 3\0") || starts(b"FiFu\0") {
        "this is an HDF5, SQLite (Magnitude) or finalfusion file: convert it to word2vec's format"
    } else if starts(b"GGUF\x03\0") {
        "this is a GGUF model: import the safetensors that it was made from"
    } else if starts(b"<!doctype html") {
        "this is a web page: download the file that it links to"
    } else if model::is_safetensors(start) {
        "this is a safetensors file: give its own path, unpacked and beside its tokenizer.json"
    } else if fasttext::is_unsigned(start) {
        "this is an old fastText model, from before its files had a signature (2017): import its \
         .vec file, or pass it through gensim's load_facebook_model and save_facebook_model"
    } else {
        return files::foreign_format(start);
    })
}
