//! The report, apart from how it is shown. Its JSON form is this, serialised.

use itertools::{Itertools, chain};
use serde::Serialize;

use super::chart::Chart;

/// A report.
#[derive(Serialize)]
pub struct Document {
    /// Of the JSON layout.
    pub(super) version: u32,
    pub(super) title: &'static str,
    /// What the data folder lacked, and which benchmarks had many items skipped.
    pub warnings: Vec<String>,
    pub(super) sections: Vec<Section>,
}

#[derive(Serialize)]
pub(super) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

/// In prose, backticks enclose code. Users' words go in cells, where nothing is markup.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Block {
    Heading { text: &'static str },
    Paragraph { text: String },
    List { items: Vec<String> },
    Table { id: &'static str, columns: Vec<String>, rows: Vec<Row> },
    Chart(Chart),
}

pub(super) fn heading(text: &'static str) -> Block {
    Block::Heading { text }
}

pub(super) fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph { text: text.into() }
}

/// A table whose `first` column names its rows.
pub(super) fn table(
    id: &'static str,
    first: &str,
    columns: impl IntoIterator<Item = impl ToString>,
    rows: impl IntoIterator<Item = Row>,
) -> Block {
    let columns = chain([first.into()], columns.into_iter().map(|it| it.to_string())).collect();
    Block::Table { id, columns, rows: rows.into_iter().collect() }
}

#[derive(Serialize)]
pub(super) struct Row {
    /// Whether the row is quoted from a paper rather than measured.
    pub published: bool,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn new(name: &str, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let cells = chain([name.into()], cells.into_iter().map_into()).collect();
        Self { published: false, cells }
    }

    pub fn published(name: &str, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { published: true, ..Self::new(&format!("{name}, published"), cells) }
    }

    pub fn has_figures(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell, Cell::Figure(_)))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Cell {
    /// Not measured, or not published.
    Empty,
    Text(String),
    Figure(Figure),
    Verdict(Verdict),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Option<Figure>> for Cell {
    fn from(figure: Option<Figure>) -> Self {
        figure.filter(|figure| figure.value.is_finite()).map_or(Self::Empty, Self::Figure)
    }
}

pub(super) fn number(value: impl Into<Option<f64>>, decimals: usize) -> Cell {
    value.into().map(|value| Figure::new(value, decimals)).into()
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Figure {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub deviation: Option<f64>,
    /// Whether it is better or worse, beyond noise, than the figure that its table compares with.
    pub better: Option<bool>,
    #[serde(skip)]
    pub decimals: usize,
}

impl Figure {
    pub fn new(value: f64, decimals: usize) -> Self {
        Self { value, interval: None, deviation: None, better: None, decimals }
    }
}

/// A number as the papers set it: `12,345` or `.0123`.
pub(super) fn digits(value: f64, decimals: usize) -> String {
    let plain = format!("{:.decimals$}", value.abs());
    let sign = if value < 0.0 && plain.contains(|digit| digit > '0') { "−" } else { "" };
    if decimals > 0 {
        return format!("{sign}{}", plain.strip_prefix('0').unwrap_or(&plain));
    }
    let groups = plain.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{sign}{}", groups.format(","))
}

/// What became of a claim, or of a published row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Verdict(pub &'static str);

pub(super) const NOT_RUN: Verdict = Verdict("not run");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_set_as_in_the_papers() {
        let cases = [(1234567.4, 0), (-950.0, 0), (0.0, 0), (0.04937, 4), (-0.00001, 4), (1.0, 2)];
        let expected = ["1,234,567", "−950", "0", ".0494", ".0000", "1.00"];
        assert_eq!(cases.map(|(value, decimals)| digits(value, decimals)), expected);
    }
}
