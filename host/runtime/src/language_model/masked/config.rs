//! A model's `config.json`, in BERT's words, DistilBERT's or ModernBERT's.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::folder::{CONFIG, read_json};
use crate::{Error, Result};

/// The most pieces of a sentence that are read, with its two marks: attention costs their square.
const LONGEST: usize = 128;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Architecture {
    Bert,
    Distilbert,
    #[serde(alias = "xlm-roberta")]
    Roberta,
    Modernbert,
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
    #[serde(alias = "activation", alias = "hidden_activation")]
    hidden_act: String,
    position_embedding_type: Option<String>,
    pad_token_id: Option<usize>,
    layer_norm_eps: Option<f32>,
    // The rest are ModernBERT's.
    norm_eps: Option<f32>,
    classifier_activation: Option<String>,
    local_attention: Option<usize>,
    /// As transformers 5 writes them.
    layer_types: Option<Vec<LayerType>>,
    rope_parameters: Option<HashMap<LayerType, Rotary>>,
    /// The same, as transformers 4 does.
    global_attn_every_n_layers: Option<usize>,
    global_rope_theta: Option<f32>,
    local_rope_theta: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LayerType {
    FullAttention,
    SlidingAttention,
}

#[derive(Deserialize)]
struct Rotary {
    rope_theta: f32,
    rope_type: Option<String>,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = &folder.join(CONFIG);
        let Kind { model_type } = read_json(path)?;
        if Architecture::deserialize(serde_json::Value::from(&*model_type)).is_err() {
            let cause = format!(
                "the model is of the kind {model_type}, and wug runs bert, distilbert, \
                 modernbert, roberta and xlm-roberta"
            );
            return Err(Error::content(path, cause));
        }
        let config: Self = read_json(path)?;
        let Self { vocabulary, width, inner_width, layers, heads, .. } = config;
        let is_modern = config.architecture == Architecture::Modernbert;
        let is = |given: &Option<String>, usual| given.as_ref().is_none_or(|given| given == usual);
        let mut rotaries = config.rope_parameters.iter().flat_map(HashMap::values);
        let rules = [
            (
                config.hidden_act == "gelu" && is(&config.classifier_activation, "gelu"),
                "the activation must be gelu",
            ),
            (
                is_modern || is(&config.position_embedding_type, "absolute"),
                "the position embeddings must be absolute",
            ),
            (rotaries.all(|one| is(&one.rope_type, "default")), "the rope_type must be default"),
            (![vocabulary, width, inner_width, layers].contains(&0), "a size is zero"),
            (width.checked_rem(heads) == Some(0), "the heads must divide the width evenly"),
            (!is_modern || width / heads.max(1) % 2 == 0, "a head's size must be even"),
            (config.longest() > 3, "there must be at least four positions"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::content(path, rule)),
            None => Ok(config),
        }
    }

    /// The row of the first piece's position. RoBERTa's come after one for padding.
    pub fn first_position(&self) -> usize {
        match self.architecture {
            Architecture::Bert | Architecture::Distilbert | Architecture::Modernbert => 0,
            Architecture::Roberta => self.pad_token_id.unwrap_or(1).saturating_add(1),
        }
    }

    /// The most pieces that go through the model as one sentence.
    pub fn longest(&self) -> usize {
        self.positions.saturating_sub(self.first_position()).min(LONGEST)
    }

    pub fn epsilon(&self) -> f32 {
        match self.architecture {
            Architecture::Modernbert => self.norm_eps.unwrap_or(1e-5),
            _ => self.layer_norm_eps.unwrap_or(1e-12),
        }
    }

    /// How far a piece sees in a layer, and the base of its rotary positions if it has any.
    pub fn attention_of(&self, layer: usize) -> (usize, Option<f32>) {
        if self.architecture != Architecture::Modernbert {
            return (usize::MAX, None);
        }
        let listed = self.layer_types.as_ref().and_then(|types| types.get(layer).copied());
        let is_full = layer.is_multiple_of(self.global_attn_every_n_layers.unwrap_or(3));
        let counted = if is_full { LayerType::FullAttention } else { LayerType::SlidingAttention };
        let kind = listed.unwrap_or(counted);
        let (reach, base) = match kind {
            LayerType::FullAttention => (usize::MAX, self.global_rope_theta.unwrap_or(160_000.0)),
            LayerType::SlidingAttention => {
                (self.local_attention.unwrap_or(128) / 2, self.local_rope_theta.unwrap_or(10_000.0))
            }
        };
        let rotary = self.rope_parameters.as_ref().and_then(|all| all.get(&kind));
        (reach, Some(rotary.map_or(base, |rotary| rotary.rope_theta)))
    }
}
