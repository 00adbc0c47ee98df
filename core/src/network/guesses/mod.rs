//! From evidence to the known words that a new one may mean, and from those to its vector and
//! its confidence.

mod own_words;
mod scan;
mod vector;

use bytemuck::{Pod, Zeroable};

pub use self::own_words::OwnWords;
pub use self::scan::Restraints;
use super::input::centred_direction;
use crate::kernel::{add_scaled, dot, scale, sigmoid, sqrt};
use crate::space::bag_weight;
use crate::space::format::Tag;
use crate::{Arithmetic, Error, Neighbour, Space};

/// One [`Tuning`], then a byte for each word: its log prior, in steps of [`LOG_PRIOR_STEP`].
pub const GUESSING: Tag = *b"WGGS";

/// An `f32`: the weight in a vector of its sentences' topic. Most spaces have none.
pub const TOPIC: Tag = *b"WGTP";

/// The prior of a word that is never a guess, such as a function word.
pub const NEVER: u8 = 0;

/// The prior of a word that is a guess only if a sentence holds it, as a definition may. It keeps
/// the rare words from being scanned.
pub const NAMED_ONLY: u8 = 1;

/// What a step of a stored prior is worth.
pub const LOG_PRIOR_STEP: f32 = 1.0 / 16.0;

/// The likeliest words, which the vector and the confidence are made from.
pub const GUESSES: usize = 20;

/// A word counts as half an uncommon one if it is this many times rarer than one that `bag` halves.
const UNCOMMON: f32 = 10.0;

/// How many numbers the confidence is computed from.
pub const AGREEMENT_FEATURES: usize = 6;

/// A known word that a new one may mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Guess {
    /// The word's row.
    pub row: u32,
    /// Its share of all the words that could fill the slot, from 0 to 1.
    pub probability: f32,
}

impl Guess {
    /// A row and its probability.
    pub const fn new(row: u32, probability: f32) -> Self {
        Self { row, probability }
    }
}

/// The settings of a space whose vectors and confidences come from guesses.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tuning {
    /// What a word's logit loses for standing in the sentence.
    pub echo_penalty: f32,
    /// The weight of one sentence's evidence in the vector, against the guesses' mean.
    pub evidence_weight: f32,
    /// The log-odds of a good first guess from its features: without spelling, and with it.
    pub confidence: [[f32; AGREEMENT_FEATURES]; 2],
}

impl Tuning {
    /// For a network that was fitted without guesses.
    const UNFITTED: Self = Self {
        echo_penalty: 8.0,
        evidence_weight: 0.0,
        confidence: [[0.0; AGREEMENT_FEATURES]; 2],
    };
}

/// A word's guesses, and what its confidence is computed from.
pub struct Judged<'n> {
    /// Likeliest first, each with its probability.
    pub guesses: &'n [Neighbour],
    /// How well they agree.
    pub features: [f32; AGREEMENT_FEATURES],
}

#[derive(Clone, Copy)]
struct Agreement {
    /// The guesses' summed probability.
    mass: f32,
    /// The length of the mean of their directions, and its product with the first one's.
    tightness: f32,
    with_first: f32,
}

/// Guesses in one space.
pub struct Guesser<'a> {
    space: &'a Space<'a>,
    arithmetic: Arithmetic,
    tuning: &'a Tuning,
    priors: Option<&'a [u8]>,
}

impl<'a> Guesser<'a> {
    /// The space's own guesser.
    pub fn of(space: &'a Space<'a>, arithmetic: Arithmetic) -> Result<Self, Error> {
        let Some(section) = space.section(GUESSING) else {
            return Ok(Self { space, arithmetic, tuning: &Tuning::UNFITTED, priors: None });
        };
        let parts = section.split_at_checked(size_of::<Tuning>());
        let (tuning, priors) = parts.ok_or(Error::Damaged(GUESSING))?;
        let tuning = bytemuck::try_from_bytes(tuning).map_err(|_| Error::Damaged(GUESSING))?;
        Ok(Self { space, arithmetic, tuning, priors: Some(priors) })
    }

    /// Whether the space's vectors and confidences come from guesses.
    pub fn is_fitted(&self) -> bool {
        self.priors.is_some()
    }

    /// Fills `found` with the guesses for `evidence`, which is worth `restraints.effective` sentences,
    /// and describes how well they agree. `evidence` keeps only its direction.
    pub fn judge<'n>(
        &self,
        evidence: &mut [f32],
        restraints: &Restraints<'_>,
        scratch: &mut [f32],
        found: &'n mut [Neighbour],
    ) -> Result<Judged<'n>, Error> {
        scale(evidence, restraints.effective.recip());
        let restraints =
            &Restraints { effective: self.earned_sentences(restraints), ..*restraints };
        // Sentences that each say little still add up to a favourite, which this sees through.
        let mut typical = None;
        if restraints.effective > 1.0 {
            let one_sentence = Restraints { effective: 1.0, ..*restraints };
            let guesses = self.likeliest(evidence, &one_sentence, scratch, found)?;
            typical = Some(self.agreement(guesses, scratch)?);
            scale(evidence, restraints.effective);
        }

        let guesses = self.likeliest(evidence, restraints, scratch, found)?;
        let agreement = self.agreement(guesses, scratch)?;
        let typical = typical.unwrap_or(agreement);
        let features = [
            1.0,
            agreement.with_first,
            typical.tightness,
            typical.mass,
            typical.with_first,
            libm::logf(restraints.effective.clamp(1.0, 16.0)),
        ];
        Ok(Judged { guesses, features })
    }

    /// Sentences are worth no more than the distinct uncommon words that they hold, since those
    /// made of common words all give much the same evidence.
    fn earned_sentences(&self, Restraints { own_words, effective, .. }: &Restraints<'_>) -> f32 {
        let rows = own_words.rows();
        let mut earned = 0.0;
        for (index, &row) in rows.iter().enumerate() {
            if earned >= *effective {
                break;
            }
            if !rows[..index].contains(&row) {
                earned += bag_weight(UNCOMMON * self.space.frequency(row));
            }
        }
        // Without the sentences' words there is nothing to judge them by.
        if rows.is_empty() || earned >= *effective { *effective } else { earned.max(1.0) }
    }

    fn agreement(&self, guesses: &[Neighbour], scratch: &mut [f32]) -> Result<Agreement, Error> {
        let dimensions = self.space.dimensions();
        let scratch = scratch.get_mut(..2 * dimensions).ok_or(Error::Scratch)?;
        scratch.fill(0.0);
        let (mean, direction) = scratch.split_at_mut(dimensions);
        let mut mass = f32::EPSILON;
        // Backwards, so that `direction` ends as the first guess's.
        for guess in guesses.iter().rev() {
            centred_direction(self.space, guess.row, direction);
            add_scaled(mean, guess.similarity, direction);
            mass += guess.similarity;
        }
        let tightness = sqrt(dot(mean, mean)) / mass;
        Ok(Agreement { mass, tightness, with_first: dot(mean, direction) / mass })
    }

    /// The chance that the first guess is the word meant, or a synonym.
    pub(crate) fn confidence(&self, features: &[f32; AGREEMENT_FEATURES], spelling: bool) -> f32 {
        sigmoid(dot(&self.tuning.confidence[usize::from(spelling)], features))
    }
}
