//! From one clause to its likeliest labels.

use bytemuck::{Pod, Zeroable, cast_slice_mut};

use super::Matcher;
use super::answer::{Finding, NoLabel, Report};
use super::describe::describe;
use super::features::{Features, objection};
use super::focus::{Focus, Role, Scope};
use super::tally::Tally;
use super::things::{NUMBER, Slots};
use crate::encoder::take;
use crate::kernel::{dot, sigmoid, softmax};
use crate::labels::{Chooser, NEAREST_OF_A_LABEL};
use crate::neighbours::Best;
use crate::{Error, Neighbour};

/// The labels whose examples are compared with a clause word by word.
pub(super) const CANDIDATES: usize = 4;

/// One whose score is so far below the best is not.
const OUT_OF_REACH: f32 = 0.27;

/// What a word of another clause counts for in finding those, unless the clause refers to it.
const CONTEXT_SHARE: f32 = 0.5;

/// Added to the log-odds of a label that has an example of just the clause's words.
const SAME_WORDS: f32 = 6.0;

/// What is left of the probabilities when the likeliest label is ruled out, which keeps their order.
const RULED_OUT: f32 = 0.01;

/// With less than this left over, a refusal is for doubt between labels.
const EXPLAINED: f32 = 0.2;

/// What turns [`Features`] into probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Weights {
    /// Gives the log-odds of the labels against each other.
    pub which: Features,
    /// Gives the log-odds that the likeliest is what was meant.
    pub whether: Features,
}

/// What a clause most likely asks for.
#[derive(Clone)]
pub(super) struct Verdict {
    /// Each label's number and probability.
    pub labels: heapless::Vec<(u16, f32), CANDIDATES>,
    pub label: u16,
    pub probability: f32,
    pub tally: Tally,
    /// What rules the label out, however likely it is.
    pub objection: Option<NoLabel>,
    pub is_explained: bool,
    /// Whether it has a word that may be meant for one of the label's slots, but is no value.
    pub has_other_words: bool,
    pub has_object: bool,
}

/// A label whose examples are near a clause.
#[derive(Default)]
struct Candidate {
    label: u16,
    score: f32,
    /// Its nearest examples, by their places in the store.
    examples: [Neighbour; NEAREST_OF_A_LABEL],
    count: usize,
}

/// What is worked out once for a request.
pub(super) struct Weigher<'w> {
    pub matcher: &'w Matcher<'w>,
    pub slots: Slots,
    pub synonym_cosine: f32,
    /// The label of an example that the request equals.
    pub known: Option<u16>,
}

impl Weigher<'_> {
    /// `scores` is room for each label's.
    #[inline(never)]
    pub fn weigh(
        &self,
        scope: &Scope<'_>,
        scores: &mut [f32],
        mut scratch: &mut [f32],
        report: Report<'_>,
    ) -> Result<Verdict, Error> {
        let candidates = self.candidates(scope, scores, scratch)?;
        let focus = &Focus::new(scope, self.matcher.lexicon, self.synonym_cosine, &mut scratch)?;
        let mut tallies: [Tally; CANDIDATES] = Default::default();
        let mut outcome = Ok(());
        let mut place = 0;
        self.matcher.store.examples(true, &mut |example| {
            for (candidate, tally) in candidates.iter().zip(&mut tallies) {
                if candidate.label == example.label
                    && candidate.examples[..candidate.count].iter().any(|near| near.row == place)
                {
                    outcome = outcome.and(tally.add(focus, &self.slots, example, scratch));
                }
            }
            place += 1;
        });
        outcome?;
        self.decide(focus, &candidates, &tallies, report).ok_or(Error::NoLabels)
    }

    #[inline(never)]
    fn candidates(
        &self,
        scope: &Scope<'_>,
        scores: &mut [f32],
        mut scratch: &mut [f32],
    ) -> Result<heapless::Vec<Candidate, CANDIDATES>, Error> {
        let Matcher { labeller, lexicon, store, .. } = self.matcher;
        let record = cast_slice_mut(take(&mut scratch, labeller.layout().words())?);
        let share = &|place| match scope.role(place) {
            Role::Context if !scope.refers_back => CONTEXT_SHARE,
            role => f32::from(role != Role::None),
        };
        describe(labeller, *lexicon, scope.phrase, scope.clause.places(), share, scratch, record)?;
        let mut chooser = Chooser::new(labeller.layout(), record, scratch)?;
        chooser.score(*store, f32::MIN, scores)?;
        if let Some(score) = self.known.and_then(|label| scores.get_mut(usize::from(label))) {
            *score = score.max(1.0);
        }

        let mut nearest = [Neighbour::default(); CANDIDATES];
        let mut best = Best::above(&mut nearest, f32::MIN);
        best.offer(0, scores, &|_| true);
        let floor = best.largest() - OUT_OF_REACH;
        let mut candidates = heapless::Vec::new();
        for &mut Neighbour { row, similarity: score } in best.finish() {
            if score < floor && self.known != Some(row as u16) {
                continue;
            }
            let mut candidate = Candidate { label: row as u16, score, ..Candidate::default() };
            let mut best = Best::new(&mut candidate.examples);
            let mut place = 0;
            store.examples(false, &mut |example| {
                if example.label == row as u16 {
                    best.offer(place, &[chooser.likeness(example.record).unwrap_or(0.0)], &|_| {
                        true
                    });
                }
                place += 1;
            });
            candidate.count = best.finish().len();
            let _ = candidates.push(candidate);
        }
        Ok(candidates)
    }

    #[inline(never)]
    fn decide(
        &self,
        focus: &Focus<'_>,
        candidates: &[Candidate],
        tallies: &[Tally],
        report: Report<'_>,
    ) -> Option<Verdict> {
        let Weights { which, whether } = self.matcher.weights;
        let mut weighed = [(0, Features::zeroed()); CANDIDATES];
        let weighed = weighed.get_mut(..candidates.len())?;
        let mut shares = [0.0; CANDIDATES];
        let shares = shares.get_mut(..candidates.len())?;
        let mut best = 0;
        for (index, (candidate, tally)) in candidates.iter().zip(tallies).enumerate() {
            let features = Features { score: candidate.score, ..Features::of(focus, tally) };
            weighed[index] = (candidate.label, features);
            shares[index] =
                dot(which.values(), features.values()) + self.sameness(candidate, tally);
            best = if shares[index] > shares[best] { index } else { best };
        }
        softmax(shares);
        weighed.iter_mut().zip(&*shares).for_each(|((_, one), &share)| one.share = share);
        report(Finding::Weighed(weighed));

        let (label, features) = weighed.get(best)?;
        let tally = tallies.get(best)?;
        let objection = objection(focus, tally).filter(|_| self.known != Some(*label));
        let log_odds = dot(whether.values(), features.values());
        let meant = match objection {
            Some(_) => RULED_OUT,
            None => sigmoid(log_odds + self.sameness(candidates.get(best)?, tally)),
        };
        let left_over = features.left_over + features.stray_verb + features.stray_number;
        Some(Verdict {
            labels: weighed.iter().map(|(label, one)| (*label, one.share * meant)).collect(),
            label: *label,
            probability: features.share * meant,
            tally: tally.clone(),
            objection,
            is_explained: left_over < EXPLAINED,
            has_other_words: tally.slots > NUMBER && features.left_over > 0.0,
            has_object: !focus.scope.refers_back,
        })
    }

    /// The log-odds that a label has for an example that is the request, or all but.
    fn sameness(&self, candidate: &Candidate, tally: &Tally) -> f32 {
        match self.known == Some(candidate.label) {
            true => 8.0 * SAME_WORDS,
            false => SAME_WORDS * f32::from(tally.has_same_words),
        }
    }
}
