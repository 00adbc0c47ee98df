//! A sentence as the network is trained on it.

use wug_core::text::Marks;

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

impl Example {
    pub fn with_first_target(&self) -> Self {
        Self { words: self.words.clone(), targets: self.targets[..1].to_vec() }
    }
}
