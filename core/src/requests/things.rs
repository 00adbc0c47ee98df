//! Finds the wordings of things in a request.

use core::str::Chars;

use super::grammar::{EMPTY, extended};
use super::markup::{marked, slot_and_value};
use super::numbers::read_number;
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
        let number = || read_number("", self.wording.trim_start_matches('-'), &word);
        self.slot == "number"
            || self.value == self.wording
                && number().is_some_and(|number| {
                    number.bytes + 1 >= self.wording.len()
                        || word(number.words).is_empty() && number.bytes == 0
                })
    }
}

/// Passes `visit` the listed things, and then those that the examples mark.
#[inline(never)]
pub(super) fn each_thing(store: &dyn LabelStore, visit: &mut dyn FnMut(&Thing<'_>)) {
    store.things(&mut |name, wording| visit(&Thing::new(name, wording)));
    store.examples(true, &mut |example| {
        let things = marked(example.text).map(|value| Thing::new(value.name, value.words));
        things.filter(|thing| !thing.is_number()).for_each(|thing| visit(&thing));
    });
}

/// Gives each slot a bit, in the order in which they are met. Those past the thirtieth share one.
#[derive(Default)]
pub(super) struct Slots(heapless::Vec<u32, 30>);

impl Slots {
    /// Notes on each word of `phrase` the slots that it may be a value of.
    pub fn find(store: &dyn LabelStore, phrase: &mut Phrase<'_>) -> Self {
        let mut slots = Self::default();
        each_thing(store, &mut |thing| {
            let hash = extended(EMPTY, thing.slot.as_bytes());
            if !slots.0.contains(&hash) {
                let _ = slots.0.push(hash);
            }
            let mut start = 0;
            while let Some(found) = next_wording(phrase, start, thing.wording) {
                start = found.start + 1;
                for place in found {
                    phrase.words[place].slots |= slots.bit(thing.slot);
                    phrase.words[place].is_joined |= place >= start;
                }
            }
        });
        slots
    }

    #[inline(never)]
    pub fn bit(&self, slot: &str) -> u32 {
        let hash = extended(EMPTY, slot.as_bytes());
        2 << self.0.iter().position(|&known| known == hash).unwrap_or(self.0.len())
    }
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
