//! Tables 1 and 2, Figure 1, Appendix B and the MEN check of Liu et al.

use itertools::{Itertools, chain};
use wug_runtime::{Lexicon, Method};

use super::chart::{Chart, Series};
use super::document::{Block, Figure, Row, heading, number, paragraph, table};
use super::entrants::{Entrant, Variant::Plain};
use super::published::{CRW_DEVIATIONS, ELEPHANT_BISON, MEN_CONTEXT2VEC, MEN_LIU, NEIGHBOURS};
use super::task::{Column, ONE_SHOT, Task};
use super::{Paper, results::Results};
use crate::eval::{Measure::Spearman, crw::COUNTS};

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    if !results.plan.covers(Paper::Liu) {
        return Vec::new();
    }
    let mut blocks = vec![
        heading("Table 1: definitions and chimeras"),
        paragraph(
            "One-shot. `context2vec` is ranked and compared among that model's own target vectors. \
             The paper only quotes mem2vec, and so does this report. `wug` centres the rows that it \
             reads, so `a-la-carte` is also shown centred.",
        ),
        results.beside(Paper::Liu, "liu-1", &ONE_SHOT),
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
    blocks
}

fn table_2(results: &Results) -> Block {
    let measured = |entrant: &Entrant| {
        let word = "elephant_bison";
        let space = entrant.candidate.space();
        // A space that knows none of the sentence's words has no row.
        let vector = entrant.candidate.learner.learn(word, &[ELEPHANT_BISON]).ok()?.vector;
        let near = space.nearest(&Lexicon::new(space), &vector, word, 5).ok()?;
        Some(Row::new(&entrant.name, [&*near.iter().map(|it| &it.word).join(", ")]))
    };
    let mut rows = Vec::new();
    for (method, words) in NEIGHBOURS {
        rows.extend(results.of(method, Plain).and_then(measured));
        rows.push(Row::published(method.name(), [words]));
    }
    let newcomers = results.uncentred().filter(|it| !it.is_published() && !it.uses_spelling());
    table("liu-2", "method", ["nearest words"], chain(rows, newcomers.filter_map(measured)))
}

fn by_count(entrant: &Entrant) -> impl Iterator<Item = Option<Figure>> {
    COUNTS.into_iter().map(|count| entrant.figure(Column(Task::Crw(count), Spearman)))
}

fn figure_1(results: &Results) -> Option<Chart> {
    let is_left_out = |method: Method| Paper::Kabbach.has(method) || method.takes_steps();
    let shown = results.uncentred().filter(|it| !it.method().is_some_and(is_left_out));
    let lines = shown.map(|entrant| {
        let y = by_count(entrant).while_some().map(|figure| figure.value).collect();
        Series { name: entrant.name.clone(), y }
    });
    let series = lines.filter(|series| !series.y.is_empty()).collect_vec();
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

/// Each entrant's mean correlation at every count.
pub(super) fn crw_table<'e>(id: &'static str, of: impl Iterator<Item = &'e Entrant>) -> Block {
    let rows = of.filter_map(|entrant| {
        let effort = [entrant.crw?.contexts, entrant.crw?.trials].map(|it| number(it as f64, 0));
        let brief = |figure| Figure { deviation: None, decimals: 3, ..figure };
        let means = by_count(entrant).map(|figure| figure.map(brief).into());
        Some(Row::new(&entrant.name, chain(effort, means)))
    });
    let columns = chain(["pool", "trials"].map(String::from), COUNTS.map(|it| it.to_string()));
    table(id, "method", columns, rows)
}

fn appendix_b(results: &Results) -> Block {
    let deviation = |figure: Option<Figure>| number(figure.and_then(|it| it.deviation), 4);
    let mut rows = Vec::new();
    for (method, deviations) in CRW_DEVIATIONS {
        let ours = results.of(method, Plain);
        rows.extend(ours.map(|ours| Row::new(&ours.name, by_count(ours).map(deviation))));
        rows.push(Row::published(method.name(), deviations.map(|value| number(value, 4))));
    }
    table("liu-appendix-b", "method", COUNTS, rows)
}

fn men(results: &Results) -> Block {
    let mut rows = Vec::new();
    for (name, method, value) in [
        ("the space", Method::Additive, MEN_LIU),
        ("context2vec's target vectors", Method::Context2vec, MEN_CONTEXT2VEC),
    ] {
        let ours = results.of(method, Plain);
        rows.extend(ours.map(|ours| Row::new(name, [ours.figure(Column(Task::Men, Spearman))])));
        rows.push(Row::published(name, [number(value, 2)]));
    }
    table("men", "vectors", ["Spearman"], rows)
}
