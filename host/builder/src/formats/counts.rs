//! Reads a file of words and their counts.

use std::path::Path;

use foldhash::HashMap;
use wug_runtime::space::vectors::rows::quoted;
use wug_runtime::{Error, Result, files};

use super::charset::Charset;
use super::lines::Blocks;

/// The largest whole number that a float holds exactly, which is far past any corpus.
const LARGEST_COUNT: f64 = (1_u64 << 53) as f64;

/// The lines that decide a file's layout.
const SAMPLE_LINES: usize = 1000;

/// What may stand between the thousands of a count. A full stop could also be a decimal point.
const THOUSANDS: [char; 7] = [',', ' ', '\'', '’', '_', '\u{A0}', '\u{202F}'];

type Counts<'a> = HashMap<&'a str, Option<u64>>;

/// The count of each of `words` that the file lists. Where it lists one twice, the first holds.
pub(super) fn read(path: &Path, words: &[String], charset: Charset) -> Result<Vec<Option<u64>>> {
    let mut counts: Counts<'_> = words.iter().map(|word| (word.as_str(), None)).collect();
    let mut blocks = Blocks::new(path, files::decode(files::open(path)?));
    let mut layout = None;
    let mut started = false;
    // Words that are known only without the digits beside them, which may be a count's thousands.
    let mut doubts = Vec::new();
    while let Some(block) = blocks.next()? {
        let lines = block.lines().map(|line| (line.number, charset.text(line.bytes)));
        let lines: Vec<_> = lines.collect();
        let layout = match layout {
            Some(layout) => layout,
            None => *layout.insert(Layout::of(path, &lines, &counts)?),
        };
        for (number, text) in lines {
            let Some((word, count)) = layout.parse(&text, &counts) else {
                let is_empty_row = text.trim_matches([',', ';']).is_empty();
                if is_empty_row || text.starts_with("# ") || (!started && is_heading(&text)) {
                    continue;
                }
                return Err(Error::at_line(path, number, fault(&text)));
            };
            started = true;
            if let Some(slot) = counts.get_mut(word.as_str()) {
                slot.get_or_insert(count);
            } else if let Some((&known, None)) = counts.get_key_value(layout.without_digits(&word))
            {
                doubts.push((known, Error::at_line(path, number, split_count(&text))));
            }
        }
    }
    match doubts.into_iter().find(|(word, _)| counts[word].is_none()) {
        Some((_, error)) => Err(error),
        None => Ok(words.iter().map(|word| counts[word.as_str()]).collect()),
    }
}

/// Names of columns, or the number of words, which fastText puts first.
fn is_heading(line: &str) -> bool {
    !line.contains(char::is_numeric) || line.parse::<u64>().is_ok()
}

fn fault(line: &str) -> String {
    let mut numbers = line.split(|c: char| !c.is_ascii_digit() && c != '.');
    match numbers.find(|number| is_grouped(number, '.')) {
        Some(number) => format!(
            "in \"{number}\" the full stop may be a thousands separator or a decimal point: write \
             counts in digits alone"
        ),
        None => format!("{} is not a word and its count, a whole number", quoted(line)),
    }
}

fn split_count(line: &str) -> String {
    format!(
        "in {} the separator of columns may also be a thousands separator: write counts in digits \
         alone, or put a tab before each",
        quoted(line)
    )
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
    if is_grouped(field, '.') {
        return None;
    }
    let count: f64 = match THOUSANDS.into_iter().find(|&mark| is_grouped(field, mark)) {
        Some(mark) => field.replace(mark, "").parse().ok()?,
        None => field.parse().ok()?,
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
    const USUAL: Self = Self { separators: &[' ', '\t'], count: Column::Last };

    /// The layout under which most lines name a known word. One line cannot tell: a word may be a
    /// number, or hold a comma.
    fn of(path: &Path, lines: &[(u64, String)], known: &Counts<'_>) -> Result<Self> {
        let lines = &lines[..lines.len().min(SAMPLE_LINES)];
        let hits = |layout: &Self| {
            let parsed = lines.iter().filter_map(|(_, line)| layout.parse(line, known));
            parsed.filter(|(word, _)| known.contains_key(word.as_str())).count()
        };
        let layouts = [Column::Last, Column::First, Column::Second].into_iter().flat_map(|count| {
            let mut choices = [Self::USUAL.separators, &['\t'], &[';'], &[',']];
            // Between tabs, "50 000" is one column, though spaces would name as many words.
            if count == Column::Second {
                choices.swap(0, 1);
            }
            choices.map(|separators| Self { separators, count })
        });
        let layout = layouts.rev().max_by_key(hits).unwrap_or(Self::USUAL);
        match layout.first_split_count(lines) {
            Some((number, line)) => Err(Error::at_line(path, *number, split_count(line))),
            None => Ok(layout),
        }
    }

    /// A line such as `the,50,000`, unless the others show that a third column is meant.
    fn first_split_count(self, lines: &[(u64, String)]) -> Option<&(u64, String)> {
        let separator = *self.separators.first().filter(|mark| THOUSANDS.contains(mark))?;
        let rows = lines.iter().filter(|(_, line)| !is_heading(line) && !line.contains('"'));
        let groups = |line: &str| {
            let mut fields = line.trim_ascii().split(separator).skip(1);
            Some(format!("{},{}", fields.next()?, fields.next()?))
                .filter(|groups| is_grouped(groups, ','))
        };
        let width = |line: &str| line.split(self.separators).filter(|one| !one.is_empty()).count();
        let first = rows.clone().find(|(_, line)| groups(line).is_some())?;
        let is_split = rows.clone().all(|(_, line)| groups(line).is_some())
            || rows.clone().any(|(_, line)| width(line) != width(&first.1))
            || rows.filter_map(|(_, line)| groups(line)).any(|groups| groups.contains(",0"));
        (self.count == Column::Second && is_split).then_some(first)
    }

    /// `word` without any digits that could be part of its count.
    fn without_digits(self, word: &str) -> &str {
        let Some(&separator) = self.separators.first().filter(|mark| THOUSANDS.contains(mark))
        else {
            return word;
        };
        let is_part = |c: char| c.is_ascii_digit() || c == separator;
        match self.count {
            Column::First => Some(word.trim_start_matches(is_part))
                .filter(|rest| word[..word.len() - rest.len()].ends_with(separator)),
            _ => Some(word.trim_end_matches(is_part))
                .filter(|rest| word[rest.len()..].starts_with(separator)),
        }
        .unwrap_or(word)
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
        let unquoted = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
        let word = match unquoted {
            Some(inner) if !known.contains_key(word) => inner.replace("\"\"", "\""),
            _ => word.into(),
        };
        Some((word, whole_number(count)?))
    }

    /// The first field and the rest. A field in quotes may hold the separator.
    fn split_first(self, line: &str) -> Option<(&str, &str)> {
        let closing = line.strip_prefix('"').and_then(|rest| rest.find('"'));
        let from = closing.map_or(0, |at| at + 2);
        let end = from + line[from..].find(self.separators)?;
        Some((&line[..end], &line[end + 1..]))
    }

    fn split_last(self, line: &str) -> Option<(&str, &str)> {
        let opening = line.strip_suffix('"').and_then(|rest| rest.rfind('"'));
        let end = line[..opening.unwrap_or(line.len())].rfind(self.separators)?;
        Some((&line[..end], &line[end + 1..]))
    }
}
