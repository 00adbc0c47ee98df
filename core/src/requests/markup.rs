//! The values that an example marks, as Rasa does: `[words](slot)` or `[words](slot:value)`.

use crate::kernel::CHIP;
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
        let found = first_marked(text)?;
        text = found.after;
        Some(found)
    })
}

#[inline(never)]
fn first_marked(text: &str) -> Option<Marked<'_>> {
    let (before, rest) = split_at(text, b'[')?;
    let (words, rest) = split_at(rest, b']')?;
    let (name, after) = split_at(rest.strip_prefix('(')?, b')')?;
    Some(Marked { before, words, name, after })
}

/// A thing's slot and its value, which without one of its own is its wording.
pub(super) fn slot_and_value<'t>(name: &'t str, wording: &'t str) -> (&'t str, &'t str) {
    split_at(name, b':').unwrap_or((name, wording))
}

#[inline(never)]
fn split_at(text: &str, mark: u8) -> Option<(&str, &str)> {
    // On a chip, the library's search takes longer to start than an example does to read.
    if !CHIP {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_found_and_removed() {
        let text = "set the [den](room:lounge) to [21](number) now";
        let things = marked(text).map(|value| slot_and_value(value.name, value.words));
        assert!(things.eq([("room", "lounge"), ("number", "21")]));
        let buffer = &mut Unmarked::new();
        assert_eq!(unmarked(text, buffer), Ok("set the den to 21 now"));
        assert_eq!(unmarked("a [b] (c", buffer), Ok("a [b] (c"));
        let long = std::format!("[a](b){}", "c".repeat(limits::MARKED_BYTES));
        assert_eq!(unmarked(&long, buffer), Err(Error::MarkedTooLong));
    }
}
