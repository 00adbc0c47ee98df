//! The `wug` method's two halves: sentences add evidence, and evidence becomes a vector.

use crate::encoder::{Encoder, Readout, layout};
use crate::learn::recipe::{Code, Recipe, Routines};
use crate::learn::setting::{Setting, Settings};
use crate::{Error, Learner, Method, Sentence, Space, Workspace};

/// Behind a constant that is false, the method's code is left out of the program.
const ENCODER: bool = cfg!(feature = "encoder");

pub(super) const RECIPE: Recipe = Recipe {
    needs_slot: true,
    adds_up: true,
    fitted_sections: Some(*b"WG"),
    settings: Settings::of(&[Setting::Spelling, Setting::Arithmetic]),
    ..Recipe::of(if ENCODER {
        Code::Core(Routines { check, scratch_len, learn })
    } else {
        Code::NotBuilt
    })
};

pub(super) fn is_fitted(space: &Space<'_>) -> bool {
    space.section(layout::READOUT).is_some()
}

fn check(learner: &Learner<'_>) -> Result<(), Error> {
    learner.encoder().map(drop)
}

fn scratch_len(learner: &Learner<'_>) -> usize {
    let encoding = learner.encoder().map_or(0, |encoder| encoder.scratch_len());
    encoding.max(Readout::scratch_len(learner.space.dimensions()))
}

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    evidence: &mut [f32],
) -> Result<(), Error> {
    let encoder = learner.encoder()?;
    for sentence in sentences {
        encoder.add_sentence(sentence.tokens, workspace.scratch, evidence)?;
    }
    Ok(())
}

impl<'a> Learner<'a> {
    fn encodes(&self) -> bool {
        ENCODER && self.options.method == Method::Wug
    }

    fn encoder(&self) -> Result<Encoder<'a>, Error> {
        Encoder::of(self.space, self.options.arithmetic)
    }

    /// Turns what [`Learner::learn`] gave for `word` into its vector, and returns its confidence.
    ///
    /// For [`Method::Wug`], `learned` may be the sum of several calls' results, over `sentences`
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
