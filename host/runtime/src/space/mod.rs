//! Spaces on a host: read from a file, built in, or just made.

mod draft;
mod held;
pub mod vectors;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use wug_core::space::format;
use wug_core::{Casing, Table};

pub use self::draft::{Draft, Section, Vocabulary};
use self::held::Held;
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
    held: Held,
    path: Option<PathBuf>,
}

impl Space {
    /// Reads a `.wug` file into memory and verifies it. Nothing done to the file matters after that.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(Error::content(path, "this is a folder, not a space"));
        }
        let file = File::open(path).map_err(Error::io(path))?;
        // Gigabytes of something else are refused unread.
        let mut start = Vec::new();
        (&file)
            .take(format::MAGIC.len() as u64)
            .read_to_end(&mut start)
            .map_err(Error::io(path))?;
        if !format::MAGIC.starts_with(&start) {
            return Err(Error::content(path, wug_core::Error::NotASpace));
        }
        let held = Held::new(files::read_whole(&file).map_err(Error::io(path))?);
        let held = held.map_err(|cause| Error::content(path, cause))?;
        Self { held, path: Some(path.into()) }.verified()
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
        Self { held: Held::new(words)?, path: None }.verified()
    }

    /// The English space that is built into wug. It is verified on the first call.
    pub fn built_in() -> Result<Self> {
        static BUILT_IN: LazyLock<Result<Held, wug_core::Error>> = LazyLock::new(|| {
            let held = Held::new(wug_english::SPACE)?;
            held.view().verify().map(|()| held)
        });
        Ok(Self { held: BUILT_IN.clone()?, path: None })
    }

    fn verified(self) -> Result<Self> {
        self.verify().map(|()| self)
    }

    /// Writes the space, replacing any file at `path` atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::replace(path.as_ref(), |file| file.write_all(self.view().bytes()))
    }

    /// The words and tables.
    pub fn view(&self) -> &wug_core::Space<'_> {
        self.held.view()
    }

    /// The file that the space was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// How the space was made, and whom to credit.
    pub fn note(&self) -> String {
        String::from_utf8_lossy(self.view().section(format::NOTE).unwrap_or_default()).into()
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
        let mut vector = vec![0.0; self.view().dimensions()];
        self.view().meaning().read(row, &mut vector);
        vector
    }

    /// Names this space's file in an error that is about it.
    pub fn blame(&self, cause: wug_core::Error) -> Error {
        use wug_core::Error::{Damaged, MissingTable, NotFitted};
        match (&self.path, cause) {
            (Some(path), Damaged(_) | MissingTable(_) | NotFitted(_)) => {
                Error::content(path, cause)
            }
            _ => cause.into(),
        }
    }

    /// A copy with these sections added, in place of any with the same tags.
    pub fn with_sections(&self, added: Vec<Section<'_>>) -> Result<Self> {
        self.replacing_sections(|_| false, added)
    }

    /// [`Space::with_sections`], also without any section whose tag `is_stale`.
    pub fn replacing_sections(
        &self,
        is_stale: fn([u8; 4]) -> bool,
        added: Vec<Section<'_>>,
    ) -> Result<Self> {
        let view = self.view();
        let is_replaced = |tag| is_stale(tag) || added.iter().any(|section| section.tag == tag);
        let kept = view.tags().filter(|&tag| !is_replaced(tag));
        let mut sections: Vec<_> =
            kept.filter_map(|tag| Some(Section::bytes(tag, view.section(tag)?))).collect();
        sections.extend(added);
        draft::assemble(sections)
    }
}

impl std::fmt::Debug for Space {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let view = self.view();
        write!(f, "Space({} words, {} dimensions)", view.words(), view.dimensions())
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
