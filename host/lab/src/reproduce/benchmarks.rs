//! Reads the benchmarks that the data folder has, and runs an entrant on them.

use std::{collections::BTreeMap, path::PathBuf};

use wug_runtime::{Learner, Method, Options, Result, Space};

use super::entrants::{Entrant, Variant};
use super::task::Task::{self, *};
use super::{Depth, Paper, Plan, published::CRW_DEVIATIONS};
use crate::eval::crw::{COUNTS, Effort, RareWords};
use crate::eval::items::{Item, Prepared};
use crate::eval::{EvalOptions, SHUFFLES, guessing::Kinds, nonce, ratings};

/// A quick run's items of each file, its shuffles or seeds, and its part of CRW.
pub(super) const QUICK_ITEMS: usize = 100;
pub(super) const QUICK_RUNS: usize = 2;
pub(super) const QUICK_CRW: Effort = Effort { contexts: 3, trials: 3 };

/// The words of natural-4 that a costly method is usually scored on.
pub(super) const COSTLY_ITEMS: usize = 250;

impl Plan {
    /// Of each file.
    pub(super) fn most_items(&self) -> usize {
        if self.depth == Depth::Quick { QUICK_ITEMS } else { usize::MAX }
    }

    /// The test set if it is there, or else the development set.
    pub(super) fn crw_folder(&self) -> &'static str {
        if self.data.join("crw").is_dir() { "crw" } else { "crw-dev" }
    }

    /// A task's files, within the data folder.
    fn files(&self, task: Task) -> Vec<String> {
        let fixed = |length, part| format!("chimera/dataset.l{length}.fixed.{part}.txt");
        vec![match task {
            Definitions | DefinitionsInTurn => "nonce/nonce.definitions.299.test".into(),
            Chimera(length) | ChimeraInTurn(length) => {
                format!("chimera/chimeras.dataset.l{length}.tokenised.test.txt")
            }
            AllChimeras(length) => return vec![fixed(length, "test"), fixed(length, "train")],
            Natural(length) => format!("natural/natural-{length}.txt"),
            Crw(_) => self.crw_folder().into(),
            Men => "men/MEN_dataset_natural_form_full".into(),
        }]
    }

    /// How much of CRW an entrant runs.
    fn crw_effort(&self, entrant: &Entrant) -> Effort {
        let usual = Effort::usual([&entrant.candidate.learner]);
        let is_in_appendix = CRW_DEVIATIONS.iter().any(|it| Some(it.0) == entrant.method());
        match self.depth {
            Depth::Quick => QUICK_CRW,
            Depth::Full => Effort::FULL,
            _ if is_in_appendix && entrant.variant == Variant::Plain => usual,
            // Each of its samples takes two passes over the space.
            _ if entrant.method() == Some(Method::Wug) => Effort { trials: 2, ..usual },
            _ => Effort { trials: 10, ..usual },
        }
    }
}

/// The benchmarks, read once for all entrants.
#[derive(Default)]
pub(super) struct Benchmarks {
    /// By their one-shot task.
    pub items: BTreeMap<Task, Vec<Item>>,
    pub crw: Option<RareWords>,
    pub kinds: Option<Kinds>,
    men: Option<Vec<ratings::RatedPair>>,
    prepared: Prepared,
    /// The names of the files that `wug data fetch` gets, but that the folder lacks.
    pub absent: Vec<String>,
}

impl Benchmarks {
    pub fn read(plan: &Plan, space: &Space, tasks: &[Task]) -> Result<Self> {
        let mut all = Self::default();
        for &task in tasks {
            let names = plan.files(task);
            if let Some(name) = names.iter().find(|name| !plan.data.join(name).exists()) {
                all.absent.extend((!matches!(task, Natural(_))).then(|| name.clone()));
                continue;
            }
            let paths: Vec<PathBuf> = names.iter().map(|name| plan.data.join(name)).collect();
            let mut keep = |items: Vec<Item>| {
                all.items.insert(task, items.into_iter().take(plan.most_items()).collect());
            };
            match task {
                Definitions | Natural(_) => keep(nonce::read_items(space, &paths[0])?),
                Men => all.men = Some(ratings::read_pairs(&paths[0])?),
                Crw(_) => {
                    let sum = Learner::new(space, Options::new(Method::Sum))?.with_seed(plan.seed);
                    let most = if plan.depth == Depth::Quick { QUICK_CRW } else { Effort::FULL };
                    all.crw = Some(RareWords::read(&sum, &paths[0], most.contexts)?);
                }
                _ => keep(ratings::read_chimeras(space, &paths)?),
            }
        }
        Ok(all)
    }

    /// Fills in the scores of `entrant`, on whatever it can take part in.
    pub fn score(&mut self, plan: &Plan, parent: Option<&Space>, it: &mut Entrant) -> Result<()> {
        let candidate = &it.candidate.clone();
        let uses_cwi = it.method().is_some_and(Method::uses_cwi);
        let is_costly = uses_cwi || candidate.learner.uses_masked_model();
        let is_one_shot =
            it.method().is_none() || it.is_in(Paper::Liu) && !it.is_in(Paper::Kabbach);
        let is_incremental = !is_one_shot && plan.covers(Paper::Kabbach);
        let prepared = &mut self.prepared;
        let is_usual = plan.depth == Depth::Usual;
        let runs = if plan.depth == Depth::Quick { QUICK_RUNS } else { SHUFFLES };
        for (&task, items) in &self.items {
            // Over the thousand words of the natural sentences, the seed matters less.
            let seeds = if is_usual && matches!(task, Natural(_)) { 2 } else { runs };
            let seeds = it.method().map(|_| seeds);
            let is_capped = is_usual && is_costly && task == Natural(4);
            let items = if is_capped { &items[..items.len().min(COSTLY_ITEMS)] } else { items };
            let in_turn = task.in_turn().filter(|_| is_incremental).map(|task| (task, Some(runs)));
            for (task, shuffles) in [(task, None)].into_iter().chain(in_turn) {
                let parent = parent.cloned();
                let options = &EvalOptions { parent, seeds, shuffles, ..EvalOptions::default() };
                if matches!(task, Definitions | DefinitionsInTurn | Natural(_)) {
                    let ranks = nonce::rank(candidate, items, options, prepared)?;
                    it.scores.insert(task, ranks.scores);
                    it.turns.extend(ranks.turns.into_iter().filter(|_| shuffles.is_some()));
                } else if !it.uses_spelling() {
                    let scores = ratings::score_chimeras(candidate, items, options, prepared)?;
                    it.scores.insert(task, scores);
                }
            }
        }
        if let Some(words) = &mut self.crw {
            it.crw = Some(plan.crw_effort(it));
            let by_count = words.score(candidate.clone(), parent, plan.crw_effort(it))?;
            it.scores.extend(COUNTS.map(Crw).into_iter().zip(by_count));
        }
        if let Some(pairs) = &self.men {
            it.scores.insert(Men, ratings::score_pairs(candidate.space(), pairs));
        }
        let is_guessing = !it.uses_spelling() && it.variant != Variant::Centred;
        if let Some(kinds) = self.kinds.as_ref().filter(|_| is_guessing) {
            it.kinds = kinds.score(candidate)?;
        }
        Ok(())
    }
}
