//! What was measured, and how it differs from what the papers measured.

use itertools::Itertools;
use wug_core::TableKind::{CbowOutput, SkipGramOutput};

use super::benchmarks::{QUICK_CRW, QUICK_ITEMS, QUICK_RUNS};
use super::document::{Block, Row, digits, heading, number, paragraph, table};
use super::published::{MEN_KABBACH, MEN_LIU};
use super::results::{Results, sparsest};
use super::task::{Column, Task};
use super::{Depth, Paper, Plan};
use crate::eval::Measure::Spearman;

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    let coverage = sparsest(&results.entrants).into_iter().map(|(task, it)| {
        Row::new(&task.to_string(), [it.items(), it.skipped()].map(|count| number(count as f64, 0)))
    });
    let mut blocks = vec![
        paragraph(format!(
            "wug {} ran the experiments of Kabbach, Gulordava and Herbelot, “Towards incremental \
             learning of word embeddings using context informativeness” (2019), and of Liu, \
             McCarthy and Korhonen, “Second-order contexts from lexical substitutes for few-shot \
             learning of word representations” (2019), with seed {}.",
            env!("CARGO_PKG_VERSION"),
            results.plan.seed
        )),
        heading("How this space differs from theirs"),
        spaces(results),
        Block::List { items: deviations(&results.plan) },
        heading("Items"),
        paragraph(
            "An item is skipped if the space lacks its word or the method can use none of its \
             context. So the “299 definitions” are only those whose word this space has, and two \
             spaces may be scored on different items. These are the most that any method skipped.",
        ),
        table("items", "benchmark", ["scored", "skipped"], coverage),
    ];
    if !results.missing.is_empty() {
        let items = results.missing.clone();
        blocks.extend([heading("Methods that could not run"), Block::List { items }]);
    }
    blocks
}

fn spaces(results: &Results) -> Block {
    let info = results.plan.space.info();
    let known = |it: Option<_>, places| it.map_or("not known".into(), |it| digits(it, places));
    let men = results.uncentred().next().and_then(|it| it.figure(Column(Task::Men, Spearman)));
    let men = [men.map(|it| it.value), Some(MEN_KABBACH), Some(MEN_LIU)].map(|it| known(it, 2));
    let tokens = known(info.tokens.map(|tokens| tokens as f64), 0);
    let kabbach = "English Wikipedia of January 2019, by gensim's skip-gram and CBOW";
    let liu = "Herbelot and Baroni's Wikipedia space; for CRW, that of Khodak et al.";
    let rows = [
        Row::new("words", [&*digits(info.words as f64, 0), "not stated", "not stated"]),
        Row::new("dimensions", [&*info.dimensions.to_string(), "400", "400"]),
        Row::new("corpus tokens", [&*tokens, "not stated", "1.6 billion"]),
        Row::new("MEN", men.iter().map(String::as_str)),
        Row::new("made from", [&*info.note.split_whitespace().join(" "), kabbach, liu]),
    ];
    let this = format!("this space ({})", info.fingerprint);
    table("spaces", "", [&*this, "Kabbach et al.", "Liu et al."], rows)
}

fn deviations(plan: &Plan) -> Vec<String> {
    let view = plan.space.view();
    let quick = format!(
        "This was a `--quick` run: the first {QUICK_ITEMS} items of each file, {QUICK_RUNS} shuffles \
         or seeds, and {} CRW trials. It shows that the report works, and little else.",
        QUICK_CRW.trials
    );
    let mut notes = Vec::from_iter((plan.depth == Depth::Quick).then_some(&*quick));
    notes.push(
        "A rank is a place among all of a space's words, so a smaller vocabulary gives lower \
         ranks. On any space but the authors', compare the order of the methods with the \
         papers', not the figures.",
    );
    if plan.parent.is_some() {
        notes.push("True vectors and neighbours come from the space's parent.");
    } else if view.parent().is_some() {
        notes.push(
            "This space was pruned from a larger one and is ranked among its own words, which \
             flatters it. `--parent` ranks it in the larger one.",
        );
    }
    if view.table(CbowOutput).is_none() && view.table(SkipGramOutput).is_some() {
        notes.push(
            "This space has no CBOW model, so informativeness comes from its skip-gram pair.",
        );
    }
    if plan.covers(Paper::Liu) {
        notes.extend((plan.crw_folder() != "crw").then_some(
            "CRW is the development set of Schick and Schütze, not the test set of Liu et al. A \
             `crw` folder in the data folder would be used in its place.",
        ));
        notes.extend([
            "Liu et al. ran CRW on vectors whose corpus left out the rare words. Here any rows that \
             the space has for them are hidden, but its other rows may have been trained beside them.",
            "Liu et al. tuned a context2vec of 800 units for each benchmark. Here the one model that \
             the space holds serves all three. `additive` and `isf` use NLTK's stop words, since \
             the paper names no list.",
            "`substitutes` follows the paper's equations. Rows marked “as their code” follow the \
             authors' program, which takes no stop word as a substitute and weights by \
             (cosine + 1) / 2. The claims are tested on the former.",
        ]);
    }
    notes.extend((plan.masked_model.is_some() && plan.only.is_none()).then_some(
        "The masked language model (MLM) was trained on other text, which for BERT includes \
         Wikipedia and these very words. That may flatter it on all but the chimeras.",
    ));
    notes.into_iter().map_into().collect()
}
