//! Hands the text of some files to every thread, a piece at a time.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::error::require;
use crate::files::{self, Reader};
use crate::progress::ProgressBar;
use crate::{Error, Result, limits, progress};

/// Whole lines of one file. A line longer than a chunk is cut between words.
pub struct Chunk {
    /// The file's index and the chunk's within it, which order chunks whatever thread had them.
    pub place: (usize, usize),
    text: String,
}

impl Chunk {
    /// All of it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Those that are not empty.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.text.split('\n').flat_map(|line| line.split('\r'));
        lines.filter(|line| !line.is_empty())
    }
}

/// How far one file has been read. It is opened for its first chunk, and closed after its last.
#[derive(Default)]
struct Source {
    reader: Option<Reader>,
    chunks: usize,
    lines: u64,
    /// Read, but after the last place where the previous chunk could be cut.
    carried: Vec<u8>,
}

impl Source {
    fn next_text(&mut self, path: &Path, bar: &ProgressBar) -> Result<Option<String>> {
        self.chunks += 1;
        if self.chunks == 1 {
            let bytes = File::open(path).and_then(|file| files::unpack(bar.wrap_read(file)));
            self.reader = Some(files::decode(bytes.map_err(Error::io(path))?));
        }
        // It is put back once the chunk proves sound, so that no thread reads on past a fault.
        let Some(mut reader) = self.reader.take() else { return Ok(None) };
        let mut bytes = std::mem::take(&mut self.carried);
        let room = limits::LINE_BYTES - bytes.len();
        bytes.reserve(room);
        reader.by_ref().take(room as u64).read_to_end(&mut bytes).map_err(Error::io(path))?;
        if let Some(advice) = (self.chunks == 1).then(|| files::not_text(&bytes)).flatten() {
            return Err(Error::content(path, advice));
        }

        let is_full = bytes.len() == limits::LINE_BYTES;
        if is_full {
            let cut = last_blank_line(&bytes)
                .or_else(|| memchr::memrchr2(b'\n', b'\r', &bytes))
                .or_else(|| bytes.iter().rposition(u8::is_ascii_whitespace));
            let cause = format!("over {} bytes without white space: is this text?", bytes.len());
            let cut = cut.ok_or_else(|| Error::at_line(path, self.lines + 1, cause))?;
            self.carried = bytes.split_off(cut + 1);
        }
        let lines_in = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u64;
        let text = String::from_utf8(bytes).map_err(|fault| {
            let before = &fault.as_bytes()[..fault.utf8_error().valid_up_to()];
            Error::at_line(path, self.lines + lines_in(before) + 1, files::NOT_UTF8)
        })?;
        self.lines += lines_in(text.as_bytes());
        self.reader = is_full.then_some(reader);
        Ok(Some(text))
    }
}

/// Where the last blank line of the second half of `bytes` ends, so that a paragraph stays whole.
fn last_blank_line(bytes: &[u8]) -> Option<usize> {
    let ends_blank = |&at: &usize| {
        matches!(bytes[..=at], [.., b'\n', b'\n'] | [.., b'\r', b'\r'] | [.., b'\n', b'\r', b'\n'])
    };
    (bytes.len() / 2..bytes.len()).rev().find(ends_blank)
}

/// Feeds every chunk of `paths` to `visit`, on all threads, and returns each thread's state.
pub fn fold_chunks<State: Default + Send>(
    paths: &[PathBuf],
    label: &'static str,
    visit: impl Fn(&mut State, Chunk) -> Result<()> + Sync,
) -> Result<Vec<State>> {
    let size = |path: &PathBuf| path.metadata().map(|file| file.len()).map_err(Error::io(path));
    let bar = progress::bar(label, paths.iter().map(size).sum::<Result<u64>>()?);
    let sources: Vec<Mutex<Source>> = paths.iter().map(|_| Mutex::default()).collect();
    let next_chunk = |file: usize| {
        let mut source = sources[file].lock().unwrap_or_else(PoisonError::into_inner);
        let text = source.next_text(&paths[file], &bar)?;
        Ok::<_, Error>(text.map(|text| Chunk { place: (file, source.chunks), text }))
    };
    let claimed = AtomicUsize::new(0);
    let failed = AtomicBool::new(false);
    let work = || {
        let mut state = State::default();
        // Each thread unpacks a file of its own while there are any, then helps with the rest.
        let own = std::iter::repeat_with(|| claimed.fetch_add(1, Relaxed));
        for file in own.take_while(|&file| file < paths.len()).chain(0..paths.len()) {
            while !failed.load(Relaxed)
                && let Some(chunk) = next_chunk(file)?
            {
                visit(&mut state, chunk)?;
            }
        }
        Ok(state)
    };
    let threads = (0..rayon::current_num_threads()).into_par_iter();
    threads.map(|_| work().inspect_err(|_| failed.store(true, Relaxed))).collect()
}

/// The paths of a corpus that will be read more than once, which rules out pipes.
pub fn rereadable(corpus: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    require!(!corpus.is_empty(), BadOption, "name at least one corpus file");
    let paths: Vec<PathBuf> = corpus.iter().map(|path| path.as_ref().into()).collect();
    for path in &paths {
        if !path.metadata().map_err(Error::io(path))?.is_file() {
            let cause = "a corpus must be files, not a folder or a pipe: it is read twice";
            return Err(Error::content(path, cause));
        }
    }
    Ok(paths)
}
