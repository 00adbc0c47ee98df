//! The Honeywell sentence of Kabbach et al., as each filter reads it.

use itertools::chain;
use wug_runtime::{Lexicon, Method, Result, SentenceReport};

use super::document::{Block, Row, heading, number, paragraph, table};
use super::entrants::{Entrant, Variant};
use super::{published::HONEYWELL, results::Results, task::Task};
use crate::eval::{candidate::unless_unlearnable, items::Item, statistics::mean};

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
        let Item { word, mut passages, .. } = items[item].clone();
        let mut readings = Vec::new();
        for method in [Method::SumRandom, Method::SumSelf, Method::SumCwi, Method::N2vCwiAlpha] {
            let entrant = entrants.iter().find(|entrant| entrant.method() == Some(method));
            let Some(learner) = entrant.map(|it| &it.candidate.learner) else { continue };
            let empty = Lexicon::new(learner.space());
            let random = &mut learner.random(item as u64);
            if unless_unlearnable(learner.infer(&word, &mut passages, &empty, random))?.is_some() {
                readings.push((method, SentenceReport::new(learner.space(), &empty, &passages[0])));
            }
        }
        Ok((!readings.is_empty()).then_some(Self { word, item, readings }))
    }

    pub fn is_the_papers(&self) -> bool {
        self.word == "honeywell"
    }

    /// Under each of the filters in [`HONEYWELL`].
    pub fn ranks(&self, results: &Results, variant: Variant) -> [Option<f64>; 4] {
        HONEYWELL.map(|(method, _)| {
            let runs = &results.of(method, variant)?.scores.get(&Task::Definitions)?.0;
            Some(mean(&runs.iter().map(|run| run[self.item]).collect::<Option<Vec<_>>>()?))
        })
    }

    /// The words that the CWI filter keeps.
    pub fn informative_words(&self) -> Option<Vec<&str>> {
        let (_, reading) = self.readings.iter().find(|(method, _)| *method == Method::SumCwi)?;
        let kept = reading.context.iter().filter(|word| word.weight > 0.0);
        Some(kept.map(|word| word.word.as_str()).collect())
    }

    pub fn blocks(&self, results: &Results) -> [Block; 4] {
        let title = if self.is_the_papers() { "The Honeywell sentence" } else { "One definition" };
        let text = "The rank that each filter gives, then the words that each keeps. The column of \
                    `n2v-cwi-alpha` is its learning rate.";
        let ours =
            Row::new(&self.word, self.ranks(results, Variant::Plain).map(|it| number(it, 0)));
        let theirs = Row::published(&self.word, HONEYWELL.map(|(_, rank)| number(rank, 0)));
        let rows = chain([ours], self.is_the_papers().then_some(theirs));
        let ranks = table("example-ranks", "rank of", HONEYWELL.map(|(method, _)| method), rows);

        let (_, last) = &self.readings[self.readings.len() - 1];
        let rows = last.context.iter().enumerate().map(|(at, word)| {
            let uses = self.readings.iter().map(|(method, it)| match it.context[at].weight {
                rate if *method == Method::N2vCwiAlpha => number(f64::from(rate), 2),
                weight => if weight > 0.0 { "kept" } else { "·" }.into(),
            });
            Row::new(&word.word, chain([number(word.cwi.map(f64::from), 5)], uses))
        });
        let columns = chain(["CWI"], self.readings.iter().map(|(method, _)| method.name()));
        [heading(title), paragraph(text), ranks, table("example-words", "word", columns, rows)]
    }
}
