//! Makes a lexicon's writers take turns.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{Error, Result, files, progress};

/// Writers often take turns, and a wait that nobody would notice is not worth telling of.
const QUIET_WAIT: Duration = Duration::from_millis(250);

/// Held on a file beside the lexicon, since the lexicon itself may be replaced.
pub(super) struct Lock {
    _file: File,
}

impl Lock {
    /// Waits until no other process is writing the lexicon at `path`, under any spelling of it.
    pub fn take(lexicon: &Path) -> Result<Self> {
        let mut path = files::resolve(lexicon).map_err(Error::io(lexicon))?.into_os_string();
        path.push(".lock");
        let path = PathBuf::from(path);

        let file = open(&path).map_err(|fault| match fault.kind() {
            ErrorKind::PermissionDenied if path.exists() => Error::content(
                &path,
                "another user's lock cannot be read: have them remove it or make it readable",
            ),
            _ => Error::io(&path)(fault),
        })?;
        wait_for(&file, lexicon).map_err(Error::io(&path))?;
        Ok(Self { _file: file })
    }
}

fn wait_for(lock: &File, lexicon: &Path) -> io::Result<()> {
    let start = Instant::now();
    while start.elapsed() < QUIET_WAIT {
        match lock.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::Error(fault)) => return Err(fault),
        }
    }
    progress::tell(&format!("waiting for another writer of {}", lexicon.display()));
    lock.lock()
}

fn open(path: &Path) -> io::Result<File> {
    // Windows cannot lock a handle that may only append, nor NFS one that may only read.
    match File::options().read(true).write(true).create_new(true).open(path) {
        Ok(file) => {
            share(&file);
            Ok(file)
        }
        Err(fault) if fault.kind() == ErrorKind::AlreadyExists => {
            // One that another user made may be only readable, which is enough on a local disk.
            File::options().read(true).write(true).open(path).or_else(|_| File::open(path))
        }
        Err(fault) => Err(fault),
    }
}

/// Lets other users read a new lock, whatever the umask. It holds nothing.
fn share(_lock: &File) {
    #[cfg(unix)]
    if let Ok(metadata) = _lock.metadata() {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode() | 0o444;
        // Some file systems have no permissions to set.
        let _ = _lock.set_permissions(PermissionsExt::from_mode(mode));
    }
}
