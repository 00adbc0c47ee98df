//! The files of a model's folder.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::{Error, Result, files};

pub(super) const CONFIG: &str = "config.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

/// A tokeniser is either this one file, or BERT's vocabulary with its settings.
pub(super) const TOKENISER: &str = "tokenizer.json";
pub(super) const VOCABULARY: &str = "vocab.txt";
pub(super) const TOKENISER_SETTINGS: &str = "tokenizer_config.json";

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = files::decode(files::open(path)?);
    serde_json::from_reader(text).map_err(|cause| Error::content(path, cause))
}
