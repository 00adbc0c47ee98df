//! The label of a word.

use super::chooser::Chooser;
use super::record::is_worded;
use super::scale::{is_synonym, synonym_cosine};
use super::{LabelStore, Labeller, Wording, is_same_label, is_thing_name};
use crate::kernel::{add_scaled, dot, exp, normalise, scale, sqrt};
use crate::network::input::centred_direction;
use crate::network::take;
use crate::text::Spelling;
use crate::{Error, Guess};

/// The guesses that say what a word is.
const SENSE_GUESSES: usize = 10;

/// The weight of a word's guesses, against one for its evidence.
const GUESSES_WEIGHT: f32 = 0.8;

/// The weight of its sense in the space, against one for both of those.
const KNOWN_WEIGHT: f32 = 1.2;

/// The most that it may resemble a word of its sentences, other than a first guess that is likely.
const MOST_ECHO: f32 = 0.3;

/// Sentences whose guesses have less probability than this say little, and earn less.
const AMPLE_MASS: f32 = 0.45;

/// The dimensions that the calibration was chosen for.
const AMPLE_VALUES: usize = 128;

/// A word that is this like an example is that word, or was taught to mean it.
const SAME_WORD: f32 = 0.9;

/// How far the score of "none" is put above that of a near miss.
const NEAR_MISS: f32 = 0.1;

/// What a word means, as far as picking its label goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Sense<'s> {
    /// That of a known word at this row.
    Row(u32),
    /// This vector: for a word that was taught or corrected, or has no guesses.
    Vector(&'s [f32]),
    /// What its sentences say. This is broader than its vector, and so the better guide to its kind.
    Guessed {
        /// The sum of their evidence.
        evidence: &'s [f32],
        /// Its guesses, of which the first ten count.
        guesses: &'s [Guess],
        /// Its row, if the space knows it too.
        row: Option<u32>,
    },
}

/// Turns scores into odds.
struct Calibration {
    sharpness: f32,
    /// The score of the answer that no label fits.
    none: f32,
}

impl Labeller<'_> {
    /// Writes the `record` of a word, for [`Task::Pick`](super::Task::Pick). `wording` is that of its sentences, if any.
    pub fn describe_word(
        &self,
        sense: Sense<'_>,
        wording: &Wording,
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let values = take(&mut scratch, self.space.dimensions())?;
        let direction = take(&mut scratch, self.space.dimensions())?;
        match sense {
            Sense::Row(row) => centred_direction(self.space, row, values),
            Sense::Vector(given) | Sense::Guessed { evidence: given, .. } => {
                if given.len() != values.len() {
                    return Err(Error::Dimensions);
                }
                values.copy_from_slice(given);
            }
        }

        if let Sense::Vector(_) = sense {
            add_scaled(values, -1.0, self.space.mean());
        }
        let mut sureness = 1.0;
        if let Sense::Guessed { guesses, row, .. } = sense {
            let guesses = &guesses[..guesses.len().min(SENSE_GUESSES)];
            let mass = guesses.iter().fold(f32::EPSILON, |mass, guess| mass + guess.probability);
            if row.is_none() {
                sureness = (mass / AMPLE_MASS).min(1.0);
            }
            normalise(values);
            for guess in guesses {
                centred_direction(self.space, guess.row, direction);
                add_scaled(values, GUESSES_WEIGHT * guess.probability / mass, direction);
            }
            normalise(values);

            // Evidence is made of the sentences' words, but the word is seldom one of them.
            let first =
                guesses.first().filter(|guess| guess.probability > 0.5).map(|guess| guess.row);
            for own in wording.rows().filter(|&own| Some(own) != first) {
                centred_direction(self.space, own, direction);
                add_scaled(values, (MOST_ECHO - dot(values, direction)).min(0.0), direction);
            }
            if let Some(row) = row {
                centred_direction(self.space, row, direction);
                add_scaled(values, KNOWN_WEIGHT, direction);
            }
        }
        self.layout().write(values, sureness, wording, record)
    }

    /// Fills in the probability of each label of `store` for the word that has this `record`. What
    /// they leave of one is the chance that none fits. Returns the likeliest, if it reaches `threshold`.
    pub fn pick(
        &self,
        record: &[u8],
        store: &dyn LabelStore,
        threshold: f32,
        scratch: &mut [f32],
        probabilities: &mut [f32],
    ) -> Result<Option<u16>, Error> {
        let synonym_cosine = synonym_cosine(self.space, scratch)?;
        let mut chooser = Chooser::new(self.layout(), record, scratch)?;
        let scores = probabilities;
        chooser.score(store, 0.0, scores)?;
        let best = (0..scores.len()).reduce(|a, b| if scores[b] > scores[a] { b } else { a });
        let best = best.ok_or(Error::NoLabels)?;

        let is_heard = is_worded(record);
        let Calibration { sharpness, mut none } = self.calibration(is_heard);
        if !is_heard && is_near_miss(&mut chooser, store, best as u16, synonym_cosine) {
            none = none.max(scores[best] + NEAR_MISS);
        }
        let largest = scores[best].max(none);
        let mut total = exp(sharpness * (none - largest));
        for score in &mut *scores {
            *score = exp(sharpness * (*score - largest));
            total += *score;
        }
        scale(scores, total.recip());
        Ok((scores[best] >= threshold).then_some(best as u16))
    }

    /// A word that was not heard in a sentence is a known one, which leaves less in doubt.
    fn calibration(&self, is_heard: bool) -> Calibration {
        // With fewer dimensions, records are more often alike by chance.
        let root = |values: usize| sqrt(sqrt(values as f32));
        let trust = root(self.space.dimensions().min(AMPLE_VALUES)) / root(AMPLE_VALUES);
        match is_heard {
            true => Calibration { sharpness: 16.0 * trust, none: 0.145 },
            false => Calibration { sharpness: 22.0, none: 0.23 },
        }
    }
}

/// Whether a label is one thing, and the word is only of its kind, as an air conditioner is of a
/// heater's. It is one thing if it is named `slot:value`, or after one of its examples.
fn is_near_miss(
    chooser: &mut Chooser<'_>,
    store: &dyn LabelStore,
    label: u16,
    synonym_cosine: f32,
) -> bool {
    let name = &mut Spelling::new();
    store.name(label, &mut |own| _ = name.push_str(own));
    let mut is_thing = is_thing_name(name);
    let mut own = 0.0f32;
    let mut other = 0.0f32;
    store.examples(true, &mut |example| {
        is_thing |= example.label == label && is_same_label(name, example.text);
        let nearest = if example.label == label { &mut own } else { &mut other };
        *nearest = nearest.max(chooser.likeness(example.record).unwrap_or(0.0));
    });
    is_thing && own < SAME_WORD && !is_synonym(own / synonym_cosine, other / synonym_cosine)
}
