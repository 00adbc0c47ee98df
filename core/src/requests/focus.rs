//! One clause of a request, made ready to be compared with examples.

use core::ops::Range;

use super::clauses::{Clause, Parse};
use super::grammar::Class;
use super::phrase::{Phrase, Word};
use crate::kernel::dot;
use crate::network::input::meant_direction;
use crate::network::take;
use crate::{Error, Lexicon};

/// The words of a clause and its context that are compared. Any more are left over.
pub(super) const COMPARED: usize = 12;

/// How a word of the request bears on a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Own,
    /// It is in another clause, and may be what "it" stands for.
    Context,
    None,
}

/// A clause, and what it takes from the others.
pub(super) struct Scope<'f> {
    pub phrase: &'f Phrase<'f>,
    pub parse: &'f Parse,
    pub clause: &'f Clause,
    /// The clause whose verb it shares, as "the fan" does in "turn on the lamp and the fan".
    shared: Range<usize>,
    /// Whether it has a pronoun, or no object at all.
    pub refers_back: bool,
}

pub(super) fn is_action(word: &Word) -> bool {
    word.is_verb || word.class.is_polar() || word.class == Class::Light
}

impl<'f> Scope<'f> {
    #[inline(never)]
    pub fn new(phrase: &'f Phrase<'f>, parse: &'f Parse, clause: &'f Clause) -> Self {
        let mut earlier = parse.active().filter(|other| other.end <= clause.start);
        let verbal = earlier.by_ref().filter(|other| !other.is_fragment).last();
        let shared = verbal.filter(|_| clause.is_fragment).map_or(0..0, Clause::places);

        let mut has_object = false;
        let mut has_pronoun = false;
        for place in clause.places() {
            let word = &phrase.words[place];
            has_object |= word.class == Class::Content && !word.is_verb;
            has_pronoun |= word.class == Class::It && phrase.class(place + 1) != Class::Content;
        }
        Self { phrase, parse, clause, shared, refers_back: has_pronoun || !has_object }
    }

    #[inline(never)]
    pub fn role(&self, place: usize) -> Role {
        let word = &self.phrase.words[place];
        let is_asked_apart = || self.parse.active().any(|other| other.places().contains(&place));
        if word.is_rejected {
            Role::None
        } else if self.clause.places().contains(&place)
            || self.shared.contains(&place) && is_action(word)
        {
            Role::Own
        } else if word.class.is_open()
            && !is_action(word)
            && (self.refers_back || !is_asked_apart())
        {
            Role::Context
        } else {
            Role::None
        }
    }
}

/// A scope's open words, its own first, with their vectors.
pub(super) struct Focus<'f> {
    pub scope: &'f Scope<'f>,
    pub places: heapless::Vec<usize, COMPARED>,
    /// How many of those are its own.
    pub own: usize,
    /// Its own open words that there was no room for.
    pub overflow: usize,
    vectors: &'f [f32],
    synonym_cosine: f32,
}

impl<'f> Focus<'f> {
    pub fn new<'s: 'f>(
        scope: &'f Scope<'f>,
        lexicon: &dyn Lexicon,
        synonym_cosine: f32,
        scratch: &mut &'s mut [f32],
    ) -> Result<Self, Error> {
        let phrase = scope.phrase;
        let places = heapless::Vec::new();
        let mut focus = Self { scope, places, own: 0, overflow: 0, vectors: &[], synonym_cosine };
        for role in [Role::Own, Role::Context] {
            for (place, word) in phrase.words.iter().enumerate() {
                let goes_on = word.class == Class::Number && word.is_joined;
                if word.class.is_open() && !goes_on && scope.role(place) == role {
                    let fits = focus.places.push(place).is_ok();
                    focus.own += usize::from(role == Role::Own && fits);
                    focus.overflow += usize::from(role == Role::Own && !fits);
                }
            }
        }

        let dimensions = phrase.space.dimensions();
        let vectors = take(scratch, focus.places.len() * dimensions)?;
        for (vector, &place) in vectors.chunks_mut(dimensions).zip(&focus.places) {
            meant_direction(phrase.space, lexicon, &phrase.tokens[place], vector);
        }
        focus.vectors = vectors;
        Ok(focus)
    }

    pub fn word(&self, index: usize) -> &'f Word {
        &self.scope.phrase.words[self.places[index]]
    }

    /// The cosine of a word and a direction, where that of two synonyms is one.
    #[inline(never)]
    pub fn similarity(&self, index: usize, direction: &[f32]) -> f32 {
        let own = self.vectors.get(index * direction.len()..).unwrap_or_default();
        dot(own, direction) / self.synonym_cosine
    }
}
