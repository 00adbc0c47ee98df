//! The rows of the report: each method, under each of its settings.

use wug_core::Setting;
use wug_core::kernel::{add_scaled, normalise};
use wug_runtime::{Error, Learner, Method, Options, Result, Space};

use super::Plan;
use crate::eval::Candidate;
use crate::eval::candidate::unless_unlearnable;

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

#[derive(Clone)]
pub(super) struct Entrant {
    pub name: String,
    pub variant: Variant,
    pub candidate: Candidate,
}

impl Entrant {
    fn new(name: impl Into<String>, variant: Variant, learner: &Learner) -> Self {
        Self { name: name.into(), variant, candidate: learner.into() }
    }

    pub fn learner(&self) -> &Learner {
        &self.candidate.learner
    }

    /// `None` for vectors that were made elsewhere.
    pub fn method(&self) -> Option<Method> {
        self.candidate.method()
    }

    /// Whether the word's spelling counts, which chimeras have none of.
    pub fn uses_spelling(&self) -> bool {
        self.method()
            .is_none_or(|method| method == Method::Wug && self.learner().options().spelling)
    }

    /// Whether one sentence takes many milliseconds.
    pub fn is_costly(&self) -> bool {
        self.method().is_some_and(Method::uses_cwi) || self.learner().uses_masked_model()
    }

    /// The same settings in another space, if that can run them.
    pub fn moved_to(&self, space: &Space, seed: u64) -> Option<Self> {
        let learner = Learner::new(space, *self.learner().options()).ok()?.with_seed(seed);
        Some(Self::new(&self.name, self.variant, &learner))
    }
}

/// Every entrant that `space` allows, and what each other method lacks.
pub(super) fn entrants(plan: &Plan, space: &Space) -> Result<(Vec<Entrant>, Vec<String>)> {
    let mut entrants = Vec::new();
    let mut missing = Vec::new();
    for &method in
        Method::ALL.iter().filter(|&&method| plan.only.is_none_or(|only| only.has(method)))
    {
        match entrants_of(plan, space, method) {
            Ok(entered) => entrants.extend(entered),
            Err(Error::Content { cause, .. }) => missing.push(format!("`{method}`: {cause}.")),
            Err(error) => missing.push(format!("`{method}`: {error}.")),
        }
    }
    for (name, vectors) in &plan.vectors {
        let alone = Candidate::from_vectors(space, plan.seed, vectors.clone())?;
        let mixed = with_context(space, plan.seed, vectors.clone())?;
        for (name, candidate) in [(name.clone(), alone), (format!("{name} with bag"), mixed)] {
            entrants.push(Entrant { name, variant: Variant::Other, candidate });
        }
    }
    Ok((entrants, missing))
}

fn entrants_of(plan: &Plan, space: &Space, method: Method) -> Result<Vec<Entrant>> {
    let learner = |options| Learner::new(space, options).map(|it| it.with_seed(plan.seed));
    let masked = |learner: Learner| Some(learner.with_masked_model(plan.masked_model.as_ref()?));
    let mut plain = learner(Options::new(method))?;
    if method == Method::Wug {
        let context = plain.adjusted(|options| options.spelling = false);
        let mut entrants = vec![
            Entrant::new("wug, context only", Variant::Plain, &context),
            Entrant::new("wug with spelling", Variant::Other, &plain),
        ];
        let with_model = |it| Entrant::new("wug with MLM, context only", Variant::Other, &it);
        entrants.extend(masked(context).map(with_model));
        return Ok(entrants);
    }

    plain = masked(plain.clone()).unwrap_or(plain);
    // A learner that lacks its masked language model says so only now.
    plain.prepare("", &mut [])?;
    let tuned = plain.adjusted(|options| *options = Options::tuned(space.view(), method));
    let mut entrants = vec![Entrant::new(method.name(), Variant::Plain, &plain)];
    if tuned.options() != plain.options() {
        entrants.push(Entrant::new(format!("{method}, tuned"), Variant::Tuned, &tuned));
    }
    if method.uses(Setting::Center) && plan.only.is_none() {
        let centred = tuned.adjusted(|options| options.center = true);
        entrants.push(Entrant::new(format!("{method}, centred"), Variant::Centred, &centred));
    }
    if matches!(method, Method::Substitutes | Method::SubstitutesIsf) {
        let name = format!("{method}, as their code");
        entrants.push(Entrant::new(name, Variant::Other, &plain.with_liu_code()?));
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
        let slotted: Vec<_> = sentences.iter().filter(|text| text.contains("___")).collect();
        if let Some(mut context) = unless_unlearnable(bag.learn("___", &slotted))? {
            normalise(&mut context.vector);
            add_scaled(&mut vector, 1.0, &context.vector);
        }
        Ok(Some(vector))
    })
}
