//! The benchmarks that the papers do not have.

use super::benchmarks::Outcome;
use super::document::{Block, Cell, Figure, Row, Section, heading, paragraph};
use super::results::Results;
use super::tables::{measured, methods_table};
use super::task::{Column, LENGTHS, Task};
use super::{Depth, Plan};
use crate::eval::Measure::{MedianRank, Mrr, Spearman};

const KINDS: &str = "A word is learned from one sentence, without its spelling, and an answer is right \
    if it is a word of the right kind, such as an animal or a tool. `first` and `in five` count a \
    method's guesses, or its vector's nearest words if it makes none. `echo` is the share with one of \
    the sentence's own words among the five nearest. The kinds and their words are model-labelled, and \
    the telling sentences are model-written.";

pub(super) fn all_chimeras() -> Vec<Column> {
    LENGTHS.map(|length| Task::AllChimeras(length).by(Spearman)).into()
}

pub(super) fn natural() -> Vec<Column> {
    [1, 4].map(|length| [MedianRank, Mrr].map(|measure| Task::Natural(length).by(measure))).concat()
}

pub(super) fn section(plan: &Plan, results: &Results) -> Section {
    let chimeras =
        "The papers test on a third of the items, which is too few to order most methods.";
    let mut sentences =
        "Ranked like definitions, but learned from one or four ordinary sentences.".to_owned();
    if plan.depth == Depth::Usual {
        sentences += &format!(
            " Methods with CWI or a masked model run on the first {} words of natural-4, unless with `--full`.",
            Depth::COSTLY_ITEMS
        );
    }
    let mut blocks = Vec::new();
    for (title, text, id, columns) in [
        ("All the chimeras", chimeras, "all-chimeras", all_chimeras()),
        ("Natural sentences", &sentences, "natural", natural()),
    ] {
        let rows: Vec<Row> = results.compared().filter_map(|it| measured(it, &columns)).collect();
        if !rows.is_empty() {
            blocks.extend([heading(title), paragraph(text), methods_table(id, columns, rows)]);
        }
    }
    blocks.extend(kinds(results));
    Section { id: "more-data", title: "More data", blocks }
}

fn kinds(results: &Results) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (set, title, id) in [
        ("everyday", "The right kind of thing, in everyday sentences", "kinds-everyday"),
        ("telling", "The same, in telling sentences", "kinds-telling"),
    ] {
        let row = |outcome: &Outcome| {
            let score = outcome.kinds.get(set)?;
            let shares =
                [(score.first, score.first_interval), (score.in_five, score.in_five_interval)];
            let shares = shares
                .map(|(value, ends)| Figure { interval: Some(ends), ..Figure::new(value, 2) });
            let rest = [score.nearest_first, score.nearest_in_five, score.echo].map(Some);
            let rest =
                rest.into_iter().chain([score.confidence_auc]).map(|value| Cell::number(value, 2));
            Some(Row::ours(&outcome.entrant.name, shares.map(Cell::Figure).into_iter().chain(rest)))
        };
        let rows: Vec<Row> = results.outcomes.iter().filter_map(row).collect();
        let columns =
            ["first", "in five", "nearest, first", "nearest, in five", "echo", "confidence AUC"];
        if !rows.is_empty() {
            let text = blocks.is_empty().then(|| paragraph(KINDS));
            blocks.extend(
                [heading(title)].into_iter().chain(text).chain([methods_table(id, columns, rows)]),
            );
        }
    }
    blocks
}
