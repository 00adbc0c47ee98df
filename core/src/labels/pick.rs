//! The label of a word, and whether one word stands for another.

use super::record::{self, Head};
use super::scorer::Scorer;
use super::{LabelStore, Labeller, Wording, is_same_label, is_thing_name};
use crate::kernel::{add_scaled, dot, exp, normalise, scale};
use crate::network::input::centred_direction;
use crate::network::take;
use crate::text::{Spelling, words};
use crate::{Error, Guess};

/// The guesses that say what a word is.
const SENSE_GUESSES: usize = 10;

/// Their weight, against one for its evidence. Stored examples were made with it.
const GUESSES_WEIGHT: f32 = 0.8;

/// The most that a word may resemble one of its sentences' words, of which its evidence is made.
const MOST_OVERLAP: f32 = 0.3;

/// Sentences whose guesses have less probability than this say little, and earn less.
const AMPLE_MASS: f32 = 0.45;

/// A word that is this like an example is that word, or was taught to mean it.
const SAME_WORD: f32 = 0.9;

/// Pairs of common words that mean much the same.
const SYNONYMS: &str = "big large small little begin start quick fast road street \
    sick ill child kid shop store photo picture sea ocean";

/// What a space that has none of those is taken to give.
const USUAL_COSINE: f32 = 0.6;

/// How similar a word must be to a thing's wording to stand for it, where two synonyms have one.
const CLOSE: f32 = 1.15;

/// How similar it may be to any other thing's. A word that is like several is another of their kind:
/// "bathroom" is nearer to "bedroom" than most synonyms are, but it is near "kitchen" too.
const APART: f32 = 0.8;

/// Turns scores into probabilities, by a softmax over the labels and "none".
struct Calibration {
    sharpness: f32,
    none: f32,
}

/// For a word that is described by its sentences.
const HEARD: Calibration = Calibration { sharpness: 16.0, none: 0.145 };

/// For a word that has a vector of its own, which leaves less in doubt.
const KNOWN: Calibration = Calibration { sharpness: 22.0, none: 0.23 };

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
        let mut sureness = 1.0;
        match sense {
            Sense::Row(row) => centred_direction(self.space, row, values),
            Sense::Vector(vector) if vector.len() == values.len() => {
                values.copy_from_slice(vector);
                add_scaled(values, -1.0, self.space.mean());
            }
            Sense::Guessed { evidence, guesses, row } if evidence.len() == values.len() => {
                let guesses = &guesses[..guesses.len().min(SENSE_GUESSES)];
                let mass = guesses.iter().fold(f32::EPSILON, |sum, one| sum + one.probability);
                values.copy_from_slice(evidence);
                normalise(values);
                for guess in guesses {
                    centred_direction(self.space, guess.row, direction);
                    add_scaled(values, GUESSES_WEIGHT * guess.probability / mass, direction);
                }
                normalise(values);

                // The word is seldom one of its sentences', unless that is more likely than not.
                let likely = guesses.first().filter(|one| one.probability > 0.5).map(|one| one.row);
                for own in wording.rows().filter(|&own| Some(own) != likely) {
                    centred_direction(self.space, own, direction);
                    add_scaled(values, (MOST_OVERLAP - dot(values, direction)).min(0.0), direction);
                }
                if let Some(row) = row {
                    centred_direction(self.space, row, direction);
                    add_scaled(values, 1.0, direction);
                } else {
                    sureness = (mass / AMPLE_MASS).min(1.0);
                }
            }
            _ => return Err(Error::Dimensions),
        }
        record::write(values, sureness, wording, record)
    }

    /// Fills `scores` with the probability of each label of `store` for the word that has this `record`. What
    /// they leave of one is the chance that none fits. Returns the likeliest, if it reaches `threshold`.
    pub fn pick(
        &self,
        record: &[u8],
        store: &dyn LabelStore,
        threshold: f32,
        scratch: &mut [f32],
        scores: &mut [f32],
    ) -> Result<Option<u16>, Error> {
        let synonym_cosine = self.synonym_cosine(scratch)?;
        let mut scorer = Scorer::new(self.values(), record, scratch)?;
        store.examples(false, &mut |example| scorer.offer(example));
        scorer.score(0.0, scores);
        let best = (0..scores.len()).reduce(|a, b| if scores[b] > scores[a] { b } else { a });
        let best = best.ok_or(Error::NoLabels)?;

        let is_heard = Head::of(record).has_wording();
        let Calibration { sharpness, mut none } = if is_heard { HEARD } else { KNOWN };
        // Whatever makes a near miss like its label speaks for "none" too.
        if !is_heard && is_near_miss(&mut scorer, store, best as u16, synonym_cosine) {
            none += scores[best].max(0.0);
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

    /// The usual cosine of two synonyms, which makes the cosines of different spaces comparable.
    pub(super) fn synonym_cosine(&self, mut scratch: &mut [f32]) -> Result<f32, Error> {
        let first = take(&mut scratch, self.space.dimensions())?;
        let second = take(&mut scratch, self.space.dimensions())?;
        let mut rows = words(SYNONYMS).map(|word| self.space.find(word));
        let mut sum = USUAL_COSINE;
        let mut count = 1.0;
        while let (Some(one), Some(other)) = (rows.next(), rows.next()) {
            if let Some((one, other)) = one.zip(other) {
                centred_direction(self.space, one, first);
                centred_direction(self.space, other, second);
                sum += dot(first, second);
                count += 1.0;
            }
        }
        Ok((sum / count).max(0.5 * USUAL_COSINE))
    }
}

/// Whether a word is the thing that it is most similar to, given how similar it is to the next.
pub(super) fn is_synonym(nearest: f32, next: f32) -> bool {
    nearest >= CLOSE && next < APART
}

/// Whether a label is one thing, and the word is only of its kind, as an air conditioner is of a
/// heater's. It is one thing if it is named `slot:value`, or after one of its examples.
fn is_near_miss(scorer: &mut Scorer, store: &dyn LabelStore, label: u16, synonyms: f32) -> bool {
    let name = &mut Spelling::new();
    store.name(label, &mut |own| _ = name.push_str(own));
    let mut is_thing = is_thing_name(name);
    let mut own = 0.0f32;
    let mut other = 0.0f32;
    store.examples(true, &mut |example| {
        is_thing |= example.label == label && is_same_label(name, example.text);
        let nearest = if example.label == label { &mut own } else { &mut other };
        *nearest = nearest.max(scorer.likeness(example.record));
    });
    is_thing && own < SAME_WORD && !is_synonym(own / synonyms, other / synonyms)
}
