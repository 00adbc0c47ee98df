use core::fmt;

use crate::limits;
use crate::protocol::{Reason, VERSION};

/// Why a service could not start, or refused a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The core refused the space or the request.
    Core(wug_core::Error),
    /// The space has more dimensions than the limit, or than the memory has room for.
    SpaceTooWide,
    /// The flash range is not three or more whole pages that can each hold a word.
    FlashRange,
    /// The flash reported a failure.
    Flash,
    /// The lexicon holds this many words, and has room for no more.
    Full(u16),
    /// The lexicon was learned with another space.
    OtherSpace,
    /// The word offered was learned with another space.
    ForeignWord,
    /// The lexicon is damaged, or was written by firmware with other limits or a newer format.
    Unreadable,
    /// Neither the lexicon nor, where that would do, the space has the word.
    UnknownWord,
    /// The word is empty, too long, or holds a control character.
    BadWord,
    /// The sentence of this number, counted from one, lacks the word.
    NoSlot(u8),
    /// The vector is not finite.
    BadVector,
    /// The sentences hold more than this many words.
    TooManyWords(u16),
    /// The request is longer than this many bytes.
    TooLong(u16),
    /// The request was damaged on its way.
    Damaged,
    /// The request is in another version of the protocol.
    Version,
    /// The request arrived whole, but names something that this firmware lacks.
    Unsupported,
}

impl Error {
    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Damaged => Reason::Damaged,
            Self::TooLong(_) | Self::TooManyWords(_) => Reason::TooLong,
            Self::Core(wug_core::Error::Scratch) => Reason::TooLong,
            Self::Full(_) => Reason::Full,
            Self::OtherSpace | Self::ForeignWord => Reason::OtherSpace,
            Self::UnknownWord => Reason::UnknownWord,
            Self::Flash | Self::FlashRange | Self::Unreadable => Reason::Flash,
            _ => Reason::BadRequest,
        }
    }
}

impl From<wug_core::Error> for Error {
    fn from(error: wug_core::Error) -> Self {
        Self::Core(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(wug_core::Error::Scratch) => f.write_str(
                "a sentence is too long for exact CWI in this device's memory: shorten it, or use \
                 --cwi fast",
            ),
            Self::Core(error) => error.fmt(f),
            Self::SpaceTooWide => f.write_str("the space has too many dimensions: prune it"),
            Self::FlashRange => f.write_str("the lexicon needs three or more whole flash pages"),
            Self::Flash => f.write_str("the flash failed"),
            Self::Full(words) => write!(f, "the lexicon is full at {words} words: forget one"),
            Self::OtherSpace => f.write_str(
                "the lexicon was learned with another space, and is kept: save it with `pull`, \
                 then clear it with `forget --all`",
            ),
            Self::ForeignWord => f.write_str("the word was learned with another space"),
            Self::Unreadable => f.write_str(
                "this firmware cannot read the lexicon, which is kept: flash the firmware that \
                 wrote it, or clear it with `forget --all`",
            ),
            Self::UnknownWord => f.write_str("the word has not been learned"),
            Self::BadWord => {
                write!(f, "a word must be 1 to {} bytes of printable text", limits::WORD_BYTES)
            }
            Self::NoSlot(number) => write!(
                f,
                "sentence {number} does not hold the word: write it just so, or ___ in its place"
            ),
            Self::BadVector => f.write_str("the vector is not finite"),
            Self::TooManyWords(words) => {
                write!(f, "the sentences are over this device's limit of {words} words")
            }
            Self::TooLong(bytes) => {
                write!(f, "the request is over this device's limit of {bytes} bytes")
            }
            Self::Damaged => f.write_str("the request was damaged on its way"),
            Self::Version => write!(f, "this device speaks protocol version {VERSION}"),
            Self::Unsupported => f.write_str("this firmware lacks the request or its method"),
        }
    }
}

impl core::error::Error for Error {}
