//! A sentence as the network is trained on it.

use wug_core::internal::Marks;

/// One word of a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Word {
    /// The space's row, unless the word is unknown or a slot.
    pub row: Option<u32>,
    pub marks: Marks,
}

/// A place in a sentence, and the word that the network should find for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Target {
    pub at: usize,
    pub row: u32,
    /// Whether the sentence holds the word elsewhere, as a definition does.
    pub named: bool,
}

/// A sentence with at least one target. One pass each way serves them all, because neither reader
/// has seen a word when it reaches it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Example {
    pub words: Vec<Word>,
    /// In order.
    pub targets: Vec<Target>,
}
