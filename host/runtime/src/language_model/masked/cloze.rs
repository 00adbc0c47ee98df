//! A sentence as a masked model reads it.

use super::tokeniser::{Marks, Tokeniser};
use super::transformer::Masked;
use crate::Result;
use crate::language_model::{Slot, window_around};

/// The pieces of a sentence as it was written, with a mask for every slot.
pub(super) struct Cloze {
    pieces: Vec<u32>,
    first_slot: usize,
    marks: Marks,
    /// The most pieces that the model reads between its marks.
    room: usize,
}

impl Cloze {
    pub fn new(tokeniser: &Tokeniser, slot: &Slot<'_>, room: usize) -> Result<Self> {
        let text = &slot.passage.text;
        let marks = tokeniser.marks;
        let mut pieces = Vec::new();
        let mut first = None;
        let mut done = 0;
        for token in slot.passage.tokens.iter().filter(|token| token.is_slot()) {
            // A mask stands for its word's space too.
            pieces.extend(tokeniser.split(text[done..token.span().start].trim_end())?);
            first.get_or_insert(pieces.len());
            pieces.push(marks.mask);
            done = token.span().end;
        }
        // Without a full stop, a slot near the end would be taken for the missing one.
        let is_open = text.trim_end().ends_with(|last: char| last.is_alphanumeric() || last == '_');
        let rest = [text[done..].trim_end(), if is_open { "." } else { "" }].concat();
        pieces.extend(tokeniser.split(&rest)?);
        Ok(Self { pieces, first_slot: first.unwrap_or(0), marks, room })
    }

    /// The sentence with one or two masks in its first slot.
    pub fn with_masks(&self, masks: usize) -> Masked {
        let Self { pieces, first_slot, marks, room } = self;
        let window = window_around(*first_slot, pieces.len(), room + 1 - masks);
        let before = &pieces[window.start..*first_slot];
        let after = &pieces[first_slot + 1..window.end];
        Masked {
            pieces: [&[marks.start], before, &vec![marks.mask; masks], after, &[marks.end]]
                .concat(),
            wanted: 1 + before.len()..1 + before.len() + masks,
        }
    }
}
