//! word2vec's binary format: after a header line, each row is a word, a space and raw `f32`s.

use std::io::{self, Read, Write};
use std::path::Path;

use wug_runtime::files::Reader;
use wug_runtime::space::vectors::rows::{Rows, quoted, spelling};
use wug_runtime::{Error, Result, limits};

use super::listing::Listing;
use super::source::Wanted;

/// Reads at most `limit` rows. `reader` is past the header.
pub(super) fn read(
    path: &Path,
    mut reader: Reader,
    dimensions: usize,
    Wanted { limit, charset, .. }: Wanted,
) -> Result<Rows> {
    let mut rows = Rows::new(dimensions);
    let row_bytes = 4 * dimensions;
    // The longest row, and the word that follows it.
    let reach = limits::LINE_BYTES + row_bytes + limits::WORD_BYTES;
    let mut buffer = Vec::new();
    let mut at = 0;
    let mut ended = false;
    while rows.words.len() < limit {
        if !ended && buffer.len() - at < reach {
            buffer.drain(..std::mem::take(&mut at));
            let mut part = reader.by_ref().take(4 * reach as u64);
            ended = part.read_to_end(&mut buffer).map_err(Error::io(path))? < 4 * reach;
        }
        let rest = &buffer[at..];
        match rest {
            [] => break,
            [b'\n' | b'\r', ..] => at += 1,
            _ => {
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
    let first = match memchr::memchr(b' ', bytes) {
        Some(first) if first <= limits::LINE_BYTES => first,
        _ if bytes.len() > limits::LINE_BYTES => {
            return Err(format!("the word is over the limit of {} bytes", limits::LINE_BYTES));
        }
        _ => bytes.len(),
    };
    let word = || quoted(&spelling(&bytes[..first]));
    if bytes.len() <= first + row_bytes {
        return Err(format!(
            "the file ends early, in the row of {}, or the header's dimensions are wrong",
            word()
        ));
    }
    let ends_word = |&end: &usize| {
        let parts = bytes[end + 1..].split_at_checked(row_bytes);
        parts.is_some_and(|(values, next)| are_likely(values) && starts_row(next))
    };
    let text = bytes.iter().enumerate().take(limits::WORD_BYTES + 1);
    let text = text.take_while(|(_, byte)| !byte.is_ascii_control());
    let mut spaces = text.filter(|(_, byte)| **byte == b' ').map(|(at, _)| at);
    match spaces.find(ends_word) {
        Some(end) => Ok(end),
        None if bytes[..first].contains(&0) || bytes[..first].contains(&b'\n') => Err(format!(
            "{} is not a word: the header's dimensions are wrong, the values are not 32-bit, or \
             the file is damaged",
            word()
        )),
        None => Ok(first),
    }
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

/// Ends each row with a newline, as word2vec itself does.
pub(super) fn write(file: &mut dyn Write, listing: &Listing<'_>) -> io::Result<()> {
    listing.write_rows(file, |word, vector, row| {
        for part in [word.as_bytes(), b" ", bytemuck::cast_slice(vector), b"\n"] {
            row.extend(part);
        }
    })
}
