//! A tiny random BERT or DistilBERT: its files, and its logits worked out plainly in doubles.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use wug_core::Random;
use wug_tests::TOPICS;

const WIDTH: usize = 6;
const INNER: usize = 19;
const HEADS: usize = 2;
const LAYERS: usize = 2;
pub const POSITIONS: usize = 16;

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
    pub pieces: Vec<&'static str>,
    distilled: bool,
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
    pub fn new(distilled: bool) -> Self {
        let others = [
            "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ",", "##s", "##fish", "cafe", "the",
        ];
        let pieces = [&others, TOPICS.as_flattened()].concat();
        let mut tensors = BTreeMap::new();
        let mut random = Random::new(5);
        let mut add = |name: String, shape: &[usize]| {
            let values = (0..shape.iter().product()).map(|_| 2.0 * random.unit() - 1.0).collect();
            tensors.insert(name, (shape.to_vec(), values));
        };
        let tables = [("word", pieces.len()), ("position", POSITIONS), ("token_type", 2)];
        for (table, rows) in &tables[..if distilled { 2 } else { 3 }] {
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
        Self { pieces, distilled, tensors }
    }

    pub fn write(&self, folder: &Path) {
        let config = match self.distilled {
            true => json!({"model_type": "distilbert", "dim": WIDTH, "hidden_dim": INNER,
                "n_layers": LAYERS, "n_heads": HEADS, "activation": "gelu",
                "vocab_size": self.pieces.len(), "max_position_embeddings": POSITIONS}),
            false => json!({"model_type": "bert", "hidden_size": WIDTH, "intermediate_size": INNER,
                "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "hidden_act": "gelu",
                "vocab_size": self.pieces.len(), "max_position_embeddings": POSITIONS}),
        };
        let mut header = json!({});
        let mut data = Vec::new();
        for (name, (shape, values)) in &self.tensors {
            let name = match self.distilled {
                true => {
                    DISTILLED.iter().fold(name.clone(), |name, (from, to)| name.replace(from, to))
                }
                false => {
                    name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
                }
            };
            let start = data.len();
            data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            header[name] =
                json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        }
        let header = header.to_string().into_bytes();
        let weights = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(folder.join("model.safetensors"), weights).unwrap();
        std::fs::write(folder.join("config.json"), config.to_string()).unwrap();
        std::fs::write(
            folder.join("vocab.txt"),
            format!("\u{FEFF}{}\r\n\r\n", self.pieces.join("\r\n")),
        )
        .unwrap();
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
        let embed = |(piece, position): (&str, &[f64])| {
            let number = self.pieces.iter().position(|known| *known == piece).unwrap();
            let x = sum(&sum(position, &words[number * WIDTH..]), &segments);
            self.norm("bert.embeddings.LayerNorm", &x)
        };
        let mut all: Vec<_> = sentence.split(' ').zip(positions.chunks(WIDTH)).map(embed).collect();
        for layer in 0..LAYERS {
            all = all.iter().map(|own| self.layer(layer, own, &all)).collect();
        }
        let x = &all[sentence.split(' ').position(|piece| piece == "[MASK]").unwrap()];
        let x = gelu(self.linear("cls.predictions.transform.dense", x));
        let x = self.norm("cls.predictions.transform.LayerNorm", &x);
        let products: Vec<f64> = words.chunks(WIDTH).map(|row| dot(row, &x)).collect();
        sum(&products, &self.tensor("cls.predictions.bias"))
    }
}
