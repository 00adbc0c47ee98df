//! Whether `pick` and `match` give the right label and know when they do not, and how much of that
//! reading wins back once some words are made up.

use std::collections::{BTreeMap, HashMap};
use std::{fmt, path::Path};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use wug_core::{is_same_label, text::words};
use wug_runtime::{Columns, Error, Examples, Labels, Learner, Lexicon, ReadOptions, Result, Task};

use super::candidate::unless_unlearnable;
use super::lines::{NO_SLOT, SLOT, file_in, heads_sentences, read_rows, wrong_fields};
use super::scores::{proportion, shown};
use super::statistics::share;

/// The ranges of probability in which calibration is judged.
const BINS: usize = 10;

/// For recovery, the requests are dealt into so many parts, each matched after reading the others.
const FOLDS: usize = 5;

/// The right label, and a sentence or a request.
type Question = [String; 2];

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

impl fmt::Display for LabelScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let right = self.right_when_answered.map_or(String::new(), |it| format!(", right {it:.3}"));
        writeln!(f, "{} questions, {} labels", self.items, self.labels)?;
        writeln!(f, "  first label right  {}", shown(self.first, self.first_interval, None, 3))?;
        writeln!(f, "  at the threshold   answered {:.3}{right}", self.answered)?;
        writeln!(f, "  calibration error  {:.3}", self.calibration_error)
    }
}

#[derive(Default)]
struct Outcome {
    is_right: bool,
    is_answered: bool,
    probability: f64,
}

/// Asks each question, with the words of `lexicon`.
pub(super) fn score(labels: &Labels, lexicon: &Lexicon, asked: &[Question]) -> Result<LabelScore> {
    let bar = wug_runtime::progress::bar(labels.task().name(), asked.len() as u64);
    let ask = |[right, text]: &Question| {
        bar.inc(1);
        let decided = match labels.task() {
            Task::Pick => labels.pick(lexicon, SLOT, &[text]).map(|it| (it.label, it.labels)),
            _ => labels.match_request(lexicon, text).map(|it| (it.label, it.labels)),
        };
        let outcome = unless_unlearnable(decided)?.map(|(label, choices)| Outcome {
            is_right: is_same_label(&choices[0].label, right),
            is_answered: label.is_some(),
            probability: choices[0].probability.into(),
        });
        Ok(outcome.unwrap_or_default())
    };
    let outcomes: Vec<Outcome> = asked.par_iter().map(ask).collect::<Result<_>>()?;

    let mut excess = [0.0; BINS];
    for Outcome { is_right, probability, .. } in &outcomes {
        let bin = (BINS - 1).min((probability * BINS as f64) as usize);
        excess[bin] += probability - f64::from(*is_right);
    }
    let answered = outcomes.iter().filter(|it| it.is_answered).map(|it| it.is_right);
    let (first, first_interval) = proportion(outcomes.iter().map(|it| it.is_right));
    Ok(LabelScore {
        items: asked.len(),
        labels: labels.names().len(),
        first,
        first_interval,
        answered: answered.clone().count() as f64 / asked.len() as f64,
        right_when_answered: share(answered),
        calibration_error: excess.iter().map(|sum| sum.abs()).sum::<f64>() / asked.len() as f64,
    })
}

/// Reads lines of a label, perhaps the word that was taken out, and a sentence.
fn read_questions(path: &Path, task: Task) -> Result<Vec<Question>> {
    read_rows(path, "sentences", heads_sentences, |fields| match *fields {
        [_, text] | [_, _, text] if task == Task::Pick && !text.contains(SLOT) => Err(NO_SLOT)?,
        [label, text] | [label, _, text] => Ok([label.into(), text.into()]),
        _ => wrong_fields("a label and a sentence", fields),
    })
}

/// The labels of a file for `pick`, without any whose examples are all words that the space lacks,
/// as a chip's lacks most names. Questions about those then count as wrong.
pub(super) fn known_labels(learner: &Learner, path: &Path) -> Result<Labels> {
    let space = learner.space();
    let labels = |examples| Labels::of(learner, Task::Pick, &Lexicon::new(space), examples);
    let mut examples = Examples::open(path, &Columns::default())?;
    labels(examples.clone()).or_else(|refusal| {
        examples.rows.retain(|it| it.text.contains([' ', '_']) || space.find(&it.text).is_some());
        labels(examples).or(Err(refusal))
    })
}

/// Picks the slot type of the word in each request, from example sentences and from example words.
///
/// `path` is `slots.tsv`, or its folder. `slot-sentences.tsv`, `slot-words.tsv` or both lie beside
/// it, and the scores come by the names `sentences` and `words`.
pub fn slots(learner: &Learner, path: impl AsRef<Path>) -> Result<BTreeMap<String, LabelScore>> {
    let path = file_in(path.as_ref(), "slots.tsv");
    let questions = read_questions(&path, Task::Pick)?;
    let empty = Lexicon::new(learner.space());
    let mut scores = BTreeMap::new();
    for name in ["sentences", "words"] {
        let file = path.with_file_name(format!("slot-{name}.tsv"));
        if file.exists() {
            scores.insert(name.into(), score(&known_labels(learner, &file)?, &empty, &questions)?);
        }
    }
    let lack = "neither slot-sentences.tsv nor slot-words.tsv lies beside it";
    if scores.is_empty() { Err(Error::content(&path, lack)) } else { Ok(scores) }
}

fn read_intents(learner: &Learner, path: &Path) -> Result<(Vec<Question>, Labels)> {
    let examples = path.with_file_name("intent-sentences.tsv");
    let empty = Lexicon::new(learner.space());
    Ok((read_questions(path, Task::Match)?, Labels::open(learner, Task::Match, &empty, examples)?))
}

/// Matches each request to its intent.
///
/// `path` is `intents.tsv`, or its folder. The examples are in `intent-sentences.tsv` beside it.
pub fn intents(learner: &Learner, path: impl AsRef<Path>) -> Result<LabelScore> {
    let (questions, labels) = read_intents(learner, &file_in(path.as_ref(), "intents.tsv"))?;
    score(&labels, &Lexicon::new(learner.space()), &questions)
}

/// The shares of the requests whose likeliest label is right.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RecoveryScore {
    /// The requests.
    pub items: usize,
    /// Those in which a word was replaced.
    pub changed: usize,
    /// As they were written.
    pub original: f64,
    /// With words replaced, and no lexicon.
    pub hidden: f64,
    /// With words replaced, after reading the other requests.
    pub read: f64,
    /// The share of the loss that reading wins back. `None` if nothing was lost.
    pub recovery: Option<f64>,
}

impl fmt::Display for RecoveryScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "match: {} requests, {} with a made-up word", self.items, self.changed)?;
        writeln!(f, "  right as written     {:.3}", self.original)?;
        writeln!(f, "  with made-up words   {:.3}", self.hidden)?;
        writeln!(f, "  after reading        {:.3}", self.read)?;
        let share = self.recovery.map(|share| format!("{share:.3}"));
        let share = share.unwrap_or("none, since nothing was lost".into());
        writeln!(f, "  recovery             {share}")
    }
}

/// Scores `learner`'s reading on the files of [`intents`], whose examples stay as they are. Beside
/// them lies `hidden-words.tsv`, which has a word and its made-up one on each line.
pub fn recovery(learner: &Learner, path: impl AsRef<Path>) -> Result<RecoveryScore> {
    let path = file_in(path.as_ref(), "intents.tsv");
    let (questions, labels) = read_intents(learner, &path)?;
    let pair = |fields: &[&str]| match *fields {
        [word, new] => Ok((word.to_lowercase(), new.to_owned())),
        _ => wrong_fields("a word and a made-up word", fields),
    };
    let made_up = read_rows(&path.with_file_name("hidden-words.tsv"), "words", |_| false, pair)?;
    let made_up = HashMap::from_iter(made_up);
    let hide = |[label, text]: &Question| [label.clone(), replaced(text, &made_up)];
    let hidden = questions.iter().map(hide).collect_vec();

    let items = questions.len();
    let empty = Lexicon::new(learner.space());
    let file = tempfile::NamedTempFile::new().map_err(Error::io(&std::env::temp_dir()))?;
    let mut right = 0.0;
    for fold in 0..FOLDS.min(items) {
        let others = (0..items).filter(|at| at % FOLDS != fold).map(|at| &hidden[at][1]);
        let text: String = others.flat_map(|request| [request, "\n"]).collect();
        std::fs::write(&file, text).map_err(Error::io(file.path()))?;
        let mut lexicon = empty.clone();
        learner.read(&mut lexicon, &[file.path()], &ReadOptions::default())?;
        let own = hidden.iter().skip(fold).step_by(FOLDS).cloned().collect_vec();
        right += score(&labels, &lexicon, &own)?.first * own.len() as f64;
    }

    let changed = questions.iter().zip(&hidden).filter(|(before, after)| before != after).count();
    let original = score(&labels, &empty, &questions)?.first;
    let hidden = score(&labels, &empty, &hidden)?.first;
    let read = right / items as f64;
    let recovery = (original > hidden).then(|| (read - hidden) / (original - hidden));
    Ok(RecoveryScore { items, changed, original, hidden, read, recovery })
}

fn replaced(text: &str, made_up: &HashMap<String, String>) -> String {
    let mut replaced = text.to_owned();
    for word in words(text).collect_vec().into_iter().rev() {
        if let Some(new) = made_up.get(&word.to_lowercase()) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            replaced.replace_range(start..start + word.len(), new);
        }
    }
    replaced
}
