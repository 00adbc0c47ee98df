//! word2vec's binary format: after a header line, each row is a word, a space and raw `f32`s.

use std::io::Read;
use std::path::Path;

use wug_runtime::files::Reader;
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::quoted;
use wug_runtime::{Error, Result, limits};

use super::charset::Charset;

/// Adds at most `limit` rows. `reader` is past the header.
pub(super) fn read(
    path: &Path,
    mut reader: Reader,
    mut rows: Rows,
    limit: usize,
    charset: Charset,
) -> Result<Rows> {
    let row_bytes = 4 * rows.dimensions;
    // The longest row, and the word that follows it.
    let reach = limits::LINE_BYTES + row_bytes + limits::WORD_BYTES;
    let mut buffer = Vec::new();
    let mut at = 0;
    while rows.words.len() < limit {
        if buffer.len() - at < reach && !reader.fill_buf().map_err(Error::io(path))?.is_empty() {
            buffer.drain(..std::mem::take(&mut at));
            reader
                .by_ref()
                .take(4 * reach as u64)
                .read_to_end(&mut buffer)
                .map_err(Error::io(path))?;
        }
        match &buffer[at..] {
            [] => break,
            [b'\n' | b'\r', ..] => at += 1,
            rest => {
                let number = rows.words.len() + 1;
                let blame = |cause| Error::content(path, format!("row {number}: {cause}"));
                let end = word_end(rest, row_bytes).map_err(blame)?;
                let vector = rows.grow(1).map_err(blame)?;
                bytemuck::cast_slice_mut(vector).copy_from_slice(&rest[end + 1..][..row_bytes]);
                charset.push_word(&mut rows, &rest[..end]);
                at += end + 1 + row_bytes;
            }
        }
    }
    Ok(rows)
}

/// The space that ends the word at the start of `bytes`.
///
/// A word may hold spaces of its own, and nothing marks the last. It is the first one that is
/// followed by likely values, and those by another word or the end.
fn word_end(bytes: &[u8], row_bytes: usize) -> Result<usize, String> {
    let first = memchr::memchr(b' ', bytes).unwrap_or(bytes.len());
    if first > limits::LINE_BYTES {
        return Err(format!("the word is over the limit of {} bytes", limits::LINE_BYTES));
    }
    let ends_word = |&end: &usize| {
        let parts = bytes[end + 1..].split_at_checked(row_bytes);
        parts.is_some_and(|(values, next)| are_likely(values) && starts_row(next))
    };
    let text =
        bytes.iter().take(limits::WORD_BYTES + 1).take_while(|byte| !byte.is_ascii_control());
    let cause = match memchr::memchr_iter(b' ', &bytes[..text.count()]).find(ends_word) {
        Some(end) => return Ok(end),
        None if bytes.len() <= first + row_bytes => "is where the file ends early",
        None if memchr::memchr2(0, b'\n', &bytes[..first]).is_none() => return Ok(first),
        None => "is not a word: the file is damaged, the values are not 32-bit",
    };
    let word = quoted(&String::from_utf8_lossy(&bytes[..first]));
    Err(format!("{word} {cause}, or the header's dimensions are wrong"))
}

/// Text, and floats read out of step, give magnitudes that no vector has.
fn are_likely(values: &[u8]) -> bool {
    let sizes = values.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).abs());
    sizes.fold(true, |all, size| all & ((size == 0.0) | (1e-15..1e8).contains(&size)))
}

fn starts_row(bytes: &[u8]) -> bool {
    let word = bytes.trim_ascii_start().iter().take(limits::WORD_BYTES);
    word.take_while(|&&byte| byte != b' ').all(|byte| !byte.is_ascii_control())
}

/// Ends the row with a newline, as word2vec itself does.
pub(super) fn write_row(word: &str, vector: &[f32], row: &mut Vec<u8>) {
    for part in [word.as_bytes(), b" ", bytemuck::cast_slice(vector), b"\n"] {
        row.extend(part);
    }
}
