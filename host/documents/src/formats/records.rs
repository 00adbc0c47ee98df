//! Tables and JSON: one field of each record, or those that hold sentences.

use std::io::{self, BufReader};

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use serde_json::Value;
use wug_runtime::text::is_stop_word;

use super::markup::{Page, has_tags};
use crate::input::{Input, at_line};
use crate::prose::Prose;

/// The field that holds a record's text unless another is named.
const USUAL_FIELD: &str = "text";

/// The rows that decide the separator, and among which the header is sought: a title may come first.
const FIRST_ROWS: usize = 10;

/// The rows that show which columns hold sentences.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

/// A fault that cost only a part of a document.
pub(crate) type Loss = Option<io::Error>;

/// Fields that say who somebody is, or where. They are read only when they are named.
fn is_personal(field: &str) -> bool {
    let field = field.trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let endings = ["name", "address", "addr", "street", "email", "phone", "author", "location"];
    endings.iter().any(|ending| field.ends_with(ending))
}

/// Names, addresses, ids and labels are short, or mostly capitalised words and numbers.
fn is_prose(value: &str) -> bool {
    let is_plain = |word: &&str| {
        let is_name = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        word.starts_with(char::is_alphabetic) && !is_name
    };
    let words: Vec<&str> = value.split_whitespace().collect();
    let has_grammar = words.len() >= 5
        || words.iter().any(|word| is_stop_word(word.trim_matches(|c: char| !c.is_alphabetic())));
    words.len() >= 2
        && has_grammar
        && 2 * words.iter().skip(1).copied().filter(is_plain).count() >= words.len()
}

/// Writes one value of a record. Exports of reviews and posts often hold HTML.
fn write_value(value: &str, prose: &mut Prose) {
    if has_tags(value) {
        Page::default().write(value, prose);
    } else if !value.trim().is_empty() {
        prose.verbatim(value.trim().as_bytes());
    }
    prose.end_paragraph();
}

/// JSON Lines, or one JSON value over many lines.
pub(super) fn json(input: Input, field: Option<&str>, prose: &mut Prose) -> io::Result<Loss> {
    // To suggest, should no record have `field`.
    let mut first_keys = None;
    let mut found_field = false;
    let mut write = |record: &Value| {
        let keys = record.as_object().into_iter().flat_map(|object| object.keys().cloned());
        first_keys.get_or_insert_with(|| Vec::from_iter(keys).join(", "));
        let mut values = Vec::new();
        strings_under(record, field.unwrap_or(USUAL_FIELD), &mut values);
        found_field |= !values.is_empty();
        if values.is_empty() && field.is_none() && record.get(USUAL_FIELD).is_none() {
            strings(record, |key| !is_personal(key), &mut values);
            values.retain(|value| is_prose(value));
        }
        values.into_iter().for_each(|value| write_value(value, prose));
    };

    let mut number = 0;
    let mut bad_lines = 0;
    let mut first_bad = None;
    if opens_one_value(&input.start) {
        match serde_json::from_reader(BufReader::new(input)) {
            Ok(value) => for_each_record(&value, &mut write),
            Err(why) if why.is_io() => return Err(why.into()),
            Err(why) => return Err(io::Error::other(format!("this is not JSON: {why}"))),
        }
    } else {
        input.for_each_line(|line| {
            number += 1;
            // Files that were joined end to end keep their byte-order marks.
            let line = line.trim().trim_start_matches('\u{FEFF}');
            if let Ok(value) = serde_json::from_str(line) {
                for_each_record(&value, &mut write);
            } else if !line.is_empty() {
                bad_lines += 1;
                first_bad.get_or_insert(number);
            }
        })?;
    }
    if let Some((field, keys)) = field.filter(|_| !found_field).zip(first_keys.as_ref()) {
        let cause = format!("no record has text under \"{field}\": the first has the keys {keys}");
        return Err(io::Error::other(cause));
    } else if let (None, Some(line)) = (first_keys, first_bad) {
        return Err(at_line(line, "this is not JSON: for plain text, pass --format text"));
    }
    Ok(first_bad.map(|line| at_line(line, format!("lines that are not JSON, {bad_lines} in all"))))
}

/// Whether the first record, or the list of them, goes on past the first line.
fn opens_one_value(start: &[u8]) -> bool {
    let mut lines = start.trim_ascii_start().split(|byte| b"\r\n".contains(byte));
    let first = lines.next().unwrap_or_default().trim_ascii_end();
    lines.next().is_some() && matches!(first.last(), Some(b'[' | b'{' | b','))
}

fn for_each_record(value: &Value, visit: &mut dyn FnMut(&Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| for_each_record(item, visit)),
        record => visit(record),
    }
}

/// Finds the strings under a key, in any case. In `a.b`, `b` is a key of `a`, or of each item of `a`.
fn strings_under<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a str>) {
    let get = |key: &str| {
        let mut all = value.as_object()?.iter();
        value.get(key).or_else(|| Some(all.find(|(name, _)| name.eq_ignore_ascii_case(key))?.1))
    };
    if let Value::Array(items) = value {
        items.iter().for_each(|item| strings_under(item, path, found));
    } else if let Some(inner) = get(path) {
        strings(inner, |_| true, found);
    } else if let Some((key, rest)) = path.split_once('.') {
        get(key).into_iter().for_each(|inner| strings_under(inner, rest, found));
    }
}

fn strings<'a>(value: &'a Value, is_wanted: fn(&str) -> bool, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, is_wanted, found)),
        Value::Object(object) => {
            let wanted = object.iter().filter(|(key, _)| is_wanted(key));
            wanted.for_each(|(_, item)| strings(item, is_wanted, found));
        }
        _ => {}
    }
}

/// CSV and its kin.
pub(super) fn table(input: Input, field: Option<&str>, prose: &mut Prose) -> io::Result<Loss> {
    let held = input.held.clone();
    let separator = separator(&input.start);
    let rows = parser(separator).from_reader(input).into_records().inspect(|_| held.set(0));
    let mut rows = rows.map(|row| match row.map_err(csv::Error::into_kind) {
        Err(ErrorKind::Io(fault)) => Err(fault),
        row => row.map_err(|fault| io::Error::other(format!("{fault:?}"))),
    });
    let mut first: Vec<_> = rows.by_ref().take(FIRST_ROWS).collect::<Result<_, _>>()?;
    let mut bytes = 0;
    while first.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES {
        let Some(row) = rows.next().transpose()? else { break };
        bytes += row.as_slice().len() + row.len();
        first.push(row);
    }
    let Columns { indexes, width, loss } = Columns::find(&mut first, field)?;

    let separator = &char::from(separator).to_string();
    for row in first.into_iter().map(Ok).chain(rows) {
        let row = row?;
        match width {
            // A single column often comes without quotes, since it needs no separator.
            Some(1) => write_value(&Vec::from_iter(&row).join(separator), prose),
            Some(width) if filled(&row) > width => {
                let cause = format!("the row has {} cells, but the header has {width}", row.len());
                let line = row.position().map_or(1, |position| position.line());
                return Err(at_line(line, cause + ": put text that holds the separator in quotes"));
            }
            _ => indexes.iter().flat_map(|&at| row.get(at)).for_each(|it| write_value(it, prose)),
        }
    }
    Ok(loss)
}

fn parser(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    builder
}

/// The separator that gives most of the first rows the same number of cells, and more than one.
/// Of equals it is the least likely in prose.
fn separator(start: &[u8]) -> u8 {
    let agreement = |&separator: &u8| {
        let rows = parser(separator).from_reader(start).into_byte_records();
        let widths: Vec<_> = rows.take(FIRST_ROWS).flatten().map(|row| row.len()).collect();
        let alike = |width: &usize| widths.iter().filter(|&other| other == width).count();
        let most = widths.iter().filter(|&&width| width > 1).map(alike).max().unwrap_or(0);
        if separator == b',' || 2 * most > widths.len() { most } else { 0 }
    };
    b",|;\t".iter().copied().max_by_key(agreement).filter(|it| agreement(it) > 0).unwrap_or(b',')
}

struct Columns {
    indexes: Vec<usize>,
    /// The cells of the header, if one was found by a name.
    width: Option<usize>,
    loss: Loss,
}

impl Columns {
    /// Finds the columns to read, and takes their header and all above that out of `rows`.
    fn find(rows: &mut Vec<StringRecord>, field: Option<&str>) -> io::Result<Self> {
        let name = field.unwrap_or(USUAL_FIELD).trim().to_lowercase();
        let is_name = |cell: &str| cell.trim().to_lowercase() == name;
        let width = rows.iter().map(filled).max().unwrap_or(0);
        if let Some(number) = name.parse().ok().filter(|number| (1..=width).contains(number)) {
            return Ok(Self { indexes: vec![number - 1], width: None, loss: None });
        }

        // A title has one cell. Past the first row of more, "text" is a value and not a heading.
        let header = rows.iter().take(FIRST_ROWS).position(|row| filled(row) > 1).unwrap_or(0);
        let searched = if field.is_some() { FIRST_ROWS } else { header + 1 };
        let place = |(at, row): (usize, &StringRecord)| Some((at, row.iter().position(is_name)?));
        if let Some((at, index)) = rows.iter().take(searched).enumerate().find_map(place) {
            let width = Some(rows[at].len());
            rows.drain(..=at);
            return Ok(Self { indexes: vec![index], width, loss: None });
        }

        let names = rows.get(header).cloned().unwrap_or_default();
        // A heading such as "ship to" is no sentence.
        let is_heading = |cell: &str| {
            let is_short = cell.split_whitespace().count() < 4;
            is_short && !cell.ends_with('.') && cell.parse::<f64>().is_err()
        };
        if width > 1 && names.iter().all(is_heading) {
            rows.drain(..rows.len().min(header + 1));
        }
        let holds_sentences = |&index: &usize| {
            let cells = rows.iter().filter_map(|row| row.get(index));
            let cells = cells.filter(|cell| !cell.trim().is_empty());
            let sentences = cells.clone().filter(|cell| is_prose(cell)).count();
            let is_private =
                names.get(index).is_some_and(|name| is_personal(name) && is_heading(name));
            sentences > 0 && 3 * sentences >= cells.count() && !is_private && field.is_none()
        };
        let (indexes, others): (Vec<usize>, Vec<usize>) = (0..width).partition(holds_sentences);
        let others = others.iter().filter_map(|&index| names.get(index)).take(20);
        let shortened = |name: &str| format!("\"{:.30}\"", name.trim());
        let others = others.map(shortened).collect::<Vec<_>>().join(", ");
        if indexes.is_empty() && width > 0 {
            return Err(io::Error::other(match field {
                Some(field) => format!("there is no column \"{field}\": the columns are {others}"),
                None => format!("no column holds sentences: choose among {others} with --column"),
            }));
        }
        let cause =
            format!("the columns {others}, which hold no sentences: --column reads any one");
        let loss = (!others.is_empty()).then(|| io::Error::other(cause));
        Ok(Self { indexes, width: None, loss })
    }
}

/// The cells of a row, without the empty ones at its end.
fn filled(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}
