//! word2vec's formats. After a line of two numbers, which GloVe leaves out, each row is a word and
//! its values: as text, or as raw `f32`s after a space.

use std::io::Read;

use rayon::prelude::*;
use wug_runtime::files::{Line, Lines, Reader};
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::quoted;
use wug_runtime::{Error, Result, limits};

use super::source::Source;

/// So many bytes of lines are parsed while the next are read.
const BATCH_BYTES: usize = 1 << 20;

/// The lines that decide the dimensions of a file without a header.
const SAMPLE_LINES: usize = 25;

/// The numbers that may end a word, as in "web 2.0", where the other rows vouch for the width.
const NUMBERS_IN_WORD: usize = 2;

/// The name of the format, and the rows. `start` has the first bytes that `reader` will give.
pub(super) fn read(
    source: Source,
    start: &[u8],
    mut reader: Reader,
) -> Result<(&'static str, Rows)> {
    let Source { path, limit, .. } = source;
    let (first, body) = split_line(start.trim_ascii_start());
    let fields = str::from_utf8(first).unwrap_or_default().split_ascii_whitespace();
    let numbers: Option<Vec<usize>> = fields.map(|field| field.parse().ok()).collect();
    let Some(&[promised, dimensions]) = numbers.as_deref() else {
        return Ok(("GloVe text", read_text(source, Lines::new(path, reader).take(limit), None)?));
    };
    let empty = Rows::new(promised, dimensions);
    let empty = empty.map_err(|cause| Error::at_line(path, 1, format!("the header's {cause}")))?;
    let (format, mut rows) = if is_text(body.trim_ascii_start(), dimensions) {
        let lines = Lines::new(path, reader).skip(1).take(limit);
        ("word2vec text", read_text(source, lines, Some(empty))?)
    } else {
        reader.read_exact(&mut vec![0; start.len() - body.len()]).map_err(Error::io(path))?;
        ("word2vec binary", read_binary(source, reader, empty)?)
    };

    let found = rows.words.len();
    if found > promised {
        rows.remarks.push(format!("The header's count is {promised}, but {found} rows were read."));
    } else if 0 < found && found < promised.min(limit) {
        return Err(source.fault(format!(
            "the header's count is {promised}, but the file ends after row {found}: it ends early, \
             or the header is wrong and --limit {found} will import it"
        )));
    }
    Ok((format, rows))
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
    !is_binary || parse_row(first_row, 0, &mut vec![0.0; dimensions]).is_some()
}

fn read_binary(source: Source<'_>, mut reader: Reader, mut rows: Rows) -> Result<Rows> {
    let row_bytes = 4 * rows.dimensions;
    // The longest row, and the word that follows it.
    let reach = limits::LINE_BYTES + row_bytes + limits::WORD_BYTES;
    let blame = &Error::io(source.path);
    let mut buffer = Vec::new();
    let mut at = 0;
    while rows.words.len() < source.limit {
        if buffer.len() - at < reach && !reader.fill_buf().map_err(blame)?.is_empty() {
            buffer.drain(..std::mem::take(&mut at));
            reader.by_ref().take(4 * reach as u64).read_to_end(&mut buffer).map_err(blame)?;
        }
        match &buffer[at..] {
            [] => break,
            [b'\n' | b'\r', ..] => at += 1,
            rest => {
                let number = rows.words.len() + 1;
                let blame = |cause| source.fault(format!("row {number}: {cause}"));
                let end = word_end(rest, row_bytes).map_err(blame)?;
                let vector = rows.grow(1).map_err(blame)?;
                bytemuck::cast_slice_mut(vector).copy_from_slice(&rest[end + 1..][..row_bytes]);
                source.push_word(&mut rows, &rest[..end]);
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

/// Reads a row from each line. A header has already given the `headed` rows their width.
fn read_text(
    source: Source<'_>,
    mut lines: impl Iterator<Item = Result<Line>> + Send,
    headed: Option<Rows>,
) -> Result<Rows> {
    let mut batch = lines.by_ref().take(SAMPLE_LINES).collect::<Result<Vec<_>>>()?;
    let Some(first) = batch.first() else { return headed.ok_or(source.fault("the file is empty")) };
    // A word too may end in a number, so the commonest width wins. A header has a vote of its own.
    let widths: Vec<_> = batch.iter().map(|line| trailing_numbers(&line.bytes)).collect();
    let votes = |width: usize| widths.iter().filter(|&&other| other == width).count();
    let header_votes = usize::from(headed.is_some());
    let commonest = widths.iter().rev().filter(|&&width| width > 0).max_by_key(|&&one| votes(one));
    let unheaded = || Rows::new(0, *commonest.ok_or_else(|| fault(&first.bytes, None))?);
    let rows = headed.map_or_else(unheaded, Ok);
    let mut rows = rows.map_err(|cause| Error::at_line(source.path, first.number, cause))?;
    let is_sure = 2 * votes(rows.dimensions) + header_votes > widths.len();
    let spare_numbers = if is_sure { NUMBERS_IN_WORD } else { 0 };

    while !batch.is_empty() {
        let parse = || append(source, &batch, spare_numbers, &mut rows);
        let (appended, next) = rayon::join(parse, || next_batch(&mut lines));
        batch = appended.and(next)?;
    }
    Ok(rows)
}

fn next_batch(lines: &mut impl Iterator<Item = Result<Line>>) -> Result<Vec<Line>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(line) = lines.next().transpose()?
    {
        bytes += line.bytes.len();
        batch.push(line);
    }
    Ok(batch)
}

fn append(source: Source<'_>, lines: &[Line], spare_numbers: usize, rows: &mut Rows) -> Result<()> {
    let dimensions = rows.dimensions;
    // No memory is set aside past a line that is too short to be a row.
    let short = lines.iter().position(|line| line.bytes.len() < 2 * dimensions);
    let lines = &lines[..short.map_or(lines.len(), |short| short + 1)];
    let values = rows.grow(lines.len()).map_err(|cause| source.fault(cause))?;
    let parsed = lines.par_iter().zip(values.par_chunks_mut(dimensions));
    let words: Vec<_> =
        parsed.map(|(line, vector)| parse_row(&line.bytes, spare_numbers, vector)).collect();
    for (Line { number, bytes }, word) in lines.iter().zip(words) {
        let refusal = || Error::at_line(source.path, *number, fault(bytes, Some(dimensions)));
        source.push_word(rows, word.ok_or_else(refusal)?);
    }
    Ok(())
}

/// Fills `vector` from a line, and gives its word, which may end in so many `spare` numbers.
fn parse_row<'a>(line: &'a [u8], spare: usize, vector: &mut [f32]) -> Option<&'a [u8]> {
    plain_row(line, vector).or_else(|| any_row(line, spare, vector))
}

/// The usual row, in one pass: a word without spaces, and one gap before each number.
fn plain_row<'a>(line: &'a [u8], vector: &mut [f32]) -> Option<&'a [u8]> {
    let (word, mut rest) = line.split_at(line.iter().position(is_gap)?);
    for value in vector {
        let (_, field) = rest.split_first().filter(|(gap, _)| is_gap(gap))?;
        let length;
        (*value, length) = fast_float2::parse_partial(field).ok()?;
        rest = &field[length..];
    }
    rest.is_empty().then_some(word)
}

/// Any row: the numbers are taken from the right, and what is left is the word.
fn any_row<'a>(line: &'a [u8], spare_numbers: usize, vector: &mut [f32]) -> Option<&'a [u8]> {
    let mut rest = line;
    for value in vector.iter_mut().rev() {
        let (before, field) = rest.split_at(rest.iter().rposition(is_gap)? + 1);
        *value = number(field)?;
        rest = before.trim_ascii_end();
    }
    // "route 66" is a word where values have fractions, but "cat 0.5" is a row that is too long.
    let is_value = |field: &[u8]| {
        let whole = field.iter().all(u8::is_ascii_digit);
        number(field).is_some_and(f32::is_finite) && !(whole && line[rest.len()..].contains(&b'.'))
    };
    let too_long = fields(rest).skip(1).last().is_some_and(is_value)
        && trailing_numbers(rest.trim_ascii_start()) > spare_numbers;
    (!too_long).then_some(rest.trim_ascii_start())
}

fn is_gap(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(is_gap).filter(|field| !field.is_empty())
}

fn number(field: &[u8]) -> Option<f32> {
    fast_float2::parse(field).ok()
}

fn trailing_numbers(line: &[u8]) -> usize {
    fields(line).skip(1).fold(0, |run, field| number(field).map_or(0, |_| run + 1))
}

/// Why a line is not a row.
fn fault(line: &[u8], dimensions: Option<usize>) -> String {
    let show = |bytes| quoted(&String::from_utf8_lossy(bytes));
    let found = trailing_numbers(line);
    let is_short = dimensions.is_none_or(|wanted| found < wanted);
    let separates = |pair: &[u8]| pair[0].is_ascii_digit() && b",;|".contains(&pair[1]);
    let stray = fields(line).skip(1).filter(|field| number(field).is_none()).last();
    // Such as "-" or "1e", at the end of the line.
    let is_cut = |field: &[u8]| line.ends_with(field) && number(&[field, b"0"].concat()).is_some();
    let cause = match (dimensions, stray) {
        (None, _) if line.contains(&0) => {
            "is not text, and binary vectors need a first line with the numbers of words and \
             dimensions"
        }
        _ if is_short && line.windows(2).any(separates) => {
            "has commas or another separator: put spaces or tabs between numbers, and write them \
             with a decimal point"
        }
        (_, Some(stray)) if is_cut(stray) => {
            "stops inside a number: the row or the file ends early"
        }
        (_, Some([b'"', inner @ .., b'"'])) if number(inner).is_some() => {
            "has its numbers in quotes: save the file without them"
        }
        (Some(wanted), Some(stray)) if is_short && fields(line).count() > wanted => {
            return format!("{} is not a number", show(stray));
        }
        (None, _) => "is not a word followed by numbers",
        (_, Some(_)) if found == 0 => "is not a word followed by numbers, or the file ends early",
        (Some(wanted), _) => &format!(
            "has {found} numbers, not {wanted}: the row {}, or the header's dimensions are wrong",
            if is_short { "or the file ends early" } else { "is too long" }
        ),
    };
    format!("{} {cause}", show(line))
}

#[cfg(test)]
mod tests {
    use wug_core::Random;

    use super::*;

    #[test]
    fn the_one_pass_parser_agrees_with_the_general_one_and_the_standard_library() {
        let pieces =
            [" ", " ", " ", "\t", "a", "7", "-0.25", "1e-3", ".", "0.1234567891", "e", "é"];
        let mut random = Random::new(1);
        let mut accepted = 0;
        for _ in 0..200_000 {
            let line: String =
                (0..=random.below(7)).map(|_| pieces[random.below(12) as usize]).collect();
            let mut quick = [0.0; 2];
            let mut general = [0.0; 2];
            if let Some(word) = plain_row(line.as_bytes(), &mut quick) {
                assert_eq!(any_row(line.as_bytes(), 0, &mut general), Some(word), "{line:?}");
                let parsed = line.split([' ', '\t']).skip(1).map(|field| field.parse().unwrap());
                assert_eq!(parsed.collect::<Vec<f32>>(), quick, "{line:?}");
                assert_eq!(quick, general);
                accepted += 1;
            }
        }
        assert!(accepted > 500, "{accepted}");
    }
}
