//! Makes a space of other tools' files.

use std::path::{Path, PathBuf};

use wug_core::{Encoding, TableKind};
use wug_runtime::space::vectors::Builder;
use wug_runtime::{Error, Result, Space, require};

use super::charset::Charset;
use super::{counts, model, source};

/// The settings of [`import`]. Each table may be in any format that [`import`] reads.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct ImportOptions {
    /// The output weights that go with the vectors, for Nonce2Vec and informativeness.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub output_vectors: Option<PathBuf>,
    /// A CBOW model's input vectors, for informativeness.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub cbow_input: Option<PathBuf>,
    /// That model's output weights.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub cbow_output: Option<PathBuf>,
    /// Lines of a word and its count. Without counts, they are estimated from the order of rows.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub counts: Option<PathBuf>,
    /// How the tables are stored.
    #[cfg_attr(feature = "clap", arg(long, default_value = "f32", value_parser = encodings()))]
    pub encoding: Encoding,
    /// Read only so many of the first vectors.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub limit: Option<usize>,
    /// Whom the space's note credits for the vectors.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", default_value = ""))]
    pub credit: String,
    /// The character set of the words, such as latin1 or windows-1251, if it is not UTF-8.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub charset: Option<String>,
}

#[cfg(feature = "clap")]
pub(crate) fn encodings() -> impl clap::builder::TypedValueParser<Value = Encoding> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let all = || Encoding::ALL.iter().copied();
    let named = move |name| all().find(|one| one.name() == name).ok_or("no such encoding");
    PossibleValuesParser::new(all().map(Encoding::name)).try_map(named)
}

impl ImportOptions {
    /// Every file that importing `vectors` reads.
    pub fn inputs(&self, vectors: &Path) -> Result<Vec<PathBuf>> {
        let others = [&self.output_vectors, &self.cbow_input, &self.cbow_output, &self.counts];
        let mut paths = match model::files(vectors)? {
            Some(model) => [model.weights, vec![model.vocabulary]].concat(),
            None => vec![vectors.into()],
        };
        paths.extend(others.into_iter().flatten().cloned());
        Ok(paths)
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
    require!(
        options.cbow_input.is_some() == options.cbow_output.is_some(),
        BadOption,
        "--cbow-input and --cbow-output go together: give both or neither"
    );
    require!(options.limit != Some(0), BadOption, "--limit must be at least 1");
    // A mistyped name should not wait for gigabytes to be read.
    for input in options.inputs(path)? {
        input.metadata().map_err(Error::io(&input))?;
    }

    let charset = Charset::named(options.charset.as_deref())?;
    let mut source = source::read(path, options.limit.unwrap_or(usize::MAX), charset)?;
    if let Some(counts) = &options.counts {
        counts::read(counts, charset, &mut source.rows)?;
    }
    let blame = |cause| Error::content(path, cause);
    let mut builder = Builder::new(source.rows, options.encoding).map_err(blame)?;
    if let Some(output) = source.output.filter(|_| options.output_vectors.is_none()) {
        builder.add(TableKind::SkipGramOutput, output).map_err(blame)?;
    }
    for (kind, path) in [
        (TableKind::SkipGramOutput, &options.output_vectors),
        (TableKind::CbowInput, &options.cbow_input),
        (TableKind::CbowOutput, &options.cbow_output),
    ] {
        let Some(path) = path else { continue };
        let table = source::read(path, usize::MAX, charset)?;
        let rows = table.output.filter(|_| kind != TableKind::CbowInput).unwrap_or(table.rows);
        builder.add(kind, rows).map_err(|cause| Error::content(path, cause))?;
    }
    let name = path.file_name().unwrap_or_default().display();
    let origin = format!("Imported from {name} ({}). {}", source.format, options.credit);
    let remarks = builder.remarks.clone();
    Ok((builder.build(origin.trim_end())?, remarks))
}
