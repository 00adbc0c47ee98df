//! The messages between a host and a device.
//!
//! postcard encodes by position, and each description names a message's fields in their order.
//! Variants may be added at the end of an enum; any other change needs a new [`VERSION`]. Those of a
//! feature come after all that it needs, so that leaving it out renumbers none.

mod entry;
mod frame;
mod kept;
#[cfg(test)]
mod tests;

pub use entry::{Entry, Evidence, Floats, History};
pub(crate) use frame::BODY_BYTES;
pub use frame::{FRAME_BYTES, FrameError, Received, Receiver, decode, encode};
pub(crate) use kept::write_parts;
pub use kept::{Kept, KeptSentence, Sentences, Texts, TombstoneList};
use serde::{Deserialize, Serialize};
use wug_core::{Arithmetic, Cwi, Method, Options, Task};

use crate::limits;

/// The first byte of every message, in every version.
pub const VERSION: u8 = 1;

/// The id on a refusal of a request whose own id could not be read.
pub const NO_ID: u16 = 0;

/// Sentences of raw text, in each of which a word or `___` marks the slot.
pub type Lesson<'a> = heapless::Vec<&'a str, { limits::SENTENCES }>;

/// What a host asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a chip has no heap to box a lesson in")]
pub enum Request<'a> {
    /// Describe the device. A host starts with this, to check the version.
    Info,
    /// No longer a request.
    Retired1(Never),
    /// Give a word's vector, and so many neighbours.
    Near(&'a str, u8),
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
    /// Take back from a word one sentence, in any case and spacing.
    ForgetSentence(&'a str, &'a str),
    /// Store a word in place of any of its spelling. One with no sentence and no teaching is forgotten.
    Put(Entry<'a>, History<'a>),
    /// Learn a word and store it.
    Learn(&'a str, Lesson<'a>, Settings),
    /// Say of a word and a meaning what holds. With no meaning, an undoing takes everything back.
    #[cfg(feature = "teaching")]
    Teach(&'a str, &'a str, wug_core::Correction),
    /// Learn each new word of an utterance, as a dry run if `true`, and give so many guesses for each.
    #[cfg(feature = "teaching")]
    Listen(&'a str, bool, u8),
    /// Give for a word of the lexicon so many guesses.
    #[cfg(feature = "teaching")]
    Guess(&'a str, u8),
    /// [`Request::Near`], among some words alone.
    #[cfg(feature = "teaching")]
    NearAmong(&'a str, Among, u8),
    /// Choose what a full lexicon does, until the next start.
    #[cfg(feature = "teaching")]
    WhenFull(WhenFull),
    /// Use or change the labels.
    #[cfg(feature = "labels")]
    Labels(LabelRequest<'a>),
}

/// What a host asks about labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a chip has no heap to box a lesson in")]
pub enum LabelRequest<'a> {
    /// Give a word's label, also from any sentences.
    Pick(&'a str, Lesson<'a>, Question),
    /// Give a request's label, if it reaches this threshold or else the usual one.
    Match(&'a str, Option<f32>),
    /// Give a label one more example or, if `true`, only have that [`Checked`].
    Add(Task, &'a str, &'a str, bool),
    /// Remove the examples that were added to one label, or to all of the task's.
    Remove(Task, Option<&'a str>),
    /// Name each of the task's labels.
    List(Task),
}

/// Keeps a number from being used again. It has no value, so it never decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Never {}

/// How a word is learned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The method, or else the device's default.
    pub method: Option<Method>,
    /// How CWI is computed.
    pub cwi: Cwi,
    /// Whether the mean vector is removed from the rows that are summed.
    pub center: bool,
    /// Whether `wug` draws on words that are spelled alike, and takes an inflection for its base.
    #[serde(with = "negated")]
    pub spelling: bool,
    /// Seeds the methods that draw at random.
    pub seed: u64,
    /// How many neighbours a [`Service`](crate::Service) adds to its answer.
    pub neighbours: u8,
    /// How many guesses to make, up to [`limits::GUESSES`].
    pub guesses: u8,
    /// Whether the lexicon is left as it is. It is not sent.
    #[serde(skip)]
    pub dry_run: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: None,
            cwi: Cwi::default(),
            center: false,
            spelling: true,
            seed: 0,
            neighbours: 0,
            guesses: 5,
            dry_run: false,
        }
    }
}

impl Settings {
    /// The core's options for them, in integers.
    pub fn options(&self, default_method: Method) -> Options {
        let mut options = Options::new(self.method.unwrap_or(default_method));
        options.arithmetic = Arithmetic::Integer;
        options.cwi = self.cwi;
        options.center = self.center;
        options.spelling = self.spelling;
        options
    }
}

/// How a label is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The probability that a label needs, or else [`Task::default_threshold`].
    pub threshold: Option<f32>,
    /// Whether `pick` draws on the word's spelling.
    #[serde(with = "negated")]
    pub spelling: bool,
}

impl Default for Question {
    fn default() -> Self {
        Self { threshold: None, spelling: true }
    }
}

/// The wire has `no_spelling`.
mod negated {
    pub fn serialize<S: serde::Serializer>(value: &bool, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bool(!value)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        serde::Deserialize::deserialize(from).map(|value: bool| !value)
    }
}

/// The words that a search looks among.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Among {
    /// The space's and the lexicon's.
    #[default]
    All,
    /// The space's.
    Known,
    /// The lexicon's.
    Learned,
}

/// What becomes of a new word when the flash is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WhenFull {
    /// It is refused.
    #[default]
    Refuse,
    /// It takes the place of the least useful word: one from another space, or else the one with the
    /// fewest sentences, and of those the least confident. A taught word never gives way.
    DropLeastUseful,
}

/// One part of a device's answer, which ends with [`Reply::Done`] or [`Reply::Refused`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply<'a> {
    /// Any change is safe in flash. It counts the replies before it, so that a lost one is noticed.
    Done(u32),
    /// Why the request was not done: for programs, and for people.
    Refused(Reason, &'a str),
    /// The device.
    Info(Info),
    /// A learned word.
    Entry(Entry<'a>),
    /// The word that neighbours were asked for, and its vector.
    Word(&'a str, Floats<'a>),
    /// Starts the words of the next sentence, with its CI if the method measures that.
    Sentence(Option<f32>),
    /// A known word of the sentence, its CWI if that was measured, and its weight or learning rate.
    Context(&'a str, Option<f32>, f32),
    /// A word that neither the space nor the lexicon knows.
    Unknown(&'a str),
    /// The next nearest word, and its cosine.
    Neighbour(&'a str, f32),
    /// What it cost, from a board that can count.
    Instructions(Instructions),
    /// What the entry before it was made from.
    History(History<'a>),
    /// The next likeliest meaning of the word, and its probability.
    Guess(&'a str, f32),
    /// Starts the guesses of a word, with its number of sentences and its confidence.
    Heard(&'a str, u32, Option<f32>),
    /// A new word of an utterance that could not be learned, and why.
    Unlearned(&'a str, &'a str),
    /// The word that gave way in a full lexicon.
    Dropped(&'a str),
    /// The likeliest label, if it reaches the threshold.
    #[cfg(feature = "labels")]
    Chosen(Option<&'a str>),
    /// The next likeliest label, and its probability.
    #[cfg(feature = "labels")]
    Label(&'a str, f32),
    /// One of a task's labels.
    #[cfg(feature = "labels")]
    LabelName(&'a str),
    /// An example that was not to be stored.
    #[cfg(feature = "labels")]
    Checked(Checked),
    /// The label of something that a request asks for. Its slots follow.
    #[cfg(feature = "labels")]
    Command(&'a str),
    /// A slot of the last command or else of the likeliest label, its value unless that must be asked
    /// for, and the start and end of the request's bytes that say it.
    #[cfg(feature = "labels")]
    Slot(&'a str, Option<&'a str>, [u16; 2]),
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

/// Instructions, not cycles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    /// From raw text to the guesses and the vector, or to the label.
    pub learning: u32,
    /// On the neighbour search.
    pub search: u32,
}

/// What a device would make of an example.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// Whether it has a word that the device knows.
    pub is_known: bool,
    /// Whether it would be stored, since the label does not have it.
    pub is_new: bool,
    /// How many of the label's examples take one word's place in the lexicon.
    pub in_a_slot: u16,
    /// How many such places are free.
    pub free_slots: u16,
}

/// A device's space, lexicon and limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Info {
    /// The space's.
    pub fingerprint: u64,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum LexiconState {
    /// Words of the device's space, or none.
    Ready,
    /// Some words are of another space, with no sentence to learn them from again.
    #[strum(serialize = "learned with another space")]
    OtherSpace,
    /// Something that this firmware cannot read. It can only be erased.
    Unreadable,
}
