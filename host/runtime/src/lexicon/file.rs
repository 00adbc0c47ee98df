//! A lexicon's file: a magic number, a version, a checksum, then the lexicon in postcard.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::Lexicon;
use crate::{Error, Result, Space, files};

const MAGIC: [u8; 8] = *b"\x89WUGLEX\n";
const VERSION: u32 = 1;

impl Lexicon {
    /// Reads a lexicon file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (mut file, mut bytes) = (File::open(path).map_err(Error::io(path))?, Vec::new());
        // The magic number first, so that a large file of another kind is not read whole.
        (&file).take(MAGIC.len() as u64).read_to_end(&mut bytes).map_err(Error::io(path))?;
        if bytes == MAGIC {
            file.read_to_end(&mut bytes).map_err(Error::io(path))?;
        }
        Self::decode(&bytes).map_err(|cause| Error::content(path, cause))
    }

    /// Reads a lexicon file, and refuses it unless it was learned in `space`.
    pub fn open_for(path: impl AsRef<Path>, space: &Space) -> Result<Self> {
        let lexicon = Self::open(&path)?;
        lexicon.check(space).map_err(|cause| Error::content(path.as_ref(), cause))?;
        Ok(lexicon)
    }

    /// The lexicon in the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes).map_err(Error::Request)
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "the lexicon is damaged or cut short".to_owned();
        let rest = bytes.strip_prefix(&MAGIC).ok_or("not a wug lexicon")?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(format!(
                "the lexicon has format version {version}, which needs a newer wug"
            ));
        }
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(damaged());
        }
        let (fingerprint, dimensions, entries, overlay) =
            postcard::from_bytes(body).map_err(|_| damaged())?;
        let mut lexicon =
            Self { entries, overlay, ..Self::for_coordinates(fingerprint, dimensions) };
        let sums = lexicon.entries.iter().filter_map(|entry| Some(&entry.evidence.as_ref()?.sum));
        let vectors = lexicon.entries.iter().map(|entry| &entry.vector);
        let mut vectors = vectors.chain(sums).chain(lexicon.overlay.values());
        if vectors.any(|vector| vector.len() != lexicon.dimensions) {
            return Err(damaged());
        }
        lexicon.reindex();
        Ok(lexicon)
    }

    /// The bytes that [`Lexicon::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let fields = (self.fingerprint, self.dimensions, &self.entries, &self.overlay);
        let head = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat();
        let body = head.len();
        let mut bytes = postcard::to_extend(&fields, head).map_err(Error::request)?;
        let checksum = xxh3_64(&bytes[body..]).to_le_bytes();
        bytes[body - checksum.len()..body].copy_from_slice(&checksum);
        Ok(bytes)
    }

    /// Writes the lexicon, replacing any file at `path` atomically.
    ///
    /// Where another process may write the same file, use [`Lexicon::update`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes()?;
        files::replace(path.as_ref(), |file| file.write_all(&bytes))
    }

    /// Reads, changes and replaces a lexicon file while other writers wait, so that none loses a
    /// word. A missing file starts empty. If `change` fails, the file stays as it was.
    pub fn update<T>(
        path: impl AsRef<Path>,
        space: &Space,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let path = path.as_ref();
        let open = || if is_new(path) { Ok(Self::new(space)) } else { Self::open_for(path, space) };
        Self::update_with(path, open, change)
    }

    #[doc(hidden)]
    pub fn update_with<T>(
        path: &Path,
        open: impl FnOnce() -> Result<Self>,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        files::check_writable(path)?;
        // The lexicon itself cannot hold the lock, because it is replaced.
        let mut lock_path = fs::canonicalize(path).unwrap_or_else(|_| path.into()).into_os_string();
        lock_path.push(".lock");
        let lock = File::options().append(true).create(true).open(&lock_path);
        let lock = lock.map_err(Error::io(lock_path.as_ref()))?;
        lock.lock().map_err(Error::io(lock_path.as_ref()))?;
        let mut lexicon = open()?;
        let result = change(&mut lexicon)?;
        lexicon.save(path)?;
        Ok(result)
    }
}

/// Whether there is no file, or an empty one such as `mktemp` leaves.
fn is_new(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(file) => file.len() == 0,
        Err(fault) => fault.kind() == std::io::ErrorKind::NotFound,
    }
}
