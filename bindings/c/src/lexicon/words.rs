//! A lexicon's words: listed, searched and forgotten.

use core::ffi::c_char;

use wug_firmware::Among;

use super::named::{List, Scored, WUG_NAME_BYTES, c_text};
use super::{Lexicon, with_device};
use crate::memory::{fill, output, text};
use crate::status::{Refusal, Status, WUG_BAD_ARGUMENT, require};
use crate::tokens::Token;

/// Searches among the space's words and the lexicon's.
pub const WUG_AMONG_ALL: u32 = 0;
/// Searches among the space's words.
pub const WUG_AMONG_KNOWN: u32 = 1;
/// Searches among the lexicon's words.
pub const WUG_AMONG_LEARNED: u32 = 2;

/// The room for a meaning, with its zero byte.
pub const WUG_MEANING_BYTES: usize = 65;

const _: () = assert!(WUG_MEANING_BYTES == wug_core::limits::MEANING_BYTES + 1);

/// A word of a lexicon.
#[repr(C)]
pub struct Entry {
    /// The spelling.
    pub word: [c_char; WUG_NAME_BYTES],
    /// The meaning that it was taught, or an empty string.
    pub meaning: [c_char; WUG_MEANING_BYTES],
    /// How many sentences counted.
    pub sentences: u32,
    /// The chance that its first guess is right or close, or NaN.
    pub confidence: f32,
}

/// Lists the lexicon's words, less the first `skip`. `*count` is the room in `entries`, and becomes
/// the number listed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_words(
    lexicon: *mut Lexicon,
    mut skip: usize,
    entries: *mut Entry,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            let mut list = List::new(entries, count)?;
            Ok(device.words(&mut |word| match skip.checked_sub(1) {
                Some(fewer) => skip = fewer,
                None => list.push(Entry {
                    word: c_text(word.word()),
                    meaning: c_text(word.meaning().unwrap_or_default()),
                    sentences: word.sentences(),
                    confidence: word.confidence().unwrap_or(f32::NAN),
                }),
            })?)
        })
    }
}

/// Copies the vector of a word of the lexicon, or else of the space. An inflection that neither has
/// stands for its base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_vector(
    lexicon: *mut Lexicon,
    word: *const c_char,
    vector: *mut f32,
    dimensions: usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            require(dimensions == device.space().dimensions(), WUG_BAD_ARGUMENT)?;
            fill(output(vector, dimensions)?, device.vector(text(word)?)?.iter().copied());
            Ok(())
        })
    }
}

/// Finds the words nearest to `word`, best first. `*count` is the room in `found`, and becomes the
/// number found: at most 20.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_near(
    lexicon: *mut Lexicon,
    word: *const c_char,
    among: u32,
    found: *mut Scored,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            let among = match among {
                WUG_AMONG_ALL => Among::All,
                WUG_AMONG_KNOWN => Among::Known,
                WUG_AMONG_LEARNED => Among::Learned,
                _ => return Err(Refusal(WUG_BAD_ARGUMENT)),
            };
            let mut list = List::new(found, count)?;
            Ok(device.near(text(word)?, among, list.room(), &mut |word, score| {
                list.push(Scored { name: c_text(word), score });
            })?)
        })
    }
}

/// `wug_tokenise`, with all that the lexicon knows. A taught word gives the tokens of its meaning,
/// each with the place of the word as it was typed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_tokenise(
    lexicon: *mut Lexicon,
    utterance: *const c_char,
    tokens: *mut Token,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            Token::copy_all(device.tokens(text(utterance)?)?.iter().copied(), tokens, count)
        })
    }
}

/// Removes a word with all that it was taught, and erases its text. That erases each page once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_forget(lexicon: *mut Lexicon, word: *const c_char) -> Status {
    // SAFETY: the caller's promise.
    unsafe { with_device(lexicon, |device| Ok(device.forget(text(word)?)?)) }
}

/// Takes one sentence back from a word and from any other that was heard in it, and erases its text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_forget_sentence(
    lexicon: *mut Lexicon,
    word: *const c_char,
    sentence: *const c_char,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| Ok(device.forget_sentence(text(word)?, text(sentence)?)?))
    }
}

/// Erases every word and every label that was added, even if they cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_forget_all(lexicon: *mut Lexicon) -> Status {
    // SAFETY: the caller's promise.
    unsafe { with_device(lexicon, |device| Ok(device.forget_all()?)) }
}
