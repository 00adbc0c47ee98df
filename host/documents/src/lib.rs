//! Turns the documents that people have into plain text, for
//! [`Learner::read`](wug_runtime::Learner::read).
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! use wug_documents::{Documents, Options};
//!
//! std::fs::write(folder.path().join("soup.html"), "<p>Fry the <b>zorp</b>.<script>go()</script>")?;
//! let documents = Documents::open(&[folder.path()], &Options::default())?;
//! assert!(std::fs::read_to_string(&documents.files()[0])?.ends_with("\nFry the zorp.\n\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod formats;
mod input;
mod prose;

use std::collections::BTreeMap;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use walkdir::WalkDir;
use wug_runtime::files::temporary::Temporary;
use wug_runtime::{Error, Result, progress, require};

use self::formats::may_hold_prose;
pub use self::formats::{Format, Options};
pub use self::input::PIECE_BYTES;
use self::input::{Input, line_of, refusal};
use self::prose::Prose;

/// Fixed, so that the text comes out the same on any number of threads.
const BATCHES: usize = 32;

/// The prose of some documents, as files of plain text that last until this is dropped.
///
/// Plain text stays where it is. The rest is converted once, into private temporary files, where
/// each document follows [its name](wug_runtime::DOCUMENT_MARK) and a blank line each paragraph.
#[derive(Default)]
pub struct Documents {
    files: Vec<PathBuf>,
    count: usize,
    passed_over: Vec<PassedOver>,
    converted: Vec<Temporary>,
}

/// A file, or some lines of one, that was left out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// The file or folder.
    #[serde(serialize_with = "as_shown")]
    pub path: PathBuf,
    /// The line of the first fault, counted from one, if it has one.
    pub line: Option<u64>,
    /// Why, and what to do about it.
    pub reason: String,
}

/// A name need not be UTF-8, but JSON must.
fn as_shown<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

struct Document {
    path: PathBuf,
    is_named: bool,
}

impl Documents {
    /// Opens files, folders and pipes. `-` is standard input.
    ///
    /// A file that cannot be read is an error if it was named, and is passed over if it was found
    /// in a folder.
    pub fn open(paths: &[impl AsRef<Path>], options: &Options) -> Result<Self> {
        require!(!paths.is_empty(), BadOption, "name at least one file or folder");
        let mut all = Self::default();
        let mut found = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            match path.is_dir() && path != Path::new("-") {
                true => all.walk(path, options, &mut found),
                false => found.push(Document { path: path.into(), is_named: true }),
            }
        }

        let bar = progress::bar("opening", found.len() as u64);
        let convert = |documents: &[Document]| -> Result<Self> {
            let mut batch = Self::default();
            for document in documents.iter().inspect(|_| bar.inc(1)) {
                match batch.add(document, options).map_err(Error::io(&std::env::temp_dir()))? {
                    Ok(()) => batch.count += 1,
                    Err(fault) if document.is_named => return Err(refusal(&document.path, fault)),
                    Err(fault) => batch.pass_over(&document.path, &fault),
                }
            }
            Ok(batch)
        };
        let size = found.len().div_ceil(BATCHES).max(1);
        for batch in found.par_chunks(size).map(convert).collect::<Vec<_>>() {
            let batch = batch?;
            all.count += batch.count;
            all.files.extend(batch.files);
            all.files.extend(batch.converted.iter().map(|file| file.path().to_owned()));
            all.converted.extend(batch.converted);
            all.passed_over.extend(batch.passed_over);
        }
        if all.count == 0 {
            let causes = [vec!["there is no document to read here".into()], all.warnings()];
            return Err(Error::content(paths[0].as_ref(), causes.concat().join("; ")));
        }
        Ok(all)
    }

    fn pass_over(&mut self, path: &Path, fault: &io::Error) {
        let reason = fault.to_string();
        self.passed_over.push(PassedOver { path: path.into(), line: line_of(fault), reason });
    }

    fn walk(&mut self, folder: &Path, options: &Options, found: &mut Vec<Document>) {
        let mut entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            if let Err(fault) = &entry {
                fault.io_error().inspect(|why| self.pass_over(fault.path().unwrap_or(folder), why));
            }
            let Ok(entry) = entry else { continue };
            let path = entry.path();
            let cause = if entry.file_name().as_encoded_bytes().starts_with(b".") {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
                "hidden files and folders are read only when they are named"
            } else if entry.file_type().is_dir() {
                continue;
            } else if !path.is_file() {
                "pipes and links to folders are read only when they are named"
            } else if options.format.is_none() && !may_hold_prose(path) {
                "by its extension this is not a document: name it to read it all the same"
            } else {
                found.push(Document { path: path.into(), is_named: false });
                continue;
            };
            self.pass_over(path, &io::Error::other(cause));
        }
    }

    /// The outer error is the temporary file's, and the inner one the document's.
    fn add(&mut self, document: &Document, options: &Options) -> io::Result<io::Result<()>> {
        let path = &document.path;
        let input = match Input::open(path) {
            Ok(input) => input,
            Err(fault) => return Ok(Err(fault)),
        };
        let format = options.format.unwrap_or_else(|| Format::of(path, &input.start));
        if format == Format::Text && path.is_file() && path != Path::new("-") {
            // One bad file in a folder must not stop the reading halfway.
            let checked = if document.is_named { Ok(()) } else { input.for_each_block(|_| {}) };
            return Ok(checked.map(|()| self.files.push(path.into())));
        }

        if self.converted.is_empty() {
            self.converted.push(Temporary::private("wug-text-")?);
        }
        let mut file = self.converted[0].file();
        let start = file.stream_position()?;
        let mut prose = Prose::new(file, path);
        let outcome = format.read(input, options, &mut prose);
        prose.finish()?;
        if outcome.is_err() {
            file.set_len(start)?;
            file.seek(SeekFrom::Start(start))?;
        }
        Ok(outcome.map(|loss| loss.iter().for_each(|loss| self.pass_over(path, loss))))
    }

    /// The files of plain text, which may be compressed. Each can be read any number of times.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// How many documents the text comes from.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The files, and parts of files, that were left out.
    pub fn passed_over(&self) -> &[PassedOver] {
        &self.passed_over
    }

    /// [`passed_over`](Self::passed_over) for a person: one line for each reason.
    pub fn warnings(&self) -> Vec<String> {
        let mut by_reason: BTreeMap<&str, Vec<&PassedOver>> = BTreeMap::new();
        for file in &self.passed_over {
            by_reason.entry(&file.reason).or_default().push(file);
        }
        let describe = |(reason, files): (&str, Vec<&PassedOver>)| {
            let line = files[0].line.map(|line| format!(" (line {line})")).unwrap_or_default();
            let more = if files.len() > 1 { &format!(" and {} more", files.len() - 1) } else { "" };
            format!("passed over {}{line}{more}: {reason}", files[0].path.display())
        };
        by_reason.into_iter().map(describe).collect()
    }
}
