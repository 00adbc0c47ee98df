//! Whether a word learned from one sentence comes out as the right kind of thing.

mod files;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wug_runtime::{Learner, Lexicon, Result};

pub(crate) use self::files::Kinds;
use self::files::{Question, Set};
use super::guessing::{Reply, TOP, replies};
use super::labelling::{self, LabelScore};
use super::scores::share;
use super::statistics::area_under_curve;

/// Example words of each kind, for `pick`.
const LABELS: &str = "labels.tsv";

/// The scores on one set of sentences. A sentence that got no answer counts as wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KindsScore {
    /// The sentences.
    pub items: usize,
    /// Those with no context that the method can use.
    pub unanswered: usize,
    /// Whether the method makes guesses. If not, its vector's neighbours stand in for them.
    pub has_guesses: bool,
    /// The share whose first guess is of the right kind.
    pub first: f64,
    /// Its interval.
    pub first_interval: [f64; 2],
    /// The share with a word of the right kind among five guesses.
    pub in_five: f64,
    /// Its interval.
    pub in_five_interval: [f64; 2],
    /// The share whose vector's nearest word is of the right kind.
    pub nearest_first: f64,
    /// The share with a word of the right kind among the vector's five nearest.
    pub nearest_in_five: f64,
    /// The share with one of the sentence's own words among those five.
    pub echo: f64,
    /// The chance that a right first guess has more confidence than a wrong one: the area under the
    /// curve. `None` without a confidence, or unless there are guesses of both sorts.
    pub confidence_auc: Option<f64>,
    /// The scores of `pick`, if `labels.tsv` gives the kinds' example words.
    pub pick: Option<LabelScore>,
    /// Each sentence's answer, in the file's order.
    pub answers: Vec<KindsAnswer>,
}

/// What was made of one sentence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KindsAnswer {
    /// The right kind.
    pub kind: String,
    /// The sentence.
    pub sentence: String,
    /// The first five guesses, likeliest first.
    pub guesses: Vec<String>,
    /// The vector's five nearest words.
    pub nearest: Vec<String>,
    /// The method's confidence.
    pub confidence: Option<f32>,
    /// Whether the first guess, or without guesses the nearest word, is of the right kind.
    pub right: bool,
}

impl KindsAnswer {
    fn leading(&self) -> &[String] {
        if self.guesses.is_empty() { &self.nearest } else { &self.guesses }
    }
}

impl Kinds {
    /// Each set's scores, by its name.
    pub fn score(&self, learner: &Learner) -> Result<BTreeMap<String, KindsScore>> {
        let score = |set: &Set| {
            let answers = self.answers(learner, &set.questions)?;
            Ok((set.name.clone(), self.summary(&set.questions, answers)))
        };
        self.sets.iter().map(score).collect()
    }

    fn answers(&self, learner: &Learner, questions: &[Question]) -> Result<Vec<KindsAnswer>> {
        let sentences: Vec<&str> = questions.iter().map(|question| &*question.sentence).collect();
        let answer = |(question, Reply { guesses, nearest, confidence }): (&Question, Reply)| {
            let mut answer = KindsAnswer {
                kind: question.kind.clone(),
                sentence: question.sentence.clone(),
                guesses,
                nearest,
                confidence,
                right: false,
            };
            answer.right = self.has_member(&answer.kind, answer.leading(), 1);
            answer
        };
        Ok(questions.iter().zip(replies(learner, "kinds", &sentences)?).map(answer).collect())
    }

    /// Whether one of the first `count` words is of this kind.
    fn has_member(&self, kind: &str, words: &[String], count: usize) -> bool {
        words.iter().take(count).any(|word| self.is_member(kind, word))
    }

    fn summary(&self, questions: &[Question], answers: Vec<KindsAnswer>) -> KindsScore {
        let each = || answers.iter();
        let first = share(each().map(|answer| answer.right));
        let in_five =
            share(each().map(|answer| self.has_member(&answer.kind, answer.leading(), TOP)));
        let among_nearest = |count| {
            share(each().map(|answer| self.has_member(&answer.kind, &answer.nearest, count)))
        };

        let echoes = |(answer, question): (&KindsAnswer, &Question)| {
            answer.nearest.iter().any(|word| question.own_words.contains(&word.to_lowercase()))
        };
        let rated = each().filter_map(|answer| Some((f64::from(answer.confidence?), answer.right)));

        KindsScore {
            items: answers.len(),
            unanswered: each().filter(|answer| answer.nearest.is_empty()).count(),
            has_guesses: each().any(|answer| !answer.guesses.is_empty()),
            first: first.value,
            first_interval: first.interval,
            in_five: in_five.value,
            in_five_interval: in_five.interval,
            nearest_first: among_nearest(1).value,
            nearest_in_five: among_nearest(TOP).value,
            echo: share(each().zip(questions).map(echoes)).value,
            confidence_auc: area_under_curve(&rated.collect::<Vec<_>>()),
            pick: None,
            answers,
        }
    }
}

/// Learns a word from each sentence, and checks its guesses and neighbours against the kind's words.
///
/// `path` is a folder with `everyday.tsv`, `telling.tsv` and `members.tsv`, or one file of sentences
/// with `members.tsv` beside it. The scores come by each file's name, without its ending. The word
/// that was taken out of a sentence is a right answer like any other, and its spelling is not used.
pub fn kinds(learner: &Learner, path: impl AsRef<Path>) -> Result<BTreeMap<String, KindsScore>> {
    let kinds = Kinds::read(learner.space(), path.as_ref())?;
    let mut scores = kinds.score(learner)?;
    let examples = labelling::file_in(path.as_ref(), LABELS).with_file_name(LABELS);
    if !examples.exists() {
        return Ok(scores);
    }

    let lexicon = Lexicon::new(learner.space());
    let labels = labelling::known_labels(learner, &examples)?;
    for score in scores.values_mut() {
        let asked = |answer: &KindsAnswer| labelling::Question {
            label: answer.kind.clone(),
            text: answer.sentence.clone(),
        };
        let questions: Vec<_> = score.answers.iter().map(asked).collect();
        score.pick = Some(labelling::score(&labels, &lexicon, &questions)?);
    }
    Ok(scores)
}
