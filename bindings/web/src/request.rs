//! What JavaScript may ask, and the form of the reply.

use serde::{Deserialize, Serialize};
use serde_json::json;
use wug_runtime::{Error, Result};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Request {
    Open,
    Learn { word: String, sentences: Vec<String>, dry_run: bool },
    Listen { utterances: Vec<String>, dry_run: bool },
    Teach { word: String, meaning: String },
    RuleOut { word: String, meaning: String },
    Unteach { word: String, meaning: Option<String> },
    Pick { word: String, sentences: Vec<String>, labels: Examples, threshold: Option<f32> },
    Match { sentence: String, labels: Examples, things: Option<Examples>, threshold: Option<f32> },
    Words,
    Show { word: String },
    Near { word: String, count: usize },
    Forget { word: String },
    ForgetSentence { word: String, sentence: String },
    Clear,
    Save { words: Option<Vec<String>> },
    Adopt,
}

impl Request {
    pub fn changes_lexicon(&self) -> bool {
        use Request::{Learn, Listen, Match, Near, Pick, Save, Show, Words};
        match self {
            Learn { dry_run, .. } | Listen { dry_run, .. } => !dry_run,
            Pick { .. } | Match { .. } | Words | Show { .. } | Near { .. } | Save { .. } => false,
            _ => true,
        }
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Examples {
    Text(String),
    Pairs(Vec<(String, String)>),
}

impl Examples {
    pub fn read(&self, name: &str) -> Result<wug_runtime::Examples> {
        match self {
            Self::Text(text) => wug_runtime::Examples::parse(text, name),
            Self::Pairs(pairs) => Ok(wug_runtime::Examples::new(pairs.clone())),
        }
    }
}

pub struct Reply {
    /// `{"value": ...}`, or `{"error": {"kind": ..., "message": ...}}`.
    pub json: String,
    pub file: Vec<u8>,
}

impl Reply {
    pub fn of(value: impl Serialize) -> Result<Self> {
        // `json!` would widen each f32, and write twice the digits.
        let value = serde_json::to_string(&value).map_err(Error::request)?;
        Ok(Self { json: format!("{{\"value\":{value}}}"), file: Vec::new() })
    }

    pub fn refusal(error: Error) -> Self {
        let kind = match error {
            Error::UnknownWord { .. } => "unknown-word",
            Error::NoSlot(_) => "no-slot",
            Error::NoContext(_) => "no-context",
            Error::OverLimit(_) => "over-limit",
            Error::BadOption(_) => "bad-argument",
            _ => "other",
        };
        let json = json!({"error": {"kind": kind, "message": error.to_string()}});
        Self { json: json.to_string(), file: Vec::new() }
    }
}
