//! The report, apart from how it is shown. Its JSON form is this, serialised.

use serde::Serialize;

use super::chart::Chart;
use crate::eval::scores::Estimate;

/// A report, ready to be saved.
#[derive(Serialize)]
pub struct Document {
    /// Of the JSON layout.
    version: u32,
    pub(super) title: &'static str,
    /// What the data folder lacked, and which benchmarks had many items skipped.
    pub warnings: Vec<String>,
    pub(super) sections: Vec<Section>,
}

impl Document {
    pub(super) fn new(title: &'static str, sections: Vec<Section>, warnings: Vec<String>) -> Self {
        Self { version: 1, title, warnings, sections }
    }

    pub(super) fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.sections.iter().flat_map(|section| &section.blocks).filter_map(|block| match block {
            Block::Chart(chart) => Some(chart),
            _ => None,
        })
    }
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
    Table(Table),
    Chart(Chart),
}

pub(super) fn heading(text: &'static str) -> Block {
    Block::Heading { text }
}

pub(super) fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph { text: text.into() }
}

pub(super) fn table<Name: Into<String>>(
    id: &'static str,
    columns: impl IntoIterator<Item = Name>,
    rows: impl IntoIterator<Item = Row>,
) -> Block {
    let columns = columns.into_iter().map(Into::into).collect();
    Block::Table(Table { id, columns, rows: rows.into_iter().collect() })
}

/// Prose with its plain stretches and its code each rendered by their own function.
pub(super) fn prose(text: &str, plain: fn(&str) -> String, code: fn(&str) -> String) -> String {
    text.split('`').zip([plain, code].into_iter().cycle()).map(|(part, show)| show(part)).collect()
}

#[derive(Serialize)]
pub(super) struct Table {
    pub id: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

impl Table {
    /// Whether a column holds figures, and so is set to the right.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row.cells.get(column), Some(Cell::Figure(_))))
    }
}

#[derive(Serialize)]
pub(super) struct Row {
    /// Whether the row is quoted from a paper rather than measured.
    pub published: bool,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { published: false, cells: cells.into_iter().collect() }
    }

    /// A method's measured row.
    pub fn ours(name: &str, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self::new([name.into()].into_iter().chain(cells))
    }

    /// A method's row as a paper has it.
    pub fn published(name: &str, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { published: true, ..Self::ours(&format!("{name}, published"), cells) }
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

impl<Text: AsRef<str> + ?Sized> From<&Text> for Cell {
    fn from(text: &Text) -> Self {
        Self::Text(text.as_ref().into())
    }
}

impl From<Option<Figure>> for Cell {
    fn from(figure: Option<Figure>) -> Self {
        figure.filter(|figure| figure.value.is_finite()).map_or(Self::Empty, Self::Figure)
    }
}

impl Cell {
    pub fn number(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        value.into().map(|value| Figure::new(value, decimals)).into()
    }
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

    pub fn measured(Estimate { value, interval, deviation }: Estimate, decimals: usize) -> Self {
        Self { interval: Some(interval), deviation, ..Self::new(value, decimals) }
    }

    /// The value, with its deviation and its mark.
    pub fn main_text(&self) -> String {
        let deviation =
            self.deviation.map(|spread| format!(" ± {}", digits(spread, self.decimals)));
        let mark = self.better.map_or("", |better| if better { " ▲" } else { " ▼" });
        digits(self.value, self.decimals) + &deviation.unwrap_or_default() + mark
    }

    pub fn interval_text(&self) -> Option<String> {
        let [low, high] = self.interval?.map(|end| digits(end, self.decimals));
        Some(format!("{low} to {high}"))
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
    format!("{sign}{}", groups.collect::<Vec<_>>().join(","))
}

/// What became of a claim, or of a published row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&'static str")]
pub(super) enum Verdict {
    Held,
    Failed,
    WithinNoise,
    NotRun,
    Reproduced,
    NotReproduced,
}

impl From<Verdict> for &'static str {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Held => "held",
            Verdict::Failed => "failed",
            Verdict::WithinNoise => "within noise",
            Verdict::NotRun => "not run",
            Verdict::Reproduced => "reproduced",
            Verdict::NotReproduced => "not reproduced",
        }
    }
}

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
