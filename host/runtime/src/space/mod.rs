//! Spaces on a host: read from a file, built in, or just made.

mod draft;
pub mod vectors;

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use wug_core::space::format::{MAGIC, NOTE, Tag};
use wug_core::{Casing, Table};

pub use self::draft::{Draft, Section, Vocabulary};
use crate::{Error, Result, files, text};

/// A smaller space is checked before threads could be started.
const THREADED_BYTES: usize = 16 << 20;

/// A read-only word space, whose every byte has been checked. Cloning one is cheap.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// wug_runtime::Space::built_in()?.save(path("english.wug"))?;
/// let space = wug_runtime::Space::open(path("english.wug"))?;
/// assert_eq!(space.vector("Violin").map(|vector| vector.len()), Some(space.info().dimensions));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Space {
    view: wug_core::Space<'static>,
    /// What keeps the view's bytes alive.
    _memory: Arc<dyn Send + Sync + RefUnwindSafe>,
    path: Option<PathBuf>,
}

impl Space {
    #[allow(unsafe_code)]
    fn over<T: bytemuck::Pod>(
        memory: impl Deref<Target = [T]> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Result<Self, wug_core::Error> {
        let memory = Arc::new(memory);
        let bytes: *const [u8] = bytemuck::cast_slice(&memory);
        // SAFETY: nothing else can reach the bytes, so they never move or change. They live as long
        // as the space, and `view` lends the view for no longer than that.
        Ok(Self { view: wug_core::Space::open(unsafe { &*bytes })?, _memory: memory, path: None })
    }

    /// Reads a `.wug` file into memory and verifies it. Nothing done to the file matters after that.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(Error::content(path, "this is a folder, not a space"));
        }
        let file = File::open(path).map_err(Error::io(path))?;
        // Gigabytes of something else are refused unread.
        let mut start = Vec::new();
        (&file).take(MAGIC.len() as u64).read_to_end(&mut start).map_err(Error::io(path))?;
        if !MAGIC.starts_with(&start) {
            return Err(Error::content(path, wug_core::Error::NotASpace));
        }
        let space = Self::over(files::read_whole(&file).map_err(Error::io(path))?);
        let space = space.map_err(|cause| Error::content(path, cause))?;
        Self { path: Some(path.into()), ..space }.verified()
    }

    /// The same as [`Space::open`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path)
    }

    /// A verified copy of the space in the bytes of a `.wug` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        // Words are aligned as a space must be.
        let mut words = vec![0_u32; bytes.len().div_ceil(size_of::<u32>())];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self::over(words)?.verified()
    }

    /// The English space that is built into wug. It is verified on the first call.
    pub fn built_in() -> Result<Self> {
        static BUILT_IN: LazyLock<Result<Space, wug_core::Error>> = LazyLock::new(|| {
            Space::over(wug_english::SPACE).and_then(|space| space.view.verify().map(|()| space))
        });
        Ok(BUILT_IN.clone()?)
    }

    fn verified(self) -> Result<Self> {
        self.verify().map(|()| self)
    }

    /// Writes the space, replacing any file at `path` atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::replace(path.as_ref(), |file| file.write_all(self.view.bytes()))
    }

    /// The words and tables.
    pub fn view(&self) -> &wug_core::Space<'_> {
        &self.view
    }

    /// The file that the space was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// How the space was made, and whom to credit.
    pub fn note(&self) -> String {
        String::from_utf8_lossy(self.view.section(NOTE).unwrap_or_default()).into()
    }

    /// Checks every section against its checksum, as opening the space did.
    pub fn verify(&self) -> Result<()> {
        let view = self.view();
        let verdict = match view.bytes().len() {
            ..THREADED_BYTES => view.verify(),
            _ => view.directory().par_iter().try_for_each(|entry| view.verify_section(entry)),
        };
        verdict.map_err(|cause| self.blame(cause))
    }

    /// The row of `word`, however its accents are composed: as written, or else in lower case.
    pub fn find(&self, word: &str) -> Option<u32> {
        let view = self.view();
        let find = |casing| view.find(&text::spelled(word, casing)?);
        view.find(word).or_else(|| find(view.casing())).or_else(|| find(Casing::Lower))
    }

    /// The vector of `word`.
    pub fn vector(&self, word: &str) -> Option<Vec<f32>> {
        Some(self.row_vector(self.find(word)?))
    }

    /// The vector of the word at `row`.
    pub fn row_vector(&self, row: u32) -> Vec<f32> {
        decoded_rows(&self.view.meaning(), [row].into_iter())
    }

    /// Names this space's file in an error that is about it.
    pub fn blame(&self, cause: wug_core::Error) -> Error {
        use wug_core::Error::{Damaged, MissingTable, NotFitted};
        let is_its_own = matches!(cause, Damaged(_) | MissingTable(_) | NotFitted(_));
        self.path().filter(|_| is_its_own).map_or(cause.into(), |path| Error::content(path, cause))
    }

    /// A copy with these sections added, in place of any with the same tags.
    pub fn with_sections(&self, added: Vec<Section<'_>>) -> Result<Self> {
        self.replacing_sections(|_| false, added)
    }

    /// [`Space::with_sections`], also without any section whose tag `is_stale`.
    pub fn replacing_sections(&self, is_stale: fn(Tag) -> bool, new: Vec<Section>) -> Result<Self> {
        let is_replaced = |tag| is_stale(tag) || new.iter().any(|section| section.tag == tag);
        let kept = Vec::from_iter(self.view.tags().filter(|&tag| !is_replaced(tag)));
        let section = |tag| Some(Section::bytes(tag, self.view.section(tag)?));
        draft::assemble(kept.into_iter().filter_map(section).chain(new).collect())
    }
}

impl std::fmt::Debug for Space {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Space({} words, {} dimensions)", self.view.words(), self.view.dimensions())
    }
}

/// Every row of a table as `f32`s, end to end.
pub fn decoded(table: &Table<'_>) -> Vec<f32> {
    decoded_rows(table, 0..table.rows() as u32)
}

/// Some rows of a table as `f32`s, end to end.
pub fn decoded_rows(table: &Table<'_>, rows: impl ExactSizeIterator<Item = u32>) -> Vec<f32> {
    let mut values = vec![0.0; rows.len() * table.dimensions()];
    for (row, vector) in rows.zip(values.chunks_exact_mut(table.dimensions())) {
        table.add(row, 1.0, vector);
    }
    values
}
