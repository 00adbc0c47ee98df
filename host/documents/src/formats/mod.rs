//! The formats, and how each is told from the others.

mod html;
mod json;
mod markdown;
mod rst;
mod table;
mod xml;

use std::path::Path;

use wug_runtime::text::is_stop_word;

use crate::fault::Fault;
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

/// The field that holds a record's text unless another is named.
const USUAL_FIELD: &str = "text";

/// Fields that say who somebody is, or where. They are read only when they are named.
fn is_personal(field: &str) -> bool {
    let field = field.to_lowercase();
    let endings = ["name", "address", "addr", "street", "email", "phone", "author", "location"];
    endings
        .iter()
        .any(|ending| field.trim_end_matches(|c: char| !c.is_alphabetic()).ends_with(ending))
}

/// Names, addresses, ids and labels are short, or mostly capitalised words and numbers.
fn is_prose(value: &str) -> bool {
    let is_plain = |word: &&str| {
        let is_name = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        word.starts_with(char::is_alphabetic) && !is_name
    };
    let words: Vec<&str> = value.split_whitespace().collect();
    let has_grammar = words.len() >= 5
        || words.iter().any(|word| is_stop_word(word.trim_matches(|c: char| !c.is_alphabetic())));
    words.len() >= 2
        && has_grammar
        && 2 * words.iter().skip(1).copied().filter(is_plain).count() >= words.len()
}

/// Writes one value of a record. Exports of reviews and posts often hold HTML.
fn write_value(value: &str, prose: &mut Prose<'_>) {
    if html::has_tags(value) {
        html::write_fragment(value, prose);
    } else if !value.trim().is_empty() {
        prose.verbatim(value.trim().as_bytes());
    }
    prose.end_paragraph();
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

    /// Writes a document's prose. It may give a fault that cost only a part of the document.
    pub(crate) fn convert(
        self,
        input: Input,
        options: &Options,
        prose: &mut Prose<'_>,
    ) -> Result<Option<Fault>, Fault> {
        let field = options.field.as_deref();
        match self {
            Self::Text => input.for_each_block(|block| prose.verbatim(block))?,
            Self::Html => html::convert(input, prose)?,
            Self::Xml => xml::convert(input, prose)?,
            Self::Markdown => markdown::convert(input, prose)?,
            Self::Rst => rst::convert(input, prose)?,
            Self::Json => return json::convert(input, field, prose),
            Self::Csv => return table::convert(input, field, prose),
        }
        Ok(None)
    }
}
