//! Runs every entrant on every benchmark that the data folder has.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use wug_runtime::{Error, Method, Result, progress};

use super::apart::{self, Traits};
use super::document::{Cell, Figure};
use super::entrants::{Entrant, entrants};
use super::kabbach::Example;
use super::published::{CRW_DEVIATIONS, is_new, kabbach_has};
use super::{Depth, Paper, Plan};
use crate::eval::chimera::Chimeras;
use crate::eval::crw::{self, COUNTS, Effort, RareWords};
use crate::eval::items::{Item, Prepared};
use crate::eval::kinds::Kinds;
use crate::eval::scores::Scores;
use crate::eval::{EvalOptions, KindsScore, Measure, coverage_warning, men, nonce};

/// The sentences of a chimera in each of its conditions.
pub(super) const LENGTHS: [usize; 3] = [2, 4, 6];

/// A benchmark under one protocol. The numbers are sentences for each word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    Definitions,
    DefinitionsInTurn,
    /// The 110 items that both papers use.
    Chimera(usize),
    ChimeraInTurn(usize),
    AllChimeras(usize),
    Natural(usize),
    Crw(usize),
    Men,
}

impl Task {
    pub fn measure(self) -> Measure {
        match self {
            Self::Definitions | Self::DefinitionsInTurn | Self::Natural(_) => Measure::MedianRank,
            _ => Measure::Spearman,
        }
    }

    /// The benchmark's name, for what does not depend on CRW's number of contexts.
    pub fn benchmark(self) -> String {
        if matches!(self, Self::Crw(_)) { "CRW".into() } else { self.to_string() }
    }

    /// The same benchmark, incremental.
    pub fn in_turn(self) -> Option<Self> {
        match self {
            Self::Definitions => Some(Self::DefinitionsInTurn),
            Self::Chimera(length) => Some(Self::ChimeraInTurn(length)),
            _ => None,
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Definitions => write!(f, "definitions"),
            Self::DefinitionsInTurn => write!(f, "incremental definitions"),
            Self::Chimera(length) => write!(f, "chimera L{length}"),
            Self::ChimeraInTurn(length) => write!(f, "incremental chimera L{length}"),
            Self::AllChimeras(length) => write!(f, "all chimeras L{length}"),
            Self::Natural(length) => write!(f, "natural-{length}"),
            Self::Crw(count) => write!(f, "CRW from {count}"),
            Self::Men => write!(f, "MEN"),
        }
    }
}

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
    pub fn coverage(&self) -> BTreeMap<Task, (usize, usize)> {
        let mut sparsest = BTreeMap::new();
        for (&task, scores) in self.outcomes(false).flat_map(|outcome| &outcome.scores) {
            let repeated = matches!(task, Task::DefinitionsInTurn | Task::ChimeraInTurn(_));
            if !repeated && !matches!(task, Task::Crw(2..)) {
                let own = scores.coverage();
                let held = sparsest.entry(task).or_insert(own);
                *held = if own.1 > held.1 { own } else { *held };
            }
        }
        sparsest
    }

    fn warn_of_skipped_items(&mut self) {
        for (task, (items, skipped)) in self.coverage() {
            let warning = coverage_warning(items, skipped);
            self.warnings.extend(warning.map(|warning| format!("{}: {warning}", task.benchmark())));
        }
    }
}

/// The benchmarks, read once for all entrants.
#[derive(Default)]
struct Benchmarks {
    nonces: Vec<(Task, Vec<Item>)>,
    chimeras: Vec<(Task, Chimeras)>,
    rare_words: Option<RareWords>,
    official_crw: bool,
    men: Option<Vec<men::RatedPair>>,
    kinds: Option<Kinds>,
    prepared: Prepared,
    /// A warning for each file that the folder lacks.
    absent: Vec<String>,
}

impl Benchmarks {
    fn read(plan: &Plan, entrants: &[Entrant]) -> Result<Self> {
        let mut all = Self::default();
        let space = &plan.space;
        let most = if plan.depth == Depth::Quick { Depth::QUICK_ITEMS } else { usize::MAX };
        let mut nonces = vec![(Task::Definitions, "nonce/nonce.definitions.299.test".to_owned())];
        let mut chimeras = Vec::new();
        for length in LENGTHS {
            let test = format!("chimera/chimeras.dataset.l{length}.tokenised.test.txt");
            chimeras.push((Task::Chimera(length), vec![test]));
            let part = |part| format!("chimera/dataset.l{length}.fixed.{part}.txt");
            let parts = vec![part("test"), part("train")];
            chimeras.extend(plan.only.is_none().then_some((Task::AllChimeras(length), parts)));
        }
        // Nobody publishes the natural sentences, so that their absence is no cause for a warning.
        let natural =
            [1, 4].map(|length| (Task::Natural(length), format!("natural/natural-{length}.txt")));
        let is_wanted =
            |(_, name): &(Task, String)| plan.only.is_none() && plan.data.join(name).exists();
        nonces.extend(natural.into_iter().filter(is_wanted));

        for (task, name) in nonces {
            if let Some(path) = all.find(plan, &name) {
                let mut items = nonce::read_items(space, &path)?;
                items.truncate(most);
                all.nonces.push((task, items));
            }
        }
        for (task, names) in chimeras {
            let paths: Option<Vec<_>> = names.iter().map(|name| all.find(plan, name)).collect();
            if let Some(paths) = paths {
                let mut read = Chimeras::read(space, &paths)?;
                read.items.truncate(most);
                all.chimeras.push((task, read));
            }
        }
        all.official_crw = plan.data.join("crw").is_dir();
        if let Some(first) = entrants.first().filter(|_| plan.covers(Paper::Liu)) {
            let folder = all.find(plan, if all.official_crw { "crw" } else { "crw-dev" });
            let contexts = crw_effort(plan.depth, None).contexts;
            let order = crw::pool_order(&first.learner);
            all.rare_words =
                folder.map(|path| RareWords::read(space, &path, contexts, order)).transpose()?;
        }
        let men = all.find(plan, "men/MEN_dataset_natural_form_full");
        all.men = men.map(|path| men::read_pairs(&path)).transpose()?;
        // Nor does anybody publish these.
        let kinds = plan.data.join("kinds");
        if plan.only.is_none() && kinds.is_dir() {
            let mut kinds = Kinds::read(space, &kinds)?;
            kinds.thin_to(most);
            all.kinds = Some(kinds);
        }

        let has_sentences = !all.nonces.is_empty() || !all.chimeras.is_empty();
        if !has_sentences && all.rare_words.is_none() && all.kinds.is_none() {
            let cause = "there are no benchmarks here: run `wug data fetch`, or name their folder \
                         with --data";
            return Err(Error::content(&plan.data, cause));
        }
        Ok(all)
    }

    fn find(&mut self, plan: &Plan, name: &str) -> Option<PathBuf> {
        let path = Some(plan.data.join(name)).filter(|path| path.exists());
        if path.is_none() {
            self.absent.push(format!("the data folder has no `{name}`: `wug data fetch` gets it"));
        }
        path
    }

    fn score(&mut self, plan: &Plan, entrant: Entrant) -> Result<Outcome> {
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
