//! Why a word means what it does, and its senses, where its sentences fall into clear groups.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::NoLexicon;
use wug_core::kernel::{add_scaled, dot, normalise};
use wug_core::network::input::centred_direction;
use wug_core::space::bag_weight;

use super::Learners;
use crate::learn::Evidence;
use crate::lexicon::{Contribution, Sum};
use crate::{
    Entry, Guess, Learned, Learner, Lexicon, Passage, Result, SentenceReport, Space, limits,
};

/// A sense has at least so many sentences, and at least one in `RAREST` of those that are split.
const LEAST_SENTENCES: usize = 3;
const RAREST: usize = 7;

/// Sentences of different senses are at most this share as alike as those of one.
const APART: f32 = 0.42;

/// Each split may be split once more, which makes at most four senses.
const SPLITS: usize = 2;

const ROUNDS: usize = 12;
const GUESSES: usize = 5;

/// A word of a lexicon, with its guesses and the sentences that were kept.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// The word as learning it would report it. Its sentences are those that were kept.
    #[serde(flatten)]
    pub learned: Learned,
    /// How many sentences it was learned from, kept or not.
    pub count: u64,
    /// Its other spellings.
    pub forms: Vec<String>,
    /// Names the models that made its evidence, in hexadecimal: zeros if they were not recorded.
    pub model: String,
    /// Whether the space's own model made it. If not, it has no guesses until it is migrated.
    pub current: bool,
    /// Whether it was mapped from another space.
    pub carried_over: bool,
    /// Its senses, the commonest first, if its kept sentences fall into clear groups.
    pub senses: Vec<WordSense>,
}

/// Some of a word's sentences, which use it alike.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WordSense {
    /// What the word may mean in them. Only `wug` guesses.
    pub guesses: Vec<Guess>,
    /// Their texts, the most typical first.
    pub sentences: Vec<String>,
}

impl Shown {
    /// What can be said of an entry without its space.
    pub fn without_space(entry: &Entry) -> Self {
        let report = |text: &str| SentenceReport { text: text.into(), ..Default::default() };
        Self {
            learned: Learned::reported(entry.clone(), entry.kept_sentences().map(report).collect()),
            count: entry.sentences,
            forms: entry.forms().to_vec(),
            model: entry.summary().model.to_string(),
            current: false,
            carried_over: entry.is_carried_over(),
            senses: Vec::new(),
        }
    }
}

impl Lexicon {
    /// The entry of `word`, if there is one, with its guesses and its kept sentences.
    pub fn show(&self, space: &Space, word: &str) -> Result<Option<Shown>> {
        Ok(self.show_each(space, &[word])?.pop())
    }

    /// [`Lexicon::show`] for each of `words` that has an entry, on rayon's threads.
    pub fn show_each(&self, space: &Space, words: &[&str]) -> Result<Vec<Shown>> {
        let lexicon = self.in_space(space)?;
        let entries: Vec<&Entry> = words.iter().filter_map(|word| lexicon.get(word)).collect();
        let learners = Learners::new(space, entries.iter().copied());
        entries.par_iter().map(|entry| lexicon.shown(space, entry, &learners)).collect()
    }

    fn shown(&self, space: &Space, entry: &Entry, learners: &Learners) -> Result<Shown> {
        let mut shown = Shown::without_space(entry);
        let spellings = Vec::from_iter(entry.spellings());
        let read = |text| Passage::in_any_form(space, &NoLexicon, &spellings, text);
        let mut passages = entry.kept_sentences().map(read).collect::<Result<Vec<_>>>()?;
        let learner = learners.maker_of(entry);
        shown.current = learner.is_some();
        if let Some(learner) = learner.filter(|_| entry.method.adds_up()) {
            // This also gives the sentences' words their weights.
            shown.senses = senses(learner, entry, &mut passages)?;
        }
        shown.learned.guesses = self.stored_guesses(space, entry, learner)?;
        let report = |passage| SentenceReport::new(space, self, passage);
        shown.learned.sentences = passages.iter().map(report).collect();
        Ok(shown)
    }
}

struct Use<'a> {
    text: &'a str,
    contribution: Contribution,
    /// The kind of word that fits its slot, and its topic.
    direction: Vec<f32>,
}

impl<'a> Use<'a> {
    fn new(space: &Space, text: &'a str, contribution: Contribution) -> Self {
        let view = space.view();
        let mut topic = vec![0.0; view.dimensions()];
        let mut direction = topic.clone();
        for &row in &contribution.own_rows {
            centred_direction(view, row, &mut direction);
            add_scaled(&mut topic, bag_weight(10.0 * view.frequency(row)), &direction);
        }
        normalise(&mut topic);
        direction.copy_from_slice(&contribution.evidence);
        normalise(&mut direction);
        add_scaled(&mut direction, 1.0, &topic);
        normalise(&mut direction);
        Self { text, contribution, direction }
    }
}

/// The senses of `entry` in its kept passages, the commonest first, or none if there is only one.
fn senses(learner: &Learner, entry: &Entry, passages: &mut [Passage]) -> Result<Vec<WordSense>> {
    let mut contributions = learner.contributions(&Lexicon::default(), &entry.word, passages)?;
    // Those that were stored have a masked model's predictions.
    if entry.is_predicted() {
        let kept = entry.origin.sentences.held.iter().filter(|held| held.text.is_some());
        contributions = kept.map(|held| held.contribution.clone()).collect();
    }
    let found = passages.iter().zip(contributions).take(limits::EVIDENCE_SENTENCES);
    let uses = found.filter_map(|(read, found)| Some(Use::new(&learner.space, &read.text, found?)));
    let uses = Vec::from_iter(uses);

    let mut groups = vec![Vec::from_iter(&uses)];
    for _ in 0..SPLITS {
        groups =
            groups.into_iter().flat_map(|all| split(&all).map_or(vec![all], Vec::from)).collect();
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let sense = |mut group: Vec<&Use<'_>>| {
        let centre = sum(&group);
        group.sort_by(|a, b| dot(&b.direction, &centre).total_cmp(&dot(&a.direction, &centre)));
        let mut evidence = Evidence::new(&entry.word, Sum::zero(centre.len()), false);
        group.iter().for_each(|one| evidence.add(&one.contribution));
        let guesses = learner.conclude(&evidence, GUESSES)?.guesses;
        Ok(WordSense { guesses, sentences: group.iter().map(|one| one.text.into()).collect() })
    };
    if groups.len() > 1 { groups.into_iter().map(sense).collect() } else { Ok(Vec::new()) }
}

fn sum(group: &[&Use<'_>]) -> Vec<f32> {
    let mut sum = vec![0.0; group.first().map_or(0, |first| first.direction.len())];
    group.iter().for_each(|one| add_scaled(&mut sum, 1.0, &one.direction));
    sum
}

/// The two sides of a group's principal axis, if they are clearly apart.
fn split<'a, 't>(group: &[&'a Use<'t>]) -> Option<[Vec<&'a Use<'t>>; 2]> {
    let least = LEAST_SENTENCES.max(group.len() / RAREST);
    if group.len() < 2 * least {
        return None;
    }
    let total = sum(group);
    let offset = |one: &Use<'_>, axis: &[f32]| {
        dot(&one.direction, axis) - dot(&total, axis) / group.len() as f32
    };
    let mut axis = group[0].direction.clone();
    for _ in 0..ROUNDS {
        let mut next = vec![0.0; axis.len()];
        group.iter().for_each(|one| add_scaled(&mut next, offset(one, &axis), &one.direction));
        normalise(&mut next);
        axis = next;
    }

    // The axis starts two centres, each of which then takes the sentences that are nearer to it.
    let mut sides: [Vec<_>; 2] = group.iter().partition(|one| offset(one, &axis) > 0.0).into();
    for _ in 0..ROUNDS {
        let mut centres = sides.each_ref().map(|side| sum(side));
        centres.iter_mut().for_each(|centre| _ = normalise(centre));
        let nearness = |one: &Use<'_>, side: usize| dot(&one.direction, &centres[side]);
        sides = group.iter().partition(|one| nearness(one, 0) > nearness(one, 1)).into();
    }
    if sides.iter().any(|side| side.len() < least) {
        return None;
    }

    let sums = sides.each_ref().map(|side| sum(side));
    let sizes = sides.each_ref().map(|side| side.len() as f32);
    let within = |side: usize| {
        (dot(&sums[side], &sums[side]) - sizes[side]) / (sizes[side] * (sizes[side] - 1.0))
    };
    let between = dot(&sums[0], &sums[1]) / (sizes[0] * sizes[1]);
    (between < APART * within(0).min(within(1))).then_some(sides)
}
