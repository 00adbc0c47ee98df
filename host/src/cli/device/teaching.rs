//! `wug device teach`, `guess` and `listen`.

use serde::Serialize;

use super::super::Output;
use super::super::teaching::{Meanings, TeachingArgs};
use crate::Result;
use crate::device::{Device, Heard, Listened};

#[derive(clap::Args)]
pub(super) struct Listen {
    /// What was said
    utterance: String,
    /// Show what would be learned, and store nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    listened: Listened,
    stored: bool,
}

pub(super) fn teach(teaching: &TeachingArgs, device: &mut Device, output: Output) -> Result<()> {
    let meaning = teaching.meaning().unwrap_or_default();
    let heard = device.teach(&teaching.word, teaching.correction(), &meaning);
    output.print(&heard?, |heard| meanings(heard).lines_after_teaching())
}

impl Listen {
    pub fn run(self, device: &mut Device, output: Output) -> Result<()> {
        let listened = device.listen(&self.utterance, self.dry_run)?;
        output.print(
            &Outcome { listened, stored: !self.dry_run },
            |Outcome { listened, stored }| {
                let mut lines: Vec<_> = listened.words.iter().flat_map(heard_lines).collect();
                let unlearned = listened.unlearned.iter().zip(&listened.causes);
                lines.extend(
                    unlearned.map(|(word, cause)| format!("{word} was not learned: {cause}")),
                );
                if lines.is_empty() {
                    lines.push("No new words.".into());
                } else if !stored {
                    lines.push("Nothing was stored.".into());
                }
                lines
            },
        )
    }
}

pub(super) fn heard_lines(heard: &Heard) -> Vec<String> {
    let lines = meanings(heard).lines();
    if lines.is_empty() { vec![format!("{} (no guesses)", heard.word)] } else { lines }
}

fn meanings(heard: &Heard) -> Meanings<'_> {
    let Heard { word, meaning, ruled_out, guesses, .. } = heard;
    Meanings { word, meaning: meaning.as_deref(), ruled_out, guesses }
}
