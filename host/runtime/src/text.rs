//! Text on its way in and out.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use wug_core::Casing;
use wug_core::text::{Spelling, fold, inflection};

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

/// Whether `c` could command a terminal, or turn round the text that follows it.
pub fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` with such characters written as escapes, so that a terminal shows it as text.
pub fn printable(text: &str) -> String {
    let show =
        |c: char| if steers_terminal(c) { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(show).collect()
}

/// The start of some text, in quotes, for a message.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("\"{start}{}\"", if start.len() < text.len() { "…" } else { "" })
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
    static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| stop_words().collect());
    STOP_WORDS.contains(word.to_lowercase().as_str())
}

pub(crate) fn stop_words() -> impl Iterator<Item = &'static str> {
    stop_words::get("en").iter().copied()
}

/// What joins the words of a phrase, other than a space.
pub(crate) const JOINERS: [char; 2] = ['-', '_'];

/// Whether `word` is a phrase that means the same with spaces for its hyphens and underscores.
/// One with a stop word at an end does not: "to-do" and "built-in" are not "to do" and "built in".
pub(crate) fn may_be_spaced(word: &str) -> bool {
    let is_content = |part: &str| part.contains(char::is_alphanumeric) && !is_stop_word(part);
    let ends = word.split_once(JOINERS).zip(word.rsplit_once(JOINERS));
    ends.is_some_and(|((first, _), (_, last))| is_content(first) && is_content(last))
}

/// The regular inflections of a word, or the plurals of a term of several.
pub(crate) fn inflections(term: &str) -> impl Iterator<Item = Spelling> {
    with_last_word(term, inflection::inflections)
}

/// What `term` would be one of the [`inflections`] of.
pub(crate) fn bases(term: &str) -> impl Iterator<Item = Spelling> {
    with_last_word(term, inflection::bases)
}

fn with_last_word<'a, Forms: Iterator<Item = Spelling>>(
    term: &'a str,
    forms: fn(&'a str) -> Forms,
) -> impl Iterator<Item = Spelling> {
    let (start, last) = term.split_at(term.rfind([' ', '-']).map_or(0, |gap| gap + 1));
    forms(last).filter_map(move |form| {
        if start.is_empty() {
            return Some(form);
        }
        let longer = if form.len() > last.len() { &form } else { last };
        longer.ends_with('s').then(|| [start, &form].concat().parse().ok())?
    })
}
