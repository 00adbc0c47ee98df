//! Replaces files whole, and refuses early to replace one that must stay.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::BUFFER_BYTES;
use super::identity::{is_same_file, resolve};
use super::temporary::Temporary;
use crate::error::require;
use crate::{Error, Result};

/// A new file that is to take the place of `target`.
struct Replacement {
    draft: Temporary,
    /// Through a link, it is the file linked to that is replaced or made.
    target: PathBuf,
}

impl Replacement {
    fn start(path: &Path) -> io::Result<Self> {
        let target = resolve(path)?;
        let permissions = fs::metadata(&target).map(|existing| existing.permissions()).ok();
        // A rename would succeed all the same, against the wish of whoever protected the file.
        if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            let cause = "the file is read-only: make it writable, or name another";
            return Err(io::Error::new(ErrorKind::PermissionDenied, cause));
        }

        let draft = Temporary::beside(&target)?;
        if let Some(permissions) = permissions {
            draft.file().set_permissions(permissions)?;
        }
        Ok(Self { draft, target })
    }

    fn finish(self) -> io::Result<()> {
        self.draft.file().sync_all()?;
        self.draft.keep_as(&self.target)
    }
}

/// Whether `path` is a pipe, a terminal or the like, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Writes a file beside `path` and renames it into place, so that a kill or a full disk leaves the
/// old file whole.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
        write(&mut writer)?;
        writer.flush()
    };
    let attempt = || {
        if is_stream(path) {
            return fill(&File::create(path)?);
        }
        let replacement = Replacement::start(path)?;
        fill(replacement.draft.file())?;
        replacement.finish()
    };
    attempt().map_err(Error::io(path))
}

/// [`replace`], for a file that only its owner may read.
pub fn replace_private(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let is_new = !path.exists();
    replace(path, |file| {
        if is_new {
            #[cfg(unix)]
            file.get_ref().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        write(file)
    })
}

/// Fails now if `path` could not be written later, so that long work is not lost.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if path.is_dir() {
        return Err(Error::content(path, "this is a folder: name a file"));
    }
    if !is_stream(path) {
        Replacement::start(path).map_err(Error::io(path))?;
    }
    Ok(())
}

/// Fails unless each output can be written without replacing an input or another output.
pub fn check_outputs(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let mut taken: Vec<PathBuf> = inputs.into_iter().map(|path| path.as_ref().into()).collect();
    for output in outputs {
        let output = output.as_ref();
        if let Some(other) = taken.iter().find(|other| is_same_file(other, output)) {
            require!(
                is_stream(output),
                OutputIsInput,
                "{} is named twice, and would be overwritten: write to another file than {}",
                output.display(),
                other.display()
            );
        }
        check_writable(output)?;
        taken.push(output.into());
    }
    Ok(())
}
