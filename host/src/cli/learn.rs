use std::path::PathBuf;

use super::learning::LearningArgs;
use super::near::{Top, neighbour_lines};
use super::teaching::Meanings;
use super::{Output, SpaceArg};
use crate::limits::COUNTED_SENTENCES;
use crate::{Answer, Learned, Learner, Lexicon, Method, Neighbour, Result, SentenceReport};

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
        let space = self.space.open()?;
        let learner = self.keep.apply(self.learning.learner(&space)?);
        let top = self.top.top;
        let answer = match &self.lexicon {
            Some(path) => learner.learn_into_file(path, &self.word, &self.sentences, top)?,
            None => {
                let learned = learner.learn(&self.word, &self.sentences)?;
                let none = &Lexicon::new(learner.space());
                let neighbours =
                    learner.space().nearest(none, &learned.vector, &learned.word, top)?;
                Answer { learned, neighbours }
            }
        };
        output.print(&answer, lesson_lines)
    }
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
    if !lines.is_empty() {
        lines.push(String::new());
    }
    let confidence = confidence.map(|confidence| format!(", confidence {confidence:.2}"));
    let ending = if neighbours.is_empty() { "" } else { " is near:" };
    lines.push(format!("{word} (method {method}{}){ending}", confidence.unwrap_or_default()));
    lines.extend(neighbour_lines(neighbours));
    lines
}

/// What the word was taught, and what it may mean.
pub(super) fn guess_lines(learned: &Learned) -> Vec<String> {
    let Learned { word, guesses, meaning, ruled_out, .. } = learned;
    Meanings { word, meaning: meaning.as_deref(), ruled_out, guesses }.lines()
}

fn context_lines(sentence: &SentenceReport) -> Vec<String> {
    let width = sentence.context.iter().map(|word| word.word.chars().count()).max().unwrap_or(0);
    let heaviest =
        sentence.context.iter().map(|word| word.weight).fold(f32::MIN_POSITIVE, f32::max);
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
