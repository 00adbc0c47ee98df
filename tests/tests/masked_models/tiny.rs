//! A tiny random masked model: its files, and its logits worked out plainly in doubles.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use wug_core::Random;

use super::tokenisers::{MASK, Tokeniser};

const WIDTH: usize = 8;
const INNER: usize = 19;
const HEADS: usize = 2;
const LAYERS: usize = 2;
pub const POSITIONS: usize = 16;

/// For ModernBERT's full layer and its sliding one: how far a piece sees, and the rotary base.
const MODERN_LAYERS: [(usize, f64); LAYERS] = [(POSITIONS, 50.0), (2, 3.0)];

#[derive(Clone, Copy, PartialEq)]
pub enum Architecture {
    Bert,
    Distilbert,
    Roberta,
    Modernbert,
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
            Self::Modernbert => &[],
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

fn add_modern_tensors(pieces: usize, add: &mut impl FnMut(String, &[usize])) {
    add("decoder.bias".into(), &[pieces]);
    let mut part = |name: &str, shape: &[usize]| add(format!("{name}.weight"), shape);
    part("model.embeddings.tok_embeddings", &[pieces, WIDTH]);
    part("head.dense", &[WIDTH, WIDTH]);
    for norm in
        ["model.embeddings.norm", "model.layers.1.attn_norm", "model.final_norm", "head.norm"]
    {
        part(norm, &[WIDTH]);
    }
    for layer in (0..LAYERS).map(|layer| format!("model.layers.{layer}")) {
        part(&format!("{layer}.attn.Wqkv"), &[3 * WIDTH, WIDTH]);
        part(&format!("{layer}.attn.Wo"), &[WIDTH, WIDTH]);
        part(&format!("{layer}.mlp_norm"), &[WIDTH]);
        part(&format!("{layer}.mlp.Wi"), &[2 * INNER, WIDTH]);
        part(&format!("{layer}.mlp.Wo"), &[WIDTH, INNER]);
    }
}

/// What a query gathers from some keys and their values.
fn attend(query: &[f64], others: &[(Vec<f64>, Vec<f64>)]) -> Vec<f64> {
    let size = WIDTH / HEADS;
    let gather = |at: usize| {
        let head = at / size * size..(at / size + 1) * size;
        let mut mass = 0.0;
        let mut total = 0.0;
        for (key, value) in others {
            let share =
                (dot(&query[head.clone()], &key[head.clone()]) / (size as f64).sqrt()).exp();
            mass += share;
            total += share * value[at];
        }
        total / mass
    };
    (0..WIDTH).map(gather).collect()
}

/// Turns each value of a head, with the one half a head away, by an angle that grows with `position`.
fn rotate(x: &[f64], position: usize, base: f64) -> Vec<f64> {
    let half = WIDTH / HEADS / 2;
    let turn = |at: usize| {
        let angle = position as f64 / base.powf((at % half) as f64 / half as f64);
        let partner = if at % (2 * half) < half { -x[at + half] } else { x[at - half] };
        x[at] * angle.cos() + partner * angle.sin()
    };
    (0..WIDTH).map(turn).collect()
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
        if architecture == Architecture::Modernbert {
            add_modern_tensors(pieces.len(), &mut add);
            return Self { pieces, architecture, tokeniser, tensors };
        }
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
            Architecture::Modernbert => json!({"hidden_size": WIDTH, "intermediate_size": INNER,
                "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "norm_eps": 1e-12,
                "hidden_activation": "gelu", "local_attention": 2 * MODERN_LAYERS[1].0,
                "global_rope_theta": MODERN_LAYERS[0].1,
                "rope_parameters": {"sliding_attention": {"rope_theta": MODERN_LAYERS[1].1}}}),
            _ => json!({"hidden_size": WIDTH, "intermediate_size": INNER,
                "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "hidden_act": "gelu"}),
        };
        config["model_type"] = json!(match self.architecture {
            Architecture::Bert => "bert",
            Architecture::Distilbert => "distilbert",
            Architecture::Roberta => "roberta",
            Architecture::Modernbert => "modernbert",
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
        values.map_or(vec![0.0; 2 * INNER], Iterator::collect)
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
        let [query, key, value] =
            ["attention.self.query", "attention.self.key", "attention.self.value"].map(name);
        let others =
            Vec::from_iter(all.iter().map(|x| (self.linear(&key, x), self.linear(&value, x))));
        let mixed = attend(&self.linear(&query, own), &others);
        let mixed = self.linear(&name("attention.output.dense"), &mixed);
        let x = self.norm(&name("attention.output.LayerNorm"), &sum(own, &mixed));
        let inner = gelu(self.linear(&name("intermediate.dense"), &x));
        self.norm(&name("output.LayerNorm"), &sum(&x, &self.linear(&name("output.dense"), &inner)))
    }

    fn modern_layer(&self, layer: usize, all: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let name = |part| format!("model.layers.{layer}.{part}");
        let (reach, base) = MODERN_LAYERS[layer];
        let project = |at: usize, part: usize| {
            let x =
                if layer == 0 { all[at].clone() } else { self.norm(&name("attn_norm"), &all[at]) };
            let own = &self.linear(&name("attn.Wqkv"), &x)[part * WIDTH..][..WIDTH];
            if part < 2 { rotate(own, at, base) } else { own.to_vec() }
        };
        let next = |at: usize| {
            let seen = (0..all.len()).filter(|other| other.abs_diff(at) <= reach);
            let others = Vec::from_iter(seen.map(|other| (project(other, 1), project(other, 2))));
            let x =
                sum(&all[at], &self.linear(&name("attn.Wo"), &attend(&project(at, 0), &others)));
            let mut inner = self.linear(&name("mlp.Wi"), &self.norm(&name("mlp_norm"), &x));
            let gates = inner.split_off(INNER);
            let gated = Vec::from_iter(gelu(inner).into_iter().zip(gates).map(|(a, b)| a * b));
            sum(&x, &self.linear(&name("mlp.Wo"), &gated))
        };
        (0..all.len()).map(next).collect()
    }

    fn modern_logits(&self, numbers: &[usize], mask: usize) -> Vec<f64> {
        let words = self.tensor("model.embeddings.tok_embeddings.weight");
        let embed = |number| self.norm("model.embeddings.norm", &words[number * WIDTH..][..WIDTH]);
        let all = Vec::from_iter(numbers.iter().map(embed));
        let all = (0..LAYERS).fold(all, |all, layer| self.modern_layer(layer, &all));
        let x = gelu(self.linear("head.dense", &self.norm("model.final_norm", &all[mask])));
        let x = self.norm("head.norm", &x);
        let products: Vec<f64> = words.chunks(WIDTH).map(|row| dot(row, &x)).collect();
        sum(&products, &self.tensor("decoder.bias"))
    }

    /// Each piece's logit at the first mask of these pieces, which spaces separate.
    pub fn logits(&self, sentence: &str) -> Vec<f64> {
        let number = |piece| self.pieces.iter().position(|known| known == piece).expect(piece);
        let numbers = Vec::from_iter(sentence.split(' ').map(number));
        let mask = numbers.iter().position(|&number| number == MASK).unwrap();
        if self.architecture == Architecture::Modernbert {
            return self.modern_logits(&numbers, mask);
        }
        let [words, positions, segments] = ["word", "position", "token_type"]
            .map(|table| self.tensor(&format!("bert.embeddings.{table}_embeddings.weight")));
        let positions = positions.chunks(WIDTH).skip(self.architecture.first_position());
        let embed = |(number, position): (usize, &[f64])| {
            let x = sum(&sum(position, &words[number * WIDTH..]), &segments);
            self.norm("bert.embeddings.LayerNorm", &x)
        };
        let mut all: Vec<_> = numbers.into_iter().zip(positions).map(embed).collect();
        for layer in 0..LAYERS {
            all = all.iter().map(|own| self.layer(layer, own, &all)).collect();
        }
        let x = gelu(self.linear("cls.predictions.transform.dense", &all[mask]));
        let x = self.norm("cls.predictions.transform.LayerNorm", &x);
        let products: Vec<f64> = words.chunks(WIDTH).map(|row| dot(row, &x)).collect();
        sum(&products, &self.tensor("cls.predictions.bias"))
    }
}
