use std::path::PathBuf;

use serde::Serialize;
use wug_runtime::{LockedLexicon, require};

use super::teaching::{Meanings, TeachingArgs};
use super::{Output, SpaceArg};
use crate::{Error, Guess, Learned, Lexicon, Result, Space};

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
        let file = LockedLexicon::open(&self.lexicon)?;
        let mut lexicon = Lexicon::locked_for(&file, &space)?;
        self.change(&mut lexicon, &space)?;
        let outcome = match lexicon.show(&space, &self.teaching.word)? {
            Some(shown) => Outcome::of(shown.learned),
            None => Outcome { word: self.teaching.word, ..Outcome::default() },
        };
        file.store(&lexicon)?;

        output.print(&outcome, |Outcome { word, meaning, ruled_out, guesses, .. }| {
            Meanings { word, meaning: meaning.as_deref(), ruled_out, guesses }
                .lines_after_teaching()
        })
    }

    fn change(&self, lexicon: &mut Lexicon, space: &Space) -> Result<()> {
        let word = &self.teaching.word;
        let meaning = self.teaching.meaning();
        if self.teaching.undo {
            require!(
                lexicon.unteach(space, word, meaning.as_deref())?,
                "there is nothing to undo: \"{word}\" was not taught{}",
                if meaning.is_some() { " that" } else { "" }
            );
            return Ok(());
        }

        let meaning = meaning.unwrap_or_default();
        let taught = match self.teaching.not {
            true => lexicon.rule_out(space, word, &meaning),
            false => lexicon.teach(space, word, &meaning),
        };
        taught.map(drop).map_err(|cause| match cause {
            Error::UnknownWord { .. } => Error::Request(format!(
                "a meaning must be made of known words, but it has the {cause}"
            )),
            other => other,
        })
    }
}

impl Outcome {
    fn of(learned: Learned) -> Self {
        let Learned { word, meaning, ruled_out, guesses, confidence, .. } = learned;
        Self { word, meaning, ruled_out, guesses, confidence }
    }
}
