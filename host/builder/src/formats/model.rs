//! The embedding table of a model in safetensors: a transformer's, or model2vec's.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde_json::Value;
use wug_runtime::space::vectors::Rows;
use wug_runtime::text::composed;
use wug_runtime::{Error, Result};

/// How the table's name ends in model2vec, sentence-transformers, BERT, GPT-2, T5, Llama, GPT-NeoX
/// and CLIP.
const NAMES: &str = "embeddings embedding.weight word_embeddings.weight wte.weight shared.weight \
    embed_tokens.weight embed_in.weight token_embedding.weight";

/// In the order of preference. An older BERT has only the second.
const VOCABULARIES: [&str; 2] = ["tokenizer.json", "vocab.txt"];

/// The format's own limit.
const HEADER_BYTES: u64 = 100_000_000;

/// The number of a tokeniser's piece that can start a word, and that word.
type Word = (usize, String);

pub(super) struct Model {
    /// A large model is cut into several.
    pub weights: Vec<PathBuf>,
    pub vocabulary: PathBuf,
}

/// Such a file starts with the length of its header in 8 bytes, and the header is a JSON object.
pub(super) fn is_safetensors(start: &[u8]) -> bool {
    matches!(start, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

impl Model {
    /// The model that `path` is the folder or the weights of, if it is either.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        let mut start = [0; 9];
        let mut read_start = || File::open(path)?.read_exact(&mut start);
        let (folder, mut weights) = if path.is_dir() {
            let paths = fs::read_dir(path).map_err(Error::io(path))?.flatten().map(|it| it.path());
            (path, paths.filter(|path| path.extension() == Some("safetensors".as_ref())).collect())
        } else if path.is_file() && read_start().is_ok() && is_safetensors(&start) {
            (path.parent().unwrap_or(path), vec![path.to_path_buf()])
        } else {
            return Ok(None);
        };
        weights.sort();
        let cause = match VOCABULARIES.iter().map(|it| folder.join(it)).find(|it| it.is_file()) {
            _ if weights.is_empty() => "this folder has no .safetensors file: name a file",
            None => "the weights name no words: put tokenizer.json beside them",
            Some(vocabulary) => return Ok(Some(Self { weights, vocabulary })),
        };
        Err(Error::content(path, cause))
    }

    /// The rows of the first `limit` words.
    pub fn read(&self, limit: usize) -> Result<Rows> {
        let mut words = words(&self.vocabulary)?;
        words.truncate(limit);
        let mut names = Vec::new();
        for path in &self.weights {
            let cut = |why| Error::content(path, format!("not a whole safetensors file ({why})"));
            let weights = Weights::open(File::open(path).map_err(Error::io(path))?).map_err(cut)?;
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
        let named = NAMES.split(' ').flat_map(|wanted| {
            names.iter().filter(move |name| format!(".{name}").ends_with(&format!(".{wanted}")))
        });
        let only = names.first().filter(|_| names.len() == 1);
        named.chain(only).filter_map(|name| self.header.info(name)).find(|it| it.shape.len() == 2)
    }

    fn rows(&self, table: &TensorInfo, words: &[Word]) -> io::Result<Rows> {
        let mut rows = Rows::new(words.len(), table.shape[1]).map_err(io::Error::other)?;
        for (piece, word) in words {
            // In model2vec, pieces may share rows, and each may scale its own.
            let own = |name, usual| match self.header.info(name) {
                Some(tensor) => self.row(tensor, *piece, 1).map(|values| values[0]),
                None => Ok(usual),
            };
            let values =
                self.row(table, own("mapping", *piece as f64)? as i64 as usize, rows.dimensions)?;
            let scale = own("weights", 1.0)?;
            let vector = rows.grow(1).map_err(io::Error::other)?;
            vector.iter_mut().zip(values).for_each(|(to, value)| *to = (scale * value) as f32);
            rows.words.push(composed(word).into());
        }
        Ok(rows)
    }

    fn row(&self, tensor: &TensorInfo, row: usize, width: usize) -> io::Result<Vec<f64>> {
        use bytemuck::pod_read_unaligned as read;
        let refuse = |cause: &str| Err(io::Error::other(cause));
        let value: fn(&[u8]) -> f64 = match tensor.dtype {
            Dtype::F64 => read,
            Dtype::F32 => |bytes| read::<f32>(bytes).into(),
            Dtype::F16 => |bytes| f16::from_bits(read(bytes)).into(),
            Dtype::BF16 => |bytes| bf16::from_bits(read(bytes)).into(),
            Dtype::I8 => |bytes| read::<i8>(bytes).into(),
            Dtype::I32 => |bytes| read::<i32>(bytes).into(),
            Dtype::I64 => |bytes| read::<i64>(bytes) as f64,
            other => {
                return refuse(&format!("the table holds {other:?} values, which wug cannot read"));
            }
        };
        let (start, end) = tensor.data_offsets;
        let value_bytes = tensor.dtype.bitsize() / 8;
        let mut bytes = vec![0; width * value_bytes];
        if row >= (end - start) / bytes.len() {
            return refuse("the tokeniser has more pieces than the table: is it this model's?");
        }
        (&self.file).seek(SeekFrom::Start(self.data_start + (start + row * bytes.len()) as u64))?;
        (&self.file).read_exact(&mut bytes)?;
        Ok(bytes.chunks(value_bytes).map(value).collect())
    }
}

/// The likely common ones come first, since their order stands in for their counts.
fn words(path: &Path) -> Result<Vec<Word>> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    let text = text.trim_start_matches('\u{FEFF}');
    let mut words: Vec<Word> = if path.ends_with(VOCABULARIES[0]) {
        let json = serde_json::from_str(text);
        let json = json.map_err(|why| Error::content(path, format!("this is not JSON: {why}")))?;
        of_tokeniser(&json)
            .ok_or(Error::content(path, "it has no list of pieces under model.vocab"))?
    } else {
        text.lines().map(String::from).enumerate().filter(|it| !it.1.starts_with("##")).collect()
    };
    // Such as `[CLS]`, `[unused7]` and `<pad>`.
    let is_marker = |it: &str| matches!(it.as_bytes(), [b'[', _, .., b']'] | [b'<', _, .., b'>']);
    words.retain(|(_, word)| !is_marker(word) && !word.trim().is_empty());
    // Whole alphabets come first in most vocabularies, however rare their letters are.
    let is_rare = |word: &str| word.chars().nth(1).is_none() && !"aiAI0123456789.,".contains(word);
    words.sort_by_key(|(piece, word)| (is_rare(word), *piece));
    Ok(words)
}

fn of_tokeniser(tokeniser: &Value) -> Option<Vec<Word>> {
    let number = |value: &Value| usize::try_from(value.as_u64()?).ok();
    let model = &tokeniser["model"];
    let pieces: Vec<(usize, &str)> = match &model["vocab"] {
        Value::Object(all) => all.iter().map(|(it, id)| Some((number(id)?, &**it))).collect(),
        Value::Array(all) => (0..).zip(all).map(|(id, it)| Some((id, it[0].as_str()?))).collect(),
        _ => None,
    }?;

    let mark = |key: &str| model[key].as_str().filter(|mark| !mark.is_empty());
    let marks = [mark("end_of_word_suffix"), mark("continuing_subword_prefix")];
    let starting = |mark| pieces.iter().filter(|(_, piece)| piece.starts_with(mark)).count();
    let [metaspaces, spaces] = ['▁', 'Ġ'].map(starting);
    let has_spaces = metaspaces.max(spaces) > pieces.len() / 20;
    let word = |piece: &str| match marks {
        // Some BPE models mark a word's last piece.
        [Some(suffix), _] => piece.strip_suffix(suffix).map(String::from),
        // SentencePiece writes the space before a word as `▁`.
        _ if has_spaces && metaspaces > spaces => Some(piece.strip_prefix('▁')?.replace('▁', " ")),
        // GPT-2 writes each byte as a letter, that space among them.
        _ if has_spaces => {
            let bytes = piece.strip_prefix('Ġ')?.chars().map(byte_of).collect::<Option<_>>()?;
            String::from_utf8(bytes).ok()
        }
        // WordPiece marks the pieces that continue a word.
        [_, Some(prefix)] if piece.starts_with(prefix) => None,
        _ => Some(piece.into()),
    };

    let added = tokeniser["added_tokens"].as_array().into_iter().flatten().filter_map(|token| {
        let word = token["content"].as_str()?.trim_start_matches('▁').trim();
        Some((number(&token["id"])?, (token["special"] != true).then(|| word.to_owned())))
    });
    let added: foldhash::HashMap<_, _> = added.collect();
    let own = pieces.iter().filter(|(id, _)| !added.contains_key(id));
    let all = own.map(|&(id, piece)| (id, word(piece))).chain(added.clone());
    Some(all.filter_map(|(id, word)| Some((id, word?))).collect())
}

/// Visible Latin-1 bytes stand for themselves. The others, in order, have the letters from U+0100.
fn byte_of(letter: char) -> Option<u8> {
    let mut invisible = (0..=0x20).chain(0x7F..=0xA0).chain([0xAD]);
    u8::try_from(letter).ok().or_else(|| invisible.nth(letter as usize - 0x100))
}
