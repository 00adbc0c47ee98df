//! Reads a labels file, as a spreadsheet, an editor or another tool saves it.

mod columns;
mod json;
mod table;
mod templates;
mod yaml;

use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

pub use self::columns::Columns;
use super::examples::Examples;
use crate::{Error, Result, files, limits};

impl Examples {
    /// Reads a table with a label and an example in each row, JSON, JSON Lines or Rasa's YAML.
    pub fn open(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        let path = path.as_ref();
        Self::read(&read_text(files::open(path)?, path)?, path, columns)
    }

    /// [`Examples::open`] for the text of such a file, which errors call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let bytes = Box::new(std::io::Cursor::new(text.to_owned()));
        Self::read(&read_text(bytes, name.as_ref())?, name.as_ref(), &Columns::default())
    }

    fn read(text: &str, path: &Path, columns: &Columns) -> Result<Self> {
        if let Some(tool) = templates::other_tool(text) {
            let cause = format!(
                "this is {tool}, which wug does not read: give each line a label, a tab and an example"
            );
            return Err(Error::content(path, cause));
        }

        let mut examples = Self { path: Some(path.into()), ..Self::default() };
        if yaml::is_rasa(text) {
            examples.rows = yaml::read(text, path)?;
        } else {
            let table = if json::is_json(text) { json::read } else { table::read };
            columns.take_examples(table(text, path)?, path, &mut examples)?;
        }
        if examples.rows.is_empty() {
            let advice = "the file has no labels: give each line a label, a tab and an example";
            return Err(Error::content(path, advice));
        }

        // A stray full stop or full-width letters make no new label.
        let mut names = foldhash::HashMap::<String, String>::default();
        for example in &mut examples.rows {
            let name = names.entry(example.label.trim_end_matches('.').nfkc().collect());
            example.label = name.or_insert(example.label.clone()).clone();
            example.text = templates::with_plain_markup(&example.text)
                .map_err(|cause| Error::at_line(path, example.line, cause))?;
        }
        Ok(examples)
    }
}

/// The whole file, with each line ended by a line feed, and without the fence of a pasted block.
fn read_text(source: files::Reader, path: &Path) -> Result<String> {
    let most = limits::LABELS_FILE_BYTES;
    let mut bytes = Vec::new();
    let mut reader = files::decode(source).take(most as u64 + 1);
    reader.read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() > most {
        return Err(Error::content(path, format!("the file is over the limit of {most} bytes")));
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(Error::content(path, "this is a spreadsheet's own format: save it as CSV"));
    }

    let text = str::from_utf8(&bytes).map_err(|fault| {
        let before = &bytes[..fault.valid_up_to()];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Error::at_line(path, line as u64, files::NOT_UTF8)
    })?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(text
        .lines()
        .flat_map(|line| [if line.starts_with("```") { "" } else { line }, "\n"])
        .collect())
}
