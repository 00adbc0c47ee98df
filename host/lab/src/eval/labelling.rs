//! Whether `pick` and `match` give the right label, and know when they do not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use wug_runtime::{
    Choice, Columns, Error, Examples, Labels, Learner, Lexicon, Result, Task, progress,
};

use super::lines::read_labelled;
use super::scores::share;

/// Marks the slot, and is also the word that is asked about: it is spelled like no other.
const SLOT: &str = "___";

/// The ranges of probability in which calibration is judged.
const BINS: usize = 10;

/// The scores of one set of labels. A question with no known word counts as wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LabelScore {
    /// The questions.
    pub items: usize,
    /// The labels to choose among.
    pub labels: usize,
    /// The share whose likeliest label is right, whatever the threshold.
    pub first: f64,
    /// Its interval.
    pub first_interval: [f64; 2],
    /// The share that get a label at the default threshold.
    pub answered: f64,
    /// The share of those that are right. `None` if none is answered.
    pub right_when_answered: Option<f64>,
    /// How far the first label's probability is from the share that is right, on average over ten
    /// ranges of it: the expected calibration error.
    pub calibration_error: f64,
}

/// A sentence or a request, and its right label.
pub(crate) struct Question {
    pub label: String,
    pub text: String,
}

#[derive(Clone, Copy, Default)]
struct Outcome {
    is_right: bool,
    is_answered: bool,
    probability: f64,
}

fn outcome(labels: &Labels, lexicon: &Lexicon, question: &Question) -> Result<Outcome> {
    let decided = match labels.task() {
        Task::Pick => labels.pick(lexicon, SLOT, &[&question.text]).map(|it| (it.label, it.labels)),
        _ => labels.match_request(lexicon, &question.text).map(|it| (it.label, it.labels)),
    };
    let (label, choices) = match decided {
        Err(Error::NoContext(_) | Error::Core(wug_core::Error::NoContext)) => {
            return Ok(Outcome::default());
        }
        decided => decided?,
    };
    let Choice { label: first, probability, .. } = &choices[0];
    Ok(Outcome {
        is_right: wug_core::is_same_label(first, &question.label),
        is_answered: label.is_some(),
        probability: f64::from(*probability),
    })
}

/// Asks each question, with the words of `lexicon`.
pub(crate) fn score(
    labels: &Labels,
    lexicon: &Lexicon,
    questions: &[Question],
) -> Result<LabelScore> {
    let bar = progress::bar(labels.task().name(), questions.len() as u64);
    let ask = |question| {
        bar.inc(1);
        outcome(labels, lexicon, question)
    };
    let outcomes: Vec<Outcome> = questions.par_iter().map(ask).collect::<Result<_>>()?;

    let mut excess = [0.0; BINS];
    for Outcome { is_right, probability, .. } in &outcomes {
        let bin = (BINS - 1).min((probability * BINS as f64) as usize);
        excess[bin] += probability - f64::from(*is_right);
    }
    let items = outcomes.len();
    let answered = outcomes.iter().filter(|outcome| outcome.is_answered);
    let right = answered.clone().filter(|outcome| outcome.is_right).count();
    let answered = answered.count();
    let first = share(outcomes.iter().map(|outcome| outcome.is_right));
    Ok(LabelScore {
        items,
        labels: labels.names().len(),
        first: first.value,
        first_interval: first.interval,
        answered: answered as f64 / items as f64,
        right_when_answered: (answered > 0).then(|| right as f64 / answered as f64),
        calibration_error: excess.iter().map(|sum| sum.abs()).sum::<f64>() / items as f64,
    })
}

pub(crate) fn read_questions(path: &Path, task: Task) -> Result<Vec<Question>> {
    read_labelled(path, "a label and a sentence", |label, text| {
        if task == Task::Pick && !text.contains(SLOT) {
            return Err(format!("the sentence has no {SLOT} in place of its word"));
        }
        Ok(Question { label: label.into(), text: text.into() })
    })
}

/// `path` itself, or if that is a folder, its file of this name.
pub(crate) fn file_in(path: &Path, name: &str) -> PathBuf {
    if path.is_dir() { path.join(name) } else { path.into() }
}

/// The labels of a file for `pick`, without any whose examples are all words that the space lacks,
/// as a chip's lacks most names. Questions about those then count as wrong.
pub(crate) fn known_labels(learner: &Learner, path: &Path) -> Result<Labels> {
    let space = learner.space();
    let lexicon = Lexicon::new(space);
    let mut examples = Examples::open(path, &Columns::default())?;
    Labels::of(learner, Task::Pick, &lexicon, examples.clone()).or_else(|refusal| {
        examples
            .rows
            .retain(|one| one.text.contains([' ', '_']) || space.find(&one.text).is_some());
        Labels::of(learner, Task::Pick, &lexicon, examples).or(Err(refusal))
    })
}

/// Picks the slot type of the word in each request, from example sentences and from example words.
///
/// `path` is `slots.tsv`, or its folder. `slot-sentences.tsv`, `slot-words.tsv` or both lie beside
/// it, and the scores come by the names `sentences` and `words`.
pub fn slots(learner: &Learner, path: impl AsRef<Path>) -> Result<BTreeMap<String, LabelScore>> {
    let path = file_in(path.as_ref(), "slots.tsv");
    let questions = read_questions(&path, Task::Pick)?;
    let lexicon = Lexicon::new(learner.space());
    let mut scores = BTreeMap::new();
    for name in ["sentences", "words"] {
        let examples = path.with_file_name(format!("slot-{name}.tsv"));
        if examples.exists() {
            let labels = known_labels(learner, &examples)?;
            scores.insert(name.into(), score(&labels, &lexicon, &questions)?);
        }
    }
    if scores.is_empty() {
        let cause = "neither slot-sentences.tsv nor slot-words.tsv lies beside it";
        return Err(Error::content(&path, cause));
    }
    Ok(scores)
}

/// Matches each request to its intent.
///
/// `path` is `intents.tsv`, or its folder. The examples are in `intent-sentences.tsv` beside it.
pub fn intents(learner: &Learner, path: impl AsRef<Path>) -> Result<LabelScore> {
    let path = file_in(path.as_ref(), "intents.tsv");
    let questions = read_questions(&path, Task::Match)?;
    let lexicon = Lexicon::new(learner.space());
    let examples = path.with_file_name("intent-sentences.tsv");
    score(&Labels::open(learner, Task::Match, &lexicon, examples)?, &lexicon, &questions)
}
