//! Compares a label's examples with a clause, word by word.

use bytemuck::Zeroable;

use super::clauses::{Parse, form};
use super::focus::{Focus, Request};
use super::grammar::{AXES, Class};
use super::phrase::{Phrase, Word};
use super::things::{NUMBER, Thing, Unmarked, marked, unmarked};
use crate::labels::record::Head;
use crate::labels::scorer::NEAREST_OF_A_LABEL;
use crate::labels::wording;
use crate::network::input::centred_direction;
use crate::{NoLexicon, Token, Tokens};

/// The words of an example that are read.
pub(super) const EXAMPLE_WORDS: usize = 24;

/// The open words of an example or a clause that are compared.
pub(super) const TERMS: usize = 12;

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

/// What matching needs of an example's text.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Its open words, each with its row if its vector says anything.
    terms: heapless::Vec<(Word, Option<u32>), TERMS>,
    /// Its moods, and its bits of [`form`].
    forms: u16,
    /// The slots that it fills.
    slots: u32,
}

impl Outline {
    /// It is empty for an example that is over a limit, which no store takes.
    #[inline(never)]
    pub(super) fn of(example: &str, request: &Request<'_>, mut scratch: &mut [f32]) -> Self {
        let space = request.phrase.space;
        let mut outline = Self::default();
        let buffer = &mut Unmarked::new();
        let text = unmarked(example, buffer).unwrap_or_default();
        let tokens = &mut heapless::Vec::<Token, EXAMPLE_WORDS>::new();
        let words = &mut Tokens::new(space, &NoLexicon, "", text);
        while words.next().is_some_and(|token| tokens.push(token).is_ok()) {}
        let Ok(phrase) = &mut Phrase::read(space, text, tokens, &mut scratch) else {
            return outline;
        };

        let mut end = 0;
        for value in marked(example) {
            let bit = request.things.bit(&Thing::new(value.name, value.words));
            let start = end + value.before.len();
            end = start + value.words.len();
            outline.slots |= bit;
            for (word, token) in phrase.words.iter_mut().zip(&*phrase.tokens) {
                if (start..end).contains(&token.span().start) {
                    word.slots = bit;
                    word.is_joined |= token.span().start > start;
                }
            }
        }

        let parse = Parse::of(phrase);
        outline.forms =
            parse.active().fold(parse.limits, |all, one| all | one.forms | one.mood as u16);
        for (&word, token) in phrase.words.iter().zip(&*phrase.tokens).filter(|it| it.0.is_term()) {
            let row = token.row().filter(|_| !matches!(word.class, Class::Number | Class::Light));
            let _ = outline.terms.push((word, row));
            if matches!(word.class, Class::Off | Class::Next) {
                outline.forms |= form::STOPPING;
            }
        }
        outline
    }
}

/// What the nearest examples of one label have in common with a clause.
#[derive(Zeroable)]
pub(super) struct Tally {
    pub label: u16,
    /// Their places in the store, each plus one.
    pub nearest: [u32; NEAREST_OF_A_LABEL],
    pub examples: f32,
    /// From 0 to 1: how well a word of an example explains each of the clause's.
    pub explained: [f32; TERMS],
    /// A bit for each word that an example has itself, and not as a value.
    pub plain: u16,
    /// A bit for each word that an example reverses, as "lock" does "unlock", and "on" does "off".
    opposed: u16,
    /// The moods and forms that the examples show.
    pub forms: u16,
    /// The slots that they fill.
    pub slots: u32,
    /// The key of the last number that they had.
    last_number: u32,
    /// Whether an example has just the clause's open words.
    pub has_same_words: bool,
    pub poles: Poles,
    /// The largest share of an example's open words that the clause has.
    pub best_example: f32,
    /// The sum over the examples of how well the clause has any of their objects.
    pub subject: f32,
    /// The examples' objects.
    objects: f32,
    /// A bit for the key of each of those, which tells how many differ.
    seen: [u32; 8],
}

impl Tally {
    /// Whether the examples reverse one of the clause's words, and none has it.
    pub fn opposes(&self, index: usize) -> bool {
        self.opposed >> index & 1 != 0 && self.explained[index] < 1.0
    }

    /// As in Good and Turing's estimate, about the chance that a next object is a new one.
    pub fn variety(&self) -> f32 {
        let distinct: u32 = self.seen.iter().map(|bits| bits.count_ones()).sum();
        (distinct as f32 + 1.0) / (self.objects + 4.0)
    }

    /// `direction` is room for a vector.
    #[inline(never)]
    pub fn add(&mut self, focus: &Focus<'_>, example: &Outline, direction: &mut [f32]) {
        let mut covered = 0.0;
        let mut best_object = None;
        for (word, row) in &example.terms {
            // A word that was said itself explains no other.
            let row = row.filter(|_| !focus.has(word));
            row.inspect(|&row| centred_direction(focus.phrase.space, row, direction));
            let cover = self.compare(focus, word, row.and(Some(direction)));
            covered += cover;
            if word.class == Class::Number {
                // Examples that show two numbers take any.
                if self.last_number != 0 && self.last_number != word.key {
                    self.slots |= NUMBER;
                }
                self.last_number = word.key;
            } else if !word.is_action() {
                best_object = Some(cover.max(best_object.unwrap_or(0.0)));
                self.objects += 1.0;
                let key = if word.slots == 0 { word.key >> 8 } else { word.slots.ilog2() };
                self.seen[key as usize / 32 % 8] |= 1 << (key % 32);
            }
        }

        let count = example.terms.len();
        let share = covered / count.max(1) as f32;
        self.examples += 1.0;
        self.forms |= example.forms;
        self.slots |= example.slots;
        self.best_example = self.best_example.max(share);
        self.subject += best_object.unwrap_or(share);
        let words = example.terms.iter().map(|(word, _)| word);
        let own = poles(&mut words.clone().filter(|word| !word.is_negated));
        self.poles.iter_mut().zip(own).for_each(|(sum, pole)| *sum += pole);

        self.has_same_words |= count > 1
            && count == focus.own
            && share >= 1.0
            && example.forms & focus.clause.mood as u16 != 0
            && words.clone().all(|word| focus.has(word));
    }

    /// Compares one word of an example with each of the clause's, and says how well the clause has it.
    fn compare(&mut self, focus: &Focus<'_>, word: &Word, direction: Option<&[f32]>) -> f32 {
        let mut cover = 0.0f32;
        for index in 0..focus.places.len() {
            let said = focus.word(index);
            let is_reversal = said.key ^ word.key == 1 && said.is_action();
            let is_opposite = said.class.is_polar() && said.class == word.class.opposite();
            let is_on_or_off = said.is_particle && matches!(said.class, Class::On | Class::Off);
            let opposes = is_reversal || is_opposite && is_on_or_off && word.is_particle;
            self.opposed |= u16::from(opposes) << index;

            let is_negated = said.is_negated && index < focus.own;
            let likeness = if is_negated != word.is_negated || is_reversal || is_opposite {
                0.0
            } else if said.key == word.key {
                1.0
            } else if said.class == Class::Number || direction.is_none() {
                0.5 * f32::from(said.class == Class::Number && word.class == Class::Number)
            } else if said.is_action() != word.is_action() {
                // "Phone" is near "unlock", but is not what the example unlocks.
                0.0
            } else {
                let similarity = focus.similarity(index, direction.unwrap_or_default());
                SYNONYM * ((similarity - UNRELATED) / (1.0 - UNRELATED)).min(1.0)
            };
            self.explained[index] = self.explained[index].max(likeness);
            self.plain |= u16::from(likeness == 1.0 && word.slots == 0) << index;
            if index < focus.own || focus.refers_back {
                let is_number = said.class == Class::Number && word.slots == NUMBER;
                let is_value = said.slots & word.slots != 0 || is_number;
                cover = cover.max(if is_value { 1.0 } else { likeness });
            }
        }
        cover
    }

    /// An example that was stored without its text still has the hashes of its words.
    pub fn add_record(&mut self, focus: &Focus<'_>, record: &[u8]) {
        let is_held =
            |place| wording::holds(&Head::of(record).wording, focus.phrase.spelling(place));
        let mut share = 0.0;
        for (index, &place) in focus.places.iter().enumerate() {
            if is_held(place) && !focus.word(index).is_negated {
                self.explained[index] = 1.0;
                share += 1.0 / focus.places.len() as f32;
            }
        }
        if is_held(focus.clause.places.start) {
            self.forms |= focus.clause.mood as u16 | focus.clause.forms;
        }
        self.examples += 1.0;
        self.best_example = self.best_example.max(share);
        self.subject += share;
    }
}
