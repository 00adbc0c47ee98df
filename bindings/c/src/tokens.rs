//! From raw text to the words of a space.

use core::ffi::c_char;

use wug_core::{MeantTokens, NoLexicon};

use crate::memory::{input, output, store, text};
use crate::space::{Space, view};
use crate::status::{Result, Status, WUG_NO_MEMORY, require, status};

/// A word that nobody knows.
pub const WUG_TOKEN_UNKNOWN: u32 = 0;
/// A word of the space, or a regular inflection of one.
pub const WUG_TOKEN_KNOWN: u32 = 1;
/// A word of the lexicon, or a regular inflection of one.
pub const WUG_TOKEN_LEARNED: u32 = 2;
/// `___`.
pub const WUG_TOKEN_BLANK: u32 = 3;

/// One word of a text.
#[repr(C)]
pub struct Token {
    /// The offset of its first byte.
    pub start: u32,
    /// Its bytes.
    pub length: u32,
    /// One of the `WUG_TOKEN_` kinds.
    pub kind: u32,
    /// Its row of the space, if it is `WUG_TOKEN_KNOWN`.
    pub row: u32,
}

impl Token {
    fn of(token: &wug_core::Token) -> Self {
        let kind = match (token.learned(), token.row()) {
            _ if token.is_slot() => WUG_TOKEN_BLANK,
            (Some(_), _) => WUG_TOKEN_LEARNED,
            (_, Some(_)) => WUG_TOKEN_KNOWN,
            _ => WUG_TOKEN_UNKNOWN,
        };
        let span = token.span();
        Self {
            start: span.start as u32,
            length: span.len() as u32,
            kind,
            row: token.row().unwrap_or(0),
        }
    }

    /// The token of an unknown `word`, which is a part of `text`.
    pub(crate) fn unknown_in(text: &str, word: &str) -> Self {
        let start = word.as_ptr().addr().saturating_sub(text.as_ptr().addr()) as u32;
        Self { start, length: word.len() as u32, kind: WUG_TOKEN_UNKNOWN, row: 0 }
    }

    /// # Safety
    /// `count` is null or valid, and so is room for so many at `first`.
    pub(crate) unsafe fn copy_all(
        tokens: impl Iterator<Item = wug_core::Token>,
        first: *mut Self,
        count: *mut usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let room = unsafe { input(count, 1) }?[0];
        // SAFETY: the caller's promise.
        let places = if room == 0 { &mut [] } else { unsafe { output(first, room) }? };
        let mut found = 0;
        for token in tokens {
            if let Some(place) = places.get_mut(found) {
                place.write(Self::of(&token));
            }
            found += 1;
        }
        // SAFETY: the caller's promise.
        unsafe { store(count, found) };
        require(found <= room, WUG_NO_MEMORY)
    }
}

/// Splits `utterance` into words, in any case and script. `*count` is the room in `tokens`, and becomes
/// the number of words, even if that is more and the call gives `WUG_NO_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_tokenise(
    space: *const Space,
    utterance: *const c_char,
    tokens: *mut Token,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        Token::copy_all(
            MeantTokens::new(view(space)?, &NoLexicon, "", text(utterance)?),
            tokens,
            count,
        )
    })
}
