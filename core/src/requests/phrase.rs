//! A request or an example, with the class of each word.

use core::ops::Range;

use bytemuck::{CheckedBitPattern, NoUninit};

use super::grammar::Class::{self, *};
use super::grammar::{EMPTY, class_of, extended, key, stem_hash};
use super::numbers::{Digits, may_be_number, read_number};
use crate::network::take;
use crate::text::{Mark, Spelling, case, fold};
use crate::{Casing, Error, Space, Token};

/// How a word ends.
#[derive(Clone, Copy, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub(super) enum Ending {
    Plain,
    S,
    Ed,
    Ing,
    /// With "'s", which may be a verb.
    Possessive,
    /// With a contracted verb, such as "'ll".
    Verb,
}

/// What is known of one token.
#[derive(Clone, Copy, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Word {
    /// Words with one key are forms of one word, or are the same number.
    pub key: u32,
    /// A bit for each slot that it may be a value of, or a part of one.
    pub slots: u32,
    pub class: Class,
    pub ending: Ending,
    /// The low byte of its first letter, in lower case.
    pub initial: u8,
    /// Whether it goes on from the word before: in a contraction, a number or a value.
    pub is_joined: bool,
    /// Whether it is "on", "off" or the like, which is no verb.
    pub is_particle: bool,
    /// Whether it is the verb of a command.
    pub is_verb: bool,
    /// Whether it is the word that a negation falls on.
    pub is_negated: bool,
    /// Whether it names what is not meant, as after "instead of".
    pub is_rejected: bool,
}

impl Word {
    pub const FLOATS: usize = size_of::<Self>() / size_of::<f32>();

    #[inline(never)]
    pub fn is(&self, spelling: &[u8]) -> bool {
        self.key == key(spelling)
    }
}

pub(super) struct Phrase<'p> {
    pub space: &'p Space<'p>,
    pub text: &'p str,
    pub tokens: &'p mut [Token],
    /// One for each token.
    pub words: &'p mut [Word],
}

impl<'p> Phrase<'p> {
    /// Classes the `tokens` of `text`, in memory from the front of `scratch`.
    pub fn read<'s: 'p>(
        space: &'p Space<'p>,
        text: &'p str,
        tokens: &'p mut [Token],
        scratch: &mut &'s mut [f32],
    ) -> Result<Self, Error> {
        let memory = take(scratch, tokens.len() * Word::FLOATS)?;
        memory.fill(0.0);
        let words = bytemuck::checked::try_cast_slice_mut(memory).or(Err(Error::Scratch))?;
        let mut phrase = Self { space, text, tokens, words };
        phrase.class_words();
        phrase.find_numbers();
        Ok(phrase)
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The class at a place, which past either end is that of a word that says nothing.
    #[inline(never)]
    pub fn class(&self, place: usize) -> Class {
        self.words.get(place).map_or(Filler, |word| word.class)
    }

    #[inline(never)]
    fn is_at(&self, place: usize, spelling: &[u8]) -> bool {
        self.words.get(place).is_some_and(|word| word.is(spelling))
    }

    /// The punctuation before a word.
    #[inline(never)]
    pub fn mark_before(&self, place: usize) -> Mark {
        self.tokens.get(place.wrapping_sub(1)).map_or(Mark::None, |token| token.marks().after())
    }

    /// The bytes of the text that some words take.
    #[inline(never)]
    pub fn span(&self, places: Range<usize>) -> Range<usize> {
        let span = |place: usize| self.tokens.get(place).map_or(0..0, Token::span);
        span(places.start).start..span(places.end.wrapping_sub(1)).end
    }

    /// A word as it was typed or, if it was taught, as it was meant.
    #[inline(never)]
    pub fn spelling(&self, place: usize) -> &'p str {
        let Some(token) = self.tokens.get(place) else { return "" };
        let typed = self.text.get(token.span()).unwrap_or_default();
        token.row().filter(|_| token.is_taught()).map_or(typed, |row| self.space.word(row))
    }

    /// The number that starts at a place, and where it ends.
    pub fn number(&self, place: usize) -> Option<(Digits, usize)> {
        let start = self.span(place..place + 1).start;
        let before = self.text.get(..start).unwrap_or_default();
        let word = |offset| match offset > 0 && self.mark_before(place + offset) > Mark::Hyphen {
            true => "",
            false => self.spelling(place + offset),
        };
        let number = read_number(before, self.text.get(start..)?, &word)?;
        let within = self.tokens.iter().skip(place);
        let within = within.take_while(|token| token.span().start < start + number.bytes).count();
        Some((number.digits, place + number.words.max(within)))
    }

    fn class_words(&mut self) {
        let buffer = &mut Spelling::new();
        let mut previous = (0, 0);
        for place in 0..self.len() {
            let spelled = self.spelling(place);
            let initial = spelled.chars().next().map_or(0, |letter| case::lower(letter) as u8);
            self.words[place].initial = initial;
            if self.mark_before(place) == Mark::Apostrophe && spelled.len() <= 2 {
                self.words[place].class = Filler;
                self.words[place].is_joined = true;
                continue;
            }

            let whole = fold(self.whole_word(place), Casing::Lower, buffer).unwrap_or_default();
            let whole = whole.as_bytes();
            let word = &mut self.words[place];
            classify(whole, word);

            let (last_place, last_hash) = previous;
            previous = (place, extended(extended(EMPTY, whole), b"_"));
            let pair = class_of(extended(last_hash, whole));
            if let Some(class) = pair.filter(|_| self.mark_before(place) < Mark::Other) {
                self.words[last_place].class = class;
                self.words[place].class = class;
            }
            self.mend_speech(place);
        }
    }

    /// A word with the rest of its contraction, or with the signs of a name such as "C#".
    fn whole_word(&self, place: usize) -> &'p str {
        let token = &self.tokens[place];
        let mut span = token.span();
        if token.is_taught() {
            return self.spelling(place);
        }
        if token.marks().after() == Mark::Apostrophe && self.spelling(place + 1).len() <= 2 {
            span.end = self.span(place..place + 2).end;
        }
        while matches!(self.text.as_bytes().get(span.end), Some(b'#' | b'+')) {
            span.end += 1;
        }
        self.text.get(span).unwrap_or_default()
    }

    /// Mends what would be badly misread, such as "turn of", "un lock" and "go on and".
    fn mend_speech(&mut self, place: usize) {
        let Some(before) = place.checked_sub(1).map(|last| self.words[last]) else { return };
        let is_last = place + 1 == self.len();
        let word = self.words[place];
        if word.class == Preposition
            && word.is(b"of")
            && (is_last || matches!(before.class, Light | Close | It))
        {
            classify(b"off", &mut self.words[place]);
            self.respell(place, "off");
        } else if word.initial == b'l'
            && word.is(b"like")
            && self.is_at(place.wrapping_sub(2), b"would")
        {
            // "Would you like" offers, and does not ask for.
            self.words[place - 1].class = Ask;
        } else if word.class == And && place == 2 && before.class == On && self.is_at(0, b"go") {
            self.words[..place].iter_mut().for_each(|word| word.class = Filler);
        } else if matches!(before.initial, b'u' | b'd') && (before.is(b"un") || before.is(b"dis")) {
            let before = self.spelling(place - 1);
            let mut whole = Spelling::new();
            let _ = whole.push_str(before).and(whole.push_str(self.spelling(place)));
            whole.make_ascii_lowercase();
            classify(whole.as_bytes(), &mut self.words[place]);
            self.words[place - 1].class = Filler;
            self.tokens[place - 1].hide();
            self.respell(place, &whole);
        }
    }

    fn respell(&mut self, place: usize, spelling: &str) {
        let meant = self.space.find(spelling).map_or(Token::UNKNOWN, Token::known);
        self.tokens[place] = self.tokens[place].taught_as(meant);
    }

    /// As in "this one", "the last one" and "a ten second timer".
    fn counts_nothing(&self, place: usize) -> bool {
        let word = &self.words[place];
        let Some(before) = self.words.get(place.wrapping_sub(1)) else { return false };
        match word.initial {
            b'o' if word.is(b"one") => {
                matches!(before.class, It | Next | Previous | No | Wh)
                    || (before.class == Article || before.is(b"last"))
                        && self.class(place + 1) != Content
            }
            b's' if word.is(b"second") => before.class == Number || before.is(b"a"),
            _ => false,
        }
    }

    fn find_numbers(&mut self) {
        let mut place = 0;
        while place < self.len() {
            let is_number = self.words[place].class == Content
                && may_be_number(self.spelling(place))
                && !self.counts_nothing(place);
            let number = is_number.then(|| self.number(place));
            let Some((digits, end)) = number.flatten() else {
                place += 1;
                continue;
            };
            for (offset, word) in self.words.iter_mut().take(end).skip(place).enumerate() {
                word.key = extended(EMPTY, digits.as_bytes());
                word.class = Number;
                word.is_joined = offset > 0;
            }
            place = end;
        }
    }
}

/// Fills in what `word`'s lower-case spelling says of it.
#[inline(never)]
fn classify(whole: &[u8], word: &mut Word) {
    let (head, contraction) = match whole {
        [.., b'n', b'\'', b't'] => (whole, Some(Ending::Plain)),
        [head @ .., b'\'', b's'] => (head, Some(Ending::Possessive)),
        [head @ .., b'\'', _] | [head @ .., b'\'', _, _] => (head, Some(Ending::Verb)),
        _ => (whole, None),
    };
    word.key = key(head);
    word.ending = contraction.unwrap_or(match whole {
        [.., b'e', b'e', b'd'] | [.., b's', b's'] => Ending::Plain,
        [_, _, _, .., b'e', b'd'] => Ending::Ed,
        [_, _, _, .., b'i', b'n', b'g'] => Ending::Ing,
        [_, _, _, .., b's'] => Ending::S,
        _ => Ending::Plain,
    });

    let listed = class_of(extended(EMPTY, if whole == b"let's" { whole } else { head }));
    word.is_particle = listed.is_some_and(Class::is_open) && head.len() <= 4;
    let otherwise = if contraction == Some(Ending::Plain) { Isnt } else { Content };
    word.class = listed.or(class_of(stem_hash(word.key))).unwrap_or(otherwise);
}
