//! Tells a word's senses apart, where its sentences fall into clear groups.

use serde::Serialize;
use wug_core::kernel::{add_scaled, dot, normalise};
use wug_core::network::input::centred_direction;
use wug_core::space::bag_weight;
use wug_core::{NoLexicon, WordState};

use crate::learn::Summed;
use crate::lexicon::Contribution;
use crate::passage::Passage;
use crate::{Entry, Guess, Learner, Result, limits};

/// A sense has at least so many sentences, and at least one in `RAREST` of those that are split.
const LEAST_SENTENCES: usize = 3;
const RAREST: usize = 7;

/// Sentences of different senses are at most this share as alike as those of one.
const APART: f32 = 0.42;

/// Each split may be split once more, which makes at most four senses.
const SPLITS: usize = 2;

const ROUNDS: usize = 12;
const GUESSES: usize = 5;

/// Some of a word's sentences, which use it alike.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WordSense {
    /// What the word may mean in them. Only `wug` guesses.
    pub guesses: Vec<Guess>,
    /// Their texts, the most typical first.
    pub sentences: Vec<String>,
}

struct Use<'a> {
    text: &'a str,
    contribution: Contribution,
    /// The kind of word that fits its slot, and its topic.
    direction: Vec<f32>,
}

impl Learner {
    /// The senses of `entry` in its kept passages, the commonest first, or none if there is only one.
    pub(super) fn senses(&self, entry: &Entry, passages: &mut [Passage]) -> Result<Vec<WordSense>> {
        let word = &entry.word;
        let mut contributions = self.contributions(&NoLexicon, word, passages)?;
        // Those that were stored have a masked model's predictions.
        let kept = entry.origin.sentences.held().iter().filter(|held| held.text.is_some());
        for (contribution, held) in
            contributions.iter_mut().zip(kept).filter(|_| entry.is_predicted())
        {
            contribution.clone_from(&held.contribution);
        }
        let found = passages.iter().zip(contributions).take(limits::EVIDENCE_SENTENCES);
        let uses: Vec<Use<'_>> = found
            .filter_map(|(passage, contribution)| Some(self.use_of(passage, contribution?)))
            .collect();

        let mut groups = vec![Vec::from_iter(&uses)];
        for _ in 0..SPLITS {
            groups = groups
                .into_iter()
                .flat_map(|group| split(&group).map_or(vec![group], Vec::from))
                .collect();
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let is_split = groups.len() > 1;
        groups.into_iter().filter(|_| is_split).map(|group| self.sense(word, group)).collect()
    }

    fn use_of<'a>(&self, passage: &'a Passage, contribution: Contribution) -> Use<'a> {
        let view = self.space().view();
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
        Use { text: &passage.text, contribution, direction }
    }

    fn sense(&self, word: &str, mut group: Vec<&Use<'_>>) -> Result<WordSense> {
        let centre = sum(&group);
        group.sort_by(|a, b| dot(&b.direction, &centre).total_cmp(&dot(&a.direction, &centre)));
        let mut evidence = vec![0.0; centre.len()];
        group.iter().for_each(|one| add_scaled(&mut evidence, 1.0, &one.contribution.evidence));
        let state = WordState::resume(wug_core::ModelId::UNRECORDED, group.len() as u64, evidence);
        let mut summed = Summed::new(word, state, false);
        group.iter().for_each(|one| summed.note(&one.contribution));
        let guesses = self.conclude(&summed, GUESSES)?.guesses;
        Ok(WordSense { guesses, sentences: group.iter().map(|one| one.text.into()).collect() })
    }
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
        sides = group
            .iter()
            .partition(|one| dot(&one.direction, &centres[0]) > dot(&one.direction, &centres[1]))
            .into();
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
