//! The vector and the guesses of a word that was read, from what its whole lexicon says of it.

use wug_core::WordState;
use wug_core::kernel::{add_scaled, normalise, scale};

use super::conclusion::Conclusion;
use super::{GUESSES, Guess, Handling, Learner, Summed};
use crate::lexicon::{Induced, Origin};
use crate::{Entry, Result};

/// `bag` adds little to an induced vector, which holds much the same sum.
const BAG_SHARE: f32 = 0.25;

/// The length of the evidence that an induced vector's guesses are drawn from.
const GUESSING_LENGTH: f32 = 40.0;

/// The rows whose lengths stand for the space's.
const TYPICAL_ROWS: usize = 64;

impl Learner {
    /// Whether this learner's masked model, which it does have, added to the evidence of `entry`.
    pub(crate) fn has_masked_model_of(&self, entry: &Entry) -> bool {
        self.masked_model.is_some() && self.masked_model == entry.origin.masked_model
    }

    /// [`Learner::make_entry`], except that a word that was read waits for the rest of its lexicon.
    pub(crate) fn make_entry_or_defer(&self, origin: Origin) -> Result<Entry> {
        match origin.from_text {
            Some(_) if origin.sentences.texts().next().is_some() => Ok(self.pending(origin)),
            _ => Ok(self.make_entry(origin, 0)?.entry),
        }
    }

    /// An entry of a word that was read. It has no vector until the lexicon's are induced.
    pub(crate) fn pending(&self, mut origin: Origin) -> Entry {
        origin.order_forms();
        origin.model = self.model;
        origin.total = None;
        let from_text = origin.from_text.get_or_insert_default();
        from_text.induced = None;
        from_text.pending = true;
        let kept = || origin.sentences.held().iter().take(origin.sentences.most_texts());
        from_text.documents.retain(|(hash, _)| kept().any(|held| held.hash == *hash));

        let word = origin.forms.remove(0);
        let vector = vec![0.0; self.space.view().dimensions()];
        let entry = Entry::new(word, self.options.method, origin.count(), vector);
        Entry { origin, ..entry }
    }

    /// The weight of this learner's own vector beside an induced one, which gains more from each
    /// further sentence.
    pub(crate) fn share_beside_induced(&self, sentences: u64) -> f32 {
        let share = if let Handling::Network = self.handling { 1.0 } else { BAG_SHARE };
        share * (0.4 + 0.9 / (sentences.max(1) as f32).sqrt())
    }

    /// Mixes `induced` into the `vector` that so many sentences gave.
    pub(super) fn add_induced(&self, induced: &Induced, sentences: u64, vector: &mut [f32]) {
        normalise(vector);
        scale(vector, self.share_beside_induced(sentences));
        add_scaled(vector, 1.0, &induced.meaning());
        self.give_typical_length(vector);
    }

    /// Makes `entry` what was induced of it, and nothing more.
    pub(crate) fn make_induced(&self, entry: &mut Entry, shift: Option<&[f32]>) {
        let Some(induced) = entry.origin.induced() else { return };
        entry.vector.copy_from_slice(&induced.meaning());
        if let Some(shift) = shift {
            add_scaled(&mut entry.vector, 1.0, shift);
        }
        self.give_typical_length(&mut entry.vector);
        entry.confidence = matches!(self.handling, Handling::Network).then_some(induced.confidence);
        entry.origin.total = None;
        entry.origin.sentences.trim();
    }

    fn give_typical_length(&self, vector: &mut [f32]) {
        let norms = self.space.view().inverse_norms();
        let sample = norms.iter().step_by(norms.len().div_ceil(TYPICAL_ROWS));
        let mean = sample.clone().sum::<f32>() / sample.len() as f32;
        normalise(vector);
        scale(vector, if mean > 0.0 { mean.recip() } else { 1.0 });
    }

    /// The guesses of a word that has an induced vector and no evidence.
    pub(crate) fn induced_guesses(&self, entry: &Entry) -> Result<Vec<Guess>> {
        let Some(induced) = entry.origin.induced() else { return Ok(Vec::new()) };
        Ok(self.conclude_induced(&entry.word, induced)?.guesses)
    }

    /// The guesses that an induced vector points at, and how well they agree.
    pub(crate) fn conclude_induced(&self, word: &str, induced: &Induced) -> Result<Conclusion> {
        let mut evidence = induced.meaning();
        normalise(&mut evidence);
        scale(&mut evidence, GUESSING_LENGTH);
        let state = WordState::resume(self.model, 1, evidence);
        self.conclude(&Summed::new(word, state, false), GUESSES)
    }
}
