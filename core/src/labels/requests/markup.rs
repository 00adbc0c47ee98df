//! The values that an example marks, as Rasa does: `[words](slot)` or `[words](slot:value)`.

use crate::text::case;
use crate::{Error, limits};

/// An example without its markup.
pub type Unmarked = heapless::String<{ limits::MARKED_BYTES }>;

/// One marked value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marked<'t> {
    /// The text since the last one.
    pub before: &'t str,
    /// What is said.
    pub words: &'t str,
    /// Its slot, and any value after a colon.
    pub name: &'t str,
    /// All the text that follows.
    pub after: &'t str,
}

/// The marked values of an example.
pub fn marked(mut text: &str) -> impl Iterator<Item = Marked<'_>> {
    core::iter::from_fn(move || {
        let (before, rest) = split_at(text, b'[')?;
        let (words, rest) = split_at(rest, b']')?;
        let (name, after) = split_at(rest.strip_prefix('(')?, b')')?;
        text = after;
        Some(Marked { before, words, name, after })
    })
}

#[inline(never)]
pub(super) fn split_at(text: &str, mark: u8) -> Option<(&str, &str)> {
    // On a chip, the library's search takes longer to start than an example does to read.
    if !crate::kernel::CHIP {
        return text.split_once(char::from(mark));
    }
    let mut bytes = text.as_bytes();
    while *bytes.split_off_first()? != mark {}
    let end = text.len() - bytes.len();
    Some((text.get(..end - 1)?, text.get(end..)?))
}

/// An example as it would be said. [`Error::MarkedTooLong`] if it has markup and is over the limit.
pub fn unmarked<'t>(text: &'t str, buffer: &'t mut Unmarked) -> Result<&'t str, Error> {
    let mut rest = text;
    buffer.clear();
    let mut push = |part| buffer.push_str(part).or(Err(Error::MarkedTooLong));
    for value in marked(text) {
        push(value.before)?;
        push(value.words)?;
        rest = value.after;
    }
    if rest.len() == text.len() {
        return Ok(text);
    }
    push(rest)?;
    Ok(buffer)
}

/// The letters and symbols of a request or an example, which are all that tell it from another. An
/// emoji is the same in any colour.
pub fn signs(text: &str) -> impl Iterator<Item = char> {
    let mut rest = text.chars();
    core::iter::from_fn(move || {
        loop {
            match rest.next()? {
                '\0'..='"' | '\'' | ','..='.' | ':' | ';' | '?' | '[' => {}
                '\u{A0}' | '\u{2010}'..='\u{2026}' | '\u{FE0F}' | '🏻'..='🏿' => {}
                ']' if rest.as_str().starts_with('(') => _ = rest.find(|&sign| sign == ')'),
                sign => return Some(case::lower(sign)),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_found_and_removed() {
        let text = "set the [den](room:lounge) to [21](number) now";
        assert!(marked(text).map(|value| value.name).eq(["room:lounge", "number"]));
        assert!(signs(text).eq(signs("Set the den to 21, now!")));
        let buffer = &mut Unmarked::new();
        assert_eq!(unmarked(text, buffer), Ok("set the den to 21 now"));
        assert_eq!(unmarked("a [b] (c", buffer), Ok("a [b] (c"));
        let long = std::format!("[a](b){}", "c".repeat(limits::MARKED_BYTES));
        assert_eq!(unmarked(&long, buffer), Err(Error::MarkedTooLong));
    }
}
