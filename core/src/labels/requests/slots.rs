//! Fills the slots of a command.

use core::ops::Range;

use super::focus::{Focus, Role};
use super::grammar::{Class, EMPTY, extended, key};
use super::phrase::Ending;
use super::tally::{TERMS, Tally};
use super::things::{NUMBER, Thing, marked};
use super::weigh::Verdict;
use super::{Finding, Report};
use crate::Casing;
use crate::labels::pick::is_synonym;
use crate::network::input::centred_direction;
use crate::text::{Spelling, fold, words};

/// The values that are offered for a word that must be asked about.
const LIKELIEST: usize = 3;

/// A word that is this similar to a value is of its kind.
const AKIN: f32 = 0.7;

/// The confidence at which a learned word stands for a value.
const CONFIDENT: f32 = 0.75;

/// The fit of a place whose neighbours are both those of a marked value.
const SAME_PLACE: u8 = 3;

/// A value, by the number of its best wording among all things.
#[derive(Clone, Copy, Default)]
struct Ranked {
    similarity: f32,
    value: u32,
    thing: u32,
}

/// Words that stand where a value belongs, and are no thing's wording.
pub(super) struct Unlisted {
    span: Range<usize>,
    likeliest: [Ranked; LIKELIEST],
    /// Whether they stand for the first of those.
    is_synonym: bool,
    /// Whether they are known to be something else.
    pub is_near_miss: bool,
}

impl Focus<'_> {
    /// Reports each slot of the verdict's label.
    #[inline(never)]
    pub fn fill_slots(&self, verdict: &Verdict, report: Report<'_>) {
        let mut open = verdict.takes;
        for role in [Role::Own, Role::Context] {
            let wanted = if role == Role::Own || self.refers_back { open } else { open & !NUMBER };
            let mut place = 0;
            while place < self.phrase.len() {
                let fill = || self.fill_at(place, verdict.label, wanted, report);
                let found = (self.role(place) == role).then(fill).flatten();
                let (bit, end) = found.unwrap_or((0, place + 1));
                open &= !bit;
                place = end;
            }
        }

        let Some(Unlisted { span, likeliest, is_synonym, .. }) = &verdict.unlisted else { return };
        self.request.things.with(likeliest[0].thing, &mut |Thing { slot, value, .. }| {
            report(Finding::Slot { slot, value: is_synonym.then_some(value), span: span.clone() });
        });
        for likely in likeliest.iter().filter(|_| !is_synonym) {
            self.request.things.with(likely.thing, &mut |it| report(Finding::Likely(it.value)));
        }
    }

    /// Reports the value that starts at `at`, and returns its slot's bit and where it ends.
    fn fill_at(&self, at: usize, label: u16, open: u32, report: Report) -> Option<(u32, usize)> {
        let phrase = self.phrase;
        let things = self.request.things;
        let word = &phrase.words[at];
        let mut longest = None;
        let mut end = at;
        if word.slots & open != 0 && !word.is_verb {
            things.each(&mut |number, thing| {
                if let Some(own_end) = thing.end_in(phrase, at).filter(|&own| own > end)
                    && things.bit(thing) & open != 0
                {
                    longest = Some((number, things.bit(thing)));
                    end = own_end;
                }
            });
        }
        if let Some((number, bit)) = longest {
            things.with(number, &mut |Thing { slot, value, .. }| {
                report(Finding::Slot { slot, value: Some(value), span: phrase.span(at..end) });
            });
            return Some((bit, end));
        }

        let is_number = word.class == Class::Number && !word.is_joined && open & NUMBER != 0;
        let (digits, _) = is_number.then(|| phrase.number(at))??;
        let rest =
            phrase.words[at + 1..].iter().take_while(|it| it.is_joined && it.key == word.key);
        let end = at + 1 + rest.count();
        let slot = &mut Spelling::new();
        self.slot_around(at..end, label, NUMBER, slot)?;
        report(Finding::Slot { slot, value: Some(&digits), span: phrase.span(at..end) });
        Some((NUMBER, end))
    }

    /// The first words that are left over, and may be the value of a slot that has none.
    #[inline(never)]
    pub fn unlisted(&self, tally: &Tally, direction: &mut [f32]) -> Option<Unlisted> {
        let filled = (0..self.places.len()).fold(NUMBER, |all, index| all | self.word(index).slots);
        let open = tally.slots & !filled;
        let mut start = 0;
        while open != 0 && start < self.own {
            let is_left = |&index: &usize| {
                let word = self.word(index);
                word.class == Class::Content
                    && !word.is_verb
                    && word.ending != Ending::Ed
                    && word.slots & tally.slots == 0
                    && tally.plain >> index & 1 == 0
                    && self.places[index] == self.places[start] + index - start
            };
            let run = start..start + (start..self.own).take_while(is_left).count();
            start = run.end.max(start + 1);
            if let found @ Some(_) = self.judge(run, tally.label, open, direction) {
                return found;
            }
        }
        None
    }

    /// What a run of the words is to the `open` slots, if anything. `row` is room for a vector.
    fn judge(&self, run: Range<usize>, label: u16, open: u32, row: &mut [f32]) -> Option<Unlisted> {
        let places = self.places[run.start]..self.places[run.clone()].last()? + 1;
        let tokens = &self.phrase.tokens[places.clone()];
        let is_new = tokens.iter().any(|token| token.row().is_none());
        let mut learned = tokens.iter().filter_map(|token| token.learned());
        let is_sure =
            learned.all(|it| self.request.matcher.lexicon.confidence(it) >= Some(CONFIDENT));

        let mut likeliest = self.rank(run.clone(), open, row);
        let [best, second, ..] = likeliest;
        let is_synonym =
            is_sure && second.thing != 0 && is_synonym(best.similarity, second.similarity);
        let mut bit = 0;
        if is_sure && best.similarity >= AKIN {
            let things = self.request.things;
            things.with(best.thing, &mut |thing| bit = things.bit(thing));
        } else {
            let around = self.slot_around(places.clone(), label, open, &mut Spelling::new());
            (_, bit) = around.filter(|&(fit, _)| is_new || fit == SAME_PLACE)?;
        }
        if bit != open && !is_synonym {
            likeliest = self.rank(run, bit, row);
        }
        let span = self.phrase.span(places);
        Some(Unlisted { span, likeliest, is_synonym, is_near_miss: !is_synonym && !is_new })
    }

    /// The values of the `open` slots whose wordings are most like a run of the words.
    fn rank(&self, run: Range<usize>, open: u32, direction: &mut [f32]) -> [Ranked; LIKELIEST] {
        let mut ranked = [Ranked { similarity: -1.0, ..Ranked::default() }; LIKELIEST];
        self.request.things.each(&mut |number, thing| {
            if self.request.things.bit(thing) & open == 0 {
                return;
            }
            let similarity = self.likeness(run.clone(), thing.wording, direction);
            let value = extended(EMPTY, thing.value.as_bytes());
            let mut entry = Ranked { similarity, value, thing: number };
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
    fn likeness(&self, run: Range<usize>, wording: &str, direction: &mut [f32]) -> f32 {
        let space = self.phrase.space;
        let mut of_said = [0.0f32; TERMS];
        let mut least = f32::MAX;
        let buffer = &mut Spelling::new();
        for word in words(wording) {
            let word = fold(word, Casing::Lower, buffer).unwrap_or_default();
            let key = key(word.as_bytes());
            let row = space.find(word).inspect(|&row| centred_direction(space, row, direction));
            let mut best = 0.0f32;
            for (at, of_said) in of_said.iter_mut().enumerate().take(self.own) {
                let similarity = match self.word(at).key == key {
                    true => 2.0,
                    false if row.is_some() && run.contains(&at) => self.similarity(at, direction),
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
        label: u16,
        open: u32,
        slot: &mut Spelling,
    ) -> Option<(u8, u32)> {
        let is_at = |place, word: Option<&str>| {
            u8::from(self.phrase.spelling(place).eq_ignore_ascii_case(word.unwrap_or_default()))
        };
        let mut best = None;
        self.request.matcher.store.examples(true, &mut |example| {
            for value in marked(if example.label == label { example.text } else { "" }) {
                let thing = Thing::new(value.name, value.words);
                let bit = self.request.things.bit(&thing);
                let fit = is_at(places.start.wrapping_sub(1), words(value.before).last())
                    + 2 * is_at(places.end, words(value.after).next());
                if bit & open != 0 && best.is_none_or(|(most, _)| fit > most) {
                    best = Some((fit, bit));
                    slot.clear();
                    let _ = slot.push_str(thing.slot);
                }
            }
        });
        best
    }
}
