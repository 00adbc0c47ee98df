//! A sentence, as the learners see it.

use core::ops::Range;

use crate::Token;

/// One sentence's tokens, and its CI once that has been measured.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sentence<'t> {
    /// The words, in order. A learner writes each one's CWI and weight here.
    pub tokens: &'t mut [Token],
    /// The context informativeness. While it is `Some`, it and the CWIs are not measured again.
    pub ci: Option<f32>,
}

impl<'t> Sentence<'t> {
    /// A sentence that has not been measured.
    pub fn new(tokens: &'t mut [Token]) -> Self {
        Self { tokens, ci: None }
    }

    /// Whether the word being learned stands anywhere in it.
    pub fn has_slot(&self) -> bool {
        self.tokens.iter().any(Token::is_slot)
    }
}

/// The positions within `reach` of `slot`, in a sentence of `length` words.
pub fn slot_window(slot: usize, reach: usize, length: usize) -> Range<usize> {
    slot.saturating_sub(reach)..length.min(slot.saturating_add(reach).saturating_add(1))
}
