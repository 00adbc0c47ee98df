//! The messages between a host and a device.
//!
//! postcard encodes by position. Variants may be added at the end of an enum; any other change
//! needs a new [`VERSION`].

mod frame;
mod receiver;
#[cfg(test)]
mod tests;

pub use frame::{FRAME_BYTES, FrameError, decode, encode};
pub use receiver::{Received, Receiver};
use serde::{Deserialize, Serialize};
use wug_core::{Cwi, Method};

use crate::limits;

/// The first byte of every message, in every version.
pub const VERSION: u8 = 1;

/// The id on a refusal of a request whose own id could not be read.
pub const NO_ID: u16 = 0;

/// What a host asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a chip has no heap to box a lesson in")]
pub enum Request<'a> {
    /// Describe the device. A host starts with this, to check the version.
    Info,
    /// Learn a word and store it.
    Learn(#[serde(borrow)] Lesson<'a>),
    /// Give a word's vector and neighbours.
    Near {
        /// A word of the lexicon or the space.
        word: &'a str,
        /// How many neighbours to give.
        neighbours: u8,
    },
    /// Give every entry of the lexicon.
    List,
    /// Remove one word.
    Forget(&'a str),
    /// Erase the lexicon, whatever it holds.
    ForgetAll,
    /// Store a word that was learned elsewhere.
    Put(#[serde(borrow)] Entry<'a>),
}

/// A word, and how to learn it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson<'a> {
    /// The word or term.
    pub word: &'a str,
    /// Raw text, in which the word itself or `___` marks the slot.
    #[serde(borrow)]
    pub sentences: heapless::Vec<&'a str, { limits::SENTENCES }>,
    /// The method, or the space's default.
    pub method: Option<Method>,
    /// How CWI is computed.
    pub cwi: Cwi,
    /// Whether the mean vector is removed from the rows that are summed.
    pub center: bool,
    /// Whether `wug` leaves out the evidence of spelling.
    pub no_spelling: bool,
    /// Decides subsampling and negatives.
    pub seed: u64,
    /// How many neighbours to give.
    pub neighbours: u8,
}

/// A learned word. The flash holds it in this form too.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<'a> {
    /// The fingerprint of the space that it was learned with.
    #[serde(with = "postcard::fixint::le")]
    pub space: u64,
    /// The spelling.
    pub word: &'a str,
    /// The method that last learned it.
    pub method: Method,
    /// The sentences that it was learned from.
    pub sentences: u32,
    /// How far the vector can be trusted, if the method says.
    pub confidence: Option<f32>,
    /// The vector.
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

/// Little-endian `f32`s, which need not be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Floats<'a>(&'a [u8]);

impl<'a> Floats<'a> {
    /// Borrows `values`.
    pub fn new(values: &'a [f32]) -> Self {
        Self(bytemuck::cast_slice(values))
    }

    /// The values.
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + 'a {
        self.0.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))
    }

    /// Whether these are exactly `length` finite values.
    pub(crate) fn is_vector_of(self, length: usize) -> bool {
        self.0.len() == 4 * length && self.iter().all(f32::is_finite)
    }

    pub(crate) fn copy_to(self, vector: &mut [f32]) {
        vector.iter_mut().zip(self.iter()).for_each(|(place, value)| *place = value);
    }
}

/// One part of a device's answer, which ends with [`Reply::Done`] or [`Reply::Refused`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply<'a> {
    /// The request is done, and any change is safe in flash.
    Done {
        /// The replies before this one, so that a host notices a lost frame.
        replies: u32,
    },
    /// The request was not done.
    Refused {
        /// The cause, for programs.
        reason: Reason,
        /// The cause, for people.
        message: &'a str,
    },
    /// The device.
    Info(Info),
    /// A learned word.
    Entry(#[serde(borrow)] Entry<'a>),
    /// The word that neighbours were asked for.
    Word {
        /// Its spelling.
        word: &'a str,
        /// Its vector.
        #[serde(borrow)]
        vector: Floats<'a>,
    },
    /// Starts the context words of the next sentence.
    Sentence {
        /// Its context informativeness, if the method measures it.
        ci: Option<f32>,
    },
    /// A known word of the sentence.
    Context {
        /// Its spelling.
        word: &'a str,
        /// Its informativeness, if the method measures it.
        cwi: Option<f32>,
        /// Its weight in the sum, or its learning rate.
        weight: f32,
    },
    /// A word of the sentence that neither the space nor the lexicon knows.
    Unknown(&'a str),
    /// The next nearest word.
    Neighbour {
        /// Its spelling.
        word: &'a str,
        /// Its cosine.
        similarity: f32,
    },
    /// Instructions spent, from a board that can count them.
    Instructions {
        /// From raw text to the vector.
        learning: u32,
        /// On the neighbour search.
        search: u32,
    },
}

/// The kinds of refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// The frame was damaged, and may be sent again.
    Damaged,
    /// The request is over one of the device's limits.
    TooLong,
    /// The request cannot be done as it stands.
    BadRequest,
    /// The word is not known.
    UnknownWord,
    /// The lexicon is full.
    Full,
    /// The lexicon belongs to another space.
    OtherSpace,
    /// The flash failed, or cannot be read.
    Flash,
}

/// A device's space, lexicon and limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Info {
    /// The space's fingerprint.
    pub space: u64,
    /// The space's words.
    pub words: u32,
    /// The length of a vector.
    pub dimensions: u32,
    /// The space's size.
    pub bytes: u32,
    /// The method used when a request names none.
    pub method: Method,
    /// Whether the lexicon can be used.
    pub lexicon: LexiconState,
    /// The words in the lexicon.
    pub learned: u16,
    /// The most words that the lexicon holds.
    pub capacity: u16,
    /// The longest request frame.
    pub request_bytes: u16,
    /// The most words in one request's sentences.
    pub request_words: u16,
    /// The most changed output rows that Nonce2Vec keeps.
    pub overlay_rows: u16,
    /// The deepest that the stack has been, in bytes, from a board that measures it.
    pub peak_stack: Option<u32>,
}

/// What a device found in its flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LexiconState {
    /// Words of the device's space, or none.
    Ready,
    /// Words of another space. They can be listed, or all erased.
    OtherSpace,
    /// Something that this firmware cannot read. It can only be erased.
    Unreadable,
}

impl LexiconState {
    /// The name that reports show.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::OtherSpace => "learned with another space",
            Self::Unreadable => "unreadable",
        }
    }
}
