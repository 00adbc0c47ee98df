//! A corpus as the recurrent network needs it: with its punctuation, and with the lines that give
//! their own answer.
//!
//! A word's code is its row. Marks, if it has any, go before it as the number of words plus their
//! byte. A line with a slot ends with its answer.

use std::path::PathBuf;

use wug_core::internal::Marks;
use wug_core::{NoLexicon, Token, Tokens};
use wug_runtime::{Result, Space, text};

use super::example::Word;
use crate::corpus::{EncodedCorpus, UNKNOWN};

/// Above every row and every mark, and below the corpus's own codes.
const SLOT: u32 = u32::MAX - 2;

pub(super) fn encode(paths: &[PathBuf], space: &Space) -> Result<EncodedCorpus> {
    let words = space.view().words() as u32;
    EncodedCorpus::new(paths, |line, codes| {
        let line = text::composed(line);
        let answered = line.rsplit_once('\t').filter(|(sentence, _)| sentence.contains("___"));
        let (sentence, answer) = match answered {
            None => (&*line, None),
            Some((sentence, answer)) => match space.find(answer.trim()) {
                None => return,
                known => (sentence, known),
            },
        };

        let mut unanswered = answer;
        for token in Tokens::new(space.view(), &NoLexicon, "", sentence) {
            if token.marks() != Marks::NONE {
                codes.push(words + u32::from(token.marks().to_byte()));
            }
            let is_answered = token.is_slot() && unanswered.take().is_some();
            codes.push(if is_answered { SLOT } else { token.row().unwrap_or(UNKNOWN) });
        }
        codes.extend(answer.filter(|_| unanswered.is_none()));
    })
}

/// One line of the corpus.
pub(super) struct Line {
    pub words: Vec<Word>,
    pub slot: Option<Slot>,
}

/// A place whose word the line does not hold there, but names apart.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub at: usize,
    pub answer: u32,
}

impl Line {
    /// `rows` is the number of the space's words.
    pub fn decode(codes: &[u32], rows: usize) -> Self {
        let mut words = Vec::with_capacity(codes.len());
        let mut marks = Marks::NONE;
        let mut slot = None;
        for &code in codes {
            if let Some(byte) = code.checked_sub(rows as u32).and_then(|b| u8::try_from(b).ok()) {
                marks = Marks::from_byte(byte);
                continue;
            }
            if code == SLOT {
                slot = Some(words.len());
            }
            let row = Some(code).filter(|&code| (code as usize) < rows);
            words.push(Word { row, marks: std::mem::replace(&mut marks, Marks::NONE) });
        }
        let slot = slot.and_then(|at| Some(Slot { at, answer: words.pop()?.row? }));
        Self { words, slot }
    }
}

/// `words` as the core reads them, with a slot at `slot`.
pub(super) fn tokens(words: &[Word], slot: usize) -> Vec<Token> {
    let token = |(at, word): (usize, &Word)| {
        let bare =
            if at == slot { Token::SLOT } else { word.row.map_or(Token::UNKNOWN, Token::known) };
        bare.with_marks(word.marks)
    };
    words.iter().enumerate().map(token).collect()
}
