//! A model's tokeniser: from its `tokenizer.json`, or from BERT's older `vocab.txt`.

use std::io;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{Decoder, Tokenizer, decoders};

use super::config::{TOKENISER, TOKENISER_SETTINGS, VOCABULARY, read_json};
use crate::{Error, Result, files};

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
    /// The pieces that stand for no text.
    pub start: u32,
    pub end: u32,
    pub mask: u32,
    /// Of each piece that is all letters and digits.
    spellings: Vec<Option<Spelling>>,
    /// Whether a word with no space before it has pieces of its own, as in RoBERTa.
    pub tells_spaces: bool,
}

#[derive(Default, Deserialize)]
struct Settings {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

impl Tokeniser {
    /// Reads the tokeniser of a model that has vectors for so many `pieces`.
    pub fn read(folder: &Path, pieces: usize) -> Result<Self> {
        let has = |file| folder.join(file).exists();
        // Without its settings, a vocabulary does not say whether the model is cased.
        let has_settings = has(TOKENISER_SETTINGS);
        let is_listed = has(VOCABULARY) && (has_settings || !has(TOKENISER));
        let settings =
            (is_listed && has_settings).then(|| read_json(&folder.join(TOKENISER_SETTINGS)));
        let settings = settings.transpose()?.unwrap_or_default();
        let path = &folder.join(if is_listed { VOCABULARY } else { TOKENISER });
        let text =
            io::read_to_string(files::decode(files::open(path)?)).map_err(Error::io(path))?;
        let inner = if is_listed { word_pieces(&text, settings) } else { parse(&text) };
        let tokeniser = inner.and_then(|inner| Self::new(inner, path, pieces));
        tokeniser.map_err(|cause| Error::content(path, cause))
    }

    fn new(mut inner: Tokenizer, path: &Path, pieces: usize) -> tokenizers::Result<Self> {
        // A tokeniser may have been saved with the settings of its last batch.
        inner.with_padding(None).with_truncation(None)?;
        inner.set_encode_special_tokens(true);
        let vocabulary = inner.get_vocab(true);
        if vocabulary.values().any(|&piece| piece as usize >= pieces) {
            return Err(format!("it lists more than the model's {pieces} pieces").into());
        }
        // The marks have RoBERTa's names, or else BERT's.
        let [start, end, mask] = match vocabulary.contains_key("<mask>") {
            true => ["<s>", "</s>", "<mask>"],
            false => ["[CLS]", "[SEP]", "[MASK]"],
        };
        let find = |name| inner.token_to_id(name).ok_or(format!("the piece {name} is missing"));
        let split = |text| inner.encode_fast(text, false).map(|all| all.get_ids().to_vec());
        Ok(Self {
            mask: find(mask)?,
            start: find(start)?,
            end: find(end)?,
            spellings: (0..vocabulary.len() as u32).map(|piece| spelling(&inner, piece)).collect(),
            tells_spaces: split("a")? != split(" a")?,
            path: path.into(),
            inner,
        })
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

/// The tokeniser that a `vocab.txt` stands for. A piece's number is its line's, so blank lines count.
fn word_pieces(listing: &str, settings: Settings) -> tokenizers::Result<Tokenizer> {
    let mut vocabulary = WordPiece::read_bytes(listing.as_bytes())?;
    vocabulary.remove("");
    vocabulary.get("[UNK]").ok_or("the piece [UNK] is missing")?;
    let mut tokeniser = Tokenizer::new(WordPiece::builder().vocab(vocabulary).build()?);
    let lower_case = settings.do_lower_case.unwrap_or(true);
    let normaliser = BertNormalizer::new(true, true, settings.strip_accents, lower_case);
    tokeniser.with_normalizer(Some(normaliser))?;
    tokeniser.with_pre_tokenizer(Some(BertPreTokenizer));
    tokeniser.with_decoder(Some(decoders::wordpiece::WordPiece::new("##".into(), false)));
    Ok(tokeniser)
}

fn parse(description: &str) -> tokenizers::Result<Tokenizer> {
    serde_json::from_str::<IgnoredAny>(description)?;
    // The crate panics on some malformed parts, where it might have returned an error.
    let parsed = catch_unwind(|| description.parse::<Tokenizer>());
    let parsed = parsed.unwrap_or_else(|_| Err("a part of it is malformed".into()));
    Ok(parsed.map_err(|cause| format!("not a tokeniser: {cause}"))?)
}
