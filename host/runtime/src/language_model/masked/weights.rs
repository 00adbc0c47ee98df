//! Reads a transformer from a safetensors file.

use std::fs::File;
use std::path::Path;

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use wug_core::kernel::{add_scaled, dot};

use super::config::{Architecture, Config, WEIGHTS};
use super::dense::Dense;
use super::transformer::{Layer, Norm, Transformer};
use crate::{Error, Result, files};

/// What an architecture calls its tensors.
struct Names {
    /// What the next three start with: the table of pieces, the norm after it, and the layers.
    body: [&'static str; 4],
    /// Query, key and value, apart or as one.
    project: &'static [&'static str],
    /// Attention's output, and the norm after it.
    attention: [&'static str; 2],
    /// Expansion, contraction, and the norm that ends a layer or, in ModernBERT, starts it.
    rest: [&'static str; 3],
    /// What the next three start with: the head's transform, norm and decoder.
    head: [&'static str; 4],
}

const BERT: Names = Names {
    body: ["bert.", "embeddings.word_embeddings", "embeddings.LayerNorm", "encoder.layer"],
    project: &["attention.self.query", "attention.self.key", "attention.self.value"],
    attention: ["attention.output.dense", "attention.output.LayerNorm"],
    rest: ["intermediate.dense", "output.dense", "output.LayerNorm"],
    head: ["cls.predictions.", "transform.dense", "transform.LayerNorm", "decoder"],
};

const DISTILBERT: Names = Names {
    body: ["distilbert.", BERT.body[1], BERT.body[2], "transformer.layer"],
    project: &["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attention: ["attention.out_lin", "sa_layer_norm"],
    rest: ["ffn.lin1", "ffn.lin2", "output_layer_norm"],
    head: ["", "vocab_transform", "vocab_layer_norm", "vocab_projector"],
};

const ROBERTA: Names = Names {
    body: ["roberta.", BERT.body[1], BERT.body[2], BERT.body[3]],
    head: ["lm_head.", "dense", "layer_norm", "decoder"],
    ..BERT
};

const MODERNBERT: Names = Names {
    body: ["model.", "embeddings.tok_embeddings", "embeddings.norm", "layers"],
    project: &["attn.Wqkv"],
    attention: ["attn.Wo", "mlp_norm"],
    rest: ["mlp.Wi", "mlp.Wo", "attn_norm"],
    head: ["", "head.dense", "head.norm", "decoder"],
};

fn whole([start, names @ ..]: [&str; 4]) -> [String; 3] {
    names.map(|name| [start, name].concat())
}

/// The transformer, and a hash of its file.
pub(super) fn read(folder: &Path, config: &Config) -> Result<(Transformer, u64)> {
    let path = &folder.join(WEIGHTS);
    let bytes = File::open(path).and_then(|file| files::read_whole(&file));
    let bytes = bytes.map_err(Error::io(path))?;
    let tensors = SafeTensors::deserialize(&bytes).map_err(|cause| {
        Error::content(path, format!("not a whole safetensors file ({cause}): download it again"))
    })?;
    let names = match config.architecture {
        Architecture::Bert => BERT,
        Architecture::Distilbert => DISTILBERT,
        Architecture::Roberta => ROBERTA,
        Architecture::Modernbert => MODERNBERT,
    };
    let reader = Reader { tensors, config, names };
    let (transformer, identity) =
        rayon::join(|| reader.transformer(), || xxhash_rust::xxh3::xxh3_64(&bytes));
    Ok((transformer.map_err(|cause| Error::content(path, cause))?, identity))
}

fn convert<const N: usize>(from: &[[u8; N]], to: &mut [f32], by: impl Fn([u8; N]) -> f32) {
    to.iter_mut().zip(from).for_each(|(value, &bytes)| *value = by(bytes));
}

struct Reader<'a> {
    tensors: SafeTensors<'a>,
    config: &'a Config,
    names: Names,
}

impl Reader<'_> {
    fn has(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok()
    }

    /// A function that fills a slice with a tensor's values, from some place on.
    fn tensor(
        &self,
        name: String,
        shape: &[usize],
    ) -> Result<impl Fn(usize, &mut [f32]) -> Result<(), String> + use<'_>, String> {
        let view = self.tensors.tensor(&name).map_err(|_| {
            format!("it lacks {name}: the model must be one that fills masks, with its head")
        })?;
        let found = view.shape();
        if found != shape {
            return Err(format!("{name} has the shape {found:?}, and config.json says {shape:?}"));
        }
        Ok(move |first: usize, to: &mut [f32]| {
            let twos = || &view.data().as_chunks().0[first..];
            match view.dtype() {
                Dtype::F32 => convert(&view.data().as_chunks().0[first..], to, f32::from_le_bytes),
                Dtype::F16 => convert(twos(), to, |bytes| f16::from_le_bytes(bytes).into()),
                Dtype::BF16 => convert(twos(), to, |bytes| bf16::from_le_bytes(bytes).into()),
                other => return Err(format!("{name} holds {other:?}, not F32, F16 or BF16")),
            }
            let fault = || format!("{name} holds a value that is not a number, or is too large");
            dot(to, to).is_finite().then_some(()).ok_or_else(fault)
        })
    }

    fn floats(&self, name: String, shape: &[usize]) -> Result<Vec<f32>, String> {
        let read = self.tensor(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        read(0, &mut values).map(|()| values)
    }

    /// ModernBERT does without most of its biases. A tensor must have shown the `length` true.
    fn bias(&self, name: String, length: usize) -> Result<Vec<f32>, String> {
        let is_absent = self.config.is_modern() && !self.has(&name);
        if is_absent { Ok(vec![0.0; length]) } else { self.floats(name, &[length]) }
    }

    /// One layer that gives the outputs of all those named, each of which has so many.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Dense, String> {
        let mut tensors = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            tensors.push(self.tensor(format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(self.bias(format!("{name}.bias"), outputs)?);
        }
        Dense::new(inputs, &bias, |at, row| tensors[at / outputs](at % outputs * inputs, row))
    }

    fn norm(&self, name: &str, lasts: bool) -> Result<Norm, String> {
        // The first BERT checkpoints have TensorFlow's names.
        let is_old = self.has(&format!("{name}.gamma"));
        let [scale, shift] = if is_old { ["gamma", "beta"] } else { ["weight", "bias"] };
        let scale = self.floats(format!("{name}.{scale}"), &[self.config.width])?;
        let shift = self.bias(format!("{name}.{shift}"), self.config.width)?;
        Ok(Norm { scale, shift, epsilon: self.config.epsilon(), lasts })
    }

    /// The norm between the layer with this number, or the head, and what comes before.
    fn norm_before(&self, number: usize) -> Result<Norm, String> {
        let ([_, input_norm, layers], between) = (whole(self.names.body), self.names.rest[2]);
        match (number, self.config.is_modern()) {
            (0, _) => self.norm(&input_norm, true),
            (_, false) => self.norm(&format!("{layers}.{}.{between}", number - 1), true),
            _ if number == self.config.layers => self.norm("model.final_norm", true),
            _ => self.norm(&format!("{layers}.{number}.{between}"), false),
        }
    }

    fn layer(&self, number: usize) -> Result<Layer, String> {
        let Config { width, inner_width, heads, .. } = *self.config;
        let name = |part: &str| format!("{}.{number}.{part}", whole(self.names.body)[2]);
        let project: Vec<String> = self.names.project.iter().map(|part| name(part)).collect();
        let [output, norm] = self.names.attention.map(name);
        let [expand, contract, _] = self.names.rest.map(name);
        let expanded = inner_width.saturating_mul(if self.config.is_modern() { 2 } else { 1 });
        let (reach, turns) = self.config.attention_of(number);
        Ok(Layer {
            attention_norm: self.norm_before(number)?,
            project: self.linear(&project, width, 3 * width / project.len())?,
            heads,
            reach,
            turns,
            output: self.linear(&[output], width, width)?,
            norm: self.norm(&norm, !self.config.is_modern())?,
            expand: self.linear(&[expand], width, expanded)?,
            contract: self.linear(&[contract], inner_width, width)?,
        })
    }

    fn positions(&self) -> Result<Vec<f32>, String> {
        let width = self.config.width;
        let table = |kind| format!("{}embeddings.{kind}_embeddings.weight", self.names.body[0]);
        let mut positions = self.floats(table("position"), &[self.config.positions, width])?;
        positions.drain(..self.config.first_position() * width);
        // Every piece is of the first segment, so its vector joins the positions' once.
        if let Ok(segments) = self.tensors.tensor(&table("token_type")) {
            let count = segments.shape().first().copied().unwrap_or(0);
            let segments = self.floats(table("token_type"), &[count, width])?;
            positions.chunks_exact_mut(width).for_each(|row| add_scaled(row, 1.0, &segments));
        }
        Ok(positions)
    }

    fn transformer(&self) -> Result<Transformer, String> {
        let Config { vocabulary, width, layers, .. } = *self.config;
        let [transform, head_norm, decoder] = whole(self.names.head);
        // The decoder's bias has two names, and a file keeps either.
        let head = self.names.head[0];
        let is_own = head.is_empty() || self.has(&format!("{decoder}.bias"));
        let bias = if is_own { format!("{decoder}.bias") } else { format!("{head}bias") };
        let by_piece = |name: &str| {
            let read = self.tensor(format!("{name}.weight"), &[vocabulary, width])?;
            let bias = self.bias(bias.clone(), vocabulary)?;
            Dense::new(width, &bias, |at, row| read(at * width, row))
        };
        let is_tied = !self.has(&format!("{decoder}.weight"));
        Ok(Transformer {
            pieces: by_piece(&whole(self.names.body)[0])?,
            positions: if self.config.is_modern() { Vec::new() } else { self.positions()? },
            layers: (0..layers).map(|at| self.layer(at)).collect::<Result<_, _>>()?,
            last_norm: self.norm_before(layers)?,
            transform: self.linear(&[transform], width, width)?,
            head_norm: self.norm(&head_norm, true)?,
            decoder: if is_tied { None } else { Some(by_piece(&decoder)?) },
        })
    }
}
