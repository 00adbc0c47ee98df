//! One clause of a request, with what it takes from the others.

use core::ops::Range;

use super::clauses::{Clause, Parse};
use super::grammar::Class;
use super::outline::TERMS;
use super::phrase::{Phrase, Word};
use crate::kernel::dot;

/// How a word of the request bears on a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Own,
    /// It is in another clause, and may be what "it" stands for.
    Context,
    None,
}

pub(super) struct Focus<'f> {
    pub phrase: &'f Phrase<'f>,
    pub parse: &'f Parse,
    pub clause: &'f Clause,
    /// The clause whose verb it shares, as "the fan" does in "turn on the lamp and the fan".
    shared: Range<usize>,
    /// Whether it has a pronoun, or no object at all.
    pub refers_back: bool,
    /// The places of the words that are compared, its own first.
    pub places: heapless::Vec<usize, TERMS>,
    /// How many of those are its own.
    pub own: usize,
    /// Its own open words that there was no room for.
    pub overflow: usize,
    /// The direction of each, at a length that gives two synonyms a product of one.
    pub vectors: &'f [f32],
}

impl<'f> Focus<'f> {
    /// It has no vectors yet.
    #[inline(never)]
    pub fn new(phrase: &'f Phrase<'f>, parse: &'f Parse, clause: &'f Clause) -> Self {
        let earlier = parse.active().filter(|other| other.places.end <= clause.places.start);
        let verbal = earlier.filter(|other| clause.is_fragment && !other.is_fragment).last();
        let is_object = |word: &Word| word.class == Class::Content && !word.is_verb;
        let is_pronoun =
            |at| phrase.class(at) == Class::It && phrase.class(at + 1) != Class::Content;
        let mut focus = Self {
            phrase,
            parse,
            clause,
            shared: verbal.map_or(0..0, |other| other.places.clone()),
            refers_back: clause.places.clone().any(is_pronoun)
                || !phrase.words[clause.places.clone()].iter().any(is_object),
            places: heapless::Vec::new(),
            own: 0,
            overflow: 0,
            vectors: &[],
        };
        for role in [Role::Own, Role::Context] {
            for (place, word) in phrase.words.iter().enumerate() {
                if word.is_term() && focus.role(place) == role {
                    let fits = focus.places.push(place).is_ok();
                    focus.own += usize::from(role == Role::Own && fits);
                    focus.overflow += usize::from(role == Role::Own && !fits);
                }
            }
        }
        focus
    }

    #[inline(never)]
    pub fn role(&self, place: usize) -> Role {
        let word = &self.phrase.words[place];
        let is_asked_apart = || self.parse.active().any(|other| other.places.contains(&place));
        if word.is_rejected {
            Role::None
        } else if self.clause.places.contains(&place)
            || self.shared.contains(&place) && word.is_action()
        {
            Role::Own
        } else if word.class.is_open()
            && !word.is_action()
            && (self.refers_back || !is_asked_apart())
        {
            Role::Context
        } else {
            Role::None
        }
    }

    pub fn word(&self, index: usize) -> &'f Word {
        &self.phrase.words[self.places[index]]
    }

    /// Whether one of its own words is a form of `word`.
    pub fn has(&self, word: &Word) -> bool {
        (0..self.own).any(|index| self.word(index).key == word.key)
    }

    /// The cosine of a word and a direction, where that of two synonyms is one.
    pub fn similarity(&self, index: usize, direction: &[f32]) -> f32 {
        dot(self.vectors.get(index * direction.len()..).unwrap_or_default(), direction)
    }
}
