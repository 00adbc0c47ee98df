//! The lines of a benchmark's file, as a spreadsheet may have saved them.

use std::path::{Path, PathBuf};

use wug_runtime::{Error, Result, files};

/// Marks where the word stands.
pub(super) const SLOT: &str = "___";

/// What CRW's contexts write in place of a word that their corpus left out.
pub(super) const UNKNOWN_MARK: &str = "unk";

/// The tab-separated fields of a line, without a spreadsheet's quotes. None for a comment or an
/// empty row.
pub(super) fn fields(line: &str) -> Vec<&str> {
    let fields = line.split('\t').map(unquoted);
    let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
    if fields.first().is_some_and(|first| first.starts_with('#')) { Vec::new() } else { fields }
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
    is_plain && field.starts_with(char::is_alphabetic) && !is_no_value && !field.contains("___")
}

/// The complaint about a line that does not have the `expected` fields.
pub(super) fn wrong_fields(expected: &str, found: &[&str]) -> String {
    match found.len() {
        1 => format!("expected {expected}, but the line has no tab between two fields"),
        count => format!("expected {expected}, but the line has {count} fields"),
    }
}

/// What `make` gives for each line's fields. A first line that `is_header` is passed over, and a file
/// with no other is refused as having no `rows`.
pub(super) fn read_rows<T>(
    path: &Path,
    rows: &str,
    is_header: impl Fn(&[&str]) -> bool,
    make: impl Fn(&[&str]) -> Result<T, String>,
) -> Result<Vec<T>> {
    let mut made = Vec::new();
    let mut is_first = true;
    files::for_each_line(path, |line| {
        let fields = fields(line);
        let is_skipped = fields.is_empty() || std::mem::take(&mut is_first) && is_header(&fields);
        if !is_skipped {
            made.push(make(&fields)?);
        }
        Ok(())
    })?;
    if made.is_empty() {
        return Err(Error::content(path, format!("the file has no {rows}")));
    }
    Ok(made)
}

/// Whether these fields end in a heading where a sentence belongs.
pub(super) fn heads_sentences(fields: &[&str]) -> bool {
    let [first, .., last] = fields else { return false };
    !first.contains(SLOT) && is_column_name(last) && !last.contains(' ')
}

/// Reads lines of a label, perhaps the word that was taken out, and a sentence. `make` gets the first
/// and the last, and `expected` names the fields in a complaint.
pub(super) fn read_labelled<T>(
    path: &Path,
    expected: &str,
    make: impl Fn(&str, &str) -> Result<T, String>,
) -> Result<Vec<T>> {
    read_rows(path, "sentences", heads_sentences, |fields| match fields {
        [label, sentence] | [label, _, sentence] => make(label, sentence),
        found => Err(wrong_fields(expected, found)),
    })
}

/// The words of a list that spaces, commas or semicolons part, in lower case.
pub(super) fn listed_words(list: &str) -> impl Iterator<Item = String> {
    let words = list.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The files of `folder` whose name, in lower case, `is_wanted`, in order.
pub(crate) fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(Error::io(folder))? {
        let entry = entry.map_err(Error::io(folder))?;
        if is_wanted(&entry.file_name().to_string_lossy().to_lowercase()) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// The file at `path`, or those of that folder that [`files_in`] gives, each with its bare name. A
/// folder with none is refused as having `none`.
pub(super) fn named_files(
    path: &Path,
    none: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, PathBuf)>> {
    let is_folder = path.metadata().map_err(Error::io(path))?.is_dir();
    let paths = if is_folder { files_in(path, is_wanted)? } else { vec![path.into()] };
    if paths.is_empty() {
        return Err(Error::content(path, format!("the folder has {none}")));
    }
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(paths.into_iter().map(|path| (stem(&path), path)).collect())
}
