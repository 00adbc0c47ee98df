//! What a call came to.

use core::ffi::c_char;

use wug_core::Error;

pub type Status = i32;

pub const WUG_OK: Status = 0;
pub const WUG_BAD_ARGUMENT: Status = 1;
pub const WUG_NOT_UTF8: Status = 2;
pub const WUG_NOT_A_SPACE: Status = 3;
pub const WUG_NEWER_SPACE: Status = 4;
pub const WUG_DAMAGED_SPACE: Status = 5;
pub const WUG_MISALIGNED: Status = 6;
pub const WUG_UNKNOWN_METHOD: Status = 7;
pub const WUG_NOT_IN_SPACE: Status = 8;
pub const WUG_UNKNOWN_WORD: Status = 9;
pub const WUG_NO_SLOT: Status = 10;
pub const WUG_NO_CONTEXT: Status = 11;
pub const WUG_TOO_LONG: Status = 12;
pub const WUG_NO_MEMORY: Status = 13;
pub const WUG_DIVERGED: Status = 14;
pub const WUG_OTHER_MODEL: Status = 15;
pub const WUG_BAD_FLASH: Status = 16;
pub const WUG_FLASH_FAILED: Status = 17;
pub const WUG_UNREADABLE: Status = 18;
pub const WUG_FULL: Status = 19;
pub const WUG_BAD_WORD: Status = 20;
pub const WUG_UNKNOWN_MEANING: Status = 21;
pub const WUG_NOT_THERE: Status = 22;
pub const WUG_SENTENCES_NOT_KEPT: Status = 23;
pub const WUG_NO_LABELS: Status = 24;

pub struct Refusal(pub Status);

pub type Result<T, E = Refusal> = core::result::Result<T, E>;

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
