//! An example, parsed for comparing with a request word by word.

use super::clauses::{Parse, form};
use super::grammar::{AXES, Class};
use super::markup::{Unmarked, marked, unmarked};
use super::phrase::{Phrase, Word};
use super::things::{Thing, Things};
use crate::{NoLexicon, Space, Token, Tokens};

/// The words of an example that are read.
pub(super) const EXAMPLE_WORDS: usize = 24;

/// The open words of an example or a clause that are compared.
pub(super) const TERMS: usize = 12;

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

/// An open word of an example.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub word: Word,
    /// Its row, if its vector says anything.
    pub row: Option<u32>,
}

/// What matching needs of an example's text.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub(super) terms: heapless::Vec<Term, TERMS>,
    /// Its moods, and its bits of [`form`].
    pub(super) forms: u16,
    /// The slots that it fills.
    pub(super) slots: u32,
}

impl Outline {
    /// It is empty for an example that is over a limit, which no store takes.
    #[inline(never)]
    pub(super) fn of(
        space: &Space<'_>,
        things: &Things<'_>,
        example: &str,
        mut scratch: &mut [f32],
    ) -> Self {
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
            let bit = things.bit(&Thing::new(value.name, value.words));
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
            let _ = outline.terms.push(Term { word, row });
            if matches!(word.class, Class::Off | Class::Next) {
                outline.forms |= form::STOPPING;
            }
        }
        outline
    }
}
