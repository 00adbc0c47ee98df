use core::fmt;

use crate::{Method, TableKind, limits};

/// Why the core refused a space or a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
// With its tag in a whole word, a chip passes it on in 1.5 KiB less code.
#[repr(u32)]
pub enum Error {
    /// The bytes do not start as a space does.
    NotASpace,
    /// The space has this format version, which this build cannot read.
    Version(u32),
    /// The space is shorter than its header says.
    Truncated,
    /// The section with this tag is absent, malformed or fails its checksum.
    Damaged([u8; 4]),
    /// The bytes do not start on a four-byte boundary.
    Misaligned,
    /// The method needs a table that the space lacks.
    MissingTable(TableKind),
    /// The method needs a model that has not been fitted for this space.
    NotFitted(Method),
    /// The method runs a language model, which only the host crate can do.
    HostOnly(Method),
    /// The crate was built without the feature that the method needs.
    NotBuilt(Method),
    /// No sentence holds the word or `___`.
    NoSlot,
    /// No sentence holds a word that the method can use.
    NoContext,
    /// A sentence is over [`limits::SENTENCE_WORDS`].
    SentenceTooLong,
    /// The named option is out of range.
    BadOption(&'static str),
    /// The scratch buffer is shorter than the request needs.
    Scratch,
    /// A vector's length is not the space's number of dimensions.
    Dimensions,
    /// The vector overflowed.
    Diverged,
    /// Two models made the evidence, so it cannot be summed.
    OtherModel,
    /// A meaning is empty, or has a word that neither the space nor the lexicon knows.
    UnknownMeaning,
    /// A meaning is the word itself.
    OwnMeaning,
    /// A meaning is over [`limits::MEANING_BYTES`].
    MeaningTooLong,
    /// A word has [`limits::RULED_OUT`] meanings ruled out already, or no room for more.
    TeachingFull,
    /// An example with markup is over [`limits::MARKED_BYTES`].
    MarkedTooLong,
    /// A request is only punctuation.
    NoWords,
    /// A task has no labels.
    NoLabels,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASpace => f.write_str("not a wug space (`wug import` converts other formats)"),
            Self::Version(version) => {
                write!(f, "the space has format version {version}, which needs a newer wug")
            }
            Self::Truncated => f.write_str("the space is cut short: copy or build it again"),
            Self::Damaged(tag) => {
                let tag = str::from_utf8(tag).ok().filter(|_| tag.iter().all(u8::is_ascii_graphic));
                write!(f, "the space is damaged in section {}", tag.unwrap_or("????"))
            }
            Self::Misaligned => f.write_str("the space is not aligned to four bytes in memory"),
            Self::MissingTable(kind) => write!(
                f,
                "the space has no {} table: `wug train` makes one, `wug import` takes one with \
                 --output-vectors or with --cbow-input and --cbow-output, and `wug prune` keeps \
                 those that its --methods need",
                kind.name()
            ),
            Self::NotFitted(method) => write!(
                f,
                "{0} is not fitted for this space: run `wug fit CORPUS --space SPACE --method {0} \
                 -o SPACE`",
                method.name()
            ),
            Self::HostOnly(method) => write!(f, "{} runs only on a host", method.name()),
            Self::NotBuilt(method) => write!(f, "wug-core was built without {}", method.name()),
            Self::NoSlot => f.write_str("no sentence holds the word or ___ in its place"),
            Self::NoContext => f.write_str("the context holds no usable word that the space knows"),
            Self::SentenceTooLong => {
                write!(f, "a sentence is over the limit of {} words", limits::SENTENCE_WORDS)
            }
            Self::BadOption(rule) => f.write_str(rule),
            Self::Scratch => f.write_str("the sentence needs more working memory than was given"),
            Self::Dimensions => f.write_str("the vector and the space differ in dimensions"),
            Self::Diverged => f.write_str("the vector overflowed: lower the learning rate"),
            Self::OtherModel => f.write_str("evidence from two models cannot be summed"),
            Self::UnknownMeaning => f.write_str("a meaning must be made of known words"),
            Self::OwnMeaning => f.write_str("a word cannot be explained by itself"),
            Self::MeaningTooLong => {
                write!(f, "a meaning is over the limit of {} bytes", limits::MEANING_BYTES)
            }
            Self::TeachingFull => {
                f.write_str("no more can be ruled out for the word: say what it means, or undo one")
            }
            Self::MarkedTooLong => {
                write!(
                    f,
                    "an example with slots is over the limit of {} bytes",
                    limits::MARKED_BYTES
                )
            }
            Self::NoWords => f.write_str("the request has no words"),
            Self::NoLabels => f.write_str("there are no labels"),
        }
    }
}

impl core::error::Error for Error {}
