//! Temporary files that a program can still remove when a signal ends it, and no destructor runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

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
    file: File,
    /// Empty once the file has been kept.
    path: PathBuf,
}

impl Temporary {
    /// A file in the system's temporary folder that only its owner can read.
    pub fn private(prefix: &str) -> io::Result<Self> {
        let (file, path) = tempfile::Builder::new().prefix(prefix).tempfile()?.keep()?;
        Ok(Self::new(file, path))
    }

    /// Takes charge of `file`, which is at `path`.
    pub(super) fn new(file: File, path: PathBuf) -> Self {
        live().push(path.clone());
        Self { file, path }
    }

    /// The open file.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Renames the file to `target`, where it stays.
    pub(super) fn keep_as(mut self, target: &Path) -> io::Result<()> {
        wait_for_signal();
        let mut paths = live();
        fs::rename(&self.path, target)?;
        paths.retain(|path| *path != self.path);
        self.path.clear();
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut paths = live();
        if let Some(place) = paths.iter().position(|path| *path == self.path) {
            // A destructor can do no more about a file that stays.
            let _ = fs::remove_file(paths.swap_remove(place));
        }
    }
}
