//! JSON Lines, or one JSON value, as a table whose headings are the keys.

use std::path::Path;

use serde_json::{Deserializer, Map, Value};

use super::table::{COLUMNS, Row, Table};
use crate::{Error, Result, limits};

pub(super) fn is_json(text: &str) -> bool {
    // A comment makes it bad JSON, and not a table.
    let is_remark = |line: &&str| line.starts_with('#') || line.starts_with("//");
    let remarks = text.split_inclusive('\n').take_while(is_remark).map(str::len).sum();
    let text = text[remarks..].trim_start();
    let object = text.strip_prefix('[').unwrap_or(text).trim_start().strip_prefix('{');
    object.is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// Takes objects that each have a label and one or more examples, alone or in a list, or one object
/// that has each label's examples under its name.
pub(super) fn read(text: &str, path: &Path) -> Result<Table> {
    let header = Row { line: 1, cells: Vec::new() };
    let mut table = Table { header: Some(header), rows: Vec::new(), separator: "comma" };
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let mut counted = 0;
    let mut line = 1;
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count() as u64;
        counted = start;
        let Some(value) = values.next() else { break };
        let value = value.map_err(|cause| Error::content(path, format!("bad JSON: {cause}")))?;
        add_value(&mut table, &value, line).map_err(|cause| Error::at_line(path, line, cause))?;
    }
    let keys = table.header.as_ref().map_or(0, |header| header.cells.len());
    table.rows.iter_mut().for_each(|row| row.cells.resize(keys, String::new()));
    Ok(table)
}

fn add_value(table: &mut Table, value: &Value, line: u64) -> Result<(), String> {
    let is_texts =
        |value: &Value| value.as_array().is_some_and(|all| all.iter().all(Value::is_string));
    match value.pointer("/rasa_nlu_data/common_examples").unwrap_or(value) {
        Value::Array(values) => values.iter().try_for_each(|value| add_value(table, value, line)),
        Value::Object(labels) if labels.values().all(is_texts) => {
            labels.iter().try_for_each(|(label, texts)| {
                let pair =
                    [("label".into(), label.as_str().into()), ("example".into(), texts.clone())];
                add_object(table, &pair.into_iter().collect(), line)
            })
        }
        Value::Object(object) => add_object(table, object, line),
        _ => Err("expected an object with a label and an example".into()),
    }
}

/// Adds a row, or one for each text of the object's list of examples.
fn add_object(table: &mut Table, object: &Map<String, Value>, line: u64) -> Result<(), String> {
    let headings = &mut table.header.get_or_insert(Row { line, cells: Vec::new() }).cells;
    let mut cells = Vec::new();
    let mut list = None;
    for (key, value) in object {
        let column = headings.iter().position(|heading| heading == key).unwrap_or(headings.len());
        if column == COLUMNS {
            return Err(format!("the objects are over the limit of {COLUMNS} keys"));
        }
        headings.extend((column == headings.len()).then(|| key.clone()));
        cells.resize(headings.len(), String::new());
        match value {
            Value::String(text) => cells[column] = text.trim().into(),
            Value::Number(_) | Value::Bool(_) => cells[column] = value.to_string(),
            Value::Array(texts) if is_examples(key) => list = Some((column, texts)),
            _ => {}
        }
    }

    let Some((column, texts)) = list else { return add_row(table, Row { line, cells }) };
    // Each text has a copy of the other cells.
    cells.iter_mut().filter(|cell| cell.len() > limits::WORD_BYTES).for_each(String::clear);
    texts.iter().try_for_each(|text| {
        cells[column] = text.as_str().ok_or("expected a list of texts")?.into();
        add_row(table, Row { line, cells: cells.clone() })
    })
}

fn is_examples(key: &str) -> bool {
    ["example", "examples", "texts", "sentences", "utterances", "phrases"].contains(&key)
}

fn add_row(table: &mut Table, row: Row) -> Result<(), String> {
    let most = limits::LABEL_EXAMPLES;
    if table.rows.len() == most || table.rows.len() * row.cells.len() > limits::LABELS_FILE_BYTES {
        return Err(format!(
            "this is over the limit of {most} examples, or has too many keys for them"
        ));
    }
    table.rows.push(row);
    Ok(())
}
