//! Finds the wordings of things in a request.

use core::str::Chars;

use super::grammar::{EMPTY, extended};
use super::markup::{marked, slot_and_value};
use super::numbers::{may_be_number, read_number};
use super::phrase::Phrase;
use crate::LabelStore;
use crate::text::{case, is_word_char, words};

/// The bit of every slot whose values are numbers.
pub(super) const NUMBER: u32 = 1;

/// A value of a slot, and one way to say it.
pub(super) struct Thing<'t> {
    pub slot: &'t str,
    pub value: &'t str,
    pub wording: &'t str,
}

impl<'t> Thing<'t> {
    pub fn new(name: &'t str, wording: &'t str) -> Self {
        let (slot, value) = slot_and_value(name, wording);
        Self { slot, value, wording }
    }

    /// Whether it is no named value, and its slot takes any number.
    #[inline(never)]
    pub fn is_number(&self) -> bool {
        let word = |place| words(self.wording).nth(place).unwrap_or_default();
        let digits = self.wording.strip_prefix('-').unwrap_or(self.wording);
        self.slot == "number"
            || self.value.as_ptr() == self.wording.as_ptr()
                && may_be_number(digits)
                && read_number("", digits, &word).is_some_and(|number| match number.bytes {
                    0 => word(number.words).is_empty(),
                    bytes => bytes == digits.len(),
                })
    }
}

/// The slots of a store, and the things that are their values.
pub(super) struct Slots<'s> {
    pub store: &'s dyn LabelStore,
    /// Each has a bit, in the order in which they were met. Those past the thirtieth share one.
    hashes: heapless::Vec<u32, 30>,
    /// Whether the values that the examples mark add anything to the listed things.
    needs_marked: bool,
}

impl<'s> Slots<'s> {
    /// Notes on each word of `phrase` the slots that it may be a value of.
    pub fn find(store: &'s dyn LabelStore, phrase: &mut Phrase<'_>) -> Self {
        let mut slots = Self { store, hashes: heapless::Vec::new(), needs_marked: false };
        store.things(&mut |name, wording| _ = slots.note(&Thing::new(name, wording), phrase));
        each_marked(store, &mut |thing| slots.needs_marked |= slots.note(thing, phrase));
        slots
    }

    /// Says whether the thing had anything to add.
    #[inline(never)]
    fn note(&mut self, thing: &Thing<'_>, phrase: &mut Phrase<'_>) -> bool {
        let hash = extended(EMPTY, thing.slot.as_bytes());
        let mut is_new = !self.hashes.contains(&hash);
        if is_new {
            let _ = self.hashes.push(hash);
        }
        let mut start = 0;
        while let Some(found) = next_wording(phrase, start, thing.wording) {
            start = found.start + 1;
            for place in found {
                let word = &mut phrase.words[place];
                let bit = self.bit(thing.slot);
                is_new |= word.slots & bit == 0 || place >= start && !word.is_joined;
                word.slots |= bit;
                word.is_joined |= place >= start;
            }
        }
        is_new
    }

    #[inline(never)]
    pub fn bit(&self, slot: &str) -> u32 {
        let hash = extended(EMPTY, slot.as_bytes());
        2 << self.hashes.iter().position(|&known| known == hash).unwrap_or(self.hashes.len())
    }

    /// Passes `visit` the listed things, and then any marked ones that are needed.
    #[inline(never)]
    pub fn each_thing(&self, visit: &mut dyn FnMut(&Thing<'_>)) {
        self.store.things(&mut |name, wording| visit(&Thing::new(name, wording)));
        if self.needs_marked {
            each_marked(self.store, visit);
        }
    }
}

#[inline(never)]
fn each_marked(store: &dyn LabelStore, visit: &mut dyn FnMut(&Thing<'_>)) {
    store.examples(true, &mut |example| {
        let things = marked(example.text).map(|value| Thing::new(value.name, value.words));
        things.filter(|thing| !thing.is_number()).for_each(|thing| visit(&thing));
    });
}

/// The first words from `start` on that spell `wording`, whatever its case, spaces and plural.
pub(super) fn next_wording(
    phrase: &Phrase<'_>,
    start: usize,
    wording: &str,
) -> Option<core::ops::Range<usize>> {
    let initial = next_letter(&mut wording.chars())? as u8;
    let mut starts = (start..phrase.len()).filter(|&place| phrase.words[place].initial == initial);
    starts.find_map(|start| Some(start..wording_end(phrase, start, wording)?))
}

fn wording_end(phrase: &Phrase<'_>, start: usize, wording: &str) -> Option<usize> {
    let wanted = &mut wording.chars();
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

#[inline(never)]
fn next_letter(text: &mut Chars<'_>) -> Option<char> {
    text.find(|&letter| is_word_char(letter)).map(case::lower)
}
