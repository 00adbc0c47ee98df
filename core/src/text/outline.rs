//! What is left of a sentence without its case, its spacing and the spelling of its slot.

use super::spelling::{plain, word_length};
use super::tokens::slot_length;
use super::{case, classes};

/// Stands for a slot. It is no character's code.
const SLOT: u32 = u32::MAX;

/// Passes `visit` a code for each character and slot of `text`, and a space after each word.
///
/// Lexicons store hashes of these codes, so they must stay the same in every release.
pub(crate) fn outline(term: &str, text: &str, mut visit: impl FnMut(u32)) {
    let term = classes::trim(term);
    let mut slot_end = 0;
    let mut word_end = 0;
    for (at, c) in text.char_indices() {
        if at < slot_end || classes::is_whitespace(c) {
            continue;
        }
        if at >= word_end {
            let rest = text.get(at..).unwrap_or_default();
            if let Some(length) = slot_length(term, rest) {
                slot_end = at + length;
                visit(SLOT);
                continue;
            }
            word_end = at + word_length(rest);
        }

        // A capital sigma has two lower cases.
        visit(if c == 'ς' { 'σ' } else { case::lower(plain(c)) }.into());
        if at + c.len_utf8() == word_end {
            visit(' '.into());
        }
    }
}
