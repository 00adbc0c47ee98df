//! A run's whole state in a file: a header, then every array of floats.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use wug_runtime::{Error, Result, files};
use xxhash_rust::xxh3::Xxh3;

const MAGIC: [u8; 8] = *b"\x89WUGC2V\n";
const VERSION: u64 = 1;

/// How far a run has come.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Progress {
    pub rounds: u64,
    pub steps: u64,
    pub words: u64,
    /// The loss of a word, averaged over the last round.
    pub loss: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// Stands for the space, the text and the settings.
    run: u64,
    /// Of all that follows it.
    checksum: u64,
    progress: Progress,
}

fn checksum(progress: &Progress, parts: &[&mut [f32]]) -> u64 {
    let mut hash = Xxh3::new();
    hash.update(bytes_of(progress));
    parts.iter().for_each(|part| hash.update(cast_slice(part)));
    hash.digest()
}

pub(super) fn save(path: &Path, run: u64, progress: Progress, parts: &[&mut [f32]]) -> Result<()> {
    let checksum = checksum(&progress, parts);
    let header = Header { magic: MAGIC, version: VERSION, run, checksum, progress };
    files::replace(path, |file| {
        file.write_all(bytes_of(&header))?;
        parts.iter().try_for_each(|part| file.write_all(cast_slice(part)))
    })
}

/// Fills `parts` from the checkpoint at `path`, if there is one.
pub(super) fn load(path: &Path, run: u64, parts: &mut [&mut [f32]]) -> Result<Option<Progress>> {
    let mut file = match File::open(path) {
        Err(fault) if fault.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file.map_err(Error::io(path))?,
    };
    let refuse = |cause| Error::content(path, format!("{cause}: remove it or name another file"));
    let mut read = |bytes: &mut [u8], if_short| match file.read_exact(bytes) {
        Err(fault) if fault.kind() == io::ErrorKind::UnexpectedEof => Err(refuse(if_short)),
        read => read.map_err(Error::io(path)),
    };
    let (mut header, foreign) = (Header::zeroed(), "this is not a context2vec checkpoint");
    read(bytes_of_mut(&mut header), foreign)?;
    if header.magic != MAGIC {
        return Err(refuse(foreign));
    } else if header.version != VERSION {
        return Err(refuse("the checkpoint is from another version of wug"));
    } else if header.run != run {
        return Err(refuse("the checkpoint is of another space, corpus or settings"));
    }
    parts
        .iter_mut()
        .try_for_each(|part| read(cast_slice_mut(part), "the checkpoint is cut short"))?;
    match checksum(&header.progress, parts) == header.checksum {
        true => Ok(Some(header.progress)),
        false => Err(refuse("the checkpoint is damaged")),
    }
}
