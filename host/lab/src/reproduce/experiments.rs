//! Beyond the papers: more benchmarks, and what moves a score.

use itertools::{Itertools, chain};

use super::chart::{Chart, Series};
use super::document::{Block, Cell, Figure, Row, digits, heading, number, paragraph, table};
use super::entrants::{Entrant, Variant};
use super::task::{ALL_CHIMERAS, Column, INCREMENTAL, NATURAL, ONE_SHOT, Task, columns};
use super::{Depth, benchmarks::COSTLY_ITEMS, liu::crw_table, results::Results};
use crate::eval::Measure::{self, MedianRank, Mrr};
use crate::eval::{Tuned, scores::Scores, subsets::Subset};

const KINDS: &str = "A word is learned from one sentence, without its spelling, and an answer is right \
    if it is a word of the right kind, such as an animal or a tool. `first` and `in five` count a \
    method's guesses, or its vector's nearest words if it makes none. `echo` is the share with one of \
    the sentence's own words among the five nearest. The kinds and their words are model-labelled, and \
    the telling sentences are model-written.";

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

/// A table of methods, unless it has no figures.
fn scores_table(
    id: &'static str,
    columns: impl IntoIterator<Item = impl ToString>,
    rows: impl Iterator<Item = Row>,
) -> Option<Block> {
    let rows = rows.filter(Row::has_figures).collect_vec();
    (!rows.is_empty()).then(|| table(id, "method", columns, rows))
}

/// A table under its heading and its text, if there is one.
fn titled(title: &'static str, text: &str, table: Option<Block>) -> Vec<Block> {
    table.map_or(Vec::new(), |table| vec![heading(title), paragraph(text), table])
}

/// The benchmarks that the papers do not have.
pub(super) fn more_data(results: &Results) -> Vec<Block> {
    let scores = |id, tasks| {
        let columns = &columns(tasks);
        scores_table(id, columns, results.compared().map(|entrant| entrant.row(columns)))
    };
    let text = "The papers test on a third of the items, which is too few to order most methods.";
    let mut blocks = titled("All the chimeras", text, scores("all-chimeras", &ALL_CHIMERAS));
    let cap = format!(
        " Methods with CWI or a masked model run on the first {COSTLY_ITEMS} words of natural-4, \
         unless with `--full`."
    );
    let text = "Ranked like definitions, but learned from one or four ordinary sentences.";
    let text = text.to_owned() + if results.plan.depth == Depth::Usual { &cap } else { "" };
    blocks.extend(titled("Natural sentences", &text, scores("natural", &NATURAL)));

    let mut text = Some(paragraph(KINDS));
    for (set, title, id) in [
        ("everyday", "The right kind of thing, in everyday sentences", "kinds-everyday"),
        ("telling", "The same, in telling sentences", "kinds-telling"),
    ] {
        let rows = results.entrants.iter().filter_map(|it| kinds_row(it, set));
        let shares = ["first", "in five", "nearest, first", "nearest, in five", "echo"];
        if let Some(table) = scores_table(id, chain(shares, ["confidence AUC"]), rows) {
            blocks.extend(chain!([heading(title)], text.take(), [table]));
        }
    }
    blocks
}

fn kinds_row(entrant: &Entrant, set: &str) -> Option<Row> {
    let it = entrant.kinds.get(set)?;
    let shares = [(it.first, it.first_interval), (it.in_five, it.in_five_interval)];
    let shares = shares.map(|(it, ends)| Figure { interval: Some(ends), ..Figure::new(it, 2) });
    let rest =
        chain([it.nearest_first, it.nearest_in_five, it.echo].map(Some), [it.confidence_auc]);
    Some(Row::new(&entrant.name, chain(shares.map(Cell::Figure), rest.map(|it| number(it, 2)))))
}

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    let rows = results.tuned.iter().map(|Tuned { method, flags, rank_before, rank_after }| {
        Row::new(method, [flags.as_str().into(), number(*rank_before, 0), number(*rank_after, 0)])
    });
    let names = ["tuned settings", "training rank, paper's settings", "tuned"];
    let mut blocks = titled("Tuned settings", TUNING, Some(table("tuning", "method", names, rows)));
    blocks.extend(corpus_size(results).into_iter().flatten());

    let [frequency, spelling, overlap] = &results.subsets;
    let frequency = subsets_table("frequency", results, frequency, Mrr);
    let spelling = subsets_table("spelling", results, spelling, Mrr);
    let overlap = subsets_table("overlap", results, overlap, MedianRank);
    blocks.extend(titled("The word's frequency", FREQUENCY, frequency));
    blocks.extend(titled("Spelling and inflections", SPELLING, spelling));
    blocks.extend(titled("Sentences that the space was trained on", OVERLAP, overlap));
    if results.plan.only.is_none() {
        blocks.extend(centred(results));
    }
    blocks
}

pub(super) fn millions(tokens: u64) -> String {
    format!("{}M", digits(tokens as f64 / 1e6, usize::from(tokens < 1_000_000)))
}

fn brief(scores: &Scores, measure: Measure) -> Figure {
    Figure::new(scores.value(measure), measure.decimals().min(3))
}

fn corpus_size(results: &Results) -> Option<[Block; 4]> {
    let sizes = results.sizes();
    let columns = columns(&ONE_SHOT);
    let mut rows = Vec::new();
    let mut series = Vec::new();
    for entrant in results.uncentred() {
        for (at, &(tokens, _)) in sizes.iter().enumerate() {
            let figure = |&Column(task, by): &Column| Some(brief(&entrant.curve(task)?[at], by));
            let name = format!("{}, {}", entrant.name, millions(tokens));
            rows.push(Row::new(&name, columns.iter().map(figure)));
        }
        let best = entrant.method().and_then(|method| results.of(method, Variant::Tuned));
        let is_best = best.is_some_and(|best| best.name == entrant.name);
        if let Some(curve) = entrant.curve(Task::Definitions).filter(|_| is_best) {
            let y = curve.iter().map(|scores| scores.value(Mrr)).collect();
            series.push(Series { name: entrant.name.clone(), y });
        }
    }
    let scores = scores_table("corpus", &columns, rows.into_iter())?;
    let label = |(tokens, words)| format!("{}; {}", millions(tokens), digits(words as f64, 0));
    let chart = Chart {
        id: "corpus-size",
        title: "MRR on the definitions against the size of the corpus",
        x_name: "tokens of the corpus; words of the space",
        y_name: "MRR",
        logarithmic: false,
        x: sizes.into_iter().map(label).collect(),
        series,
    };
    Some([heading("The size of the corpus"), paragraph(CORPUS), Block::Chart(chart), scores])
}

fn subsets_table(
    id: &'static str,
    results: &Results,
    subsets: &[(Task, Subset)],
    measure: Measure,
) -> Option<Block> {
    let scores = |entrant: &Entrant, (task, subset): &(Task, Subset)| {
        Some(entrant.scores.get(task)?.only(&subset.holds))
    };
    let first = results.entrants.first()?;
    let scored = |subset| scores(first, subset).map_or(0, |scores| scores.items());
    let subsets = subsets.iter().filter(|&subset| scored(subset) > 0);
    let names = subsets.clone().map(|it| format!("{}, {}: {} items", it.0, it.1.name, scored(it)));
    let rows = results.compared().map(|entrant| {
        let figures = subsets.clone().map(|it| Some(brief(&scores(entrant, it)?, measure)));
        Row::new(&entrant.name, figures)
    });
    scores_table(id, names, rows)
}

fn centred(results: &Results) -> Vec<Block> {
    let entrants = results.entrants.iter().filter(|it| it.variant == Variant::Centred);
    let figure = |entrant: &Entrant, column @ Column(task, measure)| {
        let plain = results.of(entrant.method()?, Variant::Tuned)?.scores.get(&task)?;
        let better = measure.is_gain(entrant.scores.get(&task)?.minus(plain, measure)?.interval);
        Some(Figure { better, ..entrant.figure(column)? })
    };
    let mut blocks = vec![heading("With the mean vector removed"), paragraph(CENTRING)];
    for (id, columns) in [
        ("centred", columns(&ONE_SHOT)),
        ("centred-incremental", columns(&INCREMENTAL)),
        ("centred-more", [columns(&ALL_CHIMERAS), columns(&NATURAL)].concat()),
    ] {
        let row = |it: &Entrant| Row::new(&it.name, columns.iter().map(|&at| figure(it, at)));
        blocks.extend(scores_table(id, &columns, entrants.clone().map(row)));
    }
    let has_crw = entrants.clone().any(|entrant| entrant.crw.is_some());
    blocks.extend(has_crw.then(|| crw_table("centred-crw", entrants)));
    blocks
}
