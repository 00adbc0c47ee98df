//! Reads a file of words and their counts.

use std::path::Path;

use foldhash::HashMap;
use wug_runtime::internal::vectors::rows::{quoted, spelling};
use wug_runtime::{Error, Result, files};

use super::lines::{Block, Blocks};

/// The largest whole number that a float holds exactly, which is far past any corpus.
const LARGEST_COUNT: f64 = (1_u64 << 53) as f64;

/// The lines that decide a file's layout.
const SAMPLE_LINES: usize = 1000;

type Counts<'a> = HashMap<&'a str, Option<u64>>;

/// The count of each of `words` that the file lists. Where it lists one twice, the first holds.
pub(super) fn read(path: &Path, words: &[String]) -> Result<Vec<Option<u64>>> {
    let mut counts: Counts<'_> = words.iter().map(|word| (word.as_str(), None)).collect();
    let mut blocks = Blocks::new(path, files::decode(files::open(path)?));
    let mut layout = None;
    let mut started = false;
    while let Some(block) = blocks.next()? {
        let layout = *layout.get_or_insert_with(|| Layout::of(&block, &counts));
        for line in block.lines() {
            let text = spelling(line.bytes);
            match layout.parse(&text, &counts) {
                Some((word, count)) => {
                    counts.get_mut(word.as_str()).map(|slot| slot.get_or_insert(count));
                    started = true;
                }
                None if text.starts_with("# ") || (!started && is_heading(&text)) => {}
                None => {
                    let cause = "is not a word and its count, a whole number in digits alone";
                    return Err(Error::at_line(
                        path,
                        line.number,
                        format!("{} {cause}", quoted(&text)),
                    ));
                }
            }
        }
    }
    Ok(words.iter().map(|word| counts[word.as_str()]).collect())
}

/// Names of columns, or the number of words, which fastText puts first.
fn is_heading(line: &str) -> bool {
    !line.contains(char::is_numeric) || line.parse::<u64>().is_ok()
}

/// Where on a line the count is.
#[derive(Clone, Copy)]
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
    fn of(block: &Block, known: &Counts<'_>) -> Self {
        let lines: Vec<_> =
            block.lines().take(SAMPLE_LINES).map(|line| spelling(line.bytes)).collect();
        let hits = |layout: &Self| {
            let parsed = lines.iter().filter_map(|line| layout.parse(line, known));
            parsed.filter(|(word, _)| known.contains_key(word.as_str())).count()
        };
        let layouts = [Column::Last, Column::First, Column::Second].into_iter().flat_map(|count| {
            [Self::USUAL.separators, &[';'], &[',']].map(|separators| Self { separators, count })
        });
        layouts.rev().max_by_key(hits).unwrap_or(Self::USUAL)
    }

    fn parse(self, line: &str, known: &Counts<'_>) -> Option<(String, u64)> {
        let line = line.trim_ascii();
        let (word, count) = match self.count {
            Column::Last => line.rsplit_once(self.separators)?,
            Column::First => line.split_once(self.separators).map(|(count, word)| (word, count))?,
            Column::Second => {
                let mut fields = line.split(self.separators).filter(|field| !field.is_empty());
                (fields.next()?, fields.next()?)
            }
        };
        let count: f64 = count.trim_matches([' ', '"']).parse().ok()?;
        let is_whole = count.fract() == 0.0 && (0.0..=LARGEST_COUNT).contains(&count);
        let word = word.trim_ascii();
        let unquoted = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
        let word = match unquoted {
            Some(inner) if !known.contains_key(word) => inner.replace("\"\"", "\""),
            _ => word.into(),
        };
        is_whole.then_some((word, count as u64))
    }
}
