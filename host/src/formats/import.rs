//! Makes a space of other tools' vectors.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use wug_core::internal::format::{CASED, ESTIMATED_COUNTS, Meta};
use wug_core::{Encoding, TableKind};

use super::counts;
use super::rows::{Rows, check_shape, quoted, spelling};
use super::source::{self, Source};
use crate::error::require;
use crate::space::{Draft, Section, Vocabulary};
use crate::{Error, Result, Space};

/// The tokens in a usual sentence, since no foreign format counts sentences.
const SENTENCE_TOKENS: u64 = 20;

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
        }
    }
}

/// Makes a space of a word2vec, GloVe or fastText file: text or binary, plain, gzip or xz.
///
/// The format is told from the content. [`Space::note`] lists anything that was odd, such as a
/// word that came twice.
pub fn import(vectors: impl AsRef<Path>, options: &ImportOptions) -> Result<Space> {
    let path = vectors.as_ref();
    let ImportOptions { output_vectors, cbow_input, cbow_output, counts, .. } = options;
    require!(
        cbow_input.is_some() == cbow_output.is_some(),
        "--cbow-input and --cbow-output go together: give both or neither"
    );
    require!(options.limit != Some(0), "--limit must be at least 1");
    // A mistyped name should not wait for gigabytes to be read.
    for other in [output_vectors, cbow_input, cbow_output, counts].into_iter().flatten() {
        other.metadata().map_err(Error::io(other))?;
    }

    let Source { format, mut rows, counts: own_counts, output } =
        source::read(path, options.limit.unwrap_or(usize::MAX))?;
    let counts = counts.as_deref().map(|path| listed_counts(path, &mut rows)).transpose()?;
    let mut builder = Builder::new(rows, counts.or(own_counts), options.encoding)
        .map_err(|cause| Error::content(path, cause))?;
    let read = |path: &Path, wants_output: bool| {
        let Source { rows, output, .. } = source::read(path, usize::MAX)?;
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
    builder.build(format!("Imported from {name} ({format}). {}", options.credit).trim_end())
}

/// A count for each row, from a file. A word that it lacks is taken to be as rare as any.
fn listed_counts(path: &Path, rows: &mut Rows) -> Result<Vec<u64>> {
    let counts = counts::read(path, &rows.words)?;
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

impl Space {
    /// A space of vectors in memory, which lie end to end, one for each word.
    ///
    /// Without `counts`, the words should come by falling frequency. They are treated as [`import`]
    /// treats those of a file.
    ///
    /// ```
    /// let space = wug::Space::from_vectors(&["cat", "dog"], vec![1.0, 0.0, 0.6, 0.8], None)?;
    /// assert_eq!(space.vector("dog"), Some(vec![0.6, 0.8]));
    /// # Ok::<(), wug::Error>(())
    /// ```
    pub fn from_vectors(
        words: &[impl AsRef<str>],
        vectors: Vec<f32>,
        counts: Option<&[u64]>,
    ) -> Result<Self> {
        Self::from_tables(words, vec![(TableKind::Meaning, vectors)], counts)
    }

    /// [`Space::from_vectors`] with output weights or a CBOW model beside the meaning table.
    /// Each table has one row for each word.
    pub fn from_tables(
        words: &[impl AsRef<str>],
        mut tables: Vec<(TableKind, Vec<f32>)>,
        counts: Option<&[u64]>,
    ) -> Result<Self> {
        require!(!words.is_empty(), "there are no words");
        let given = counts.map_or(words.len(), <[_]>::len);
        require!(given == words.len(), "there are {given} counts for {} words", words.len());
        let mut take = |kind: TableKind| {
            let at = tables.iter().position(|table| table.0 == kind);
            let rows = at.map(|at| rows_of(words, tables.swap_remove(at).1)).transpose();
            rows.map_err(|cause| Error::request(format!("the {} table: {cause}", kind.name())))
        };
        let meaning = take(TableKind::Meaning)?;
        let meaning = meaning.ok_or_else(|| Error::request("there is no meaning table"))?;
        let mut builder = Builder::new(meaning, counts.map(<[_]>::to_vec), Encoding::F32)
            .map_err(Error::request)?;
        let mut add =
            |kind, rows, dimensions| builder.add(kind, rows, dimensions).map_err(Error::request);
        if let Some(rows) = take(TableKind::SkipGramOutput)? {
            add(TableKind::SkipGramOutput, rows, None)?;
        }
        let (input, output) = (take(TableKind::CbowInput)?, take(TableKind::CbowOutput)?);
        require!(input.is_some() == output.is_some(), "the two CBOW tables go together");
        if let (Some(input), Some(output)) = (input, output) {
            let dimensions = Some(input.dimensions);
            add(TableKind::CbowInput, input, dimensions)?;
            add(TableKind::CbowOutput, output, dimensions)?;
        }
        require!(tables.is_empty(), "a table is given twice");
        builder.build("Made from vectors in memory.")
    }
}

fn rows_of(words: &[impl AsRef<str>], values: Vec<f32>) -> Result<Rows, String> {
    if !values.len().is_multiple_of(words.len()) {
        return Err(format!("{} values do not divide among {} words", values.len(), words.len()));
    }
    let dimensions = values.len() / words.len();
    check_shape(words.len() as u64, dimensions as u64)?;
    let words = words.iter().map(|word| spelling(word.as_ref().as_bytes())).collect();
    let rows = Rows { words, values, ..Rows::new(dimensions) };
    source::check_values(&rows).map(|()| rows)
}

/// A vocabulary, and the tables that have been matched to it so far.
struct Builder {
    vocabulary: Vocabulary,
    dimensions: usize,
    encoding: Encoding,
    sections: Vec<Section<'static>>,
    remarks: Vec<String>,
}

impl Builder {
    fn new(mut rows: Rows, counts: Option<Vec<u64>>, encoding: Encoding) -> Result<Self, String> {
        let mut order = rows.usable();
        if order.is_empty() {
            return Err("every word is empty or over the limit on length".into());
        }
        let mut flags = if counts.is_none() { ESTIMATED_COUNTS } else { 0 };
        let counts = match counts {
            Some(counts) => {
                order.sort_by_key(|&row| Reverse(counts[row]));
                order.iter().map(|&row| counts[row].max(1)).collect()
            }
            None => counts::estimate(order.len()),
        };
        let tokens = counts.iter().try_fold(0_u64, |total, &count| total.checked_add(count));
        let tokens = tokens.ok_or("the counts are too large to add up")?;
        rows.select(&order);
        let Rows { words, dimensions, values, remarks } = rows;
        // A marker such as <UNK> does not make a space cased.
        if words
            .iter()
            .any(|word| !word.starts_with(['<', '[']) && word.contains(char::is_uppercase))
        {
            flags |= CASED;
        }
        let meta =
            Meta { tokens, sentences: tokens.div_ceil(SENTENCE_TOKENS), flags, ..Meta::default() };
        Ok(Self {
            vocabulary: Vocabulary { words, counts, sentence_counts: None, meta },
            sections: vec![Section::drained(
                TableKind::Meaning.tag(),
                encoding,
                values,
                dimensions,
            )],
            dimensions,
            encoding,
            remarks,
        })
    }

    /// Adds a table, matched by spelling. It may lack the rarest words, but no others.
    /// Its rows are as long as the meaning table's unless `dimensions` says otherwise.
    fn add(
        &mut self,
        kind: TableKind,
        mut rows: Rows,
        dimensions: Option<usize>,
    ) -> Result<(), String> {
        let (name, dimensions) = (kind.name(), dimensions.unwrap_or(self.dimensions));
        if rows.dimensions != dimensions {
            return Err(format!(
                "the {name} table has {} dimensions, but its input vectors have {dimensions}",
                rows.dimensions
            ));
        }
        let (index, words) = (rows.index(), &self.vocabulary.words);
        let order: Vec<_> =
            words.iter().map_while(|word| index.get(word.as_str()).copied()).collect();
        if let [missing, later @ ..] = &words[order.len()..] {
            if order.is_empty() || later.iter().any(|word| index.contains_key(word.as_str())) {
                return Err(format!(
                    "the {name} table has no row for {}: it may lack only the rarest words",
                    quoted(missing)
                ));
            }
            self.remarks.push(format!("The {name} table ends after word {}.", order.len()));
        }
        rows.select(&order);
        self.sections.push(Section::drained(kind.tag(), self.encoding, rows.values, dimensions));
        Ok(())
    }

    fn build(self, origin: &str) -> Result<Space> {
        let Self { vocabulary, sections, remarks, .. } = self;
        let estimated = (vocabulary.meta.flags & ESTIMATED_COUNTS != 0)
            .then_some("Counts are estimated from the order of the rows.");
        let lines = [origin].into_iter().chain(estimated).chain(remarks.iter().map(String::as_str));
        Draft { note: lines.collect::<Vec<_>>().join("\n"), vocabulary, sections, mean: None }
            .build()
    }
}
