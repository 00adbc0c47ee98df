//! The values of slots, and their wordings in a request. They are listed as things, or marked in an
//! example as Rasa does: `[words](slot)` or `[words](slot:value)`.

use core::str::Chars;

use super::grammar::{EMPTY, extended};
use super::numbers::read_number;
use super::phrase::Phrase;
use crate::text::{case, is_word_char};
use crate::{Error, LabelStore, limits};

/// The bit of every slot whose values are numbers.
pub(super) const NUMBER: u32 = 1;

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
fn split_at(text: &str, mark: u8) -> Option<(&str, &str)> {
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

/// A value of a slot, and one way to say it.
pub(super) struct Thing<'t> {
    pub slot: &'t str,
    pub value: &'t str,
    pub wording: &'t str,
    /// Whether it is no named value, and its slot takes any number.
    pub is_number: bool,
}

impl<'t> Thing<'t> {
    /// `name` is `slot:value`, or a slot whose value is the wording.
    #[inline(never)]
    pub fn new(name: &'t str, wording: &'t str) -> Self {
        if let Some((slot, value)) = split_at(name, b':') {
            return Self { slot, value, wording, is_number: slot == "number" };
        }
        let number = || read_number(wording, usize::from(wording.starts_with('-')));
        let is_number = name == "number" || number().is_some_and(|(_, end)| end == wording.len());
        Self { slot: name, value: wording, wording, is_number }
    }

    /// Where it ends, if the words from `start` spell it, whatever their case, spaces and plural.
    pub fn end_in(&self, phrase: &Phrase<'_>, start: usize) -> Option<usize> {
        let wanted = &mut self.wording.chars();
        let is_ending = |rest: &str| matches!(rest, "" | "s" | "es" | "'s" | "’s");
        for place in start..phrase.len() {
            let said = &mut phrase.spelling(place).chars();
            while !wanted.as_str().is_empty() && !said.as_str().is_empty() {
                if next_letter(said) != next_letter(wanted) {
                    return None;
                }
            }
            if wanted.as_str().is_empty() {
                return is_ending(said.as_str()).then_some(place + 1);
            }
            if is_ending(wanted.as_str()) || next_letter(&mut wanted.clone()).is_none() {
                return Some(place + 1);
            }
        }
        None
    }
}

#[inline(never)]
fn next_letter(text: &mut Chars<'_>) -> Option<char> {
    text.find(|&letter| is_word_char(letter)).map(case::lower)
}

/// The slots of a store, and the things that are their values.
pub(super) struct Things<'s> {
    store: &'s dyn LabelStore,
    /// Each slot has a bit, in the order in which they were met. Those past the thirtieth share one.
    hashes: heapless::Vec<u32, 30>,
    /// Whether the values that the examples mark add anything to the listed things.
    needs_marked: bool,
}

impl<'s> Things<'s> {
    /// Notes on each word of `phrase` the slots that it may be a value of.
    pub fn find(store: &'s dyn LabelStore, phrase: &mut Phrase<'_>) -> Self {
        let mut things = Self { store, hashes: heapless::Vec::new(), needs_marked: false };
        store.things(&mut |name, wording| _ = things.note(&Thing::new(name, wording), phrase));
        each_marked(store, &mut |thing| things.needs_marked |= things.note(thing, phrase));
        things
    }

    /// Says whether the thing had anything to add.
    #[inline(never)]
    fn note(&mut self, thing: &Thing<'_>, phrase: &mut Phrase<'_>) -> bool {
        let hash = extended(EMPTY, thing.slot.as_bytes());
        let mut is_new = !self.hashes.contains(&hash);
        if is_new {
            let _ = self.hashes.push(hash);
        }
        let initial = next_letter(&mut thing.wording.chars()).unwrap_or_default() as u8;
        for start in 0..phrase.len() {
            if phrase.words[start].initial == initial
                && let Some(end) = thing.end_in(phrase, start)
            {
                let bit = self.bit(thing);
                for (offset, word) in phrase.words[start..end].iter_mut().enumerate() {
                    is_new |= word.slots & bit == 0 || offset > 0 && !word.is_joined;
                    word.slots |= bit;
                    word.is_joined |= offset > 0;
                }
            }
        }
        is_new
    }

    /// The bit of a thing's slot.
    #[inline(never)]
    pub fn bit(&self, thing: &Thing<'_>) -> u32 {
        let hash = extended(EMPTY, thing.slot.as_bytes());
        let place = self.hashes.iter().position(|&known| known == hash);
        if thing.is_number { NUMBER } else { 2 << place.unwrap_or(self.hashes.len()) }
    }

    /// Passes `visit` the listed things and then any marked ones that are needed, each with its number.
    #[inline(never)]
    pub fn each(&self, visit: &mut dyn FnMut(u32, &Thing<'_>)) {
        let mut count = 0;
        let visit = &mut |thing: &Thing<'_>| {
            count += 1;
            visit(count, thing);
        };
        self.store.things(&mut |name, wording| visit(&Thing::new(name, wording)));
        if self.needs_marked {
            each_marked(self.store, visit);
        }
    }

    /// Passes `take` the thing that has this number. None has zero.
    pub fn with(&self, wanted: u32, take: &mut dyn FnMut(&Thing<'_>)) {
        self.each(&mut |number, thing| _ = (number == wanted).then(|| take(thing)));
    }
}

#[inline(never)]
fn each_marked(store: &dyn LabelStore, visit: &mut dyn FnMut(&Thing<'_>)) {
    store.examples(true, &mut |example| {
        let things = marked(example.text).map(|value| Thing::new(value.name, value.words));
        things.filter(|thing| !thing.is_number).for_each(|thing| visit(&thing));
    });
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
