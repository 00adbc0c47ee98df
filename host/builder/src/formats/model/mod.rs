//! The embedding table of a model in safetensors: a transformer's, or model2vec's.

mod vocabulary;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::composed;
use wug_runtime::{Error, Result};

use self::vocabulary::Word;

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

/// The format's own limit.
const HEADER_BYTES: u64 = 100_000_000;

/// A model's files on disk.
pub(super) struct ModelFiles {
    /// A large model is cut into several.
    pub weights: Vec<PathBuf>,
    pub vocabulary: PathBuf,
}

/// Such a file starts with the length of its header in 8 bytes, and the header is a JSON object.
pub(super) fn is_safetensors(start: &[u8]) -> bool {
    matches!(start, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

/// The model that `path` is the folder or the weights of, if it is either.
pub(super) fn files(path: &Path) -> Result<Option<ModelFiles>> {
    let mut start = [0; 9];
    let (folder, mut weights) = if path.is_dir() {
        let paths =
            fs::read_dir(path).map_err(Error::io(path))?.flatten().map(|entry| entry.path());
        (path, paths.filter(|path| path.extension() == Some("safetensors".as_ref())).collect())
    } else if path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && is_safetensors(&start)
    {
        (path.parent().unwrap_or(path), vec![path.to_path_buf()])
    } else {
        return Ok(None);
    };
    weights.sort();
    let vocabulary =
        vocabulary::FILES.iter().map(|name| folder.join(name)).find(|file| file.is_file());
    let cause = match vocabulary {
        _ if weights.is_empty() => "this folder has no .safetensors file: name a file",
        None => "the weights name no words: put tokenizer.json beside them",
        Some(vocabulary) => return Ok(Some(ModelFiles { weights, vocabulary })),
    };
    Err(Error::content(path, cause))
}

impl ModelFiles {
    /// The rows of the first `limit` pieces that can start a word.
    pub fn read(&self, limit: usize) -> Result<Rows> {
        let mut words = vocabulary::read(&self.vocabulary)?;
        words.truncate(limit);
        let mut names = Vec::new();
        for path in &self.weights {
            let weights = Weights::open(File::open(path).map_err(Error::io(path))?);
            let weights = weights.map_err(|cause| {
                Error::content(path, format!("not a whole safetensors file ({cause})"))
            })?;
            if let Some(table) = weights.table() {
                return weights.rows(table, &words).map_err(|cause| Error::content(path, cause));
            }
            names.extend(weights.header.offset_keys());
        }
        names.truncate(5);
        let cause = format!("no tensor is a table of words: the first are {}", names.join(", "));
        Err(Error::content(&self.weights[0], cause))
    }
}

/// One file, of which only the rows that are wanted are read.
struct Weights {
    file: File,
    header: Metadata,
    data_start: u64,
}

impl Weights {
    fn open(mut file: File) -> io::Result<Self> {
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let json = io::read_to_string((&file).take(u64::from_le_bytes(length).min(HEADER_BYTES)))?;
        let header: Metadata = serde_json::from_str(&json)?;
        let data_start = file.stream_position()?;
        if file.metadata()?.len().checked_sub(data_start) != Some(header.data_len() as u64) {
            return Err(io::Error::other("it is not as long as its header says"));
        }
        Ok(Self { file, header, data_start })
    }

    fn table(&self) -> Option<&TensorInfo> {
        let mut names = self.header.offset_keys();
        names.sort();
        let matrix = |name: &String| self.header.info(name).filter(|one| one.shape.len() == 2);
        let named = |wanted: &&str| {
            let is_wanted = |name: &&String| format!(".{name}").ends_with(&format!(".{wanted}"));
            names.iter().filter(is_wanted).find_map(matrix)
        };
        NAMES.iter().find_map(named).or(names.first().filter(|_| names.len() == 1).and_then(matrix))
    }

    fn rows(&self, table: &TensorInfo, words: &[Word]) -> Result<Rows, String> {
        let mut rows = Rows::new(words.len(), table.shape[1])?;
        for word in words {
            // In model2vec, pieces may share rows, and each may scale its own.
            let of_piece = |name| {
                let values = self.header.info(name).map(|tensor| self.row(tensor, word.piece, 1));
                values.transpose().map(|values| values.map(|values| values[0]))
            };
            let row = of_piece("mapping")?.map_or(word.piece, |row| row as i64 as usize);
            let scale = of_piece("weights")?.unwrap_or(1.0);
            let values = self.row(table, row, rows.dimensions)?;
            rows.grow(1)?
                .iter_mut()
                .zip(values)
                .for_each(|(to, value)| *to = (scale * value) as f32);
            rows.words.push(composed(&word.text).into());
        }
        Ok(rows)
    }

    fn row(&self, tensor: &TensorInfo, row: usize, width: usize) -> Result<Vec<f64>, String> {
        use bytemuck::pod_read_unaligned as read;
        let value: fn(&[u8]) -> f64 = match tensor.dtype {
            Dtype::F64 => read,
            Dtype::F32 => |bytes| read::<f32>(bytes).into(),
            Dtype::F16 => |bytes| f16::from_bits(read(bytes)).into(),
            Dtype::BF16 => |bytes| bf16::from_bits(read(bytes)).into(),
            Dtype::I8 => |bytes| read::<i8>(bytes).into(),
            Dtype::I32 => |bytes| read::<i32>(bytes).into(),
            Dtype::I64 => |bytes| read::<i64>(bytes) as f64,
            other => {
                return Err(format!("the table holds {other:?} values, which wug cannot read"));
            }
        };
        let (start, end) = tensor.data_offsets;
        let value_bytes = tensor.dtype.bitsize() / 8;
        let mut bytes = vec![0; width * value_bytes];
        if row >= (end - start) / bytes.len() {
            return Err("the tokeniser has more pieces than the table: is it this model's?".into());
        }
        let mut file = &self.file;
        let place = SeekFrom::Start(self.data_start + (start + row * bytes.len()) as u64);
        file.seek(place)
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(|why| why.to_string())?;
        Ok(bytes.chunks(value_bytes).map(value).collect())
    }
}
