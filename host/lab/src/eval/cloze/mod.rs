//! Whether a word learned from one sentence is guessed to be the very word that was taken out.

mod files;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wug_runtime::{Learner, Result};

use self::files::Question;
use super::guessing::{Reply, replies};
use super::scores::share;
use super::statistics::area_under_curve;

/// The confidence from which an answer counts as sure.
const SURE: f32 = 0.8;

/// The scores on one file. A sentence that got no answer counts as wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClozeScore {
    /// The sentences.
    pub items: usize,
    /// The share whose first guess is an accepted word.
    pub first: f64,
    /// Its interval.
    pub first_interval: [f64; 2],
    /// The share with an accepted word among five guesses.
    pub in_five: f64,
    /// Its interval.
    pub in_five_interval: [f64; 2],
    /// The answers with a confidence of 0.8 or more.
    pub sure: usize,
    /// The share of those whose first guess is right, if there are any.
    pub right_when_sure: Option<f64>,
    /// The chance that a right first guess has more confidence than a wrong one.
    pub confidence_auc: Option<f64>,
    /// Each sentence's answer, in the file's order.
    pub answers: Vec<ClozeAnswer>,
}

/// What was made of one sentence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClozeAnswer {
    /// The sentence.
    pub sentence: String,
    /// The words that count as right, the best first.
    pub accepted: Vec<String>,
    /// The first five guesses, or the five nearest words under a method that makes none.
    pub guesses: Vec<String>,
    /// The method's confidence.
    pub confidence: Option<f32>,
    /// Whether the first guess is accepted.
    pub right: bool,
}

/// Learns a word from each sentence, and checks its guesses against the accepted words.
///
/// `path` is a file with lines of a group, the accepted words and a sentence with `___`, parted by
/// tabs; or Peelle et al.'s norms as `wug data fetch` gets them; or a folder of such files. The scores
/// come by each file's name, without its ending.
pub fn cloze(learner: &Learner, path: impl AsRef<Path>) -> Result<BTreeMap<String, ClozeScore>> {
    let score = |(name, questions): (String, Vec<Question>)| {
        let sentences: Vec<&str> = questions.iter().map(|question| &*question.sentence).collect();
        let replies = replies(learner, "cloze", &sentences)?;
        Ok((name, summary(questions.into_iter().zip(replies).map(answer).collect())))
    };
    files::read(path.as_ref())?.into_iter().map(score).collect()
}

fn answer((Question { sentence, accepted }, reply): (Question, Reply)) -> ClozeAnswer {
    let Reply { guesses, nearest, confidence } = reply;
    let guesses = if guesses.is_empty() { nearest } else { guesses };
    let right = guesses.first().is_some_and(|first| accepted.contains(&first.to_lowercase()));
    ClozeAnswer { sentence, accepted, guesses, confidence, right }
}

fn summary(answers: Vec<ClozeAnswer>) -> ClozeScore {
    let first = share(answers.iter().map(|answer| answer.right));
    let in_five = share(answers.iter().map(|ClozeAnswer { guesses, accepted, .. }| {
        guesses.iter().any(|guess| accepted.contains(&guess.to_lowercase()))
    }));
    let sure: Vec<_> = answers.iter().filter(|answer| answer.confidence >= Some(SURE)).collect();
    let sure_and_right = sure.iter().filter(|answer| answer.right).count();
    let rated = |answer: &ClozeAnswer| Some((f64::from(answer.confidence?), answer.right));

    ClozeScore {
        items: answers.len(),
        first: first.value,
        first_interval: first.interval,
        in_five: in_five.value,
        in_five_interval: in_five.interval,
        sure: sure.len(),
        right_when_sure: (!sure.is_empty()).then(|| sure_and_right as f64 / sure.len() as f64),
        confidence_auc: area_under_curve(&answers.iter().filter_map(rated).collect::<Vec<_>>()),
        answers,
    }
}
