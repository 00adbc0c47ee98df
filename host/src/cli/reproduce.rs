use std::path::PathBuf;

use wug_lab::reproduce::{self, Depth, Paper, Plan};

use super::{Output, SpaceArg, output::warn};
use crate::{ImportOptions, MaskedModel, Result, Space};

#[derive(clap::Args)]
pub(super) struct Reproduce {
    #[command(flatten)]
    space: SpaceArg,
    /// Rank among all the words of the space that --space was pruned from
    #[arg(long, value_name = "FILE")]
    parent: Option<PathBuf>,
    /// Spaces trained as --space was but on less text, for the curve over corpus size
    #[arg(long, value_name = "FILE", num_args = 1..)]
    smaller: Vec<PathBuf>,
    /// Vectors for the benchmarks' words that were made elsewhere. Each file gets rows under its name
    #[arg(long, value_name = "FILE", num_args = 1..)]
    vectors: Vec<PathBuf>,
    /// Add the methods that use this masked language model: a folder or a Hugging Face name
    #[arg(long, value_name = "MODEL")]
    mlm: Option<PathBuf>,
    /// The folder that `wug data fetch` filled [default: $WUG_DATA, or else data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder for report.html, report.md and report.json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Run only this paper's methods and benchmarks
    #[arg(long, value_enum, value_name = "PAPER")]
    only: Option<Paper>,
    /// Run a little of everything, to check that it works
    #[arg(long)]
    quick: bool,
    /// Run costly methods on all of CRW and natural-4 too, which can take hours
    #[arg(long, conflicts_with = "quick")]
    full: bool,
    /// Seeds the shuffles, the samples and the methods that draw at random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Reproduce {
    pub fn run(self, output: Output) -> Result<()> {
        let named = |path: &PathBuf| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            Ok((name, crate::import(path, &ImportOptions::default())?))
        };
        let plan = Plan {
            smaller: self.smaller.iter().map(Space::open).collect::<Result<_>>()?,
            vectors: self.vectors.iter().map(named).collect::<Result<_>>()?,
            space: self.space.open()?,
            parent: self.parent.map(Space::open).transpose()?,
            masked_model: self.mlm.map(MaskedModel::open).transpose()?,
            data: super::data_folder(self.data),
            seed: self.seed,
            depth: match (self.quick, self.full) {
                (true, _) => Depth::Quick,
                (_, true) => Depth::Full,
                _ => Depth::Usual,
            },
            only: self.only,
        };
        let (report, written) = reproduce::report(plan, &self.output)?;
        report.warnings.iter().for_each(|warning| warn(warning));
        output.print(&report, |_| written.iter().map(|path| path.display().to_string()).collect())
    }
}
