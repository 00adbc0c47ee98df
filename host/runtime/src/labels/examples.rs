//! Labelled examples, and where each came from.

use std::path::PathBuf;

use crate::{Error, limits, text};

/// A label, and one example of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The label's name.
    pub label: String,
    /// A word, a sentence with `___`, or a request.
    pub text: String,
    /// Its line in a file, or its place in a list, counted from one.
    pub line: u64,
}

impl Example {
    pub(super) fn new(label: &str, text: &str, line: u64) -> Self {
        let tidy = |cell| text::composed(cell).split_whitespace().collect::<Vec<_>>().join(" ");
        Self { label: tidy(label), text: tidy(text), line }
    }
}

/// The examples of some labels, from a file or a list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Examples {
    /// Each with its label.
    pub rows: Vec<Example>,
    /// What may have been misread.
    pub warnings: Vec<String>,
    pub(super) path: Option<PathBuf>,
}

impl Examples {
    /// From pairs of a label and an example.
    pub fn new(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let pairs = (1..).zip(pairs).take(limits::LABEL_EXAMPLES + 1);
        let rows =
            pairs.map(|(line, (label, text))| Example::new(&label.into(), &text.into(), line));
        Self { rows: rows.collect(), ..Self::default() }
    }

    /// An error that names the place of `example`.
    pub(super) fn fault(&self, example: &Example, cause: impl std::fmt::Display) -> Error {
        match &self.path {
            Some(path) => Error::at_line(path, example.line, cause),
            None => Error::request(format!("example {}: {cause}", example.line)),
        }
    }

    /// What messages call the place of `example`.
    pub(super) fn place(&self, example: &Example) -> String {
        format!("{} {}", if self.path.is_some() { "line" } else { "example" }, example.line)
    }

    /// Warns of any `cases`, of which it shows the first few.
    pub(super) fn warn(&mut self, cause: &str, cases: impl IntoIterator<Item = String>) {
        let mut cases = cases.into_iter();
        let mut shown = cases.by_ref().take(5).collect::<Vec<_>>().join(", ");
        if let more @ 1.. = cases.count() {
            shown += &format!(" and {more} more");
        }
        let file = self.path.as_ref().map_or(String::new(), |path| format!("{}: ", path.display()));
        self.warnings.extend((!shown.is_empty()).then(|| format!("{file}{cause}: {shown}")));
    }
}
