//! Makes a space of other tools' files. Their first bytes tell the format: names are too often wrong.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use wug_core::{Encoding, TableKind};
use wug_runtime::space::vectors::{Builder, Rows};
use wug_runtime::{Error, Result, Space, files, limits, progress, require};

use super::model::{self, Model};
use super::source::Source;
use super::{counts, fasttext, word2vec};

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
        let own = Model::at(vectors)?.map(|model| [model.weights, vec![model.vocabulary]].concat());
        let own = own.unwrap_or(vec![vectors.into()]);
        Ok(own.iter().chain(others.into_iter().flatten()).cloned().collect())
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
    let rule = "--cbow-input and --cbow-output go together: give both or neither";
    require!(options.cbow_input.is_some() == options.cbow_output.is_some(), BadOption, "{rule}");
    require!(options.limit != Some(0), BadOption, "--limit must be at least 1");
    // A mistyped name should not wait for gigabytes to be read.
    for input in options.inputs(path)? {
        input.metadata().map_err(Error::io(&input))?;
    }

    let charset = options.charset.as_deref().map(charset).transpose()?;
    let source = Source { path, limit: options.limit.unwrap_or(usize::MAX), charset };
    let (format, mut rows, output) = read(source)?;
    if let Some(path) = &options.counts {
        counts::read(Source { path, ..source }, &mut rows)?;
    }
    let mut builder = Builder::new(rows, options.encoding).map_err(|why| source.fault(why))?;
    if let Some(output) = output.filter(|_| options.output_vectors.is_none()) {
        builder.add(TableKind::SkipGramOutput, output).map_err(|why| source.fault(why))?;
    }
    for (kind, path) in [
        (TableKind::SkipGramOutput, &options.output_vectors),
        (TableKind::CbowInput, &options.cbow_input),
        (TableKind::CbowOutput, &options.cbow_output),
    ] {
        let Some(path) = path else { continue };
        let (_, rows, output) = read(Source { path, limit: usize::MAX, charset })?;
        let rows = output.filter(|_| kind != TableKind::CbowInput).unwrap_or(rows);
        builder.add(kind, rows).map_err(|cause| Error::content(path, cause))?;
    }
    let name = path.file_name().unwrap_or_default().display();
    let origin = format!("Imported from {name} ({format}). {}", options.credit);
    let remarks = builder.remarks.clone();
    Ok((builder.build(origin.trim_end())?, remarks))
}

fn charset(label: &str) -> Result<&'static encoding_rs::Encoding> {
    let set = encoding_rs::Encoding::for_label(label.as_bytes());
    let unknown = format!("vectors cannot be in \"{label}\": try latin1, windows-1251 or gbk");
    set.filter(|set| set.is_ascii_compatible()).ok_or(Error::BadOption(unknown))
}

/// The name of a file's format, its vectors, and any output weights.
type Contents = (&'static str, Rows, Option<Rows>);

fn read(source: Source<'_>) -> Result<Contents> {
    if let Some(model) = Model::at(source.path)? {
        return Ok(("safetensors", model.read(source.limit)?, None));
    }
    match read_stream(source) {
        Err(Error::Io { source: why, .. }) if why.kind() == io::ErrorKind::UnexpectedEof => {
            Err(source.fault("the compressed file ends early"))
        }
        Ok((format, rows, output)) => source.check_charset(&rows).and(Ok((format, rows, output))),
        other => other,
    }
}

fn read_stream(source: Source<'_>) -> Result<Contents> {
    let blame = &Error::io(source.path);
    let file = File::open(source.path).map_err(blame)?;
    let bar = progress::bar("reading", file.metadata().map_or(0, |metadata| metadata.len()));
    let mut rest = files::decode(files::unpack(bar.wrap_read(file)).map_err(blame)?);
    let mut start = Vec::new();
    rest.by_ref().take(limits::LINE_BYTES as u64).read_to_end(&mut start).map_err(blame)?;
    let whole = Box::new(Cursor::new(start.clone()).chain(rest));
    if let Some(advice) = other_format(&start) {
        Err(source.fault(advice))
    } else if start.starts_with(&fasttext::MAGIC.to_le_bytes()) {
        fasttext::read(source, whole).map(|(rows, output)| ("fastText binary", rows, output))
    } else {
        word2vec::read(source, &start, whole).map(|(format, rows)| (format, rows, None))
    }
}

/// What a file is and what to do with it, if it is one that users take for vectors.
fn other_format(start: &[u8]) -> Option<&'static str> {
    let starts =
        |mark: &[u8]| start.get(..mark.len()).is_some_and(|own| own.eq_ignore_ascii_case(mark));
    Some(if starts(&wug_core::space::format::MAGIC) {
        "this is a wug space already: pass it with --space"
    } else if matches!(start, [0x80, 2..=5, ..]) || starts(b"\x93NUMPY") {
        "this is a Python pickle or a NumPy array: if it is of a gensim model, convert the model \
         with wug's scripts/convert_gensim.py"
    } else if starts(b"version https://git-lfs") {
        "this is a Git LFS pointer: fetch the file with `git lfs pull`"
    } else if starts(b"\x89HDF\r\n") || starts(b"SQLite format 3\0") || starts(b"FiFu\0") {
        "this is an HDF5, SQLite (Magnitude) or finalfusion file: convert it to word2vec's format"
    } else if starts(b"GGUF\x03\0") {
        "this is a GGUF model: import the safetensors that it was made from"
    } else if starts(b"<!doctype html") {
        "this is a web page: download the file that it links to"
    } else if model::is_safetensors(start) {
        "this is a safetensors file: give its own path, unpacked and beside its tokenizer.json"
    } else if fasttext::is_unsigned(start) {
        "this is an old fastText model, from before its files had a signature (2017): import its \
         .vec file, or pass it through gensim's load_facebook_model and save_facebook_model"
    } else {
        return files::foreign_format(start);
    })
}
