//! Which file a path names, however it is spelled.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// The path of the file that writing to `path` would reach, through any links. That file need not
/// exist, but its folder must.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let absent = match path.canonicalize() {
            Err(fault) if fault.kind() == io::ErrorKind::NotFound => fault,
            found => return found,
        };
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(absent);
        };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::Error::other("there are too many links to follow"))
}

/// Whether two paths name one file, or would once it is made. Links and hard links count.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    if let (Ok(one), Ok(other)) = (resolve(one), resolve(other))
        && one == other
    {
        return true;
    }
    // The comparison opens both, which for a pipe would wait.
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}
