//! Tables with a row for each entrant.

use super::Paper;
use super::benchmarks::Outcome;
use super::document::{Block, Cell, Figure, Row, table};
use super::results::Results;
use super::task::Column;

/// A table whose first column names the entrants.
pub(super) fn methods_table(
    id: &'static str,
    columns: impl IntoIterator<Item = impl ToString>,
    rows: impl IntoIterator<Item = Row>,
) -> Block {
    let names = columns.into_iter().map(|column| column.to_string());
    table(id, ["method".to_owned()].into_iter().chain(names), rows)
}

/// A row of these figures, unless there are none.
pub(super) fn row_of(name: &str, figures: impl Iterator<Item = Option<Figure>>) -> Option<Row> {
    let cells: Vec<Cell> = figures.map(Cell::from).collect();
    cells.iter().any(|cell| matches!(cell, Cell::Figure(_))).then(|| Row::ours(name, cells))
}

pub(super) fn measured(outcome: &Outcome, columns: &[Column]) -> Option<Row> {
    row_of(&outcome.entrant.name, columns.iter().map(|&column| outcome.figure(column)))
}

/// Each of a paper's rows below ours for the same method, and then what neither paper has.
pub(super) fn paper_table(
    id: &'static str,
    results: &Results,
    paper: Paper,
    columns: &[Column],
) -> Block {
    let mut rows = Vec::new();
    for published in paper.rows() {
        if let Some(method) = published.method() {
            let ours = results.compared().filter(|own| own.entrant.method() == Some(method));
            rows.extend(ours.filter_map(|outcome| measured(outcome, columns)));
        }
        let figures = columns.iter().map(|&column| published.figure(column));
        let theirs = row_of(&format!("{}, published", published.name), figures);
        rows.extend(theirs.map(|row| Row { published: true, ..row }));
    }
    rows.extend(results.newcomers().filter_map(|outcome| measured(outcome, columns)));
    methods_table(id, columns, rows)
}
