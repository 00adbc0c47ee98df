//! Reads every benchmark that the data folder has, and runs an entrant on them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use wug_runtime::{Error, Result};

use super::document::{Cell, Figure};
use super::entrants::Entrant;
use super::published::{CRW_DEVIATIONS, is_new, kabbach_has};
use super::task::{LENGTHS, Task};
use super::{Depth, Paper, Plan};
use crate::eval::chimera::Chimeras;
use crate::eval::crw::{self, COUNTS, Effort, RareWords};
use crate::eval::items::{Item, Prepared};
use crate::eval::kinds::Kinds;
use crate::eval::scores::Scores;
use crate::eval::{EvalOptions, KindsScore, Measure, men, nonce};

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
    pub fn figure(&self, task: Task, measure: Measure) -> Option<Figure> {
        Some(Figure::measured(self.scores.get(&task)?.estimate(measure), measure.decimals()))
    }

    pub fn cell(&self, (task, measure): (Task, Measure)) -> Cell {
        self.figure(task, measure).into()
    }
}

/// The benchmarks, read once for all entrants.
#[derive(Default)]
pub(super) struct Benchmarks {
    pub nonces: Vec<(Task, Vec<Item>)>,
    chimeras: Vec<(Task, Chimeras)>,
    rare_words: Option<RareWords>,
    pub official_crw: bool,
    men: Option<Vec<men::RatedPair>>,
    kinds: Option<Kinds>,
    prepared: Prepared,
    /// A warning for each file that the folder lacks.
    pub absent: Vec<String>,
}

impl Benchmarks {
    pub fn read(plan: &Plan, entrants: &[Entrant]) -> Result<Self> {
        let mut all = Self::default();
        all.read_nonces(plan)?;
        all.read_chimeras(plan)?;
        all.read_rare_words(plan, entrants)?;
        all.read_kinds(plan)?;
        let men = all.find(plan, "men/MEN_dataset_natural_form_full");
        all.men = men.map(|path| men::read_pairs(&path)).transpose()?;

        let has_sentences = !all.nonces.is_empty() || !all.chimeras.is_empty();
        if !has_sentences && all.rare_words.is_none() && all.kinds.is_none() {
            let cause = "there are no benchmarks here: run `wug data fetch`, or name their folder \
                         with --data";
            return Err(Error::content(&plan.data, cause));
        }
        Ok(all)
    }

    fn read_nonces(&mut self, plan: &Plan) -> Result<()> {
        let mut files =
            vec![(Task::Definitions, self.find(plan, "nonce/nonce.definitions.299.test"))];
        for length in [1, 4] {
            let name = format!("natural/natural-{length}.txt");
            files.push((Task::Natural(length), unpublished(plan, &name)));
        }
        for (task, path) in files {
            let Some(path) = path else { continue };
            let mut items = nonce::read_items(&plan.space, &path)?;
            items.truncate(plan.depth.most_items());
            self.nonces.push((task, items));
        }
        Ok(())
    }

    fn read_chimeras(&mut self, plan: &Plan) -> Result<()> {
        let mut files = Vec::new();
        for length in LENGTHS {
            let test = format!("chimera/chimeras.dataset.l{length}.tokenised.test.txt");
            files.push((Task::Chimera(length), vec![test]));
            if plan.only.is_none() {
                let part = |part| format!("chimera/dataset.l{length}.fixed.{part}.txt");
                files.push((Task::AllChimeras(length), vec![part("test"), part("train")]));
            }
        }
        for (task, names) in files {
            let paths: Option<Vec<_>> = names.iter().map(|name| self.find(plan, name)).collect();
            let Some(paths) = paths else { continue };
            let mut chimeras = Chimeras::read(&plan.space, &paths)?;
            chimeras.items.truncate(plan.depth.most_items());
            self.chimeras.push((task, chimeras));
        }
        Ok(())
    }

    fn read_rare_words(&mut self, plan: &Plan, entrants: &[Entrant]) -> Result<()> {
        self.official_crw = plan.data.join("crw").is_dir();
        let name = if self.official_crw { "crw" } else { "crw-dev" };
        if plan.covers(Paper::Liu)
            && let Some(first) = entrants.first()
            && let Some(folder) = self.find(plan, name)
        {
            let contexts = crw_effort(plan.depth, None).contexts;
            let order = crw::pool_order(&first.learner);
            self.rare_words = Some(RareWords::read(&plan.space, &folder, contexts, order)?);
        }
        Ok(())
    }

    fn read_kinds(&mut self, plan: &Plan) -> Result<()> {
        if let Some(folder) = unpublished(plan, "kinds") {
            let mut kinds = Kinds::read(&plan.space, &folder)?;
            kinds.thin_to(plan.depth.most_items());
            self.kinds = Some(kinds);
        }
        Ok(())
    }

    fn find(&mut self, plan: &Plan, name: &str) -> Option<PathBuf> {
        let path = Some(plan.data.join(name)).filter(|path| path.exists());
        if path.is_none() {
            self.absent.push(format!("the data folder has no `{name}`: `wug data fetch` gets it"));
        }
        path
    }

    pub fn score(&mut self, plan: &Plan, entrant: Entrant) -> Result<Outcome> {
        let learner = &entrant.learner;
        let method = entrant.method();
        let prepared = &mut self.prepared;
        let one_shot = EvalOptions { parent: plan.parent.clone(), ..EvalOptions::default() };
        let in_turn = EvalOptions { shuffles: Some(plan.depth.shuffles()), ..one_shot.clone() };
        let incremental = plan.covers(Paper::Kabbach) && (kabbach_has(method) || is_new(method));
        let mut scores = BTreeMap::new();
        let mut turns = Vec::new();

        for (task, items) in &mut self.nonces {
            let capped =
                plan.depth == Depth::Usual && *task == Task::Natural(4) && entrant.is_costly();
            let count = if capped { items.len().min(Depth::COSTLY_ITEMS) } else { items.len() };
            let items = &mut items[..count];
            scores.insert(*task, nonce::rank(learner, items, &one_shot, prepared)?.scores);
            if let Some(task) = task.in_turn().filter(|_| incremental) {
                let ranks = nonce::rank(learner, items, &in_turn, prepared)?;
                scores.insert(task, ranks.scores);
                turns = ranks.turns;
            }
        }

        for (task, chimeras) in self.chimeras.iter_mut().filter(|_| !entrant.uses_spelling()) {
            scores.insert(*task, chimeras.score(learner, &one_shot, prepared)?);
            if let Some(task) = task.in_turn().filter(|_| incremental) {
                scores.insert(task, chimeras.score(learner, &in_turn, prepared)?);
            }
        }

        let mut crw = None;
        if let Some(words) = &mut self.rare_words {
            let effort = *crw.insert(crw_effort(plan.depth, Some(&entrant)));
            let by_count = words.score(learner, plan.parent.as_ref(), effort)?;
            scores.extend(COUNTS.map(Task::Crw).into_iter().zip(by_count));
        }
        scores
            .extend(self.men.as_ref().map(|pairs| (Task::Men, men::score(learner.space(), pairs))));

        let kinds =
            self.kinds.as_ref().filter(|_| entrant.is_compared() && !entrant.uses_spelling());
        let kinds = kinds.map(|kinds| kinds.score(learner)).transpose()?.unwrap_or_default();
        Ok(Outcome { entrant, scores, turns, crw, kinds })
    }
}

/// A benchmark of neither paper. Nobody publishes it, so its absence is no cause for a warning.
fn unpublished(plan: &Plan, name: &str) -> Option<PathBuf> {
    Some(plan.data.join(name)).filter(|path| plan.only.is_none() && path.exists())
}

/// How much of CRW an entrant runs, or without one the most that any does.
fn crw_effort(depth: Depth, entrant: Option<&Entrant>) -> Effort {
    match (depth, entrant) {
        (Depth::Quick, _) => Depth::QUICK_CRW,
        (Depth::Full, _) | (_, None) => Effort::FULL,
        (Depth::Usual, Some(entrant)) => {
            let listed = CRW_DEVIATIONS.iter().any(|(method, _)| *method == entrant.method());
            let usual = Effort::usual(&entrant.learner);
            let fewer = usual.at_most(Effort { trials: Depth::FEWER_TRIALS, ..usual });
            if listed && !entrant.is_centred() { usual } else { fewer }
        }
    }
}
