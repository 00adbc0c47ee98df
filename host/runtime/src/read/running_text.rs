//! Finds the sentences of running text, and the words in them that a space lacks.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use wug_core::internal::{Spelling, fold};
use wug_core::{NoLexicon, Token, Tokens};

use crate::files::Chunk;
use crate::{Space, text};

/// More words than this with no end of sentence are no sentence, but text without punctuation.
const SENTENCE_WORDS: usize = 250;

/// That is taken in parts of this many, since each new word in a part keeps a copy of it.
const PART_WORDS: usize = 50;

/// Calls `visit` with each sentence of `chunk` and its tokens.
pub(super) fn for_each_sentence(space: &Space, chunk: &Chunk, visit: &dyn Fn(&str, &[Token])) {
    let mut tokens = Vec::new();
    let mut read = |mut rest: &str| {
        let mut most = SENTENCE_WORDS;
        while !rest.is_empty() {
            tokens.clear();
            tokens.extend(Tokens::new(space.view(), &NoLexicon, "", rest).take(most + 1));
            let mut end = rest.len();
            if tokens.len() > most {
                most = PART_WORDS;
                end = tokens[most].span().start;
                tokens.truncate(most);
            }
            visit(&rest[..end], &tokens);
            rest = &rest[end..];
        }
    };
    for line in chunk.lines().map(text::composed) {
        match line.contains(['.', '!', '?', '。', '।', '؟']) {
            true => line.split_sentence_bounds().for_each(&mut read),
            false => read(&line),
        }
    }
}

/// The token's spelling, if it is a word that the space lacks.
pub(super) fn new_word<'a>(
    space: &Space,
    text: &'a str,
    token: &Token,
    buffer: &'a mut Spelling,
) -> Option<&'a str> {
    let written = text.get(token.span())?;
    if token.is_known() || !written.contains(char::is_alphabetic) {
        return None;
    }
    fold(written, space.view().casing(), buffer)
}

/// The sentence as it is kept. A blank in running text is a word that is missing, not a slot.
pub(super) fn without_blanks<'a>(sentence: &'a str, tokens: &[Token]) -> Cow<'a, str> {
    if !tokens.iter().any(Token::is_slot) {
        return sentence.trim().into();
    }
    let mut text = sentence.to_owned();
    for blank in tokens.iter().rev().filter(|token| token.is_slot()) {
        text.replace_range(blank.span(), "…");
    }
    text.trim().to_owned().into()
}
