//! Writes a space for other tools.

use std::io::{self, BufWriter, Write};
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
        let packed = has_extension(path, "gz") || has_extension(path, "xz");
        let name = path.file_stem().filter(|_| packed).map_or(path, Path::new);
        if has_extension(name, "bin") { Self::Word2vecBinary } else { Self::Word2vecText }
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The settings of [`export`]. The files are those that [`import`](crate::import) reads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Without it, a file named `.bin` is word2vec binary and any other is word2vec text.
    pub format: Option<Format>,
    /// Where to write the output weights that go with the vectors.
    pub output_vectors: Option<PathBuf>,
    /// Where to write the CBOW input vectors.
    pub cbow_input: Option<PathBuf>,
    /// Where to write the CBOW output weights.
    pub cbow_output: Option<PathBuf>,
    /// Where to write each word with its count.
    pub counts: Option<PathBuf>,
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
/// inside a word becomes `_`, because other tools would split the word there.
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
    let ExportOptions { output_vectors, cbow_input, cbow_output, counts, .. } = options;
    let others = [output_vectors, cbow_input, cbow_output, counts].into_iter().flatten();
    files::check_outputs(space.path(), others.map(PathBuf::as_path).chain([path]))?;
    // Other formats have no checksums, so damage that is passed on is never found.
    space.verify()?;
    let lexicon = lexicon.map(|lexicon| lexicon.in_space(space)).transpose()?;
    let lexicon = lexicon.as_deref();
    let (words, mut warnings) = listing::words(space, lexicon.map_or(&[], Lexicon::entries));
    let other = |kind| Some(Listing::other(&words, view.table(kind)?));

    let format = options.format.unwrap_or(Format::for_name(path));
    let mut tables = vec![(path, format, Listing::meaning(&words, view.meaning()))];
    for (kind, path) in [
        (TableKind::SkipGramOutput, &options.output_vectors),
        (TableKind::CbowInput, &options.cbow_input),
        (TableKind::CbowOutput, &options.cbow_output),
    ] {
        let Some(path) = path else { continue };
        let listing =
            other(kind).ok_or_else(|| space.blame(wug_core::Error::MissingTable(kind)))?;
        // A fastText file is a whole model, not one table.
        let format = options.format.filter(|&format| format != Format::FasttextBinary);
        tables.push((path, format.unwrap_or(Format::for_name(path)), listing));
    }
    for (path, format, listing) in &tables {
        write_packed(path, |file| {
            if matches!(format, Format::Word2vecText | Format::Word2vecBinary) {
                writeln!(file, "{} {}", listing.words.len(), listing.dimensions())?;
            }
            match format {
                Format::Word2vecText | Format::Glove => text::write(file, listing),
                Format::Word2vecBinary => binary::write(file, listing),
                Format::FasttextBinary => {
                    fasttext::write(file, listing, other(TableKind::SkipGramOutput).as_ref())
                }
            }
        })?;
    }
    if let Some(path) = &options.counts {
        write_packed(path, |file| {
            words.iter().try_for_each(|word| writeln!(file, "{} {}", word.spelling, word.count))
        })?;
        if view.meta().flags & ESTIMATED_COUNTS != 0 {
            warnings.push("The counts are estimates from the order of the rows.".into());
        }
    }
    Ok(Exported { words: words.len(), dimensions: view.dimensions(), format, warnings })
}

/// Compresses at a quick level: digits and floats gain little from a slow one.
fn write_packed(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let buffered = |packer: &mut dyn Write| {
        let mut buffer = BufWriter::new(packer);
        write(&mut buffer)?;
        buffer.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    };
    files::replace(path, |file| {
        if has_extension(path, "gz") {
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
