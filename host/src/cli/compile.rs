use std::path::PathBuf;

use wug_runtime::files::check_outputs;

use super::info::save_and_describe;
use super::labels::{ColumnArgs, completed};
use super::{Output, SpaceArg};
use crate::{Labels, Learner, Lexicon, Method, Options, Result, Task};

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
            space = completed(labels, self.things.as_deref().filter(|_| task == Task::Match))?
                .compile()?;
        }
        save_and_describe(&space, &self.output, output)
    }
}
