//! A corpus as the recurrent network needs it: with its punctuation, and with the lines that give
//! their own answer.
//!
//! A word's code is its row. Marks, if it has any, go before it as the number of words plus their
//! byte. A line with a slot ends with [`ANSWERS`], then the row and the weight of each.

use std::path::PathBuf;

use wug_core::text::Marks;
use wug_core::{NoLexicon, Token, Tokens};
use wug_runtime::{Result, Space, text};
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::{EncodedCorpus, UNKNOWN};

/// Above every row and every mark, and below the corpus's own codes.
const SLOT: u32 = u32::MAX - 2;
const ANSWERS: u32 = u32::MAX - 3;

/// The fewest codes in a line that is learned from.
const SHORTEST_LINE: usize = 3;

/// One word of a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Word {
    /// The space's row, unless the word is unknown or a slot.
    pub row: Option<u32>,
    pub marks: Marks,
}

/// A word that fits a place, and its share of those that do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Answer {
    pub row: u32,
    pub share: f32,
}

/// A place in a sentence, and the words that the network should find for it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target {
    pub at: usize,
    /// The word that stood there, then any others that a teacher would put there.
    pub answers: Vec<Answer>,
    /// Whether the sentence holds the word elsewhere, as a definition does.
    pub named: bool,
}

impl Target {
    pub fn new(at: usize, row: u32) -> Self {
        Self { at, answers: vec![Answer { row, share: 1.0 }], named: false }
    }

    pub fn row(&self) -> u32 {
        self.answers[0].row
    }
}

/// A sentence with at least one target. One pass each way serves them all, because neither reader
/// has seen a word when it reaches it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Example {
    pub words: Vec<Word>,
    /// In order.
    pub targets: Vec<Target>,
}

pub(super) struct Text {
    pub corpus: EncodedCorpus,
    rows: usize,
}

impl Text {
    pub fn read(paths: &[PathBuf], space: &Space) -> Result<Self> {
        let corpus = EncodedCorpus::new(paths, |line, codes| encode(space, line, codes))?;
        Ok(Self { corpus, rows: space.view().words() })
    }

    /// Visits the lines of `pieces` that are long enough to learn from.
    pub fn for_each_line(
        &self,
        pieces: impl IntoIterator<Item = usize>,
        mut visit: impl FnMut(Line),
    ) -> Result<()> {
        for piece in pieces {
            let piece = self.corpus.piece(piece)?;
            let usable = piece.sentences().filter(|codes| codes.len() >= SHORTEST_LINE);
            usable.for_each(|codes| visit(Line::decode(codes, self.rows)));
        }
        Ok(())
    }
}

fn encode(space: &Space, line: &str, codes: &mut Vec<u32>) {
    let words = space.view().words() as u32;
    let line = text::composed(line);
    let answered = line.rsplit_once('\t').filter(|(sentence, _)| sentence.contains("___"));
    let (sentence, answers) = match answered {
        None => (&*line, None),
        Some((sentence, answers)) => match answer_codes(space, answers.trim()) {
            None => return,
            known => (sentence, known),
        },
    };

    let mut has_slot = false;
    for token in Tokens::new(space.view(), &NoLexicon, "", sentence) {
        if token.marks() != Marks::NONE {
            codes.push(words + u32::from(token.marks().to_byte()));
        }
        let is_answered = token.is_slot() && answers.is_some() && !has_slot;
        has_slot |= is_answered;
        codes.push(if is_answered { SLOT } else { token.row().unwrap_or(UNKNOWN) });
    }
    codes.extend(answers.filter(|_| has_slot).into_iter().flatten());
}

/// The codes of a word, or of words that are each followed by a weight. The space must know the first.
fn answer_codes(space: &Space, answers: &str) -> Option<Vec<u32>> {
    if let Some(row) = space.find(answers) {
        return Some(vec![ANSWERS, row, 1f32.to_bits()]);
    }
    let fields: Vec<&str> = answers.split_whitespace().collect();
    space.find(fields.first()?)?;
    let mut codes = vec![ANSWERS];
    for pair in fields.chunks(2) {
        let weight = pair.get(1)?.parse().ok().filter(|&weight| f32::is_normal(weight))?;
        codes.extend(space.find(pair[0]).into_iter().flat_map(|row| [row, weight.abs().to_bits()]));
    }
    Some(codes)
}

/// One line of the corpus.
pub(super) struct Line {
    pub words: Vec<Word>,
    /// A place whose word the line names apart. Its shares are weights, as the line gave them.
    pub slot: Option<Target>,
}

impl Line {
    /// `rows` is the number of the space's words.
    fn decode(codes: &[u32], rows: usize) -> Self {
        let mut parts = codes.split(|&code| code == ANSWERS);
        let codes = parts.next().unwrap_or_default();
        let answer = |&[row, weight]: &[u32; 2]| Answer { row, share: f32::from_bits(weight) };
        let answers = parts.next().unwrap_or_default().as_chunks().0.iter().map(answer).collect();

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
        Self { words, slot: slot.map(|at| Target { at, answers, named: false }) }
    }

    /// The same for a sentence however it is punctuated, and whichever of its words is the slot.
    pub fn hash(&self) -> u64 {
        let mut rows: Vec<u32> =
            self.words.iter().map(|word| word.row.unwrap_or(UNKNOWN)).collect();
        if let Some(slot) = &self.slot {
            rows[slot.at] = slot.row();
        }
        xxh3_64(bytemuck::cast_slice(&rows))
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
