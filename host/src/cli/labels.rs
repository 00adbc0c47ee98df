//! `pick`, `match` and `compile`, which share the flags that name an application's labels.

use std::path::{Path, PathBuf};

use wug_runtime::files::check_outputs;

use super::info::save_and_describe;
use super::learning::LearningArgs;
use super::output::warn;
use super::{Output, SpaceArg};
use crate::{
    Choice, Columns, Error, Examples, Labels, Learner, Lexicon, Matched, Method, NoLabel, Options,
    Picked, Result, Slot, Task,
};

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
struct LabelArgs {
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
    fn open(&self, task: Task, things: Option<&Path>) -> Result<(Labels, Lexicon)> {
        let space = self.space.open()?;
        let learner = self.learning.learner(&space)?;
        let lexicon = self.lexicon.as_ref().map(|path| Lexicon::open_for(path, &space));
        let lexicon = lexicon.transpose()?.unwrap_or_else(|| Lexicon::new(&space));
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
fn completed(mut labels: Labels, things: Option<&Path>) -> Result<Labels> {
    if let Some(path) = things {
        labels = labels.with_things(Examples::open(path, &Columns::default())?)?;
    }
    labels.warnings().for_each(warn);
    Ok(labels)
}

/// The likeliest labels, each with its probability.
fn choice_lines(labels: &[Choice]) -> Vec<String> {
    let likely = labels.iter().take_while(|one| one.probability >= 0.005).count();
    let shown = labels.iter().take(likely.clamp(1, SHOWN));
    shown.map(|one| format!("  {:3.0}%  {}", 100.0 * one.probability, one.label)).collect()
}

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
        output.print(&labels.pick(&lexicon, &self.word, &self.sentences)?, pick_lines)
    }
}

pub(super) fn pick_lines(Picked { word, label, labels, .. }: &Picked) -> Vec<String> {
    let verdict = format!("{word}: {}", label.as_deref().unwrap_or("unsure, so no label"));
    [vec![verdict], choice_lines(labels)].concat()
}

#[derive(clap::Args)]
pub(super) struct Match {
    /// The request
    sentence: String,
    #[command(flatten)]
    labels: LabelArgs,
    /// A file with slot:value, a tab or a comma, and a wording of it on each line
    #[arg(long, value_name = "FILE")]
    things: Option<PathBuf>,
}

impl Match {
    pub fn run(self, output: Output) -> Result<()> {
        let (labels, lexicon) = self.labels.open(Task::Match, self.things.as_deref())?;
        output.print(&labels.match_request(&lexicon, &self.sentence)?, match_lines)
    }
}

pub(super) fn match_lines(matched: &Matched) -> Vec<String> {
    let Matched { labels, unknown, slots, reason, commands, .. } = matched;
    let mut lines = Vec::new();
    for command in commands {
        let value = |it: &Slot| Some(format!(" {}={}", it.slot, it.value.as_ref()?));
        let values: String = command.slots.iter().filter_map(value).collect();
        lines.push(format!("{}{values}", command.label));
    }
    if commands.is_empty() {
        let because = match reason {
            Some(NoLabel::Negated) => ": the request is negated",
            Some(NoLabel::Question) => ": the request is a question",
            Some(NoLabel::Statement) => ": the request is a statement",
            Some(NoLabel::Unexplained) => ": part of the request is unexplained",
            _ => " surely enough",
        };
        lines.push(format!("No label fits{because}."));
    }
    if commands.len() < 2 {
        lines.extend(choice_lines(labels));
    }

    let own = commands.iter().flat_map(|command| &command.slots);
    let all = own.chain(slots.iter().filter(|_| commands.is_empty()));
    for Slot { slot, text, likeliest, .. } in all.filter(|slot| slot.value.is_none()) {
        lines.push(format!("Which {slot} is \"{text}\"? Perhaps: {}", likeliest.join(", ")));
    }
    if !unknown.is_empty() {
        lines.push(format!("Unknown: {}", unknown.join(", ")));
    }
    lines
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tasks").required(true).multiple(true))]
pub(super) struct Compile {
    /// A labels file for `wug pick`
    #[arg(long, value_name = "FILE", group = "tasks")]
    pick: Option<PathBuf>,
    /// A labels file for `wug match`
    #[arg(long = "match", value_name = "FILE", group = "tasks")]
    matching: Option<PathBuf>,
    /// The values of its slots: slot:value, a tab or a comma, and a wording on each line
    #[arg(long, value_name = "FILE", requires = "matching")]
    things: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    space: SpaceArg,
    /// The space to write, which may be the one that is read
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Compile {
    pub fn run(self, output: Output) -> Result<()> {
        check_outputs(self.pick.iter().chain(&self.matching).chain(&self.things), [&self.output])?;
        let mut space = self.space.open()?;
        for (task, path) in [(Task::Pick, &self.pick), (Task::Match, &self.matching)] {
            let Some(path) = path else { continue };
            let learner = Learner::new(&space, Options::new(Method::default_for(space.view())))?;
            let labels =
                Labels::of(&learner, task, &Lexicon::new(&space), self.columns.read(path)?)?;
            let things = self.things.as_deref().filter(|_| task == Task::Match);
            space = completed(labels, things)?.compile()?;
        }
        save_and_describe(&space, &self.output, output)
    }
}
