//! The `wug` method's two halves: sentences add evidence, and evidence becomes a vector.

use super::{Learner, Sentence};
use crate::Error;
use crate::encoder::{Encoder, Readout};

impl Learner<'_> {
    pub(super) fn add_evidence(
        &self,
        sentences: &mut [Sentence<'_>],
        scratch: &mut [f32],
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        let encoder = self.encoder()?;
        sentences
            .iter_mut()
            .try_for_each(|sentence| encoder.add_sentence(sentence.tokens, scratch, evidence))
    }

    /// Turns what [`Learner::learn`] gave for `word` into its vector, and returns its confidence.
    ///
    /// For [`Method::Wug`](crate::Method::Wug), `learned` may be the sum of several calls' results, over `sentences`
    /// sentences in all. Spelling is added if the options ask, and the confidence is the chance
    /// that the true vector is among the hundred nearest. Other methods' vectors are only copied.
    pub fn conclude(
        &self,
        word: &str,
        learned: &[f32],
        sentences: u64,
        scratch: &mut [f32],
        vector: &mut [f32],
    ) -> Result<Option<f32>, Error> {
        self.conclude_among(
            word,
            &mut (0..self.space.words() as u32),
            learned,
            sentences,
            scratch,
            vector,
        )
    }

    /// [`Learner::conclude`], looking for lookalikes among `rows` alone.
    #[doc(hidden)]
    pub fn conclude_among(
        &self,
        word: &str,
        rows: &mut dyn Iterator<Item = u32>,
        learned: &[f32],
        sentences: u64,
        scratch: &mut [f32],
        vector: &mut [f32],
    ) -> Result<Option<f32>, Error> {
        if learned.len() != self.space.dimensions() || vector.len() != learned.len() {
            return Err(Error::Dimensions);
        }
        vector.copy_from_slice(learned);
        if !self.encodes() {
            return Ok(None);
        }
        let (Encoder { readout, prior, lean, .. }, spelling) =
            (self.encoder()?, self.options.spelling);
        readout.combine(prior, sentences, vector);
        if spelling {
            readout.add_spelling(self.space, word, rows, scratch, vector)?;
        }
        let features = Readout::confidence_features(self.space, learned, sentences, vector);
        readout.finish(self.space, lean, sentences, vector);
        Ok(Some(readout.confidence(&features, spelling)))
    }
}
