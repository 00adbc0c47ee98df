use std::path::PathBuf;

use serde::Serialize;

use super::learning::LearningArgs;
use super::near::{Top, neighbour_lines};
use super::{Output, SpaceArg};
use crate::{Learned, Lexicon, Method, Neighbour, Result, SentenceReport};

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
    learning: LearningArgs,
}

#[derive(Serialize)]
pub(super) struct Answer {
    #[serde(flatten)]
    pub learned: Learned,
    pub neighbours: Vec<Neighbour>,
}

impl Learn {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let learner = self.learning.learner(&space)?;
        let learn = |lexicon: &mut Lexicon| {
            let learned = learner.learn_into(lexicon, &self.word, &self.sentences)?;
            let neighbours =
                learner.space().nearest(lexicon, &learned.vector, &learned.word, self.top.top)?;
            Ok(Answer { learned, neighbours })
        };
        let answer = match &self.lexicon {
            Some(path) => Lexicon::update(path, &space, learn)?,
            None => learn(&mut Lexicon::new(learner.space()))?,
        };
        output.print(&answer, Answer::lines)
    }
}

impl Answer {
    pub fn lines(&self) -> Vec<String> {
        let Learned { word, method, confidence, sentences, .. } = &self.learned;
        let confidence = confidence.map(|confidence| format!(", confidence {confidence:.2}"));
        let mut lines =
            vec![format!("{word} (method {method}{}) is near:", confidence.unwrap_or_default())];
        lines.extend(neighbour_lines(&self.neighbours));
        for (number, sentence) in (1..).zip(sentences) {
            let ci = sentence.ci.map(|ci| format!(" (CI {ci:.4})")).unwrap_or_default();
            if !sentence.substitutes.is_empty() {
                let words: Vec<_> = sentence.substitutes.iter().map(|found| &*found.word).collect();
                lines
                    .extend([String::new(), format!("Sentence {number}, its slot's substitutes:")]);
                lines.extend(words.chunks(7).map(|words| format!("  {}", words.join(", "))));
            }
            if method.runs_language_model() && *method != Method::SubstitutesIsf {
                continue;
            }
            let columns = if sentence.ci.is_some() { "CWI and weight" } else { "weight" };
            lines.extend([String::new(), format!("Sentence {number}{ci}, each word's {columns}:")]);
            lines.extend(context_lines(sentence));
        }
        lines
    }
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
