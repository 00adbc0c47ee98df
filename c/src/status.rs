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
/// The space lacks the word.
pub const WUG_UNKNOWN_WORD: Status = 9;
/// A sentence holds neither the word nor `___`.
pub const WUG_NO_SLOT: Status = 10;
/// The sentences hold no word that the space knows.
pub const WUG_NO_CONTEXT: Status = 11;
/// A word, a sentence or the number of sentences is over its limit.
pub const WUG_TOO_LONG: Status = 12;
/// The memory that was given is too small.
pub const WUG_NO_MEMORY: Status = 13;
/// The vector overflowed.
pub const WUG_DIVERGED: Status = 14;
/// Another space or network made the word's state: learn the word again from its sentences.
pub const WUG_OTHER_MODEL: Status = 15;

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
            Error::SentenceTooLong => WUG_TOO_LONG,
            Error::Scratch => WUG_NO_MEMORY,
            Error::Diverged => WUG_DIVERGED,
            Error::OtherModel => WUG_OTHER_MODEL,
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
        WUG_UNKNOWN_WORD => c"the space lacks the word",
        WUG_NO_SLOT => c"a sentence holds neither the word nor ___",
        WUG_NO_CONTEXT => c"there is no known word to learn from",
        WUG_TOO_LONG => c"a word, a sentence or the number of sentences is over its limit",
        WUG_NO_MEMORY => c"the memory given is too small",
        WUG_DIVERGED => c"the vector overflowed",
        WUG_OTHER_MODEL => c"another space or network made the word's state",
        _ => c"unknown status",
    };
    message.as_ptr()
}
