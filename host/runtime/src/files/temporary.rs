//! Temporary files that a program can still remove when a signal ends it, and no destructor runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

/// The number of a signal that the program has yet to act on, or zero.
///
/// No file is put in place meanwhile. Ctrl-C also ends a program that pipes text in, and what was
/// made of half the text must not replace anything.
pub static PENDING_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns once there is no [`PENDING_SIGNAL`].
pub(crate) fn wait_for_signal() {
    while PENDING_SIGNAL.load(SeqCst) != 0 {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Removes every temporary file, and lets no thread make or keep one while `exit` ends the process.
pub fn remove_all_and(exit: impl FnOnce()) {
    let paths = live();
    for path in paths.iter() {
        // The process is ending, and can do no more about a file that stays.
        let _ = fs::remove_file(path);
    }
    exit();
}

/// A file that is removed when it is dropped, or by [`remove_all_and`].
pub struct Temporary {
    // Dropped in this order, so that the file is listed for as long as it exists.
    file: NamedTempFile,
    _listing: Listing,
}

struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        live().retain(|path| *path != self.0);
    }
}

impl Temporary {
    /// A file in the system's temporary folder that only its owner can read.
    pub fn private(prefix: &str) -> io::Result<Self> {
        Self::listed(|| tempfile::Builder::new().prefix(prefix).tempfile())
    }

    /// A file with the usual permissions, in the folder of `target`.
    pub(super) fn beside(target: &Path) -> io::Result<Self> {
        let folder = target.parent().unwrap_or(target);
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        Self::listed(|| tempfile::Builder::new().prefix(".wug-").make_in(folder, create))
    }

    fn listed(create: impl FnOnce() -> io::Result<NamedTempFile>) -> io::Result<Self> {
        let mut paths = live();
        let file = create()?;
        paths.push(file.path().into());
        Ok(Self { _listing: Listing(file.path().into()), file })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Renames the file to `target`, where it stays.
    pub(super) fn keep_as(self, target: &Path) -> io::Result<()> {
        wait_for_signal();
        let paths = live();
        let kept = self.file.persist(target).map(drop).map_err(io::Error::from);
        drop(paths);
        kept
    }
}
