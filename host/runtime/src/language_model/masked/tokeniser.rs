//! A model's tokeniser: from its `tokenizer.json`, or from BERT's older `vocab.txt`.

use std::io::{self, BufRead};
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, json};
use tokenizers::{Decoder, Tokenizer};

use super::folder::{TOKENISER, TOKENISER_SETTINGS, VOCABULARY, read_json};
use crate::{Error, Result, files};

/// The pieces that stand for no text.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub start: u32,
    pub end: u32,
    pub mask: u32,
}

/// What a piece reads as.
pub(super) struct Spelling {
    pub text: String,
    /// Whether a space comes before it. Otherwise it goes on from the piece before.
    pub is_spaced: bool,
}

pub(super) struct Tokeniser {
    inner: Tokenizer,
    /// The file that it came from.
    path: PathBuf,
    pub marks: Marks,
    /// Of each piece that is all letters and digits.
    spellings: Vec<Option<Spelling>>,
    /// Whether a word with no space before it has pieces of its own, as in RoBERTa.
    pub tells_spaces: bool,
}

impl Tokeniser {
    /// Reads the tokeniser of a model that has vectors for so many `pieces`.
    pub fn read(folder: &Path, pieces: usize) -> Result<Self> {
        let has = |file| folder.join(file).exists();
        // Without its settings, a vocabulary does not say whether the model is cased.
        let is_listed = has(VOCABULARY) && (has(TOKENISER_SETTINGS) || !has(TOKENISER));
        let path = folder.join(if is_listed { VOCABULARY } else { TOKENISER });
        let description =
            if is_listed { describe_word_pieces(folder)? } else { read_description(&path)? };

        let inner = parse(&description).map_err(|cause| Error::content(&path, cause))?;
        if inner.get_vocab(true).values().any(|&piece| piece as usize >= pieces) {
            let cause = format!("it lists more than the model's {pieces} pieces");
            return Err(Error::content(&path, cause));
        }
        let marks = marks(&inner).map_err(|cause| Error::content(&path, cause))?;
        let listed = inner.get_vocab_size(true).min(pieces) as u32;
        let spellings = (0..listed).map(|piece| spelling(&inner, piece)).collect();

        let mut tokeniser = Self { inner, path, marks, spellings, tells_spaces: false };
        tokeniser.tells_spaces = tokeniser.split("a")? != tokeniser.split(" a")?;
        Ok(tokeniser)
    }

    /// The pieces of `text`. A mark's name in it is only text.
    pub fn split(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.inner.encode_fast(text, false);
        Ok(encoding.map_err(|cause| Error::content(&self.path, cause))?.get_ids().to_vec())
    }

    /// `None` for a piece that is no part of a word.
    pub fn spelling(&self, piece: u32) -> Option<&Spelling> {
        self.spellings.get(piece as usize)?.as_ref()
    }
}

fn spelling(tokeniser: &Tokenizer, piece: u32) -> Option<Spelling> {
    let piece = tokeniser.id_to_token(piece)?;
    // Decoders leave out the space before a first piece, so another goes before it.
    let both = match tokeniser.get_decoder() {
        Some(decoder) => decoder.decode(vec!["a".into(), piece]).ok()?,
        None => format!("a {piece}"),
    };
    let spaced = both.strip_prefix('a')?;
    let text = spaced.trim_start();
    let is_wordlike = !text.is_empty() && text.chars().all(char::is_alphanumeric);
    is_wordlike.then(|| Spelling { text: text.into(), is_spaced: spaced.starts_with(' ') })
}

fn read_description(path: &Path) -> Result<String> {
    let text = io::read_to_string(files::decode(files::open(path)?)).map_err(Error::io(path))?;
    serde_json::from_str::<IgnoredAny>(&text).map_err(|cause| Error::content(path, cause))?;
    Ok(text)
}

/// The `tokenizer.json` that a folder's `vocab.txt` stands for.
fn describe_word_pieces(folder: &Path) -> Result<String> {
    #[derive(Default, Deserialize)]
    struct Settings {
        do_lower_case: Option<bool>,
        strip_accents: Option<bool>,
    }
    let path = &folder.join(TOKENISER_SETTINGS);
    let settings = if path.exists() { read_json(path)? } else { Settings::default() };

    let path = &folder.join(VOCABULARY);
    let mut numbers = Map::new();
    // A piece's number is its line's, so blank lines count.
    for (number, line) in files::decode(files::open(path)?).lines().enumerate() {
        numbers.insert(line.map_err(Error::io(path))?, number.into());
    }
    numbers.remove("");
    if !numbers.contains_key("[UNK]") {
        return Err(Error::content(path, "the piece [UNK] is missing"));
    }

    let description = json!({
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": true,
            "lowercase": settings.do_lower_case.unwrap_or(true),
            "strip_accents": settings.strip_accents,
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "decoder": { "type": "WordPiece", "prefix": "##", "cleanup": false },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": numbers,
        },
    });
    Ok(description.to_string())
}

fn parse(description: &str) -> Result<Tokenizer, String> {
    // The crate panics on some malformed parts, where it might have returned an error.
    let parsed = catch_unwind(|| description.parse::<Tokenizer>());
    let parsed = parsed.unwrap_or_else(|_| Err("a part of it is malformed".into()));
    let mut tokeniser = parsed.map_err(|cause| format!("not a tokeniser: {cause}"))?;

    // A tokeniser may have been saved with the settings of its last batch.
    tokeniser.with_padding(None).with_truncation(None).map_err(|cause| cause.to_string())?;
    tokeniser.set_encode_special_tokens(true);
    Ok(tokeniser)
}

/// By RoBERTa's names, or else by BERT's.
fn marks(tokeniser: &Tokenizer) -> Result<Marks, String> {
    let [start, end, mask] = match tokeniser.token_to_id("<mask>") {
        Some(_) => ["<s>", "</s>", "<mask>"],
        None => ["[CLS]", "[SEP]", "[MASK]"],
    };
    let find = |name| tokeniser.token_to_id(name).ok_or(format!("the piece {name} is missing"));
    Ok(Marks { mask: find(mask)?, start: find(start)?, end: find(end)? })
}
