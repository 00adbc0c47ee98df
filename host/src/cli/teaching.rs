//! `wug teach`, and the lines that say what a word means. The device's commands share both.

use std::path::PathBuf;

use serde::Serialize;
use wug_core::Correction;
use wug_runtime::require;

use super::{Output, SpaceArg};
use crate::{Error, Guess, Learned, Lexicon, Result, Space};

const GUESSES_IN_LINE: usize = 5;

#[derive(clap::Args)]
pub(super) struct TeachingArgs {
    /// The word, or a term of several words
    pub word: String,
    /// What it means: a known or learned word, or a few
    #[arg(required_unless_present = "undo")]
    meaning: Vec<String>,
    /// The word does not mean this
    #[arg(long)]
    not: bool,
    /// Take back what was said of this meaning or, with none, all that the word was taught
    #[arg(long)]
    undo: bool,
}

impl TeachingArgs {
    /// Only `--undo` may lack it.
    pub fn meaning(&self) -> Option<String> {
        (!self.meaning.is_empty()).then(|| self.meaning.join(" "))
    }

    pub fn correction(&self) -> Correction {
        match (self.undo, self.not) {
            (true, _) => Correction::Undo,
            (_, true) => Correction::Not,
            _ => Correction::Means,
        }
    }

    fn apply(&self, lexicon: &mut Lexicon, space: &Space) -> Result<()> {
        let (word, meaning) = (&self.word, self.meaning());
        if self.undo {
            let that = if meaning.is_some() { " that" } else { "" };
            let was_taught = lexicon.unteach(space, word, meaning.as_deref())?;
            require!(was_taught, "there is nothing to undo: \"{word}\" was not taught{that}");
            return Ok(());
        }
        let teach = if self.not { Lexicon::rule_out } else { Lexicon::teach };
        match teach(lexicon, space, word, &meaning.unwrap_or_default()) {
            Err(cause @ Error::UnknownWord { .. }) => Err(Error::Request(format!(
                "a meaning must be made of known words, but it has the {cause}"
            ))),
            taught => taught.map(drop),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Teach {
    #[command(flatten)]
    teaching: TeachingArgs,
    /// The file that keeps what is taught
    #[arg(long, value_name = "FILE")]
    lexicon: PathBuf,
    #[command(flatten)]
    space: SpaceArg,
}

#[derive(Default, Serialize)]
struct Outcome {
    word: String,
    meaning: Option<String>,
    ruled_out: Vec<String>,
    guesses: Vec<Guess>,
    confidence: Option<f32>,
}

impl Teach {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        if self.teaching.undo {
            self.lexicon.metadata().map_err(Error::io(&self.lexicon))?;
        }
        let shown = Lexicon::update(&self.lexicon, &space, |lexicon| {
            self.teaching.apply(lexicon, &space)?;
            lexicon.show(&space, &self.teaching.word)
        })?;
        let outcome = match shown.map(|shown| shown.learned) {
            Some(Learned { word, meaning, ruled_out, guesses, confidence, .. }) => {
                Outcome { word, meaning, ruled_out, guesses, confidence }
            }
            None => Outcome { word: self.teaching.word, ..Outcome::default() },
        };
        output.print(&outcome, |Outcome { word, meaning, ruled_out, guesses, .. }| {
            let meaning = meaning.as_deref();
            Meanings { word, meaning, ruled_out, guesses }.lines_after_teaching()
        })
    }
}

/// What a word was taught, and what is guessed of it.
pub(super) struct Meanings<'a> {
    pub word: &'a str,
    pub meaning: Option<&'a str>,
    pub ruled_out: &'a [String],
    pub guesses: &'a [Guess],
}

impl Meanings<'_> {
    pub fn lines(&self) -> Vec<String> {
        let Self { word, meaning, ruled_out, guesses } = self;
        if let Some(meaning) = meaning {
            return vec![format!("{word} means {meaning}, as taught.")];
        }
        let mut lines = Vec::new();
        if !ruled_out.is_empty() {
            lines.push(format!("{word} does not mean {}.", ruled_out.join(" or ")));
        }
        if !guesses.is_empty() {
            let guesses: Vec<_> = guesses.iter().take(GUESSES_IN_LINE).map(guess_text).collect();
            lines.push(format!("{word} may mean: {}", guesses.join(", ")));
        }
        lines
    }

    /// The same, and first that nothing is taught, if `teach` has left it so.
    pub fn lines_after_teaching(&self) -> Vec<String> {
        let mut lines = self.lines();
        if self.meaning.is_none() && self.ruled_out.is_empty() {
            lines.insert(0, format!("Nothing is taught about {} now.", self.word));
        }
        lines
    }
}

fn guess_text(Guess { word, probability, .. }: &Guess) -> String {
    match 100.0 * probability {
        ..0.5 => format!("{word} <1%"),
        percent => format!("{word} {percent:.0}%"),
    }
}
