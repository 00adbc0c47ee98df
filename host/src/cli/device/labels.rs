//! `wug device pick`, `match` and `labels`.

use std::path::PathBuf;

use serde_json::json;
use wug_core::Task;

use super::super::Output;
use super::super::labels::{ColumnArgs, match_lines, pick_lines};
use super::super::output::warn;
use crate::device::{Chosen, Device};
use crate::{Matched, Picked, Result};

#[derive(clap::Args)]
pub(super) struct Pick {
    /// The word, or a term of several words
    word: String,
    /// More sentences that hold the word, or ___ in its place
    #[arg(value_name = "SENTENCE")]
    sentences: Vec<String>,
    /// Leave out the evidence of spelling
    #[arg(long)]
    no_spelling: bool,
    /// The probability that a label needs
    #[arg(long, value_name = "P")]
    threshold: Option<f32>,
}

#[derive(clap::Args)]
pub(super) struct Match {
    /// The request
    sentence: String,
    /// The probability that a label needs
    #[arg(long, value_name = "P")]
    threshold: Option<f32>,
}

#[derive(clap::Args)]
pub(super) struct Labels {
    /// The command that the labels are for
    #[arg(value_enum)]
    task: TaskName,
    /// Add the examples of this labels file
    #[arg(long, value_name = "FILE")]
    add: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
    /// Remove the examples that were added to this label
    #[arg(long, value_name = "LABEL", conflicts_with = "add")]
    remove: Option<String>,
    /// Remove every example that was added
    #[arg(long, conflicts_with_all = ["add", "remove"])]
    remove_all: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TaskName {
    Pick,
    Match,
    /// The values of match's slots
    Things,
}

impl Pick {
    pub fn run(self, device: &mut Device, output: Output) -> Result<()> {
        let chosen = device.pick(&self.word, &self.sentences, self.threshold, self.no_spelling)?;
        let Chosen { matched: Matched { label, labels, .. }, instructions } = &chosen;
        let report = json!({ "word": self.word, "label": label, "labels": labels, "instructions": instructions });
        output
            .print(&report, |_| pick_lines(&Picked::new(self.word, label.clone(), labels.clone())))
    }
}

impl Match {
    pub fn run(self, device: &mut Device, output: Output) -> Result<()> {
        let chosen = device.match_request(&self.sentence, self.threshold)?;
        output.print(&chosen, |chosen| match_lines(&chosen.matched))
    }
}

impl Labels {
    pub fn run(self, device: &mut Device, output: Output) -> Result<()> {
        let task = match self.task {
            TaskName::Pick => Task::Pick,
            TaskName::Match => Task::Match,
            TaskName::Things => Task::Things,
        };
        let mut added = 0;
        if let Some(path) = &self.add {
            let examples = self.columns.read(path)?;
            examples.warnings.iter().for_each(|warning| warn(warning));
            let outcome = device.add_examples(task, &examples.rows, path)?;
            added = outcome.examples;
            for example in outcome.passed_over {
                let place = format!("{}:{}", path.display(), example.line);
                warn(&format!("{place}: \"{}\" has no word that the device knows", example.text));
            }
        } else if self.remove.is_some() || self.remove_all {
            device.remove_labels(task, self.remove.as_deref())?;
        }
        let labels = device.labels(task)?;
        output.print(&json!({ "labels": labels, "added": added }), |_| labels.clone())
    }
}
