//! What a label's examples have in common with a clause, word by word.

use bytemuck::Zeroable;

use super::clauses::Parse;
use super::focus::{COMPARED, Focus, is_action};
use super::grammar::{AXES, Class};
use super::markup::{Unmarked, marked, unmarked};
use super::phrase::{Phrase, Word};
use super::things::{NUMBER, Slots, Thing};
use crate::labels::holds_word;
use crate::network::input::centred_direction;
use crate::network::take;
use crate::{Error, Example, NoLexicon, Token, Tokens};

/// The words of an example that are read.
pub(super) const EXAMPLE_WORDS: usize = 24;

/// Words that are less similar than this, where synonyms have one, are unrelated.
const UNRELATED: f32 = 0.2;

/// The most that another word explains one.
const SYNONYM: f32 = 0.85;

/// Which of each pair of opposites some words ask for, from -1 to 1. The last is their overall sign.
pub(super) type Poles = [f32; AXES + 1];

pub(super) fn poles(words: &mut dyn Iterator<Item = &Word>) -> Poles {
    let mut poles = [0.0; AXES + 1];
    for word in words {
        let Some((axis, sign)) = word.class.pole() else { continue };
        // In "run it off" and "shut it off", the particle decides.
        for pole in [axis, AXES] {
            if poles[pole] == 0.0 || word.is_particle && (pole == axis || axis == 0) {
                poles[pole] = sign.into();
            }
        }
    }
    poles
}

#[derive(Zeroable)]
pub(super) struct Tally {
    pub examples: f32,
    /// From 0 to 1: how well a word of an example explains each of the clause's.
    pub explained: [f32; COMPARED],
    /// A bit for each word that an example has itself, and not as a value.
    pub plain: u16,
    /// A bit for each word that an example reverses, as "lock" does "unlock", and "on" does "off".
    opposed: u16,
    /// The slots that the examples fill.
    pub slots: u32,
    /// The examples that have a named value, and those that have a number.
    pub with_value: f32,
    pub with_number: f32,
    last_number: u32,
    /// Whether an example has the clause's mood.
    pub has_mood: bool,
    pub has_condition: bool,
    /// Whether an example has just the clause's open words.
    pub has_same_words: bool,
    pub poles: Poles,
    /// The largest share of an example's open words that the clause has.
    pub best_example: f32,
    /// The sum over the examples of how well the clause has any of their objects.
    pub subject: f32,
    /// The examples' objects.
    pub objects: f32,
    /// A bit for the key of each of those, which tells how many differ.
    pub seen: [u32; 8],
}

impl Tally {
    /// Whether the examples reverse one of the clause's words, and none has it.
    pub fn opposes(&self, index: usize) -> bool {
        self.opposed >> index & 1 != 0 && self.explained.get(index) < Some(&1.0)
    }

    #[inline(never)]
    pub fn add(
        &mut self,
        focus: &Focus<'_>,
        slots: &Slots<'_>,
        example: &Example<'_>,
        mut scratch: &mut [f32],
    ) -> Result<(), Error> {
        self.examples += 1.0;
        if example.text.is_empty() {
            self.add_record(focus, example.record);
            return Ok(());
        }

        let space = focus.scope.phrase.space;
        let direction = take(&mut scratch, space.dimensions())?;
        let buffer = &mut Unmarked::new();
        let text = unmarked(example.text, buffer)?;
        let tokens = &mut heapless::Vec::<Token, EXAMPLE_WORDS>::new();
        let words = &mut Tokens::new(space, &NoLexicon, "", text);
        while words.next().is_some_and(|token| tokens.push(token).is_ok()) {}
        let phrase = &mut Phrase::read(space, text, tokens, &mut scratch)?;
        let filled = mark_values(phrase, slots, example.text);
        let parse = Parse::of(phrase);

        let mood = focus.scope.clause.mood;
        let is_in_mood = parse.active().any(|clause| clause.mood == mood);
        self.has_mood |= is_in_mood;
        self.has_condition |= parse.condition.is_some();
        self.slots |= filled;
        self.with_value += f32::from(filled > NUMBER);
        let own = poles(&mut phrase.words.iter().filter(|word| !word.is_negated));
        self.poles.iter_mut().zip(own).for_each(|(sum, pole)| *sum += pole);
        self.has_same_words |= self.compare(focus, phrase, direction) && is_in_mood;
        Ok(())
    }

    /// Says whether the example has just the clause's open words.
    fn compare(&mut self, focus: &Focus<'_>, phrase: &Phrase<'_>, direction: &mut [f32]) -> bool {
        let mut count = 0;
        let mut covered = 0.0;
        let mut keys = 0u32;
        let mut object_cover = None;
        let mut has_number = false;
        for (word, token) in phrase.words.iter().zip(&*phrase.tokens) {
            if !word.class.is_open() || word.class == Class::Number && word.is_joined {
                continue;
            }
            let row = token.row().filter(|_| !matches!(word.class, Class::Number | Class::Light));
            row.inspect(|&row| centred_direction(phrase.space, row, direction));

            let mut cover = 0.0f32;
            for index in 0..focus.places.len() {
                let said = focus.word(index);
                let is_reversal = said.key ^ word.key == 1 && is_action(said);
                let is_opposite = said.class.is_polar() && said.class == word.class.opposite();
                let is_on_or_off = said.is_particle && matches!(said.class, Class::On | Class::Off);
                let opposes = is_reversal || is_opposite && is_on_or_off && word.is_particle;
                self.opposed |= u16::from(opposes) << index;
                let is_negated = said.is_negated && index < focus.own;
                let likeness = if is_negated != word.is_negated || is_reversal || is_opposite {
                    0.0
                } else if said.key == word.key {
                    1.0
                } else if said.class == Class::Number || row.is_none() {
                    0.5 * f32::from(said.class == Class::Number && word.class == Class::Number)
                } else if is_action(said) != is_action(word) {
                    // "Phone" is near "unlock", but is not what the example unlocks.
                    0.0
                } else {
                    let similarity = focus.similarity(index, direction);
                    SYNONYM * ((similarity - UNRELATED) / (1.0 - UNRELATED)).min(1.0)
                };
                self.explained[index] = self.explained[index].max(likeness);
                self.plain |= u16::from(likeness == 1.0 && word.slots == 0) << index;
                if index < focus.own || focus.scope.refers_back {
                    let is_number = said.class == Class::Number && word.slots == NUMBER;
                    let is_value = said.slots & word.slots != 0 || is_number;
                    cover = cover.max(if is_value { 1.0 } else { likeness });
                }
            }

            count += 1;
            covered += cover;
            keys = keys.wrapping_add(word.key);
            if word.class == Class::Number {
                has_number = true;
                // Examples that show two numbers take any.
                if self.last_number != 0 && self.last_number != word.key {
                    self.slots |= NUMBER;
                }
                self.last_number = word.key;
            } else if !is_action(word) {
                object_cover = Some(cover.max(object_cover.unwrap_or(0.0)));
                self.objects += 1.0;
                let key = if word.slots == 0 { word.key >> 8 } else { word.slots.ilog2() };
                self.seen[key as usize / 32 % 8] |= 1 << (key % 32);
            }
        }

        let said =
            (0..focus.own).fold(0u32, |keys, index| keys.wrapping_add(focus.word(index).key));
        self.best_example = self.best_example.max(covered / count.max(1) as f32);
        self.subject += object_cover.unwrap_or(covered / count.max(1) as f32);
        self.with_number += f32::from(has_number);
        count > 1 && count == focus.own && said == keys && covered >= count as f32
    }

    /// An example that was stored without its text still has the hashes of its words.
    fn add_record(&mut self, focus: &Focus<'_>, record: &[u8]) {
        let scope = focus.scope;
        let is_held = |place| holds_word(record, scope.phrase.spelling(place));
        let mut held = 0.0;
        for (index, &place) in focus.places.iter().enumerate() {
            if is_held(place) && !focus.word(index).is_negated {
                self.explained[index] = 1.0;
                held += 1.0 / focus.places.len() as f32;
            }
        }
        self.has_mood |= is_held(scope.clause.start);
        self.best_example = self.best_example.max(held);
        self.subject += held;
    }
}

/// Gives the words of each marked value their slot's bit, and returns all the bits.
fn mark_values(phrase: &mut Phrase<'_>, slots: &Slots<'_>, text: &str) -> u32 {
    let mut filled = 0;
    let mut end = 0;
    for value in marked(text) {
        let thing = Thing::new(value.name, value.words);
        let bit = if thing.is_number() { NUMBER } else { slots.bit(thing.slot) };
        let start = end + value.before.len();
        end = start + value.words.len();
        filled |= bit;
        for (word, token) in phrase.words.iter_mut().zip(&*phrase.tokens) {
            if (start..end).contains(&token.span().start) {
                word.slots = bit;
                word.is_joined |= token.span().start > start;
            }
        }
    }
    filled
}
