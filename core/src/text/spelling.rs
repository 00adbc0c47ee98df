//! What counts as a word, and the one spelling under which it is looked up.

use super::{case, classes};
use crate::{Casing, limits};

/// Room for one word.
pub type Spelling = heapless::String<{ limits::WORD_BYTES }>;

const SOFT_HYPHEN: char = '\u{AD}';

/// Letters and digits of any script, and the marks and joiners that sit inside their words.
#[inline]
pub(crate) fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    classes::is_alphanumeric(c)
        || matches!(c,
            SOFT_HYPHEN
            | '\u{300}'..='\u{36F}' | '\u{483}'..='\u{489}' | '\u{1DC0}'..='\u{1DFF}' // accents
            | '\u{591}'..='\u{5AF}' // Hebrew
            | '\u{900}'..='\u{963}' | '\u{966}'..='\u{DF3}' // Indic, but for the full stops
            | '\u{E47}'..='\u{E4E}' | '\u{EC8}'..='\u{ECE}' // Thai and Lao
            | '\u{1037}'..='\u{103A}' | '\u{17C9}'..='\u{17D3}' // Myanmar and Khmer
            | '\u{200C}'..='\u{200D}' // joiners
            | '\u{3099}'..='\u{309A}' // kana
        )
}

/// The bytes of the word that `text` starts with. A mark or a joiner, as in emoji, starts none.
#[inline]
pub(super) fn word_length(text: &str) -> usize {
    let ascii = text.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(text.len());
    if ascii == 0 && !text.starts_with(classes::is_alphanumeric) {
        return 0;
    }
    let rest = text.get(ascii..).unwrap_or_default();
    ascii + rest.find(|c| !is_word_char(c)).unwrap_or(rest.len())
}

/// The runs of letters and digits in `text`.
#[inline]
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    core::iter::from_fn(move || {
        let rest = text.trim_start_matches(|c: char| !classes::is_alphanumeric(c));
        let word;
        (word, text) = rest.split_at_checked(word_length(rest))?;
        Some(word).filter(|word| !word.is_empty())
    })
}

/// Typographic variants of the characters that words hold.
pub(super) fn plain(c: char) -> char {
    match c {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{2010}' | '\u{2011}' => '-',
        _ => c,
    }
}

/// `word` as a space of this casing spells it, or `None` if it is over the limit on length.
#[inline]
pub fn fold<'a>(word: &'a str, casing: Casing, buffer: &'a mut Spelling) -> Option<&'a str> {
    let lower = casing == Casing::Lower;
    if word.bytes().all(|byte| byte.is_ascii() && !(lower && byte.is_ascii_uppercase())) {
        return (word.len() <= limits::WORD_BYTES).then_some(word);
    }
    buffer.clear();
    for c in word.chars().filter(|&c| c != SOFT_HYPHEN).map(plain) {
        buffer.push(if lower { case::lower(c) } else { c }).ok()?;
        if let Some(tail) = case::lower_tail(c).filter(|_| lower) {
            buffer.push(tail).ok()?;
        }
    }
    // Greek has a separate lower-case sigma for the end of a word.
    if lower && word.len() > 'Σ'.len_utf8() && word.ends_with('Σ') {
        buffer.pop();
        buffer.push('ς').ok()?;
    }
    Some(buffer.as_str()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use std::string::String;
    use std::vec::Vec;

    use super::*;

    fn folded(text: &str) -> Vec<String> {
        let buffer = &mut Spelling::new();
        words(text).filter_map(|word| fold(word, Casing::Lower, buffer).map(String::from)).collect()
    }

    #[test]
    fn punctuation_splits_and_capitals_fold() {
        assert_eq!(folded("“The CAFÉ’s 2nd—best!”"), ["the", "café", "s", "2nd", "best"]);
    }

    #[test]
    fn other_scripts_keep_their_marks() {
        let text = "ΟΔΟΣ, Москва; हिन्दी। น้ำ cafe\u{301} hy\u{AD}phen";
        assert_eq!(folded(text), ["οδος", "москва", "हिन्दी", "น้ำ", "cafe\u{301}", "hyphen"]);
    }

    #[test]
    fn a_joiner_or_an_accent_is_no_word_alone() {
        assert_eq!(folded("a 👨\u{200D}🔬 \u{301} \u{200C}b"), ["a", "b"]);
        assert_eq!(word_length("\u{200D}🔬"), 0);
    }

    #[test]
    fn words_over_the_limit_have_no_spelling() {
        for letter in ["a", "A"] {
            assert_eq!(folded(&letter.repeat(limits::WORD_BYTES)).len(), 1);
            assert!(folded(&letter.repeat(limits::WORD_BYTES + 1)).is_empty());
        }
    }
}
