//! One conclusion from what a masked model predicted and what the network says.
//!
//! It is a product of experts (Hinton 2002): a word's score is a weighted sum of their log
//! probabilities. It needs the model's stored predictions, and not the model.

#[cfg(all(test, feature = "mlm"))]
mod fitting;

use foldhash::HashMap;
use wug_core::RuledOut;
use wug_core::kernel::{dot, normalise, scale, sigmoid, softmax};
use wug_core::network::guesses::{GUESSES, TOPIC};
use wug_core::network::input::centred_direction;
use wug_core::text::inflection::share_base;

use super::conclusion::Conclusion;
use super::{Evidence, Guess, Learner};
use crate::Result;
use crate::passage::Prediction;
use crate::terms::confidence::logit;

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

/// The same in a space that is fitted for rare words, which the model seldom has a piece for.
const RARE_NETWORK_SHARE: f32 = 2.0;

/// The network's log probability for a word that it never guesses, and the least for any.
const LEAST: f32 = -14.0;

/// The same for a word that the space lacks, on which it has no opinion: that of a fair guess.
const NO_OPINION: f32 = -7.0;

/// A model that was surer than this of a wrong word is not as sure of its next.
const LEAST_LEFT: f32 = 0.05;

/// What the model's log probability loses for a word that its sentence holds. Fitting would rule
/// such words out, but a definition may name the meaning.
const ECHO_PENALTY: f32 = 2.5;

const MIDDLING_RANK: f32 = 3000.0;

const FEATURES: usize = 10;
type Features = [f32; FEATURES];

/// A candidate, and its probability.
type Ranked = (Candidate, f32);

/// A word that the masked model or the network puts forward, with what each says of it.
#[derive(Clone, Default)]
struct Candidate {
    word: String,
    row: Option<u32>,
    /// Its log probabilities: the model's mean over the sentences, and the network's.
    model: f32,
    network: f32,
    /// The shares of the sentences where it was predicted in two pieces, and not at all.
    split: f32,
    unpredicted: f32,
    /// The log of its rank among the space's words, less that of a middling one.
    rarity: f32,
}

impl Candidate {
    /// `more` is the log of the number of sentences. The last two are for no candidate at all.
    fn features(&self, more: f32) -> Features {
        let Self { model, network, split, unpredicted, rarity, .. } = *self;
        // The network counts for more where the model could not say the word in one piece.
        let awkward = (network - NO_OPINION) * split.max(unpredicted);
        [model, model * more, network, awkward, split, split * model, unpredicted, rarity, 0.0, 0.0]
    }
}

/// What the model says of each word that it predicted, and of any other.
fn pooled(sentences: &[Vec<Prediction>]) -> (HashMap<&str, Candidate>, Candidate) {
    let share = (sentences.len() as f32).recip();
    let floor = |sentence: &[Prediction]| sentence.last().map_or(0.0, |last| last.log_probability);
    let model = share * sentences.iter().map(|sentence| floor(sentence)).sum::<f32>();
    let other = Candidate { model, unpredicted: 1.0, ..Candidate::default() };

    let mut predicted = HashMap::default();
    for sentence in sentences {
        for Prediction { word, log_probability, is_split } in sentence {
            let candidate = predicted.entry(word.as_str()).or_insert_with(|| other.clone());
            candidate.model += share * (log_probability - floor(sentence));
            candidate.unpredicted -= share;
            candidate.split += if *is_split { share } else { 0.0 };
        }
    }
    (predicted, other)
}

impl Learner {
    /// Concludes with at most so many guesses, for a word that a masked model has read.
    pub(super) fn conclude_mixed(
        &self,
        evidence: &Evidence<'_>,
        guesses: usize,
    ) -> Result<Conclusion> {
        let (candidates, mut vector) = self.put_forward(evidence)?;
        let sentences = evidence.predictions.len();
        let ranked = rank(candidates, sentences, &SCORE);
        let confidence =
            self.signs(&ranked, sentences).map(|signs| sigmoid(dot(&CONFIDENCE, &signs)));

        let length = normalise(&mut vector);
        let view = self.space.view();
        let is_for_rare_words = view.section(TOPIC).is_some();
        scale(&mut vector, if is_for_rare_words { RARE_NETWORK_SHARE } else { NETWORK_SHARE });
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
        evidence.teaching.apply(view, evidence.lexicon, &mut scratch, &mut vector)?;

        let named = |(candidate, probability): Ranked| Guess::new(candidate.word, probability);
        let guesses = ranked.into_iter().take(guesses).map(named).collect();
        Ok(Conclusion { vector, confidence: Some(confidence.unwrap_or(0.0)), guesses })
    }

    /// The network's best words and the model's, and the vector that the network gives alone.
    fn put_forward(&self, evidence: &Evidence<'_>) -> Result<(Vec<Candidate>, Vec<f32>)> {
        let view = self.space.view();
        let (mut predicted, mut other) = pooled(&evidence.predictions);
        let own = self.ask_core(evidence, GUESSES, &|_| true)?;

        let ruled_out = RuledOut::new(view, evidence.teaching);
        let is_ruled_out = |word: &str| match view.find(word) {
            Some(row) => ruled_out.contains(row),
            None => evidence.teaching.ruled_out().any(|wrong| share_base(wrong, word)),
        };
        // The other words share the probability of those that are ruled out.
        let wrong = predicted.extract_if(|word, _| is_ruled_out(word));
        let left = 1.0 - wrong.map(|(_, wrong)| f64::from(wrong.model.exp())).sum::<f64>() as f32;
        for candidate in predicted.values_mut().chain([&mut other]) {
            candidate.model = (candidate.model - left.max(LEAST_LEFT).ln()).min(0.0);
        }

        let mut likeliest = Vec::from_iter(&predicted);
        likeliest.sort_by(|(a, one), (b, other)| other.model.total_cmp(&one.model).then(a.cmp(b)));
        let likeliest = likeliest.into_iter().map(|(&word, _)| (word, view.find(word)));
        let is_new = |&(_, row): &(&str, _)| own.guesses.iter().all(|own| Some(own.row) != row);
        let added: Vec<_> = likeliest.filter(is_new).take(GUESSES - 1).collect();

        // With its own first guess among them, the network's probabilities are of all words.
        let first = own.guesses.first().map(|guess| guess.row);
        let asked: Vec<u32> = added.iter().filter_map(|&(_, row)| row).chain(first).collect();
        let scored = self.ask_core(evidence, GUESSES, &|row| asked.contains(&row))?.guesses;

        let own_rows = &evidence.own_rows;
        let candidate = |(word, row): (&str, Option<u32>)| {
            let guess = own.guesses.iter().chain(&scored).find(|guess| Some(guess.row) == row);
            let unscored = if row.is_some() { LEAST } else { NO_OPINION };
            let said = predicted.get(word).unwrap_or(&other);
            let holding = own_rows.iter().filter(|rows| row.is_some_and(|row| rows.contains(&row)));
            Candidate {
                word: word.into(),
                row,
                network: guess.map_or(unscored, |guess| guess.probability.ln().max(LEAST)),
                model: said.model - ECHO_PENALTY * holding.count() as f32 / own_rows.len() as f32,
                rarity: (row.map_or(view.words() as f32, |row| row as f32) + 1.0).ln()
                    - MIDDLING_RANK.ln(),
                ..*said
            }
        };
        let guessed = own.guesses.iter().map(|guess| (view.word(guess.row), Some(guess.row)));
        let candidates = guessed.chain(added).map(candidate).collect();
        Ok((candidates, own.vector))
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
        let log_odds = logit(*probability);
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
