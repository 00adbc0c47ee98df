//! Where the formats put their text.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use wug_runtime::{DOCUMENT_MARK, text};

/// Writes paragraphs, each followed by a blank line. A failure to write is kept for
/// [`finish`](Self::finish), so that a full disk never passes for a fault of the document.
pub(crate) struct Prose<'a> {
    file: BufWriter<&'a File>,
    written: io::Result<()>,
    in_paragraph: bool,
    owes_space: bool,
}

impl<'a> Prose<'a> {
    /// Starts the document at `path`.
    pub fn new(file: &'a File, path: &Path) -> Self {
        let mut file = BufWriter::new(file);
        let written =
            write!(file, "{DOCUMENT_MARK}{}\n\n", text::printable(&path.to_string_lossy()));
        Self { file, written, in_paragraph: false, owes_space: false }
    }

    /// Adds to the paragraph. Any run of white space becomes one space.
    pub fn text(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            self.owes_space |= index > 0;
            if !word.is_empty() {
                if self.owes_space && self.in_paragraph {
                    self.verbatim(b" ");
                }
                self.verbatim(word.as_bytes());
            }
        }
    }

    /// Adds text whose own lines matter.
    pub fn verbatim(&mut self, bytes: &[u8]) {
        if self.written.is_ok() {
            self.written = self.file.write_all(bytes);
        }
        self.in_paragraph = true;
        self.owes_space = false;
    }

    pub fn end_paragraph(&mut self) {
        if self.in_paragraph {
            self.verbatim(b"\n\n");
            self.in_paragraph = false;
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.end_paragraph();
        self.written?;
        self.file.flush()
    }
}
