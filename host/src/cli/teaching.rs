//! What the host's commands and the device's share: the arguments of `teach`, and the lines that say
//! what a word means.

use wug_core::Correction;

use crate::Guess;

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
    pub not: bool,
    /// Take back what was said of this meaning or, with none, all that the word was taught
    #[arg(long)]
    pub undo: bool,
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
