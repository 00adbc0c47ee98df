//! Rows of cells, with a tab, a comma or a semicolon between them.

use std::path::Path;

use csv::StringRecord;

use crate::{Error, Result, limits};

/// The most columns of a table.
pub(super) const COLUMNS: usize = 1000;

/// The lines that a separator is chosen by.
const SAMPLE: usize = 200;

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
    /// The header, if the format says that it is one.
    pub header: Option<Row>,
    pub rows: Vec<Row>,
    /// What messages call the mark between cells.
    pub separator: &'static str,
}

/// The rows that hold anything but a comment.
pub(super) fn read(text: &str, path: &Path) -> Result<Table> {
    let (delimiter, separator) = separator(text);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter as u8)
        .from_reader(text.as_bytes());

    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|cause| Error::content(path, cause))?;
        let line = first_line(text, &record);
        let holds_rows =
            |cell: &str| cell.split_once('\n').is_some_and(|(_, rest)| rest.contains(delimiter));
        if record.iter().any(holds_rows) {
            let cause = "a quotation mark opens here, and is not closed on this line";
            return Err(Error::at_line(path, line, cause));
        }
        if record.len() > COLUMNS {
            let cause = format!("the row is over the limit of {COLUMNS} cells");
            return Err(Error::at_line(path, line, cause));
        }

        let row = Row { line, cells: record.iter().map(|cell| unquoted(cell).into()).collect() };
        if row.width() > 0 && !is_remark(&row) {
            rows.push(row);
        }
        // One more may be a header, and another a title.
        if rows.len() > limits::LABEL_EXAMPLES + 2 {
            break;
        }
    }
    Ok(Table { header: None, rows, separator })
}

/// A space before a quotation mark hides it from the reader.
fn unquoted(cell: &str) -> &str {
    let inner =
        cell.trim_start().strip_prefix('"').and_then(|rest| rest.trim_end().strip_suffix('"'));
    inner.filter(|inner| cell.starts_with(' ') && !inner.contains('"')).unwrap_or(cell).trim()
}

/// A comment, or the line with which Excel names its separator.
fn is_remark(row: &Row) -> bool {
    let first = row.cell(0);
    first.starts_with("# ") || row.width() == 1 && (first.starts_with('#') || first == "sep=")
}

/// The mark that the most lines have outside quotes. Of equals, the rarest in prose.
fn separator(text: &str) -> (char, &'static str) {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("# "));
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).take(SAMPLE).collect();
    let has = |line: &str, mark| line.split('"').step_by(2).any(|part| part.contains(mark));
    let count = |&(mark, _): &(char, _)| lines.iter().filter(|line| has(line, mark)).count();
    let marks = [('|', "bar"), (',', "comma"), (';', "semicolon"), ('\t', "tab")];
    marks.into_iter().max_by_key(count).unwrap_or(marks[3])
}

/// The reader gives the place where it started to look, before any blank lines.
fn first_line(text: &str, row: &StringRecord) -> u64 {
    let Some(position) = row.position() else { return 1 };
    let rest = &text.as_bytes()[position.byte() as usize..];
    position.line() + rest.iter().take_while(|&&byte| byte == b'\n').count() as u64
}
