//! The methods that average what a language model makes of each sentence.

use std::sync::Arc;

use wug_core::kernel::add_scaled;

use super::Learner;
use crate::language_model::Guesser;
use crate::passage::Passage;
use crate::{MaskedModel, Result, progress};

impl Learner {
    /// Gives `mlm-substitutes` its model, or has its guesses lead those of `wug`. Other methods ignore it.
    #[must_use]
    pub fn with_masked_model(mut self, model: &MaskedModel) -> Self {
        if self.handling.takes_masked_model() {
            self.masked_model = Some(model.identity());
            self.guesser = Some(Arc::new(Guesser::masked(&self.space, model, self.options.method)));
        }
        self
    }

    /// Has `substitutes` and `substitutes-isf` follow Liu et al.'s code and not their paper: no stop
    /// word is a substitute, and each weighs (cosine + 1) / 2. Other methods ignore it.
    pub fn with_liu_code(mut self) -> Result<Self> {
        if let Some(guesser) = &self.guesser
            && let Some(theirs) = guesser.as_in_liu_code()?
        {
            self.guesser = Some(Arc::new(theirs));
        }
        Ok(self)
    }

    /// Whether each sentence goes through a masked language model.
    pub fn uses_masked_model(&self) -> bool {
        self.masked_model.is_some()
    }

    /// Does the language model's part of [`Learner::prepare`] for many words at once, so that its
    /// batches are full when each word has few sentences.
    pub fn guess_together<'a>(
        &self,
        words: impl Iterator<Item = (&'a str, &'a mut [Passage])>,
    ) -> Result<()> {
        let Some(guesser) = &self.guesser else { return Ok(()) };
        let passages = words.flat_map(|(word, all)| all.iter_mut().map(move |one| (word, one)));
        guesser.guess(passages, &self.hidden, Some(&progress::bar("guessing", 0)))
    }

    /// The mean of the guesses of prepared passages.
    pub fn mean_guess(&self, passages: &[Passage], center: bool) -> Result<Vec<f32>> {
        let slotted =
            passages.iter().filter_map(|passage| Some((passage, passage.guess.as_ref()?)));
        let count = slotted.clone().count();
        let view = self.space.view();
        if count == 0 {
            return Err(wug_core::Error::NoSlot.into());
        }
        let mut vector = vec![0.0; view.dimensions()];
        let mut informed = false;
        for (passage, guess) in slotted {
            add_scaled(&mut vector, 1.0 / count as f32, &guess.vector);
            informed = informed || passage.tokens.iter().any(wug_core::Token::is_known);
        }
        if !informed || vector.iter().all(|&value| value == 0.0) {
            return Err(wug_core::Error::NoContext.into());
        }
        if !vector.iter().all(|value| value.is_finite()) {
            return Err(wug_core::Error::Diverged.into());
        }
        if center {
            add_scaled(&mut vector, -1.0, view.mean());
        }
        Ok(vector)
    }

    /// Replaces the vector and the weights that `isf` gave with the method's own, of which those
    /// are this `share`.
    pub(super) fn mix_in_guesses(
        &self,
        passages: &mut [Passage],
        share: f32,
        isf: &mut [f32],
    ) -> Result<()> {
        isf.iter_mut().for_each(|value| *value *= share);
        add_scaled(isf, 1.0 - share, &self.mean_guess(passages, self.options.center)?);
        for token in passages.iter_mut().flat_map(|passage| &mut passage.tokens) {
            token.set_weight(share * token.weight());
        }
        Ok(())
    }
}
