//! Labelled examples, from a list, or a file as a spreadsheet, an editor or another tool saves it.

mod columns;
mod rasa;
mod table;

use std::io::Read;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

pub use self::columns::Columns;
use self::table::Table;
use crate::limits::{LABEL_EXAMPLES, LABELS_FILE_BYTES};
use crate::{Error, Result, files, text};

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
    fn new(label: &str, text: &str, line: u64) -> Self {
        let tidy = |cell| text::composed(cell).split_whitespace().collect::<Vec<_>>().join(" ");
        Self { label: tidy(label), text: tidy(text), line }
    }
}

/// The examples of some labels, from a file or a list.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// Each with its label.
    pub rows: Vec<Example>,
    /// What may have been misread.
    pub warnings: Vec<String>,
    path: Option<PathBuf>,
}

impl Examples {
    /// From pairs of a label and an example.
    pub fn new(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let pairs = (1..).zip(pairs).take(LABEL_EXAMPLES + 1);
        let rows = pairs.map(|(at, (label, text))| Example::new(&label.into(), &text.into(), at));
        Self { rows: rows.collect(), ..Self::default() }
    }

    /// Reads a table with a label and an example in each row, JSON, JSON Lines or Rasa's YAML.
    pub fn open(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        Self::read(files::open(path.as_ref())?, path.as_ref(), columns)
    }

    /// [`Examples::open`] for the text of such a file, which errors call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let bytes = Box::new(std::io::Cursor::new(text.to_owned()));
        Self::read(bytes, name.as_ref(), &Columns::default())
    }

    fn read(bytes: files::Reader, path: &Path, columns: &Columns) -> Result<Self> {
        let text = &read_text(bytes, path)?;
        let advice = "give each line a label, a tab and an example";
        let refuse = |cause| Err(Error::content(path, format!("{cause}: {advice}")));
        let mut examples = Self { path: Some(path.into()), ..Self::default() };
        if let Some(tool) = rasa::other_tool(text) {
            return refuse(format!("this is {tool} format, which wug does not read"));
        } else if rasa::is_yaml(text) {
            examples.rows = rasa::read_yaml(text, path)?;
        } else {
            columns.take_examples(Table::read(text, path)?, path, &mut examples)?;
        }
        if examples.rows.is_empty() {
            return refuse("the file has no labels".into());
        }

        // A stray full stop or full-width letters make no new label.
        let mut names = foldhash::HashMap::<String, String>::default();
        for Example { label, text, line } in &mut examples.rows {
            let name = names.entry(label.trim_end_matches('.').nfkc().collect());
            *label = name.or_insert(label.clone()).clone();
            *text =
                rasa::with_plain_markup(text).map_err(|why| Error::at_line(path, *line, why))?;
        }
        Ok(examples)
    }

    /// An error that names the place of an example.
    pub(super) fn fault(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        match &self.path {
            Some(path) => Error::at_line(path, line, cause),
            None => Error::request(format!("example {line}: {cause}")),
        }
    }

    /// What messages call that place.
    pub(super) fn place(&self, line: u64) -> String {
        format!("{} {line}", if self.path.is_some() { "line" } else { "example" })
    }

    /// Warns of any `cases`, of which it shows the first few.
    pub(super) fn warn(&mut self, cause: &str, cases: &[String]) {
        let (shown, rest) = cases.split_at(cases.len().min(5));
        let file = self.path.as_ref().map_or(String::new(), |path| format!("{}: ", path.display()));
        let more = if rest.is_empty() { "" } else { &format!(" and {} more", rest.len()) };
        let warning = format!("{file}{cause}: {}{more}", shown.join(", "));
        self.warnings.extend((!shown.is_empty()).then_some(warning));
    }
}

/// The whole file, with each line ended by a line feed, and without the fence of a pasted block.
fn read_text(source: files::Reader, path: &Path) -> Result<String> {
    let most = LABELS_FILE_BYTES;
    let mut bytes = Vec::new();
    files::decode(source).take(most as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() > most {
        return Err(Error::content(path, format!("the file is over the limit of {most} bytes")));
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(Error::content(path, "this is a spreadsheet's own format: save it as CSV"));
    }
    let text = str::from_utf8(&bytes).map_err(|fault| {
        let lines = bytes[..fault.valid_up_to()].split(|&byte| byte == b'\n');
        Error::at_line(path, lines.count() as u64, files::NOT_UTF8)
    })?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.lines().map(|line| if line.starts_with("```") { "" } else { line });
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
