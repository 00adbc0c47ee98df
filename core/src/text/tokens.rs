//! Finds the slot and the known words of a sentence.

use core::ops::Range;

use super::marks::{Mark, Marks};
use super::spelling::{Spelling, fold, is_word_char, plain, word_length};
use super::{case, classes};
use crate::{Casing, Lexicon, Space, limits};

/// Punctuation that may follow a word without being part of it.
const CLOSERS: &str = ".,;:!?\"')]}…”’»";

const ABSENT: u32 = u32::MAX;

/// One word of a sentence: what it is, and what a learner made of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    row: u32,
    learned: u32,
    start: u32,
    end: u32,
    pub(crate) cwi: f32,
    pub(crate) weight: f32,
    slot: bool,
    taught: bool,
    pub(crate) stop_word: bool,
    marks: Marks,
}

impl Default for Token {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl Token {
    /// A word that neither the space nor the lexicon knows.
    pub const UNKNOWN: Self = Self {
        row: ABSENT,
        learned: ABSENT,
        start: 0,
        end: 0,
        cwi: 0.0,
        weight: 0.0,
        slot: false,
        taught: false,
        stop_word: false,
        marks: Marks::NONE,
    };

    /// The place of the word being learned.
    pub const SLOT: Self = Self { slot: true, ..Self::UNKNOWN };

    /// The space's word at `row`, for callers that tokenise text themselves.
    pub const fn known(row: u32) -> Self {
        Self { row, ..Self::UNKNOWN }
    }

    /// Whether this is the word being learned.
    pub fn is_slot(&self) -> bool {
        self.slot
    }

    /// The space's row of this spelling.
    pub fn row(&self) -> Option<u32> {
        Some(self.row).filter(|&row| row != ABSENT)
    }

    /// The lexicon's entry of this spelling. It takes the place of the space's vector.
    pub fn learned(&self) -> Option<u32> {
        Some(self.learned).filter(|&index| index != ABSENT)
    }

    /// Whether the word has a vector, and so is context.
    pub fn is_known(&self) -> bool {
        self.row != ABSENT || self.learned != ABSENT
    }

    /// The word's bytes in its sentence.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The word's informativeness, once its sentence has a CI.
    pub fn cwi(&self) -> f32 {
        self.cwi
    }

    /// How much the last learner used the word: its weight in a sum, or its learning rate.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Makes the word one that `additive` and `isf` leave out.
    pub fn mark_stop_word(&mut self) {
        self.stop_word = true;
    }

    /// Forgets the space's row, as if the space lacked the word.
    pub fn hide(&mut self) {
        self.row = ABSENT;
    }

    /// The word's capital, and the punctuation on each side of it.
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// The same token, written another way.
    #[must_use]
    pub fn with_marks(self, marks: Marks) -> Self {
        Self { marks, ..self }
    }

    /// The slot in this word's place, with the punctuation around it.
    #[must_use]
    pub fn into_slot(self) -> Self {
        Self { start: self.start, end: self.end, marks: self.marks, ..Self::SLOT }
    }

    /// The word that `meant` is, in this word's place.
    pub(crate) fn standing_for(self, meant: Self) -> Self {
        Self { row: meant.row, learned: meant.learned, ..self }
    }

    /// The same, where `meant` is no form of the word that was typed.
    pub(crate) fn taught_as(self, meant: Self) -> Self {
        Self { taught: true, ..self.standing_for(meant) }
    }

    pub(crate) fn is_taught(&self) -> bool {
        self.taught
    }

    /// This word, grown to end where `last` does.
    pub(crate) fn extended_to(self, last: Self) -> Self {
        let marks = Marks::new(self.marks.before(), last.marks.after(), self.marks.is_capital());
        Self { end: last.end, marks, ..self }
    }

    /// The phrase from this word to `last`, as one token with this row or this entry.
    #[must_use]
    pub fn joined(&self, last: &Self, row: Option<u32>, learned: Option<u32>) -> Self {
        let [row, learned] = [row, learned].map(|index| index.unwrap_or(ABSENT));
        Self { row, learned, ..self.extended_to(*last) }
    }

    /// Points the word at a lexicon's entry, so that a sentence need not be read again.
    pub fn set_learned(&mut self, index: Option<u32>) {
        self.learned = index.unwrap_or(ABSENT);
    }

    /// Records the weight that a learner outside this crate gave the word.
    pub fn set_weight(&mut self, weight: f32) {
        self.weight = weight;
    }
}

/// The tokens of one sentence of raw text.
///
/// Words are runs of letters and digits in any script. One that holds punctuation, such as
/// `don't` or `c++`, stays whole if it is known that way. The word being learned, in any case,
/// and `___` are slots. Accents are taken as they come: a host composes them first.
pub struct Tokens<'a> {
    space: &'a Space<'a>,
    lexicon: &'a dyn Lexicon,
    term: &'a str,
    text: &'a str,
    at: usize,
    /// Whether no token has come since the last white space.
    fresh: bool,
    /// What followed the last token, once there has been one.
    last_mark: Option<Mark>,
}

impl<'a> Tokens<'a> {
    /// Reads `text` as context for `term`, which may be several words, or none.
    pub fn new(
        space: &'a Space<'a>,
        lexicon: &'a dyn Lexicon,
        term: &'a str,
        text: &'a str,
    ) -> Self {
        let term = classes::trim(term);
        Self { space, lexicon, term, text, at: 0, fresh: true, last_mark: None }
    }

    fn look_up(&self, word: &str) -> Token {
        let buffer = &mut Spelling::new();
        for casing in [self.space.casing(), Casing::Lower] {
            let Some(word) = fold(word, casing, buffer) else { break };
            let row = self.space.find(word).unwrap_or(ABSENT);
            let token =
                Token { learned: self.lexicon.find(word).unwrap_or(ABSENT), ..Token::known(row) };
            if token.is_known() || casing == Casing::Lower {
                return token;
            }
        }
        Token::UNKNOWN
    }

    /// The known word with punctuation in it that `rest` starts with, and its length.
    fn punctuated(&self, rest: &str) -> Option<(Token, usize)> {
        let ends =
            rest.char_indices().take(limits::WORD_BYTES).find(|&(_, c)| classes::is_whitespace(c));
        let chunk = rest.get(..ends.map_or(rest.len(), |(end, _)| end))?;
        if chunk.len() > limits::WORD_BYTES {
            return None;
        }
        let bare = classes::trim_end(chunk, |c| CLOSERS.chars().any(|closer| closer == c));
        if word_length(bare) == bare.len() || !bare.contains(is_word_char) {
            return None;
        }
        let abbreviation = chunk.get(..bare.len() + 1).filter(|word| word.ends_with('.'));
        let spellings = abbreviation.into_iter().chain([bare]);
        spellings.map(|word| (self.look_up(word), word.len())).find(|(token, _)| token.is_known())
    }

    /// How the word of `length` bytes that `rest` starts with is written.
    fn marks(&mut self, rest: &str, length: usize) -> Marks {
        let after = Mark::at_start_of(rest.get(length..).unwrap_or_default(), true);
        let last_mark = self.last_mark.replace(after);
        let opens_sentence = last_mark.is_none_or(|mark| mark >= Mark::Stop);
        let capital = !opens_sentence && rest.starts_with(|c| case::lower(c) != c);
        Marks::new(last_mark.unwrap_or_else(|| Mark::at_start_of(self.text, false)), after, capital)
    }

    fn read(&self, rest: &str) -> Option<(Token, usize)> {
        if let Some(length) = slot_length(self.term, rest) {
            return Some((Token::SLOT, length));
        }
        if let Some(found) = self.fresh.then(|| self.punctuated(rest)).flatten() {
            return Some(found);
        }
        let word = rest.get(..word_length(rest)).filter(|word| !word.is_empty())?;
        Some((self.look_up(word), word.len()))
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        loop {
            let rest = self.text.get(self.at..)?;
            let first = rest.chars().next()?;
            if classes::is_whitespace(first) {
                self.fresh = true;
            } else if let Some((token, length)) = self.read(rest) {
                let start = self.at as u32;
                self.at += length;
                self.fresh = false;
                let marks = self.marks(rest, length);
                return Some(Token { start, end: self.at as u32, marks, ..token });
            }
            self.at += first.len_utf8();
        }
    }
}

/// What is left of `text` without its case, its spacing and the spelling of its slot: passes `visit`
/// a code for each character and slot, and a space after each word.
///
/// Lexicons store hashes of these codes, so they must stay the same in every release.
pub(crate) fn outline(term: &str, text: &str, mut visit: impl FnMut(u32)) {
    let term = classes::trim(term);
    let mut slot_end = 0;
    let mut word_end = 0;
    for (at, c) in text.char_indices() {
        if at < slot_end || classes::is_whitespace(c) {
            continue;
        }
        if at >= word_end {
            let rest = text.get(at..).unwrap_or_default();
            if let Some(length) = slot_length(term, rest) {
                slot_end = at + length;
                visit(u32::MAX);
                continue;
            }
            word_end = at + word_length(rest);
        }
        visit(case::folded(plain(c)).into());
        if at + c.len_utf8() == word_end {
            visit(' '.into());
        }
    }
}

/// The bytes of the slot that `text` starts with: `___`, or `term`.
fn slot_length(term: &str, text: &str) -> Option<usize> {
    let blank = text.bytes().take_while(|&byte| byte == b'_').count();
    if blank >= 3 { Some(blank) } else { term_length(term, text) }
}

/// The bytes of `term` at the start of `text`, in any case, with spaces and hyphens alike.
fn term_length(term: &str, text: &str) -> Option<usize> {
    let is_gap = |c: char| classes::is_whitespace(c) || matches!(plain(c), '-' | '_');
    let (mut wanted, mut rest) = (term, text);
    while let Some(expected) = wanted.chars().next() {
        let found = rest.chars().next()?;
        if is_gap(expected) && is_gap(found) && wanted.len() < term.len() {
            wanted = classes::trim_start(wanted, is_gap);
            rest = classes::trim_start(rest, is_gap);
        } else if case::folded(plain(expected)) == case::folded(plain(found)) {
            (wanted, rest) = (wanted.get(expected.len_utf8()..)?, rest.get(found.len_utf8()..)?);
        } else {
            return None;
        }
    }
    let runs_on = term.ends_with(is_word_char) && rest.starts_with(is_word_char);
    (!term.is_empty() && !runs_on).then(|| text.len() - rest.len())
}
