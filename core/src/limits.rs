//! The largest inputs that wug accepts.

/// The longest word or term, in bytes of UTF-8.
pub const WORD_BYTES: usize = 256;

/// The most words in one sentence.
pub const SENTENCE_WORDS: usize = 10_000;

/// The most dimensions of a table.
pub const DIMENSIONS: usize = 8192;

/// The most words in a space.
pub const SPACE_WORDS: usize = 50_000_000;

/// The most negatives in one skip-gram step.
pub const NEGATIVES: usize = 32;

/// The longest meaning that a word can be taught, in bytes of UTF-8.
pub const MEANING_BYTES: usize = 64;

/// The most commands in one request.
pub const COMMANDS: usize = 4;

/// The longest example that marks a slot's value, in bytes of UTF-8 without the markup.
pub const MARKED_BYTES: usize = 256;

/// The most sentences that a word's evidence is made of: those with the smallest hashes.
pub const EVIDENCE_SENTENCES: usize = 64;

/// The most meanings that can be ruled out for one word.
pub const RULED_OUT: usize = 8;

/// The longest that all of a word's teaching can be, as it is stored.
pub const TEACHING_BYTES: usize = MEANING_BYTES + RULED_OUT * (1 + MEANING_BYTES);
