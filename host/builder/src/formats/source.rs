//! A file that is being imported, and the character set of its words.

use std::path::Path;
use std::str::Utf8Error;

use encoding_rs::{Encoding, UTF_8};
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::{composed, quoted};
use wug_runtime::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub path: &'a Path,
    /// The most rows that are read.
    pub limit: usize,
    /// The one that the user named, since binary files cannot go through iconv.
    pub charset: Option<&'static Encoding>,
}

impl Source<'_> {
    pub fn fault(self, cause: impl std::fmt::Display) -> Error {
        Error::content(self.path, cause)
    }

    /// Text as a space stores it. Whatever is not in this set becomes U+FFFD, so that a word that
    /// was cut short never passes for a shorter one.
    pub fn text(self, bytes: &[u8]) -> String {
        composed(&self.charset.unwrap_or(UTF_8).decode_without_bom_handling(bytes).0).into()
    }

    /// Names the next row. Trainers cut long words at a byte, so the last character may be short.
    pub fn push_word(self, rows: &mut Rows, bytes: &[u8]) {
        let set = self.charset.unwrap_or(UTF_8);
        let is_cut = |fault: Utf8Error| fault.error_len().is_none() && fault.valid_up_to() > 0;
        let is_sound = set.decode_without_bom_handling_and_without_replacement(bytes).is_some();
        if is_sound || set == UTF_8 && str::from_utf8(bytes).is_err_and(is_cut) {
            rows.words.push(self.text(bytes));
        } else {
            rows.undecodable.push(rows.words.len());
            rows.words.push(bytes.escape_ascii().to_string());
        }
    }

    /// Refuses a file in a set that was not named. There, most words beyond ASCII come out damaged.
    pub fn check_charset(self, rows: &Rows) -> Result<()> {
        let (None, Some(&first)) = (self.charset, rows.undecodable.first()) else { return Ok(()) };
        let cut = rows.words.iter().filter(|word| word.ends_with('\u{FFFD}')).count();
        let sound = rows.words.iter().filter(|word| !word.is_ascii()).count() - cut;
        let damaged = rows.undecodable.len() + cut;
        if damaged <= sound.max(1) {
            return Ok(());
        }
        Err(self.fault(format!(
            "{damaged} words are not UTF-8, first {} in row {}: name their character set, as in \
             --charset windows-1251 or --charset latin1, or pass --charset utf-8 to leave them out",
            quoted(&rows.words[first]),
            first + 1
        )))
    }
}
