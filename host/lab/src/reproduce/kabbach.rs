//! Tables 1 and 2 of Kabbach et al., and the sum and snowball effects.

use itertools::Itertools;
use wug_runtime::Method;

use super::chart::{Chart, Series};
use super::document::{Block, heading, paragraph};
use super::entrants::{Entrant, Variant};
use super::task::{INCREMENTAL, ONE_SHOT, Task};
use super::{Paper, results::Results};
use crate::eval::statistics::quantile;

/// The parts of an incremental run that the charts show.
const STAGES: usize = 8;

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    if !results.plan.covers(Paper::Kabbach) {
        return Vec::new();
    }
    let chimeras = [&ONE_SHOT[1..], &INCREMENTAL[1..]].concat();
    let mut blocks = vec![
        heading("Table 1: definitions"),
        paragraph(
            "One-shot forgets each word before the next. Incremental keeps the learned words, as \
             context and as neighbours, and the changed output rows; it is the mean of several \
             shuffles. Methods without a published row are wug's additions.",
        ),
        results.beside(Paper::Kabbach, "kabbach-1", &[ONE_SHOT[0], INCREMENTAL[0]]),
        heading("Table 2: chimeras"),
        paragraph("Spearman's correlation with people's ratings, from 2, 4 and 6 sentences."),
        results.beside(Paper::Kabbach, "kabbach-2", &chimeras),
    ];
    blocks.extend(incremental_effects(results).into_iter().flatten());
    blocks.extend(results.example.iter().flat_map(|example| example.blocks(results)));
    blocks
}

/// Charts of what happens to the definitions as an incremental run goes on.
fn incremental_effects(results: &Results) -> Option<[Block; 5]> {
    let ran = |entrant: &&Entrant| entrant.turns.first().is_some_and(|turns| !turns.is_empty());
    let entrants = results.uncentred().filter(|it| it.variant != Variant::Tuned).filter(ran);
    let words = entrants.clone().next()?.turns[0].len();
    let count = STAGES.min(words);
    let stages = (0..count).map(|stage| stage * words / count..(stage + 1) * words / count);
    let x = stages.clone().map(|turns| format!("{}–{}", turns.start, turns.end - 1)).collect_vec();

    // For each stage, the median over its turns in all shuffles of the rank less `base(shuffle, item)`.
    let series = |entrant: &Entrant, base: &dyn Fn(usize, usize) -> Option<f64>| {
        let medians = stages.clone().map(|stage| {
            let mut values = Vec::new();
            for (shuffle, turns) in entrant.turns.iter().enumerate() {
                for &(item, rank) in turns.iter().take(stage.end).skip(stage.start) {
                    values.extend(base(shuffle, item).map(|base| f64::from(rank) - base));
                }
            }
            quantile(&mut values, 0.5)
        });
        Series { name: entrant.name.clone(), y: medians.take_while(|it| it.is_finite()).collect() }
    };
    let sums = entrants.clone().filter(|it| !it.method().is_some_and(Method::takes_steps));
    let losses = sums.map(|entrant| {
        let one_shot = &entrant.scores[&Task::Definitions].0;
        series(entrant, &|shuffle, item| one_shot[shuffle % one_shot.len()][item])
    });
    Some([
        heading("Rank against words learned"),
        paragraph(
            "The definitions at each stage of an incremental run, over all shuffles. A line that \
             climbs steeply is the snowball effect: high learning rates damage the output rows that \
             later words train against.",
        ),
        Block::Chart(Chart {
            id: "rank-against-words-learned",
            title: "Median rank against the number of words learned before",
            x_name: "words learned before",
            y_name: "median rank",
            logarithmic: true,
            x: x.clone(),
            series: entrants.map(|entrant| series(entrant, &|_, _| Some(0.0))).collect(),
        }),
        paragraph(
            "The sum effect is too small for that scale: learned vectors crowd together, and come \
             before the true one. Here are the places that each word loses against its own one-shot \
             rank, for the methods that change no rows.",
        ),
        Block::Chart(Chart {
            id: "sum-effect",
            title: "Places lost against the number of words learned before",
            x_name: "words learned before",
            y_name: "median places lost",
            logarithmic: false,
            x,
            series: losses.collect(),
        }),
    ])
}
