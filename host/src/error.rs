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
    /// The request cannot be met as it stands.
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
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |source| Self::Io { path: path.into(), source }
    }

    pub(crate) fn content(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Content { path: path.into(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at_line(path: &Path, line: u64, cause: impl fmt::Display) -> Self {
        Self::Content { path: path.into(), line: Some(line), cause: cause.to_string() }
    }

    pub(crate) fn request(cause: impl fmt::Display) -> Self {
        Self::Request(cause.to_string())
    }
}

/// Refuses the request, with this message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::Request(format!($($message)+))),
        }
    };
}
pub(crate) use require;
