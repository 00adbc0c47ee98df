//! What matching needs.

use super::describe::describe;
use super::features::Weights;
use super::focus::COMPARED;
use super::phrase::{Phrase, Word};
use super::tally::EXAMPLE_WORDS;
use super::weights::FITTED;
use crate::{Error, LabelStore, Labeller, Lexicon, Token};

impl Weights {
    /// Those that wug comes with.
    pub const FITTED: &Self = &FITTED;
}

/// Matches requests with the labels of a store.
#[derive(Clone, Copy)]
pub struct Matcher<'m> {
    /// For [`Task::Match`](crate::Task::Match).
    pub labeller: Labeller<'m>,
    /// The learned and taught words.
    pub lexicon: &'m dyn Lexicon,
    /// The labels, their examples and the things.
    pub store: &'m dyn LabelStore,
    /// Usually [`Weights::FITTED`].
    pub weights: &'m Weights,
    /// The probability that a label needs.
    pub threshold: f32,
}

impl Labeller<'_> {
    /// The floats of scratch that matching or describing a request of so many `words` needs.
    pub fn request_scratch_len(&self, words: usize) -> usize {
        let comparing = (COMPARED + 1) * self.space().dimensions() + EXAMPLE_WORDS * Word::FLOATS;
        words * Word::FLOATS + comparing.max(self.layout().words() + self.scratch_len())
    }

    /// Writes the `record` of an example for [`Task::Match`](crate::Task::Match). `text` is
    /// [`unmarked`](crate::unmarked), and `tokens` are its [`MeantTokens`](crate::MeantTokens) under `lexicon`.
    pub fn describe_request(
        &self,
        lexicon: &dyn Lexicon,
        text: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let phrase = &Phrase::read(self.space(), text, tokens, &mut scratch)?;
        describe(self, lexicon, phrase, 0..phrase.len(), &|_| 1.0, scratch, record)
    }
}
