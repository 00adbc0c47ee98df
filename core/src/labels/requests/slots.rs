//! Fills the slots of a command.

use core::ops::Range;

use super::answer::{Finding, Report};
use super::focus::{Focus, Role};
use super::grammar::{Class, EMPTY, extended, key};
use super::markup::marked;
use super::numbers::read_number;
use super::outline::TERMS;
use super::phrase::Ending;
use super::tally::Tally;
use super::things::{NUMBER, Thing, Things};
use crate::labels::synonyms::is_synonym;
use crate::network::input::centred_direction;
use crate::text::{Spelling, fold, words};
use crate::{Casing, Lexicon};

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

/// Fills the slots of one label from one clause.
pub(super) struct Filler<'f> {
    pub lexicon: &'f dyn Lexicon,
    pub things: &'f Things<'f>,
    pub focus: &'f Focus<'f>,
    pub label: u16,
    /// The label's slots.
    pub takes: u32,
}

impl Filler<'_> {
    /// Reports each slot.
    #[inline(never)]
    pub fn fill(&self, unlisted: Option<&Unlisted>, report: Report<'_>) {
        let mut open = self.takes;
        for role in [Role::Own, Role::Context] {
            let wanted =
                if role == Role::Own || self.focus.refers_back { open } else { open & !NUMBER };
            let mut place = 0;
            while place < self.focus.phrase.len() {
                let found =
                    (self.focus.role(place) == role).then(|| self.fill_at(place, wanted, report));
                let (bit, end) = found.flatten().unwrap_or((0, place + 1));
                open &= !bit;
                place = end;
            }
        }

        let Some(Unlisted { span, likeliest, is_synonym, .. }) = unlisted else { return };
        self.things.with(likeliest[0].thing, &mut |Thing { slot, value, .. }| {
            report(Finding::Slot { slot, value: is_synonym.then_some(value), span: span.clone() });
        });
        for likely in likeliest.iter().filter(|_| !is_synonym) {
            self.things.with(likely.thing, &mut |thing| report(Finding::Likely(thing.value)));
        }
    }

    /// Reports the value that starts at `place`, and returns its slot's bit and where it ends.
    fn fill_at(&self, place: usize, open: u32, report: Report<'_>) -> Option<(u32, usize)> {
        let phrase = self.focus.phrase;
        let word = &phrase.words[place];
        let mut longest = None;
        let mut end = place;
        if word.slots & open != 0 && !word.is_verb {
            self.things.each(&mut |number, thing| {
                if let Some(own_end) = thing.end_in(phrase, place).filter(|&own| own > end)
                    && self.things.bit(thing) & open != 0
                {
                    longest = Some((number, self.things.bit(thing)));
                    end = own_end;
                }
            });
        }
        if let Some((number, bit)) = longest {
            self.things.with(number, &mut |Thing { slot, value, .. }| {
                report(Finding::Slot { slot, value: Some(value), span: phrase.span(place..end) });
            });
            return Some((bit, end));
        }

        let is_number = word.class == Class::Number && !word.is_joined && open & NUMBER != 0;
        let (digits, _) =
            is_number.then(|| read_number(phrase.text, phrase.tokens[place].span().start))??;
        let rest =
            phrase.words[place + 1..].iter().take_while(|it| it.is_joined && it.key == word.key);
        let end = place + 1 + rest.count();
        let slot = &mut Spelling::new();
        self.slot_around(place..end, NUMBER, slot)?;
        report(Finding::Slot { slot, value: Some(&digits), span: phrase.span(place..end) });
        Some((NUMBER, end))
    }

    /// The first words that are left over, and may be the value of a slot that has none.
    #[inline(never)]
    pub fn unlisted(&self, tally: &Tally, direction: &mut [f32]) -> Option<Unlisted> {
        let focus = self.focus;
        let filled =
            (0..focus.places.len()).fold(NUMBER, |all, index| all | focus.word(index).slots);
        let open = self.takes & !filled;
        let is_left = |index: usize| {
            let word = focus.word(index);
            word.class == Class::Content
                && !word.is_verb
                && word.ending != Ending::Ed
                && word.slots & self.takes == 0
                && tally.plain >> index & 1 == 0
        };

        let mut start = 0;
        while open != 0 && start < focus.own {
            let goes_on = |&index: &usize| {
                is_left(index) && focus.places[index] == focus.places[start] + index - start
            };
            let run = start..start + (start..focus.own).take_while(goes_on).count();
            start = run.end.max(start + 1);
            if !run.is_empty()
                && let found @ Some(_) = self.judge(run, open, direction)
            {
                return found;
            }
        }
        None
    }

    /// What a run of the focus's words is to the `open` slots, if anything.
    fn judge(&self, run: Range<usize>, open: u32, direction: &mut [f32]) -> Option<Unlisted> {
        let places = self.focus.places[run.start]..self.focus.places[run.end - 1] + 1;
        let tokens = &self.focus.phrase.tokens[places.clone()];
        let is_new = tokens.iter().any(|token| token.row().is_none());
        let mut learned = tokens.iter().filter_map(|token| token.learned());
        let is_sure = learned.all(|index| self.lexicon.confidence(index) >= Some(CONFIDENT));

        let mut likeliest = self.rank(run.clone(), open, direction);
        let [best, second, ..] = likeliest;
        let is_synonym =
            is_sure && second.thing != 0 && is_synonym(best.similarity, second.similarity);
        let mut bit = 0;
        if is_sure && best.similarity >= AKIN {
            self.things.with(best.thing, &mut |thing| bit = self.things.bit(thing));
        } else {
            let around = self.slot_around(places.clone(), open, &mut Spelling::new());
            (_, bit) = around.filter(|&(fit, _)| is_new || fit == SAME_PLACE)?;
        }
        if bit != open && !is_synonym {
            likeliest = self.rank(run, bit, direction);
        }
        let span = self.focus.phrase.span(places);
        Some(Unlisted { span, likeliest, is_synonym, is_near_miss: !is_synonym && !is_new })
    }

    /// The values of the `open` slots whose wordings are most like a run of the focus's words.
    fn rank(&self, run: Range<usize>, open: u32, direction: &mut [f32]) -> [Ranked; LIKELIEST] {
        let mut ranked = [Ranked { similarity: -1.0, ..Ranked::default() }; LIKELIEST];
        self.things.each(&mut |number, thing| {
            if self.things.bit(thing) & open == 0 {
                return;
            }
            let similarity = self.similarity(run.clone(), thing.wording, direction);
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
    fn similarity(&self, run: Range<usize>, wording: &str, direction: &mut [f32]) -> f32 {
        let focus = self.focus;
        let space = focus.phrase.space;
        let mut of_said = [0.0f32; TERMS];
        let mut least = f32::MAX;
        let buffer = &mut Spelling::new();
        for word in words(wording) {
            let word = fold(word, Casing::Lower, buffer).unwrap_or_default();
            let key = key(word.as_bytes());
            let row = space.find(word).inspect(|&row| centred_direction(space, row, direction));
            let mut best = 0.0f32;
            for (index, of_said) in of_said.iter_mut().enumerate().take(focus.own) {
                let similarity = match focus.word(index).key == key {
                    true => 2.0,
                    false if row.is_some() && run.contains(&index) => {
                        focus.similarity(index, direction)
                    }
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
        let is_at = |place, word: Option<&str>| {
            u8::from(
                self.focus.phrase.spelling(place).eq_ignore_ascii_case(word.unwrap_or_default()),
            )
        };
        let mut best = None;
        self.things.store.examples(true, &mut |example| {
            for value in marked(if example.label == self.label { example.text } else { "" }) {
                let thing = Thing::new(value.name, value.words);
                let bit = self.things.bit(&thing);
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
