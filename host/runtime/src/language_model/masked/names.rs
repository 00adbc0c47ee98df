//! What each architecture calls its tensors.

use super::config::Architecture;

pub(super) struct Names {
    pub pieces: &'static str,
    pub input_norm: &'static str,
    pub layers: &'static str,
    /// Query, key and value, apart or as one.
    pub project: &'static [&'static str],
    /// Attention's output, the norm after it, expansion and contraction.
    pub rest_of_layer: [&'static str; 4],
    /// The norm that ends a layer or, in ModernBERT, starts it.
    pub between_layers: &'static str,
    /// Transform, norm, decoder and the whole head.
    pub head: [&'static str; 4],
}

impl Names {
    pub fn of(architecture: Architecture) -> &'static Self {
        match architecture {
            Architecture::Bert => &BERT,
            Architecture::Distilbert => &DISTILBERT,
            Architecture::Roberta => &ROBERTA,
            Architecture::Modernbert => &MODERNBERT,
        }
    }
}

const BERT: Names = Names {
    pieces: "bert.embeddings.word_embeddings.weight",
    input_norm: "bert.embeddings.LayerNorm",
    layers: "bert.encoder.layer",
    project: &["attention.self.query", "attention.self.key", "attention.self.value"],
    rest_of_layer: [
        "attention.output.dense",
        "attention.output.LayerNorm",
        "intermediate.dense",
        "output.dense",
    ],
    between_layers: "output.LayerNorm",
    head: [
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.decoder",
        "cls.predictions",
    ],
};

const DISTILBERT: Names = Names {
    pieces: "distilbert.embeddings.word_embeddings.weight",
    input_norm: "distilbert.embeddings.LayerNorm",
    layers: "distilbert.transformer.layer",
    project: &["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    rest_of_layer: ["attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2"],
    between_layers: "output_layer_norm",
    head: ["vocab_transform", "vocab_layer_norm", "vocab_projector", "vocab_projector"],
};

const ROBERTA: Names = Names {
    pieces: "roberta.embeddings.word_embeddings.weight",
    input_norm: "roberta.embeddings.LayerNorm",
    layers: "roberta.encoder.layer",
    head: ["lm_head.dense", "lm_head.layer_norm", "lm_head.decoder", "lm_head"],
    ..BERT
};

const MODERNBERT: Names = Names {
    pieces: "model.embeddings.tok_embeddings.weight",
    input_norm: "model.embeddings.norm",
    layers: "model.layers",
    project: &["attn.Wqkv"],
    rest_of_layer: ["attn.Wo", "mlp_norm", "mlp.Wi", "mlp.Wo"],
    between_layers: "attn_norm",
    head: ["head.dense", "head.norm", "decoder", "decoder"],
};
