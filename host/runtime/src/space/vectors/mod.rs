//! Makes a space of vectors that a program already holds.

mod builder;
pub mod rows;

use wug_core::{Encoding, TableKind};

pub use self::builder::Builder;
use self::rows::{Rows, check_shape, check_values, spelling};
use crate::error::require;
use crate::{Error, Result, Space};

impl Space {
    /// A space of vectors in memory, which lie end to end, one for each word.
    ///
    /// Without `counts`, the words should come by falling frequency. They are treated as `wug import`
    /// treats those of a file.
    ///
    /// ```
    /// let space = wug_runtime::Space::from_vectors(&["cat", "dog"], vec![1.0, 0.0, 0.6, 0.8], None)?;
    /// assert_eq!(space.vector("dog"), Some(vec![0.6, 0.8]));
    /// # Ok::<(), wug_runtime::Error>(())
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
            let at = tables.iter().position(|(given, _)| *given == kind);
            let table = at.map(|at| tables.swap_remove(at));
            let rows = table.map(|(_, values)| rows_of(words, values)).transpose();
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
        let input = take(TableKind::CbowInput)?;
        let output = take(TableKind::CbowOutput)?;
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
    check_values(&rows).map(|()| rows)
}
