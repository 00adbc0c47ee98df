//! One conclusion from what a masked model predicted and what the network says.
//!
//! It is a product of experts (Hinton 2002): a word's score is a weighted sum of their log
//! probabilities. It needs the model's stored predictions, and not the model.

mod candidates;
#[cfg(all(test, feature = "mlm"))]
mod fitting;

use wug_core::kernel::{dot, normalise, scale, sigmoid, softmax};
use wug_core::network::input::centred_direction;

use self::candidates::{Candidate, FEATURES, Features};
use super::conclusion::{Conclusion, Question};
use super::{Guess, Learner};
use crate::Result;

/// What each of [`Features`] adds to a word's score. `fitting.rs` fits these and the next.
const SCORE: Features = [0.813, 0.726, 0.17, 0.655, -3.071, -0.377, -2.675, 0.2, -3.005, -6.141];

/// What each of [`Signs`] adds to the log-odds that the first guess is right.
const CONFIDENCE: Signs = [-0.702, 2.085, 1.470, -0.637, -0.166, -2.381];

/// One, the first guess's log-odds, the probability of words like it, its log probability under the
/// model and under the network, and the log of the number of sentences.
type Signs = [f32; 6];

/// The weight of the network's own vector beside the mean of the guesses' directions. It tells
/// apart words that are too rare to be guessed, and was chosen on the training definitions.
const NETWORK_SHARE: f32 = 0.25;

/// A candidate, and its probability.
type Ranked = (Candidate, f32);

impl Learner {
    /// Concludes with at most so many guesses, for a word that a masked model has read.
    pub(super) fn conclude_mixed(
        &self,
        question: &Question<'_>,
        guesses: usize,
    ) -> Result<Conclusion> {
        let (candidates, mut vector) = self.put_forward(question)?;
        let sentences = question.summed.predictions.len();
        let ranked = rank(candidates, sentences, &SCORE);
        let confidence =
            self.signs(&ranked, sentences).map(|signs| sigmoid(dot(&CONFIDENCE, &signs)));

        let length = normalise(&mut vector);
        scale(&mut vector, NETWORK_SHARE);
        let view = self.space.view();
        let total = ranked.iter().fold(f32::MIN_POSITIVE, |total, (_, share)| total + share);
        for (candidate, probability) in &ranked {
            if let Some(row) = candidate.row {
                let weight = probability / total;
                view.meaning().add(row, weight * view.inverse_norms()[row as usize], &mut vector);
            }
        }
        normalise(&mut vector);
        scale(&mut vector, length);
        let mut scratch = vec![0.0; 2 * vector.len()];
        question.teaching.apply(view, question.lexicon, &mut scratch, &mut vector)?;

        let named = |(candidate, probability): Ranked| Guess::new(candidate.word, probability);
        let guesses = ranked.into_iter().take(guesses).map(named).collect();
        Ok(Conclusion { vector, confidence: Some(confidence.unwrap_or(0.0)), guesses })
    }

    /// `None` if there is no guess.
    fn signs(&self, ranked: &[Ranked], sentences: usize) -> Option<Signs> {
        let ((first, probability), others) = ranked.split_first()?;
        let direction = |candidate: &Candidate| {
            let mut direction = vec![0.0; self.space.view().dimensions()];
            candidate.row.inspect(|&row| centred_direction(self.space.view(), row, &mut direction));
            direction
        };
        let own = direction(first);
        let alike = others.iter().map(|(other, share)| share * dot(&own, &direction(other)));
        let probability = probability.clamp(0.001, 0.999);
        let log_odds = (probability / (1.0 - probability)).ln();
        Some([1.0, log_odds, alike.sum(), first.model, first.network, (sentences as f32).ln()])
    }
}

/// The features of each candidate, and last those of the chance that the word is none of them.
fn choices(candidates: &[Candidate], sentences: usize) -> Vec<Features> {
    let more = (sentences as f32).ln();
    let mut none = [0.0; FEATURES];
    none[FEATURES - 2..].copy_from_slice(&[1.0, more]);
    candidates.iter().map(|candidate| candidate.features(more)).chain([none]).collect()
}

fn probabilities<const N: usize>(choices: &[[f32; N]], weights: &[f32; N]) -> Vec<f32> {
    let mut scores: Vec<f32> = choices.iter().map(|features| dot(features, weights)).collect();
    softmax(&mut scores);
    scores
}

/// Likeliest first.
fn rank(candidates: Vec<Candidate>, sentences: usize, weights: &Features) -> Vec<Ranked> {
    let probabilities = probabilities(&choices(&candidates, sentences), weights);
    let mut ranked: Vec<Ranked> = candidates.into_iter().zip(probabilities).collect();
    ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    ranked
}
