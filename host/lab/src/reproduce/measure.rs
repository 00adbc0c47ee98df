//! Every entrant's scores, as the report's sections look them up.

use std::collections::BTreeMap;

use wug_runtime::{Method, Result, progress};

use super::apart::{self, Traits};
use super::benchmarks::{Benchmarks, Outcome};
use super::entrants::entrants;
use super::kabbach::Example;
use super::published::is_new;
use super::task::Task;
use super::{Depth, Paper, Plan};
use crate::eval::coverage_warning;
use crate::eval::scores::Coverage;

pub(super) struct Results {
    outcomes: Vec<Outcome>,
    /// Each method that could not run, with the reason.
    pub missing: Vec<String>,
    pub warnings: Vec<String>,
    pub example: Option<Example>,
    /// Of the items of each ranked benchmark.
    pub traits: Vec<Traits>,
    /// Whether CRW is the test set, rather than the development set.
    pub official_crw: bool,
}

impl Results {
    pub fn measure(plan: &Plan) -> Result<Self> {
        let (entrants, missing) = entrants(plan);
        let mut data = Benchmarks::read(plan, &entrants)?;
        let definitions = data.nonces.iter().find(|(task, _)| *task == Task::Definitions);
        let example = definitions.filter(|_| plan.covers(Paper::Kabbach));
        let example =
            example.map(|(_, items)| Example::new(items, &entrants)).transpose()?.flatten();

        let corpus = plan.data.join("wiki");
        let is_searched = plan.only.is_none() && plan.depth != Depth::Quick && corpus.is_dir();
        let traits = apart::traits(&plan.space, &data.nonces, is_searched.then_some(&corpus))?;

        let bar = progress::bar("methods", entrants.len() as u64);
        let outcomes = bar.wrap_iter(entrants.into_iter()).map(|entrant| data.score(plan, entrant));
        let outcomes = outcomes.collect::<Result<_>>()?;
        let warnings = data.absent;
        let official_crw = data.official_crw;
        let mut results = Self { outcomes, missing, warnings, example, traits, official_crw };
        results.warn_of_skipped_items();
        Ok(results)
    }

    pub fn outcomes(&self, centred: bool) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(move |outcome| outcome.entrant.is_centred() == centred)
    }

    /// The uncentred outcomes, and à la carte's centred one.
    pub fn compared(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(|outcome| outcome.entrant.is_compared())
    }

    /// The outcome of a method's first entrant, which is the one from context alone.
    pub fn of(&self, method: Method, centred: bool) -> Option<&Outcome> {
        self.outcomes(centred).find(|outcome| outcome.entrant.method() == method)
    }

    /// The uncentred outcomes of the methods that are in neither paper.
    pub fn newcomers(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes(false).filter(|outcome| is_new(outcome.entrant.method()))
    }

    /// For each benchmark, the items scored and skipped by the entrant that skipped the most.
    pub fn coverage(&self) -> BTreeMap<Task, Coverage> {
        let mut sparsest = BTreeMap::new();
        for (&task, scores) in self.outcomes(false).flat_map(|outcome| &outcome.scores) {
            let repeated = matches!(task, Task::DefinitionsInTurn | Task::ChimeraInTurn(_));
            if !repeated && !matches!(task, Task::Crw(2..)) {
                let own = scores.coverage();
                let held = sparsest.entry(task).or_insert(own);
                *held = if own.skipped > held.skipped { own } else { *held };
            }
        }
        sparsest
    }

    fn warn_of_skipped_items(&mut self) {
        for (task, Coverage { items, skipped }) in self.coverage() {
            let warning = coverage_warning(items, skipped);
            self.warnings.extend(warning.map(|warning| format!("{}: {warning}", task.benchmark())));
        }
    }
}
