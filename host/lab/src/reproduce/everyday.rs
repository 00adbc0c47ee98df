//! Every method on what people say: is the learned word the right kind of thing?

use std::collections::BTreeSet;

use super::benchmarks::Outcome;
use super::document::{Block, Cell, Figure, Row, Section, heading, paragraph, table};
use super::measure::Results;
use crate::eval::KindsScore;

const DECIMALS: usize = 2;

const COLUMNS: [&str; 8] = [
    "method",
    "answers by",
    "first",
    "in five",
    "nearest, first",
    "nearest, in five",
    "echo",
    "confidence AUC",
];

/// The section, if the data folder has the benchmark.
pub(super) fn section(results: &Results) -> Option<Section> {
    let sets: BTreeSet<&str> = results
        .outcomes(false)
        .flat_map(|outcome| outcome.kinds.keys())
        .map(|set| &**set)
        .collect();
    let mut blocks = vec![paragraph(
        "Neither paper tests on everyday speech. Here a word is learned from one sentence, without \
         its spelling, and an answer is right if it is a word of the right kind, such as an animal \
         or a tool. `first` and `in five` count a method's guesses, or its vector's nearest words \
         if it makes none. `echo` is the share with one of the sentence's own words among the five \
         nearest. The area under the curve (AUC) is the chance that a right first answer has more \
         confidence than a wrong one. The kinds and their words are model-labelled, and the telling \
         sentences are model-written.",
    )];
    for (set, title, id) in [
        ("everyday", "Everyday sentences", "kinds-everyday"),
        ("telling", "Telling sentences", "kinds-telling"),
    ] {
        if sets.contains(set) {
            blocks.extend([heading(title), set_table(id, results, set)]);
        }
    }
    (!sets.is_empty()).then_some(Section { id: "kinds", title: "The right kind of thing", blocks })
}

fn set_table(id: &'static str, results: &Results, set: &str) -> Block {
    let row = |outcome: &Outcome| {
        Some(Row::ours(&outcome.entrant.full_name(), cells(outcome.kinds.get(set)?)))
    };
    table(id, COLUMNS, results.compared().filter_map(row))
}

fn cells(score: &KindsScore) -> [Cell; 7] {
    let measured = |value, interval| {
        Cell::Figure(Figure { interval: Some(interval), ..Figure::new(value, DECIMALS) })
    };
    [
        if score.has_guesses { "guesses" } else { "vector" }.into(),
        measured(score.first, score.first_interval),
        measured(score.in_five, score.in_five_interval),
        Cell::number(score.nearest_first, DECIMALS),
        Cell::number(score.nearest_in_five, DECIMALS),
        Cell::number(score.echo, DECIMALS),
        Cell::number(score.confidence_auc, DECIMALS),
    ]
}
