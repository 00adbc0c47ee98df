//! A model's `config.json`, in BERT's words or DistilBERT's.

use std::path::Path;

use serde::Deserialize;

use super::folder::{CONFIG, read_json};
use crate::{Error, Result};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Architecture {
    Bert,
    Distilbert,
    #[serde(alias = "xlm-roberta")]
    Roberta,
}

#[derive(Deserialize)]
struct Kind {
    model_type: String,
}

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(rename = "model_type")]
    pub architecture: Architecture,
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
    pad_token_id: Option<usize>,
    pub layer_norm_eps: Option<f32>,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = &folder.join(CONFIG);
        let Kind { model_type } = read_json(path)?;
        if Architecture::deserialize(serde_json::Value::from(&*model_type)).is_err() {
            let cause = format!(
                "the model is of the kind {model_type}, and wug runs bert, distilbert, roberta and \
                 xlm-roberta"
            );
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
            (
                positions.saturating_sub(config.first_position()) > 2,
                "there must be at least three positions",
            ),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::content(path, rule)),
            None => Ok(config),
        }
    }

    /// The row of the first piece's position. RoBERTa's come after one for padding.
    pub fn first_position(&self) -> usize {
        match self.architecture {
            Architecture::Bert | Architecture::Distilbert => 0,
            Architecture::Roberta => self.pad_token_id.unwrap_or(1).saturating_add(1),
        }
    }
}
