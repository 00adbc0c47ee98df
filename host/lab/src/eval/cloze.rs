//! Whether a word learned from one sentence is guessed to be the very word that was taken out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wug_runtime::{Error, Result, files};

use super::Candidate;
use super::guessing::{Reply, replies};
use super::lines::{SLOT, is_column_name, listed_words, named_files, read_rows, wrong_fields};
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
pub fn cloze(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
) -> Result<BTreeMap<String, ClozeScore>> {
    let candidate = &method.into();
    let score = |(name, path): (String, PathBuf)| {
        let (name, questions) = match path.ends_with(NORMS) {
            true => (NORMS_NAME.into(), read_norms(&path)?),
            false => (name, read_table(&path)?),
        };
        let sentences: Vec<&str> = questions.iter().map(|question| &*question.sentence).collect();
        let replies = replies(candidate, &sentences)?;
        Ok((name, summary(questions.into_iter().zip(replies).map(answer).collect())))
    };
    let is_set = |name: &str| name == NORMS || name.ends_with(".tsv");
    let sets = named_files(path.as_ref(), &format!("no .tsv file, and no {NORMS}"), is_set)?;
    sets.into_iter().map(score).collect()
}

fn answer((Question { sentence, accepted }, reply): (Question, Reply)) -> ClozeAnswer {
    let guesses = reply.leading().to_vec();
    let right = guesses.first().is_some_and(|first| accepted.contains(&first.to_lowercase()));
    ClozeAnswer { sentence, accepted, guesses, confidence: reply.confidence, right }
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

/// Peelle et al.'s norms, as their repository names the file, and the name of their scores.
const NORMS: &str = "output.md";
const NORMS_NAME: &str = "all-people";

/// A sentence of the norms is used if this share of people agreed on its last word.
const AGREED: f32 = 0.5;

/// A word is accepted if this share gave it.
const ACCEPTED: f32 = 0.05;

struct Question {
    sentence: String,
    /// In lower case.
    accepted: Vec<String>,
}

fn read_table(path: &Path) -> Result<Vec<Question>> {
    let is_header = |fields: &[&str]| matches!(fields, [_, .., name] if is_column_name(name));
    read_rows(path, "sentences", is_header, |fields| match *fields {
        [_, accepted, sentence] if sentence.contains(SLOT) => {
            Ok(Question { sentence: sentence.into(), accepted: listed_words(accepted).collect() })
        }
        [_, _, _] => Err(format!("the sentence has no {SLOT} in place of its word")),
        _ => Err(wrong_fields("a group, the accepted words and a sentence", fields)),
    })
}

/// Reads lines like `1. He ate an __________.`, each followed by some like `* apple (0.43)`.
fn read_norms(path: &Path) -> Result<Vec<Question>> {
    let mut all: Vec<(Question, bool)> = Vec::new();
    files::for_each_line(path, |line| {
        if let Some(response) = line.trim().strip_prefix("* ")
            && let Some((question, is_agreed)) = all.last_mut()
        {
            let (word, share) = response.rsplit_once('(').unwrap_or_default();
            let share: Option<f32> = share.trim_end_matches(')').parse().ok();
            let share = share.ok_or("expected a word, then its share in brackets")?;
            question.accepted.extend((share >= ACCEPTED).then(|| word.trim().to_lowercase()));
            *is_agreed |= share >= AGREED;
        } else if let Some((_, sentence)) = line.split_once(". ")
            && let Some((before, after)) = sentence.trim().split_once(SLOT)
        {
            let sentence = format!("{before}{SLOT}{}", after.trim_start_matches('_'));
            all.push((Question { sentence, accepted: Vec::new() }, false));
        }
        Ok(())
    })?;
    all.retain(|&(_, is_agreed)| is_agreed);
    if all.is_empty() {
        return Err(Error::content(path, "the file has no sentences"));
    }
    Ok(all.into_iter().map(|(question, _)| question).collect())
}
