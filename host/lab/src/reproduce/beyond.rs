//! What the papers do not have: more items, natural sentences, and every method centred.

use super::benchmarks::Outcome;
use super::document::{Block, Cell, Figure, Row, Section, heading, paragraph, table};
use super::kabbach::COLUMNS;
use super::liu::crw_table;
use super::measure::Results;
use super::task::{LENGTHS, Task};
use crate::eval::Measure::{self, MedianRank, Mrr, Spearman};
use crate::eval::scores::contrast;

type Column = (Task, Measure);

fn natural_columns() -> Vec<Column> {
    [1, 4]
        .into_iter()
        .flat_map(|n| [(Task::Natural(n), MedianRank), (Task::Natural(n), Mrr)])
        .collect()
}

fn chimera_columns(task: fn(usize) -> Task) -> [Column; 3] {
    LENGTHS.map(|length| (task(length), Spearman))
}

/// A table of the outcomes and columns that have any scores, if there are such.
///
/// A centred figure is marked where it differs from the uncentred one beyond noise.
fn scores_table(
    id: &'static str,
    results: &Results,
    centred: bool,
    columns: &[Column],
) -> Option<Block> {
    let outcomes: Vec<&Outcome> = match centred {
        true => results.outcomes(true).collect(),
        false => results.compared().collect(),
    };
    let has = |outcome: &Outcome, (task, _): &Column| outcome.scores.contains_key(task);
    let is_run = |column: &Column| outcomes.iter().any(|outcome| has(outcome, column));
    let columns: Vec<Column> = columns.iter().copied().filter(is_run).collect();

    let row = |outcome: &&Outcome| {
        let name = outcome.entrant.name;
        let plain = results.outcomes(false).find(|plain| centred && plain.entrant.name == name);
        let cell = |&(task, measure): &Column| {
            let gain = || {
                let parts = [(1.0, outcome.scores.get(&task)?), (-1.0, plain?.scores.get(&task)?)];
                measure.is_gain(contrast(measure, &parts)?.interval)
            };
            let marked = |figure| Figure { better: gain(), ..figure };
            Cell::from(outcome.figure(task, measure).map(marked))
        };
        let name = if centred { name.into() } else { outcome.entrant.full_name() };
        let scored = columns.iter().any(|column| has(outcome, column));
        scored.then(|| Row::ours(&name, columns.iter().map(cell)))
    };
    let name = |(task, measure): &Column| match measure {
        Spearman => task.to_string(),
        _ => format!("{task}, {}", measure.name()),
    };
    let names = ["method".to_owned()].into_iter().chain(columns.iter().map(name));
    let rows = outcomes.iter().filter_map(row);
    (!columns.is_empty()).then(|| table(id, names, rows))
}

/// Says which entrants were scored on fewer of natural-4's words than the rest.
fn natural_cap(results: &Results) -> Option<Block> {
    let words = |outcome: &Outcome| Some(outcome.scores.get(&Task::Natural(4))?.runs[0].len());
    let most = results.outcomes(false).filter_map(words).max()?;
    let capped = || results.outcomes(false).filter(|outcome| words(outcome) < Some(most));
    let names: Vec<_> = capped().map(|outcome| outcome.entrant.name).collect();
    Some(paragraph(format!(
        "On natural-4, only the first {} of {most} words were run for: {}. `--full` lifts that.",
        capped().find_map(words)?,
        names.join("; ")
    )))
}

pub(super) fn more_data(results: &Results) -> Section {
    let mut blocks = vec![
        heading("All the chimeras"),
        paragraph(
            "The papers test on a third of the items, which is too few to order most methods.",
        ),
    ];
    blocks.extend(scores_table(
        "all-chimeras",
        results,
        false,
        &chimera_columns(Task::AllChimeras),
    ));
    blocks.push(heading("Natural sentences"));
    match scores_table("natural", results, false, &natural_columns()) {
        Some(scores) => {
            let text = "Ranked like definitions, but learned from one or four ordinary sentences.";
            blocks.extend([paragraph(text), scores].into_iter().chain(natural_cap(results)));
        }
        None => blocks.push(paragraph(
            "The data folder has no `natural/natural-1.txt` or `natural/natural-4.txt`. \
             `docs/reproducing.md` says how to draw them from a corpus.",
        )),
    }
    Section { id: "more-data", title: "More data", blocks }
}

pub(super) fn centred(results: &Results) -> Section {
    let in_turn = [(Task::DefinitionsInTurn, MedianRank), (Task::DefinitionsInTurn, Mrr)];
    let chimeras = [chimera_columns(Task::Chimera), chimera_columns(Task::ChimeraInTurn)];
    let tables = [
        ("Definitions, centred", "centred-definitions", [&COLUMNS[..2], &in_turn].concat()),
        ("The papers' chimeras, centred", "centred-chimeras", chimeras.concat()),
        (
            "All the chimeras, centred",
            "centred-all-chimeras",
            chimera_columns(Task::AllChimeras).into(),
        ),
        ("Natural sentences, centred", "centred-natural", natural_columns()),
    ];
    let mut blocks = vec![paragraph(
        "Word vectors share a large common part, and a sum of them is mostly that. `--center` \
         removes the space's mean vector from each row that a method sums. ▲ marks a figure that \
         this improves beyond noise, and ▼ one that it harms. A method that sums no rows, or always \
         centres them, is unchanged. The same caps apply as above.",
    )];
    for (title, id, columns) in tables {
        let scores = scores_table(id, results, true, &columns);
        blocks.extend(scores.into_iter().flat_map(|scores| [heading(title), scores]));
    }
    if results.outcomes(true).any(|outcome| outcome.crw.is_some()) {
        blocks.extend([heading("CRW, centred"), crw_table("centred-crw", results.outcomes(true))]);
    }
    Section { id: "centred", title: "With the mean vector removed", blocks }
}
