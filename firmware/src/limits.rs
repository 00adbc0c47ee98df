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

/// The most sentences that a word's evidence is made of, as on a host.
pub const KEPT_SENTENCES: usize = wug_core::limits::EVIDENCE_SENTENCES;

/// The most bytes of a word's texts, with nine more for each. Its record may have room for fewer.
pub const TEXT_BYTES: usize = 512;

/// The longest utterance with a run of four or more digits, which is copied to mask them.
pub const MASKED_BYTES: usize = 512;

/// The most bytes of all that one word is taught: its meaning, and each that is ruled out with a
/// byte more.
pub const TEACHING_BYTES: usize = 96;

/// The most labels in one answer.
pub const RANKED_LABELS: usize = 5;
