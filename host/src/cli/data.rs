use std::path::PathBuf;

use wug_lab::fetch;

use super::Output;
use crate::Result;

#[derive(clap::Args)]
pub(super) struct Data {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the benchmarks from their authors' repositories, and check them
    Fetch {
        /// The folder to fill [default: $WUG_DATA, or else data]
        #[arg(long, value_name = "DIR")]
        to: Option<PathBuf>,
        /// A server that has each file at URL/OWNER/REPOSITORY/COMMIT/PATH
        #[arg(long, value_name = "URL", default_value = fetch::GITHUB)]
        mirror: String,
    },
}

impl Data {
    pub fn run(self, output: Output) -> Result<()> {
        let Action::Fetch { to, mirror } = self.action;
        let folder = super::data_folder(to);
        let fetched @ fetch::Fetched { downloaded, kept } = &fetch::benchmarks(&mirror, &folder)?;
        let done = format!("{downloaded} files downloaded, {kept} already right");
        output
            .print(fetched, |_| vec![format!("{}: {done}", folder.display()), fetch::CREDIT.into()])
    }
}
