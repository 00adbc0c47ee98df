use core::fmt::{self, Write};

use crate::limits;
use crate::protocol::{Reason, VERSION};
use crate::text::{self, Part};

/// Room for the longest message.
const MESSAGE_BYTES: usize = 128;

/// Why a device could not start, or refused a request.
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
    /// The word was learned with another space, and has no sentence to learn it from again.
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
    /// The word has no such sentence, as far as its record says.
    UnknownSentence,
    /// The word would have to be learned again from its sentences, which were not all kept.
    SentencesNotKept,
    /// The word's teaching, or the label, does not fit a record.
    TooLarge,
    /// The word was not taught what was to be undone.
    #[cfg(feature = "teaching")]
    NotTaught,
    /// An utterance holds `___`.
    #[cfg(feature = "teaching")]
    Blank,
    /// The task has no labels.
    #[cfg(feature = "labels")]
    NoLabels,
    /// No example was added to a label of that name.
    #[cfg(feature = "labels")]
    UnknownLabel,
    /// A label's name is empty, too long, or holds a control character, or a thing's is not `slot:value`.
    #[cfg(feature = "labels")]
    BadLabel,
    /// An example is empty, or is for `pick` and has no word that the space or the lexicon knows.
    #[cfg(feature = "labels")]
    UnknownExample,
    /// An example for `pick` is a sentence without `___`.
    #[cfg(feature = "labels")]
    BadExample,
    /// The flash is full.
    #[cfg(feature = "labels")]
    NoRoomForExample,
    /// The task has more labels than this many, which the memory has room for.
    #[cfg(feature = "labels")]
    TooManyLabels(u16),
    /// The space has changed since its labels were compiled.
    #[cfg(feature = "labels")]
    StaleLabels,
    /// A threshold is not from 0 to 1.
    #[cfg(feature = "labels")]
    BadThreshold,
    /// A request has no words.
    #[cfg(feature = "labels")]
    NoWords,
}

impl Error {
    /// Lends the message to `take`.
    pub(crate) fn with_message(self, take: &mut dyn FnMut(&str)) {
        let mut message = heapless::String::<MESSAGE_BYTES>::new();
        // A message that overflows goes as far as it got.
        self.describe(&mut |c| _ = message.push(c));
        take(&message);
    }

    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Damaged => Reason::Damaged,
            Self::TooLong(_) | Self::TooManyWords(_) | Self::TooLarge => Reason::TooLong,
            Self::Core(wug_core::Error::Scratch) => Reason::TooLong,
            Self::Full(_) => Reason::Full,
            #[cfg(feature = "labels")]
            Self::NoRoomForExample => Reason::Full,
            Self::OtherSpace | Self::ForeignWord => Reason::OtherSpace,
            Self::UnknownWord | Self::UnknownSentence => Reason::UnknownWord,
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

impl Error {
    /// Passes the message to `write`, which takes less flash than going through `Display`.
    pub fn describe(self, write: &mut dyn FnMut(char)) {
        use wug_core::Error as Core;
        let number = match self {
            Self::Full(number) | Self::TooManyWords(number) | Self::TooLong(number) => number,
            #[cfg(feature = "labels")]
            Self::TooManyLabels(number) => number,
            Self::NoSlot(number) => number.into(),
            Self::Version => VERSION.into(),
            _ => limits::WORD_BYTES as u16,
        };
        let template = match self {
            Self::Core(Core::Scratch) => {
                "a sentence needs more memory than the device has: shorten it, or use --cwi fast"
            }
            Self::Core(Core::MissingTable(_) | Core::NotFitted(_)) => {
                "the device's space lacks that method: name it in `wug prune --methods`"
            }
            Self::Core(Core::NotBuilt(_)) | Self::Unsupported => {
                "this firmware was built without that method or request"
            }
            Self::Core(Core::HostOnly(_)) => "that method runs only on a host",
            Self::Core(Core::NoContext) => "there is no known word beside it to learn from",
            Self::Core(Core::Dimensions | Core::Diverged) | Self::BadVector => {
                "the vector is not finite, or not of the space's length"
            }
            #[cfg(feature = "teaching")]
            Self::Core(Core::UnknownMeaning) => {
                "a meaning must be made of words that the device knows"
            }
            #[cfg(feature = "teaching")]
            Self::Core(Core::OwnMeaning) => "a word cannot be explained by itself",
            #[cfg(feature = "teaching")]
            Self::Core(Core::MeaningTooLong) => "the meaning is too long: say it in a few words",
            #[cfg(feature = "teaching")]
            Self::Core(Core::TeachingFull) => {
                "no more can be ruled out: say what it means, or undo one"
            }
            #[cfg(feature = "teaching")]
            Self::Core(Core::OtherModel) => {
                "another method learned the word, so listening cannot add to it"
            }
            #[cfg(feature = "teaching")]
            Self::NotTaught => "there is nothing to undo: the word was not taught that",
            #[cfg(feature = "teaching")]
            Self::Blank => "an utterance cannot hold ___",
            #[cfg(feature = "labels")]
            Self::NoLabels => "there are no labels: add some, or compile them into the space",
            #[cfg(feature = "labels")]
            Self::UnknownLabel => "no example was added to that label",
            #[cfg(feature = "labels")]
            Self::BadLabel => {
                "a label must be 1 to % bytes of printable text, and a thing's slot:value"
            }
            #[cfg(feature = "labels")]
            Self::UnknownExample => "the example has no word that the device knows",
            #[cfg(feature = "labels")]
            Self::BadExample => "an example for pick is a word, or a sentence with ___",
            #[cfg(feature = "labels")]
            Self::NoRoomForExample => "there is no room for the example: remove a label or a word",
            #[cfg(feature = "labels")]
            Self::TooManyLabels(_) => "there are too many labels: this device has memory for %",
            #[cfg(feature = "labels")]
            Self::StaleLabels => {
                "the space has changed since its labels were compiled: run `wug compile`"
            }
            #[cfg(feature = "labels")]
            Self::BadThreshold => "the threshold is a probability, from 0 to 1",
            #[cfg(feature = "labels")]
            Self::NoWords => "the request has no words",
            Self::TooLarge => "it does not fit a record in the flash",
            Self::Core(_) => "the space cannot be read: check it with `wug info --verify`",
            Self::SpaceTooWide => "the space has too many dimensions: prune it with --dim",
            Self::FlashRange => "the lexicon needs three or more whole flash pages",
            Self::Flash => "the flash failed",
            Self::Full(_) => "the lexicon is full at % words: forget one",
            Self::OtherSpace | Self::ForeignWord => "the word was learned with another space",
            Self::Unreadable => {
                "this firmware cannot read the lexicon, which is kept: `forget --all` clears it"
            }
            Self::UnknownWord => "the word has not been learned",
            Self::UnknownSentence => "the word has no such sentence",
            Self::SentencesNotKept => {
                "not all of its sentences were kept to learn from: forget the word"
            }
            Self::BadWord => "a word must be 1 to % bytes of printable text",
            Self::NoSlot(_) => {
                "sentence % does not hold the word: write it just so, or ___ in its place"
            }
            Self::TooManyWords(_) => "the sentences are over this device's limit of % words",
            Self::TooLong(_) => "the request is over this device's limit of % bytes",
            Self::Damaged => "the request was damaged on its way",
            Self::Version => "this device speaks protocol version %",
        };
        text::fill(template, &[Part::Number(number.into())], write);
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
