//! From summed evidence to a vector and a confidence.

use bytemuck::{Pod, Zeroable};

use super::input::centred_direction;
use super::{LOOKALIKE_FEATURES, Spelled};
use crate::kernel::{add_scaled, dot, exp, normalise, scale, sigmoid, sqrt};
use crate::space::format::Tag;
use crate::{Error, Method, Space};

/// One [`Readout`], then `f32`s: the evidence that any sentence gives and, unless it is
/// [`FULL_LEAN`], the lean towards the mean.
pub const READOUT: Tag = *b"WGRO";

/// Weighted means of the lookalikes that are taken: they come to stand for stem and for ending.
pub const SPELLING_HEADS: usize = 3;

/// How many numbers the confidence is computed from.
pub const CONFIDENCE_FEATURES: usize = 5;

/// How much of the mean's direction a vector from one sentence gets, in a space whose words all
/// share it. Evidence points away from the mean, so its cosines with words would otherwise be near
/// zero. More would cost rank, until more sentences make the word sure.
pub const FULL_LEAN: f32 = 0.2;

/// The sentences at which a vector has as much of the mean as an ordinary word.
const LEAN_SENTENCES: u64 = 25;

/// What is fitted on held-out words once the network is trained.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Readout {
    /// A lookalike's score under each head, from its features.
    pub scores: [[f32; LOOKALIKE_FEATURES]; SPELLING_HEADS],
    /// The evidence that each head adds when it is sure.
    pub gains: [f32; SPELLING_HEADS],
    /// The sum over `n` sentences is divided by `n` to this power, since they repeat each other.
    pub overlap: f32,
    /// The length of a typical word's vector.
    pub length: f32,
    /// The log-odds of a good vector from its features: without spelling, and with it.
    pub confidence: [[f32; CONFIDENCE_FEATURES]; 2],
}

impl Readout {
    /// A space's readout, the evidence that any sentence gives, and the lean towards the mean.
    pub fn of<'a>(space: &Space<'a>) -> Result<(&'a Self, &'a [f32], f32), Error> {
        let section = space.section(READOUT).ok_or(Error::NotFitted(Method::Wug))?;
        let parts = section.split_at_checked(size_of::<Self>()).and_then(|(readout, floats)| {
            let floats: &[f32] = bytemuck::try_cast_slice(floats).ok()?;
            let (prior, rest) = floats.split_at_checked(space.dimensions())?;
            let mean_share = rest.first().copied().unwrap_or(FULL_LEAN);
            Some((bytemuck::try_from_bytes(readout).ok()?, prior, mean_share))
        });
        parts.ok_or(Error::Damaged(READOUT))
    }

    /// The floats of scratch that [`Readout::add_spelling`] needs.
    pub fn scratch_len(dimensions: usize) -> usize {
        (SPELLING_HEADS + 1) * dimensions
    }

    /// What the summed evidence of so many sentences is multiplied by.
    pub fn discount(&self, sentences: u64) -> f32 {
        exp(-self.overlap * libm::logf(sentences.max(1) as f32))
    }

    /// How many sentences' evidence that of so many comes to, once it is discounted.
    pub fn effective_sentences(&self, sentences: u64) -> f32 {
        sentences as f32 * self.discount(sentences)
    }

    /// Discounts summed evidence. Every sentence's holds the `prior`, which must count only once.
    pub fn combine(&self, prior: &[f32], sentences: u64, evidence: &mut [f32]) {
        scale(evidence, self.discount(sentences));
        add_scaled(evidence, 1.0 - self.effective_sentences(sentences), prior);
    }

    /// A lookalike's weight under each head, against a weight of one for trusting none.
    pub fn weights(&self, features: &[f32; LOOKALIKE_FEATURES]) -> [f32; SPELLING_HEADS] {
        self.scores.map(|scores| exp(dot(&scores, features)))
    }

    /// Adds to `evidence` that of the lookalikes among `rows`, or else among all.
    // Not inlined, so that the word's spelling has left a chip's stack before the guessing.
    #[inline(never)]
    pub fn add_spelling(
        &self,
        space: &Space<'_>,
        word: &str,
        mut rows: Option<&mut dyn Iterator<Item = u32>>,
        scratch: &mut [f32],
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        let dimensions = evidence.len();
        let scratch = scratch.get_mut(..Self::scratch_len(dimensions)).ok_or(Error::Scratch)?;
        scratch.fill(0.0);
        let (direction, sums) = scratch.split_at_mut(dimensions);
        let spelled = Spelled::new(word);
        let length = sqrt(dot(evidence, evidence));
        let mut totals = [1.0; SPELLING_HEADS];
        let mut from = 0;
        while let Some(row) =
            rows.as_mut().map_or_else(|| spelled.next_candidate(space, from), Iterator::next)
        {
            from = row + 1;
            let Some(lookalike) = spelled.compare(space, row) else { continue };
            centred_direction(space, row, direction);
            let weights = self.weights(&lookalike.features(space, direction, evidence, length));
            for ((sum, total), weight) in
                sums.chunks_exact_mut(dimensions).zip(&mut totals).zip(weights)
            {
                add_scaled(sum, weight, direction);
                *total += weight;
            }
        }
        for ((sum, total), gain) in sums.chunks_exact(dimensions).zip(totals).zip(self.gains) {
            add_scaled(evidence, gain / total, sum);
        }
        Ok(())
    }

    /// Describes how sure the context alone is, and the evidence in the end.
    pub fn confidence_features(
        space: &Space<'_>,
        context: &[f32],
        sentences: u64,
        evidence: &[f32],
    ) -> [f32; CONFIDENCE_FEATURES] {
        let log_length = |vector| 0.5 * libm::logf(dot(vector, vector).max(1e-12));
        // The mean vector leans towards rare words, of which there are many to confuse.
        let rarity = crate::cosine(evidence, space.mean());
        [
            1.0,
            log_length(context),
            libm::logf(sentences.clamp(1, 64) as f32),
            log_length(evidence),
            rarity,
        ]
    }

    /// Turns evidence into a vector that lies among the space's own.
    pub fn finish(&self, space: &Space<'_>, mean_share: f32, sentences: u64, evidence: &mut [f32]) {
        let mean_share = mean_share * sqrt(sentences.clamp(1, LEAN_SENTENCES) as u32 as f32);
        let mean_length = sqrt(dot(space.mean(), space.mean()));
        normalise(evidence);
        if mean_length > 0.0 {
            add_scaled(evidence, mean_share / mean_length, space.mean());
        }
        normalise(evidence);
        scale(evidence, self.length);
    }

    /// The chance that the vector which these features describe is good.
    pub(crate) fn confidence(&self, features: &[f32; CONFIDENCE_FEATURES], spelling: bool) -> f32 {
        sigmoid(dot(&self.confidence[usize::from(spelling)], features))
    }
}
