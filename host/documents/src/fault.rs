//! Why a document, or a part of one, was not read.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Serialize, Serializer};
use wug_runtime::Error;

/// A file, or some lines of one, that was left out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// The file or folder.
    #[serde(serialize_with = "as_shown")]
    pub path: PathBuf,
    /// The line of the first fault, counted from one, if it has one.
    pub line: Option<u64>,
    /// Why, and what to do about it.
    pub reason: String,
}

/// A name need not be UTF-8, but JSON must.
fn as_shown<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// A fault that does not yet name its file. It can travel through a parser as an `io::Error`.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<u64>,
    cause: String,
    /// Why the file could not be opened, which a program may want to tell apart.
    opening: Option<io::Error>,
}

impl Fault {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { line: None, cause: cause.to_string(), opening: None }
    }

    pub fn at(line: u64, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    pub fn opening(error: io::Error) -> Self {
        Self { line: None, cause: error.to_string(), opening: Some(error) }
    }

    pub fn passing_over(self, path: &Path) -> PassedOver {
        PassedOver { path: path.into(), line: self.line, reason: self.cause }
    }

    pub fn refusing(self, path: &Path) -> Error {
        match (self.opening, self.line) {
            (Some(error), _) => Error::io(path)(error),
            (_, Some(line)) => Error::at_line(path, line, self.cause),
            _ => Error::content(path, self.cause),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Fault {}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::new)
    }
}
