//! BERT's tokeniser: words and punctuation, then the longest known pieces of each.

use std::io::BufRead;
use std::path::Path;

use foldhash::HashMap;
use serde::Deserialize;
use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

use super::config::read_json;
use super::hub::{TOKENISER, VOCABULARY};
use crate::{Error, Result, files};

/// A word of more characters is unknown.
const LONGEST_WORD: usize = 100;

/// Starts a piece that goes on from another.
const CONTINUES: &str = "##";

#[derive(Default, Deserialize)]
struct Settings {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

/// The pieces that stand for no text.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub start: u32,
    pub end: u32,
    pub mask: u32,
    unknown: u32,
}

pub(super) struct WordPieces {
    spellings: Vec<String>,
    numbers: HashMap<String, u32>,
    pub marks: Marks,
    lower_case: bool,
    strip_accents: bool,
}

/// Punctuation and Han characters are words by themselves.
fn stands_alone(c: char) -> bool {
    let is_han = matches!(
        u32::from(c),
        0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2CEAF | 0x2F800..=0x2FA1F
    );
    c.is_ascii_punctuation() || !c.is_ascii() && (is_han || c.is_punctuation())
}

impl WordPieces {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = &folder.join(VOCABULARY);
        // A piece's number is its line's, so blank lines count.
        let spellings = files::decode(files::open(path)?).lines().collect::<Result<Vec<_>, _>>();
        let mut spellings = spellings.map_err(Error::io(path))?;
        while spellings.pop_if(|last| last.is_empty()).is_some() {}
        let numbers: HashMap<String, u32> = spellings.iter().cloned().zip(0..).collect();
        let mark = |name: &str| {
            let missing = || Error::content(path, format!("the piece {name} is missing"));
            numbers.get(name).copied().ok_or_else(missing)
        };
        let marks = Marks {
            start: mark("[CLS]")?,
            end: mark("[SEP]")?,
            mask: mark("[MASK]")?,
            unknown: mark("[UNK]")?,
        };
        let path = &folder.join(TOKENISER);
        let settings = if path.exists() { read_json(path)? } else { Settings::default() };
        let lower_case = settings.do_lower_case.unwrap_or(true);
        let strip_accents = settings.strip_accents.unwrap_or(lower_case);
        Ok(Self { spellings, numbers, marks, lower_case, strip_accents })
    }

    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// Appends the pieces of `text`.
    pub fn split(&self, text: &str, pieces: &mut Vec<u32>) {
        let is_text = |c: &char| c.is_whitespace() || !(c.is_other() || *c == '\u{FFFD}');
        let mut text: String = text.chars().filter(is_text).collect();
        if self.strip_accents {
            text = text.nfd().filter(|c| !c.is_mark_nonspacing()).collect();
        }
        if self.lower_case {
            text = text.chars().flat_map(char::to_lowercase).collect();
        }
        for run in text.split_whitespace().flat_map(|run| run.split_inclusive(stands_alone)) {
            let word = run.strip_suffix(stands_alone).unwrap_or(run);
            for word in [word, &run[word.len()..]] {
                pieces.extend(self.pieces_of(word).unwrap_or_else(|| vec![self.marks.unknown]));
            }
        }
    }

    fn pieces_of(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { CONTINUES };
            let mut spelling = [prefix, rest].concat();
            while !self.numbers.contains_key(&spelling) {
                spelling.pop().filter(|_| spelling.len() > prefix.len())?;
            }
            pieces.push(self.numbers[&spelling]);
            rest = &rest[spelling.len() - prefix.len()..];
        }
        Some(pieces)
    }
}
