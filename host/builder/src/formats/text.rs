//! Text vectors: a word and its numbers on each line. word2vec and fastText put a header first.

use std::path::Path;

use rayon::prelude::*;
use wug_runtime::files::Line;
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::quoted;
use wug_runtime::{Error, Result};

use super::charset::Charset;

/// So many bytes of lines are parsed while the next are read.
const BATCH_BYTES: usize = 1 << 20;

/// The lines that decide the dimensions of a file without a header.
const SAMPLE_LINES: usize = 25;

/// The numbers that may end a word, as in "web 2.0", where the other rows vouch for the width.
const NUMBERS_IN_WORD: usize = 2;

/// Reads a row from each line. A header has already given the `headed` rows their width.
pub(super) fn read(
    path: &Path,
    mut lines: impl Iterator<Item = Result<Line>> + Send,
    headed: Option<Rows>,
    charset: Charset,
) -> Result<Rows> {
    let mut batch = lines.by_ref().take(SAMPLE_LINES).collect::<Result<Vec<_>>>()?;
    let Some(first) = batch.first() else {
        return headed.ok_or_else(|| Error::content(path, "the file is empty"));
    };
    // A word too may end in a number, so the commonest width wins. A header has a vote of its own.
    let widths: Vec<_> = batch.iter().map(|line| trailing_numbers(&line.bytes)).collect();
    let votes = |width: usize| widths.iter().filter(|&&other| other == width).count();
    let header_votes = usize::from(headed.is_some());
    let commonest = widths.iter().rev().filter(|&&width| width > 0).max_by_key(|&&one| votes(one));
    let rows = match (headed, commonest) {
        (Some(rows), _) => Ok(rows),
        (None, Some(&width)) => Rows::new(0, width),
        (None, None) => Err(fault(&first.bytes, None)),
    };
    let mut rows = rows.map_err(|cause| Error::at_line(path, first.number, cause))?;
    let is_sure = 2 * votes(rows.dimensions) + header_votes > widths.len();
    let spare_numbers = if is_sure { NUMBERS_IN_WORD } else { 0 };

    while !batch.is_empty() {
        let (appended, next) = rayon::join(
            || append(path, &batch, spare_numbers, charset, &mut rows),
            || next_batch(&mut lines),
        );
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

fn append(
    path: &Path,
    lines: &[Line],
    spare_numbers: usize,
    charset: Charset,
    rows: &mut Rows,
) -> Result<()> {
    let dimensions = rows.dimensions;
    // No memory is set aside past a line that is too short to be a row.
    let short = lines.iter().position(|line| line.bytes.len() < 2 * dimensions);
    let lines = &lines[..short.map_or(lines.len(), |short| short + 1)];
    let values = rows.grow(lines.len()).map_err(|cause| Error::content(path, cause))?;
    let parsed = lines.par_iter().zip(values.par_chunks_mut(dimensions));
    let words: Vec<_> =
        parsed.map(|(line, vector)| parse_row(&line.bytes, spare_numbers, vector)).collect();
    for (line, word) in lines.iter().zip(words) {
        let refusal = || Error::at_line(path, line.number, fault(&line.bytes, Some(dimensions)));
        charset.push_word(rows, word.ok_or_else(refusal)?);
    }
    Ok(())
}

/// Fills `vector` from a line, and gives its word, which may end in so many numbers.
pub(super) fn parse_row<'a>(
    line: &'a [u8],
    spare_numbers: usize,
    vector: &mut [f32],
) -> Option<&'a [u8]> {
    plain_row(line, vector).or_else(|| any_row(line, spare_numbers, vector))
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
        (Some(wanted), _) => {
            let cause =
                if is_short { "the row or the file ends early" } else { "the row is too long" };
            &format!(
                "has {found} numbers, not {wanted}: {cause}, or the header's dimensions are wrong"
            )
        }
    };
    format!("{} {cause}", show(line))
}

/// Writes each value in the fewest digits that read back as the same `f32`.
pub(super) fn write_row(word: &str, vector: &[f32], line: &mut Vec<u8>) {
    let mut digits = zmij::Buffer::new();
    line.extend(word.as_bytes());
    for &value in vector {
        line.push(b' ');
        line.extend(digits.format(value).as_bytes());
    }
    line.push(b'\n');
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
