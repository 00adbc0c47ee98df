//! What the recurrent network's inference here and its training on a host must agree on.
//!
//! Every matrix has a row for each of its inputs, so that a layer is a weighted sum of rows.

use crate::space::format::Tag;
use crate::text::{Mark, Marks};

/// A table for each direction: from a word's input, the last state and a [`mark_row`] to the gates.
pub const READERS: [Tag; 2] = [*b"WGRF", *b"WGRB"];
/// A table: from the two states beside the slot and its [`slot_rows`] to the hidden units.
pub const FIRST: Tag = *b"WGH1";
/// A table: from the hidden units to the query that picks words to copy. It has a value for each
/// dimension, then a log-odds for each place around the slot.
pub const QUERY: Tag = *b"WGHQ";
/// A table: the residual second layer, from the hidden units and the copied words.
pub const SECOND: Tag = *b"WGH2";
/// A table: from the second layer and the copied words to the evidence.
pub const OUTPUT: Tag = *b"WGHO";

/// A reader has a reset gate, an update gate and a candidate for each unit.
pub const GATES: usize = 3;

/// The rows for marks that end a reader's table, and that end [`FIRST`].
pub const MARK_ROWS: usize = 2 * Mark::ALL.len();

/// Which way a reader goes. Each stops at the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the first word.
    Forward,
    /// From the last word.
    Backward,
}

impl Direction {
    /// In the order of [`READERS`].
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Backward];
}

/// The row for a word's capital, and for the mark that a reader passed on its way to the word.
pub fn mark_row(marks: Marks, direction: Direction) -> usize {
    let passed = match direction {
        Direction::Forward => marks.before(),
        Direction::Backward => marks.after(),
    };
    2 * passed as usize + usize::from(marks.is_capital())
}

/// The rows for the marks on each side of the slot. Its capital is not read: `___` has none.
pub fn slot_rows(marks: Marks) -> [usize; 2] {
    [marks.before() as usize, Mark::ALL.len() + marks.after() as usize]
}
