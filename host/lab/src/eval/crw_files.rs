//! The files of a CRW folder: `CRW-*.txt`, and `context/<word>.txt`, loose or packed.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use wug_runtime::files::{self, Reader};
use wug_runtime::{Error, Result};

use super::lines::{files_in, named_files};

const ARCHIVES: [&str; 3] = ["context.tar.xz", "context.tar.gz", "context.tar"];

/// The file of rated pairs: `path` itself, or the one in that folder.
pub(super) fn pairs_file(path: &Path) -> Result<PathBuf> {
    let is_pairs = |name: &str| name.starts_with("crw") && name.ends_with(".txt");
    match &named_files(path, "no file of rated pairs, such as CRW-562.txt", is_pairs)?[..] {
        [(_, only)] => Ok(only.clone()),
        _ => Err(Error::content(path, "there are several CRW-*.txt files: name one")),
    }
}

/// Calls `visit` with the word, the name and the text of each context file beside `pairs_file`.
pub(super) fn for_each_context_file(
    pairs_file: &Path,
    mut visit: impl FnMut(&str, &Path, Reader) -> Result<()>,
) -> Result<()> {
    let word = |file: &Path| Some(file.file_name()?.to_str()?.strip_suffix(".txt")?.to_owned());
    let loose = pairs_file.with_file_name("context");
    if loose.is_dir() {
        for file in files_in(&loose, |_| true)? {
            if let Some(word) = word(&file) {
                visit(&word, &file, files::decode(files::open(&file)?))?;
            }
        }
        return Ok(());
    }
    let packed =
        ARCHIVES.iter().map(|name| pairs_file.with_file_name(name)).find(|file| file.exists());
    let packed = packed.ok_or_else(|| {
        Error::content(pairs_file, "there is no context/ folder and no context.tar.xz beside it")
    })?;
    let mut archive = tar::Archive::new(files::open(&packed)?);
    for entry in archive.entries().map_err(Error::io(&packed))? {
        let mut entry = entry.map_err(Error::io(&packed))?;
        let file = packed.join(entry.path().map_err(Error::io(&packed))?);
        if let Some(word) = word(&file) {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).map_err(Error::io(&packed))?;
            visit(&word, &file, files::decode(Box::new(Cursor::new(bytes))))?;
        }
    }
    Ok(())
}
