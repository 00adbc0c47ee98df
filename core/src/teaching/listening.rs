//! Which words of an utterance are new, and what of it may be stored.

use super::meant::base_of;
use crate::text::{Mark, Spelling, fold};
use crate::{NoLexicon, Space, Token};

/// So many digits together may be a PIN, or the number of a card or a telephone.
const SECRET_DIGITS: usize = 4;

const MASK: char = '#';

/// Whether a token of `text` is a word that the space lacks and that is worth learning: not a
/// number such as "12" or "10pm", a lone letter, a part of a contraction or of a masked code, or a
/// regular inflection of a word that the space knows.
///
/// A word of a lexicon counts too, since another sentence refines it.
pub fn is_new_word(space: &Space<'_>, text: &str, token: &Token) -> bool {
    let typed = text.get(token.span()).unwrap_or_default();
    let before = text.get(..token.span().start).unwrap_or_default();
    let after = text.get(token.span().end..).unwrap_or_default();
    let is_part = token.marks().before() == Mark::Apostrophe && typed.len() <= 2
        || ["'t", "’t", "##"].iter().any(|ending| after.starts_with(ending))
        || before.ends_with("##");
    if token.row().is_some() || token.is_slot() || typed.len() < 2 || is_part {
        return false;
    }
    !typed.starts_with(char::is_numeric)
        && fold(typed, space.casing(), &mut Spelling::new())
            .is_some_and(|word| !base_of(space, &NoLexicon, word).is_known())
}

/// `text` with `#` for each digit of a run of four or more, which single spaces, hyphens or points
/// may part. `None` if it has such a run, and is longer than `room`.
pub fn mask_digits<'t>(text: &'t str, room: &'t mut [u8]) -> Option<&'t str> {
    let mut length = 0;
    let mut done = 0;
    let mut write = |piece: &str, masks: bool| {
        for c in piece.chars().map(|c| if masks && c.is_numeric() { MASK } else { c }) {
            length += c.encode_utf8(room.get_mut(length..length + c.len_utf8())?).len();
        }
        Some(())
    };

    let mut start = 0;
    let mut digits = 0;
    let mut follows_digit = false;
    for (at, c) in text.char_indices().chain([(text.len(), '\n')]) {
        if c.is_numeric() {
            start = if digits == 0 { at } else { start };
            digits += 1;
        } else if !follows_digit || !matches!(c, ' ' | '-' | '.') {
            if digits >= SECRET_DIGITS {
                write(text.get(done..start)?, false)?;
                write(text.get(start..at)?, true)?;
                done = at;
            }
            digits = 0;
        }
        follows_digit = c.is_numeric();
    }
    if done == 0 {
        return Some(text);
    }
    write(text.get(done..)?, false)?;
    str::from_utf8(room.get(..length)?).ok()
}
