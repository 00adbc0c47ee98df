//! An inflection of a word is that word: "zorps" of a learned "zorp", "kettles" of a known "kettle".

use crate::text::inflection::{bases, inflections, share_base};
use crate::text::{Spelling, fold, words};
use crate::{Casing, Guess, Lexicon, SentenceHash, Space, Token};

/// Whether `written`, in any case, is a form of `word`, which is in lower case.
pub fn is_form(written: &str, word: &str) -> bool {
    fold(written, Casing::Lower, &mut Spelling::new())
        .is_some_and(|folded| share_base(word, folded))
}

/// Makes a slot of each token of `text` that `is_form` accepts.
///
/// One that the space knows, as "news" is to "new", becomes one only if there is no other slot.
pub fn mark_slots(tokens: &mut [Token], text: &str, is_form: &dyn Fn(&str) -> bool) {
    for known in [false, true] {
        for token in tokens.iter_mut().filter(|token| token.row().is_some() == known) {
            if text.get(token.span()).is_some_and(is_form) {
                *token = token.into_slot();
            }
        }
        if tokens.iter().any(Token::is_slot) {
            break;
        }
    }
}

/// [`mark_slots`] for the forms of one word.
#[inline(never)]
pub fn mark_slots_of(word: &str, text: &str, tokens: &mut [Token]) {
    let buffer = &mut Spelling::new();
    let lowered = fold(word, Casing::Lower, buffer).unwrap_or(word);
    mark_slots(tokens, text, &|written| is_form(written, lowered));
}

/// The hash of a sentence about `word`, whichever of its forms that is or the sentence has.
///
/// `room` is overwritten. Unless it is as long as `text`, the forms may be told apart.
#[inline(never)]
pub fn sentence_hash(word: &str, text: &str, room: &mut [u8]) -> SentenceHash {
    SentenceHash::of(word, with_other_forms_blank(word, text, room).unwrap_or(text))
}

fn with_other_forms_blank<'r>(word: &str, text: &str, room: &'r mut [u8]) -> Option<&'r str> {
    let buffer = &mut Spelling::new();
    let lowered = fold(word, Casing::Lower, buffer)?;
    let mut length = 0;
    let mut write = |piece: &str| {
        room.get_mut(length..length + piece.len())?.copy_from_slice(piece.as_bytes());
        length += piece.len();
        Some(())
    };

    let mut done = 0;
    for written in words(text) {
        if !written.eq_ignore_ascii_case(word) && is_form(written, lowered) {
            let start = written.as_ptr().addr() - text.as_ptr().addr();
            write(text.get(done..start)?)?;
            write("___")?;
            done = start + written.len();
        }
    }
    write(text.get(done..)?)?;
    str::from_utf8(room.get(..length)?).ok()
}

/// The bases and inflections of `word`. An inflection that the space knows is a word of its own.
pub fn relatives<'a>(space: &'a Space<'_>, word: &'a str) -> impl Iterator<Item = Spelling> {
    let is_new = |word: &str| space.find(word).is_none();
    let bases = bases(word).filter(move |_| is_new(word));
    bases.chain(inflections(word).filter(move |inflection| is_new(inflection)))
}

/// The entry of `lexicon` that is a base or an inflection of `word`.
#[inline(never)]
pub fn learned_relative(space: &Space<'_>, lexicon: &dyn Lexicon, word: &str) -> Option<u32> {
    relatives(space, word).find_map(|relative| lexicon.find(&relative))
}

/// The known word that a word which the space lacks is an inflection of.
#[derive(Clone, Copy, Debug)]
pub struct KnownBase {
    /// The base's row, whose vector the inflection takes.
    pub row: u32,
    /// The chance that the word is a form of it, and no name such as "Woking".
    pub chance: f32,
}

impl KnownBase {
    /// The commonest base of `word` among the rows that `allow` accepts.
    #[inline(never)]
    pub fn of(space: &Space<'_>, word: &str, allow: &dyn Fn(u32) -> bool) -> Option<Self> {
        if space.find(word).is_some() {
            return None;
        }
        let row =
            bases(word).filter_map(|base| space.find(&base)).filter(|&row| allow(row)).min()?;
        // Among Wikipedia's rarer words, about so many lie near their apparent base.
        let chance = match space.word(row).len() {
            ..=3 => 0.65,
            4 => 0.75,
            _ => 0.9,
        };
        Some(Self { row, chance })
    }

    /// Puts the base before the `found` guesses that `room` starts with, and returns them all.
    pub fn lead<'g>(&self, room: &'g mut [Guess], found: usize) -> &'g [Guess] {
        let mut first = Guess { row: self.row, probability: self.chance };
        let mut others = 0;
        for index in 0..found.min(room.len()) {
            let Guess { row, probability } = room[index];
            let probability = probability * (1.0 - self.chance);
            if row == self.row {
                first.probability += probability;
            } else {
                room[others] = Guess { row, probability };
                others += 1;
            }
        }

        let count = room.len().min(others + 1);
        for guess in &mut room[..count] {
            core::mem::swap(guess, &mut first);
        }
        &room[..count]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_forms_are_blanked() {
        let room = &mut [0; 28];
        let blanked = with_other_forms_blank("zorp", "Zorps, a Zorp, zorper zorped", room);
        assert_eq!(blanked, Some("___, a Zorp, zorper ___"));
    }

    #[test]
    fn the_base_leads_once_and_the_probabilities_still_add_up() {
        let guess = |row, probability| Guess { row, probability };
        let room = &mut [guess(1, 0.5), guess(2, 0.5), guess(9, 9.0)];
        let base = |row| KnownBase { row, chance: 0.5 };
        assert_eq!(base(2).lead(&mut room.clone(), 2), [guess(2, 0.75), guess(1, 0.25)]);
        assert_eq!(base(3).lead(room, 2), [guess(3, 0.5), guess(1, 0.25), guess(2, 0.25)]);
        assert_eq!(base(3).lead(&mut [], 0), []);
    }
}
