//! The messages between a host and a device.
//!
//! postcard encodes by position. Variants may be added at the end of an enum; any other change
//! needs a new [`VERSION`]. Those of a feature come after all that it needs, so that leaving it out
//! renumbers none.

mod choices;
mod entry;
mod fixed;
mod floats;
mod frame;
mod kept;
#[cfg(feature = "labels")]
mod labels;
mod receiver;
#[cfg(test)]
mod tests;

pub use choices::{Among, WhenFull};
pub use entry::{Entry, Evidence, History};
pub use floats::Floats;
pub(crate) use frame::frame_bytes;
pub use frame::{FRAME_BYTES, FrameError, decode, encode};
#[cfg(feature = "labels")]
pub(crate) use kept::write_parts;
pub use kept::{Kept, KeptSentence, Sentences, Texts, TombstoneList};
#[cfg(feature = "labels")]
pub use labels::{Checked, LabelRequest};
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
    /// No longer a request.
    Retired1(Never),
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
    /// No longer a request.
    Retired6(Never),
    /// Give one word's entry and history, or every word's. An empty word asks for the tombstones of
    /// the words that were forgotten.
    Show(Option<&'a str>),
    /// Take one sentence back from a word.
    ForgetSentence {
        /// A word of the lexicon.
        word: &'a str,
        /// The sentence, in any case and spacing.
        sentence: &'a str,
    },
    /// Store a word in place of any of its spelling. One with no sentence and no teaching is forgotten.
    Put(#[serde(borrow)] Entry<'a>, #[serde(borrow)] History<'a>),
    /// Learn a word and store it, and give up to so many guesses.
    Learn(#[serde(borrow)] Lesson<'a>, u8),
    /// Say what a word means or does not, or take that back.
    #[cfg(feature = "teaching")]
    Teach {
        /// Any word or term.
        word: &'a str,
        /// A few known words. With none, an undoing takes everything back.
        meaning: &'a str,
        /// What is said of the meaning.
        how: wug_core::Correction,
    },
    /// Learn each new word of an utterance.
    #[cfg(feature = "teaching")]
    Listen {
        /// Raw text.
        utterance: &'a str,
        /// Whether nothing is stored.
        dry_run: bool,
        /// How many guesses to give for each word.
        guesses: u8,
    },
    /// Give what a word of the lexicon may mean.
    #[cfg(feature = "teaching")]
    Guess {
        /// The word.
        word: &'a str,
        /// How many guesses to give.
        guesses: u8,
    },
    /// [`Request::Near`], among some words alone.
    #[cfg(feature = "teaching")]
    NearAmong {
        /// A word of the lexicon or the space.
        word: &'a str,
        /// The words that may be neighbours.
        among: Among,
        /// How many to give.
        neighbours: u8,
    },
    /// Choose what a full lexicon does, until the next start.
    #[cfg(feature = "teaching")]
    WhenFull(WhenFull),
    /// Use or change the labels.
    #[cfg(feature = "labels")]
    Labels(#[serde(borrow)] LabelRequest<'a>),
}

/// Keeps a number from being used again. It has no value, so it never decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Never {}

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
        /// From raw text to the guesses and the vector, or to the label.
        learning: u32,
        /// On the neighbour search.
        search: u32,
    },
    /// What the entry before it was made from.
    History(#[serde(borrow)] History<'a>),
    /// The next likeliest meaning of the word that was learned.
    Guess {
        /// A word of the space.
        word: &'a str,
        /// From 0 to 1.
        probability: f32,
    },
    /// Starts the guesses of a word.
    #[cfg(feature = "teaching")]
    Heard {
        /// The spelling that it is kept under.
        word: &'a str,
        /// How many sentences it rests on.
        sentences: u32,
        /// The chance that the first guess is right or close, if the method says.
        confidence: Option<f32>,
    },
    /// A new word of an utterance that could not be learned.
    #[cfg(feature = "teaching")]
    Unlearned {
        /// As it was said.
        word: &'a str,
        /// The cause, for people.
        message: &'a str,
    },
    /// The word that gave way in a full lexicon.
    #[cfg(feature = "teaching")]
    Dropped(&'a str),
    /// The likeliest label, if it reaches the threshold.
    #[cfg(feature = "labels")]
    Chosen(Option<&'a str>),
    /// The next likeliest label.
    #[cfg(feature = "labels")]
    Label {
        /// Its name.
        label: &'a str,
        /// From 0 to 1.
        probability: f32,
    },
    /// One of a task's labels.
    #[cfg(feature = "labels")]
    LabelName(&'a str),
    /// An example that was not to be stored.
    #[cfg(feature = "labels")]
    Checked(Checked),
    /// The label of something that a request asks for. Its slots follow.
    #[cfg(feature = "labels")]
    Command(&'a str),
    /// A slot of the last command, or without one, of the likeliest label.
    #[cfg(feature = "labels")]
    Slot {
        /// Its name.
        slot: &'a str,
        /// Its value, unless that must be asked for.
        value: Option<&'a str>,
        /// The first byte of the request that says it.
        start: u16,
        /// The byte after the last.
        end: u16,
    },
    /// The next likeliest value of the last slot.
    #[cfg(feature = "labels")]
    Likely(&'a str),
    /// Why a request has no label.
    #[cfg(feature = "labels")]
    NoLabel(wug_core::NoLabel),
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
    /// The word belongs to another space.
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
    /// Some words are of another space, with no sentence to learn them from again. Those can be
    /// listed, replaced and forgotten, and the others used.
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
