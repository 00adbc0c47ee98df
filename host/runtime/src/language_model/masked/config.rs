//! The files of a model's folder, and its `config.json` in each architecture's words.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::LayerType::{FullAttention, SlidingAttention};
use crate::{Error, Result, files};

pub(super) const CONFIG: &str = "config.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

/// A tokeniser is either this one file, or BERT's vocabulary with its settings.
pub(super) const TOKENISER: &str = "tokenizer.json";
pub(super) const VOCABULARY: &str = "vocab.txt";
pub(super) const TOKENISER_SETTINGS: &str = "tokenizer_config.json";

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

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = files::decode(files::open(path)?);
    serde_json::from_reader(text).map_err(|cause| Error::content(path, cause))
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
        if let kind @ Value::String(name) = &read_json::<Value>(path)?["model_type"]
            && Architecture::deserialize(kind).is_err()
        {
            let known = "wug runs bert, distilbert, modernbert, roberta and xlm-roberta";
            return Err(Error::content(
                path,
                format!("the model is of the kind {name}, and {known}"),
            ));
        }
        let config: Self = read_json(path)?;
        let Self { vocabulary, width, inner_width, layers, heads, .. } = config;
        let is_modern = config.is_modern();
        let is = |given: &Option<String>, usual| given.as_ref().is_none_or(|given| given == usual);
        let mut rotaries = config.rope_parameters.iter().flat_map(HashMap::values);
        let is_gelu = config.hidden_act == "gelu" && is(&config.classifier_activation, "gelu");
        let is_absolute = is(&config.position_embedding_type, "absolute");
        let rules = [
            (is_gelu, "the activation must be gelu"),
            (is_modern || is_absolute, "the position embeddings must be absolute"),
            (rotaries.all(|one| is(&one.rope_type, "default")), "the rope_type must be default"),
            (![vocabulary, width, inner_width, layers].contains(&0), "a size is zero"),
            (width.checked_rem(heads) == Some(0), "the heads must divide the width evenly"),
            (!is_modern || width / heads.max(1) % 2 == 0, "a head's size must be even"),
            (config.longest() > 3, "there must be at least four positions"),
        ];
        let broken = rules.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(config), |(_, rule)| Err(Error::content(path, rule)))
    }

    pub fn is_modern(&self) -> bool {
        self.architecture == Architecture::Modernbert
    }

    /// The row of the first piece's position. RoBERTa's come after one for padding.
    pub fn first_position(&self) -> usize {
        let is_roberta = self.architecture == Architecture::Roberta;
        if is_roberta { self.pad_token_id.unwrap_or(1).saturating_add(1) } else { 0 }
    }

    /// The most pieces that go through the model as one sentence.
    pub fn longest(&self) -> usize {
        self.positions.saturating_sub(self.first_position()).min(LONGEST)
    }

    pub fn epsilon(&self) -> f32 {
        if self.is_modern() {
            self.norm_eps.unwrap_or(1e-5)
        } else {
            self.layer_norm_eps.unwrap_or(1e-12)
        }
    }

    /// How far a piece sees in a layer, and the [`turns`] of its rotary positions if it has any.
    pub fn attention_of(&self, layer: usize) -> (usize, Vec<f32>) {
        if !self.is_modern() {
            return (usize::MAX, Vec::new());
        }
        let listed = self.layer_types.as_ref().and_then(|types| types.get(layer).copied());
        let is_full = layer.is_multiple_of(self.global_attn_every_n_layers.unwrap_or(3));
        let kind = listed.unwrap_or(if is_full { FullAttention } else { SlidingAttention });
        let (reach, base) = match kind {
            FullAttention => (usize::MAX, self.global_rope_theta.unwrap_or(160_000.0)),
            _ => (self.local_attention.unwrap_or(128) / 2, self.local_rope_theta.unwrap_or(1e4)),
        };
        let rotary = self.rope_parameters.as_ref().and_then(|all| all.get(&kind));
        let base = rotary.map_or(base, |rotary| rotary.rope_theta);
        (reach, turns(base, self.width / self.heads, self.longest()))
    }
}

/// For each position, the cosines and then the sines of the angles that it turns a head of this
/// `size` by (Su et al. 2021).
fn turns(base: f32, size: usize, positions: usize) -> Vec<f32> {
    let rates = (0..size / 2).map(|pair| base.powf(-2.0 * pair as f32 / size as f32));
    let angles = |position: usize| rates.clone().map(move |rate| rate * position as f32);
    (0..positions).flat_map(|at| angles(at).map(f32::cos).chain(angles(at).map(f32::sin))).collect()
}
