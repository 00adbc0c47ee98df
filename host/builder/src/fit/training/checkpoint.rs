//! A run's whole state in a file: a header, its progress, the weights, then what the optimiser remembers.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use wug_runtime::{Error, Result, files};
use xxhash_rust::xxh3::xxh3_64;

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
}

/// Where a run saves its state, and how often.
#[derive(Clone, Copy)]
pub(in crate::fit) struct Checkpoint<'a> {
    pub path: &'a Path,
    /// Stands for all that decides the result, so that only the same run resumes from the file.
    pub identity: u64,
    pub interval: Duration,
}

impl Checkpoint<'_> {
    pub(super) fn save(self, progress: Progress, arrays: Vec<&mut [f32]>) -> Result<()> {
        let mut body = bytes_of(&progress).to_vec();
        arrays.iter().for_each(|array| body.extend_from_slice(cast_slice(array)));
        let checksum = xxh3_64(&body);
        let header = Header { magic: MAGIC, version: VERSION, identity: self.identity, checksum };
        files::replace(self.path, |file| {
            file.write_all(bytes_of(&header)).and(file.write_all(&body))
        })
    }

    /// Restores the `arrays` of the model with this `name`, if the file exists.
    pub(super) fn load(self, name: &str, arrays: Vec<&mut [f32]>) -> Result<Progress> {
        let floats: usize = arrays.iter().map(|array| array.len()).sum();
        let length = size_of::<Header>() + size_of::<Progress>() + floats * size_of::<f32>();
        let mut bytes = Vec::new();
        match File::open(self.path)
            .and_then(|file| file.take(length as u64).read_to_end(&mut bytes))
        {
            Err(fault) if fault.kind() == ErrorKind::NotFound => return Ok(Progress::default()),
            read => read.map_err(Error::io(self.path))?,
        };

        let refuse = |cause: &str| {
            Err(Error::content(self.path, format!("{cause}: remove it or name another file")))
        };
        let parts = bytes.split_at_checked(size_of::<Header>());
        let Some((header, body)) = parts.filter(|_| bytes.starts_with(&MAGIC)) else {
            return refuse(&format!("this is not a {name} checkpoint"));
        };
        let header: Header = pod_read_unaligned(header);
        if header.version != VERSION {
            return refuse("the checkpoint is from another version of wug");
        } else if header.identity != self.identity {
            return refuse("the checkpoint is of another method, space, corpus or settings");
        } else if bytes.len() < length {
            return refuse("the checkpoint is cut short");
        } else if header.checksum != xxh3_64(body) {
            return refuse("the checkpoint is damaged");
        }

        let (progress, mut stored) = body.split_at(size_of::<Progress>());
        for array in arrays {
            let array: &mut [u8] = cast_slice_mut(array);
            stored.read_exact(array).map_err(Error::io(self.path))?;
        }
        Ok(pod_read_unaligned(progress))
    }
}
