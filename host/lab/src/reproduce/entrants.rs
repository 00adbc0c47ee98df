//! The rows of the report: each method under each of its settings, and all that it scored.

use std::collections::BTreeMap;

use wug_core::kernel::{add_scaled, normalise};
use wug_runtime::{Error, Learner, Method, Options, Result, Space};

use self::Variant::*;
use super::document::{Figure, Row};
use super::task::{Column, Task};
use super::{Paper, Plan};
use crate::eval::scores::{Estimate, Scores};
use crate::eval::{Candidate, Effort, GuessScore, candidate::unless_unlearnable, lines::SLOT};

/// How an entrant differs from its method as published.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Variant {
    Plain,
    Tuned,
    /// Tuned, and with the mean vector removed.
    Centred,
    /// It has more than the sentences' words to go on, or follows other rules.
    Other,
}

pub(super) struct Entrant {
    pub name: String,
    pub variant: Variant,
    pub candidate: Candidate,
    pub scores: BTreeMap<Task, Scores>,
    /// A published method's scores on each of the smaller spaces.
    pub smaller: Vec<BTreeMap<Task, Scores>>,
    /// The incremental definitions: each shuffle's items and ranks, in the order of learning.
    pub turns: Vec<Vec<(usize, u32)>>,
    pub crw: Option<Effort>,
    pub kinds: BTreeMap<String, GuessScore>,
}

impl Entrant {
    pub fn new(name: &str, variant: Variant, candidate: impl Into<Candidate>) -> Self {
        let (scores, smaller, turns, crw, kinds) = Default::default();
        let candidate = candidate.into();
        Self { name: name.into(), variant, candidate, scores, smaller, turns, crw, kinds }
    }

    /// `None` for vectors that were made elsewhere.
    pub fn method(&self) -> Option<Method> {
        self.candidate.method()
    }

    pub fn is_in(&self, paper: Paper) -> bool {
        self.method().is_some_and(|method| paper.has(method))
    }

    pub fn is_published(&self) -> bool {
        self.is_in(Paper::Kabbach) || self.is_in(Paper::Liu)
    }

    /// Whether the word's spelling counts, which chimeras have none of.
    pub fn uses_spelling(&self) -> bool {
        let spelling = self.candidate.learner.options().spelling;
        self.method().is_none_or(|method| method == Method::Wug && spelling)
    }

    pub fn figure(&self, Column(task, measure): Column) -> Option<Figure> {
        let Estimate { value, interval, deviation } = self.scores.get(&task)?.estimate(measure);
        let figure = Figure { deviation, ..Figure::new(value, measure.decimals()) };
        value.is_finite().then_some(Figure { interval: Some(interval), ..figure })
    }

    pub fn row(&self, columns: &[Column]) -> Row {
        Row::new(&self.name, columns.iter().map(|&column| self.figure(column)))
    }

    /// Its scores on each space from the smallest, over the items that all of them score.
    pub fn curve(&self, task: Task) -> Option<Vec<Scores>> {
        let all = self.smaller.iter().chain([&self.scores]).map(|scores| scores.get(&task));
        let all: Vec<&Scores> = all.collect::<Option<_>>()?;
        let is_shared = |item| all.iter().all(|scores| scores.is_scored(item));
        let shared: Vec<bool> = (0..all[0].len()).map(is_shared).collect();
        let curve = all.iter().map(|scores| scores.only(&shared));
        (all.len() > 1 && shared.contains(&true)).then(|| curve.collect())
    }
}

/// Every entrant that `space` allows, and what each other method lacks.
pub(super) fn entrants(plan: &Plan, space: &Space) -> Result<(Vec<Entrant>, Vec<String>)> {
    let mut entrants = Vec::new();
    let mut missing = Vec::new();
    for &method in Method::ALL.iter().filter(|&&it| plan.only.is_none_or(|only| only.has(it))) {
        match entrants_of(plan, space, method) {
            Ok(entered) => entrants.extend(entered),
            Err(Error::Content { cause, .. }) => missing.push(format!("`{method}`: {cause}.")),
            Err(error) => missing.push(format!("`{method}`: {error}.")),
        }
    }
    for (name, vectors) in &plan.vectors {
        let alone = Candidate::from_vectors(space, plan.seed, vectors.clone())?;
        let mixed = with_context(space, plan.seed, vectors.clone())?;
        entrants.push(Entrant::new(name, Other, alone));
        entrants.push(Entrant::new(&format!("{name} with bag"), Other, mixed));
    }
    Ok((entrants, missing))
}

fn entrants_of(plan: &Plan, space: &Space, method: Method) -> Result<Vec<Entrant>> {
    let plain = Learner::new(space, Options::new(method))?.with_seed(plan.seed);
    let masked = |it: &Learner| Some(it.clone().with_masked_model(plan.masked_model.as_ref()?));
    let mut entrants = Vec::new();
    let mut enter = |suffix, variant, learner: &Learner| {
        entrants.push(Entrant::new(&format!("{method}{suffix}"), variant, learner));
    };
    if method == Method::Wug {
        let context = plain.adjusted(|options| options.spelling = false);
        enter(", context only", Plain, &context);
        enter(" with spelling", Other, &plain);
        masked(&context).inspect(|masked| enter(" with MLM, context only", Other, masked));
        return Ok(entrants);
    }

    let plain = masked(&plain).unwrap_or(plain);
    // A learner that lacks its masked language model says so only now.
    plain.prepare("", &mut [])?;
    enter("", Plain, &plain);
    let tuned = plain.adjusted(|options| *options = Options::tuned(space.view(), method));
    if tuned.options() != plain.options() {
        enter(", tuned", Tuned, &tuned);
    }
    if method.uses(wug_core::Setting::Center) && plan.only.is_none() {
        enter(", centred", Centred, &tuned.adjusted(|options| options.center = true));
    }
    if matches!(method, Method::Substitutes | Method::SubstitutesIsf) {
        enter(", as their code", Other, &plain.with_liu_code()?);
    }
    Ok(entrants)
}

/// `vectors` and what `bag` makes of the sentences, in equal parts. So a model of spelling has the
/// same things to go on as `wug` with spelling.
fn with_context(space: &Space, seed: u64, vectors: Space) -> Result<Candidate> {
    let bag = Learner::new(space, Options::new(Method::Bag))?;
    Candidate::own(space, seed, move |word, sentences| {
        let Some(mut vector) = vectors.vector(word) else { return Ok(None) };
        normalise(&mut vector);
        let slotted: Vec<_> = sentences.iter().filter(|text| text.contains(SLOT)).collect();
        if let Some(mut context) = unless_unlearnable(bag.learn(SLOT, &slotted))? {
            normalise(&mut context.vector);
            add_scaled(&mut vector, 1.0, &context.vector);
        }
        Ok(Some(vector))
    })
}
