use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A file does not hold what it should.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    Content {
        /// The file.
        path: PathBuf,
        /// The line, counted from one, if the fault has one.
        line: Option<u64>,
        /// What is wrong there.
        cause: String,
    },
    /// The core refused a space or a sentence.
    #[error(transparent)]
    Core(#[from] wug_core::Error),
    /// Neither the space nor the lexicon has the word.
    #[error("unknown word \"{word}\"{}", suggestion(close))]
    #[non_exhaustive]
    UnknownWord {
        /// The word asked for.
        word: String,
        /// Known words that are spelled much like it.
        close: Vec<String>,
    },
    /// A lexicon, a device or a pruned space belongs to another space than the one given.
    #[error("{0}")]
    WrongSpace(String),
    /// Evidence was made by another model than the one that would add to it.
    #[error("{0}")]
    WrongModel(String),
    /// A sentence holds neither the word nor `___`.
    #[error("{0}")]
    NoSlot(String),
    /// The sentences hold no known word to learn from.
    #[error("{0}")]
    NoContext(String),
    /// A setting is missing, is out of range, or does not go with the others.
    #[error("{0}")]
    BadOption(String),
    /// An input is over one of [`limits`](crate::limits), or over a device's.
    #[error("{0}")]
    OverLimit(String),
    /// A file to be written is also one that is read, or is written twice.
    #[error("{0}")]
    OutputIsInput(String),
    /// The corpus has too little text to train or fit on.
    #[error("{0}")]
    TooLittleText(String),
    /// Training overflowed. A lower learning rate may help.
    #[error("{0}")]
    Diverged(String),
    /// A file could not be downloaded. Trying again may help.
    #[error("{0}")]
    Download(String),
    /// The request cannot be met, for a cause that no other variant names.
    #[error("{0}")]
    Request(String),
}

fn suggestion(close: &[String]) -> String {
    match close {
        [] => ": `wug learn` can learn it from a sentence".into(),
        _ => format!(": did you mean {}?", close.join(", ")),
    }
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |source| Self::Io { path: path.into(), source }
    }

    /// A fault in a file.
    pub fn content(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Content { path: path.into(), line: None, cause: cause.to_string() }
    }

    /// A fault in a line of a file.
    pub fn at_line(path: &Path, line: u64, cause: impl fmt::Display) -> Self {
        Self::Content { path: path.into(), line: Some(line), cause: cause.to_string() }
    }

    /// Any other refusal.
    pub fn request(cause: impl fmt::Display) -> Self {
        Self::Request(cause.to_string())
    }
}

/// Returns an error with this message unless the condition holds. A variant of [`Error`] may be
/// named before the message, and is otherwise `Request`.
#[macro_export]
macro_rules! require {
    ($condition:expr, $variant:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::$variant(format!($($message)+))),
        }
    };
    ($condition:expr, $($message:tt)+) => {
        $crate::require!($condition, Request, $($message)+)
    };
}
pub(crate) use require;
