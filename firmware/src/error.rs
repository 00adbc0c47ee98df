use core::fmt::{self, Write};

use strum::EnumMessage;
use wug_core::Error as Core;

use crate::protocol::{Reason, VERSION};
use crate::text::{self, Part};
use crate::{TEACHING, limits};

/// Room for the longest message.
const MESSAGE_BYTES: usize = 128;

/// Why a device could not start, or refused a request.
///
/// Each variant's description is its message, with a number in place of `%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// the core refused it
    Core(Core),
    /// the space has too many dimensions: prune it with --dim
    SpaceTooWide,
    /// the lexicon needs three or more whole flash pages
    FlashRange,
    /// the flash failed
    Flash,
    /// the lexicon is full at % words: forget one
    Full(u16),
    /// the word was learned with another space
    OtherSpace,
    /// this firmware cannot read the lexicon, which is kept: `forget --all` clears it
    Unreadable,
    /// the word has not been learned
    UnknownWord,
    /// a word must be 1 to % bytes of printable text
    BadWord,
    /// sentence % does not hold the word: write it just so, or ___ in its place
    NoSlot(u8),
    /// the vector is not finite, or not of the space's length
    BadVector,
    /// the sentences are over this device's limit of % words
    TooManyWords(u16),
    /// the request is over this device's limit of % bytes
    TooLong(u16),
    /// the request was damaged on its way
    Damaged,
    /// this device speaks protocol version %
    Version,
    /// this firmware was built without that method or request
    Unsupported,
    /// the word has no such sentence
    UnknownSentence,
    /// not all of its sentences were kept to learn from: forget the word
    SentencesNotKept,
    /// it does not fit a record in the flash
    TooLarge,
    /// there is nothing to undo: the word was not taught that
    #[cfg(feature = "teaching")]
    NotTaught,
    /// an utterance cannot hold ___
    #[cfg(feature = "teaching")]
    Blank,
    /// there are no labels: add some, or compile them into the space
    #[cfg(feature = "labels")]
    NoLabels,
    /// no example was added to that label
    #[cfg(feature = "labels")]
    UnknownLabel,
    /// a label must be 1 to % bytes of printable text, and a thing's slot:value
    #[cfg(feature = "labels")]
    BadLabel,
    /// the example has no word that the device knows
    #[cfg(feature = "labels")]
    UnknownExample,
    /// an example for pick is a word, or a sentence with ___
    #[cfg(feature = "labels")]
    BadExample,
    /// there is no room for the example: remove a label or a word
    #[cfg(feature = "labels")]
    NoRoomForExample,
    /// there are too many labels: this device has memory for %
    #[cfg(feature = "labels")]
    TooManyLabels(u16),
    /// the space has changed since its labels were compiled: run `wug compile`
    #[cfg(feature = "labels")]
    StaleLabels,
    /// the threshold is a probability, from 0 to 1
    #[cfg(feature = "labels")]
    BadThreshold,
    /// the request has no words
    #[cfg(feature = "labels")]
    NoWords,
}

impl Error {
    /// Passes the message to `write`, which takes less flash than going through `Display`.
    pub fn describe(self, write: &mut dyn FnMut(char)) {
        let number = match self {
            Self::Full(number) | Self::TooManyWords(number) | Self::TooLong(number) => number,
            #[cfg(feature = "labels")]
            Self::TooManyLabels(number) => number,
            Self::NoSlot(number) => number.into(),
            Self::Version => VERSION.into(),
            _ => limits::WORD_BYTES as u16,
        };
        let template = match self {
            Self::Core(Core::NotBuilt(_)) => return Self::Unsupported.describe(write),
            Self::Core(Core::Dimensions | Core::Diverged) => {
                return Self::BadVector.describe(write);
            }
            Self::Core(error) => advice_on_a_device(error),
            _ => self.get_documentation().unwrap_or_default(),
        };
        text::fill(template, &[Part::Number(number.into())], write);
    }

    /// Lends the message to `take`.
    pub(crate) fn with_message(self, take: &mut dyn FnMut(&str)) {
        let mut message = heapless::String::<MESSAGE_BYTES>::new();
        self.describe(&mut |c| _ = message.push(c));
        take(&message);
    }

    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Damaged => Reason::Damaged,
            Self::TooLong(_) | Self::TooManyWords(_) | Self::TooLarge => Reason::TooLong,
            Self::Core(Core::Scratch) => Reason::TooLong,
            Self::Full(_) => Reason::Full,
            #[cfg(feature = "labels")]
            Self::NoRoomForExample => Reason::Full,
            Self::OtherSpace => Reason::OtherSpace,
            Self::UnknownWord | Self::UnknownSentence => Reason::UnknownWord,
            Self::Flash | Self::FlashRange | Self::Unreadable => Reason::Flash,
            _ => Reason::BadRequest,
        }
    }
}

fn advice_on_a_device(error: Core) -> &'static str {
    match error {
        Core::Scratch => {
            "a sentence needs more memory than the device has: shorten it, or use --cwi fast"
        }
        Core::MissingTable(_) | Core::NotFitted(_) => {
            "the device's space lacks that method: name it in `wug prune --methods`"
        }
        Core::HostOnly(_) => "that method runs only on a host",
        Core::NoContext => "there is no known word beside it to learn from",
        Core::UnknownMeaning if TEACHING => "a meaning must be made of words that the device knows",
        Core::OwnMeaning if TEACHING => "a word cannot be explained by itself",
        Core::MeaningTooLong if TEACHING => "the meaning is too long: say it in a few words",
        Core::TeachingFull if TEACHING => {
            "no more can be ruled out: say what it means, or undo one"
        }
        Core::OtherModel if TEACHING => {
            "another method learned the word, so listening cannot add to it"
        }
        _ => "the space cannot be read: check it with `wug info --verify`",
    }
}

impl From<Core> for Error {
    fn from(error: Core) -> Self {
        Self::Core(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = Ok(());
        self.describe(&mut |c| written = written.and_then(|()| f.write_char(c)));
        written
    }
}

impl core::error::Error for Error {}
