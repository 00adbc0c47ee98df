//! The embedding table of a model in safetensors: a transformer's, or model2vec's.

mod tensors;
mod vocabulary;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use safetensors::SafeTensors;
use wug_runtime::space::map;
use wug_runtime::space::vectors::rows::{Rows, check_shape, check_values, spelling};
use wug_runtime::{Error, Result};

use self::tensors::Table;
use self::vocabulary::Word;
use super::others::is_safetensors;

/// A model's files on disk.
pub(super) struct ModelFiles {
    /// A large model is cut into several.
    weights: Vec<PathBuf>,
    vocabulary: PathBuf,
}

impl ModelFiles {
    /// The model that `path` is the folder or the weights of, if it is either.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        let (folder, weights) = if path.is_dir() {
            (path, weights_in(path)?)
        } else if path.is_file() && starts_as_safetensors(path) {
            (path.parent().unwrap_or(path), vec![path.into()])
        } else {
            return Ok(None);
        };
        let mut vocabularies = vocabulary::FILES.iter().map(|name| folder.join(name));
        let vocabulary = vocabularies.find(|file| file.is_file()).ok_or_else(|| {
            Error::content(path, "the weights name no words: put tokenizer.json beside them")
        })?;
        Ok(Some(Self { weights, vocabulary }))
    }

    /// The rows of the first `limit` pieces that can start a word.
    pub fn read(&self, limit: usize) -> Result<Rows> {
        let mut words = vocabulary::read(&self.vocabulary)?;
        words.truncate(limit);
        let mut names = Vec::new();
        for path in &self.weights {
            let bytes = File::open(path).and_then(|file| map(&file)).map_err(Error::io(path))?;
            let tensors = SafeTensors::deserialize(&bytes).map_err(|cause| {
                Error::content(path, format!("not a whole safetensors file ({cause})"))
            })?;
            if let Some(table) = Table::find(&tensors) {
                return rows_of(&table, &words).map_err(|cause| Error::content(path, cause));
            }
            names.extend(tensors.names().into_iter().map(String::from));
        }
        names.sort();
        names.truncate(5);
        let cause =
            format!("no tensor is a table of embeddings: the first are {}", names.join(", "));
        Err(Error::content(&self.weights[0], cause))
    }
}

/// The files that importing `path` reads, beyond itself.
pub fn companions(path: &Path) -> Result<Vec<PathBuf>> {
    let all = |model: ModelFiles| [model.weights, vec![model.vocabulary]].concat();
    Ok(ModelFiles::find(path)?.map(all).unwrap_or_default())
}

fn weights_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(Error::io(folder))?.flatten();
    let mut weights: Vec<_> = entries.map(|entry| entry.path()).collect();
    weights.retain(|path| path.extension().is_some_and(|extension| extension == "safetensors"));
    weights.sort();
    match weights.is_empty() {
        true => Err(Error::content(folder, "this folder has no .safetensors file: name a file")),
        false => Ok(weights),
    }
}

fn starts_as_safetensors(path: &Path) -> bool {
    let mut start = [0; 9];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && is_safetensors(&start)
}

fn rows_of(table: &Table<'_>, words: &[Word]) -> Result<Rows, String> {
    check_shape(words.len() as u64, table.dimensions() as u64)?;
    let mut rows = Rows::new(table.dimensions());
    for word in words {
        table.read(word.piece, rows.grow(1)?)?;
        rows.words.push(spelling(word.text.as_bytes()));
    }
    check_values(&rows)?;
    Ok(rows)
}
