//! Which column of a table has the labels and which the examples, and whether a row heads them.
//!
//! Labels are few, short and repeated. Examples are many and distinct.

use std::path::Path;

use super::super::examples::{Example, Examples};
use super::table::{Row, Table};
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

#[derive(Clone, Copy)]
struct Chosen {
    label: usize,
    example: usize,
}

impl Columns {
    /// Adds the examples of `table`, and warns of any guess that loses some of it.
    pub(super) fn take_examples(
        &self,
        table: Table,
        path: &Path,
        examples: &mut Examples,
    ) -> Result<()> {
        let Table { header, rows, separator } = table;
        let lone_cell = format!("expected a label, a {separator} and an example");
        let titles = rows.iter().take_while(|row| row.width() == 1 && header.is_none()).count();
        let (titles, mut rows) = rows.split_at(titles);
        let mut header = header.as_ref();
        if let [first, rest @ ..] = rows
            && header.is_none()
        {
            let is_named = self.is_header(first, rest);
            if is_named || is_odd_row(first, rest) {
                (header, rows) = (Some(first), rest);
            }
            if header.is_some() && !is_named {
                examples.warn("taken for a header", &[format!("line {}", first.line)]);
            }
        }
        // Without a header, a title cannot be told from a row that lost its separator.
        if let (Some(title), None) = (titles.first(), header) {
            return Err(Error::at_line(path, title.line, lone_cell));
        }

        // Files that were joined repeat their header.
        let is_data = |row: &&Row| header.is_none_or(|header| header.cells != row.cells);
        let rows: Vec<&Row> = rows.iter().filter(is_data).collect();
        let Some(narrowest) = rows.iter().map(|row| row.cells.len()).min() else { return Ok(()) };
        let width = header.map_or(narrowest, |header| header.cells.len()).max(2);
        if let Some(row) = rows.iter().find(|row| row.width() > width) {
            let cause = format!(
                "the row has {} cells, not {width}: give each example a row of its own, and put one \
                 that holds a {separator} in quotes",
                row.width()
            );
            return Err(Error::at_line(path, row.line, cause));
        }

        let columns: Vec<_> = (0..width).map(|index| Column::new(index, header, &rows)).collect();
        let Chosen { label, example } =
            self.choose(&columns, rows.len()).map_err(|cause| Error::content(path, cause))?;
        let is_lost = |one: &&Column<'_>| one.has_letters && ![label, example].contains(&one.index);
        if header.is_none() && self.example.is_none() {
            let lost: Vec<_> = columns.iter().filter(is_lost).map(Column::name).collect();
            examples.warn("these columns are not used", &lost);
        }
        for row in rows {
            if row.cells.len() <= label.max(example) {
                return Err(Error::at_line(path, row.line, lone_cell));
            }
            examples.rows.push(Example::new(row.cell(label), row.cell(example), row.line));
        }
        Ok(())
    }

    /// Whether the first row has headings that are known. One whose label recurs is an example.
    fn is_header(&self, first: &Row, rest: &[Row]) -> bool {
        let headed = |headings: &[&str], given: &Option<String>| {
            let is_given =
                |cell: &str| given.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(cell));
            first.cells.iter().position(|cell| is_given(cell) || rank(cell, headings).is_some())
        };
        let label = headed(&LABEL_HEADINGS, &self.label);
        let example = headed(&EXAMPLE_HEADINGS, &self.example);
        let recurs = |column: usize| {
            let others = rest.iter().filter(|row| row.cells != first.cells);
            others
                .map(|row| row.cell(column))
                .any(|cell| cell.eq_ignore_ascii_case(first.cell(column)))
        };
        let is_short = first.cells.iter().all(|cell| word_count(cell) <= 3);
        let is_plain = |column: Option<usize>| {
            let cell = column.map_or("", |column| first.cell(column)).to_lowercase();
            ["label", "intent", "example", "text"].contains(&cell.trim_end_matches('s'))
        };
        if (0..first.width()).any(recurs) {
            return is_plain(label) && is_plain(example);
        }
        match (label, example) {
            (Some(label), Some(example)) if label != example => true,
            (None, None) => false,
            _ => is_short && (is_plain(label) || is_plain(example) || first.width() > 2),
        }
    }

    fn choose(&self, columns: &[Column<'_>], rows: usize) -> Result<Chosen, String> {
        let find = |given: &Option<String>| {
            let Some(given) = given else { return Ok(None) };
            let headed = columns.iter().find(|column| column.heading.eq_ignore_ascii_case(given));
            let numbered = || columns.get(given.parse::<usize>().ok()?.checked_sub(1)?);
            let missing =
                || format!("there is no column \"{given}\", only {}", names(columns.iter()));
            headed.or_else(numbered).map(Some).ok_or_else(missing)
        };
        let given_label = find(&self.label)?;
        let given_example = find(&self.example)?;

        let mut full: Vec<&Column<'_>> =
            columns.iter().filter(|one| 2 * one.filled >= rows).collect();
        if full.len() < 2 {
            full = columns.iter().take(2).collect();
        }
        let others = |taken: Option<&Column<'_>>| -> Vec<&Column<'_>> {
            full.iter()
                .copied()
                .filter(|one| taken.is_none_or(|it| it.index != one.index))
                .collect()
        };
        let mut labels = given_label.map_or_else(|| others(given_example), |given| vec![given]);
        // Among many columns, a vague heading such as "name" counts only if its cells repeat.
        keep_best(&mut labels, |one| {
            let is_likely = full.len() == 2 || one.repeats();
            rank(one.heading, &LABEL_HEADINGS).filter(|&rank| rank == 0 || is_likely)
        });
        let mut examples = given_example.map_or_else(|| others(only(&labels)), |given| vec![given]);
        keep_best(&mut examples, |one| rank(one.heading, &EXAMPLE_HEADINGS));
        if given_label.is_none() {
            labels.retain(|one| only(&examples).is_none_or(|it| it.index != one.index));
        }

        if let [first, second] = full[..]
            && labels.len() == 2
        {
            let is_swapped = second.is_more_like_labels_than(first);
            labels = vec![if is_swapped { second } else { first }];
        }
        keep_best(&mut labels, |one| (one.repeats() && one.distinct > 1).then_some(0));
        keep_best(&mut labels, |one| one.has_letters.then_some(0));
        examples.retain(|one| only(&labels).is_none_or(|it| it.index != one.index));
        keep_best(&mut examples, |one| (one.has_letters && !one.repeats()).then_some(0));
        keep_best(&mut examples, |one| (one.words > 1.5).then_some(0));

        match (only(&labels), only(&examples)) {
            (Some(label), Some(example)) => {
                Ok(Chosen { label: label.index, example: example.index })
            }
            _ if examples.is_empty() => {
                Err("the labels and the examples need a column each".into())
            }
            _ => Err(format!(
                "the labels may be in column {}, and the examples in {}: give --label-column and \
                 --example-column, or head the two \"label\" and \"example\"",
                names(labels.into_iter()),
                names(examples.into_iter()),
            )),
        }
    }
}

impl<'t> Column<'t> {
    fn new(index: usize, header: Option<&'t Row>, rows: &[&Row]) -> Self {
        let cells = rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_empty());
        let filled = cells.clone().count();
        Self {
            index,
            heading: header.map_or("", |header| header.cell(index)),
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

/// Whether a first row of unknown headings is unlike the rest: short where they have sentences, and
/// with a label of its own where theirs repeat.
fn is_odd_row(first: &Row, rest: &[Row]) -> bool {
    let rest: Vec<&Row> = rest.iter().collect();
    let columns: Vec<_> = (0..first.width()).map(|index| Column::new(index, None, &rest)).collect();
    let is_own = |column: &Column<'_>| {
        let cell = first.cell(column.index);
        let count = |row: &&Row| row.cell(column.index).eq_ignore_ascii_case(cell);
        word_count(cell) <= 2 && !rest.iter().any(count)
    };
    let has_heading = first
        .cells
        .iter()
        .any(|cell| rank(cell, &LABEL_HEADINGS).or(rank(cell, &EXAMPLE_HEADINGS)).is_some());
    // "stop", as an example of "stop".
    let echoes = first.cell(1).to_lowercase().contains(&first.cell(0).to_lowercase());
    columns.iter().all(is_own)
        && !echoes
        && columns.iter().any(|column| column.distinct > 1 && 2 * column.distinct <= column.filled)
        && (has_heading || columns.iter().any(|column| column.words >= 2.5))
}

/// Which of some lists has the last word of a heading, or its singular.
fn rank(heading: &str, lists: &[&str]) -> Option<usize> {
    let heading = heading.to_lowercase();
    let mut words = heading.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let last = words.next_back().filter(|_| words.clone().count() <= 1)?;
    let is_listed = |word: &str, list: &str| list.split(' ').any(|listed| listed == word);
    let rank = |word: &str| lists.iter().position(|list| is_listed(word, list));
    // "Intent name" says more than "name".
    [
        rank(last),
        last.strip_suffix('s').and_then(rank),
        words.next().filter(|_| last == "name").and_then(rank),
    ]
    .into_iter()
    .flatten()
    .min()
}

/// Keeps the columns of the least rank, unless none has one.
fn keep_best(columns: &mut Vec<&Column<'_>>, rank: impl Fn(&Column<'_>) -> Option<usize>) {
    if let Some(best) = columns.iter().filter_map(|column| rank(column)).min() {
        columns.retain(|column| rank(column) == Some(best));
    }
}

fn only<'c, 't>(columns: &[&'c Column<'t>]) -> Option<&'c Column<'t>> {
    columns.first().copied().filter(|_| columns.len() == 1)
}

fn names<'c>(columns: impl Iterator<Item = &'c Column<'c>>) -> String {
    columns.map(Column::name).collect::<Vec<_>>().join(" or ")
}

fn word_count(cell: &str) -> usize {
    cell.split_whitespace().count()
}
