//! The character set of a file's words. Binary files cannot go through iconv.

use encoding_rs::{Encoding, UTF_8};
use wug_runtime::space::vectors::rows::{Rows, quoted, spelling};
use wug_runtime::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Charset(&'static Encoding);

impl Charset {
    pub fn named(label: Option<&str>) -> Result<Self> {
        let Some(label) = label else { return Ok(Self(UTF_8)) };
        let known = Encoding::for_label(label.as_bytes()).filter(|set| set.is_ascii_compatible());
        known.map(Self).ok_or_else(|| {
            Error::BadOption(format!(
                "\"{label}\" is not a character set that vectors can be in: try one such as \
                 latin1, windows-1251 or gbk"
            ))
        })
    }

    /// Text as a space stores it, with U+FFFD for whatever is not in this set.
    pub fn text(self, bytes: &[u8]) -> String {
        spelling(self.0.decode_without_bom_handling(bytes).0.as_bytes())
    }

    /// Names the next row. Trainers cut long words at a byte, so the last character may be short.
    pub fn push_word(self, rows: &mut Rows, bytes: &[u8]) {
        let is_cut = self.0 == UTF_8
            && str::from_utf8(bytes)
                .is_err_and(|fault| fault.error_len().is_none() && fault.valid_up_to() > 0);
        if is_cut || self.0.decode_without_bom_handling_and_without_replacement(bytes).is_some() {
            rows.words.push(self.text(bytes));
        } else {
            rows.undecodable.push(rows.words.len());
            rows.words.push(bytes.escape_ascii().to_string());
        }
    }

    /// Refuses a file in another set. There, most words that are not ASCII come out damaged.
    pub fn check(self, rows: &Rows) -> Result<(), String> {
        let is_cut = |word: &String| word.ends_with(char::REPLACEMENT_CHARACTER);
        let cut = rows.words.iter().filter(|word| is_cut(word)).count();
        let sound = rows.words.iter().filter(|word| !word.is_ascii()).count() - cut;
        let damaged = rows.undecodable.len() + cut;
        match rows.undecodable.first() {
            Some(&first) if damaged > sound.max(1) => Err(format!(
                "{damaged} words are not {}, first {} in row {}: name their character set, as in \
                 --charset windows-1251 or --charset latin1, or pass --charset utf-8 to leave \
                 them out",
                self.0.name(),
                quoted(&rows.words[first]),
                first + 1
            )),
            _ => Ok(()),
        }
    }
}
