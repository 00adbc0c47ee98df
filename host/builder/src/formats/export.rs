//! Writes a space for other tools.

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use bytemuck::cast_slice;
use rayon::prelude::*;
use serde::Serialize;
use wug_core::TableKind;
use wug_core::space::format::ESTIMATED_COUNTS;
use wug_runtime::text::{printable, quoted};
use wug_runtime::{Entry, Lexicon, Result, Space, files, progress};

use super::fasttext::{MAGIC, NEGATIVE_SAMPLING, VERSION};

/// Values that one thread formats at a time, and that are formatted before any are written.
const TASK_VALUES: usize = 1 << 15;
const BATCH_TASKS: usize = 32;

/// Other tools end a word at the first of these.
const GAPS: [char; 7] = [' ', '\t', '\n', '\r', '\x0B', '\x0C', '\0'];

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
    let mut warnings = Vec::new();
    let words = &words(space, lexicon.as_deref().map_or(&[], Lexicon::entries), &mut warnings);
    let by_name = |path| match [".bin", ".bin.gz", ".bin.xz"].iter().any(|end| ends_in(path, end)) {
        true => Format::Word2vecBinary,
        false => Format::Word2vecText,
    };

    let format = options.format.unwrap_or(by_name(path));
    let mut tables = vec![(path, format, TableKind::Meaning)];
    for (kind, path) in [
        (TableKind::SkipGramOutput, &options.output_vectors),
        (TableKind::CbowInput, &options.cbow_input),
        (TableKind::CbowOutput, &options.cbow_output),
    ] {
        let Some(path) = path else { continue };
        view.table(kind).ok_or(space.blame(wug_core::Error::MissingTable(kind)))?;
        // A fastText file is a whole model, not one table.
        let format = options.format.filter(|&format| format != Format::FasttextBinary);
        tables.push((path, format.unwrap_or(by_name(path)), kind));
    }
    for (path, format, kind) in tables {
        let is_text = matches!(format, Format::Word2vecText | Format::Glove);
        write_packed(path, is_text, |file| match format {
            Format::FasttextBinary => write_fasttext(file, space, words),
            _ => write_table(file, format, space, kind, words).map(drop),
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

struct Word<'a> {
    spelling: String,
    count: u64,
    /// Past every table's end for a word that only the lexicon has.
    row: u32,
    learned: Option<&'a [f32]>,
}

/// The space's words, with the `learned` ones over and after them.
fn words<'a>(space: &Space, learned: &'a [Entry], warnings: &mut Vec<String>) -> Vec<Word<'a>> {
    let view = space.view();
    let known = (0..view.words() as u32).map(|row| (view.word(row), row, view.count(row), None));
    let learned = learned.iter().filter(|entry| entry.has_vector());
    let learned = learned.map(|entry| (&*entry.word, u32::MAX, 1, Some(&*entry.vector)));
    let mut words = Vec::new();
    let mut changed = Vec::new();
    let mut places = foldhash::HashMap::default();
    for (word, row, count, learned) in known.chain(learned) {
        let spelling = printable(&word.replace(GAPS, "_"));
        changed.extend((spelling != word).then_some(word));
        if spelling != word && learned.is_none() && view.find(&spelling).is_some() {
            continue;
        }
        let place = *places.entry(spelling.clone()).or_insert(words.len());
        match words.get_mut(place) {
            Some(Word { learned: earlier, .. }) => *earlier = learned,
            None => words.push(Word { spelling, count, row, learned }),
        }
    }
    let what = "Words whose spaces are written as _, or control characters as escapes";
    let warning = |first: &&str| format!("{what}: {}, first {}.", changed.len(), quoted(first));
    warnings.extend(changed.first().map(warning));
    words
}

/// Writes those of `words` that a table has rows for, and says how many. Only the meaning table has
/// them for learned words.
fn write_table(
    file: &mut dyn Write,
    format: Format,
    space: &Space,
    kind: TableKind,
    words: &[Word<'_>],
) -> io::Result<usize> {
    let Some(table) = space.view().table(kind) else { return Ok(0) };
    let is_meaning = kind == TableKind::Meaning;
    let words =
        &words[..words.partition_point(|it| is_meaning || (it.row as usize) < table.rows())];
    if matches!(format, Format::Word2vecText | Format::Word2vecBinary) {
        writeln!(file, "{} {}", words.len(), table.dimensions())?;
    }
    let encode = |words: &[Word<'_>]| {
        let mut vector = vec![0.0; table.dimensions()];
        let mut bytes = Vec::new();
        for Word { spelling, row, learned, .. } in words {
            table.read(*row, &mut vector);
            format.add_row(spelling, learned.filter(|_| is_meaning).unwrap_or(&vector), &mut bytes);
        }
        bytes
    };
    let bar = progress::bar("writing", words.len() as u64);
    let task = TASK_VALUES.div_ceil(table.dimensions());
    for batch in words.chunks(BATCH_TASKS * task) {
        let parts: Vec<_> = batch.par_chunks(task).map(encode).collect();
        parts.iter().try_for_each(|part| file.write_all(part))?;
        bar.inc(batch.len() as u64);
    }
    Ok(words.len())
}

impl Format {
    /// Text has the fewest digits that read back as the same `f32`.
    fn add_row(self, word: &str, vector: &[f32], bytes: &mut Vec<u8>) {
        if self == Self::FasttextBinary {
            return bytes.extend_from_slice(cast_slice(vector));
        }
        bytes.extend(word.as_bytes());
        if self == Self::Word2vecBinary {
            bytes.push(b' ');
            bytes.extend_from_slice(cast_slice(vector));
        } else {
            let mut digits = zmij::Buffer::new();
            for &value in vector {
                bytes.push(b' ');
                bytes.extend(digits.format(value).as_bytes());
            }
        }
        bytes.push(b'\n');
    }
}

/// Writes a skip-gram model without subwords. Output rows that the space lacks are zero.
fn write_fasttext(file: &mut dyn Write, space: &Space, words: &[Word<'_>]) -> io::Result<()> {
    let dimensions = space.view().dimensions();
    file.write_all(cast_slice(&[MAGIC, VERSION, dimensions as i32]))?;
    // fastText's default window, epochs, least count, negatives and word n-grams; the loss, and
    // skip-gram; no buckets or n-grams; and how often the rate changes. Then the sampling threshold.
    file.write_all(cast_slice(&[5, 5, 5, 5, 1, NEGATIVE_SAMPLING, 2, 0, 0, 0, 100]))?;
    file.write_all(&1e-4_f64.to_le_bytes())?;

    let tokens = words.iter().fold(0, |total: u64, word| total.saturating_add(word.count));
    file.write_all(cast_slice(&[words.len() as u32, words.len() as u32, 0]))?;
    file.write_all(cast_slice(&[tokens as i64, -1]))?;
    for Word { spelling, count, .. } in words {
        file.write_all(&[spelling.as_bytes(), &[0], &count.to_le_bytes(), &[0]].concat())?;
    }
    for kind in [TableKind::Meaning, TableKind::SkipGramOutput] {
        file.write_all(&[&[0], cast_slice(&[words.len() as u64, dimensions as u64])].concat())?;
        let missing = words.len() - write_table(file, Format::FasttextBinary, space, kind, words)?;
        io::copy(&mut io::repeat(0).take((4 * missing * dimensions) as u64), file)?;
    }
    Ok(())
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(ending)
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
    let [is_gzip, is_xz] = [".gz", ".xz"].map(|ending| ends_in(path, ending));
    files::replace(path, |file| {
        if file.get_ref().is_terminal() && (!is_text || is_gzip || is_xz) {
            Err(io::Error::other("a terminal cannot show this format: name a file or a pipe"))
        } else if is_gzip {
            let mut packer = flate2::write::GzEncoder::new(file, flate2::Compression::new(2));
            buffered(&mut packer).and_then(|()| packer.try_finish())
        } else if is_xz {
            let mut packer = liblzma::write::XzEncoder::new(file, 1);
            buffered(&mut packer).and_then(|()| packer.try_finish())
        } else {
            buffered(file)
        }
    })
}
