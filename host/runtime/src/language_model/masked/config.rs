//! A model's `config.json`, in BERT's words or DistilBERT's.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::hub::CONFIG;
use crate::{Error, Result, files};

#[derive(Deserialize)]
struct Kind {
    model_type: String,
}

#[derive(Deserialize)]
pub(super) struct Config {
    model_type: String,
    #[serde(rename = "vocab_size")]
    pub vocabulary: usize,
    #[serde(rename = "hidden_size", alias = "dim")]
    pub width: usize,
    #[serde(rename = "intermediate_size", alias = "hidden_dim")]
    pub inner_width: usize,
    #[serde(rename = "num_hidden_layers", alias = "n_layers")]
    pub layers: usize,
    #[serde(rename = "num_attention_heads", alias = "n_heads")]
    pub heads: usize,
    #[serde(rename = "max_position_embeddings")]
    pub positions: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    position_embedding_type: Option<String>,
    pub layer_norm_eps: Option<f32>,
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = files::decode(files::open(path)?);
    serde_json::from_reader(text).map_err(|cause| Error::content(path, cause))
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = &folder.join(CONFIG);
        let Kind { model_type } = read_json(path)?;
        if !["bert", "distilbert"].contains(&model_type.as_str()) {
            let cause = format!("the model is a {model_type}, and wug runs bert and distilbert");
            return Err(Error::content(path, cause));
        }
        let config: Self = read_json(path)?;
        let Self { vocabulary, width, inner_width, layers, heads, positions, .. } = config;
        let rules = [
            (config.hidden_act == "gelu", "the activation must be gelu"),
            (
                config.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute"),
                "the position embeddings must be absolute",
            ),
            (![vocabulary, width, inner_width, layers].contains(&0), "a size is zero"),
            (width.checked_rem(heads) == Some(0), "the heads must divide the width evenly"),
            (positions > 2, "there must be at least three positions"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::content(path, rule)),
            None => Ok(config),
        }
    }

    pub fn is_distilled(&self) -> bool {
        self.model_type == "distilbert"
    }
}
