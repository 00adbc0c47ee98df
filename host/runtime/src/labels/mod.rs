//! An application's own labels, and the one that fits a word or a request.

mod compiled;
mod described;
mod examples;
mod records;
mod results;

use std::path::Path;

use wug_core::{Finding, LabelStore, Matcher, NoLabel, Outline, Task, Weights, marked};

pub use self::compiled::{CompiledSize, compiled_rows, recompiled};
use self::described::Described;
pub use self::examples::{Columns, Example, Examples};
use self::records::{Known, labeller};
pub use self::results::{Choice, Command, Matched, Picked, Slot};
use crate::{Error, Learner, Lexicon, Result, require, text};

/// Labels with a few examples of each, for one [`Task`].
///
/// ```
/// use wug_runtime::{Examples, Labels, Learner, Lexicon, Method, Options, Space, Task};
///
/// let space = Space::built_in()?;
/// let learner = Learner::new(&space, Options::new(Method::Wug))?;
/// let lexicon = Lexicon::new(&space);
///
/// let examples = [("room", "kitchen"), ("room", "hall"), ("food", "soup"), ("food", "rice")];
/// let kinds = Labels::new(&learner, Task::Pick, &lexicon, examples)?;
/// let picked = kinds.pick(&lexicon, "zorp", &["We ate a bowl of zorp for lunch."])?;
/// assert_eq!(picked.label.as_deref(), Some("food"));
///
/// let examples = [("on", "turn on the [hall](room) light"), ("off", "turn off the light")];
/// let things = Examples::new([("room:lounge", "living room")]);
/// let actions = Labels::new(&learner, Task::Match, &lexicon, examples)?.with_things(things)?;
/// let matched = actions.match_request(&lexicon, "turn the living room light on")?;
/// assert_eq!(matched.label.as_deref(), Some("on"));
/// assert_eq!(matched.slots[0].value.as_deref(), Some("lounge"));
/// assert_eq!(actions.match_request(&lexicon, "don't turn on the light")?.label, None);
/// # Ok::<(), wug_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Labels {
    learner: Learner,
    task: Task,
    threshold: f32,
    weights: Weights,
    described: Described,
    things: Described,
}

impl Labels {
    /// Labels from pairs of a name and an example. Names that differ only in case are one label.
    ///
    /// For [`Task::Pick`] an example is a word, or a sentence with `___`. One with no known word
    /// draws a [warning](Labels::warnings), and a label with no other is refused. For [`Task::Match`]
    /// it is a request, in which `[words](slot)` marks a value. Examples may use the words of `lexicon`.
    pub fn new(
        learner: &Learner,
        task: Task,
        lexicon: &Lexicon,
        examples: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self> {
        Self::of(learner, task, lexicon, Examples::new(examples))
    }

    /// Labels from a file that [`Examples::open`] reads.
    pub fn open(
        learner: &Learner,
        task: Task,
        lexicon: &Lexicon,
        path: impl AsRef<Path>,
    ) -> Result<Self> {
        Self::of(learner, task, lexicon, Examples::open(path, &Columns::default())?)
    }

    /// [`Labels::new`] for examples from anywhere.
    pub fn of(learner: &Learner, task: Task, lexicon: &Lexicon, source: Examples) -> Result<Self> {
        let known = Known { learner, lexicon: &*lexicon.in_space(learner.space())? };
        Ok(Self::described(learner, task, Described::new(known, task, source)?))
    }

    fn described(learner: &Learner, task: Task, described: Described) -> Self {
        Self {
            learner: learner.clone(),
            task,
            threshold: task.default_threshold(),
            weights: *Weights::FITTED,
            described,
            things: Described::default(),
        }
    }

    /// Gives the slots these values, beside those that the examples mark. A thing's label is
    /// `slot:value`, and its example is a wording of it.
    pub fn with_things(mut self, mut things: Examples) -> Result<Self> {
        self.check_task(Task::Match)?;
        let slot = |name: &str| name.split(':').next().unwrap_or_default().to_lowercase();
        let marks = self.described.examples.iter().flat_map(|example| marked(&example.text));
        let mut slots: foldhash::HashSet<_> = marks.map(|value| slot(value.name)).collect();
        let named = things.rows.iter().map(|thing| slot(&thing.label));
        let unused: Vec<_> = named.filter(|slot| slots.insert(slot.clone())).collect();
        things.warn("no example marks these slots, so their things are not used", &unused);

        // An outline names its slots by their order among the things.
        self.described.examples.iter_mut().for_each(|example| _ = example.outline.take());
        let known = Known { learner: &self.learner, lexicon: &Lexicon::new(self.learner.space()) };
        self.things = Described::new(known, Task::Things, things)?;
        Ok(self)
    }

    /// Weighs requests by other weights than those that wug comes with.
    pub fn with_weights(self, weights: Weights) -> Self {
        Self { weights, ..self }
    }

    /// Gives a label only if it has this probability, in place of [`Task::default_threshold`].
    pub fn with_threshold(self, threshold: f32) -> Result<Self> {
        let rule = "the threshold is a probability, from 0 to 1";
        require!((0.0..=1.0).contains(&threshold), BadOption, "{rule}, not {threshold}");
        Ok(Self { threshold, ..self })
    }

    /// What the labels are for.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The probability that a label needs.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The labels, in the order of their first examples.
    pub fn names(&self) -> &[String] {
        &self.described.names
    }

    /// What was odd about the examples and the things.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.described.warnings.iter().chain(&self.things.warnings).map(String::as_str)
    }

    /// The label of `word`, from all that is known of it: its sense in the space, what `lexicon` has
    /// learned, and any more `sentences` that hold it or `___`. A taught meaning overrides them all.
    pub fn pick(
        &self,
        lexicon: &Lexicon,
        word: &str,
        sentences: &[impl AsRef<str>],
    ) -> Result<Picked> {
        self.check_task(Task::Pick)?;
        let space = self.learner.space();
        let word = text::checked_word(word, space.view().casing())?;
        let sentences: Vec<&str> = sentences.iter().map(AsRef::as_ref).collect();
        let known = Known { learner: &self.learner, lexicon: &*lexicon.in_space(space)? };
        let (record, guesses) = known.word(&word, &sentences)?;

        let labeller = labeller(&self.learner, self.task);
        let scratch = &mut vec![0.0; labeller.scratch_len()];
        let mut probabilities = vec![0.0; self.names().len()];
        let label = labeller.pick(&record, self, self.threshold, scratch, &mut probabilities)?;
        let label = label.map(|label| self.names()[usize::from(label)].clone());
        Ok(Picked { word, label, labels: self.ranked(probabilities), guesses })
    }

    /// What `request` asks for. The learned and taught words of `lexicon` count.
    pub fn match_request(&self, lexicon: &Lexicon, request: &str) -> Result<Matched> {
        let request = &*text::composed(request);
        let mut matched = Matched::default();
        let (reason, probabilities) =
            self.find(lexicon, request, &mut |found| matched.add(request, &found))?;
        matched.conclude(reason, self.ranked(probabilities));

        let casing = self.learner.space().view().casing();
        let mut seen = foldhash::HashSet::default();
        let unknown = matched.unknown.iter().filter_map(|word| text::spelled(word, casing));
        matched.unknown = unknown.filter(|word| seen.insert(word.clone())).collect();
        Ok(matched)
    }

    /// Passes `report` all that the core finds in `request`. Returns why it has no label, and the
    /// probability of each of the [names](Labels::names).
    pub fn find(
        &self,
        lexicon: &Lexicon,
        request: &str,
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<(Option<NoLabel>, Vec<f32>)> {
        self.check_task(Task::Match)?;
        let Self { learner, weights, .. } = self;
        let lexicon = &Known { learner, lexicon: &*lexicon.in_space(learner.space())? };
        let tokens = &mut lexicon.tokens(request)?;
        let labeller = labeller(learner, self.task);
        let matcher =
            Matcher { labeller, lexicon, store: self, weights, threshold: self.threshold };
        let scratch = &mut vec![0.0; labeller.request_scratch_len(tokens.len())];
        let mut probabilities = vec![0.0; self.names().len()];
        match matcher.answer(request, tokens, scratch, &mut probabilities, report) {
            Err(cause @ wug_core::Error::NoWords) => Err(Error::NoContext(cause.to_string())),
            reason => Ok((reason?, probabilities)),
        }
    }

    fn check_task(&self, asked: Task) -> Result<()> {
        let own = self.task.name();
        require!(self.task == asked, BadOption, "these labels are for {own}, not {}", asked.name());
        Ok(())
    }

    fn ranked(&self, probabilities: Vec<f32>) -> Vec<Choice> {
        let named = self.names().iter().cloned().zip(probabilities);
        let mut labels: Vec<_> = named.map(|(name, chance)| Choice::new(name, chance)).collect();
        labels.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        labels
    }
}

impl LabelStore for Labels {
    fn examples(&self, _: bool, visit: &mut dyn FnMut(wug_core::Example<'_>)) {
        self.described.examples.iter().for_each(|example| visit(example.in_core()));
    }

    fn name(&self, label: u16, take: &mut dyn FnMut(&str)) {
        self.described.names.get(usize::from(label)).inspect(|name| take(name));
    }

    fn things(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.things.pairs().for_each(|(name, wording)| visit(name, wording));
    }

    fn outline(&self, place: usize, parse: &mut dyn FnMut() -> Outline) -> Option<&Outline> {
        Some(self.described.examples.get(place)?.outline.get_or_init(|| parse().into()))
    }
}
