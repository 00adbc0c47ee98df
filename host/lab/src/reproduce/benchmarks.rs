//! Reads the benchmarks that the data folder has, and runs an entrant on them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use wug_runtime::{Learner, Method, Options, Result, Space};

use super::document::Figure;
use super::entrants::{Entrant, Variant};
use super::published::CRW_DEVIATIONS;
use super::task::{Column, Task};
use super::{Depth, Paper, Plan};
use crate::eval::chimera::Chimeras;
use crate::eval::crw::{COUNTS, Effort, RareWords};
use crate::eval::items::{Item, Prepared};
use crate::eval::kinds::Kinds;
use crate::eval::scores::Scores;
use crate::eval::{EvalOptions, KindsScore, men, nonce};

/// All that one entrant scored.
pub(super) struct Outcome {
    pub entrant: Entrant,
    pub scores: BTreeMap<Task, Scores>,
    /// The incremental definitions: each shuffle's items and ranks, in the order of learning.
    pub turns: Vec<Vec<(usize, u32)>>,
    pub crw: Option<Effort>,
    /// The scores on each set of the kinds benchmark.
    pub kinds: BTreeMap<String, KindsScore>,
}

impl Outcome {
    pub fn figure(&self, Column { task, measure }: Column) -> Option<Figure> {
        Some(Figure::measured(self.scores.get(&task)?.estimate(measure), measure.decimals()))
    }
}

enum Data {
    Ranked(Vec<Item>),
    Chimeras(Chimeras),
    RareWords(RareWords),
    Pairs(Vec<men::RatedPair>),
    Kinds(Kinds),
}

/// The benchmarks, read once for all entrants.
#[derive(Default)]
pub(super) struct Benchmarks {
    data: BTreeMap<Task, Data>,
    prepared: Prepared,
    /// The names of the files that `wug data fetch` gets, but that the folder lacks.
    pub absent: Vec<String>,
}

/// A task's files, within the data folder.
fn files(plan: &Plan, task: Task) -> Vec<String> {
    vec![match task {
        Task::Definitions | Task::DefinitionsInTurn => "nonce/nonce.definitions.299.test".into(),
        Task::Chimera(length) | Task::ChimeraInTurn(length) => {
            format!("chimera/chimeras.dataset.l{length}.tokenised.test.txt")
        }
        Task::AllChimeras(length) => {
            let part = |part| format!("chimera/dataset.l{length}.fixed.{part}.txt");
            return vec![part("test"), part("train")];
        }
        Task::Natural(length) => format!("natural/natural-{length}.txt"),
        Task::Crw(_) => if plan.has_official_crw() { "crw" } else { "crw-dev" }.into(),
        Task::Men => "men/MEN_dataset_natural_form_full".into(),
        Task::Kinds => "kinds".into(),
    }]
}

impl Benchmarks {
    pub fn read(plan: &Plan, space: &Space, tasks: &[Task]) -> Result<Self> {
        let most = plan.depth.most_items();
        let mut all = Self::default();
        for &task in tasks {
            let names = files(plan, task);
            let paths: Vec<PathBuf> = names.iter().map(|name| plan.data.join(name)).collect();
            if let Some(at) = paths.iter().position(|path| !path.exists()) {
                let is_fetched = !matches!(task, Task::Natural(_) | Task::Kinds);
                all.absent
                    .extend((is_fetched && !task.is_incremental()).then(|| names[at].clone()));
                continue;
            }
            let data = match task {
                Task::Definitions | Task::DefinitionsInTurn | Task::Natural(_) => Data::Ranked(
                    nonce::read_items(space, &paths[0])?.into_iter().take(most).collect(),
                ),
                Task::Chimera(_) | Task::ChimeraInTurn(_) | Task::AllChimeras(_) => {
                    let mut chimeras = Chimeras::read(space, &paths)?;
                    chimeras.items.truncate(most);
                    Data::Chimeras(chimeras)
                }
                Task::Crw(_) => {
                    let seeded =
                        Learner::new(space, Options::new(Method::Sum))?.with_seed(plan.seed);
                    let contexts = plan.depth.most_of_crw().contexts;
                    Data::RareWords(RareWords::read(space, &paths[0], contexts, &seeded)?)
                }
                Task::Men => Data::Pairs(men::read_pairs(&paths[0])?),
                Task::Kinds => Data::Kinds(Kinds::read(space, &paths[0], most)?),
            };
            all.data.insert(task, data);
        }
        Ok(all)
    }

    /// Whether there is any word to learn.
    pub fn has_sentences(&self) -> bool {
        self.data.keys().any(|&task| task != Task::Men)
    }

    /// The items of a benchmark that is scored by rank.
    pub fn items(&self, task: Task) -> Option<&[Item]> {
        if let Data::Ranked(items) = self.data.get(&task)? { Some(items) } else { None }
    }

    pub fn score(
        &mut self,
        plan: &Plan,
        parent: Option<&Space>,
        entrant: Entrant,
    ) -> Result<Outcome> {
        let candidate = &entrant.candidate.clone();
        let prepared = &mut self.prepared;
        let (scores, turns, kinds) = Default::default();
        let mut outcome = Outcome { entrant, scores, turns, crw: None, kinds };
        for (&task, data) in &mut self.data {
            if !takes_part(&outcome.entrant, task) {
                continue;
            }
            let options = EvalOptions {
                parent: parent.cloned(),
                seeds: candidate.method().map(|_| plan.depth.seeds(task)),
                shuffles: task.is_incremental().then_some(plan.depth.runs()),
                ..EvalOptions::default()
            };
            let scores = match data {
                Data::Ranked(items) => {
                    let is_capped = task == Task::Natural(4) && outcome.entrant.is_costly();
                    let count = items.len().min(plan.depth.most_natural_words(is_capped));
                    let ranks = nonce::rank(candidate, &mut items[..count], &options, prepared)?;
                    if task.is_incremental() {
                        outcome.turns = ranks.turns;
                    }
                    ranks.scores
                }
                Data::Chimeras(chimeras) => chimeras.score(candidate, &options, prepared)?,
                Data::Pairs(pairs) => men::score(candidate.space(), pairs),
                Data::RareWords(words) => {
                    let effort = *outcome.crw.insert(crw_effort(plan.depth, &outcome.entrant));
                    let by_count = words.score(candidate, parent, effort)?;
                    outcome.scores.extend(COUNTS.map(Task::Crw).into_iter().zip(by_count));
                    continue;
                }
                Data::Kinds(kinds) => {
                    outcome.kinds = kinds.score(candidate)?;
                    continue;
                }
            };
            outcome.scores.insert(task, scores);
        }
        Ok(outcome)
    }
}

fn takes_part(entrant: &Entrant, task: Task) -> bool {
    let is_one_shot = |method| Paper::Liu.has(method) && !Paper::Kabbach.has(method);
    match task {
        _ if task.is_incremental() && entrant.method().is_none_or(is_one_shot) => false,
        Task::Chimera(_) | Task::ChimeraInTurn(_) | Task::AllChimeras(_) => {
            !entrant.uses_spelling()
        }
        Task::Kinds => !entrant.uses_spelling() && entrant.variant != Variant::Centred,
        _ => true,
    }
}

/// How much of CRW an entrant runs.
fn crw_effort(depth: Depth, entrant: &Entrant) -> Effort {
    if depth != Depth::Usual {
        return depth.most_of_crw();
    }
    let usual = Effort::usual(entrant.learner());
    let is_listed = CRW_DEVIATIONS.iter().any(|&(method, _)| Some(method) == entrant.method());
    match is_listed && entrant.variant == Variant::Plain {
        true => usual,
        // Each of its samples takes two passes over the space.
        false if entrant.method() == Some(Method::Wug) => Effort { trials: 2, ..usual },
        false => Effort { trials: Depth::FEWER_TRIALS, ..usual },
    }
}
