//! A learned word, as the wire and the flash both carry it.

use serde::{Deserialize, Serialize};
use wug_core::{Cwi, Method, ModelId};

use super::{Floats, Sentences};

/// A learned word.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<'a> {
    /// The fingerprint of the space that it was learned with.
    #[serde(with = "super::fixed")]
    pub space: u64,
    /// The spelling.
    pub word: &'a str,
    /// The method that last learned it.
    pub method: Method,
    /// The sentences that it was learned from.
    pub sentences: u32,
    /// How far the vector can be trusted, if the method says.
    pub confidence: Option<f32>,
    /// The vector. In a request it may be empty, for the device to conclude.
    #[serde(borrow)]
    pub vector: Floats<'a>,
    /// What later sentences add to, for a word learned by `wug`.
    #[serde(borrow)]
    pub evidence: Option<Evidence<'a>>,
}

/// The running state of a word learned by `wug`. Its vector follows from this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence<'a> {
    /// Over all of its sentences.
    #[serde(borrow)]
    pub sum: Floats<'a>,
    /// Whether spelling went into the vector.
    pub spelling: bool,
}

/// What an [`Entry`] was made from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct History<'a> {
    /// The bits of the [`ModelId`] that made it.
    #[serde(with = "super::fixed")]
    pub model: u64,
    /// How CWI was computed.
    pub cwi: Cwi,
    /// Whether the mean vector was removed from the rows that were summed.
    pub center: bool,
    /// Whether sentences with larger hashes than these were counted too.
    pub overflowed: bool,
    /// What a person said of it: a [`wug_core::Teaching`], as that is stored.
    pub teaching: &'a str,
    /// Its sentences, and its tombstones.
    #[serde(borrow)]
    pub sentences: Sentences<'a>,
}

impl History<'_> {
    /// That of a word which was stored without one.
    pub const UNRECORDED: Self = Self {
        model: ModelId::UNRECORDED.to_bits(),
        cwi: Cwi::Exact,
        center: false,
        overflowed: false,
        teaching: "",
        sentences: Sentences(&[]),
    };
}
