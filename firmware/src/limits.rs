//! The limits of every device. A board's [`Memory`](crate::Memory) sets the others.

/// The longest word that a device keeps, in bytes of UTF-8.
pub const WORD_BYTES: usize = 48;

/// The most dimensions of a device's space.
pub const DIMENSIONS: usize = 256;

/// The most sentences in one request.
pub const SENTENCES: usize = 16;

/// The most neighbours in one reply.
pub const NEIGHBOURS: usize = 20;

/// The most guesses in one reply.
pub const GUESSES: usize = 20;

/// The most sentences of one word whose hashes are kept. As many of their texts as fit are kept too.
pub const KEPT_SENTENCES: usize = 16;

/// The most bytes of all that one word is taught: its meaning, and each that is ruled out with a
/// byte more.
pub const TEACHING_BYTES: usize = 96;

/// The most labels in one answer.
pub const RANKED_LABELS: usize = 5;
