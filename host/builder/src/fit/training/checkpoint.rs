//! A run's whole state in a file: a header, then the weights, then what the optimiser remembers.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use wug_runtime::{Error, Result, files};
use xxhash_rust::xxh3::Xxh3;

use super::model::Model;
use super::optimiser::Optimiser;

/// The same for every model, though context2vec was the first.
const MAGIC: [u8; 8] = *b"\x89WUGC2V\n";
const VERSION: u64 = 1;

/// How far a run has come.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::fit) struct Progress {
    pub rounds: u64,
    pub steps: u64,
    pub targets: u64,
    /// The loss of a target, averaged over the last round.
    pub loss: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    identity: u64,
    /// Of all that follows it.
    checksum: u64,
    progress: Progress,
}

/// Where a run saves its state.
#[derive(Clone, Copy)]
pub(in crate::fit) struct Checkpoint<'a> {
    pub path: &'a Path,
    /// Stands for all that decides the result, so that only the same run resumes from the file.
    pub identity: u64,
}

impl Checkpoint<'_> {
    pub(super) fn save(
        self,
        progress: Progress,
        model: &mut impl Model,
        optimiser: &mut Optimiser,
    ) -> Result<()> {
        let checksum = checksum(&progress, model, optimiser);
        let header =
            Header { magic: MAGIC, version: VERSION, identity: self.identity, checksum, progress };
        files::replace(self.path, |file| {
            file.write_all(bytes_of(&header))?;
            for_each_array(model, optimiser, |array| file.write_all(cast_slice(array)))
        })
    }

    /// Restores `model` and `optimiser`, if the file exists.
    pub(super) fn load<M: Model>(
        self,
        model: &mut M,
        optimiser: &mut Optimiser,
    ) -> Result<Option<Progress>> {
        let mut file = match File::open(self.path) {
            Err(fault) if fault.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file.map_err(Error::io(self.path))?,
        };
        let header = self.read_header(&mut file, M::NAME)?;
        for_each_array(model, optimiser, |array| {
            self.read(&mut file, cast_slice_mut(array), "the checkpoint is cut short")
        })?;
        if checksum(&header.progress, model, optimiser) != header.checksum {
            return Err(self.refusal("the checkpoint is damaged"));
        }
        Ok(Some(header.progress))
    }

    fn read_header(self, file: &mut File, model: &str) -> Result<Header> {
        let foreign = format!("this is not a {model} checkpoint");
        let mut header = Header::zeroed();
        self.read(file, bytes_of_mut(&mut header), &foreign)?;

        if header.magic != MAGIC {
            Err(self.refusal(&foreign))
        } else if header.version != VERSION {
            Err(self.refusal("the checkpoint is from another version of wug"))
        } else if header.identity != self.identity {
            Err(self.refusal("the checkpoint is of another method, space, corpus or settings"))
        } else {
            Ok(header)
        }
    }

    fn read(self, file: &mut File, bytes: &mut [u8], if_short: &str) -> Result<()> {
        file.read_exact(bytes).map_err(|fault| match fault.kind() {
            io::ErrorKind::UnexpectedEof => self.refusal(if_short),
            _ => Error::io(self.path)(fault),
        })
    }

    fn refusal(self, cause: &str) -> Error {
        Error::content(self.path, format!("{cause}: remove it or name another file"))
    }
}

fn checksum(progress: &Progress, model: &mut impl Model, optimiser: &mut Optimiser) -> u64 {
    let mut hash = Xxh3::new();
    hash.update(bytes_of(progress));
    let Ok(()) = for_each_array::<Infallible>(model, optimiser, |array| {
        hash.update(cast_slice(array));
        Ok(())
    });
    hash.digest()
}

/// Visits every array that changes as a run goes on, in the order of the file.
fn for_each_array<E>(
    model: &mut impl Model,
    optimiser: &mut Optimiser,
    mut visit: impl FnMut(&mut [f32]) -> Result<(), E>,
) -> Result<(), E> {
    model.parts().into_iter().try_for_each(|part| visit(part.weights))?;
    model.tables().into_iter().try_for_each(|table| visit(table.weights))?;
    optimiser.arrays().try_for_each(visit)
}
