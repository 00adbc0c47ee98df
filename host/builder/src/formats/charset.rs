//! The character set of a file's words. Binary files cannot go through iconv.

use encoding_rs::{Encoding, UTF_8};
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::{composed, quoted};
use wug_runtime::{Error, Result};

/// The set that the user named. Without one, words are taken to be UTF-8.
#[derive(Clone, Copy)]
pub(super) struct Charset(Option<&'static Encoding>);

impl Charset {
    pub fn named(label: Option<&str>) -> Result<Self> {
        let Some(label) = label else { return Ok(Self(None)) };
        let known = Encoding::for_label(label.as_bytes()).filter(|set| set.is_ascii_compatible());
        let unknown = format!("vectors cannot be in \"{label}\": try latin1, windows-1251 or gbk");
        known.map(Some).map(Self).ok_or(Error::BadOption(unknown))
    }

    /// Text as a space stores it. Whatever is not in this set becomes U+FFFD, so that a word that
    /// was cut short never passes for a shorter one.
    pub fn text(self, bytes: &[u8]) -> String {
        composed(&self.0.unwrap_or(UTF_8).decode_without_bom_handling(bytes).0).into()
    }

    /// Names the next row. Trainers cut long words at a byte, so the last character may be short.
    pub fn push_word(self, rows: &mut Rows, bytes: &[u8]) {
        let set = self.0.unwrap_or(UTF_8);
        let is_cut = set == UTF_8
            && str::from_utf8(bytes)
                .is_err_and(|fault| fault.error_len().is_none() && fault.valid_up_to() > 0);
        if is_cut || set.decode_without_bom_handling_and_without_replacement(bytes).is_some() {
            rows.words.push(self.text(bytes));
        } else {
            rows.undecodable.push(rows.words.len());
            rows.words.push(bytes.escape_ascii().to_string());
        }
    }

    /// Refuses a file in a set that was not named. There, most words beyond ASCII come out damaged.
    pub fn check(self, rows: &Rows) -> Result<(), String> {
        let (None, Some(&first)) = (self.0, rows.undecodable.first()) else { return Ok(()) };
        let cut = rows.words.iter().filter(|word| word.ends_with('\u{FFFD}')).count();
        let sound = rows.words.iter().filter(|word| !word.is_ascii()).count() - cut;
        let damaged = rows.undecodable.len() + cut;
        if damaged <= sound.max(1) {
            return Ok(());
        }
        Err(format!(
            "{damaged} words are not UTF-8, first {} in row {}: name their character set, as in \
             --charset windows-1251 or --charset latin1, or pass --charset utf-8 to leave them out",
            quoted(&rows.words[first]),
            first + 1
        ))
    }
}
