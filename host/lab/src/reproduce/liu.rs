//! Tables 1 and 2, Figure 1, Appendix B and the MEN check of Liu et al.

use wug_runtime::{Lexicon, Method};

use super::Paper;
use super::benchmarks::Outcome;
use super::chart::{Chart, Series};
use super::document::{Block, Cell, Figure, Row, Section, heading, paragraph, table};
use super::entrants::Variant;
use super::published::{self, CRW_DEVIATIONS, ELEPHANT_BISON, NEIGHBOURS};
use super::results::Results;
use super::tables::paper_table;
use super::task::{ONE_SHOT, Task};
use crate::eval::Measure::Spearman;
use crate::eval::crw::COUNTS;

pub(super) fn section(results: &Results) -> Section {
    let mut blocks = vec![
        heading("Table 1: definitions and chimeras"),
        paragraph(
            "One-shot. `context2vec` is ranked and compared among that model's own target vectors. \
             The paper only quotes mem2vec, and so does this report. `wug` centres the rows that it \
             reads, so `a-la-carte` is also shown centred.",
        ),
        paper_table("liu-1", results, Paper::Liu, &ONE_SHOT),
        heading("Table 2: neighbours of a chimera"),
        paragraph(format!("Learned from “{ELEPHANT_BISON}”.")),
        table_2(results),
    ];
    if let Some(chart) = figure_1(results) {
        blocks.extend([
            heading("Figure 1: Contextual Rare Words"),
            paragraph("Only our curves: the paper does not print its figure's values."),
            Block::Chart(chart),
            paragraph(
                "Each trial draws disjoint samples of 1, 2, 4 … contexts from a pool for each word; \
                 a word with too few for that repeats some across sizes. The protocol is a pool of \
                 255 and 100 trials. A row that shows less was capped to save time, which `--full` \
                 lifts.",
            ),
            crw_table("crw", results.uncentred()),
            heading("Appendix B: deviations over CRW's trials"),
            appendix_b(results),
        ]);
    }
    blocks.extend([heading("MEN"), men(results)]);
    Section { id: "liu", title: "Liu et al.", blocks }
}

fn table_2(results: &Results) -> Block {
    let measured = |outcome: &Outcome| {
        let learner = outcome.entrant.learner();
        let word = "elephant_bison";
        let space = learner.space();
        // A space that knows none of the sentence's words has no row.
        let vector = learner.learn(word, &[ELEPHANT_BISON]).ok()?.vector;
        let near = space.nearest(&Lexicon::new(space), &vector, word, 5).ok()?;
        let words: Vec<_> = near.into_iter().map(|neighbour| neighbour.word).collect();
        Some(Row::ours(&outcome.entrant.name, [Cell::Text(words.join(", "))]))
    };
    let mut rows = Vec::new();
    for (method, words) in NEIGHBOURS {
        rows.extend(results.of(method, Variant::Plain).and_then(measured));
        rows.push(Row::published(method.name(), [words.into()]));
    }
    let from_context = results.newcomers().filter(|outcome| !outcome.entrant.uses_spelling());
    rows.extend(from_context.filter_map(measured));
    table("liu-2", ["method", "nearest words"], rows)
}

fn figure_1(results: &Results) -> Option<Chart> {
    let line = |outcome: &Outcome| {
        let at_count = |&count| Some(outcome.figure(Task::Crw(count).by(Spearman))?.value);
        Series {
            name: outcome.entrant.name.clone(),
            y: COUNTS.iter().map_while(at_count).collect(),
        }
    };
    let is_shown = |outcome: &&Outcome| {
        outcome
            .entrant
            .method()
            .is_none_or(|method| !Paper::Kabbach.has(method) && !method.takes_steps())
    };
    let lines = results.uncentred().filter(is_shown).map(line);
    let series: Vec<Series> = lines.filter(|series| !series.y.is_empty()).collect();
    (!series.is_empty()).then(|| Chart {
        id: "crw-figure-1",
        title: "Correlation on CRW against the number of contexts",
        x_name: "contexts",
        y_name: "Spearman's correlation",
        logarithmic: false,
        x: COUNTS.map(|count| count.to_string()).into(),
        series,
    })
}

fn with_counts(first: &[&str]) -> Vec<String> {
    first.iter().map(|&name| name.into()).chain(COUNTS.map(|count| count.to_string())).collect()
}

/// Each outcome's mean correlation at every count.
pub(super) fn crw_table<'a>(
    id: &'static str,
    outcomes: impl Iterator<Item = &'a Outcome>,
) -> Block {
    let row = |outcome: &Outcome| {
        let effort = outcome.crw?;
        let effort = [effort.contexts, effort.trials].map(|count| Cell::number(count as f64, 0));
        let brief = |figure| Figure { deviation: None, decimals: 3, ..figure };
        let means =
            COUNTS.map(|count| outcome.figure(Task::Crw(count).by(Spearman)).map(brief).into());
        Some(Row::ours(&outcome.entrant.name, effort.into_iter().chain(means)))
    };
    table(id, with_counts(&["method", "pool", "trials"]), outcomes.filter_map(row))
}

fn appendix_b(results: &Results) -> Block {
    let measured = |outcome: &Outcome| {
        let deviation = |count| outcome.figure(Task::Crw(count).by(Spearman))?.deviation;
        Row::ours(&outcome.entrant.name, COUNTS.map(|count| Cell::number(deviation(count), 4)))
    };
    let mut rows = Vec::new();
    for (method, deviations) in CRW_DEVIATIONS {
        rows.extend(results.of(method, Variant::Plain).map(measured));
        rows.push(Row::published(method.name(), deviations.map(|value| Cell::number(value, 4))));
    }
    table("liu-appendix-b", with_counts(&["method"]), rows)
}

fn men(results: &Results) -> Block {
    let mut rows = Vec::new();
    for (name, method, value) in [
        ("the space", Method::Additive, published::MEN_LIU),
        ("context2vec's target vectors", Method::Context2vec, published::MEN_CONTEXT2VEC),
    ] {
        let measured =
            |outcome: &Outcome| Row::ours(name, [outcome.figure(Task::Men.by(Spearman)).into()]);
        rows.extend(results.of(method, Variant::Plain).map(measured));
        rows.push(Row::published(name, [Cell::number(value, 2)]));
    }
    table("men", ["vectors", "Spearman"], rows)
}
