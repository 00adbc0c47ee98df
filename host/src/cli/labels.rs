//! The flags that name an application's labels, and the lines that show a choice among them.

use std::path::{Path, PathBuf};

use super::SpaceArg;
use super::learning::LearningArgs;
use super::output::warn;
use crate::{Choice, Columns, Error, Examples, Labels, Lexicon, Result, Task};

/// The labels that the text shows. `--json` gives them all.
const SHOWN: usize = 5;

#[derive(clap::Args)]
pub(super) struct ColumnArgs {
    /// The heading or the number of the labels file's column of labels [default: by what it holds]
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// The same for its column of examples
    #[arg(long, value_name = "COLUMN")]
    example_column: Option<String>,
}

impl ColumnArgs {
    pub fn read(&self, path: &Path) -> Result<Examples> {
        let columns =
            Columns { label: self.label_column.clone(), example: self.example_column.clone() };
        Examples::open(path, &columns)
    }
}

#[derive(clap::Args)]
pub(super) struct LabelArgs {
    /// A file with a label, a tab or a comma, and an example on each line [default: those that
    /// were compiled into the space]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
    /// Give no label unless it has this probability [default: 0.75 for pick, 0.5 for match]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    threshold: Option<f32>,
    #[command(flatten)]
    space: SpaceArg,
    /// Use the learned and taught words of this file, which is not changed
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    #[command(flatten)]
    learning: LearningArgs,
}

impl LabelArgs {
    pub fn open(&self, task: Task, things: Option<&Path>) -> Result<(Labels, Lexicon)> {
        let space = self.space.open()?;
        let learner = self.learning.learner(&space)?;
        let lexicon = match &self.lexicon {
            Some(path) => Lexicon::open_for(path, &space)?,
            None => Lexicon::new(&space),
        };
        let labels = match &self.labels {
            Some(path) => Labels::of(&learner, task, &lexicon, self.columns.read(path)?)?,
            None => Labels::compiled(&learner, task)?.ok_or_else(|| {
                let task = task.name();
                Error::BadOption(format!("give --labels FILE: the space has no labels for {task}"))
            })?,
        };
        let labels = completed(labels, things)?;
        let threshold = self.threshold.unwrap_or(labels.threshold());
        Ok((labels.with_threshold(threshold)?, lexicon))
    }
}

/// Gives `labels` any things, and warns of what is odd about either.
pub(super) fn completed(mut labels: Labels, things: Option<&Path>) -> Result<Labels> {
    if let Some(path) = things {
        labels = labels.with_things(Examples::open(path, &Columns::default())?)?;
    }
    labels.warnings().for_each(warn);
    Ok(labels)
}

/// The likeliest labels, each with its probability.
pub(super) fn choice_lines(labels: &[Choice]) -> Vec<String> {
    let is_worth_showing =
        |(place, choice): &(usize, &Choice)| *place == 0 || choice.probability >= 0.005;
    let shown = labels.iter().take(SHOWN).enumerate().filter(is_worth_showing);
    shown.map(|(_, one)| format!("  {:3.0}%  {}", 100.0 * one.probability, one.label)).collect()
}
