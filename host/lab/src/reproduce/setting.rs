//! What was measured, and how it differs from what the papers measured.

use wug_core::TableKind;

use super::document::{Block, Cell, Row, Section, digits, heading, paragraph, table};
use super::published::{MEN_KABBACH, MEN_LIU};
use super::results::Results;
use super::task::Task;
use super::{Depth, Paper, Plan};
use crate::eval::Measure;
use crate::eval::scores::Coverage;

pub(super) fn section(plan: &Plan, results: &Results) -> Section {
    let mut blocks = vec![
        paragraph(format!(
            "wug {} ran the experiments of Kabbach, Gulordava and Herbelot, “Towards incremental \
             learning of word embeddings using context informativeness” (2019), and of Liu, \
             McCarthy and Korhonen, “Second-order contexts from lexical substitutes for few-shot \
             learning of word representations” (2019), with seed {}.",
            env!("CARGO_PKG_VERSION"),
            plan.seed
        )),
        heading("How this space differs from theirs"),
        spaces(plan, results),
        Block::List { items: deviations(plan) },
        heading("Items"),
        paragraph(
            "An item is skipped if the space lacks its word or the method can use none of its \
             context. So the “299 definitions” are only those whose word this space has, and two \
             spaces may be scored on different items. These are the most that any method skipped.",
        ),
        coverage(results),
    ];
    if !results.missing.is_empty() {
        let items = results.missing.clone();
        blocks.extend([heading("Methods that could not run"), Block::List { items }]);
    }
    Section { id: "setting", title: "The setting", blocks }
}

fn spaces(plan: &Plan, results: &Results) -> Block {
    let info = plan.space.info();
    let own = results.uncentred().next();
    let men = own.and_then(|outcome| outcome.figure(Task::Men.by(Measure::Spearman)));
    let men = men.filter(|men| men.value.is_finite()).map(|men| digits(men.value, 2));
    let tokens = info.tokens.map(|tokens| digits(tokens as f64, 0));
    let unknown = || "not known".to_owned();
    let rows = [
        ["words", &digits(info.words as f64, 0), "not stated", "not stated"],
        ["dimensions", &info.dimensions.to_string(), "400", "400"],
        ["corpus tokens", &tokens.unwrap_or_else(unknown), "not stated", "1.6 billion"],
        ["MEN", &men.unwrap_or_else(unknown), &digits(MEN_KABBACH, 2), &digits(MEN_LIU, 2)],
        [
            "made from",
            &info.note.split_whitespace().collect::<Vec<_>>().join(" "),
            "English Wikipedia of January 2019, by gensim's skip-gram and CBOW",
            "Herbelot and Baroni's Wikipedia space; for CRW, that of Khodak et al.",
        ],
    ]
    .map(|row| Row::new(row.map(Cell::from)));
    let this = format!("this space ({})", info.fingerprint);
    table("spaces", ["", &this, "Kabbach et al.", "Liu et al."], rows)
}

fn deviations(plan: &Plan) -> Vec<String> {
    let view = plan.space.view();
    let quick = format!(
        "This was a `--quick` run: the first {} items of each file, {} shuffles or seeds, and {} CRW trials. \
         It shows that the report works, and little else.",
        Depth::QUICK_ITEMS,
        plan.depth.runs(),
        Depth::QUICK_CRW.trials
    );
    let liu = plan.covers(Paper::Liu);
    let notes = [
        (plan.depth == Depth::Quick, quick.as_str()),
        (
            true,
            "A rank is a place among all of a space's words, so a smaller vocabulary gives lower \
             ranks. On any space but the authors', compare the order of the methods with the \
             papers', not the figures.",
        ),
        (
            view.parent().is_some() && plan.parent.is_none(),
            "This space was pruned from a larger one and is ranked among its own words, which \
             flatters it. `--parent` ranks it in the larger one.",
        ),
        (plan.parent.is_some(), "True vectors and neighbours come from the space's parent."),
        (
            view.table(TableKind::CbowOutput).is_none()
                && view.table(TableKind::SkipGramOutput).is_some(),
            "This space has no CBOW model, so informativeness comes from its skip-gram pair.",
        ),
        (
            liu && !plan.has_official_crw(),
            "CRW is the development set of Schick and Schütze, not the test set of Liu et al. A \
             `crw` folder in the data folder would be used in its place.",
        ),
        (
            liu,
            "Liu et al. ran CRW on vectors whose corpus left out the rare words. Here any rows that \
             the space has for them are hidden, but its other rows may have been trained beside them.",
        ),
        (
            liu,
            "Liu et al. tuned a context2vec of 800 units for each benchmark. Here the one model that \
             the space holds serves all three. `additive` and `isf` use NLTK's stop words, since \
             the paper names no list.",
        ),
        (
            liu,
            "`substitutes` follows the paper's equations. Rows marked “as their code” follow the \
             authors' program, which takes no stop word as a substitute and weights by \
             (cosine + 1) / 2. The claims are tested on the former.",
        ),
        (
            plan.masked_model.is_some() && plan.only.is_none(),
            "The masked language model (MLM) was trained on other text, which for BERT includes \
             Wikipedia and these very words. That may flatter it on all but the chimeras.",
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}

fn coverage(results: &Results) -> Block {
    let row = |(task, Coverage { items, skipped }): (Task, Coverage)| {
        Row::ours(&task.to_string(), [items, skipped].map(|count| Cell::number(count as f64, 0)))
    };
    table("items", ["benchmark", "scored", "skipped"], results.coverage().into_iter().map(row))
}
