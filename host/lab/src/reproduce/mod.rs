//! Every table and figure of Kabbach et al. 2019 and Liu et al. 2019, measured on one space.

mod benchmarks;
mod chart;
mod claims;
mod document;
mod entrants;
mod example;
mod experiments;
mod gaps;
mod kabbach;
mod liu;
mod pages;
mod published;
mod results;
mod setting;
mod task;

use std::path::{Path, PathBuf};

use wug_runtime::{Error, MaskedModel, Result, Space, files, require};

pub use self::document::Document;
use self::{document::Section, results::Results};

/// One of the two papers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Paper {
    /// Kabbach, Gulordava and Herbelot 2019
    Kabbach,
    /// Liu, McCarthy and Korhonen 2019
    Liu,
}

/// How much of each protocol is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Enough to see that everything works.
    Quick,
    /// The papers' own rows in full, and caps on what is costly among the rest.
    Usual,
    /// Everything in full.
    Full,
}

/// What to measure.
pub struct Plan {
    /// The space that every method runs in.
    pub space: Space,
    /// The space that it was pruned from, to rank in.
    pub parent: Option<Space>,
    /// Spaces that were trained as it was but on less text, for the curve over corpus size.
    pub smaller: Vec<Space>,
    /// Vectors for the benchmarks' words that were made elsewhere, and the name of each one's row.
    pub vectors: Vec<(String, Space)>,
    /// For the methods that use one.
    pub masked_model: Option<MaskedModel>,
    /// The folder that `wug data fetch` fills.
    pub data: PathBuf,
    /// Seeds the shuffles, the samples and the methods that draw at random.
    pub seed: u64,
    /// How much of each protocol is run.
    pub depth: Depth,
    /// Only this paper's methods and benchmarks.
    pub only: Option<Paper>,
}

impl Plan {
    fn covers(&self, paper: Paper) -> bool {
        self.only.is_none_or(|only| only == paper)
    }

    /// Refuses now what would otherwise stop a long run near its end.
    fn check(&self, folder: &Path) -> Result<()> {
        let own = self.space.info();
        for smaller in &self.smaller {
            let name = smaller.path().unwrap_or("a smaller space".as_ref()).display();
            let cause = "is not known to come from fewer tokens than the space";
            let tokens = smaller.info().tokens;
            require!(tokens.is_some() && tokens < own.tokens, BadOption, "{name} {cause}");
        }
        for (name, vectors) in &self.vectors {
            let [found, wanted] = [vectors.view().dimensions(), own.dimensions];
            let cause = format!("have {found} dimensions, but the space has {wanted}");
            require!(found == wanted, WrongSpace, "the vectors of {name} {cause}");
        }
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        files::check_writable(folder.join("report.html"))
    }
}

/// Runs the plan, and writes what came of it to `folder`. Gives the report, and its files.
pub fn report(mut plan: Plan, folder: &Path) -> Result<(Document, Vec<PathBuf>)> {
    plan.check(folder)?;
    plan.smaller.sort_by_key(|space| space.view().meta().tokens);
    let results = Results::measure(plan)?;
    let sections = [
        ("gaps", "What came out", gaps::blocks(&results)),
        ("claims", "The papers' claims", claims::blocks(&results)),
        ("kabbach", "Kabbach et al.", kabbach::blocks(&results)),
        ("liu", "Liu et al.", liu::blocks(&results)),
        ("more-data", "More data", experiments::more_data(&results)),
        ("experiments", "What moves a score", experiments::blocks(&results)),
        ("setting", "The setting", setting::blocks(&results)),
    ];
    let sections = sections.into_iter().filter(|(_, _, blocks)| !blocks.is_empty());
    let sections = sections.map(|(id, title, blocks)| Section { id, title, blocks }).collect();
    let title = "Two papers on learning words from a few sentences";
    let document = Document { version: 1, title, warnings: results.warnings, sections };
    let written = pages::save(&document, folder)?;
    Ok((document, written))
}
