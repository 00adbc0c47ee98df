//! Makes a space of other tools' files.

use std::path::{Path, PathBuf};

use wug_core::{Encoding, TableKind};
use wug_runtime::space::vectors::Builder;
use wug_runtime::space::vectors::rows::{Rows, quoted};
use wug_runtime::{Error, Result, Space, require};

use super::charset::Charset;
use super::counts;
use super::source::{self, Source, Wanted};

/// The settings of [`import`]. Each file may be in any format that [`import`] reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The output weights that go with the vectors, which Nonce2Vec and informativeness need.
    pub output_vectors: Option<PathBuf>,
    /// A CBOW model's input vectors, for informativeness.
    pub cbow_input: Option<PathBuf>,
    /// That model's output weights.
    pub cbow_output: Option<PathBuf>,
    /// Lines of a word and its count. Without counts, they are estimated from the order of rows.
    pub counts: Option<PathBuf>,
    /// How the tables are stored.
    pub encoding: Encoding,
    /// Reads only so many of the first vectors.
    pub limit: Option<usize>,
    /// Whom the space's note credits.
    pub credit: String,
    /// The character set of every file's words, such as `windows-1251`, if it is not UTF-8.
    pub charset: Option<String>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            output_vectors: None,
            cbow_input: None,
            cbow_output: None,
            counts: None,
            encoding: Encoding::F32,
            limit: None,
            credit: String::new(),
            charset: None,
        }
    }
}

/// Makes a space of a word2vec, GloVe or fastText file: text or binary, plain or compressed. Or of
/// a model's embeddings: its folder, or a safetensors file beside its `tokenizer.json`.
///
/// The format is told from the content. [`Space::note`] lists anything that was odd, such as a
/// word that came twice.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("glove.txt"), "cat 0.5 1\ndog 1 0.5\n")?;
/// let space = wug_build::import(path("glove.txt"), &wug_build::ImportOptions::default())?;
/// assert_eq!(space.vector("dog"), Some(vec![1.0, 0.5]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn import(vectors: impl AsRef<Path>, options: &ImportOptions) -> Result<Space> {
    import_with_remarks(vectors.as_ref(), options).map(|(space, _)| space)
}

/// [`import`], with the lines of the note that the user should be warned of.
pub fn import_with_remarks(path: &Path, options: &ImportOptions) -> Result<(Space, Vec<String>)> {
    let ImportOptions { output_vectors, cbow_input, cbow_output, counts, .. } = options;
    require!(
        cbow_input.is_some() == cbow_output.is_some(),
        BadOption,
        "--cbow-input and --cbow-output go together: give both or neither"
    );
    require!(options.limit != Some(0), BadOption, "--limit must be at least 1");
    // A mistyped name should not wait for gigabytes to be read.
    for other in [output_vectors, cbow_input, cbow_output, counts].into_iter().flatten() {
        other.metadata().map_err(Error::io(other))?;
    }

    let charset = Charset::named(options.charset.as_deref())?;
    let all = Wanted { limit: usize::MAX, charset, is_charset_sure: options.charset.is_some() };
    let Source { format, mut rows, counts: own_counts, output } =
        source::read(path, Wanted { limit: options.limit.unwrap_or(all.limit), ..all })?;
    let counts =
        counts.as_deref().map(|path| listed_counts(path, charset, &mut rows)).transpose()?;
    let mut builder = Builder::new(rows, counts.or(own_counts), options.encoding)
        .map_err(|cause| Error::content(path, cause))?;
    let read = |path: &Path, wants_output: bool| {
        let Source { rows, output, .. } = source::read(path, all)?;
        Ok::<_, Error>(output.filter(|_| wants_output).unwrap_or(rows))
    };
    let mut add = |kind, path: &Path, rows, dimensions| {
        builder.add(kind, rows, dimensions).map_err(|cause| Error::content(path, cause))
    };
    match (output_vectors, output) {
        (Some(path), _) => add(TableKind::SkipGramOutput, path, read(path, true)?, None)?,
        (None, Some(output)) => add(TableKind::SkipGramOutput, path, output, None)?,
        (None, None) => {}
    }
    if let (Some(input), Some(output)) = (cbow_input, cbow_output) {
        let rows = read(input, false)?;
        let dimensions = Some(rows.dimensions);
        add(TableKind::CbowInput, input, rows, dimensions)?;
        add(TableKind::CbowOutput, output, read(output, true)?, dimensions)?;
    }
    let name = path.file_name().unwrap_or_default().display();
    let origin = format!("Imported from {name} ({format}). {}", options.credit);
    let remarks = builder.remarks.clone();
    Ok((builder.build(origin.trim_end())?, remarks))
}

/// A count for each row, from a file. A word that it lacks is taken to be as rare as any.
fn listed_counts(path: &Path, charset: Charset, rows: &mut Rows) -> Result<Vec<u64>> {
    let counts = counts::read(path, &rows.words, charset)?;
    let rarest = counts.iter().flatten().copied().min().ok_or_else(|| {
        Error::content(path, "none of its words has a vector: each line is a word, then its count")
    })?;
    if let Some(first) = counts.iter().position(Option::is_none) {
        let missing = counts.iter().filter(|count| count.is_none()).count();
        let word = quoted(&rows.words[first]);
        rows.remarks
            .push(format!("Words without a count, now the rarest: {missing}, first {word}."));
    }
    Ok(counts.iter().map(|count| count.unwrap_or(rarest)).collect())
}
