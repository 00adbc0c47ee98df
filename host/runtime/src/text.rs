//! Text on its way in and out.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use wug_core::Casing;
use wug_core::internal::{Spelling, fold};

use crate::error::require;
use crate::{Error, Result, limits};

/// `text` with its accents composed (NFC), which is how spaces spell words.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// `word` as a space of this casing spells it, or `None` if it is empty or over the limit.
pub fn spelled(word: &str, casing: Casing) -> Option<String> {
    let word = composed(word.trim());
    fold(&word, casing, &mut Spelling::new()).filter(|word| !word.is_empty()).map(String::from)
}

/// `text` with control characters written as escapes, so that a terminal shows it as text.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// A word or term that a user named, spelled for a space of this casing, with single spaces.
pub fn checked_word(word: &str, casing: Casing) -> Result<String> {
    let word = word.split_whitespace().collect::<Vec<_>>().join(" ");
    require!(!word.is_empty(), "the word is empty");
    spelled(&word, casing).ok_or_else(|| {
        let start: String = word.chars().take(20).collect();
        Error::OverLimit(format!(
            "the word \"{start}…\" is over the limit of {} bytes",
            limits::WORD_BYTES
        ))
    })
}

/// Whether `word`, in any case, is on NLTK's list of English stop words.
pub fn is_stop_word(word: &str) -> bool {
    static STOP_WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| stop_words::get("en").iter().copied().collect());
    STOP_WORDS.contains(word.to_lowercase().as_str())
}
