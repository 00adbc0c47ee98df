//! The largest inputs that wug accepts.

pub use wug_core::limits::*;

/// The longest line of a word list, a benchmark or a file of text vectors, and the longest stretch
/// of a corpus without white space, in bytes.
pub const LINE_BYTES: usize = 1 << 20;

/// The most distinct words that are counted at once. Past it, the rarest so far are forgotten.
pub const COUNTED_WORDS: usize = 10_000_000;

/// The widest training window, on each side.
pub const WINDOW: usize = 100;

/// The most shuffles or trials of one benchmark.
pub const RUNS: usize = 1000;

/// The most sentences of a word that are counted exactly. Past it, the count is an estimate.
pub const COUNTED_SENTENCES: usize = 4096;

/// The most labels of one task.
pub const LABELS: usize = 10_000;

/// The most examples of one task's labels.
pub const LABEL_EXAMPLES: usize = 100_000;

/// The largest labels file, in bytes.
pub const LABELS_FILE_BYTES: usize = 1 << 24;
