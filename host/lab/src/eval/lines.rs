//! The lines of a benchmark's file, as a spreadsheet may have saved them.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use wug_runtime::{Error, Result, files};

/// Marks where the word stands. It is also the word that is asked about, being spelled like no other.
pub(crate) const SLOT: &str = "___";

pub(super) const NO_SLOT: &str = "the sentence has no ___ in place of its word";

/// What CRW's contexts write in place of a word that their corpus left out.
pub(super) const UNKNOWN_MARK: &str = "unk";

/// What a line gives, or what is wrong with it.
pub(super) type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

/// What `make` gives for each line's tab-separated fields. Comments and a first line that `is_header`
/// are passed over, and a file with no other is refused as having no `rows`.
pub(super) fn read_rows<T>(
    path: &Path,
    rows: &str,
    is_header: fn(&[&str]) -> bool,
    make: impl Fn(&[&str]) -> Parsed<T>,
) -> Result<Vec<T>> {
    let mut made = Vec::new();
    let mut is_first = true;
    files::for_each_line(path, |line| {
        let fields = line.split('\t').map(unquoted).filter(|field| !field.is_empty()).collect_vec();
        let is_row = fields.first().is_some_and(|first| !first.starts_with('#'));
        if is_row && !(std::mem::take(&mut is_first) && is_header(&fields)) {
            made.push(make(&fields).map_err(|cause| cause.to_string())?);
        }
        Ok(())
    })?;
    unless_empty(made, path, &format!("the file has no {rows}"))
}

/// `found`, or else the `complaint` about `path`.
pub(super) fn unless_empty<T>(found: Vec<T>, path: &Path, complaint: &str) -> Result<Vec<T>> {
    if found.is_empty() { Err(Error::content(path, complaint)) } else { Ok(found) }
}

/// Quotes that a sentence has of its own stay, since a spreadsheet would have doubled them.
fn unquoted(field: &str) -> &str {
    let field = field.trim();
    match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.trim(),
        _ => field,
    }
}

/// Whether a field is a heading, rather than a sentence or a number that went wrong.
pub(super) fn is_column_name(field: &str) -> bool {
    let is_plain = field.chars().all(|c| c.is_alphabetic() || " _-()".contains(c));
    let is_no_value = ["na", "nan", "null", "none", "inf"].contains(&field.to_lowercase().as_str());
    is_plain && field.starts_with(char::is_alphabetic) && !is_no_value && !field.contains(SLOT)
}

/// Whether these fields end in a heading where a sentence belongs.
pub(super) fn heads_sentences(fields: &[&str]) -> bool {
    let [first, .., last] = fields else { return false };
    !first.contains(SLOT) && is_column_name(last) && !last.contains(' ')
}

/// The complaint about a line that does not have the `expected` fields.
pub(super) fn wrong_fields<T>(expected: &str, found: &[&str]) -> Parsed<T> {
    let found = match found.len() {
        1 => "no tab between two fields".into(),
        count => format!("{count} fields"),
    };
    Err(format!("expected {expected}, but the line has {found}").into())
}

/// The files of `folder` whose name, in lower case, `is_wanted`, in order.
pub(crate) fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(Error::io(folder))?;
    entries.retain(|entry| is_wanted(&entry.file_name().to_string_lossy().to_lowercase()));
    Ok(entries.iter().map(|entry| entry.path()).sorted().collect())
}

/// The file at `path`, or [`files_in`] that folder, which is otherwise refused as having `none`.
pub(super) fn files_at(path: &Path, none: &str, wanted: fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let is_folder = path.metadata().map_err(Error::io(path))?.is_dir();
    let paths = if is_folder { files_in(path, wanted)? } else { vec![path.into()] };
    unless_empty(paths, path, &format!("the folder has {none}"))
}

/// `path` itself, or if that is a folder, its file of this name.
pub(super) fn file_in(path: &Path, name: &str) -> PathBuf {
    if path.is_dir() { path.join(name) } else { path.into() }
}
