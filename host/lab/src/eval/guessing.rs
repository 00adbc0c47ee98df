//! Whether a word learned from one sentence is guessed to be the very word that was taken out
//! (cloze), or the right kind of thing (kinds).

use std::collections::{BTreeMap, HashMap, HashSet};
use std::{fmt, path::Path};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use wug_core::NoLexicon;
use wug_runtime::{Lexicon, Passage, Result, Space, files, progress};

use super::candidate::{Candidate, unless_unlearnable};
use super::items::Item;
use super::labelling::{self, LabelScore};
use super::lines::{NO_SLOT, SLOT, file_in, files_at, heads_sentences, is_column_name};
use super::lines::{read_rows, unless_empty, wrong_fields};
use super::scores::{proportion, shown};
use super::statistics::{area_under_curve, share};

/// The guesses and the neighbours that are looked at.
const TOP: usize = 5;

/// The confidence from which an answer counts as sure.
const SURE: f32 = 0.8;

/// Peelle et al.'s norms, as their repository names the file.
const NORMS: &str = "output.md";

/// A sentence of the norms is used if this share of people agreed on its last word.
const AGREED: f32 = 0.5;

/// A word is accepted if this share gave it.
const ACCEPTED: f32 = 0.05;

/// The scores on one file of sentences. A sentence that got no answer counts as wrong, and under a
/// method that makes no guesses, its vector's neighbours stand in for them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GuessScore {
    /// The sentences.
    pub items: usize,
    /// Those with no context that the method can use.
    pub unanswered: usize,
    has_guesses: bool,
    /// The share whose first guess is right.
    pub first: f64,
    /// Its interval.
    pub first_interval: [f64; 2],
    /// The share with a right word among five guesses.
    pub in_five: f64,
    /// Its interval.
    pub in_five_interval: [f64; 2],
    /// The share whose vector's nearest word is right.
    pub nearest_first: f64,
    /// The share with a right word among the vector's five nearest.
    pub nearest_in_five: f64,
    /// The share with one of the sentence's own words among those five.
    pub echo: f64,
    /// The answers with a confidence of 0.8 or more.
    pub sure: usize,
    /// The share of those whose first guess is right, if there are any.
    pub right_when_sure: Option<f64>,
    /// The chance that a right first guess has more confidence than a wrong one, if there are both.
    pub confidence_auc: Option<f64>,
    /// The scores of `pick`, if `labels.tsv` gives the kinds' example words.
    pub pick: Option<LabelScore>,
    answers: Vec<Answer>,
}

impl fmt::Display for GuessScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = shown(self.first, self.first_interval, None, 3);
        let in_five = shown(self.in_five, self.in_five_interval, None, 3);
        let source = if self.has_guesses { "guesses" } else { "nearest" };
        writeln!(f, "{} sentences, {} unanswered", self.items, self.unanswered)?;
        writeln!(f, "  right, {source}     first {first}, in five {in_five}")?;
        if let Self { has_guesses: true, nearest_first: first, nearest_in_five, .. } = self {
            writeln!(f, "  right, nearest     first {first:.3}, in five {nearest_in_five:.3}")?;
        }
        writeln!(f, "  own word, nearest  in five {:.3}", self.echo)?;
        if let Some(right) = self.right_when_sure {
            writeln!(f, "  sure (0.8)         of {} answers, right {right:.3}", self.sure)?;
        }
        if let Some(area) = self.confidence_auc {
            writeln!(f, "  confidence         area under the curve {area:.3}")?;
        }
        let Some(pick) = &self.pick else { return Ok(()) };
        writeln!(f, "  pick: {}", pick.to_string().lines().join("\n  "))
    }
}

/// A sentence with its kind or its accepted words, both in lower case, and then what was made of it.
#[derive(Clone, Debug, Default, Serialize)]
struct Answer {
    #[serde(skip_serializing_if = "String::is_empty")]
    kind: String,
    sentence: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<String>,
    guesses: Vec<String>,
    nearest: Vec<String>,
    confidence: Option<f32>,
    right: bool,
    #[serde(skip)]
    own_words: Vec<String>,
}

impl Answer {
    fn leading(&self) -> &[String] {
        if self.guesses.is_empty() { &self.nearest } else { &self.guesses }
    }

    /// Fills in the guesses, and gives the vector. That is empty if the method can use nothing here.
    fn learn(&mut self, candidate: &Candidate) -> Result<Vec<f32>> {
        let learner = &candidate.learner;
        let passage = Passage::new(learner.space(), &NoLexicon, SLOT, &self.sentence)?;
        let words = passage.tokens.iter().map(|token| passage.text[token.span()].to_lowercase());
        self.own_words = words.collect();
        if candidate.method().is_none() {
            let item = Item::new(SLOT, Vec::new());
            let empty = Lexicon::new(learner.space());
            let learned = candidate.learn(&item, &mut [passage], &empty, &mut learner.random(0))?;
            return Ok(learned.unwrap_or_default().0);
        }
        let learned = unless_unlearnable(learner.learn(SLOT, &[&self.sentence]))?;
        let Some(learned) = learned else { return Ok(Vec::new()) };
        self.guesses = learned.guesses.into_iter().take(TOP).map(|guess| guess.word).collect();
        self.confidence = learned.confidence;
        Ok(learned.vector)
    }
}

fn score(
    candidate: &Candidate,
    mut answers: Vec<Answer>,
    accepts: impl Fn(&Answer, &String) -> bool,
) -> Result<GuessScore> {
    let bar = progress::bar("guessing", answers.len() as u64);
    let each = answers.par_iter_mut().inspect(|_| bar.inc(1));
    let vectors: Vec<_> = each.map(|answer| answer.learn(candidate)).collect::<Result<_>>()?;

    // All the vectors share each pass over the space.
    let space = candidate.space();
    let nearest = space.nearest_rows(&vectors.concat(), TOP, &|_| true)?;
    let answered = answers.iter_mut().zip(vectors).filter(|(_, vector)| !vector.is_empty());
    let any_right = |answer: &Answer, words: &[String], count| {
        words.iter().take(count).any(|word| accepts(answer, &word.to_lowercase()))
    };
    for ((answer, _), rows) in answered.zip(nearest) {
        answer.nearest = rows.iter().map(|near| space.view().word(near.row).into()).collect();
        answer.right = any_right(answer, answer.leading(), 1);
    }

    let share_that = |holds: &dyn Fn(&Answer) -> bool| proportion(answers.iter().map(holds));
    let (first, first_interval) = share_that(&|it| it.right);
    let (in_five, in_five_interval) = share_that(&|it| any_right(it, it.leading(), TOP));
    let echoes = |it: &Answer| it.nearest.iter().any(|w| it.own_words.contains(&w.to_lowercase()));
    let sure = answers.iter().filter(|it| it.confidence >= Some(SURE)).map(|it| it.right);
    let rated = answers.iter().filter_map(|it| Some((f64::from(it.confidence?), it.right)));
    Ok(GuessScore {
        items: answers.len(),
        unanswered: answers.iter().filter(|it| it.nearest.is_empty()).count(),
        has_guesses: answers.iter().any(|it| !it.guesses.is_empty()),
        first,
        first_interval,
        in_five,
        in_five_interval,
        nearest_first: share_that(&|it| any_right(it, &it.nearest, 1)).0,
        nearest_in_five: share_that(&|it| any_right(it, &it.nearest, TOP)).0,
        echo: share_that(&echoes).0,
        sure: sure.clone().count(),
        right_when_sure: share(sure),
        confidence_auc: area_under_curve(&rated.collect_vec()),
        pick: None,
        answers,
    })
}

/// The words of a list that spaces, commas or semicolons part, in lower case.
fn listed_words(list: &str) -> Vec<String> {
    list.replace([',', ';'], " ").split_whitespace().map(str::to_lowercase).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// Learns a word from each sentence, and checks its guesses against the accepted words.
///
/// `path` is a file with lines of a group, the accepted words and a sentence with `___`, parted by
/// tabs; or Peelle et al.'s norms as `wug data fetch` gets them; or a folder of such files. The scores
/// come by each file's name, without its ending.
pub fn cloze(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
) -> Result<BTreeMap<String, GuessScore>> {
    let candidate = &method.into();
    let is_header = |fields: &[&str]| matches!(fields, [_, .., name] if is_column_name(name));
    let question = |fields: &[&str]| match *fields {
        [_, _, sentence] if !sentence.contains(SLOT) => Err(NO_SLOT.into()),
        [_, accepted, sentence] => {
            let accepted = listed_words(accepted);
            Ok(Answer { sentence: sentence.into(), accepted, ..Answer::default() })
        }
        _ => wrong_fields("a group, the accepted words and a sentence", fields),
    };
    let is_set = |name: &str| name == NORMS || name.ends_with(".tsv");
    let mut scores = BTreeMap::new();
    for file in files_at(path.as_ref(), &format!("no .tsv file, and no {NORMS}"), is_set)? {
        let (name, questions) = match file.ends_with(NORMS) {
            true => ("all-people".into(), read_norms(&file)?),
            false => (stem(&file), read_rows(&file, "sentences", is_header, question)?),
        };
        let mut score = score(candidate, questions, |it, word| it.accepted.contains(word))?;
        score.answers.iter_mut().for_each(|answer| answer.guesses = answer.leading().to_vec());
        scores.insert(name, score);
    }
    Ok(scores)
}

/// Reads lines like `1. He ate an __________.`, each followed by some like `* apple (0.43)`.
fn read_norms(path: &Path) -> Result<Vec<Answer>> {
    let mut all: Vec<(Answer, bool)> = Vec::new();
    files::for_each_line(path, |line| {
        if let Some((response, (question, is_agreed))) = line.strip_prefix("* ").zip(all.last_mut())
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
            all.push((Answer { sentence, ..Answer::default() }, false));
        }
        Ok(())
    })?;
    let agreed = all.into_iter().filter_map(|(question, is_agreed)| is_agreed.then_some(question));
    unless_empty(agreed.collect(), path, "the file has no sentences")
}

#[derive(Default)]
pub(crate) struct Kinds {
    /// The sentences of each file, by its name.
    sets: BTreeMap<String, Vec<Answer>>,
    /// Each kind's words. Both are in lower case.
    members: HashMap<String, HashSet<String>>,
}

impl Kinds {
    /// Reads a folder's sets, or one file of sentences with `members.tsv` beside it. Of each it keeps
    /// at `most` so many sentences, evenly spread, since a file goes kind by kind.
    pub fn read(space: &Space, path: &Path, most: usize) -> Result<Self> {
        let is_set = |name: &str| matches!(name, "everyday.tsv" | "telling.tsv");
        let files = files_at(path, "neither everyday.tsv nor telling.tsv", is_set)?;
        let mut kinds = Self::default();
        let listed = |fields: &[&str]| match fields {
            [kind, _, ..] => Ok((kind.to_lowercase(), listed_words(&fields[1..].join(" ")))),
            _ => wrong_fields("a kind, a tab and its words", fields),
        };
        let members = files[0].with_file_name("members.tsv");
        for (kind, words) in read_rows(&members, "kinds", |_| false, listed)? {
            kinds.members.entry(kind).or_default().extend(words);
        }

        let question = |fields: &[&str]| {
            let ([kind, sentence] | [kind, _, sentence]) = *fields else {
                return wrong_fields("a kind, a word and a sentence", fields);
            };
            let kind = kind.to_lowercase();
            if !Passage::new(space, &NoLexicon, SLOT, sentence)?.has_slot() {
                Err(NO_SLOT.into())
            } else if !kinds.members.contains_key(&kind) {
                Err(format!("members.tsv lists no words of the kind \"{kind}\"").into())
            } else {
                Ok(Answer { kind, sentence: sentence.into(), ..Answer::default() })
            }
        };
        for file in files {
            let questions = read_rows(&file, "sentences", heads_sentences, question)?;
            let step = questions.len().div_ceil(most);
            kinds.sets.insert(stem(&file), questions.into_iter().step_by(step).collect());
        }
        Ok(kinds)
    }

    /// Each set's scores, by its name.
    pub fn score(&self, candidate: &Candidate) -> Result<BTreeMap<String, GuessScore>> {
        let is_member = |answer: &Answer, word: &String| self.members[&answer.kind].contains(word);
        let sets = self.sets.clone().into_iter();
        sets.map(|(name, set)| Ok((name, score(candidate, set, is_member)?))).collect()
    }
}

/// Learns a word from each sentence, and checks its guesses and neighbours against the kind's words.
///
/// `path` is a folder with `everyday.tsv`, `telling.tsv` and `members.tsv`, or one file of sentences
/// with `members.tsv` beside it. The scores come by each file's name, without its ending. The word
/// that was taken out of a sentence is a right answer like any other, and its spelling is not used.
pub fn kinds(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
) -> Result<BTreeMap<String, GuessScore>> {
    let candidate = &method.into();
    let mut scores = Kinds::read(candidate.space(), path.as_ref(), usize::MAX)?.score(candidate)?;
    let examples = file_in(path.as_ref(), "labels.tsv").with_file_name("labels.tsv");
    if examples.exists() && candidate.method().is_some() {
        let labels = labelling::known_labels(&candidate.learner, &examples)?;
        let empty = Lexicon::new(candidate.space());
        for score in scores.values_mut() {
            let questions = score.answers.iter().map(|it| [it.kind.clone(), it.sentence.clone()]);
            score.pick = Some(labelling::score(&labels, &empty, &questions.collect_vec())?);
        }
    }
    Ok(scores)
}
