//! `wug learn` and `wug listen`.

use std::path::PathBuf;

use serde::Serialize;

use super::learning::LearningArgs;
use super::near::{Top, neighbour_lines};
use super::teaching::Meanings;
use super::{Output, SpaceArg};
use crate::limits::COUNTED_SENTENCES;
use crate::{
    Answer, Learned, Learner, Lexicon, Listened, Method, Neighbour, Result, SentenceReport,
};

/// Characters in the bar of a sentence's heaviest word.
const BAR_WIDTH: f32 = 20.0;

#[derive(clap::Args)]
pub(super) struct Learn {
    /// The word, or a term of several words
    word: String,
    /// Sentences that hold the word, or ___ in its place
    #[arg(required = true, value_name = "SENTENCE")]
    sentences: Vec<String>,
    #[command(flatten)]
    space: SpaceArg,
    /// Keep the word in this file, and use the words already there
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    keep: Keep,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(clap::Args)]
pub(super) struct Listen {
    /// What was said
    #[arg(required = true, value_name = "UTTERANCE")]
    utterances: Vec<String>,
    #[command(flatten)]
    space: SpaceArg,
    /// Keep the new words in this file, and refine those already there
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// Show what would be learned, and store nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    keep: Keep,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Serialize)]
struct Heard {
    #[serde(flatten)]
    listened: Listened,
    stored: bool,
}

#[derive(clap::Args)]
pub(super) struct Keep {
    /// Keep the text of at most N sentences of each word, from now on; 0 keeps none [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=COUNTED_SENTENCES as i64))]
    keep_sentences: Option<u16>,
}

impl Keep {
    pub fn apply(&self, learner: Learner) -> Learner {
        match self.keep_sentences {
            Some(most) => learner.with_sentences_kept(most.into()),
            None => learner,
        }
    }
}

impl Learn {
    pub fn run(self, output: Output) -> Result<()> {
        let Self { word, sentences, top: Top { top }, .. } = &self;
        let learner = self.keep.apply(self.learning.learner(&self.space.open()?)?);
        if let Some(path) = &self.lexicon {
            return output
                .print(&learner.learn_into_file(path, word, sentences, *top)?, lesson_lines);
        }
        let learned = learner.learn(word, sentences)?;
        let space = learner.space();
        let neighbours =
            space.nearest(&Lexicon::new(space), &learned.vector, &learned.word, *top)?;
        output.print(&Answer { learned, neighbours }, lesson_lines)
    }
}

impl Listen {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let learner = self.keep.apply(self.learning.learner(&space)?);
        let listen = |lexicon: &mut Lexicon| learner.listen_into(lexicon, &self.utterances);
        let is_there = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() > 0);
        let listened = match &self.lexicon {
            Some(path) if !self.dry_run => Lexicon::update(path, &space, listen)?,
            Some(path) if is_there(path) => listen(&mut Lexicon::open_for(path, &space)?)?,
            _ => listen(&mut Lexicon::new(&space))?,
        };
        let stored = self.lexicon.is_some() && !self.dry_run;
        output.print(&Heard { listened, stored }, heard_lines)
    }
}

fn heard_lines(Heard { listened, stored }: &Heard) -> Vec<String> {
    let mut lines = Vec::new();
    for learned in &listened.words {
        let mut own = guess_lines(learned);
        match (own.last_mut(), learned.confidence.filter(|_| learned.meaning.is_none())) {
            (Some(line), Some(confidence)) => *line += &format!(" (confidence {confidence:.2})"),
            (Some(_), None) => {}
            (None, _) => own.push(format!("{} (method {})", learned.word, learned.method)),
        }
        lines.extend(own);
    }
    if !listened.unlearned.is_empty() {
        let why = "for want of a known word beside them or since another method learned them";
        lines.push(format!("Not learned, {why}: {}", listened.unlearned.join(", ")));
    }
    if lines.is_empty() {
        lines.push("No new words.".into());
    } else if !stored {
        lines.push("Nothing was stored.".into());
    }
    lines
}

/// What the word may mean, its neighbours, and how each sentence was used.
pub(super) fn lesson_lines(Answer { learned, neighbours, .. }: &Answer) -> Vec<String> {
    let mut lines = answer_lines(learned, neighbours);
    let weighs_words =
        !learned.method.runs_language_model() || learned.method == Method::SubstitutesIsf;
    for (number, sentence) in (1..).zip(&learned.sentences) {
        if !sentence.substitutes.is_empty() {
            let words: Vec<_> = sentence.substitutes.iter().map(|found| &*found.word).collect();
            lines.extend([String::new(), format!("Sentence {number}, its slot's substitutes:")]);
            lines.extend(words.chunks(7).map(|words| format!("  {}", words.join(", "))));
        }
        if weighs_words {
            let ci = sentence.ci.map(|ci| format!(" (CI {ci:.4})")).unwrap_or_default();
            let columns = if sentence.ci.is_some() { "CWI and weight" } else { "weight" };
            lines.extend([String::new(), format!("Sentence {number}{ci}, each word's {columns}:")]);
            lines.extend(context_lines(sentence));
        }
    }
    lines
}

/// What the word may mean, and its neighbours.
pub(super) fn answer_lines(learned: &Learned, neighbours: &[Neighbour]) -> Vec<String> {
    let Learned { word, method, confidence, .. } = learned;
    let mut lines = guess_lines(learned);
    lines.extend((!lines.is_empty()).then(String::new));
    let confidence = confidence.map(|confidence| format!(", confidence {confidence:.2}"));
    let ending = if neighbours.is_empty() { "" } else { " is near:" };
    lines.push(format!("{word} (method {method}{}){ending}", confidence.unwrap_or_default()));
    lines.extend(neighbour_lines(neighbours));
    lines
}

/// What the word was taught, and what it may mean.
fn guess_lines(Learned { word, guesses, meaning, ruled_out, .. }: &Learned) -> Vec<String> {
    Meanings { word, meaning: meaning.as_deref(), ruled_out, guesses }.lines()
}

fn context_lines(sentence: &SentenceReport) -> Vec<String> {
    let width = sentence.context.iter().map(|word| word.word.chars().count()).max().unwrap_or(0);
    let heaviest =
        sentence.context.iter().fold(f32::MIN_POSITIVE, |most, one| most.max(one.weight));
    let mut lines = Vec::new();
    for word in &sentence.context {
        let cwi = word.cwi.map(|cwi| format!("{cwi:+.5}  ")).unwrap_or_default();
        let bar = "#".repeat((word.weight / heaviest * BAR_WIDTH).round() as usize);
        lines.push(format!("  {:width$}  {cwi}{:.2}  {bar}", word.word, word.weight));
    }
    if !sentence.unknown.is_empty() {
        lines.push(format!("  unknown: {}", sentence.unknown.join(", ")));
    }
    lines
}
