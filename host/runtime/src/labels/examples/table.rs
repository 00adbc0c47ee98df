//! A labels file as rows of cells: with a mark between them, or under the keys of JSON objects.

use std::path::Path;

use serde_json::{Deserializer, Map, Value, json};

use crate::limits::{LABEL_EXAMPLES, LABELS_FILE_BYTES, WORD_BYTES};
use crate::{Error, Result, require};

/// The most columns of a table.
const COLUMNS: usize = 1000;

/// The lines that a separator is chosen by.
const SAMPLE: usize = 200;

/// The keys whose value may be a list of examples.
const LISTS: [&str; 6] = ["example", "examples", "texts", "sentences", "utterances", "phrases"];

pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The cells up to the last that holds anything.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) struct Table {
    /// Empty unless the format says what they are.
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
    /// What messages call the mark between cells.
    pub separator: &'static str,
}

impl Table {
    pub fn read(text: &str, path: &Path) -> Result<Self> {
        let (mark, separator) = separator(text);
        let mut table = Self { headings: Vec::new(), rows: Vec::new(), separator };
        if is_json(text) { table.add_json(text, path) } else { table.add_csv(text, mark, path) }?;
        Ok(table)
    }

    /// Adds the rows that hold anything but a comment.
    fn add_csv(&mut self, text: &str, mark: char, path: &Path) -> Result<()> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(mark as u8);
        for record in builder.from_reader(text.as_bytes()).records() {
            let record = record.map_err(|cause| Error::content(path, cause))?;
            // The reader gives the place where it started to look, before any blank lines.
            let line = record.position().map_or(1, |at| {
                let rest = text.as_bytes()[at.byte() as usize..].iter();
                at.line() + rest.take_while(|&&byte| byte == b'\n').count() as u64
            });
            let refuse = |cause: &str| Err(Error::at_line(path, line, cause));
            if record.iter().any(|it| it.split_once('\n').is_some_and(|it| it.1.contains(mark))) {
                return refuse("a quotation mark opens here, and is not closed on this line");
            } else if record.len() > COLUMNS {
                return refuse(&format!("the row is over the limit of {COLUMNS} cells"));
            }

            let row =
                Row { line, cells: record.iter().map(|cell| unquoted(cell).into()).collect() };
            let first = row.cell(0);
            // With "sep=", Excel names its separator.
            let is_remark = row.width() == 1 && (first.starts_with('#') || first == "sep=");
            if row.width() > 0 && !is_remark && !first.starts_with("# ") {
                self.rows.push(row);
            }
            // One more may be a header, and another a title.
            if self.rows.len() > LABEL_EXAMPLES + 2 {
                break;
            }
        }
        Ok(())
    }

    fn add_json(&mut self, text: &str, path: &Path) -> Result<()> {
        let mut values = Deserializer::from_str(text).into_iter::<Value>();
        let mut start = 0;
        let mut line = 1;
        let newlines = |text: &str| text.matches('\n').count() as u64;
        while let Some(value) = values.next() {
            let value = value.map_err(|why| Error::content(path, format!("bad JSON: {why}")))?;
            let written = &text[start..values.byte_offset()];
            start += written.len();
            line += newlines(written);
            let first = line - newlines(written.trim_start());
            self.add_value(&value, first).map_err(|cause| Error::at_line(path, first, cause))?;
        }
        self.rows.iter_mut().for_each(|row| row.cells.resize(self.headings.len(), String::new()));
        Ok(())
    }

    /// Takes objects that each have a label and one or more examples, alone or in a list, or one
    /// object that has each label's examples under its name.
    fn add_value(&mut self, value: &Value, line: u64) -> Result<()> {
        let is_texts =
            |it: &Value| it.as_array().is_some_and(|all| all.iter().all(Value::is_string));
        match value.pointer("/rasa_nlu_data/common_examples").unwrap_or(value) {
            Value::Array(values) => values.iter().try_for_each(|value| self.add_value(value, line)),
            Value::Object(labels) if labels.values().all(is_texts) => {
                let mut all = labels.iter().map(|(key, all)| json!({"label": key, "example": all}));
                all.try_for_each(|object| self.add_value(&object, line))
            }
            Value::Object(object) => self.add_object(object, line),
            _ => Err(Error::request("expected an object with a label and an example")),
        }
    }

    /// Adds a row, or one for each text of the object's list of examples.
    fn add_object(&mut self, object: &Map<String, Value>, line: u64) -> Result<()> {
        let mut cells = Vec::new();
        let mut list = None;
        for (key, value) in object {
            let next = self.headings.len();
            let column = self.headings.iter().position(|heading| heading == key).unwrap_or(next);
            require!(column < COLUMNS, "the objects are over the limit of {COLUMNS} keys");
            self.headings.extend((column == next).then(|| key.clone()));
            cells.resize(self.headings.len(), String::new());
            match value {
                Value::String(text) => cells[column] = text.trim().into(),
                Value::Number(_) | Value::Bool(_) => cells[column] = value.to_string(),
                Value::Array(texts) if LISTS.contains(&&**key) => list = Some((column, texts)),
                _ => {}
            }
        }

        let Some((column, texts)) = list else { return self.add_row(Row { line, cells }) };
        // Each text has a copy of the other cells.
        cells.iter_mut().filter(|cell| cell.len() > WORD_BYTES).for_each(String::clear);
        texts.iter().try_for_each(|text| {
            require!(text.is_string(), "expected a list of texts");
            cells[column] = text.as_str().unwrap_or_default().into();
            self.add_row(Row { line, cells: cells.clone() })
        })
    }

    fn add_row(&mut self, row: Row) -> Result<()> {
        require!(
            self.rows.len() < LABEL_EXAMPLES
                && self.rows.len() * row.cells.len() <= LABELS_FILE_BYTES,
            "this is over the limit of {LABEL_EXAMPLES} examples, or has too many keys for them"
        );
        self.rows.push(row);
        Ok(())
    }
}

fn is_json(text: &str) -> bool {
    // A comment makes it bad JSON, and not a table.
    let is_remark = |line: &&str| line.starts_with('#') || line.starts_with("//");
    let rest = text.lines().skip_while(is_remark).flat_map(str::chars);
    let start: String = rest.filter(|c| !c.is_whitespace()).take(3).collect();
    start.starts_with("{\"") || start == "[{\""
}

/// The mark that the most lines have outside quotes. Of equals, the rarest in prose.
fn separator(text: &str) -> (char, &'static str) {
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("# "));
    let has = |line: &str, mark| line.split('"').step_by(2).any(|part| part.contains(mark));
    let count = |mark: char| lines.clone().take(SAMPLE).filter(|line| has(line, mark)).count();
    let marks = [('|', "bar"), (',', "comma"), (';', "semicolon"), ('\t', "tab")];
    marks.into_iter().max_by_key(|&(mark, _)| count(mark)).unwrap_or(marks[3])
}

/// A space before a quotation mark hides it from the reader.
fn unquoted(cell: &str) -> &str {
    let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| cell.starts_with(' ') && !inner.contains('"')).unwrap_or(cell).trim()
}
