//! Finds the table of embeddings among a file's tensors, and reads its rows.

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

/// How the table's name ends in model2vec, sentence-transformers, BERT, GPT-2, T5, Llama, GPT-NeoX
/// and CLIP.
const NAMES: [&str; 8] = [
    "embeddings",
    "embedding.weight",
    "word_embeddings.weight",
    "wte.weight",
    "shared.weight",
    "embed_tokens.weight",
    "embed_in.weight",
    "token_embedding.weight",
];

pub(super) struct Table<'a> {
    rows: TensorView<'a>,
    /// In model2vec, pieces may share rows, and each may scale its own.
    row_of_piece: Option<TensorView<'a>>,
    scale_of_piece: Option<TensorView<'a>>,
}

impl<'a> Table<'a> {
    pub fn find(tensors: &SafeTensors<'a>) -> Option<Self> {
        let mut matrices: Vec<_> =
            tensors.iter().filter(|(_, tensor)| tensor.shape().len() == 2).collect();
        matrices.sort_by_key(|&(name, _)| name);
        let named = |wanted: &&str| {
            matrices
                .iter()
                .find(|(name, _)| name == wanted || name.ends_with(&format!(".{wanted}")))
        };
        let only = matrices.first().filter(|_| tensors.len() == 1);
        let (_, rows) = NAMES.iter().find_map(named).or(only)?;
        Some(Self {
            rows: rows.clone(),
            row_of_piece: tensors.tensor("mapping").ok(),
            scale_of_piece: tensors.tensor("weights").ok(),
        })
    }

    pub fn dimensions(&self) -> usize {
        self.rows.shape()[1]
    }

    pub fn read(&self, piece: usize, vector: &mut [f32]) -> Result<(), String> {
        let of_piece = |tensor: &Option<TensorView<'_>>| {
            tensor.as_ref().map(|tensor| value(tensor, piece)).transpose()
        };
        let row = of_piece(&self.row_of_piece)?.map_or(piece, |row| row as i64 as usize);
        let scale = of_piece(&self.scale_of_piece)?.unwrap_or(1.0);
        let first = row.saturating_mul(vector.len());
        for (at, to) in vector.iter_mut().enumerate() {
            *to = (scale * value(&self.rows, first.saturating_add(at))?) as f32;
        }
        Ok(())
    }
}

/// The value at `index`, counted along the rows.
fn value(tensor: &TensorView<'_>, index: usize) -> Result<f64, String> {
    fn item<const BYTES: usize>(data: &[u8], index: usize) -> Option<[u8; BYTES]> {
        data.as_chunks().0.get(index).copied()
    }
    let data = tensor.data();
    let value = match tensor.dtype() {
        Dtype::F64 => item(data, index).map(f64::from_le_bytes),
        Dtype::F32 => item(data, index).map(f32::from_le_bytes).map(f64::from),
        Dtype::F16 => item(data, index).map(f16::from_le_bytes).map(f64::from),
        Dtype::BF16 => item(data, index).map(bf16::from_le_bytes).map(f64::from),
        Dtype::I8 => item(data, index).map(i8::from_le_bytes).map(f64::from),
        Dtype::I32 => item(data, index).map(i32::from_le_bytes).map(f64::from),
        Dtype::I64 => item(data, index).map(|bytes| i64::from_le_bytes(bytes) as f64),
        other => return Err(format!("the table holds {other:?} values, which wug cannot read")),
    };
    value.ok_or_else(|| "the tokeniser has more pieces than the table: is it this model's?".into())
}
