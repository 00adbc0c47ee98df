//! Joins what the study of a whole lexicon says of a word with what the network says.

use wug_core::WordState;
use wug_core::kernel::{add_scaled, normalise, scale};

use super::{GUESSES, Grounds, Guess, Handling, Learner};
use crate::lexicon::{FromText, Origin, Studied};
use crate::{Entry, Result};

/// `bag` adds little to a study, which holds much the same sum.
const BAG_SHARE: f32 = 0.25;

/// The length of the evidence that a studied word's guesses are drawn from.
const GUESSING_LENGTH: f32 = 40.0;

/// The rows whose lengths stand for the space's.
const TYPICAL_ROWS: usize = 64;

impl Learner {
    /// Whether this learner's masked model, which it does have, added to the evidence of `entry`.
    pub(crate) fn has_masked_model_of(&self, entry: &Entry) -> bool {
        self.masked_model.is_some() && self.masked_model == entry.origin.masked_model
    }

    /// [`Learner::settle`], except that a word that was read waits for its lexicon to be studied.
    pub(crate) fn settle_or_defer(&self, origin: Origin) -> Result<Entry> {
        match origin.from_text {
            Some(_) if origin.sentences.texts().next().is_some() => Ok(self.pending(origin)),
            _ => Ok(self.settle(origin, 0)?.entry),
        }
    }

    /// An entry of a word that was read. It has no vector until the lexicon is studied.
    pub(crate) fn pending(&self, mut origin: Origin) -> Entry {
        origin.order_forms();
        origin.model = self.model;
        origin.total = None;
        let thorough = origin.from_text.as_ref().is_some_and(|from_text| from_text.thorough);
        origin.from_text = Some(FromText { thorough, studied: None, pending: true });

        let word = origin.forms.remove(0);
        let vector = vec![0.0; self.space.view().dimensions()];
        let entry = Entry::new(word, self.options.method, origin.count(), vector);
        Entry { origin, ..entry }
    }

    /// Mixes `studied` into the `vector` that so many sentences gave. The more there are, the more
    /// the study is to be trusted.
    pub(super) fn add_studied(&self, studied: &Studied, sentences: u64, vector: &mut [f32]) {
        let share = if let Handling::Network = self.handling { 1.0 } else { BAG_SHARE };
        normalise(vector);
        scale(vector, share * (0.4 + 0.9 / (sentences.max(1) as f32).sqrt()));
        add_scaled(vector, 1.0, &studied.meaning());
        self.give_typical_length(vector);
    }

    /// Makes `entry` what its study alone says.
    pub(crate) fn settle_by_study(&self, entry: &mut Entry) {
        let Some(studied) = entry.origin.studied() else { return };
        entry.vector = studied.meaning();
        self.give_typical_length(&mut entry.vector);
        entry.confidence = matches!(self.handling, Handling::Network).then_some(studied.confidence);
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

    /// The guesses of a word that the network has not read: those that its vector points at.
    pub(crate) fn guesses_by_study(&self, entry: &Entry) -> Result<Vec<Guess>> {
        let Some(mut evidence) = entry.origin.studied().map(Studied::meaning) else {
            return Ok(Vec::new());
        };
        normalise(&mut evidence);
        scale(&mut evidence, GUESSING_LENGTH);
        let state = WordState::resume(self.model, 1, evidence);
        let grounds = Grounds::new(&entry.word, state, false);
        Ok(self.conclude(&grounds, GUESSES)?.guesses)
    }
}
