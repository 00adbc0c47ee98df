//! Reads a file of words and their counts.

use foldhash::HashMap;
use wug_runtime::files::{self, Lines};
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::quoted;
use wug_runtime::{Error, Result};

use super::source::Source;

/// The largest whole number that a float holds exactly, which is far past any corpus.
const LARGEST_COUNT: f64 = (1_u64 << 53) as f64;

/// The lines that decide a file's layout.
const SAMPLE_LINES: usize = 1000;

/// What may stand between the thousands of a count. A full stop could also be a decimal point.
const THOUSANDS: [char; 7] = [',', ' ', '\'', '’', '_', '\u{A0}', '\u{202F}'];

type Counts<'a> = HashMap<&'a str, Option<u64>>;

/// Gives each row the first count that the file lists for its word, or else the smallest of those.
pub(super) fn read(source: Source<'_>, rows: &mut Rows) -> Result<()> {
    let path = source.path;
    let mut counts: Counts<'_> = rows.words.iter().map(|word| (word.as_str(), None)).collect();
    let lines = Lines::new(path, files::decode(files::open(path)?));
    let mut lines = lines.map(|line| line.map(|line| (line.number, source.text(&line.bytes))));
    let sample = lines.by_ref().take(SAMPLE_LINES).collect::<Result<Vec<_>>>()?;
    let layout = Layout::of(&sample, &counts);
    let doubt = |number, line: &str| {
        let advice = "write counts in digits alone, or put a tab before each";
        let cause = format!("{} may hold a thousands separator: {advice}", quoted(line));
        Error::at_line(path, number, cause)
    };
    if let Some((number, line)) = layout.first_split_count(&sample) {
        return Err(doubt(*number, line));
    }

    // Words that are known only without the digits beside them, which may be a count's thousands.
    let mut doubts = Vec::new();
    let mut started = false;
    for line in sample.into_iter().map(Ok).chain(lines) {
        let (number, line) = line?;
        if let Some((word, count)) = layout.parse(&line, &counts) {
            started = true;
            if let Some(listed) = counts.get_mut(word.as_str()) {
                listed.get_or_insert(count);
            } else if let Some((&known, None)) = counts.get_key_value(layout.without_digits(&word))
            {
                doubts.push((known, doubt(number, &line)));
            }
        } else if !is_comment(&line) && (started || !is_heading(&line)) {
            let mut numbers = line.split(|c: char| !c.is_ascii_digit() && c != '.');
            if numbers.any(|number| is_grouped(number, '.')) {
                return Err(doubt(number, &line));
            }
            let cause = format!("{} is not a word and its count, a whole number", quoted(&line));
            return Err(Error::at_line(path, number, cause));
        }
    }
    if let Some((_, error)) = doubts.into_iter().find(|(word, _)| counts[word].is_none()) {
        return Err(error);
    }

    let advice = "none of its words has a vector: each line is a word, then its count";
    let rarest = counts.values().flatten().min().ok_or(source.fault(advice))?;
    let mut missing = rows.words.iter().filter(|word| counts[word.as_str()].is_none());
    if let Some(first) = missing.next().map(|word| quoted(word)) {
        let all = 1 + missing.count();
        rows.remarks.push(format!("Words without a count, now the rarest: {all}, first {first}."));
    }
    rows.counts = Some(rows.words.iter().map(|word| counts[&**word].unwrap_or(*rarest)).collect());
    Ok(())
}

/// A spreadsheet's empty row counts as one.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || line.trim_matches([',', ';']).is_empty()
}

/// Names of columns, or the number of words, which fastText puts first.
fn is_heading(line: &str) -> bool {
    !line.contains(char::is_numeric) || line.parse::<u64>().is_ok()
}

/// Whether `text` is digits in groups of three, as in "12,000".
fn is_grouped(text: &str, separator: char) -> bool {
    let are_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(separator).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && are_digits(first)
            && !first.starts_with('0')
            && rest.split(separator).all(|group| group.len() == 3 && are_digits(group))
    })
}

fn whole_number(field: &str) -> Option<u64> {
    let field = field.trim_matches([' ', '\t', '"']);
    let count: f64 = match THOUSANDS.into_iter().find(|&mark| is_grouped(field, mark)) {
        Some(mark) => field.replace(mark, "").parse().ok()?,
        None => field.parse().ok().filter(|_| !is_grouped(field, '.'))?,
    };
    (count.fract() == 0.0 && (0.0..=LARGEST_COUNT).contains(&count)).then_some(count as u64)
}

/// Where on a line the count is.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Last,
    /// As `uniq -c` writes it.
    First,
    /// With more columns after it.
    Second,
}

#[derive(Clone, Copy)]
struct Layout {
    separators: &'static [char],
    count: Column,
}

impl Layout {
    /// The layout under which most lines name a known word. One line cannot tell: a word may be a
    /// number, or hold a comma. Of equals, the first wins.
    fn of(lines: &[(u64, String)], known: &Counts<'_>) -> Self {
        const GAPS: &[char] = &[' ', '\t'];
        let hits = |layout: &Self| {
            let parsed = lines.iter().filter_map(|(_, line)| layout.parse(line, known));
            parsed.filter(|(word, _)| known.contains_key(word.as_str())).count()
        };
        let layouts = [Column::Last, Column::First, Column::Second].into_iter().flat_map(|count| {
            // Between tabs, "50 000" is one column, though spaces would name as many words.
            let first: &[char] = if count == Column::Second { &['\t'] } else { GAPS };
            [first, GAPS, &['\t'], &[';'], &[',']].map(|separators| Self { separators, count })
        });
        layouts.rev().max_by_key(hits).unwrap_or(Self { separators: GAPS, count: Column::Last })
    }

    /// A line such as `the,50,000`, unless the others show that a third column is meant.
    fn first_split_count(self, lines: &[(u64, String)]) -> Option<&(u64, String)> {
        let mark = self.separators[0];
        let is_grouped = |(_, line): &&(u64, String)| {
            let fields: Vec<_> = line.trim_ascii().split(mark).skip(1).take(2).collect();
            THOUSANDS.contains(&mark) && is_grouped(&fields.join(","), ',')
        };
        let width = |line: &str| line.split(self.separators).filter(|one| !one.is_empty()).count();
        let mut rows = lines.iter().filter(|(_, line)| !is_heading(line) && !line.contains('"'));
        let first = rows.clone().find(is_grouped).filter(|_| self.count == Column::Second)?;
        let is_ragged = rows.clone().any(|(_, line)| width(line) != width(&first.1));
        (is_ragged || rows.all(|row| is_grouped(&row))).then_some(first)
    }

    /// `word` without any digits that could be part of its count.
    fn without_digits(self, word: &str) -> &str {
        let mark = self.separators[0];
        let is_digits = |part: &str| part.chars().all(|c| c.is_ascii_digit() || c == mark);
        let mut cuts = word.match_indices(mark).map(|(at, _)| (&word[..at], &word[at + 1..]));
        let bare = match self.count {
            Column::First => cuts.rfind(|(start, _)| is_digits(start)).map(|(_, end)| end),
            _ => cuts.find(|(_, end)| is_digits(end)).map(|(start, _)| start),
        };
        bare.filter(|_| THOUSANDS.contains(&mark)).unwrap_or(word)
    }

    fn parse(self, line: &str, known: &Counts<'_>) -> Option<(String, u64)> {
        let line = line.trim_ascii();
        let (word, count) = match self.count {
            Column::Last => self.split_last(line)?,
            Column::First => self.split_first(line).map(|(count, word)| (word, count))?,
            Column::Second => {
                let (word, rest) = self.split_first(line)?;
                let rest = rest.trim_ascii_start();
                (word, self.split_first(rest).map_or(rest, |(count, _)| count))
            }
        };
        let word = word.trim_ascii();
        let word = match word.strip_prefix('"').and_then(|word| word.strip_suffix('"')) {
            Some(inner) if !known.contains_key(word) => inner.replace("\"\"", "\""),
            _ => word.into(),
        };
        Some((word, whole_number(count)?))
    }

    /// The first field and the rest. A field in quotes may hold the separator.
    fn split_first(self, line: &str) -> Option<(&str, &str)> {
        let from = line.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |at| at + 2);
        let end = from + line[from..].find(self.separators)?;
        Some((&line[..end], &line[end + 1..]))
    }

    fn split_last(self, line: &str) -> Option<(&str, &str)> {
        let opening = line.strip_suffix('"').and_then(|rest| rest.rfind('"'));
        let end = line[..opening.unwrap_or(line.len())].rfind(self.separators)?;
        Some((&line[..end], &line[end + 1..]))
    }
}
