//! Tiny tokenisers of each kind that masked models have.

use std::path::Path;

use serde_json::{Map, Value, json};
use wug_tests::TOPICS;

/// The mask's number. It and the pieces before it stand for no text.
pub const MASK: usize = 4;

#[derive(Clone, Copy)]
pub enum Tokeniser {
    /// BERT's, as `vocab.txt`.
    Listed,
    /// The same, as `tokenizer.json`.
    WordPiece,
    /// RoBERTa's, in which Ġ is a space.
    ByteLevel,
    /// XLM-RoBERTa's, in which ▁ is a space.
    Unigram,
}

impl Tokeniser {
    pub fn pieces(self) -> Vec<String> {
        let (others, space) = match self {
            Self::Listed | Self::WordPiece => {
                ("[PAD] [UNK] [CLS] [SEP] [MASK] . , ##s ##fish cafe the", "")
            }
            Self::ByteLevel => ("<s> <pad> </s> <unk> <mask> . , a s Ġ Ġthe The ĠDog cat Fox", "Ġ"),
            Self::Unigram => ("<s> <pad> </s> <unk> <mask> . , s ▁ ▁the ▁The ▁Dog cat", "▁"),
        };
        let spelled = |word: &&str| match self {
            Self::ByteLevel => format!("{space}{}", word.replace('é', "Ã©")),
            _ => format!("{space}{word}"),
        };
        others.split(' ').map(String::from).chain(TOPICS.iter().flatten().map(spelled)).collect()
    }

    /// The word that a piece is by itself, in a slot that does or does not open its sentence.
    pub fn word(self, piece: &str, opens_sentence: bool) -> Option<String> {
        let word = match self {
            Self::Listed | Self::WordPiece => Some(piece),
            Self::ByteLevel => piece.strip_prefix('Ġ').or(opens_sentence.then_some(piece)),
            Self::Unigram => piece.strip_prefix('▁'),
        };
        word.map(|word| word.replace("Ã©", "é").to_lowercase())
    }

    pub fn write(self, folder: &Path) {
        let pieces = self.pieces();
        let numbers: Map<String, Value> =
            pieces.iter().cloned().zip((0..).map(Value::from)).collect();
        let mut description = match self {
            Self::Listed => {
                let list = format!("\u{FEFF}{}\r\n\r\n", pieces.join("\r\n"));
                return std::fs::write(folder.join("vocab.txt"), list).unwrap();
            }
            Self::WordPiece => json!({
                "normalizer": {"type": "BertNormalizer", "clean_text": true, "lowercase": true,
                    "handle_chinese_chars": true},
                "pre_tokenizer": {"type": "BertPreTokenizer"},
                "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": true},
                "model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": numbers,
                    "continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
            }),
            Self::ByteLevel => {
                let bytes =
                    json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true});
                let model =
                    json!({"type": "BPE", "vocab": numbers, "merges": [], "ignore_merges": true});
                json!({"pre_tokenizer": bytes, "decoder": bytes, "model": model})
            }
            Self::Unigram => {
                let spaces = json!({"type": "Metaspace", "replacement": "▁"});
                let scored: Vec<Value> = pieces.iter().map(|piece| json!([piece, -1.0])).collect();
                let model = json!({"type": "Unigram", "unk_id": 3, "vocab": scored});
                json!({"pre_tokenizer": spaces, "decoder": spaces, "model": model})
            }
        };
        let mark = |id: usize| {
            json!({"id": id, "content": pieces[id], "special": true, "normalized": false,
                "single_word": false, "lstrip": false, "rstrip": false})
        };
        description["added_tokens"] = (0..=MASK).map(mark).collect();
        // As a tokeniser is saved after it has been used on batches.
        description["truncation"] =
            json!({"max_length": 2, "stride": 0, "strategy": "LongestFirst"});
        description["padding"] = json!({"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0,
            "pad_type_id": 0, "pad_token": pieces[0]});
        std::fs::write(folder.join("tokenizer.json"), description.to_string()).unwrap();
    }
}
