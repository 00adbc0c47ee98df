//! CSV and its kin: one column, or those that hold sentences.

use csv::{ErrorKind, ReaderBuilder, StringRecord};

use super::{USUAL_FIELD, is_personal, is_prose, write_value};
use crate::fault::Fault;
use crate::input::{Input, PIECE_BYTES};
use crate::prose::Prose;

/// The rows that decide the separator, and among which the header is sought: a title may come first.
const FIRST_ROWS: usize = 10;

/// The rows that show which columns hold sentences.
const SAMPLE_ROWS: usize = 1000;

/// Gives the columns that were left out, if none was asked for.
pub(super) fn convert(
    input: Input,
    field: Option<&str>,
    prose: &mut Prose<'_>,
) -> Result<Option<Fault>, Fault> {
    let meter = input.meter.clone();
    let separator = separator(&input.start);
    let mut reader = parser(separator).from_reader(input);
    let mut rows = reader.records().map(|row| row.map_err(fault));
    let mut first: Vec<_> =
        rows.by_ref().take(FIRST_ROWS).inspect(|_| meter.reset()).collect::<Result<_, _>>()?;
    while first.len() < SAMPLE_ROWS && meter.held() < PIECE_BYTES / 32 {
        let Some(row) = rows.next() else { break };
        first.push(row?);
    }
    let Columns { indexes, width, left_out } = Columns::find(&mut first, field)?;

    for row in first.into_iter().map(Ok).chain(rows) {
        let row = row?;
        meter.reset();
        match width {
            // A single column often comes without quotes, since it needs no separator.
            Some(1) => {
                write_value(&Vec::from_iter(&row).join(&char::from(separator).to_string()), prose);
            }
            Some(width) if filled(&row) > width => {
                let cause = format!(
                    "the row has {} cells, but the header has {width}: put text that holds the \
                     separator in quotes",
                    row.len()
                );
                return Err(Fault::at(row.position().map_or(1, |position| position.line()), cause));
            }
            _ => indexes
                .iter()
                .filter_map(|&at| row.get(at))
                .for_each(|cell| write_value(cell, prose)),
        }
    }
    Ok(left_out)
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
        widths
            .iter()
            .filter(|&&width| width > 1)
            .map(alike)
            .max()
            .filter(|&rows| separator == b',' || 2 * rows > widths.len())
    };
    let best = b",|;\t".iter().copied().max_by_key(agreement);
    best.filter(|best| agreement(best).is_some()).unwrap_or(b',')
}

fn fault(error: csv::Error) -> Fault {
    let cause = error.to_string();
    match error.into_kind() {
        ErrorKind::Io(error) => error.into(),
        _ => Fault::new(cause),
    }
}

struct Columns {
    indexes: Vec<usize>,
    /// The cells of the header, if one was found by a name.
    width: Option<usize>,
    left_out: Option<Fault>,
}

impl Columns {
    /// Finds the columns to read, and takes their header and all above that out of `rows`.
    fn find(rows: &mut Vec<StringRecord>, field: Option<&str>) -> Result<Self, Fault> {
        let name = field.unwrap_or(USUAL_FIELD).trim().to_lowercase();
        let is_name = |cell: &str| cell.trim().to_lowercase() == name;
        let width = rows.iter().map(filled).max().unwrap_or(0);
        if let Some(number) = name.parse().ok().filter(|number| (1..=width).contains(number)) {
            return Ok(Self { indexes: vec![number - 1], width: None, left_out: None });
        }

        // A title has one cell. Past the first row of more, "text" is a value and not a heading.
        let header = rows.iter().take(FIRST_ROWS).position(|row| filled(row) > 1).unwrap_or(0);
        let searched = if field.is_some() { FIRST_ROWS } else { header + 1 };
        let place = |(at, row): (usize, &StringRecord)| Some((at, row.iter().position(is_name)?));
        if let Some((at, index)) = rows.iter().take(searched).enumerate().find_map(place) {
            let width = Some(rows[at].len());
            rows.drain(..=at);
            return Ok(Self { indexes: vec![index], width, left_out: None });
        }

        let names = rows.get(header).cloned().unwrap_or_default();
        // A heading such as "ship to" is no sentence.
        let is_heading = |cell: &str| {
            cell.split_whitespace().count() < 4
                && !cell.ends_with('.')
                && cell.parse::<f64>().is_err()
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
        let others = others.map(shortened).collect::<Vec<_>>().join(", ");
        if indexes.is_empty() && width > 0 {
            return Err(Fault::new(match field {
                Some(field) => format!("there is no column \"{field}\": the columns are {others}"),
                None => format!("no column holds sentences: choose among {others} with --column"),
            }));
        }
        let cause =
            format!("the columns {others}, which hold no sentences: --column reads any one");
        Ok(Self { indexes, width: None, left_out: (!others.is_empty()).then(|| Fault::new(cause)) })
    }
}

/// The cells of a row, without the empty ones at its end.
fn filled(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

fn shortened(name: &str) -> String {
    format!("\"{}\"", name.trim().chars().take(30).collect::<String>())
}
