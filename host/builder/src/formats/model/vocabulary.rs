//! The pieces of a tokeniser that can start a word, spelled as words.

use std::fs;
use std::path::Path;

use foldhash::HashSet;
use serde_json::Value;
use wug_runtime::{Error, Result};

/// In the order of preference. An older BERT has only the second.
pub(super) const FILES: [&str; 2] = ["tokenizer.json", "vocab.txt"];

pub(super) struct Word {
    /// The number of its piece.
    pub piece: usize,
    pub text: String,
}

/// How a tokeniser shows where words begin and end.
enum Marks<'a> {
    /// WordPiece marks the pieces that continue a word.
    Continuing(&'a str),
    /// Some BPE models mark the last piece.
    Ending(&'a str),
    /// SentencePiece writes the space before a word as `▁`.
    Metaspace,
    /// GPT-2 writes each byte as a letter, the space before a word among them.
    Bytes,
    WholeWords,
}

/// The words, with the likely common ones first, since their order stands in for their counts.
pub(super) fn read(path: &Path) -> Result<Vec<Word>> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    let text = text.trim_start_matches('\u{FEFF}');
    let mut words = match path.ends_with(FILES[0]) {
        true => of_tokeniser(text).map_err(|cause| Error::content(path, cause))?,
        false => Marks::Continuing("##").words(text.lines().enumerate()),
    };
    // Whole alphabets come first in most vocabularies, however rare their letters are.
    let is_rare_letter =
        |text: &str| text.chars().nth(1).is_none() && !"aiAI0123456789.,".contains(text);
    words.retain(|word| !is_marker(&word.text));
    words.sort_by_key(|word| (is_rare_letter(&word.text), word.piece));
    Ok(words)
}

/// Such as `[CLS]`, `[unused7]` and `<pad>`.
fn is_marker(text: &str) -> bool {
    matches!(text.as_bytes(), [b'[', _, .., b']'] | [b'<', _, .., b'>'])
}

fn of_tokeniser(json: &str) -> Result<Vec<Word>, String> {
    let tokeniser: Value =
        serde_json::from_str(json).map_err(|cause| format!("this is not JSON: {cause}"))?;
    let number = |value: &Value| usize::try_from(value.as_u64()?).ok();
    let model = &tokeniser["model"];
    let pieces: Option<Vec<(usize, &str)>> = match &model["vocab"] {
        Value::Object(numbers) => {
            numbers.iter().map(|(piece, id)| Some((number(id)?, piece.as_str()))).collect()
        }
        Value::Array(scored) => {
            scored.iter().enumerate().map(|(id, pair)| Some((id, pair[0].as_str()?))).collect()
        }
        _ => None,
    };
    let pieces = pieces.ok_or("it has no list of pieces under model.vocab")?;

    let mut words = Vec::new();
    let mut added = HashSet::default();
    for token in tokeniser["added_tokens"].as_array().into_iter().flatten() {
        let (Some(piece), Some(text)) = (number(&token["id"]), token["content"].as_str()) else {
            continue;
        };
        added.insert(piece);
        let text = text.trim_start_matches('▁').trim();
        if token["special"] != true && !text.is_empty() {
            words.push(Word { piece, text: text.into() });
        }
    }
    let own = pieces.iter().copied().filter(|(piece, _)| !added.contains(piece));
    words.extend(Marks::of(model, &pieces).words(own));
    Ok(words)
}

impl<'a> Marks<'a> {
    fn of(model: &'a Value, pieces: &[(usize, &str)]) -> Self {
        let mark = |key: &str| model[key].as_str().filter(|mark| !mark.is_empty());
        let starting = |mark| pieces.iter().filter(|(_, piece)| piece.starts_with(mark)).count();
        let metaspaces = starting('▁');
        let spaces = starting('Ġ');
        if let Some(suffix) = mark("end_of_word_suffix") {
            Self::Ending(suffix)
        } else if metaspaces.max(spaces) > pieces.len() / 20 {
            if metaspaces > spaces { Self::Metaspace } else { Self::Bytes }
        } else {
            mark("continuing_subword_prefix").map_or(Self::WholeWords, Self::Continuing)
        }
    }

    fn words<'p>(&self, pieces: impl Iterator<Item = (usize, &'p str)>) -> Vec<Word> {
        let word = |(piece, text)| Some(Word { piece, text: self.word(text)? });
        pieces.filter_map(word).filter(|word| !word.text.trim().is_empty()).collect()
    }

    fn word(&self, piece: &str) -> Option<String> {
        match self {
            Self::Continuing(prefix) => (!piece.starts_with(prefix)).then(|| piece.into()),
            Self::Ending(suffix) => piece.strip_suffix(suffix).map(String::from),
            Self::Metaspace => piece.strip_prefix('▁').map(|word| word.replace('▁', " ")),
            Self::Bytes => {
                let bytes = piece.strip_prefix('Ġ')?.chars().map(byte_of).collect::<Option<_>>()?;
                String::from_utf8(bytes).ok()
            }
            Self::WholeWords => Some(piece.into()),
        }
    }
}

/// Visible Latin-1 bytes stand for themselves. The others, in order, have the letters from U+0100.
fn byte_of(letter: char) -> Option<u8> {
    let mut invisible = (0..=0x20).chain(0x7F..=0xA0).chain([0xAD]);
    u8::try_from(letter).ok().or_else(|| invisible.nth(letter as usize - 0x100))
}
