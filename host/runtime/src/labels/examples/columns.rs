//! Which column of a table has the labels and which the examples, and whether a row heads them.
//!
//! Labels are few, short and repeated. Examples are many and distinct.

use std::path::Path;

use super::table::{Row, Table};
use super::{Example, Examples};
use crate::{Error, Result};

/// The last words of the labels' heading, the surest first.
const LABEL_HEADINGS: [&str; 3] =
    ["label intent", "class category action tag topic kind type", "name"];

/// The same for the examples'.
const EXAMPLE_HEADINGS: [&str; 2] = [
    "example text sentence request utterance phrase wording",
    "query question command message prompt input word",
];

/// The columns of a labels file, each by its heading or its number. One that is not given is found
/// by what it holds.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The one with the labels.
    pub label: Option<String>,
    /// The one with the examples.
    pub example: Option<String>,
}

/// What one column holds.
struct Column<'t> {
    index: usize,
    heading: &'t str,
    filled: usize,
    distinct: usize,
    /// The mean words of a cell.
    words: f32,
    has_letters: bool,
}

impl Columns {
    /// Adds the examples of `table`, and warns of any guess that loses some of it.
    pub(super) fn take_examples(&self, table: Table, path: &Path, to: &mut Examples) -> Result<()> {
        let Table { mut headings, mut rows, separator } = table;
        let lone = format!("expected a label, a {separator} and an example");
        let titles = rows.iter().take_while(|row| row.width() == 1).count();
        if let ([], [first, rest @ ..]) = (&headings[..], &rows[titles..]) {
            let is_named = self.is_header(first, rest);
            if is_named || is_odd_row(first, rest) {
                if !is_named {
                    to.warn("taken for a header", &[format!("line {}", first.line)]);
                }
                headings = first.cells.clone();
                rows.drain(..=titles);
            }
        }
        // Without a header, a title cannot be told from a row that lost its separator.
        if titles > 0 && headings.is_empty() {
            return Err(Error::at_line(path, rows[0].line, lone));
        }

        // Files that were joined repeat their header.
        rows.retain(|row| row.cells != headings);
        let Some(narrowest) = rows.iter().map(|row| row.cells.len()).min() else { return Ok(()) };
        let width = if headings.is_empty() { narrowest } else { headings.len() }.max(2);
        if let Some(row) = rows.iter().find(|row| row.width() > width) {
            let cause = format!(
                "the row has {} cells, not {width}: give each example a row of its own, and put one \
                 that holds a {separator} in quotes",
                row.width()
            );
            return Err(Error::at_line(path, row.line, cause));
        }

        let columns: Vec<_> = (0..width).map(|at| Column::new(at, &headings, &rows)).collect();
        let used = self.choose(&columns, rows.len()).map_err(|why| Error::content(path, why))?;
        if headings.is_empty() && self.example.is_none() {
            let lost = columns.iter().filter(|one| one.has_letters && !used.contains(&one.index));
            to.warn("these columns are not used", &Vec::from_iter(lost.map(Column::name)));
        }
        for Row { line, cells } in rows {
            let [Some(label), Some(text)] = used.map(|column| cells.get(column)) else {
                return Err(Error::at_line(path, line, lone));
            };
            to.rows.push(Example::new(label, text, line));
        }
        Ok(())
    }

    /// Whether the first row has headings that are known. One whose label recurs is an example.
    fn is_header(&self, first: &Row, rest: &[Row]) -> bool {
        let cells = || first.cells.iter().map(|cell| cell.to_lowercase());
        let has = |headings: &[&str], given: &Option<String>| {
            let given = given.as_ref().map(|given| given.to_lowercase());
            cells().any(|cell| rank(&cell, headings).is_some() || given == Some(cell))
        };
        let plain = cells().filter_map(|cell| rank(&cell, &["label intent example text"])).count();
        match [has(&LABEL_HEADINGS, &self.label), has(&EXAMPLE_HEADINGS, &self.example)] {
            _ if recurs(first, rest) => plain > 1,
            [label, example] if label == example => label,
            _ => cells().all(|cell| word_count(&cell) <= 3) && (plain > 0 || first.width() > 2),
        }
    }

    /// The places of the labels' column and the examples'.
    fn choose(&self, columns: &[Column<'_>], rows: usize) -> Result<[usize; 2], String> {
        let mut full: Vec<_> = columns.iter().filter(|one| 2 * one.filled >= rows).collect();
        if full.len() < 2 {
            full = columns.iter().take(2).collect();
        }
        let candidates = |given: &Option<String>| {
            let Some(given) = given else { return Ok(full.clone()) };
            let headed = columns.iter().find(|column| column.heading.eq_ignore_ascii_case(given));
            let numbered = || columns.get(given.parse::<usize>().ok()?.checked_sub(1)?);
            let missing = || format!("there is no column \"{given}\", only {}", names(columns));
            headed.or_else(numbered).map(|column| vec![column]).ok_or_else(missing)
        };
        let mut labels = candidates(&self.label)?;
        let mut examples = candidates(&self.example)?;

        // Headings speak first. Among many, a vague one such as "name" counts only if its cells repeat.
        leave_out(&mut labels, &examples);
        keep_best(&mut labels, |one| {
            let is_likely = full.len() == 2 || one.repeats();
            rank(one.heading, &LABEL_HEADINGS).filter(|&rank| rank == 0 || is_likely)
        });
        leave_out(&mut examples, &labels);
        keep_best(&mut examples, |one| rank(one.heading, &EXAMPLE_HEADINGS));
        leave_out(&mut labels, &examples);

        if let (&[first, second], 2) = (&labels[..], full.len()) {
            labels = vec![if second.is_more_like_labels_than(first) { second } else { first }];
        }
        keep_best(&mut labels, |one| Some((!one.repeats() || one.distinct == 1, !one.has_letters)));
        leave_out(&mut examples, &labels);
        keep_best(&mut examples, |one| Some((one.repeats() || !one.has_letters, one.words <= 1.5)));

        match (&labels[..], &examples[..]) {
            ([label], [example]) => Ok([label.index, example.index]),
            ([], _) | (_, []) => Err("the labels and the examples need a column each".into()),
            _ => Err(format!(
                "the labels may be in column {}, and the examples in {}: give --label-column and \
                 --example-column, or head the two \"label\" and \"example\"",
                names(labels),
                names(examples),
            )),
        }
    }
}

impl<'t> Column<'t> {
    fn new(index: usize, headings: &'t [String], rows: &[Row]) -> Self {
        let cells = rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_empty());
        let filled = cells.clone().count();
        Self {
            index,
            heading: headings.get(index).map_or("", String::as_str),
            filled,
            distinct: cells.clone().collect::<foldhash::HashSet<_>>().len(),
            words: cells.clone().map(word_count).sum::<usize>() as f32 / filled.max(1) as f32,
            has_letters: cells.clone().any(|cell| cell.contains(char::is_alphabetic)),
        }
    }

    fn repeats(&self) -> bool {
        3 * self.distinct <= 2 * self.filled
    }

    /// Labels usually come first, so this needs a clear difference.
    fn is_more_like_labels_than(&self, first: &Self) -> bool {
        let repeats_more = self.repeats() && self.distinct > 1 && !first.repeats();
        repeats_more && first.words >= self.words
            || self.distinct <= first.distinct && self.words <= 1.2 && first.words >= 2.5
    }

    fn name(&self) -> String {
        let heading = (!self.heading.is_empty()).then(|| format!(" (\"{}\")", self.heading));
        format!("{}{}", self.index + 1, heading.unwrap_or_default())
    }
}

/// Whether a cell of the first row comes again in its column.
fn recurs(first: &Row, rest: &[Row]) -> bool {
    let is_same =
        |(own, other): (&String, &String)| !own.is_empty() && own.eq_ignore_ascii_case(other);
    rest.iter()
        .any(|row| row.cells != first.cells && first.cells.iter().zip(&row.cells).any(is_same))
}

/// Whether a first row of unknown headings is unlike the rest: short where they have sentences, and
/// with a label of its own where theirs repeat.
fn is_odd_row(first: &Row, rest: &[Row]) -> bool {
    let mut columns = (0..first.width()).map(|index| Column::new(index, &[], rest));
    let is_heading =
        |cell: &String| rank(cell, &LABEL_HEADINGS).or(rank(cell, &EXAMPLE_HEADINGS)).is_some();
    // "stop", as an example of "stop".
    let is_its_own_example = first.cell(1).to_lowercase().contains(&first.cell(0).to_lowercase());
    first.cells.iter().all(|cell| word_count(cell) <= 2)
        && !recurs(first, rest)
        && !is_its_own_example
        && columns.clone().any(|column| column.distinct > 1 && 2 * column.distinct <= column.filled)
        && (first.cells.iter().any(is_heading) || columns.any(|column| column.words >= 2.5))
}

/// Which of some lists has the last word of a heading of one or two, or its singular.
fn rank(heading: &str, lists: &[&str]) -> Option<usize> {
    let heading = heading.to_lowercase();
    let words: Vec<_> =
        heading.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let forms = match words[..] {
        // "Intent name" says more than "name".
        [first, "name"] => [first, "name"],
        [last] | [_, last] => [last, last.strip_suffix('s').unwrap_or(last)],
        _ => return None,
    };
    lists.iter().position(|list| list.split(' ').any(|listed| forms.contains(&listed)))
}

/// Keeps the columns of the least rank, unless none has one.
fn keep_best<R: Ord>(columns: &mut Vec<&Column<'_>>, rank: impl Fn(&Column<'_>) -> Option<R>) {
    let best = columns.iter().filter_map(|column| rank(column)).min();
    columns.retain(|column| rank(column) == best);
}

/// Takes from `columns` the one that is left of `others`, if only one is.
fn leave_out(columns: &mut Vec<&Column<'_>>, others: &[&Column<'_>]) {
    columns.retain(|column| !matches!(others, [only] if only.index == column.index));
}

fn names<'c>(columns: impl IntoIterator<Item = &'c Column<'c>>) -> String {
    columns.into_iter().map(Column::name).collect::<Vec<_>>().join(" or ")
}

fn word_count(cell: &str) -> usize {
    cell.split_whitespace().count()
}
