//! Results on standard output and warnings on standard error.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use wug_runtime::text;

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `result` as JSON or as the lines that `describe` gives, which may hold users' text.
    pub fn print<T: Serialize>(
        self,
        result: &T,
        describe: impl FnOnce(&T) -> Vec<String>,
    ) -> Result<()> {
        let lines = match self.json {
            true => vec![escaped(&serde_json::to_string(result).map_err(Error::request)?)],
            false => describe(result).iter().map(|line| text::printable(line.trim_end())).collect(),
        };
        write_lines(lines.iter().map(String::as_str))
    }
}

/// The same JSON, but safe on a terminal. The format itself asks only for C0 controls to be escaped.
fn escaped(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match text::steers_terminal(c) {
            true => escaped += &format!("\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
    }
    escaped
}

pub(super) fn write_lines<'a>(mut lines: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match lines.try_for_each(|line| writeln!(stdout, "{line}")).and_then(|()| stdout.flush()) {
        // A reader such as `head` has all that it wants.
        Err(fault) if fault.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Error::io(Path::new("standard output"))),
    }
}

/// "1 word", "2 words".
pub(super) fn words(count: usize) -> String {
    format!("{count} word{}", if count == 1 { "" } else { "s" })
}

pub(super) fn warn(message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "warning: {}", text::printable(message));
}

/// Warns of some `words`, if there are any, with their number and the first of them.
pub(super) fn warn_of(start: &str, words: &[String], what: &str) {
    if let Some(first) = words.first() {
        warn(&format!("{start}{} words, such as \"{first}\", {what}", words.len()));
    }
}
