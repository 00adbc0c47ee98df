//! JSON Lines, or one JSON value over many lines.

use serde_json::Value;

use super::{USUAL_FIELD, is_personal, is_prose, write_value};
use crate::fault::Fault;
use crate::input::Input;
use crate::prose::Prose;

/// Gives the first bad line, if only some are.
pub(super) fn convert(
    input: Input,
    field: Option<&str>,
    prose: &mut Prose<'_>,
) -> Result<Option<Fault>, Fault> {
    let mut records = Records { field, prose, first_keys: None, found_field: false };
    let mut bad_lines = None;
    if opens_one_value(&input.start) {
        records.write(&serde_json::from_reader(std::io::BufReader::new(input)).map_err(whole)?);
    } else {
        bad_lines = records.write_lines(input)?;
    }
    match (field, records.first_keys) {
        (Some(field), Some(keys)) if !records.found_field => Err(Fault::new(format!(
            "no record has text under \"{field}\": the first has the keys {}",
            keys.join(", ")
        ))),
        _ => Ok(bad_lines),
    }
}

/// Whether the first record, or the list of them, goes on past the first line.
fn opens_one_value(start: &[u8]) -> bool {
    let mut lines = start.trim_ascii_start().split(|byte| b"\r\n".contains(byte));
    let first = lines.next().unwrap_or_default().trim_ascii_end();
    lines.next().is_some() && matches!(first.last(), Some(b'[' | b'{' | b','))
}

fn whole(error: serde_json::Error) -> Fault {
    match error.is_io() {
        true => std::io::Error::from(error).into(),
        false => Fault::new(format!("this is not JSON: {error}")),
    }
}

struct Records<'a, 'file> {
    field: Option<&'a str>,
    prose: &'a mut Prose<'file>,
    /// To suggest, should no record have `field`.
    first_keys: Option<Vec<String>>,
    found_field: bool,
}

impl Records<'_, '_> {
    fn write_lines(&mut self, input: Input) -> Result<Option<Fault>, Fault> {
        let mut number = 0;
        let mut bad_lines = 0;
        let mut first_bad = None;
        input.for_each_line(|line| {
            number += 1;
            // Files that were joined end to end keep their byte-order marks.
            let line = line.trim().trim_start_matches('\u{FEFF}');
            match serde_json::from_str(line) {
                Ok(record) => self.write(&record),
                Err(_) if line.is_empty() => {}
                Err(_) => {
                    bad_lines += 1;
                    first_bad.get_or_insert(number);
                }
            }
            Ok(())
        })?;
        let Some(line) = first_bad else { return Ok(None) };
        if self.first_keys.is_none() {
            return Err(Fault::at(line, "this is not JSON: for plain text, pass --format text"));
        }
        Ok(Some(Fault::at(line, format!("lines that are not JSON, {bad_lines} in all"))))
    }

    fn write(&mut self, record: &Value) {
        if let Value::Array(records) = record {
            return records.iter().for_each(|record| self.write(record));
        }
        let keys = record.as_object().into_iter().flat_map(|object| object.keys().cloned());
        self.first_keys.get_or_insert_with(|| keys.collect());

        let mut values = Vec::new();
        strings_under(record, self.field.unwrap_or(USUAL_FIELD), &mut values);
        self.found_field |= !values.is_empty();
        if values.is_empty() && self.field.is_none() && record.get(USUAL_FIELD).is_none() {
            strings(record, |key| !is_personal(key), &mut values);
            values.retain(|value| is_prose(value));
        }
        values.into_iter().for_each(|value| write_value(value, self.prose));
    }
}

/// Finds the strings under a key, in any case. In `a.b`, `b` is a key of `a`, or of each item of `a`.
fn strings_under<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a str>) {
    let get = |key: &str| {
        let in_any_case =
            value.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
        value.get(key).or(in_any_case.map(|(_, inner)| inner))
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
