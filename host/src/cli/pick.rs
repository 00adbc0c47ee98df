use super::Output;
use super::labels::{LabelArgs, choice_lines};
use crate::{Picked, Result, Task};

#[derive(clap::Args)]
pub(super) struct Pick {
    /// The word, or a term of several words
    word: String,
    /// Sentences that hold the word, or ___ in its place. A known or learned word needs none
    #[arg(value_name = "SENTENCE")]
    sentences: Vec<String>,
    #[command(flatten)]
    labels: LabelArgs,
}

impl Pick {
    pub fn run(self, output: Output) -> Result<()> {
        let (labels, lexicon) = self.labels.open(Task::Pick, None)?;
        output.print(&labels.pick(&lexicon, &self.word, &self.sentences)?, lines)
    }
}

pub(super) fn lines(Picked { word, label, labels, .. }: &Picked) -> Vec<String> {
    let verdict = format!("{word}: {}", label.as_deref().unwrap_or("unsure, so no label"));
    [vec![verdict], choice_lines(labels)].concat()
}
