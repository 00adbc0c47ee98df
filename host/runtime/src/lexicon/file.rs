//! Reads a lexicon's file of any version, and changes it by appending or by replacing it whole.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::records::{self, Header, MAGIC, Records, VERSION};
use super::{Lexicon, version_1};
use crate::{Error, Result, files};

const DAMAGED: &str = "the lexicon is damaged or cut short";
const NOT_A_LEXICON: &str = "not a wug lexicon";

/// A header is read so many times before it is called damaged, as a writer may be changing it.
const HEADER_READS: usize = 3;

impl Lexicon {
    /// Reads a lexicon file, whatever space it was learned in.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read(path).map_err(Error::io(path))?;
        decode(&bytes).map_err(|cause| Error::content(path, cause))
    }

    /// The lexicon in the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        decode(bytes).map_err(Error::Request)
    }

    /// The bytes that [`Lexicon::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let records = all_records(&Records::default(), &[], self)?;
        let mut bytes = Vec::new();
        write_whole(self, &records, &mut bytes).map_err(Error::request)?;
        Ok(bytes)
    }

    /// Writes the lexicon, replacing any file at `path` atomically.
    ///
    /// Where another process may write the same file, use [`Lexicon::update`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let records = all_records(&Records::default(), &[], self)?;
        files::replace(path.as_ref(), |file| write_whole(self, &records, file))
    }
}

type Bytes = Box<dyn Deref<Target = [u8]>>;

/// A lexicon's file while other writers wait. Readers need not.
pub struct LockedLexicon {
    path: PathBuf,
    bytes: Bytes,
    _lock: Lock,
}

impl LockedLexicon {
    /// Waits for other writers, and reads the file, which need not exist.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_by(path, |path| Ok(Box::new(read(path)?)))
    }

    /// [`LockedLexicon::open`] for a quick change, for which a copy of the file would cost most.
    pub(crate) fn map(path: &Path) -> Result<Self> {
        // Windows can neither shorten nor replace a file that is mapped.
        if !cfg!(unix) {
            return Self::open(path);
        }
        Self::open_by(path, |path| Ok(Box::new(fs::read(path)?)))
    }

    fn open_by(path: &Path, load: fn(&Path) -> io::Result<Bytes>) -> Result<Self> {
        files::check_writable(path)?;
        let lock = Lock::take(path)?;
        let has_bytes = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        let bytes =
            if has_bytes { load(path).map_err(Error::io(path))? } else { Box::new(Vec::new()) };
        if has_bytes && !bytes.starts_with(&MAGIC) {
            return Err(Error::content(path, NOT_A_LEXICON));
        }
        Ok(Self { path: path.into(), bytes, _lock: lock })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The words, or `None` if there is no file, or an empty one such as `mktemp` leaves.
    pub fn lexicon(&self) -> Result<Option<Lexicon>> {
        let lexicon = (!self.bytes.is_empty()).then(|| decode(&self.bytes));
        lexicon.transpose().map_err(|cause| Error::content(&self.path, cause))
    }

    /// Makes the file hold `lexicon` and no old record.
    pub fn replace(&self, lexicon: &Lexicon) -> Result<()> {
        lexicon.save(&self.path)
    }

    /// Makes the file hold `lexicon`, by appending if that will do.
    pub fn store(&self, lexicon: &Lexicon) -> Result<()> {
        match self.records() {
            Ok(Some(records)) => self.store_excerpt(&records, &every_position(&records), lexicon),
            _ => self.replace(lexicon),
        }
    }

    /// The records of a file of the present version.
    pub(crate) fn records(&self) -> Result<Option<Records<'_>>> {
        let records = (version(&self.bytes) == Some(VERSION)).then(|| Records::parse(&self.bytes));
        records.map(|records| records.ok_or_else(|| self.damaged())).transpose()
    }

    /// A lexicon of only the words at `positions`, which are in ascending order.
    pub(crate) fn excerpt(&self, records: &Records<'_>, positions: &[u32]) -> Result<Lexicon> {
        records.excerpt(positions).ok_or_else(|| self.damaged())
    }

    /// Puts the words of `excerpt` in place of those at `positions`.
    pub(crate) fn store_excerpt(
        &self,
        records: &Records<'_>,
        positions: &[u32],
        excerpt: &Lexicon,
    ) -> Result<()> {
        match additions(records, positions, excerpt)? {
            Some(added) if added.is_empty() => Ok(()),
            Some(added) if has_one_name(&self.path) => {
                append(&self.path, excerpt, records.bytes, &added).map_err(Error::io(&self.path))
            }
            _ => {
                let all = all_records(records, positions, excerpt)?;
                files::replace(&self.path, |file| write_whole(excerpt, &all, file))
            }
        }
    }

    fn damaged(&self) -> Error {
        Error::content(&self.path, DAMAGED)
    }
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

fn decode(bytes: &[u8]) -> Result<Lexicon, String> {
    let lexicon = match version(bytes) {
        _ if !bytes.starts_with(&MAGIC) => return Err(NOT_A_LEXICON.into()),
        None => None,
        Some(1) => version_1::decode(&bytes[MAGIC.len() + size_of::<u32>()..]),
        Some(VERSION) => {
            Records::parse(bytes).and_then(|records| records.excerpt(&every_position(&records)))
        }
        Some(later) => {
            return Err(format!("the lexicon has format version {later}, which needs a newer wug"));
        }
    };
    lexicon.ok_or_else(|| DAMAGED.into())
}

fn every_position(records: &Records<'_>) -> Vec<u32> {
    (0..records.words().len() as u32).collect()
}

/// The records to append so that `excerpt` replaces the words at `positions`.
///
/// `None` if the file must be written afresh: when a word or a sentence's text has gone, which an
/// old record would still hold, or when most of the file would be old records.
fn additions(
    records: &Records<'_>,
    positions: &[u32],
    excerpt: &Lexicon,
) -> Result<Option<Vec<u8>>> {
    let rows_stay = records
        .output_rows()
        .keys()
        .all(|&row| excerpt.output_row(wug_core::OutputRow::Space(row)).is_some());
    let words_stay = excerpt.entries().len() >= positions.len();
    if !records.has_coordinates_of(excerpt) || !rows_stay || !words_stay {
        return Ok(None);
    }

    let mut added = Vec::new();
    let mut stale = records.stale_bytes;
    for (index, entry) in excerpt.entries().iter().enumerate() {
        let record = records::word_record(excerpt, index as u32)?;
        if let Some(old) = positions.get(index).map(|&old| &records.words()[old as usize]) {
            if old.whole == record {
                continue;
            }
            let stays = |text: &str| entry.kept_sentences().any(|kept| kept == text);
            let texts_stay = old.decode().is_some_and(|(old, _)| old.kept_sentences().all(stays));
            if old.word != entry.word || !texts_stay {
                return Ok(None);
            }
            stale += old.whole.len();
        }
        added.extend(record);
    }
    for (row, values) in excerpt.space_output_rows() {
        let old = records.output_rows().get(&row);
        if old != Some(&bytemuck::cast_slice(values)) {
            let record = records::output_row_record(row, values)?;
            stale += old.map_or(0, |_| record.len());
            added.extend(record);
        }
    }
    Ok((2 * stale <= records.bytes + added.len()).then_some(added))
}

/// Every record of the file, once `excerpt` has replaced the words at `positions`.
fn all_records<'a>(
    records: &Records<'a>,
    positions: &[u32],
    excerpt: &Lexicon,
) -> Result<Vec<Cow<'a, [u8]>>> {
    let entries = 0..excerpt.entries().len() as u32;
    let mut fresh = entries.map(|position| records::word_record(excerpt, position));
    let mut all = Vec::new();
    for (position, old) in (0..).zip(records.words()) {
        match positions.binary_search(&position) {
            Ok(_) => all.extend(fresh.next().transpose()?.map(Cow::Owned)),
            Err(_) => all.push(Cow::Borrowed(old.whole)),
        }
    }
    let rows = excerpt.space_output_rows();
    for record in fresh.chain(rows.map(|(row, values)| records::output_row_record(row, values))) {
        all.push(Cow::Owned(record?));
    }
    Ok(all)
}

fn write_whole(
    lexicon: &Lexicon,
    records: &[Cow<'_, [u8]>],
    to: &mut impl Write,
) -> io::Result<()> {
    let record_bytes = records.iter().map(|record| record.len()).sum();
    to.write_all(Header::of(lexicon, record_bytes).bytes())?;
    records.iter().try_for_each(|record| to.write_all(record))
}

/// Adds records after the first `record_bytes`, and only then has the header count them.
fn append(path: &Path, lexicon: &Lexicon, record_bytes: usize, added: &[u8]) -> io::Result<()> {
    files::temporary::wait_for_signal();
    let mut file = File::options().write(true).open(path)?;
    let end = (size_of::<Header>() + record_bytes) as u64;
    // Drops whatever a killed writer left.
    file.set_len(end)?;
    file.seek(SeekFrom::Start(end))?;
    if let Err(fault) = file.write_all(added).and_then(|()| file.sync_data()) {
        // If this fails too, the next writer does it.
        let _ = file.set_len(end);
        return Err(fault);
    }

    file.rewind()?;
    file.write_all(Header::of(lexicon, record_bytes + added.len()).bytes())?;
    file.sync_data()
}

/// A file with a second hard link is never appended to: that name has another lock, and is often
/// a backup.
fn has_one_name(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) == 1);
    #[cfg(not(unix))]
    path.is_file()
}
