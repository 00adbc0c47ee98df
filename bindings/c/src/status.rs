//! What a call came to.

use core::ffi::c_char;

use wug_core::Error;

/// `WUG_OK`, or why a call was refused. Later releases may add reasons.
pub type Status = i32;

/// The call succeeded.
pub const WUG_OK: Status = 0;
/// A pointer is null, a length is not the space's dimensions, or a flag or row does not exist.
pub const WUG_BAD_ARGUMENT: Status = 1;
/// Text is not UTF-8.
pub const WUG_NOT_UTF8: Status = 2;
/// The bytes do not start as a space does.
pub const WUG_NOT_A_SPACE: Status = 3;
/// The space needs a newer wug.
pub const WUG_NEWER_SPACE: Status = 4;
/// The space is cut short or damaged.
pub const WUG_DAMAGED_SPACE: Status = 5;
/// The space's bytes are not aligned to four.
pub const WUG_MISALIGNED: Status = 6;
/// This build has no method of that name.
pub const WUG_UNKNOWN_METHOD: Status = 7;
/// The space lacks a table or a model that the method needs.
pub const WUG_NOT_IN_SPACE: Status = 8;
/// Neither the space nor, where that would do, the lexicon has the word.
pub const WUG_UNKNOWN_WORD: Status = 9;
/// A sentence holds neither the word nor `___`.
pub const WUG_NO_SLOT: Status = 10;
/// The sentences hold no word that the space knows.
pub const WUG_NO_CONTEXT: Status = 11;
/// A word, a sentence, the number of sentences, a teaching or a lexicon's dimensions is over its limit.
pub const WUG_TOO_LONG: Status = 12;
/// The memory that was given is too small.
pub const WUG_NO_MEMORY: Status = 13;
/// The vector overflowed.
pub const WUG_DIVERGED: Status = 14;
/// Another space or network made the word's state: learn the word again from its sentences.
pub const WUG_OTHER_MODEL: Status = 15;
/// The flash is not three or more pages that can each hold a word, or its write size is not allowed.
pub const WUG_BAD_FLASH: Status = 16;
/// A flash function failed, or a write did not take.
pub const WUG_FLASH_FAILED: Status = 17;
/// The lexicon is damaged, or was written with a greater capacity or by a newer wug. It is kept until
/// `wug_lexicon_forget_all`.
pub const WUG_UNREADABLE: Status = 18;
/// The lexicon has no room for another word or label.
pub const WUG_FULL: Status = 19;
/// A word or a label is empty, is over 48 bytes, or holds a control character.
pub const WUG_BAD_WORD: Status = 20;
/// A meaning is empty, is the word itself, or has a word that neither the space nor the lexicon knows.
pub const WUG_UNKNOWN_MEANING: Status = 21;
/// There is no such teaching, sentence or label to take back.
pub const WUG_NOT_THERE: Status = 22;
/// The word's other sentences were not kept, so it cannot be learned again without this one.
pub const WUG_SENTENCES_NOT_KEPT: Status = 23;
/// The task has no labels, or the space has changed since they were compiled.
pub const WUG_NO_LABELS: Status = 24;

pub struct Refusal(pub Status);

pub type Result<T> = core::result::Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::NotASpace => WUG_NOT_A_SPACE,
            Error::Version(_) => WUG_NEWER_SPACE,
            Error::Truncated | Error::Damaged(_) => WUG_DAMAGED_SPACE,
            Error::Misaligned => WUG_MISALIGNED,
            Error::HostOnly(_) | Error::NotBuilt(_) => WUG_UNKNOWN_METHOD,
            Error::MissingTable(_) | Error::NotFitted(_) => WUG_NOT_IN_SPACE,
            Error::NoSlot => WUG_NO_SLOT,
            Error::NoContext => WUG_NO_CONTEXT,
            Error::SentenceTooLong | Error::MeaningTooLong | Error::TeachingFull => WUG_TOO_LONG,
            Error::Scratch => WUG_NO_MEMORY,
            Error::Diverged => WUG_DIVERGED,
            Error::OtherModel => WUG_OTHER_MODEL,
            Error::UnknownMeaning | Error::OwnMeaning => WUG_UNKNOWN_MEANING,
            _ => WUG_BAD_ARGUMENT,
        })
    }
}

impl From<wug_firmware::Error> for Refusal {
    fn from(error: wug_firmware::Error) -> Self {
        use wug_firmware::Error;
        Self(match error {
            Error::Core(error) => return error.into(),
            Error::SpaceTooWide | Error::TooManyWords(_) | Error::TooLarge => WUG_TOO_LONG,
            Error::FlashRange => WUG_BAD_FLASH,
            Error::Flash => WUG_FLASH_FAILED,
            Error::Unreadable => WUG_UNREADABLE,
            Error::Full(_) | Error::NoRoomForExample => WUG_FULL,
            Error::OtherSpace => WUG_OTHER_MODEL,
            Error::UnknownWord | Error::UnknownExample => WUG_UNKNOWN_WORD,
            Error::BadWord | Error::BadLabel => WUG_BAD_WORD,
            Error::NoSlot(_) | Error::BadExample => WUG_NO_SLOT,
            Error::UnknownSentence | Error::NotTaught | Error::UnknownLabel => WUG_NOT_THERE,
            Error::NoLabels | Error::StaleLabels => WUG_NO_LABELS,
            Error::TooManyLabels(_) => WUG_NO_MEMORY,
            Error::NoWords => WUG_NO_CONTEXT,
            Error::SentencesNotKept => WUG_SENTENCES_NOT_KEPT,
            _ => WUG_BAD_ARGUMENT,
        })
    }
}

pub fn require(holds: bool, otherwise: Status) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal(otherwise)) }
}

pub fn status(call: impl FnOnce() -> Result<()>) -> Status {
    call().map_or_else(|refusal| refusal.0, |()| WUG_OK)
}

/// A status in words. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn wug_status_message(status: Status) -> *const c_char {
    let message = match status {
        WUG_OK => c"success",
        WUG_BAD_ARGUMENT => c"a pointer is null, or a length, flag or row is wrong",
        WUG_NOT_UTF8 => c"the text is not UTF-8",
        WUG_NOT_A_SPACE => c"not a wug space",
        WUG_NEWER_SPACE => c"the space needs a newer wug",
        WUG_DAMAGED_SPACE => c"the space is cut short or damaged",
        WUG_MISALIGNED => c"the space is not aligned to four bytes",
        WUG_UNKNOWN_METHOD => c"this build has no such method",
        WUG_NOT_IN_SPACE => c"the space lacks a table or a model that the method needs",
        WUG_UNKNOWN_WORD => c"the word is not known",
        WUG_NO_SLOT => c"a sentence holds neither the word nor ___",
        WUG_NO_CONTEXT => c"there is no known word to learn from",
        WUG_TOO_LONG => c"a word, a sentence, a teaching or the space is over a limit",
        WUG_NO_MEMORY => c"the memory given is too small",
        WUG_DIVERGED => c"the vector overflowed",
        WUG_OTHER_MODEL => c"another space or network made the word's state",
        WUG_BAD_FLASH => c"a lexicon needs three or more flash pages, written in 1 to 32 bytes",
        WUG_FLASH_FAILED => c"the flash failed",
        WUG_UNREADABLE => c"the lexicon cannot be read, and is kept",
        WUG_FULL => c"the lexicon is full",
        WUG_BAD_WORD => c"a word or a label must be 1 to 48 bytes of printable text",
        WUG_UNKNOWN_MEANING => c"a meaning must be made of other words that are known",
        WUG_NOT_THERE => c"there is no such teaching, sentence or label",
        WUG_SENTENCES_NOT_KEPT => c"the word's other sentences were not kept",
        WUG_NO_LABELS => c"there are no labels that this space can use",
        _ => c"unknown status",
    };
    message.as_ptr()
}
