//! Reads a transformer from a safetensors file.

use std::fs::File;
use std::path::Path;

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use wug_core::kernel::{add_scaled, dot};

use super::attention::{Attention, turns};
use super::config::{Architecture, Config};
use super::dense::Dense;
use super::folder::WEIGHTS;
use super::names::Names;
use super::transformer::{Layer, Norm, Transformer};
use crate::{Error, Result, files};

/// The transformer, and a hash of its file.
pub(super) fn read(folder: &Path, config: &Config) -> Result<(Transformer, u64)> {
    let path = &folder.join(WEIGHTS);
    let bytes =
        File::open(path).and_then(|file| files::read_whole(&file)).map_err(Error::io(path))?;
    let tensors = SafeTensors::deserialize(&bytes).map_err(|cause| {
        Error::content(path, format!("not a whole safetensors file ({cause}): download it again"))
    })?;
    let is_modern = config.architecture == Architecture::Modernbert;
    let reader = Reader { tensors, config, names: Names::of(config.architecture), is_modern };
    let (transformer, identity) =
        rayon::join(|| reader.transformer(), || xxhash_rust::xxh3::xxh3_64(&bytes));
    Ok((transformer.map_err(|cause| Error::content(path, cause))?, identity))
}

struct Tensor<'a> {
    name: String,
    view: TensorView<'a>,
}

impl Tensor<'_> {
    /// Fills `values` with those from `first` on.
    fn read(&self, first: usize, values: &mut [f32]) -> Result<(), String> {
        fn convert<const N: usize>(from: &[[u8; N]], to: &mut [f32], by: impl Fn([u8; N]) -> f32) {
            to.iter_mut().zip(from).for_each(|(value, &bytes)| *value = by(bytes));
        }
        let Self { name, view } = self;
        let twos = || &view.data().as_chunks().0[first..];
        match view.dtype() {
            Dtype::F32 => convert(&view.data().as_chunks().0[first..], values, f32::from_le_bytes),
            Dtype::F16 => convert(twos(), values, |bytes| f16::from_le_bytes(bytes).into()),
            Dtype::BF16 => convert(twos(), values, |bytes| bf16::from_le_bytes(bytes).into()),
            other => return Err(format!("{name} holds {other:?}, not F32, F16 or BF16")),
        }
        match dot(values, values).is_finite() {
            true => Ok(()),
            false => Err(format!("{name} holds a value that is not a number, or is too large")),
        }
    }
}

struct Reader<'a> {
    tensors: SafeTensors<'a>,
    config: &'a Config,
    names: &'a Names,
    is_modern: bool,
}

impl Reader<'_> {
    fn has(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok()
    }

    fn tensor(&self, name: String, shape: &[usize]) -> Result<Tensor<'_>, String> {
        let view = self.tensors.tensor(&name).map_err(|_| {
            format!("it lacks {name}: the model must be one that fills masks, with its head")
        })?;
        if view.shape() != shape {
            let found = view.shape();
            return Err(format!("{name} has the shape {found:?}, and config.json says {shape:?}"));
        }
        Ok(Tensor { name, view })
    }

    fn floats(&self, name: String, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.tensor(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        tensor.read(0, &mut values).map(|()| values)
    }

    /// ModernBERT does without most of its biases. A tensor must have shown the `length` true.
    fn bias(&self, name: String, length: usize) -> Result<Vec<f32>, String> {
        match self.is_modern && !self.has(&name) {
            true => Ok(vec![0.0; length]),
            false => self.floats(name, &[length]),
        }
    }

    /// One layer that gives the outputs of all those named, each of which has so many.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Dense, String> {
        let mut tensors = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            tensors.push(self.tensor(format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(self.bias(format!("{name}.bias"), outputs)?);
        }
        Dense::new(inputs, &bias, |at, row| tensors[at / outputs].read(at % outputs * inputs, row))
    }

    fn norm(&self, name: &str, lasts: bool) -> Result<Norm, String> {
        // The first BERT checkpoints have TensorFlow's names.
        let is_old = self.has(&format!("{name}.gamma"));
        let [scale, shift] = if is_old { ["gamma", "beta"] } else { ["weight", "bias"] };
        Ok(Norm {
            scale: self.floats(format!("{name}.{scale}"), &[self.config.width])?,
            shift: self.bias(format!("{name}.{shift}"), self.config.width)?,
            epsilon: self.config.epsilon(),
            lasts,
        })
    }

    /// The norm between the layer with this number, or the head, and what comes before.
    fn norm_before(&self, number: usize) -> Result<Norm, String> {
        let Names { input_norm, layers, between_layers, .. } = self.names;
        match (number, self.is_modern) {
            (0, _) => self.norm(input_norm, true),
            (_, false) => self.norm(&format!("{layers}.{}.{between_layers}", number - 1), true),
            _ if number == self.config.layers => self.norm("model.final_norm", true),
            _ => self.norm(&format!("{layers}.{number}.{between_layers}"), false),
        }
    }

    fn layer(&self, number: usize) -> Result<Layer, String> {
        let Config { width, inner_width, heads, .. } = *self.config;
        let name = |part: &str| format!("{}.{number}.{part}", self.names.layers);
        let project: Vec<String> = self.names.project.iter().map(|part| name(part)).collect();
        let [output, norm, expand, contract] = self.names.rest_of_layer.map(name);
        let expanded = inner_width.saturating_mul(if self.is_modern { 2 } else { 1 });
        let (reach, base) = self.config.attention_of(number);
        Ok(Layer {
            attention_norm: self.norm_before(number)?,
            project: self.linear(&project, width, 3 * width / project.len())?,
            attention: Attention {
                heads,
                reach,
                turns: base
                    .map_or(Vec::new(), |base| turns(base, width / heads, self.config.longest())),
            },
            output: self.linear(&[output], width, width)?,
            norm: self.norm(&norm, !self.is_modern)?,
            expand: self.linear(&[expand], width, expanded)?,
            contract: self.linear(&[contract], inner_width, width)?,
        })
    }

    fn positions(&self) -> Result<Vec<f32>, String> {
        if self.is_modern {
            return Ok(Vec::new());
        }
        let width = self.config.width;
        let table = |kind| self.names.pieces.replace("word", kind);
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
        let [transform, head_norm, decoder, head] = self.names.head;
        let table = |name| self.tensor(name, &[vocabulary, width]);
        let pieces = table(self.names.pieces.into())?;
        // The decoder's bias has two names, and a file keeps either.
        let bias = if self.has(&format!("{decoder}.bias")) { decoder } else { head };
        let bias = self.bias(format!("{bias}.bias"), vocabulary)?;
        let by_piece =
            |table: Tensor<'_>| Dense::new(width, &bias, |at, row| table.read(at * width, row));
        let decoder = Some(format!("{decoder}.weight")).filter(|name| self.has(name));
        Ok(Transformer {
            pieces: by_piece(pieces)?,
            positions: self.positions()?,
            layers: (0..layers).map(|at| self.layer(at)).collect::<Result<_, _>>()?,
            last_norm: self.norm_before(layers)?,
            transform: self.linear(&[transform.into()], width, width)?,
            head_norm: self.norm(head_norm, true)?,
            decoder: decoder.map(|name| by_piece(table(name)?)).transpose()?,
        })
    }
}
