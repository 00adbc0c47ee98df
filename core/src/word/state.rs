//! A word's evidence, summed under one model.

use super::ModelId;
use crate::kernel::add_scaled;
use crate::{Error, Token};

/// A word's evidence, summed over its sentences, and the model that made it.
///
/// `S` holds the sum: a `Vec<f32>` on a host, an array or a borrowed slice on a chip. A call that is
/// refused changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct WordState<S> {
    model: ModelId,
    sentences: u64,
    evidence: S,
}

impl<S: AsRef<[f32]>> WordState<S> {
    /// A state that was stored.
    pub const fn resume(model: ModelId, sentences: u64, evidence: S) -> Self {
        Self { model, sentences, evidence }
    }

    /// The model that made the evidence.
    pub const fn model(&self) -> ModelId {
        self.model
    }

    /// How many sentences counted.
    pub const fn sentences(&self) -> u64 {
        self.sentences
    }

    /// The sum of their evidence.
    pub fn evidence(&self) -> &[f32] {
        self.evidence.as_ref()
    }

    /// Gives back the storage, which holds the sum.
    pub fn into_evidence(self) -> S {
        self.evidence
    }
}

impl<S: AsRef<[f32]> + AsMut<[f32]>> WordState<S> {
    /// A word with no sentences yet. `storage` is as long as a vector.
    pub fn new(model: ModelId, mut storage: S) -> Self {
        storage.as_mut().fill(0.0);
        Self::resume(model, 0, storage)
    }

    /// Adds the `evidence` that `model` found in a sentence of these `tokens`.
    ///
    /// A sentence with no slot, or no known word, says nothing: it is not counted, and gives `false`.
    pub fn add(
        &mut self,
        model: ModelId,
        tokens: &[Token],
        evidence: &[f32],
    ) -> Result<bool, Error> {
        let counts = tokens.iter().any(Token::is_slot) && tokens.iter().any(Token::is_known);
        if counts {
            self.merge(&WordState::resume(model, 1, evidence))?;
        }
        Ok(counts)
    }

    /// Adds the state that other sentences gave the word under the same model.
    pub fn merge<T: AsRef<[f32]>>(&mut self, other: &WordState<T>) -> Result<(), Error> {
        if other.model != self.model {
            return Err(Error::OtherModel);
        }
        let sum = self.evidence.as_mut();
        let more = other.evidence();
        if sum.len() != more.len() {
            return Err(Error::Dimensions);
        }
        if !sum.iter().zip(more).all(|(sum, more)| (sum + more).is_finite()) {
            return Err(Error::Diverged);
        }

        add_scaled(sum, 1.0, more);
        self.sentences = self.sentences.saturating_add(other.sentences);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODEL: ModelId = ModelId::from_bits(7);
    const TELLING: &[Token] = &[Token::SLOT, Token::known(3)];

    #[test]
    fn sentences_and_states_add_up() {
        let mut state = WordState::new(MODEL, [9.0; 2]);
        assert_eq!(state.add(MODEL, TELLING, &[1.0, 2.0]), Ok(true));
        assert_eq!(state.merge(&WordState::resume(MODEL, 4, [0.5, 0.5])), Ok(()));
        assert_eq!(state, WordState::resume(MODEL, 5, [1.5, 2.5]));
    }

    #[test]
    fn a_sentence_without_a_slot_or_a_known_word_does_not_count() {
        let mut state = WordState::new(MODEL, [0.0]);
        for tokens in [&[][..], &[Token::SLOT, Token::UNKNOWN], &[Token::known(3)]] {
            assert_eq!(state.add(MODEL, tokens, &[1.0]), Ok(false));
        }
        assert_eq!(state, WordState::new(MODEL, [0.0]));
    }

    #[test]
    fn a_refusal_changes_nothing() {
        let before = WordState::resume(MODEL, 1, [1.0, f32::MAX]);
        let mut state = before.clone();
        assert_eq!(state.add(MODEL.mixed_with(0), TELLING, &[1.0; 2]), Err(Error::OtherModel));
        assert_eq!(state.add(MODEL, TELLING, &[1.0]), Err(Error::Dimensions));
        assert_eq!(state.add(MODEL, TELLING, &[1.0, f32::MAX]), Err(Error::Diverged));
        assert_eq!(state, before);
    }
}
