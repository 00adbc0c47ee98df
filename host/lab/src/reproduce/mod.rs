//! Every table and figure of Kabbach et al. 2019 and Liu et al. 2019, measured on one space.

mod apart;
mod benchmarks;
mod beyond;
mod chart;
mod claims;
mod document;
mod entrants;
mod everyday;
mod html;
mod kabbach;
mod liu;
mod markdown;
mod measure;
mod published;
mod setting;
mod task;

use std::io::Write;
use std::path::{Path, PathBuf};

use wug_runtime::{Error, MaskedModel, Result, Space, files};

pub use self::document::Document;
use self::measure::Results;
use crate::eval::crw::Effort;

/// One of the two papers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Paper {
    Kabbach,
    Liu,
}

/// How much of each protocol is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Enough to see that everything works.
    Quick,
    /// The papers' own rows in full, and caps on what is costly among the rest.
    Usual,
    Full,
}

impl Depth {
    const QUICK_ITEMS: usize = 100;
    const QUICK_CRW: Effort = Effort { contexts: 3, trials: 3 };
    /// The words of natural-4 that a costly method is usually scored on.
    const COSTLY_ITEMS: usize = 250;
    /// The usual CRW trials of a row that Appendix B does not have.
    const FEWER_TRIALS: usize = 10;

    /// Of each file.
    fn most_items(self) -> usize {
        if self == Self::Quick { Self::QUICK_ITEMS } else { usize::MAX }
    }

    fn shuffles(self) -> usize {
        if self == Self::Quick { 2 } else { crate::eval::SHUFFLES }
    }
}

/// What to measure.
pub struct Plan {
    pub space: Space,
    pub parent: Option<Space>,
    pub masked_model: Option<MaskedModel>,
    /// The folder that `wug data fetch` fills.
    pub data: PathBuf,
    pub seed: u64,
    pub depth: Depth,
    /// Only this paper's methods and benchmarks.
    pub only: Option<Paper>,
}

impl Plan {
    fn covers(&self, paper: Paper) -> bool {
        self.only.is_none_or(|only| only == paper)
    }
}

/// Runs the plan and describes what came of it.
pub fn report(plan: &Plan) -> Result<Document> {
    let results = Results::measure(plan)?;
    let mut sections = vec![setting::section(plan, &results), claims::section(plan, &results)];
    if plan.covers(Paper::Kabbach) {
        sections.push(kabbach::section(&results));
    }
    if plan.covers(Paper::Liu) {
        sections.push(liu::section(&results));
    }
    if plan.only.is_none() {
        sections.extend(everyday::section(&results));
        sections.extend([
            beyond::more_data(&results),
            apart::section(&results),
            beyond::centred(&results),
        ]);
    }
    Ok(Document::new(
        "Two papers on learning words from a few sentences",
        sections,
        results.warnings,
    ))
}

/// Makes `folder`, and fails now if the report could not be written there.
pub fn check_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
    files::check_writable(folder.join("report.html"))
}

/// Writes the report's three forms and the pictures that the Markdown shows. Returns their paths.
pub fn save(document: &Document, folder: &Path) -> Result<Vec<PathBuf>> {
    let json = serde_json::to_string(document).map_err(Error::request)?;
    let forms = [("html", html::page(document)), ("md", markdown::page(document)), ("json", json)];
    let forms = forms.into_iter().map(|(ending, text)| (format!("report.{ending}"), text));
    let pictures = document.charts().map(|chart| (chart.file_name(), chart.svg()));
    let write = |(name, text): (String, String)| {
        let path = folder.join(name);
        files::replace(&path, |file| file.write_all(text.as_bytes())).map(|()| path)
    };
    forms.chain(pictures).map(write).collect()
}
