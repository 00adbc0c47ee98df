//! A request or an example, with the class of each word.

use core::ops::Range;

use bytemuck::{CheckedBitPattern, NoUninit};

use super::grammar::Class::{self, *};
use super::grammar::{EMPTY, extended, key, look_up};
use super::numbers::{Digits, read_number};
use crate::network::take;
use crate::text::{Mark, Spelling, case, fold};
use crate::{Casing, Error, Space, Token};

/// Whether a [`Word`] is a form of one of these.
macro_rules! is {
    ($word:expr, $($spelling:literal)|+) => {
        ($($word.key == const { super::grammar::key($spelling.as_bytes()) })||+)
    };
}
pub(super) use is;

/// How a word ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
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
#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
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

    /// Whether it is compared with others: it is open, and not the rest of a number.
    pub fn is_term(&self) -> bool {
        self.class.is_open() && !(self.class == Number && self.is_joined)
    }

    /// Whether it says what is to be done, rather than to what.
    pub fn is_action(&self) -> bool {
        self.is_verb || self.class.is_polar() || self.class == Light
    }

    /// Fills in what its lower-case spelling says of it.
    #[inline(never)]
    fn classify(&mut self, whole: &[u8]) {
        let (head, contraction) = match whole {
            [.., b'n', b'\'', b't'] | b"let's" => (whole, Some(Ending::Plain)),
            [head @ .., b'\'', b's'] => (head, Some(Ending::Possessive)),
            [head @ .., b'\'', _] | [head @ .., b'\'', _, _] => (head, Some(Ending::Verb)),
            _ => (whole, None),
        };
        self.key = key(head);
        self.ending = contraction.unwrap_or(match whole {
            [.., b'e', b'e', b'd'] | [.., b's', b's'] => Ending::Plain,
            [_, _, _, .., b'e', b'd'] => Ending::Ed,
            [_, _, _, .., b'i', b'n', b'g'] => Ending::Ing,
            [_, _, _, .., b's'] => Ending::S,
            _ => Ending::Plain,
        });

        let spelled = look_up(extended(EMPTY, head));
        self.class = match spelled.or_else(|| look_up(self.key)) {
            Some((class, _)) => class,
            None if contraction == Some(Ending::Plain) => Isnt,
            None if self.initial.is_ascii_digit() => Number,
            None => Content,
        };
        self.is_particle = spelled.is_some() && self.is_action() && head.len() <= 4;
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
        (0..phrase.len()).for_each(|place| phrase.find_number(place));
        Ok(phrase)
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The class at a place, which past either end is that of a word that says nothing.
    pub fn class(&self, place: usize) -> Class {
        self.words.get(place).map_or(Filler, |word| word.class)
    }

    /// The punctuation before a word. A number's sign or point is none.
    #[inline(never)]
    pub fn mark_before(&self, place: usize) -> Mark {
        let Some(last) = self.tokens.get(place.wrapping_sub(1)) else { return Mark::None };
        match self.text.as_bytes().get(last.span().end..) {
            Some([b' ', b'-' | b'.', b'0'..=b'9', ..]) => Mark::None,
            _ => last.marks().after(),
        }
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

    /// The number that starts at a word, and the byte at which it ends.
    pub fn number(&self, place: usize) -> Option<(Digits, usize)> {
        read_number(self.text, self.tokens[place].span().start)
    }

    fn class_words(&mut self) {
        let buffer = &mut Spelling::new();
        let mut last_place = 0;
        let mut last_hash = 0;
        for place in 0..self.len() {
            let spelled = self.spelling(place);
            let mark = self.mark_before(place);
            let whole = fold(self.whole_word(place), Casing::Lower, buffer).unwrap_or_default();
            let word = &mut self.words[place];
            word.initial = spelled.chars().next().map_or(0, |letter| case::lower(letter) as u8);
            if mark == Mark::Apostrophe && spelled.len() <= 2 {
                word.class = Filler;
                word.is_joined = true;
                continue;
            }

            word.classify(whole.as_bytes());
            if let Some((class, _)) = look_up(extended(last_hash, whole.as_bytes()))
                && mark < Mark::Other
            {
                self.words[last_place].class = class;
                self.words[place].class = class;
            }
            last_place = place;
            last_hash = extended(extended(EMPTY, whole.as_bytes()), b"_");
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

    /// Mends "turn of" and "un lock", which would be taken for their opposites.
    fn mend_speech(&mut self, place: usize) {
        let Some(&before) = self.words.get(place.wrapping_sub(1)) else { return };
        let meant = &mut heapless::String::<32>::new();
        let is_last = place + 1 == self.len();
        if is!(self.words[place], "of") && (is_last || matches!(before.class, Light | Close | It)) {
            let _ = meant.push_str("off");
        } else if is!(before, "un" | "dis") {
            let _ = [place - 1, place].map(|part| meant.push_str(self.spelling(part)));
            meant.make_ascii_lowercase();
            self.words[place - 1].class = Filler;
            self.tokens[place - 1].hide();
        } else {
            return;
        }
        self.words[place].classify(meant.as_bytes());
        let token = self.space.find(meant).map_or(Token::UNKNOWN, Token::known);
        self.tokens[place] = self.tokens[place].taught_as(token);
    }

    /// Joins the words of any number that starts at `place`.
    fn find_number(&mut self, place: usize) {
        let word = self.words[place];
        if word.class != Number || word.is_joined {
            return;
        }
        // "First, stop it", "this one", "the last one" and "a ten second timer" count nothing.
        let last = self.words[place.saturating_sub(1)];
        let is_aside = is!(word, "first") && last.class != Article;
        let is_pronoun = matches!(last.class, It | Next | Previous | No | Wh)
            || (last.class == Article || is!(last, "last")) && self.class(place + 1) != Content;
        let is_unit = place > 0 && (last.class == Number || is!(last, "a"));
        let is_noun = is!(word, "one") && is_pronoun || is!(word, "second") && is_unit;
        let Some((digits, end)) = self.number(place).filter(|_| !is_aside && !is_noun) else {
            self.words[place].class = if is_aside { Filler } else { Content };
            return;
        };
        let within = self.tokens[place..].iter().take_while(|token| token.span().start < end);
        for (offset, word) in self.words[place..].iter_mut().take(within.count()).enumerate() {
            word.key = extended(EMPTY, digits.as_bytes());
            word.class = Number;
            word.is_joined = offset > 0;
        }
    }
}
