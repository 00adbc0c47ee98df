//! Fills the slots of a command.

use core::ops::Range;

use super::answer::{Finding, Report};
use super::focus::{COMPARED, Focus, Role};
use super::grammar::{Class, EMPTY, extended, key};
use super::markup::marked;
use super::phrase::Ending;
use super::things::{NUMBER, Slots, Thing, next_wording};
use crate::labels::is_synonym;
use crate::network::input::centred_direction;
use crate::text::{Spelling, fold, words};
use crate::{Casing, Lexicon};

/// The most slots of one command.
const MOST_SLOTS: usize = 8;

/// The values that are offered for a word that must be asked about.
const LIKELIEST: usize = 3;

/// A word that is this similar to a value is of its kind.
const AKIN: f32 = 0.7;

/// The confidence at which a learned word stands for a value.
const CONFIDENT: f32 = 0.75;

/// The fit of a place whose neighbours are both those of a marked value.
const SAME_PLACE: u8 = 3;

/// Fills the slots of one label.
pub(super) struct Filler<'f> {
    pub lexicon: &'f dyn Lexicon,
    pub slots: &'f Slots<'f>,
    pub focus: &'f Focus<'f>,
    pub label: u16,
    /// The label's slots.
    pub takes: u32,
    /// A bit for each of the focus's words that its examples have, but not as a value.
    pub plain: u16,
}

/// A value, by the place of its best wording among all things.
#[derive(Clone, Copy, Default)]
struct Ranked {
    similarity: f32,
    value: u32,
    thing: usize,
}

impl Filler<'_> {
    /// Whether a known word stands where a value belongs, and is none.
    pub fn has_near_miss(&self, scratch: &mut [f32]) -> bool {
        let indices = 0..self.focus.places.len();
        let filled = indices.fold(NUMBER, |filled, index| filled | self.focus.word(index).slots);
        self.fill_by_meaning(self.takes & !filled, scratch, &mut |_| ())
    }

    /// Reports each slot.
    #[inline(never)]
    pub fn fill(&self, scratch: &mut [f32], report: Report<'_>) {
        let scope = self.focus.scope;
        let mut open = self.takes;
        let mut count = 0;
        for role in [Role::Own, Role::Context] {
            let wanted = if role == Role::Own || scope.refers_back { open } else { open & !NUMBER };
            let mut place = 0;
            while place < scope.phrase.len() && count < MOST_SLOTS {
                let found =
                    (scope.role(place) == role).then(|| self.fill_at(place, wanted, report));
                let (bit, end) = found.flatten().unwrap_or((0, place + 1));
                open &= !bit;
                count += usize::from(bit != 0);
                place = end;
            }
        }
        self.fill_by_meaning(open & !NUMBER, scratch, report);
    }

    /// Reports the value that starts at `place`, and returns its slot's bit and where it ends.
    fn fill_at(&self, place: usize, open: u32, report: Report<'_>) -> Option<(u32, usize)> {
        let phrase = self.focus.scope.phrase;
        let word = &phrase.words[place];
        let mut longest = (0, place);
        let mut chosen = 0;
        if word.slots & open != 0 && !word.is_verb {
            let mut number = 0;
            self.slots.each_thing(&mut |thing| {
                let bit = self.slots.bit(thing.slot) & open;
                let found = next_wording(phrase, place, thing.wording).filter(|_| bit != 0);
                if let Some(found) = found.filter(|it| it.start == place && it.end > longest.1) {
                    (longest, chosen) = ((bit, found.end), number);
                }
                number += 1;
            });
        }
        if longest.0 != 0 {
            self.with_thing(chosen, &mut |thing| {
                let span = phrase.span(place..longest.1);
                report(Finding::Slot { slot: thing.slot, value: Some(thing.value), span });
            });
            return Some(longest);
        }

        let is_number = word.class == Class::Number && !word.is_joined && open & NUMBER != 0;
        let (digits, end) = is_number.then(|| phrase.number(place))??;
        let slot = &mut Spelling::new();
        self.slot_around(place..end, NUMBER, slot)?;
        report(Finding::Slot { slot, value: Some(&digits), span: phrase.span(place..end) });
        Some((NUMBER, end))
    }

    /// Whether one of the focus's words is an object that is neither a value nor in an example.
    #[inline(never)]
    fn is_left(&self, index: usize) -> bool {
        let word = self.focus.word(index);
        word.class == Class::Content
            && !word.is_verb
            && word.ending != Ending::Ed
            && word.slots & self.takes == 0
            && self.plain >> index & 1 == 0
    }

    /// Takes the first words that are left over for a value of one of the `open` slots: the one that
    /// they are a synonym of, or else one to ask about. Says whether they are a near miss.
    fn fill_by_meaning(&self, open: u32, scratch: &mut [f32], report: Report<'_>) -> bool {
        let focus = self.focus;
        let phrase = focus.scope.phrase;
        let direction = scratch.get_mut(..phrase.space.dimensions()).unwrap_or_default();
        let mut start = 0;
        while open != 0 && start < focus.own {
            let follows =
                |index: usize| index == start || focus.places[index - 1] + 1 == focus.places[index];
            let length = (start..focus.own)
                .take_while(|&index| self.is_left(index) && follows(index))
                .count();
            let run = start..start + length;
            start += length.max(1);
            if run.is_empty() {
                continue;
            }

            let places = focus.places[run.start]..focus.places[run.end - 1] + 1;
            let tokens = &phrase.tokens[places.clone()];
            let is_new = tokens.iter().any(|token| token.row().is_none());
            let is_doubtful = tokens.iter().filter_map(|token| token.learned()).any(|index| {
                self.lexicon.confidence(index).is_none_or(|confidence| confidence < CONFIDENT)
            });
            let span = phrase.span(places.clone());
            let [best, second, ..] = self.rank(run.clone(), open, direction);
            let is_synonym =
                !is_doubtful && second.value != 0 && is_synonym(best.similarity, second.similarity);

            let slot = &mut Spelling::new();
            let mut bit = 0;
            if is_synonym || best.similarity >= AKIN && !is_doubtful {
                self.with_thing(best.thing, &mut |thing| {
                    bit = self.slots.bit(thing.slot);
                    let value = is_synonym.then_some(thing.value);
                    report(Finding::Slot { slot: thing.slot, value, span: span.clone() });
                });
            } else if let Some((fit, found)) = self.slot_around(places, open, slot)
                && (is_new || fit == SAME_PLACE)
            {
                bit = found;
                report(Finding::Slot { slot, value: None, span });
            } else {
                continue;
            }
            if !is_synonym {
                for likely in self.rank(run, bit, direction).iter().filter(|it| it.value != 0) {
                    self.with_thing(likely.thing, &mut |thing| {
                        report(Finding::Likely(thing.value))
                    });
                }
            }
            return !is_synonym && !is_new;
        }
        false
    }

    /// The values of the `open` slots whose wordings are most like a run of the focus's words.
    fn rank(&self, run: Range<usize>, open: u32, direction: &mut [f32]) -> [Ranked; LIKELIEST] {
        let mut ranked = [Ranked { similarity: -1.0, ..Ranked::default() }; LIKELIEST];
        let mut number = 0;
        self.slots.each_thing(&mut |thing| {
            number += 1;
            if self.slots.bit(thing.slot) & open == 0 {
                return;
            }
            let similarity = self.similarity(run.clone(), thing.wording, direction);
            let value = extended(EMPTY, thing.value.as_bytes()) | 1;
            let mut entry = Ranked { similarity, value, thing: number - 1 };
            for held in &mut ranked {
                let is_same_value = held.value == value;
                if entry.similarity > held.similarity {
                    core::mem::swap(&mut entry, held);
                }
                if is_same_value {
                    break;
                }
            }
        });
        ranked
    }

    /// That of the least similar pair, if each word of the run and of the wording finds its best.
    /// So "dining room" is as like "living room" as "dining" is like "living".
    fn similarity(&self, run: Range<usize>, wording: &str, direction: &mut [f32]) -> f32 {
        let focus = self.focus;
        let space = focus.scope.phrase.space;
        let mut of_said = [0.0f32; COMPARED];
        let mut least = f32::MAX;
        let buffer = &mut Spelling::new();
        for word in words(wording) {
            let word = fold(word, Casing::Lower, buffer).unwrap_or_default();
            direction.fill(0.0);
            space.find(word).inspect(|&row| centred_direction(space, row, direction));
            let mut best = 0.0f32;
            for (index, of_said) in of_said.iter_mut().enumerate().take(focus.own) {
                let is_same = focus.word(index).key == key(word.as_bytes());
                let similarity = match is_same {
                    true => 2.0,
                    false if run.contains(&index) => focus.similarity(index, direction),
                    false => 0.0,
                };
                best = best.max(similarity);
                *of_said = of_said.max(similarity);
            }
            least = least.min(best);
        }
        of_said[run].iter().fold(least, |least, &own| least.min(own))
    }

    /// Names the one of the `open` slots that the label's examples mark between words most like
    /// those around `places`, and returns how like, and its bit.
    fn slot_around(
        &self,
        places: Range<usize>,
        open: u32,
        slot: &mut Spelling,
    ) -> Option<(u8, u32)> {
        let phrase = self.focus.scope.phrase;
        let before = phrase.spelling(places.start.wrapping_sub(1));
        let after = phrase.spelling(places.end);
        let mut best = None;
        self.slots.store.examples(true, &mut |example| {
            for value in marked(if example.label == self.label { example.text } else { "" }) {
                let thing = Thing::new(value.name, value.words);
                let bit = if thing.is_number() { NUMBER } else { self.slots.bit(thing.slot) };
                let is_same = |said: &str, word: Option<&str>| {
                    u8::from(said.eq_ignore_ascii_case(word.unwrap_or_default()))
                };
                let fit = is_same(before, words(value.before).last())
                    + 2 * is_same(after, words(value.after).next());
                if bit & open != 0 && best.is_none_or(|(most, _)| fit > most) {
                    best = Some((fit, bit));
                    slot.clear();
                    let _ = slot.push_str(thing.slot);
                }
            }
        });
        best
    }

    #[inline(never)]
    fn with_thing(&self, mut number: usize, take: &mut dyn FnMut(&Thing<'_>)) {
        self.slots.each_thing(&mut |thing| {
            if number == 0 {
                take(thing);
            }
            number = number.wrapping_sub(1);
        });
    }
}
