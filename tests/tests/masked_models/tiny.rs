//! A tiny random masked model: its files, and its logits worked out plainly in doubles.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use wug_core::Random;

use super::tokenisers::{MASK, Tokeniser};

const WIDTH: usize = 6;
const INNER: usize = 19;
const HEADS: usize = 2;
const LAYERS: usize = 2;
pub const POSITIONS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Architecture {
    Bert,
    Distilbert,
    Roberta,
}

impl Architecture {
    fn first_position(self) -> usize {
        if self == Self::Roberta { 2 } else { 0 }
    }

    /// Its name for a tensor that this file calls by BERT's.
    fn rename(self, name: &str) -> String {
        let changes = match self {
            // As in the first checkpoints.
            Self::Bert => &[("Norm.weight", "Norm.gamma"), ("Norm.bias", "Norm.beta")][..],
            Self::Distilbert => &DISTILLED,
            Self::Roberta => &ROBERTA,
        };
        changes.iter().fold(name.into(), |name, (from, to)| name.replace(from, to))
    }
}

const ROBERTA: [(&str, &str); 4] = [
    ("bert.", "roberta."),
    ("cls.predictions.transform.dense", "lm_head.dense"),
    ("cls.predictions.transform.LayerNorm", "lm_head.layer_norm"),
    ("cls.predictions", "lm_head"),
];

/// DistilBERT's names for what this file calls by BERT's, in the order of replacing.
const DISTILLED: [(&str, &str); 13] = [
    ("bert.encoder", "bert.transformer"),
    ("bert.", "distilbert."),
    ("self.query", "q_lin"),
    ("self.key", "k_lin"),
    ("self.value", "v_lin"),
    ("attention.output.dense", "attention.out_lin"),
    ("attention.output.LayerNorm", "sa_layer_norm"),
    ("intermediate.dense", "ffn.lin1"),
    ("output.dense", "ffn.lin2"),
    ("output.LayerNorm", "output_layer_norm"),
    ("cls.predictions.transform.dense", "vocab_transform"),
    ("cls.predictions.transform.LayerNorm", "vocab_layer_norm"),
    ("cls.predictions", "vocab_projector"),
];

pub struct Tiny {
    pub pieces: Vec<String>,
    architecture: Architecture,
    tokeniser: Tokeniser,
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sum(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// `xΦ(x)`, with the density integrated by the midpoint rule.
fn gelu(values: Vec<f64>) -> Vec<f64> {
    let density = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let area =
        |x: f64| (0..500).map(|step| density((f64::from(step) + 0.5) * x / 500.0)).sum::<f64>();
    values.into_iter().map(|x| x * (0.5 + area(x) * x / 500.0)).collect()
}

impl Tiny {
    pub fn new(architecture: Architecture, tokeniser: Tokeniser) -> Self {
        let pieces = tokeniser.pieces();
        let mut tensors = BTreeMap::new();
        let mut random = Random::new(5);
        let mut add = |name: String, shape: &[usize]| {
            let values = (0..shape.iter().product()).map(|_| 2.0 * random.unit() - 1.0).collect();
            tensors.insert(name, (shape.to_vec(), values));
        };
        let positions = architecture.first_position() + POSITIONS;
        let tables = [("word", pieces.len()), ("position", positions), ("token_type", 2)];
        for (table, rows) in &tables[..if architecture == Architecture::Distilbert { 2 } else { 3 }]
        {
            add(format!("bert.embeddings.{table}_embeddings.weight"), &[*rows, WIDTH]);
        }
        add("cls.predictions.bias".into(), &[pieces.len()]);
        let mut part = |name: &str, shape: &[usize]| {
            add(format!("{name}.weight"), shape);
            add(format!("{name}.bias"), &shape[..1]);
        };
        part("bert.embeddings.LayerNorm", &[WIDTH]);
        part("cls.predictions.transform.dense", &[WIDTH, WIDTH]);
        part("cls.predictions.transform.LayerNorm", &[WIDTH]);
        for layer in (0..LAYERS).map(|layer| format!("bert.encoder.layer.{layer}")) {
            for name in ["self.query", "self.key", "self.value", "output.dense"] {
                part(&format!("{layer}.attention.{name}"), &[WIDTH, WIDTH]);
            }
            part(&format!("{layer}.attention.output.LayerNorm"), &[WIDTH]);
            part(&format!("{layer}.intermediate.dense"), &[INNER, WIDTH]);
            part(&format!("{layer}.output.dense"), &[WIDTH, INNER]);
            part(&format!("{layer}.output.LayerNorm"), &[WIDTH]);
        }
        Self { pieces, architecture, tokeniser, tensors }
    }

    fn config(&self) -> serde_json::Value {
        let mut config = match self.architecture {
            Architecture::Distilbert => json!({"dim": WIDTH, "hidden_dim": INNER,
                "n_layers": LAYERS, "n_heads": HEADS, "activation": "gelu"}),
            _ => json!({"hidden_size": WIDTH, "intermediate_size": INNER,
                "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "hidden_act": "gelu"}),
        };
        config["model_type"] = json!(match self.architecture {
            Architecture::Bert => "bert",
            Architecture::Distilbert => "distilbert",
            Architecture::Roberta => "roberta",
        });
        config["vocab_size"] = json!(self.pieces.len());
        config["max_position_embeddings"] = json!(self.architecture.first_position() + POSITIONS);
        config
    }

    /// Makes `folder` afresh.
    pub fn write(&self, folder: &Path) {
        let mut header = json!({});
        let mut data = Vec::new();
        for (name, (shape, values)) in &self.tensors {
            let start = data.len();
            data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            header[self.architecture.rename(name)] =
                json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        }
        let header = header.to_string().into_bytes();
        let weights = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();

        if folder.exists() {
            std::fs::remove_dir_all(folder).unwrap();
        }
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(folder.join("model.safetensors"), weights).unwrap();
        std::fs::write(folder.join("config.json"), self.config().to_string()).unwrap();
        self.tokeniser.write(folder);
    }

    fn tensor(&self, name: &str) -> Vec<f64> {
        let values =
            self.tensors.get(name).map(|(_, values)| values.iter().copied().map(f64::from));
        values.map_or(vec![0.0; WIDTH], Iterator::collect)
    }

    fn linear(&self, name: &str, x: &[f64]) -> Vec<f64> {
        let weights = self.tensor(&format!("{name}.weight"));
        let products: Vec<f64> = weights.chunks(x.len()).map(|row| dot(row, x)).collect();
        sum(&products, &self.tensor(&format!("{name}.bias")))
    }

    fn norm(&self, name: &str, x: &[f64]) -> Vec<f64> {
        let centred = sum(x, &[-x.iter().sum::<f64>() / WIDTH as f64; WIDTH]);
        let deviation = (dot(&centred, &centred) / WIDTH as f64).sqrt();
        let [scale, shift] = ["weight", "bias"].map(|part| self.tensor(&format!("{name}.{part}")));
        (0..WIDTH).map(|at| centred[at] / deviation * scale[at] + shift[at]).collect()
    }

    fn layer(&self, layer: usize, own: &[f64], all: &[Vec<f64>]) -> Vec<f64> {
        let name = |part| format!("bert.encoder.layer.{layer}.{part}");
        let query = self.linear(&name("attention.self.query"), own);
        let size = WIDTH / HEADS;
        let attend = |at: usize| {
            let head = at / size * size..(at / size + 1) * size;
            let mut mass = 0.0;
            let mut total = 0.0;
            for other in all {
                let key = self.linear(&name("attention.self.key"), other);
                let share =
                    (dot(&query[head.clone()], &key[head.clone()]) / (size as f64).sqrt()).exp();
                mass += share;
                total += share * self.linear(&name("attention.self.value"), other)[at];
            }
            total / mass
        };
        let mixed =
            self.linear(&name("attention.output.dense"), &Vec::from_iter((0..WIDTH).map(attend)));
        let x = self.norm(&name("attention.output.LayerNorm"), &sum(own, &mixed));
        let inner = gelu(self.linear(&name("intermediate.dense"), &x));
        self.norm(&name("output.LayerNorm"), &sum(&x, &self.linear(&name("output.dense"), &inner)))
    }

    /// Each piece's logit at the first mask of these pieces, which spaces separate.
    pub fn logits(&self, sentence: &str) -> Vec<f64> {
        let [words, positions, segments] = ["word", "position", "token_type"]
            .map(|table| self.tensor(&format!("bert.embeddings.{table}_embeddings.weight")));
        let positions = positions.chunks(WIDTH).skip(self.architecture.first_position());
        let embed = |(piece, position): (&str, &[f64])| {
            let number = self.pieces.iter().position(|known| known == piece).expect(piece);
            let x = sum(&sum(position, &words[number * WIDTH..]), &segments);
            self.norm("bert.embeddings.LayerNorm", &x)
        };
        let mut all: Vec<_> = sentence.split(' ').zip(positions).map(embed).collect();
        for layer in 0..LAYERS {
            all = all.iter().map(|own| self.layer(layer, own, &all)).collect();
        }
        let x = &all[sentence.split(' ').position(|piece| piece == self.pieces[MASK]).unwrap()];
        let x = gelu(self.linear("cls.predictions.transform.dense", x));
        let x = self.norm("cls.predictions.transform.LayerNorm", &x);
        let products: Vec<f64> = words.chunks(WIDTH).map(|row| dot(row, &x)).collect();
        sum(&products, &self.tensor("cls.predictions.bias"))
    }
}
