//! Replaces files whole, and refuses early to replace one that must stay.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::BUFFER_BYTES;
use super::temporary::Temporary;
use crate::error::require;
use crate::{Error, Result};

/// Writes a draft beside `path` and renames it into place, so that a kill or a full disk leaves the
/// old file whole. A file that exists keeps its permissions, and a link stays a link.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    replace_with_mode(path, 0o666, write).map_err(Error::io(path))
}

/// [`replace`], for users' text. On Unix, only its owner can read a new file.
pub fn replace_private(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    replace_with_mode(path, PRIVATE, write).map_err(Error::io(path))
}

const PRIVATE: u32 = 0o600;

fn replace_with_mode(
    path: &Path,
    mode: u32,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    if is_stream(path) {
        return fill(&File::create(path)?);
    }
    let target = resolve(path)?;
    let existing = fs::metadata(&target).ok();
    let draft = start_draft(&target, if existing.is_some() { PRIVATE } else { mode })?;
    fill(draft.file())?;
    draft.file().sync_all()?;
    if let Some(existing) = existing {
        draft.file().set_permissions(existing.permissions())?;
    }
    draft.keep_as(&target)
}

/// An empty file beside `target`, locked for as long as it is open. Its name follows from the
/// target's, so the next writer finds and removes what a killed one left.
fn start_draft(target: &Path, mode: u32) -> io::Result<Temporary> {
    // A rename would succeed all the same, against the wish of whoever protected the file.
    if fs::metadata(target).is_ok_and(|existing| existing.permissions().readonly()) {
        let cause = "the file is read-only: make it writable, or name another";
        return Err(io::Error::new(ErrorKind::PermissionDenied, cause));
    }
    let name = xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes());
    let path = target.with_file_name(format!(".wug-{name:016x}"));
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    loop {
        match options.write(true).create_new(true).open(&path) {
            Ok(file) if lock_at(&file, &path)? => return Ok(Temporary::new(file, path)),
            Err(fault) if fault.kind() != ErrorKind::AlreadyExists => return Err(fault),
            _ => {}
        }
        match remove_if_abandoned(&path) {
            Err(fault) if fault.kind() != ErrorKind::NotFound => return Err(fault),
            _ => {}
        }
    }
}

/// Waits for any other writer of a draft. False if that one has since renamed or removed it.
fn lock_at(draft: &File, path: &Path) -> io::Result<bool> {
    // A file system without locks must still take a lone writer.
    let _ = draft.lock();
    let held = Handle::from_file(draft.try_clone()?)?;
    match Handle::from_path(path) {
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(false),
        named => Ok(named? == held),
    }
}

fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    // A link or a pipe is no writer's, and must not be opened.
    if !fs::symlink_metadata(path)?.is_file() {
        return fs::remove_file(path);
    }
    match File::options().write(true).open(path) {
        Ok(draft) if lock_at(&draft, path)? => fs::remove_file(path),
        // Another user's, which would otherwise stand in the way for ever.
        Err(fault) if fault.kind() == ErrorKind::PermissionDenied => fs::remove_file(path),
        other => other.map(drop),
    }
}

/// Whether `path` is a pipe, a terminal or the like, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Fails now if `path` could not be written later, so that long work is not lost. It also removes
/// the draft of any run that was killed while it wrote there.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if path.is_dir() {
        return Err(Error::content(path, "this is a folder: name a file"));
    }
    if !is_stream(path) {
        resolve(path).and_then(|target| start_draft(&target, PRIVATE)).map_err(Error::io(path))?;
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

/// The path of the file that writing to `path` would reach, through any links. That file need not
/// exist, but its folder must.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        // A circle of links gives another error, so this ends.
        (Err(fault), Some((folder, name))) if fault.kind() == ErrorKind::NotFound => {
            match fs::read_link(&path) {
                Ok(target) => resolve(&folder.join(target)),
                Err(_) => Ok(folder.canonicalize()?.join(name)),
            }
        }
        (found, _) => found,
    }
}

/// Whether two paths name one file, or would once it is made. Links and hard links count.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    // The comparison opens both, which for a pipe would wait.
    if one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false) {
        return true;
    }
    resolve(one).is_ok_and(|one| resolve(other).is_ok_and(|other| one == other))
}
