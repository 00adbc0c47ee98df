//! What flatters a rank, scored apart: another form of the word, and a sentence that was trained on.

use std::path::{Path, PathBuf};

use wug_runtime::{Error, Method, Result, Space};

use super::benchmarks::Outcome;
use super::document::{Block, Cell, Figure, Row, Section, heading, paragraph, table};
use super::measure::Results;
use super::task::Task;
use crate::eval::Measure::{self, MedianRank, Mrr};
use crate::eval::items::Item;
use crate::eval::subsets;

/// What is known of each item of a ranked benchmark, whatever the method.
pub(super) struct Traits {
    task: Task,
    inflected: Vec<bool>,
    /// If there is a corpus to look in.
    in_corpus: Option<Vec<bool>>,
}

/// The traits of each benchmark's items. `corpus` is a folder of text, which is read once for all.
pub(super) fn traits(
    space: &Space,
    benchmarks: &[(Task, Vec<Item>)],
    corpus: Option<&Path>,
) -> Result<Vec<Traits>> {
    let all_items: Vec<&Item> = benchmarks.iter().flat_map(|(_, items)| items).collect();
    let search = |folder| subsets::in_corpus(&text_files(folder)?, &all_items);
    let mut found = corpus.map(search).transpose()?.map(Vec::into_iter);

    let of_benchmark = |(task, items): &(Task, Vec<Item>)| Traits {
        task: *task,
        inflected: subsets::inflected(space, items),
        in_corpus: found.as_mut().map(|found| found.take(items.len()).collect()),
    };
    Ok(benchmarks.iter().map(of_benchmark).collect())
}

fn text_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.contains(".txt") && !name.starts_with('.') {
            paths.push(path);
        }
    }
    Ok(paths)
}

pub(super) fn section(results: &Results) -> Section {
    let mut blocks = Vec::new();
    if let Some(spelling) = spelling_table(results) {
        let text = "Spelling gains most where the space has another regular form of the word, as \
                    `cellos` is of `cello`. A word that is really new has none, so the other words \
                    show what spelling is worth to it.";
        blocks.extend([heading("Spelling and inflections"), paragraph(text), spelling]);
    }

    blocks.push(heading("Sentences that a space was trained on"));
    blocks.push(paragraph(
        "The definitions come from Wikipedia. The 100 million tokens of it that wug's desktop space \
         was trained on hold 51 of the 299 word for word, and 15 sentences of the draw of natural-1 \
         that wug's own results use. Their words were never targets of fitting, but the true vectors \
         were trained on those sentences.",
    ));
    match overlap_table(results) {
        Some(overlap) => {
            let text =
                "Median ranks, apart for the items with a sentence in the data folder's `wiki`.";
            blocks.extend([paragraph(text), overlap]);
        }
        None => blocks.push(paragraph(
            "With a space's corpus in the data folder's `wiki`, and without `--quick`, such items \
             are scored apart here.",
        )),
    }
    Section { id: "apart", title: "What flatters a rank", blocks }
}

/// The items whose flag is `wanted`.
#[derive(Clone, Copy)]
struct Subset<'a> {
    task: Task,
    flags: &'a [bool],
    wanted: bool,
}

impl Subset<'_> {
    fn scored(self, outcome: &Outcome) -> usize {
        outcome.scores[&self.task].only(self.flags, self.wanted).coverage().items
    }

    fn cell(self, outcome: &Outcome, measure: Measure) -> Cell {
        let estimate = outcome.scores[&self.task].only(self.flags, self.wanted).estimate(measure);
        Some(Figure::measured(estimate, measure.decimals())).into()
    }
}

fn spelling_table(results: &Results) -> Option<Block> {
    let context = results.of(Method::Wug, false)?;
    let spelling = results.outcomes(false).find(|outcome| outcome.entrant.uses_spelling())?;
    let mut rows = Vec::new();
    for Traits { task, inflected, .. } in &results.traits {
        for (name, wanted) in [("inflections", true), ("other words", false)] {
            let subset = Subset { task: *task, flags: inflected, wanted };
            let cells = [
                Cell::number(subset.scored(spelling) as f64, 0),
                subset.cell(context, MedianRank),
                subset.cell(spelling, MedianRank),
                subset.cell(context, Mrr),
                subset.cell(spelling, Mrr),
            ];
            rows.push(Row::ours(&format!("{task}, {name}"), cells));
        }
    }
    let columns = [
        "words",
        "scored",
        "median rank, context only",
        "with spelling",
        "MRR, context only",
        "with spelling",
    ];
    (!rows.is_empty()).then(|| table("spelling", columns, rows))
}

fn overlap_table(results: &Results) -> Option<Block> {
    let first = results.compared().next()?;
    let mut columns = vec!["method".to_owned()];
    let mut subsets = Vec::new();
    for Traits { task, in_corpus, .. } in &results.traits {
        let flags = in_corpus.as_ref()?;
        for (name, wanted) in [("in the corpus", true), ("others", false)] {
            let subset = Subset { task: *task, flags, wanted };
            let scored = subset.scored(first);
            if scored > 0 {
                columns.push(format!("{task}, {scored} {name}"));
                subsets.push(subset);
            }
        }
    }
    let row = |outcome: &Outcome| {
        let cells = subsets.iter().map(|subset| subset.cell(outcome, MedianRank));
        Row::ours(&outcome.entrant.full_name(), cells)
    };
    (!subsets.is_empty()).then(|| table("overlap", columns, results.compared().map(row)))
}
