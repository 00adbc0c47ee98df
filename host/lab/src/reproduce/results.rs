//! Every entrant's scores, as the report's sections look them up.

use std::{cmp::Reverse, collections::BTreeMap};

use itertools::Itertools;
use wug_runtime::{Error, Learner, Method, Result, Space, progress};

use super::document::{Block, Row, table};
use super::entrants::{Entrant, Variant, entrants};
use super::task::{ALL_CHIMERAS, INCREMENTAL, NATURAL, ONE_SHOT, Task, columns};
use super::{Depth, Paper, Plan, benchmarks::Benchmarks, example::Example};
use crate::eval::subsets::{self, Subset};
use crate::eval::{TRAINING_DEFINITIONS, Tuned, coverage_warning, nonce, tuning};
use crate::eval::{guessing::Kinds, lines::files_in, scores::Scores};

pub(super) struct Results {
    pub plan: Plan,
    pub entrants: Vec<Entrant>,
    /// Each method that could not run, with the reason.
    pub missing: Vec<String>,
    pub warnings: Vec<String>,
    /// The methods whose settings tuning changed.
    pub tuned: Vec<Tuned>,
    pub example: Option<Example>,
    /// The ranked items, divided by frequency, by inflection and by overlap with the corpus.
    pub subsets: [Vec<(Task, Subset)>; 3],
}

impl Results {
    pub fn measure(plan: Plan) -> Result<Self> {
        let mut data = read_all(&plan)?;
        // Without training definitions, the space has whatever tuned settings it came with.
        let training = plan.data.join(TRAINING_DEFINITIONS);
        let (space, tuned) = if training.exists() {
            let mut items = nonce::read_items(&plan.space, &training)?;
            items.truncate(plan.most_items());
            tuning::tune_on(&plan.space, &items, plan.parent.clone())?
        } else {
            data.absent.push(TRAINING_DEFINITIONS.into());
            (plan.space.clone(), Vec::new())
        };
        let (mut entrants, missing) = entrants(&plan, &space)?;
        let items = data.items.get(&Task::Definitions).filter(|_| plan.covers(Paper::Kabbach));
        let example = items.map_or(Ok(None), |items| Example::new(items, &entrants))?;
        let subsets = divide_items(&plan, &data)?;

        for smaller in &plan.smaller {
            score_smaller(&plan, smaller, &mut entrants)?;
        }
        let bar = progress::bar("methods", entrants.len() as u64);
        for entrant in bar.wrap_iter(entrants.iter_mut()) {
            data.score(&plan, plan.parent.as_ref(), entrant)?;
        }

        let lacks = |name| format!("the data folder has no `{name}`: `wug data fetch` gets it");
        let mut warnings: Vec<_> = data.absent.iter().map(lacks).collect();
        for (task, scores) in sparsest(&entrants) {
            let warning = coverage_warning(scores.items(), scores.skipped());
            warnings.extend(warning.map(|warning| format!("{task}: {warning}")));
        }
        Ok(Self { plan, entrants, missing, warnings, tuned, example, subsets })
    }

    pub fn uncentred(&self) -> impl Iterator<Item = &Entrant> + Clone {
        self.entrants.iter().filter(|entrant| entrant.variant != Variant::Centred)
    }

    /// The uncentred entrants, and centred à la carte: `wug` centres its rows, so its closest rival
    /// gets to as well.
    pub fn compared(&self) -> impl Iterator<Item = &Entrant> {
        let is_rival = |entrant: &Entrant| entrant.method() == Some(Method::ALaCarte);
        self.entrants.iter().filter(move |it| it.variant != Variant::Centred || is_rival(it))
    }

    /// A method's entrant under `variant`, or under the one before if that changes nothing.
    pub fn of(&self, method: Method, variant: Variant) -> Option<&Entrant> {
        self.entrants.iter().rfind(|it| it.method() == Some(method) && it.variant <= variant)
    }

    /// A table of each of a paper's rows below ours for the same method, then what neither paper has.
    pub fn beside(&self, paper: Paper, id: &'static str, tasks: &[Task]) -> Block {
        let columns = &columns(tasks);
        let mut rows = Vec::new();
        for theirs in paper.rows() {
            let is_same = |it: &&Entrant| it.is_published() && it.method() == theirs.method;
            rows.extend(self.compared().filter(is_same).map(|entrant| entrant.row(columns)));
            rows.push(Row::published(theirs.name, columns.iter().map(|&at| theirs.figure(at))));
        }
        rows.extend(self.uncentred().filter(|it| !it.is_published()).map(|it| it.row(columns)));
        table(id, "method", columns, rows.into_iter().filter(Row::has_figures))
    }

    /// The tokens of each corpus and the words of its space, from the smallest to the report's own.
    pub fn sizes(&self) -> Vec<(u64, usize)> {
        let spaces = self.plan.smaller.iter().chain([&self.plan.space]);
        spaces.map(|space| (space.view().meta().tokens, space.view().words())).collect()
    }
}

/// For each benchmark, the scores of the method that skipped the most.
pub(super) fn sparsest(entrants: &[Entrant]) -> BTreeMap<Task, &Scores> {
    let uncentred = entrants.iter().filter(|entrant| entrant.variant != Variant::Centred);
    let all = uncentred.flat_map(|entrant| &entrant.scores).map(|(&task, scores)| (task, scores));
    let all =
        all.filter(|(task, _)| !INCREMENTAL.contains(task) && !matches!(task, Task::Crw(2..)));
    BTreeMap::from_iter(all.into_grouping_map().min_by_key(|_, it| Reverse(it.skipped())))
}

fn read_all(plan: &Plan) -> Result<Benchmarks> {
    let mut tasks = [&ONE_SHOT[..], &[Task::Men]].concat();
    tasks.extend(plan.covers(Paper::Liu).then_some(Task::Crw(1)));
    tasks.extend(ALL_CHIMERAS.into_iter().chain(NATURAL).filter(|_| plan.only.is_none()));
    let mut data = Benchmarks::read(plan, &plan.space, &tasks)?;
    let kinds = plan.data.join("kinds");
    if plan.only.is_none() && kinds.exists() {
        data.kinds = Some(Kinds::read(&plan.space, &kinds, plan.most_items())?);
    }
    let lack =
        "there are no benchmarks here: run `wug data fetch`, or name their folder with --data";
    let is_empty = data.items.is_empty() && data.crw.is_none() && data.kinds.is_none();
    if is_empty { Err(Error::content(&plan.data, lack)) } else { Ok(data) }
}

fn divide_items(plan: &Plan, data: &Benchmarks) -> Result<[Vec<(Task, Subset)>; 3]> {
    let wiki = plan.data.join("wiki");
    let is_searched = plan.only.is_none() && plan.depth != Depth::Quick && wiki.is_dir();
    let is_part = |name: &str| name.contains(".txt") && !name.starts_with('.');
    let corpus = if is_searched { files_in(&wiki, is_part)? } else { Vec::new() };
    let mut divided: [Vec<_>; 3] = Default::default();
    for task in [Task::Definitions, Task::Natural(1)] {
        let Some(items) = data.items.get(&task) else { continue };
        let of_task = |subset| (task, subset);
        divided[0].extend(subsets::by_frequency(&plan.space, items).into_iter().map(of_task));
        divided[1].extend(subsets::by_inflection(&plan.space, items).into_iter().map(of_task));
        divided[2].extend(subsets::by_overlap(&corpus, items)?.into_iter().map(of_task));
    }
    Ok(divided)
}

/// Runs the papers' methods, with the same settings, in a space from less text.
fn score_smaller(plan: &Plan, space: &Space, entrants: &mut [Entrant]) -> Result<()> {
    let mut data = Benchmarks::read(plan, space, &ONE_SHOT)?;
    for entrant in entrants.iter_mut().filter(|it| it.variant <= Variant::Tuned) {
        let mut scores = BTreeMap::new();
        if entrant.is_published()
            && let Ok(learner) = Learner::new(space, *entrant.candidate.learner.options())
        {
            let mut moved = Entrant::new("", entrant.variant, &learner.with_seed(plan.seed));
            data.score(plan, None, &mut moved)?;
            scores = moved.scores;
        }
        entrant.smaller.push(scores);
    }
    Ok(())
}
