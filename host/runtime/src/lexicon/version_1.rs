//! Reads version 1 of the file: a checksum, then the whole lexicon in postcard, with no sentences.

use std::collections::BTreeMap;

use serde::Deserialize;
use wug_core::{Method, OutputRow};
use xxhash_rust::xxh3::xxh3_64;

use super::{Entry, Lexicon, Summary};

#[derive(Deserialize)]
struct Stored {
    fingerprint: u64,
    dimensions: usize,
    words: Vec<Word>,
    overlay: BTreeMap<OutputRow, Vec<f32>>,
}

#[derive(Deserialize)]
struct Word {
    word: String,
    method: Method,
    sentences: u64,
    vector: Vec<f32>,
    confidence: Option<f32>,
    evidence: Option<Evidence>,
}

#[derive(Deserialize)]
struct Evidence {
    sum: Vec<f32>,
    spelling: bool,
}

/// The lexicon in the bytes that follow the version, unless they are damaged.
pub(super) fn decode(bytes: &[u8]) -> Option<Lexicon> {
    let (checksum, body) = bytes.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != xxh3_64(body) {
        return None;
    }
    let stored: Stored = postcard::from_bytes(body).ok()?;

    let mut lexicon = Lexicon::for_coordinates(stored.fingerprint, stored.dimensions);
    for Word { word, method, sentences, vector, confidence, evidence } in stored.words {
        lexicon.insert(Entry::from_summary(Summary {
            sentences,
            vector,
            confidence,
            spelling: evidence.as_ref().is_some_and(|evidence| evidence.spelling),
            evidence: evidence.map(|evidence| evidence.sum),
            ..Summary::new(word, method)
        }));
    }
    lexicon.amend_overlay(stored.overlay);
    lexicon.is_sound().then_some(lexicon)
}
