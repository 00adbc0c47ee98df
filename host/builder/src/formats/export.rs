//! Writes a space for other tools.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use wug_core::TableKind;
use wug_core::space::format::ESTIMATED_COUNTS;
use wug_runtime::{Lexicon, Result, Space, files};

use super::listing::{self, Listing};
use super::{binary, fasttext, text};

/// A format that [`export`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A header, then a line for each word. fastText's .vec is the same.
    #[cfg_attr(feature = "clap", value(alias = "fasttext-vec"))]
    Word2vecText,
    /// A header, then each word and its raw floats.
    Word2vecBinary,
    /// A line for each word, with no header.
    Glove,
    /// A fastText model without subwords, with the counts and output weights.
    #[cfg_attr(feature = "clap", value(alias = "fasttext-bin"))]
    FasttextBinary,
}

impl Format {
    fn for_name(path: &Path) -> Self {
        let name = path.file_stem().filter(|_| is_packed(path)).map_or(path, Path::new);
        if has_extension(name, "bin") { Self::Word2vecBinary } else { Self::Word2vecText }
    }
}

fn is_packed(path: &Path) -> bool {
    has_extension(path, "gz") || has_extension(path, "xz")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The settings of [`export`]. The files are those that [`import`](crate::import) reads.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct ExportOptions {
    /// The format. Without one, a name in .bin is word2vec-binary and any other word2vec-text.
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub format: Option<Format>,
    /// Where to write the output weights that go with the vectors.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub output_vectors: Option<PathBuf>,
    /// Where to write the CBOW input vectors.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub cbow_input: Option<PathBuf>,
    /// Where to write the CBOW output weights.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub cbow_output: Option<PathBuf>,
    /// Where to write each word with its count.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub counts: Option<PathBuf>,
}

impl ExportOptions {
    /// Every file that exporting to `vectors` writes.
    pub fn outputs<'a>(&'a self, vectors: &'a Path) -> impl Iterator<Item = &'a Path> {
        let others = [&self.output_vectors, &self.cbow_input, &self.cbow_output, &self.counts];
        others.into_iter().flatten().map(PathBuf::as_path).chain([vectors])
    }
}

/// What [`export`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The number of vectors.
    pub words: usize,
    /// Their length.
    pub dimensions: usize,
    /// Their format.
    pub format: Format,
    /// Anything that could not be written as it was.
    pub warnings: Vec<String>,
}

/// Writes a space's vectors, compressed if `path` ends in `.gz` or `.xz`.
///
/// The words of `lexicon` replace rows of the same spelling, and otherwise come last. A space
/// inside a word becomes `_`, because other tools would split the word there. Other control
/// characters become escapes, such as `\u{1b}`.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// # std::fs::write(path("glove.txt"), "cat 0.5 1\ndog 1 0.5\n")?;
/// # let space = wug_build::import(path("glove.txt"), &wug_build::ImportOptions::default())?;
/// wug_build::export(&space, None, path("vectors.txt"), &wug_build::ExportOptions::default())?;
/// assert!(std::fs::read_to_string(path("vectors.txt"))?.starts_with("2 2\ncat "));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn export(
    space: &Space,
    lexicon: Option<&Lexicon>,
    path: impl AsRef<Path>,
    options: &ExportOptions,
) -> Result<Exported> {
    let path = path.as_ref();
    let view = space.view();
    files::check_outputs(space.path(), options.outputs(path))?;
    let lexicon = lexicon.map(|lexicon| lexicon.in_space(space)).transpose()?;
    let (words, warning) = listing::words(space, lexicon.as_deref().map_or(&[], Lexicon::entries));
    let mut warnings = Vec::from_iter(warning);
    let other = |kind| Some(Listing::covered(&words, view.table(kind)?));

    let format = options.format.unwrap_or(Format::for_name(path));
    let meaning = Listing { words: &words, table: view.meaning(), is_meaning: true };
    let mut tables = vec![(path, format, meaning)];
    for (kind, path) in [
        (TableKind::SkipGramOutput, &options.output_vectors),
        (TableKind::CbowInput, &options.cbow_input),
        (TableKind::CbowOutput, &options.cbow_output),
    ] {
        let Some(path) = path else { continue };
        let listing = other(kind).ok_or(space.blame(wug_core::Error::MissingTable(kind)))?;
        // A fastText file is a whole model, not one table.
        let format = options.format.filter(|&format| format != Format::FasttextBinary);
        tables.push((path, format.unwrap_or(Format::for_name(path)), listing));
    }
    for (path, format, listing) in &tables {
        write_packed(path, matches!(format, Format::Word2vecText | Format::Glove), |file| {
            if matches!(format, Format::Word2vecText | Format::Word2vecBinary) {
                writeln!(file, "{} {}", listing.words.len(), listing.table.dimensions())?;
            }
            match format {
                Format::Word2vecText | Format::Glove => listing.write_rows(file, text::write_row),
                Format::Word2vecBinary => listing.write_rows(file, binary::write_row),
                Format::FasttextBinary => {
                    fasttext::write(file, listing, other(TableKind::SkipGramOutput).as_ref())
                }
            }
        })?;
    }
    if let Some(path) = &options.counts {
        write_packed(path, true, |file| {
            words.iter().try_for_each(|word| writeln!(file, "{} {}", word.spelling, word.count))
        })?;
        if view.meta().flags & ESTIMATED_COUNTS != 0 {
            warnings.push("The counts are estimates from the order of the rows.".into());
        }
    }
    Ok(Exported { words: words.len(), dimensions: view.dimensions(), format, warnings })
}

/// Compresses at a quick level: digits and floats gain little from a slow one.
fn write_packed(
    path: &Path,
    is_text: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let buffered = |packer: &mut dyn Write| {
        let mut buffer = BufWriter::new(packer);
        write(&mut buffer)?;
        buffer.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    };
    files::replace(path, |file| {
        if file.get_ref().is_terminal() && (!is_text || is_packed(path)) {
            Err(io::Error::other("a terminal cannot show this format: name a file or a pipe"))
        } else if has_extension(path, "gz") {
            let mut packer = flate2::write::GzEncoder::new(file, flate2::Compression::new(2));
            buffered(&mut packer).and_then(|()| packer.try_finish())
        } else if has_extension(path, "xz") {
            let mut packer = liblzma::write::XzEncoder::new(file, 1);
            buffered(&mut packer).and_then(|()| packer.try_finish())
        } else {
            buffered(file)
        }
    })
}
