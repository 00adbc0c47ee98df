//! A corpus as row numbers in a temporary file, so that later passes cost no unpacking or lookup.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use wug_core::Random;
use wug_runtime::files::fold_chunks;
use wug_runtime::{Error, Result, require};

/// Stands for a word that the space lacks.
pub(crate) const UNKNOWN: u32 = u32::MAX;

const SENTENCE_END: u32 = u32::MAX - 1;

/// Added to every code in the file, which wraps the two markers round to the shortest varints.
const BIAS: u32 = 2;

struct Extent {
    place: (usize, usize),
    offset: u64,
    bytes: usize,
}

/// Pieces of about a megabyte of text each, in the order of the files.
pub(crate) struct EncodedCorpus {
    file: Mutex<File>,
    pieces: Vec<Extent>,
}

/// One piece of an [`EncodedCorpus`].
pub(crate) struct Piece(Vec<u32>);

impl Piece {
    /// Each sentence's rows, with [`UNKNOWN`] for the words that have none.
    pub fn sentences(&self) -> impl Iterator<Item = &[u32]> {
        self.0.split(|&code| code == SENTENCE_END).filter(|sentence| !sentence.is_empty())
    }
}

fn scratch_fault(source: io::Error) -> Error {
    Error::io(&std::env::temp_dir())(source)
}

impl EncodedCorpus {
    /// Encodes each line with `encode`, which appends its rows.
    pub fn new(paths: &[PathBuf], encode: impl Fn(&str, &mut Vec<u32>) + Sync) -> Result<Self> {
        let file = Mutex::new(tempfile::tempfile().map_err(scratch_fault)?);
        let knows_a_word = AtomicBool::new(false);
        let extents = fold_chunks(paths, "encoding", |extents: &mut Vec<Extent>, chunk| {
            let mut codes = Vec::new();
            for line in chunk.lines() {
                encode(line, &mut codes);
                codes.push(SENTENCE_END);
            }
            knows_a_word.fetch_or(codes.iter().any(|&code| code < SENTENCE_END), Relaxed);
            codes.iter_mut().for_each(|code| *code = code.wrapping_add(BIAS));
            let bytes = postcard::to_stdvec(&codes).map_err(Error::request)?;
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            let offset = file.stream_position().map_err(scratch_fault)?;
            extents.push(Extent { place: chunk.place, offset, bytes: bytes.len() });
            file.write_all(&bytes).map_err(scratch_fault)
        })?;
        let knows_a_word = knows_a_word.into_inner();
        require!(knows_a_word, TooLittleText, "the corpus holds no word that the space knows");
        let mut pieces: Vec<Extent> = extents.into_iter().flatten().collect();
        pieces.sort_unstable_by_key(|extent| extent.place);
        Ok(Self { file, pieces })
    }

    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// The pieces of the round with this number, when each round reads `count`. Every epoch reads
    /// each piece once, in an order of its own.
    pub fn pieces_of_round(&self, round: u64, count: usize, seed: u64) -> Vec<usize> {
        let order = |epoch| {
            let mut order: Vec<usize> = (0..self.pieces()).collect();
            Random::stream(!seed, epoch).shuffle(&mut order);
            order
        };
        let read = round * count as u64;
        let first_epoch = read / self.pieces() as u64;
        let turn = (read % self.pieces() as u64) as usize;
        (first_epoch..).flat_map(order).skip(turn).take(count).collect()
    }

    pub fn piece(&self, index: usize) -> Result<Piece> {
        let Extent { offset, bytes, .. } = self.pieces[index];
        let mut bytes = vec![0; bytes];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset)).map_err(scratch_fault)?;
        file.read_exact(&mut bytes).map_err(scratch_fault)?;
        drop(file);
        let mut codes: Vec<u32> = postcard::from_bytes(&bytes).map_err(Error::request)?;
        codes.iter_mut().for_each(|code| *code = code.wrapping_sub(BIAS));
        Ok(Piece(codes))
    }
}
