//! An utterance's words as the speaker meant them.

use super::pieces;
use crate::text::inflection::bases;
use crate::text::{Mark, Marks, Spelling, fold, words};
use crate::{Lexicon, Meaning, Space, Token, Tokens};

/// The most words of a term, such as "big light", that is found in a lexicon.
const TERM_WORDS: usize = 4;

/// The tokens of an utterance, read with all that a lexicon knows.
///
/// - A taught word gives the tokens of its meaning, each with the span of the word as it was typed.
/// - A learned word has [`Token::learned`] and no row, even if the space knows its spelling.
/// - A term of several words that the lexicon has is read as one word.
/// - A regular inflection that nobody knows is read as its base.
///
/// This is for acting on what was said. A learner takes [`Tokens`], so that a word's evidence does
/// not depend on what was learned before it.
pub struct MeantTokens<'a> {
    space: &'a Space<'a>,
    lexicon: &'a dyn Lexicon,
    text: &'a str,
    tokens: Tokens<'a>,
    /// The taught word that is being read, its meaning, and how many parts of that have been given.
    taught: Token,
    meaning: Meaning,
    given: usize,
}

impl<'a> MeantTokens<'a> {
    /// Reads `text`. As in [`Tokens`], `___` and `term` are slots, and `term` may be empty.
    pub fn new(
        space: &'a Space<'a>,
        lexicon: &'a dyn Lexicon,
        term: &'a str,
        text: &'a str,
    ) -> Self {
        Self {
            space,
            lexicon,
            text,
            tokens: Tokens::new(space, lexicon, term, text),
            taught: Token::UNKNOWN,
            meaning: Meaning::default(),
            given: 0,
        }
    }

    /// The spelling of the last token, if that came from a taught word's meaning.
    pub(super) fn word_of_meaning(&self) -> Option<&str> {
        parts(self.lexicon, self.meaning.as_str()).nth(self.given.checked_sub(1)?)
    }

    fn next_of_meaning(&mut self) -> Option<Token> {
        let mut rest = parts(self.lexicon, self.meaning.as_str()).skip(self.given);
        let part = rest.next().filter(|part| !part.is_empty())?;
        let around = self.taught.marks();
        let before = if self.given == 0 { around.before() } else { Mark::None };
        let after = if rest.next().is_none() { around.after() } else { Mark::None };
        self.given += 1;
        let token = self.taught.taught_as(look_up(self.space, self.lexicon, part));
        Some(token.with_marks(Marks::new(before, after, false)))
    }

    /// The longest of the lexicon's terms that starts with `first`, or else that word alone.
    fn whole_term(&mut self, first: Token, buffer: &mut Spelling) -> Token {
        let rest = self.text.get(first.span().start..).unwrap_or_default();
        let mut longest = None;
        for word in words(rest).take(TERM_WORDS).skip(1) {
            let length = word.as_ptr().addr() + word.len() - rest.as_ptr().addr();
            let term = rest.get(..length).and_then(|term| fold(term, self.space.casing(), buffer));
            if let Some(index) = term.and_then(|term| self.lexicon.find(term)) {
                longest = Some((index, first.span().start + length));
            }
        }

        let Some((index, end)) = longest.filter(|&(_, end)| end > first.span().end) else {
            return first;
        };
        let mut term = first.standing_for(Token::UNKNOWN);
        term.set_learned(Some(index));
        while term.span().end < end
            && let Some(next) = self.tokens.next()
        {
            term = term.extended_to(next);
        }
        term
    }
}

impl Iterator for MeantTokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        loop {
            if let Some(token) = self.next_of_meaning() {
                return Some(token);
            }
            self.given = 0;
            self.meaning = Meaning::default();
            let mut token = self.tokens.next()?;
            if token.is_slot() {
                return Some(token);
            }

            let buffer = &mut Spelling::new();
            token = self.whole_term(token, buffer);
            let typed = self.text.get(token.span()).unwrap_or_default();
            if let Some(word) =
                fold(typed, self.space.casing(), buffer).filter(|_| !token.is_known())
            {
                token = token.standing_for(base_of(self.space, self.lexicon, word));
            }
            let Some(index) = token.learned() else { return Some(token) };
            token.hide();
            // Once a word of its meaning has been forgotten, its vector is all that is left.
            let meaning = self.lexicon.meaning(index);
            let Some(meaning) =
                meaning.filter(|meaning| meaning.is_known(self.space, self.lexicon))
            else {
                return Some(token);
            };
            self.meaning = meaning;
            self.taught = token;
        }
    }
}

/// The words of a stored meaning. One that the lexicon has as a term stays whole.
fn parts<'m>(lexicon: &dyn Lexicon, meaning: &'m str) -> impl Iterator<Item = &'m str> + use<'m> {
    let is_term = meaning.bytes().any(|byte| byte == b' ') && lexicon.find(meaning).is_some();
    pieces(meaning, if is_term { b'\n' } else { b' ' })
}

pub(super) fn meaning_tokens<'a>(
    space: &'a Space<'a>,
    lexicon: &'a dyn Lexicon,
    meaning: &'a str,
) -> impl Iterator<Item = Token> + use<'a> {
    parts(lexicon, meaning).map(move |word| look_up(space, lexicon, word))
}

/// A word of a stored meaning. The space comes first, so teaching one word never changes another.
#[inline(never)]
pub(super) fn look_up(space: &Space<'_>, lexicon: &dyn Lexicon, word: &str) -> Token {
    if let Some(row) = space.find(word) {
        return Token::known(row);
    }
    let mut token = Token::UNKNOWN;
    token.set_learned(lexicon.find(word));
    if token.is_known() { token } else { base_of(space, lexicon, word) }
}

/// The known word of which `word` is a regular inflection: the lexicon's, or the space's commonest.
#[inline(never)]
pub(super) fn base_of(space: &Space<'_>, lexicon: &dyn Lexicon, word: &str) -> Token {
    let mut token = Token::UNKNOWN;
    for base in bases(word) {
        if let Some(index) = lexicon.find(&base) {
            token = Token::UNKNOWN;
            token.set_learned(Some(index));
            break;
        }
        if let Some(row) = space.find(&base).filter(|&row| token.row().is_none_or(|old| row < old))
        {
            token = Token::known(row);
        }
    }
    token
}
