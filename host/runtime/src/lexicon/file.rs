//! Reads a lexicon's file of any version, and changes it by appending or by replacing it whole.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Lexicon;
use super::records::{Header, MAGIC, Records, Update, VERSION, words_so_far};
use super::summary::decode_version_1;
use crate::{Error, Result, files, progress, require};

const DAMAGED: &str = "the lexicon is damaged or cut short";
const NOT_A_LEXICON: &str = "not a wug lexicon";

/// A header is read so many times before it is called damaged, as a writer may be changing it.
const HEADER_READS: usize = 3;

/// Writers often take turns, and a wait that nobody would notice is not worth telling of.
const QUIET_WAIT: Duration = Duration::from_millis(250);

impl Lexicon {
    /// Reads a lexicon file, whatever space it was learned in.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read(path).map_err(Error::io(path))?;
        Self::from_bytes(&bytes).map_err(|cause| Error::content(path, cause))
    }

    /// The lexicon in the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        require!(bytes.starts_with(&MAGIC), "{NOT_A_LEXICON}");
        let version = version(bytes).unwrap_or(VERSION);
        require!(
            (1..=VERSION).contains(&version),
            "the lexicon has format version {version}, which needs a newer wug"
        );
        let lexicon = match version {
            1 => decode_version_1(&bytes[MAGIC.len() + size_of::<u32>()..]),
            _ => Records::parse(bytes).and_then(|all| all.excerpt(&all.every_position())),
        };
        lexicon.ok_or_else(|| Error::request(DAMAGED))
    }

    /// The bytes that [`Lexicon::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let records = Records::default().updated(&[], self)?.records;
        let mut bytes = Vec::new();
        write_whole(self, &records, &mut bytes).map_err(Error::request)?;
        Ok(bytes)
    }

    /// Writes the lexicon, replacing any file at `path` atomically. A new file is private.
    ///
    /// Where another process may write the same file, use [`Lexicon::update`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let records = Records::default().updated(&[], self)?.records;
        files::replace_private(path.as_ref(), |file| write_whole(self, &records, file))
    }
}

/// A lexicon's file while other writers wait. Readers need not.
pub struct LockedLexicon {
    pub(crate) path: PathBuf,
    bytes: Vec<u8>,
    _lock: File,
}

impl LockedLexicon {
    /// Waits for other writers, and reads the file, which need not exist.
    pub fn open(path: &Path) -> Result<Self> {
        files::check_writable(path)?;
        let target = files::resolve(path).map_err(Error::io(path))?;
        let lock = take_lock(&target, path)?;
        let has_bytes = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        let bytes = if has_bytes { read(path).map_err(Error::io(path))? } else { Vec::new() };
        if has_bytes && !bytes.starts_with(&MAGIC) {
            return Err(Error::content(path, NOT_A_LEXICON));
        }
        if version(&bytes).is_some_and(|version| version < VERSION)
            && let Ok(old) = File::open(path)
        {
            // Earlier releases left a lexicon, with its users' text, for everyone to read.
            change_mode(&old, |mode| if mode & 0o777 == 0o644 { 0o600 } else { mode });
        }
        let file = Self { path: path.into(), bytes, _lock: lock };
        file.remove_old_drafts(&target);
        Ok(file)
    }

    /// Release 2 named a draft at random, so one that a killed run left would outlive any forgetting.
    /// It is this lexicon's if at least half of its words are.
    fn remove_old_drafts(&self, target: &Path) {
        let Some(Ok(neighbours)) = target.parent().map(fs::read_dir) else { return };
        for file in neighbours.flatten() {
            let name = file.file_name();
            if name.as_encoded_bytes().strip_prefix(b".wug-").is_some_and(|rest| rest.len() == 6)
                && file.path() != target
                && file.file_type().is_ok_and(|kind| kind.is_file())
                && let Ok(draft) = read(&file.path())
                && let Some(records) = Records::parse(&self.bytes)
            {
                let own = words_so_far(&draft).filter_map(|word| records.spelled(word)).count();
                if own > 0 && 2 * own >= words_so_far(&draft).count() {
                    // Another user's cannot always be removed, and must not stop this writer.
                    let _ = fs::remove_file(file.path());
                }
            }
        }
    }

    /// The words, or `None` if there is no file, or an empty one such as `mktemp` leaves.
    pub fn lexicon(&self) -> Result<Option<Lexicon>> {
        let lexicon = (!self.bytes.is_empty()).then(|| Lexicon::from_bytes(&self.bytes));
        lexicon.transpose().map_err(|cause| Error::content(&self.path, cause))
    }

    /// Makes the file hold `lexicon` and no old record.
    pub fn replace(&self, lexicon: &Lexicon) -> Result<()> {
        lexicon.save(&self.path)
    }

    /// Makes the file hold `lexicon`, by appending if that will do.
    pub fn store(&self, lexicon: &Lexicon) -> Result<()> {
        match self.records() {
            Some(records) => self.store_excerpt(&records, &records.every_position(), lexicon),
            None => self.replace(lexicon),
        }
    }

    /// The records of a sound file of the present version.
    pub(crate) fn records(&self) -> Option<Records<'_>> {
        (version(&self.bytes) == Some(VERSION)).then(|| Records::parse(&self.bytes))?
    }

    /// A lexicon of only the words at `positions`, which are in ascending order.
    pub(crate) fn excerpt(&self, records: &Records<'_>, positions: &[u32]) -> Result<Lexicon> {
        records.excerpt(positions).ok_or_else(|| Error::content(&self.path, DAMAGED))
    }

    /// Puts the words of `excerpt` in place of those at `positions`.
    pub(crate) fn store_excerpt(
        &self,
        old: &Records<'_>,
        positions: &[u32],
        excerpt: &Lexicon,
    ) -> Result<()> {
        let Update { records, erases } = old.updated(positions, excerpt)?;
        let added = || records.iter().filter(|record| matches!(record, Cow::Owned(_)));
        let appended = old.bytes + length(added());
        // At most half of a file is records that later ones have replaced.
        let may_append = !erases && appended <= 2 * length(&records);
        if may_append && appended == old.bytes {
            Ok(())
        } else if may_append && has_one_name(&self.path) {
            let added = Vec::from_iter(added().map(|record| &**record)).concat();
            append(&self.path, excerpt, old.bytes, &added).map_err(Error::io(&self.path))
        } else {
            files::replace_private(&self.path, |file| write_whole(excerpt, &records, file))
        }
    }
}

/// Waits until no other process is writing the lexicon at `target`, which the user calls `name`.
/// The lock is on a file beside it, since the lexicon itself may be replaced.
fn take_lock(target: &Path, name: &Path) -> Result<File> {
    let mut path = target.to_owned();
    path.as_mut_os_string().push(".lock");
    // Windows cannot lock a handle that may only append, nor NFS one that may only read.
    let open = |is_new| File::options().read(true).write(true).create_new(is_new).open(&path);
    // A new lock holds nothing, so other users may read it whatever the umask.
    let lock = match open(true).inspect(|new| change_mode(new, |mode| mode | 0o444)) {
        // One that another user made may be only readable, which is enough on a local disk.
        Err(fault) if fault.kind() == ErrorKind::AlreadyExists => {
            open(false).or_else(|_| File::open(&path))
        }
        made => made,
    };
    let lock = lock.map_err(|fault| match fault.kind() {
        ErrorKind::PermissionDenied if path.exists() => Error::content(
            &path,
            "another user's lock cannot be read: have them remove it or make it readable",
        ),
        _ => Error::io(&path)(fault),
    })?;

    let start = Instant::now();
    while start.elapsed() < QUIET_WAIT {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::Error(fault)) => return Err(Error::io(&path)(fault)),
        }
    }
    progress::tell(&format!("waiting for another writer of {}", name.display()));
    lock.lock().map(|()| lock).map_err(Error::io(&path))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    for attempt in 1.. {
        bytes.clear();
        (&file).take(size_of::<Header>() as u64).read_to_end(&mut bytes)?;
        let is_torn = version(&bytes) == Some(VERSION) && Header::parse(&bytes).is_none();
        if !is_torn || attempt == HEADER_READS || file.rewind().is_err() {
            break;
        }
        std::thread::yield_now();
    }
    // A large file of another kind is not read whole.
    if bytes.starts_with(&MAGIC) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn version(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.strip_prefix(&MAGIC)?.first_chunk()?))
}

fn length<'a>(records: impl IntoIterator<Item = &'a Cow<'a, [u8]>>) -> usize {
    records.into_iter().map(|record| record.len()).sum()
}

fn write_whole(lexicon: &Lexicon, all: &[Cow<'_, [u8]>], to: &mut impl Write) -> io::Result<()> {
    to.write_all(&Header::bytes_of(lexicon, length(all)))?;
    all.iter().try_for_each(|record| to.write_all(record))
}

/// Adds records after the first `record_bytes`, and only then has the header count them.
fn append(path: &Path, lexicon: &Lexicon, record_bytes: usize, added: &[u8]) -> io::Result<()> {
    files::temporary::wait_for_signal();
    let mut file = File::options().write(true).open(path)?;
    let end = (size_of::<Header>() + record_bytes) as u64;
    // Drops whatever a killed writer left.
    file.set_len(end)?;
    file.seek(SeekFrom::Start(end))?;
    // If cutting it back fails too, the next writer does it.
    file.write_all(added).and_then(|()| file.sync_data()).inspect_err(|_| _ = file.set_len(end))?;

    file.rewind()?;
    file.write_all(&Header::bytes_of(lexicon, record_bytes + added.len()))?;
    file.sync_data()
}

/// Only a file's owner can do this, and some file systems have no permissions to set.
fn change_mode(_file: &File, _change: fn(u32) -> u32) {
    #[cfg(unix)]
    if let Ok(metadata) = _file.metadata() {
        use std::os::unix::fs::PermissionsExt;
        let mode = _change(metadata.permissions().mode());
        let _ = _file.set_permissions(PermissionsExt::from_mode(mode));
    }
}

/// A file with a second hard link is never appended to: that name has another lock, and is often
/// a backup.
fn has_one_name(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) == 1);
    #[cfg(not(unix))]
    path.is_file()
}
