//! What moves a score: settings, the corpus, the mean vector, and which words are asked for.

use super::Plan;
use super::benchmarks::Outcome;
use super::chart::{Chart, Series};
use super::document::{Block, Cell, Figure, Row, Section, digits, heading, paragraph, table};
use super::entrants::Variant;
use super::liu::crw_table;
use super::more::{all_chimeras, natural};
use super::results::Results;
use super::tables::{methods_table, row_of};
use super::task::{Column, INCREMENTAL, ONE_SHOT, Task};
use crate::eval::Measure::{self, MedianRank, Mrr};
use crate::eval::Tuned;
use crate::eval::scores::{Scores, contrast};
use crate::eval::subsets::Subset;

pub(super) fn section(plan: &Plan, results: &Results) -> Section {
    let mut blocks = vec![heading("Tuned settings"), paragraph(TUNING), tuning(results)];
    blocks.extend(corpus_size(plan, results));
    for (title, text, id, subsets, measure) in [
        ("The word's frequency", FREQUENCY, "frequency", &results.by_frequency, Mrr),
        ("Spelling and inflections", SPELLING, "spelling", &results.by_inflection, Mrr),
        (
            "Sentences that the space was trained on",
            OVERLAP,
            "overlap",
            &results.by_overlap,
            MedianRank,
        ),
    ] {
        if let Some(scores) = subsets_table(id, results, subsets, measure) {
            blocks.extend([heading(title), paragraph(text), scores]);
        }
    }
    if plan.only.is_none() {
        blocks.extend([heading("With the mean vector removed"), paragraph(CENTRING)]);
        blocks.extend(centred(results));
    }
    Section { id: "experiments", title: "What moves a score", blocks }
}

const TUNING: &str = "Each setting in turn was tried at a few values on the training definitions, and \
    left the paper's value only for a gain beyond noise in their geometric mean rank. No test item or \
    chimera had a say. `wug tune` stores the same settings in a space.";

const CORPUS: &str = "The same methods and settings, on spaces that were trained on less text. Only the \
    items that every space scores count. A figure that is “on course” goes on by the same amount for \
    each doubling, up to the 1.6 billion tokens of Herbelot and Baroni: that is a projection, not a \
    measurement.";

const FREQUENCY: &str = "MRR, by how often the word occurs in the space's corpus. A rare word's true \
    vector is little more than a few contexts, and so lies nearer to any sum of them.";

const SPELLING: &str = "MRR. Spelling gains most where the space has another regular form of the word, \
    as `cellos` is of `cello`. A word that is really new has none.";

const OVERLAP: &str = "Median ranks, apart for the items that the data folder's `wiki` holds word for \
    word. Their words were never targets of fitting, but the true vectors were trained on those \
    sentences.";

const CENTRING: &str = "Word vectors share a large common part, and a sum of them is mostly that. \
    `--center` removes the space's mean vector from each row that a method sums. These rows have the \
    tuned settings. ▲ marks a figure that centring improves beyond noise, and ▼ one that it harms.";

fn tuning(results: &Results) -> Block {
    let row = |Tuned { method, flags, rank_before, rank_after }: &Tuned| {
        Row::ours(
            method,
            [flags.into(), Cell::number(*rank_before, 0), Cell::number(*rank_after, 0)],
        )
    };
    let columns = ["method", "tuned settings", "training rank, paper's settings", "tuned"];
    table("tuning", columns, results.tuned.iter().map(row))
}

pub(super) fn millions(tokens: u64) -> String {
    format!("{}M", digits(tokens as f64 / 1e6, usize::from(tokens < 1_000_000)))
}

/// One entrant's figure on each space, from the smallest corpus to the report's own.
pub(super) struct Curve {
    /// The corpus's tokens, and the figure.
    pub points: Vec<(u64, f64)>,
    measure: Measure,
    scores: Vec<Scores>,
}

impl Curve {
    /// `None` unless there are smaller spaces, and the entrant was scored on each.
    pub fn of(plan: &Plan, results: &Results, outcome: &Outcome, column: Column) -> Option<Self> {
        let Column { task, measure } = column;
        let mut all = Vec::new();
        for smaller in &results.smaller {
            let same =
                smaller.outcomes.iter().find(|it| it.entrant.name == outcome.entrant.name)?;
            all.push((smaller.tokens, same.scores.get(&task)?));
        }
        all.push((plan.space.view().meta().tokens, outcome.scores.get(&task)?));

        let is_shared = |item| all.iter().all(|(_, scores)| scores.is_scored(item));
        let shared: Vec<bool> = (0..all[0].1.len()).map(is_shared).collect();
        let scores: Vec<Scores> = all.iter().map(|(_, scores)| scores.only(&shared)).collect();
        let points =
            all.iter().zip(&scores).map(|((tokens, _), own)| (*tokens, own.value(measure)));
        (all.len() > 1 && shared.contains(&true)).then_some(Self {
            points: points.collect(),
            measure,
            scores,
        })
    }

    /// Whether the largest corpus is better than the smallest, beyond noise.
    pub fn rises(&self) -> bool {
        let ends = [(1.0, &self.scores[self.scores.len() - 1]), (-1.0, &self.scores[0])];
        contrast(self.measure, &ends).and_then(|it| self.measure.is_gain(it.interval)) == Some(true)
    }

    /// The figure at so many tokens, if each doubling does as much as before. A rank falls by a
    /// factor, and any other figure rises by an amount.
    pub fn projected(&self, tokens: f64) -> f64 {
        let (least, first) = self.points[0];
        let (most, last) = self.points[self.points.len() - 1];
        let spans = (tokens / most as f64).ln() / (most as f64 / least as f64).ln();
        match self.measure {
            MedianRank => last * (last / first).powf(spans),
            _ => last + (last - first) * spans,
        }
    }
}

fn corpus_size(plan: &Plan, results: &Results) -> Vec<Block> {
    let own = plan.space.view();
    let sizes = results.smaller.iter().map(|smaller| (smaller.tokens, smaller.words));
    let sizes: Vec<_> = sizes.chain([(own.meta().tokens, own.words())]).collect();
    let mut rows = Vec::new();
    let mut series = Vec::new();
    for outcome in results.uncentred() {
        let name = &outcome.entrant.name;
        let curves = ONE_SHOT.map(|column| Curve::of(plan, results, outcome, column));
        for (at, &(tokens, _)) in sizes.iter().enumerate() {
            let figure = |it: &Curve| Figure::new(it.points[at].1, it.measure.decimals().min(3));
            let figures = curves.iter().map(|curve| curve.as_ref().map(figure));
            rows.extend(row_of(&format!("{name}, {}", millions(tokens)), figures));
        }
        let best = outcome.entrant.method().and_then(|method| results.of(method, Variant::Tuned));
        if let Some(mrr) =
            curves[1].as_ref().filter(|_| best.is_some_and(|it| it.entrant.name == *name))
        {
            series
                .push(Series { name: name.clone(), y: mrr.points.iter().map(|it| it.1).collect() });
        }
    }
    if rows.is_empty() {
        return Vec::new();
    }
    let label = |&(tokens, words): &(u64, usize)| {
        format!("{}; {}", millions(tokens), digits(words as f64, 0))
    };
    let chart = Chart {
        id: "corpus-size",
        title: "MRR on the definitions against the size of the corpus",
        x_name: "tokens of the corpus; words of the space",
        y_name: "MRR",
        logarithmic: false,
        x: sizes.iter().map(label).collect(),
        series,
    };
    let scores = methods_table("corpus", ONE_SHOT, rows);
    vec![heading("The size of the corpus"), paragraph(CORPUS), Block::Chart(chart), scores]
}

fn subsets_table(
    id: &'static str,
    results: &Results,
    subsets: &[(Task, Subset)],
    measure: Measure,
) -> Option<Block> {
    let scores = |outcome: &Outcome, (task, subset): &(Task, Subset)| {
        Some(outcome.scores.get(task)?.only(&subset.holds))
    };
    let first = results.outcomes.first()?;
    let scored = |subset| scores(first, subset).map_or(0, |scores| scores.coverage().items);
    let subsets: Vec<_> = subsets.iter().filter(|&subset| scored(subset) > 0).collect();
    let row = |outcome: &Outcome| {
        let figure = |scores: Scores| Figure::new(scores.value(measure), measure.decimals().min(3));
        row_of(
            &outcome.entrant.name,
            subsets.iter().map(|subset| scores(outcome, subset).map(figure)),
        )
    };
    let names = subsets.iter().map(|&it| format!("{}, {}: {} items", it.0, it.1.name, scored(it)));
    (!subsets.is_empty()).then(|| methods_table(id, names, results.compared().filter_map(row)))
}

fn centred(results: &Results) -> Vec<Block> {
    let outcomes = || results.outcomes.iter().filter(|it| it.entrant.variant == Variant::Centred);
    let figure = |outcome: &Outcome, column: Column| {
        let plain = results.of(outcome.entrant.method()?, Variant::Tuned)?;
        let parts =
            [(1.0, outcome.scores.get(&column.task)?), (-1.0, plain.scores.get(&column.task)?)];
        let better = column.measure.is_gain(contrast(column.measure, &parts)?.interval);
        Some(Figure { better, ..outcome.figure(column)? })
    };
    let mut blocks = Vec::new();
    for (id, columns) in [
        ("centred", ONE_SHOT.to_vec()),
        ("centred-incremental", INCREMENTAL.to_vec()),
        ("centred-more", [all_chimeras(), natural()].concat()),
    ] {
        let row = |it: &Outcome| row_of(&it.entrant.name, columns.iter().map(|&at| figure(it, at)));
        let rows: Vec<Row> = outcomes().filter_map(row).collect();
        blocks.extend((!rows.is_empty()).then(|| methods_table(id, &columns, rows)));
    }
    let has_crw = outcomes().any(|outcome| outcome.crw.is_some());
    blocks.extend(has_crw.then(|| crw_table("centred-crw", outcomes())));
    blocks
}
