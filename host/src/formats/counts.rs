//! Word counts: from a file of `word count` lines, or estimated from row order.

use std::path::Path;

use foldhash::HashMap;

use super::lines::Blocks;
use super::rows::{quoted, spelling};
use crate::{Error, Result, files};

/// Far past any corpus, and low enough that the counts of the largest space add up in 64 bits.
const LARGEST_COUNT: u64 = 1 << 48;

/// The count of each of `words` that the file lists. Where it lists one twice, the first holds.
pub(super) fn read(path: &Path, words: &[String]) -> Result<Vec<Option<u64>>> {
    let mut counts: HashMap<&str, Option<u64>> =
        words.iter().map(|word| (word.as_str(), None)).collect();
    let mut blocks = Blocks::new(path, files::decode(files::open(path)?));
    let mut first = true;
    while let Some(block) = blocks.next()? {
        for line in block.lines() {
            let text = spelling(line.bytes);
            let may_be_heading = std::mem::take(&mut first) && !text.contains(char::is_numeric);
            match parse(&text) {
                Ok((word, count)) => {
                    let word = listed(word, |word| counts.contains_key(word));
                    counts.get_mut(word.as_str()).map(|slot| slot.get_or_insert(count));
                }
                Err(_) if may_be_heading || text.starts_with("# ") => {}
                Err(cause) => return Err(Error::at_line(path, line.number, cause)),
            }
        }
    }
    Ok(words.iter().map(|word| counts[word.as_str()]).collect())
}

/// A word, then white space, a comma or a semicolon, then a count.
fn parse(line: &str) -> Result<(&str, u64), String> {
    let line = line.trim_ascii();
    // Where there is white space, a comma is part of a word or of a number.
    let gap = line.rfind([' ', '\t']).filter(|&gap| !line[gap..].contains(char::is_alphabetic));
    let gap = gap.or_else(|| line.rfind(';')).or_else(|| line.rfind(','));
    let parts = gap.and_then(|gap| {
        let count: f64 = line[gap + 1..].trim_matches('"').parse().ok()?;
        let whole = count.fract() == 0.0 && (0.0..=LARGEST_COUNT as f64).contains(&count);
        whole.then_some((line[..gap].trim_ascii_end(), count as u64))
    });
    parts.ok_or_else(|| {
        format!("{} is not a word and then its count, a whole number in digits alone", quoted(line))
    })
}

/// The word that a field means: itself, or what is left without a separator and CSV's quotes.
fn listed(field: &str, is_known: impl Fn(&str) -> bool) -> String {
    if is_known(field) {
        return field.into();
    }
    let field = field.strip_suffix([',', ';']).unwrap_or(field);
    let inner = field.strip_prefix('"').and_then(|field| field.strip_suffix('"'));
    inner.map_or_else(|| field.into(), |inner| inner.replace("\"\"", "\""))
}

/// Counts by Zipf's law, as from a corpus of 100M tokens, or more where the vocabulary needs it.
pub(super) fn estimate(words: usize) -> Vec<u64> {
    let commonest = (50 * words as u64).max(8_000_000);
    (1..=words as u64).map(|rank| commonest / rank).collect()
}
