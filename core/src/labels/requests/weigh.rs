//! From one clause to its likeliest labels.

use bytemuck::{Zeroable, cast_slice_mut};

use super::Matcher;
use super::answer::{Finding, NoLabel, Report};
use super::features::{Features, Weights};
use super::focus::{Focus, Role};
use super::outline::{EXAMPLE_WORDS, Outline};
use super::phrase::Word;
use super::slots::{Filler, Unlisted};
use super::tally::Tally;
use super::things::Things;
use crate::kernel::{dot, scale, sigmoid, softmax};
use crate::labels::scorer::{NEAREST_OF_A_LABEL, Scorer};
use crate::neighbours::Best;
use crate::network::input::meant_direction;
use crate::network::take;
use crate::{Error, Neighbour};

/// The labels whose examples are compared with a clause word by word.
const CANDIDATES: usize = 3;

/// The third is not, if its score is so far below the best.
const OUT_OF_REACH: f32 = 0.27;

/// What a word of another clause counts for in finding those, unless the clause refers to it.
const CONTEXT_SHARE: f32 = 0.5;

/// Added to the log-odds of a label that has an example of just the clause's words.
const SAME_WORDS: f32 = 6.0;

/// What is left of the probabilities when the likeliest label is ruled out, which keeps their order.
const RULED_OUT: f32 = 0.01;

/// With less than this left over, a refusal is for doubt between labels.
const EXPLAINED: f32 = 0.2;

/// What a clause most likely asks for.
#[derive(Default)]
pub(super) struct Verdict {
    /// The labels that were weighed, and their probabilities.
    pub labels: [u16; CANDIDATES],
    pub probabilities: [f32; CANDIDATES],
    /// The likeliest, and its probability.
    pub label: u16,
    pub probability: f32,
    /// What rules it out, however likely it is.
    pub objection: Option<NoLabel>,
    pub is_explained: bool,
    pub has_object: bool,
    /// Its slots.
    pub takes: u32,
    pub unlisted: Option<Unlisted>,
}

/// A label whose examples are near a clause.
#[derive(Zeroable)]
struct Candidate {
    label: u16,
    /// Its nearest examples, by their places in the store, each plus one.
    examples: [u32; NEAREST_OF_A_LABEL],
    tally: Tally,
}

/// What is worked out once for a request.
pub(super) struct Weigher<'w> {
    pub matcher: &'w Matcher<'w>,
    pub things: Things<'w>,
    pub synonym_cosine: f32,
    /// The label of an example that the request equals.
    pub known: Option<u16>,
}

impl Weigher<'_> {
    /// `scores` is room for each label's.
    #[inline(never)]
    pub fn weigh<'f>(
        &self,
        mut focus: Focus<'f>,
        scores: &mut [f32],
        mut scratch: &'f mut [f32],
        report: Report<'_>,
    ) -> Result<Verdict, Error> {
        let Matcher { labeller, lexicon, store, .. } = *self.matcher;
        let space = labeller.space;
        let candidates = &mut <[Candidate; CANDIDATES]>::zeroed();
        let count = self.find_candidates(&focus, scores, scratch, candidates)?;
        let candidates = &mut candidates[..count];

        let direction = take(&mut scratch, space.dimensions())?;
        let vectors = take(&mut scratch, focus.places.len() * space.dimensions())?;
        for (vector, &place) in vectors.chunks_mut(space.dimensions()).zip(&focus.places) {
            meant_direction(space, lexicon, &focus.phrase.tokens[place], vector);
        }
        scale(vectors, self.synonym_cosine.recip());
        focus.vectors = vectors;
        let focus = &focus;

        let room = take(&mut scratch, EXAMPLE_WORDS * Word::FLOATS)?;
        let mut place = 0;
        store.examples(true, &mut |example| {
            place += 1;
            let is_near =
                |it: &&mut Candidate| it.label == example.label && it.examples.contains(&place);
            let Some(Candidate { tally, .. }) = candidates.iter_mut().find(is_near) else { return };
            let parse = &mut || Outline::of(space, &self.things, example.text, room);
            match store.outline(place as usize - 1, parse) {
                _ if example.text.is_empty() => tally.add_record(focus, example.record),
                Some(kept) => tally.add(focus, kept, direction),
                None => tally.add(focus, &parse(), direction),
            }
        });
        self.decide(focus, candidates, scores, direction, report).ok_or(Error::NoLabels)
    }

    /// For a label that `takes` these slots.
    pub fn filler<'f>(&'f self, focus: &'f Focus<'f>, label: u16, takes: u32) -> Filler<'f> {
        Filler { lexicon: self.matcher.lexicon, things: &self.things, focus, label, takes }
    }

    /// Returns how many there are.
    #[inline(never)]
    fn find_candidates(
        &self,
        focus: &Focus<'_>,
        scores: &mut [f32],
        mut scratch: &mut [f32],
        candidates: &mut [Candidate; CANDIDATES],
    ) -> Result<usize, Error> {
        let Matcher { labeller, lexicon, store, .. } = *self.matcher;
        let record = cast_slice_mut(take(&mut scratch, labeller.record_len() / size_of::<f32>())?);
        let share = &|place| match focus.role(place) {
            Role::Context if !focus.refers_back => CONTEXT_SHARE,
            role => f32::from(role != Role::None),
        };
        // Several clauses share one request's time: each has two candidates, and no network reads it.
        let is_alone = focus.parse.active().count() == 1;
        let read = if is_alone { focus.clause.places.clone() } else { 0..0 };
        labeller.describe(lexicon, focus.phrase, read, share, scratch, record)?;
        let mut scorer = Scorer::new(labeller.values(), record, scratch)?;
        store.examples(false, &mut |example| scorer.offer(example));
        scorer.score(f32::MIN, scores);
        if let Some(score) = self.known.and_then(|label| scores.get_mut(usize::from(label))) {
            *score = 2.0;
        }

        let mut labels = [Neighbour::default(); CANDIDATES];
        let mut best = Best::above(&mut labels, f32::MIN);
        best.offer(0, scores, &|_| true);
        let floor = best.largest() - OUT_OF_REACH;
        let mut count = best.finish().len();
        // The second is always weighed, since it is often the first's opposite.
        if !is_alone || labels[2].similarity < floor {
            count = count.min(2);
        }

        let mut nearest = [[Neighbour::default(); NEAREST_OF_A_LABEL]; CANDIDATES];
        let mut bests = nearest.each_mut().map(|nearest| Best::new(nearest));
        let mut place = 0;
        store.examples(false, &mut |example| {
            place += 1;
            if let Some(at) = labels[..count].iter().position(|it| it.row == example.label.into()) {
                bests[at].offer(place, &[scorer.likeness(example.record)], &|_| true);
            }
        });
        for (at, candidate) in candidates.iter_mut().enumerate() {
            candidate.label = labels[at].row as u16;
            candidate.examples = nearest[at].map(|example| example.row);
        }
        Ok(count)
    }

    #[inline(never)]
    fn decide(
        &self,
        focus: &Focus<'_>,
        candidates: &[Candidate],
        scores: &[f32],
        direction: &mut [f32],
        report: Report<'_>,
    ) -> Option<Verdict> {
        let Weights { which, whether } = self.matcher.weights;
        let sameness = |Candidate { label, tally, .. }: &Candidate| match self.known {
            Some(known) if known == *label => 8.0 * SAME_WORDS,
            _ => SAME_WORDS * f32::from(tally.has_same_words),
        };
        let mut verdict = Verdict::default();
        let all = &mut <[Features; CANDIDATES]>::zeroed();
        let shares = &mut verdict.probabilities[..candidates.len()];
        let mut best = 0;
        for (index, (candidate, features)) in candidates.iter().zip(&mut *all).enumerate() {
            features.score = *scores.get(usize::from(candidate.label))?;
            let objection = features.fill(focus, &candidate.tally);
            verdict.labels[index] = candidate.label;
            shares[index] = dot(which.values(), features.values()) + sameness(candidate);
            if index == 0 || shares[index] > shares[best] {
                best = index;
                verdict.objection = objection.filter(|_| self.known.is_none());
            }
        }

        let candidate @ Candidate { label, tally, .. } = candidates.get(best)?;
        let filler = self.filler(focus, *label, tally.slots);
        if matches!(verdict.objection, None | Some(NoLabel::Unexplained)) && self.known.is_none() {
            verdict.unlisted = filler.unlisted(tally, direction);
        }
        softmax(shares);
        let features = &mut all[best];
        features.share = shares[best];
        let meant = sigmoid(dot(whether.values(), features.values()) + sameness(candidate));
        scale(shares, if verdict.objection.is_some() { RULED_OUT } else { meant });
        if verdict.unlisted.as_ref().is_some_and(|unlisted| unlisted.is_near_miss) {
            verdict.objection = Some(NoLabel::Unexplained);
        }

        verdict.label = *label;
        verdict.probability = shares[best];
        verdict.is_explained = features.left_over + features.only_object < EXPLAINED;
        verdict.has_object = !focus.refers_back;
        verdict.takes = tally.slots;
        let count = candidates.len();
        report(Finding::Weighed { labels: &verdict.labels[..count], features: &all[..count] });
        Some(verdict)
    }
}
