//! Reads a list of terms.

use std::path::Path;

use wug_core::Casing;

use crate::files::for_each_line;
use crate::terms::mended;
use crate::{Error, Result, text};

/// Reads [terms](super::ReadOptions::terms): one on each line, or several with commas, semicolons or
/// tabs between them. Lines that start with `#` are comments.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("terms.txt"), "# Cooking\nsous vide, \"roux\"\n2,4-D\n")?;
/// assert_eq!(wug_runtime::read_terms(path("terms.txt"))?, ["sous vide", "roux", "2,4-D"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_terms(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let mut terms = Vec::new();
    for_each_line(path.as_ref(), |line| {
        // A comma between two digits is part of a term.
        let ends_term = |&(at, separator): &(usize, &str)| {
            separator != ","
                || !line[..at].ends_with(char::is_numeric)
                || !line[at + 1..].starts_with(char::is_numeric)
        };
        let ends = line.match_indices([',', ';', '\t']).filter(ends_term).map(|(at, _)| at);
        let mut start = 0;
        for end in ends.chain([line.len()]) {
            let term = mended(line[start..end].trim().trim_matches('"'));
            start = end + 1;
            if !term.is_empty() && !line.starts_with('#') {
                let term = text::checked_word(&term, Casing::Cased);
                terms.push(term.map_err(|cause| cause.to_string())?);
            }
        }
        Ok(())
    })?;
    if terms.is_empty() {
        return Err(Error::content(path.as_ref(), "it lists no terms"));
    }
    Ok(terms)
}
