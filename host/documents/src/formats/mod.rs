//! The formats, and how each is told from the others.

mod markup;
mod records;
mod rst;

use std::io;
use std::path::Path;

use self::markup::Page;
use self::records::Loss;
use crate::input::Input;
use crate::prose::Prose;

/// The settings of [`Documents::open`](crate::Documents::open).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The format of every file. Without it, each is told by its extension or its first bytes.
    pub format: Option<Format>,
    /// Where a record's text is: a column's name or number, or a JSON key such as `post.body`.
    /// Without it, that is `text`, or else the columns or values that hold sentences.
    pub field: Option<String>,
}

/// A kind of document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// Plain text
    Text,
    /// HTML
    Html,
    /// XML, such as RSS, DocBook or JATS
    Xml,
    /// Markdown
    Markdown,
    /// reStructuredText
    Rst,
    /// JSON Lines, or one JSON value
    #[cfg_attr(feature = "clap", value(alias = "jsonl"))]
    Json,
    /// A table with commas, semicolons or tabs between its columns
    #[cfg_attr(feature = "clap", value(alias = "tsv"))]
    Csv,
}

/// The extension in lower case, under any of compression. Sphinx adds `.txt` to its sources.
fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let unpacked = [".gz", ".xz", ".bz2"].iter().find_map(|packed| name.strip_suffix(packed));
    match unpacked.unwrap_or(&name) {
        name if name.ends_with(".rst.txt") => Some("rst".into()),
        name => name.rsplit_once('.').map(|(_, extension)| extension.into()),
    }
}

/// Whether a file in a folder is worth opening. Documents that need converting are, so that the
/// user is told how. Most `.json` and `.xml` files hold settings.
pub(crate) fn may_hold_prose(path: &Path) -> bool {
    extension(path).is_none_or(|extension| match extension.as_str() {
        "json" | "xml" => false,
        "txt" | "text" | "pdf" | "doc" | "docx" | "odt" | "epub" | "rtf" | "xlsx" => true,
        other => Format::by_extension(other).is_some(),
    })
}

impl Format {
    fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "html" | "htm" | "xhtml" => Self::Html,
            "xml" | "nxml" | "rss" | "atom" => Self::Xml,
            "md" | "markdown" | "mdx" => Self::Markdown,
            "rst" => Self::Rst,
            "jsonl" | "ndjson" | "json" => Self::Json,
            "csv" | "tsv" => Self::Csv,
            _ => return None,
        })
    }

    pub(crate) fn of(path: &Path, start: &[u8]) -> Self {
        let start = start.trim_ascii_start().to_ascii_lowercase();
        let starts = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark.as_bytes()));
        let format = match extension(path).as_deref().and_then(Self::by_extension) {
            Some(format) => format,
            None if starts(&["<?xml", "<!doctype", "<html"]) => Self::Xml,
            None if starts(&["{\"", "{ \"", "[{\""]) => Self::Json,
            None => Self::Text,
        };
        let mut tags = start.split(|&byte| byte == b'<').skip(1);
        let root = tags.find(|tag| !tag.starts_with(b"?") && !tag.starts_with(b"!--"));
        let is_html =
            root.is_some_and(|tag| tag.starts_with(b"html") || tag.starts_with(b"!doctype html"));
        if format == Self::Xml && is_html { Self::Html } else { format }
    }

    pub(crate) fn read(self, input: Input, how: &Options, to: &mut Prose) -> io::Result<Loss> {
        match self {
            Self::Text => input.for_each_block(|block| to.verbatim(block))?,
            Self::Html => Page::default().read(&input.held.clone(), input, to)?,
            Self::Xml => markup::xml(input, to)?,
            Self::Markdown => markup::markdown(input, to)?,
            Self::Rst => rst::convert(input, to)?,
            Self::Json => return records::json(input, how.field.as_deref(), to),
            Self::Csv => return records::table(input, how.field.as_deref(), to),
        }
        Ok(None)
    }
}
