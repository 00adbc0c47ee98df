//! Whether a word learned from one sentence comes out as the right kind of thing.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use wug_core::NoLexicon;
use wug_runtime::{Lexicon, Passage, Result, Space, files};

use super::Candidate;
use super::guessing::{Reply, TOP, replies};
use super::labelling::{self, LabelScore};
use super::lines::{SLOT, fields, listed_words, named_files, read_labelled, wrong_fields};
use super::scores::share;
use super::statistics::area_under_curve;

/// The words of each kind that count as right.
const MEMBERS: &str = "members.tsv";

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

/// One sentence, and the kind of thing that belongs in its slot.
struct Question {
    kind: String,
    sentence: String,
    /// The sentence's words, in lower case.
    own_words: HashSet<String>,
}

pub(crate) struct Kinds {
    /// The sentences of each file, by its name.
    sets: BTreeMap<String, Vec<Question>>,
    /// Each kind's words. Both are in lower case.
    members: HashMap<String, HashSet<String>>,
}

impl Kinds {
    /// Reads a folder's sets, or one file of sentences with `members.tsv` beside it. Of each it keeps
    /// at `most` so many sentences, evenly spread, since a file goes kind by kind.
    pub fn read(space: &Space, path: &Path, most: usize) -> Result<Self> {
        let is_set = |name: &str| matches!(name, "everyday.tsv" | "telling.tsv");
        let files = named_files(path, "neither everyday.tsv nor telling.tsv", is_set)?;
        let members = read_members(&files[0].1.with_file_name(MEMBERS))?;
        let question = |kind: &str, sentence: &str| {
            let passage = Passage::new(space, &NoLexicon, SLOT, sentence)
                .map_err(|cause| cause.to_string())?;
            let kind = kind.to_lowercase();
            if !passage.has_slot() {
                return Err(format!("the sentence has no {SLOT} in place of its word"));
            }
            if !members.contains_key(&kind) {
                return Err(format!("{MEMBERS} lists no words of the kind \"{kind}\""));
            }
            let words =
                passage.tokens.iter().map(|token| passage.text[token.span()].to_lowercase());
            Ok(Question { kind, sentence: sentence.into(), own_words: words.collect() })
        };

        let mut sets = BTreeMap::new();
        for (name, path) in files {
            let questions = read_labelled(&path, "a kind, a word and a sentence", question)?;
            let step = questions.len().div_ceil(most);
            sets.insert(name, questions.into_iter().step_by(step).collect());
        }
        Ok(Self { sets, members })
    }

    /// Each set's scores, by its name.
    pub fn score(&self, candidate: &Candidate) -> Result<BTreeMap<String, KindsScore>> {
        let score = |(name, questions): (&String, &Vec<Question>)| {
            let sentences: Vec<&str> = questions.iter().map(|one| &*one.sentence).collect();
            Ok((name.clone(), self.summary(questions, replies(candidate, &sentences)?)))
        };
        self.sets.iter().map(score).collect()
    }

    fn summary(&self, questions: &[Question], replies: Vec<Reply>) -> KindsScore {
        let each = || questions.iter().zip(&replies);
        // For each sentence, whether one of its first `count` words is among those `wanted`.
        let hits = |wanted: &dyn Fn(&Question, &str) -> bool,
                    words: fn(&Reply) -> &[String],
                    count| {
            let is_hit = |(question, reply)| {
                words(reply).iter().take(count).any(|word| wanted(question, &word.to_lowercase()))
            };
            each().map(is_hit).collect::<Vec<bool>>()
        };
        let is_member =
            &|question: &Question, word: &str| self.members[&question.kind].contains(word);
        let is_echo = &|question: &Question, word: &str| question.own_words.contains(word);
        let nearest: fn(&Reply) -> &[String] = |reply| &reply.nearest;

        let right = hits(is_member, Reply::leading, 1);
        let first = share(right.iter().copied());
        let in_five = share(hits(is_member, Reply::leading, TOP).into_iter());
        let answer = |((question, reply), &right): ((&Question, &Reply), &bool)| KindsAnswer {
            kind: question.kind.clone(),
            sentence: question.sentence.clone(),
            guesses: reply.guesses.clone(),
            nearest: reply.nearest.clone(),
            confidence: reply.confidence,
            right,
        };
        let answers: Vec<_> = each().zip(&right).map(answer).collect();
        let rated = |answer: &KindsAnswer| Some((f64::from(answer.confidence?), answer.right));

        KindsScore {
            items: answers.len(),
            unanswered: answers.iter().filter(|answer| answer.nearest.is_empty()).count(),
            has_guesses: answers.iter().any(|answer| !answer.guesses.is_empty()),
            first: first.value,
            first_interval: first.interval,
            in_five: in_five.value,
            in_five_interval: in_five.interval,
            nearest_first: share(hits(is_member, nearest, 1).into_iter()).value,
            nearest_in_five: share(hits(is_member, nearest, TOP).into_iter()).value,
            echo: share(hits(is_echo, nearest, TOP).into_iter()).value,
            confidence_auc: area_under_curve(&answers.iter().filter_map(rated).collect::<Vec<_>>()),
            pick: None,
            answers,
        }
    }
}

/// Reads lines of a kind, a tab and its words. A kind may take several lines.
fn read_members(path: &Path) -> Result<HashMap<String, HashSet<String>>> {
    let mut members = HashMap::<String, HashSet<String>>::default();
    files::for_each_line(path, |line| match &fields(line)[..] {
        [] => Ok(()),
        found @ [_] => Err(wrong_fields("a kind, a tab and its words", found)),
        [kind, lists @ ..] => {
            members.entry(kind.to_lowercase()).or_default().extend(listed_words(&lists.join(" ")));
            Ok(())
        }
    })?;
    Ok(members)
}

/// Learns a word from each sentence, and checks its guesses and neighbours against the kind's words.
///
/// `path` is a folder with `everyday.tsv`, `telling.tsv` and `members.tsv`, or one file of sentences
/// with `members.tsv` beside it. The scores come by each file's name, without its ending. The word
/// that was taken out of a sentence is a right answer like any other, and its spelling is not used.
pub fn kinds(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
) -> Result<BTreeMap<String, KindsScore>> {
    let candidate = &method.into();
    let learner = &candidate.learner;
    let mut scores = Kinds::read(learner.space(), path.as_ref(), usize::MAX)?.score(candidate)?;
    let examples = labelling::file_in(path.as_ref(), LABELS).with_file_name(LABELS);
    if !examples.exists() || candidate.method().is_none() {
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
