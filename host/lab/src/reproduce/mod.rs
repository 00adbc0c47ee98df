//! Every table and figure of Kabbach et al. 2019 and Liu et al. 2019, measured on one space.

mod benchmarks;
mod chart;
mod claims;
mod document;
mod entrants;
mod experiments;
mod gaps;
mod html;
mod kabbach;
mod liu;
mod markdown;
mod more;
mod published;
mod results;
mod setting;
mod tables;
mod task;

use std::io::Write;
use std::path::{Path, PathBuf};

use wug_runtime::{Error, MaskedModel, Result, Space, files, require};

pub use self::document::Document;
use self::results::Results;
use self::task::Task;
use crate::eval::crw::Effort;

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

    fn most_natural_words(self, is_costly: bool) -> usize {
        if self == Self::Usual && is_costly { Self::COSTLY_ITEMS } else { usize::MAX }
    }

    fn most_of_crw(self) -> Effort {
        if self == Self::Quick { Self::QUICK_CRW } else { Effort::FULL }
    }

    /// Over the thousand words of the natural sentences, the seed matters less.
    fn seeds(self, task: Task) -> usize {
        if self == Self::Usual && matches!(task, Task::Natural(_)) { 2 } else { self.runs() }
    }

    /// The shuffles of an incremental run, and the seeds of a one-shot one.
    fn runs(self) -> usize {
        if self == Self::Quick { 2 } else { crate::eval::SHUFFLES }
    }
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

    /// Whether CRW is the test set, rather than the development set.
    fn has_official_crw(&self) -> bool {
        self.data.join("crw").is_dir()
    }

    /// Refuses now what would otherwise stop a long run near its end.
    fn check(&self) -> Result<()> {
        let own = self.space.info();
        for smaller in &self.smaller {
            let tokens = smaller.info().tokens;
            require!(
                tokens.is_some() && tokens < own.tokens,
                BadOption,
                "{} is not known to come from fewer tokens than the space",
                smaller.path().unwrap_or("a smaller space".as_ref()).display()
            );
        }
        for (name, vectors) in &self.vectors {
            let found = vectors.view().dimensions();
            require!(
                found == own.dimensions,
                WrongSpace,
                "the vectors of {name} have {found} dimensions, but the space has {}",
                own.dimensions
            );
        }
        Ok(())
    }
}

/// Runs the plan and describes what came of it.
pub fn report(plan: &Plan) -> Result<Document> {
    plan.check()?;
    let results = Results::measure(plan)?;
    let sections = [
        Some(gaps::section(plan, &results)),
        Some(claims::section(plan, &results)),
        plan.covers(Paper::Kabbach).then(|| kabbach::section(&results)),
        plan.covers(Paper::Liu).then(|| liu::section(&results)),
        plan.only.is_none().then(|| more::section(plan, &results)),
        Some(experiments::section(plan, &results)),
        Some(setting::section(plan, &results)),
    ];
    let sections = sections.into_iter().flatten().filter(|section| !section.blocks.is_empty());
    let title = "Two papers on learning words from a few sentences";
    Ok(Document::new(title, sections.collect(), results.warnings))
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
