//! Every entrant's scores, as the report's sections look them up.

use std::collections::BTreeMap;

use wug_runtime::{Error, Method, Result, Space, progress};

use super::benchmarks::{Benchmarks, Outcome};
use super::entrants::{Entrant, Variant, entrants};
use super::kabbach::Example;
use super::task::{INCREMENTAL, LENGTHS, ONE_SHOT, Task};
use super::{Depth, Paper, Plan};
use crate::eval::lines::files_in;
use crate::eval::scores::Coverage;
use crate::eval::subsets::{self, Subset};
use crate::eval::{TRAINING_DEFINITIONS, Tuned, coverage_warning, nonce, tuning};

#[derive(Default)]
pub(super) struct Results {
    pub outcomes: Vec<Outcome>,
    /// Each method that could not run, with the reason.
    pub missing: Vec<String>,
    pub warnings: Vec<String>,
    /// The methods whose settings tuning changed.
    pub tuned: Vec<Tuned>,
    pub example: Option<Example>,
    /// Of the benchmarks that are scored by rank.
    pub by_frequency: Vec<(Task, Subset)>,
    pub by_inflection: Vec<(Task, Subset)>,
    pub by_overlap: Vec<(Task, Subset)>,
    /// The papers' methods on spaces from less text, the smallest first.
    pub smaller: Vec<Smaller>,
}

pub(super) struct Smaller {
    pub tokens: u64,
    pub words: usize,
    pub outcomes: Vec<Outcome>,
}

/// The benchmarks of the papers' main tables.
fn published_tasks(plan: &Plan) -> Vec<Task> {
    let incremental = INCREMENTAL.iter().filter(|_| plan.covers(Paper::Kabbach));
    let mut tasks: Vec<Task> =
        ONE_SHOT.iter().chain(incremental).map(|column| column.task).collect();
    tasks.dedup();
    tasks
}

fn all_tasks(plan: &Plan) -> Vec<Task> {
    let mut tasks = published_tasks(plan);
    tasks.push(Task::Men);
    tasks.extend(plan.covers(Paper::Liu).then_some(Task::Crw(1)));
    if plan.only.is_none() {
        tasks.extend(LENGTHS.map(Task::AllChimeras));
        tasks.extend([Task::Natural(1), Task::Natural(4), Task::Kinds]);
    }
    tasks
}

impl Results {
    pub fn measure(plan: &Plan) -> Result<Self> {
        let mut data = Benchmarks::read(plan, &plan.space, &all_tasks(plan))?;
        if !data.has_sentences() {
            let cause = "there are no benchmarks here: run `wug data fetch`, or name their folder \
                         with --data";
            return Err(Error::content(&plan.data, cause));
        }
        let mut results = Self::default();
        let space = results.tune(plan, &mut data.absent)?;
        let lacks = |name| format!("the data folder has no `{name}`: `wug data fetch` gets it");
        results.warnings.extend(data.absent.iter().map(lacks));

        let (entrants, missing) = entrants(plan, &space)?;
        results.missing = missing;
        if let Some(items) = data.items(Task::Definitions).filter(|_| plan.covers(Paper::Kabbach)) {
            results.example = Example::new(items, &entrants)?;
        }
        results.divide_items(plan, &data)?;
        results.score_smaller_spaces(plan, &entrants)?;

        let bar = progress::bar("methods", entrants.len() as u64);
        let score = |entrant| data.score(plan, plan.parent.as_ref(), entrant);
        results.outcomes = bar.wrap_iter(entrants.into_iter()).map(score).collect::<Result<_>>()?;
        for (task, Coverage { items, skipped }) in results.coverage() {
            let warning = coverage_warning(items, skipped);
            results.warnings.extend(warning.map(|warning| format!("{task}: {warning}")));
        }
        Ok(results)
    }

    /// The space with tuned settings: fresh ones, or without training definitions any that it has.
    fn tune(&mut self, plan: &Plan, absent: &mut Vec<String>) -> Result<Space> {
        let path = plan.data.join(TRAINING_DEFINITIONS);
        if !path.exists() {
            absent.push(TRAINING_DEFINITIONS.into());
            return Ok(plan.space.clone());
        }
        let mut items = nonce::read_items(&plan.space, &path)?;
        items.truncate(plan.depth.most_items());
        let (space, tuned) = tuning::tune_on(&plan.space, &mut items, plan.parent.as_ref())?;
        self.tuned = tuned;
        Ok(space)
    }

    fn divide_items(&mut self, plan: &Plan, data: &Benchmarks) -> Result<()> {
        let corpus = plan.data.join("wiki");
        let is_searched = plan.only.is_none() && plan.depth != Depth::Quick && corpus.is_dir();
        for task in [Task::Definitions, Task::Natural(1)] {
            let Some(items) = data.items(task) else { continue };
            let of_task = |subsets: Vec<Subset>| subsets.into_iter().map(move |one| (task, one));
            self.by_frequency.extend(of_task(subsets::by_frequency(&plan.space, items)));
            self.by_inflection.extend(of_task(subsets::by_inflection(&plan.space, items)));
            if is_searched {
                let parts =
                    files_in(&corpus, |name| name.contains(".txt") && !name.starts_with('.'))?;
                self.by_overlap.extend(of_task(subsets::by_overlap(&parts, items)?));
            }
        }
        Ok(())
    }

    fn score_smaller_spaces(&mut self, plan: &Plan, entrants: &[Entrant]) -> Result<()> {
        let is_wanted =
            |entrant: &&Entrant| entrant.variant <= Variant::Tuned && is_published(entrant);
        for space in &plan.smaller {
            let mut data = Benchmarks::read(plan, space, &published_tasks(plan))?;
            let moved =
                entrants.iter().filter(is_wanted).filter_map(|it| it.moved_to(space, plan.seed));
            let outcomes =
                moved.map(|entrant| data.score(plan, None, entrant)).collect::<Result<_>>()?;
            let view = space.view();
            self.smaller.push(Smaller {
                tokens: view.meta().tokens,
                words: view.words(),
                outcomes,
            });
        }
        self.smaller.sort_by_key(|smaller| smaller.tokens);
        Ok(())
    }

    pub fn uncentred(&self) -> impl Iterator<Item = &Outcome> + Clone {
        self.outcomes.iter().filter(|outcome| outcome.entrant.variant != Variant::Centred)
    }

    /// The uncentred outcomes, and à la carte's centred one: `wug` centres its rows, so its closest
    /// rival gets to as well.
    pub fn compared(&self) -> impl Iterator<Item = &Outcome> + Clone {
        self.outcomes.iter().filter(|Outcome { entrant, .. }| {
            entrant.variant != Variant::Centred || entrant.method() == Some(Method::ALaCarte)
        })
    }

    /// A method's outcome under `variant`, or under the one before if that changes nothing.
    pub fn of(&self, method: Method, variant: Variant) -> Option<&Outcome> {
        self.outcomes.iter().rfind(|Outcome { entrant, .. }| {
            entrant.method() == Some(method) && entrant.variant <= variant
        })
    }

    /// The uncentred outcomes of what is in neither paper.
    pub fn newcomers(&self) -> impl Iterator<Item = &Outcome> {
        self.uncentred().filter(|outcome| !is_published(&outcome.entrant))
    }

    /// For each benchmark, the items scored and skipped by the method that skipped the most.
    pub fn coverage(&self) -> BTreeMap<Task, Coverage> {
        let mut sparsest = BTreeMap::new();
        for (&task, scores) in self.uncentred().flat_map(|outcome| &outcome.scores) {
            if !task.is_incremental() && !matches!(task, Task::Crw(2..)) {
                let own = scores.coverage();
                let held = sparsest.entry(task).or_insert(own);
                *held = if own.skipped > held.skipped { own } else { *held };
            }
        }
        sparsest
    }
}

fn is_published(entrant: &Entrant) -> bool {
    entrant.method().is_some_and(|method| Paper::Kabbach.has(method) || Paper::Liu.has(method))
}
