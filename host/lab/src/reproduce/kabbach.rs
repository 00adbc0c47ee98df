//! Tables 1 and 2 of Kabbach et al., the sum and snowball effects, and the Honeywell sentence.

use std::ops::Range;

use wug_runtime::{Lexicon, Method, Result, SentenceReport};

use super::Paper;
use super::benchmarks::Outcome;
use super::chart::{Chart, Series};
use super::document::{Block, Cell, Row, Section, heading, paragraph, table};
use super::entrants::{Entrant, Variant};
use super::published::HONEYWELL;
use super::results::Results;
use super::tables::paper_table;
use super::task::{INCREMENTAL, ONE_SHOT, Task};
use crate::eval::candidate::unless_unlearnable;
use crate::eval::items::Item;
use crate::eval::statistics::{mean, median};

/// The parts of an incremental run that the chart shows.
const STAGES: usize = 8;

/// One definition, as each filter read it.
pub(super) struct Example {
    word: String,
    /// Its place among the definitions.
    item: usize,
    readings: Vec<(Method, SentenceReport)>,
}

impl Example {
    /// The paper's example, or in a file without it the first definition.
    pub fn new(items: &[Item], entrants: &[Entrant]) -> Result<Option<Self>> {
        let item = items.iter().position(|item| item.word == "honeywell").unwrap_or(0);
        let Some(Item { word, mut passages, .. }) = items.get(item).cloned() else {
            return Ok(None);
        };
        let mut readings = Vec::new();
        for method in [Method::SumRandom, Method::SumSelf, Method::SumCwi, Method::N2vCwiAlpha] {
            let entrant = entrants.iter().find(|entrant| entrant.method() == Some(method));
            let Some(learner) = entrant.map(Entrant::learner) else { continue };
            let space = learner.space();
            let random = &mut learner.random(item as u64);
            let empty = Lexicon::new(space);
            if unless_unlearnable(learner.infer(&word, &mut passages, &empty, random))?.is_some() {
                readings.push((method, SentenceReport::new(space, &empty, &passages[0])));
            }
        }
        Ok((!readings.is_empty()).then_some(Self { word, item, readings }))
    }

    pub fn is_the_papers(&self) -> bool {
        self.word == "honeywell"
    }

    pub fn rank(&self, results: &Results, method: Method, variant: Variant) -> Option<f64> {
        let runs = &results.of(method, variant)?.scores.get(&Task::Definitions)?.runs;
        Some(mean(&runs.iter().map(|run| run[self.item]).collect::<Option<Vec<_>>>()?))
    }

    /// The words that the CWI filter keeps.
    pub fn informative_words(&self) -> Option<Vec<&str>> {
        let (_, reading) = self.readings.iter().find(|(method, _)| *method == Method::SumCwi)?;
        let kept = reading.context.iter().filter(|word| word.weight > 0.0);
        Some(kept.map(|word| word.word.as_str()).collect())
    }

    fn ranks(&self, results: &Results) -> Block {
        let ours = HONEYWELL
            .map(|(method, _)| Cell::number(self.rank(results, method, Variant::Plain), 0));
        let theirs = Row::published(&self.word, HONEYWELL.map(|(_, rank)| Cell::number(rank, 0)));
        let columns = ["rank of"].into_iter().chain(HONEYWELL.map(|(method, _)| method.name()));
        let rows = [Row::ours(&self.word, ours)].into_iter();
        table("example-ranks", columns, rows.chain(self.is_the_papers().then_some(theirs)))
    }

    fn words(&self) -> Block {
        let (_, last) = &self.readings[self.readings.len() - 1];
        let row = |(at, word): (usize, &wug_runtime::ContextWord)| {
            let used = |(method, reading): &(Method, SentenceReport)| {
                let weight = reading.context[at].weight;
                match method {
                    Method::N2vCwiAlpha => Cell::number(f64::from(weight), 2),
                    _ => Cell::from(if weight > 0.0 { "kept" } else { "·" }),
                }
            };
            let cwi = Cell::number(word.cwi.map(f64::from), 5);
            Row::ours(&word.word, [cwi].into_iter().chain(self.readings.iter().map(used)))
        };
        let methods = self.readings.iter().map(|(method, _)| method.name());
        let columns = ["word", "CWI"].into_iter().chain(methods);
        table("example-words", columns, last.context.iter().enumerate().map(row))
    }
}

pub(super) fn section(results: &Results) -> Section {
    let definitions = [&ONE_SHOT[..2], &INCREMENTAL[..2]].concat();
    let chimeras = [&ONE_SHOT[2..], &INCREMENTAL[2..]].concat();
    let mut blocks = vec![
        heading("Table 1: definitions"),
        paragraph(
            "One-shot forgets each word before the next. Incremental keeps the learned words, as \
             context and as neighbours, and the changed output rows; it is the mean of several \
             shuffles. Methods without a published row are wug's additions.",
        ),
        paper_table("kabbach-1", results, Paper::Kabbach, &definitions),
        heading("Table 2: chimeras"),
        paragraph("Spearman's correlation with people's ratings, from 2, 4 and 6 sentences."),
        paper_table("kabbach-2", results, Paper::Kabbach, &chimeras),
    ];
    blocks.extend(incremental_effects(results));
    if let Some(example) = &results.example {
        let text = "The rank that each filter gives, then the words that each keeps. The column of \
                    `n2v-cwi-alpha` is its learning rate.";
        let name =
            if example.is_the_papers() { "The Honeywell sentence" } else { "One definition" };
        blocks.extend([heading(name), paragraph(text), example.ranks(results), example.words()]);
    }
    Section { id: "kabbach", title: "Kabbach et al.", blocks }
}

/// Charts of what happens to the definitions as an incremental run goes on.
fn incremental_effects(results: &Results) -> Vec<Block> {
    let ran = |outcome: &&Outcome| outcome.turns.first().is_some_and(|turns| !turns.is_empty());
    let outcomes: Vec<&Outcome> = results
        .uncentred()
        .filter(|outcome| outcome.entrant.variant != Variant::Tuned)
        .filter(ran)
        .collect();
    let Some(words) = outcomes.first().map(|outcome| outcome.turns[0].len()) else {
        return Vec::new();
    };
    let count = STAGES.min(words);
    let stages = (0..count).map(|stage| stage * words / count..(stage + 1) * words / count);
    let stages: Vec<Range<usize>> = stages.collect();
    let x: Vec<_> =
        stages.iter().map(|turns| format!("{}–{}", turns.start, turns.end - 1)).collect();

    let rank = |outcome: &&Outcome| by_stage(outcome, &stages, |_, _, rank| Some(rank));
    let loss = |outcome: &&Outcome| {
        let runs = &outcome.scores[&Task::Definitions].runs;
        by_stage(outcome, &stages, |run, item, rank| Some(rank - runs[run % runs.len()][item]?))
    };
    let sums = outcomes
        .iter()
        .filter(|outcome| !outcome.entrant.method().is_some_and(Method::takes_steps));
    vec![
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
            series: outcomes.iter().map(rank).collect(),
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
            series: sums.map(loss).collect(),
        }),
    ]
}

/// For each stage, the median of `value(shuffle, item, rank)` over its turns in all shuffles.
fn by_stage(
    outcome: &Outcome,
    stages: &[Range<usize>],
    value: impl Fn(usize, usize, f64) -> Option<f64>,
) -> Series {
    let at_stage = |stage: &Range<usize>| {
        let mut values = Vec::new();
        for (shuffle, turns) in outcome.turns.iter().enumerate() {
            let turns = turns.iter().take(stage.end).skip(stage.start);
            values.extend(turns.filter_map(|&(item, rank)| value(shuffle, item, rank.into())));
        }
        median(&mut values)
    };
    let y = stages.iter().map(at_stage).take_while(|median| median.is_finite()).collect();
    Series { name: outcome.entrant.name.clone(), y }
}
