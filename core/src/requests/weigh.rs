//! From one clause to its likeliest labels.

use bytemuck::{Zeroable, cast_slice_mut};

use super::answer::{Finding, NoLabel, Report};
use super::describe::describe;
use super::features::{Features, Weights};
use super::focus::{Focus, Role, Scope};
use super::matcher::Matcher;
use super::slots::Filler;
use super::tally::Tally;
use super::things::Slots;
use crate::kernel::{dot, scale, sigmoid, softmax};
use crate::labels::{Chooser, NEAREST_OF_A_LABEL};
use crate::neighbours::Best;
use crate::network::take;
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

/// What a clause most likely asks for.
#[derive(Clone, Copy, Default)]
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
    /// Its slots, and the clause's words that its examples have.
    takes: u32,
    plain: u16,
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
    pub slots: Slots<'w>,
    pub synonym_cosine: f32,
    /// The label of an example that the request equals.
    pub known: Option<u16>,
}

impl Weigher<'_> {
    /// Fills in `verdict`. `scores` is room for each label's.
    #[inline(never)]
    pub fn weigh(
        &self,
        scope: &Scope<'_>,
        scores: &mut [f32],
        mut scratch: &mut [f32],
        verdict: &mut Verdict,
        report: Report<'_>,
    ) -> Result<(), Error> {
        let candidates = &mut <[Candidate; CANDIDATES]>::zeroed();
        let count = self.find_candidates(scope, scores, scratch, candidates)?;
        let candidates = candidates.get_mut(..count).ok_or(Error::NoLabels)?;
        let focus = &Focus::new(scope, self.matcher.lexicon, self.synonym_cosine, &mut scratch)?;
        let mut outcome = Ok(());
        let mut place = 0;
        self.matcher.store.examples(true, &mut |example| {
            place += 1;
            for candidate in &mut *candidates {
                if candidate.label == example.label
                    && candidate.examples.contains(&place)
                    && let Err(fault) = candidate.tally.add(focus, &self.slots, &example, scratch)
                {
                    outcome = Err(fault);
                }
            }
        });
        outcome?;

        self.decide(focus, candidates, scores, verdict, report).ok_or(Error::NoLabels)?;
        if verdict.objection.is_none()
            && self.known.is_none()
            && self.filler(focus, verdict).has_near_miss(scratch)
        {
            verdict.objection = Some(NoLabel::Unexplained);
        }
        Ok(())
    }

    /// Reports the slots of a verdict's label.
    #[inline(never)]
    pub fn fill_slots(
        &self,
        scope: &Scope<'_>,
        verdict: &Verdict,
        mut scratch: &mut [f32],
        report: Report<'_>,
    ) -> Result<(), Error> {
        if verdict.takes != 0 {
            let focus =
                &Focus::new(scope, self.matcher.lexicon, self.synonym_cosine, &mut scratch)?;
            self.filler(focus, verdict).fill(scratch, report);
        }
        Ok(())
    }

    fn filler<'f>(&'f self, focus: &'f Focus<'f>, verdict: &Verdict) -> Filler<'f> {
        let Verdict { label, takes, plain, .. } = *verdict;
        Filler { lexicon: self.matcher.lexicon, slots: &self.slots, focus, label, takes, plain }
    }

    /// Returns how many there are.
    #[inline(never)]
    fn find_candidates(
        &self,
        scope: &Scope<'_>,
        scores: &mut [f32],
        mut scratch: &mut [f32],
        candidates: &mut [Candidate; CANDIDATES],
    ) -> Result<usize, Error> {
        let Matcher { labeller, lexicon, store, .. } = self.matcher;
        let record = cast_slice_mut(take(&mut scratch, labeller.layout().words())?);
        let share = &|place| match scope.role(place) {
            Role::Context if !scope.refers_back => CONTEXT_SHARE,
            role => f32::from(role != Role::None),
        };
        // Several clauses share one request's time: each has two candidates, and no network reads it.
        let has_other_clauses = scope.parse.active().count() > 1;
        let read = if has_other_clauses { 0..0 } else { scope.clause.places() };
        describe(labeller, *lexicon, scope.phrase, read, share, scratch, record)?;
        let mut chooser = Chooser::new(labeller.layout(), record, scratch)?;
        chooser.score(*store, f32::MIN, scores)?;
        if let Some(score) = self.known.and_then(|label| scores.get_mut(usize::from(label))) {
            *score = 2.0;
        }

        let mut labels = [Neighbour::default(); CANDIDATES];
        let mut best = Best::above(&mut labels, f32::MIN);
        best.offer(0, scores, &|_| true);
        let floor = best.largest() - OUT_OF_REACH;
        let mut count = 0;
        for (label, candidate) in best.finish().iter().zip(candidates) {
            // The second is always weighed, since it is often the first's opposite.
            if count > 1 && (label.similarity < floor || has_other_clauses) {
                break;
            }
            count += 1;
            candidate.label = label.row as u16;
            let mut nearest = [Neighbour::default(); NEAREST_OF_A_LABEL];
            let mut best = Best::new(&mut nearest);
            let mut place = 0;
            store.examples(false, &mut |example| {
                place += 1;
                if example.label == candidate.label {
                    best.offer(place, &[chooser.likeness(example.record).unwrap_or(0.0)], &|_| {
                        true
                    });
                }
            });
            candidate.examples = nearest.map(|example| example.row);
        }
        Ok(count)
    }

    #[inline(never)]
    fn decide(
        &self,
        focus: &Focus<'_>,
        candidates: &[Candidate],
        scores: &[f32],
        verdict: &mut Verdict,
        report: Report<'_>,
    ) -> Option<()> {
        let Weights { which, whether } = self.matcher.weights;
        let all = &mut <[Features; CANDIDATES]>::zeroed();
        let shares = verdict.probabilities.get_mut(..candidates.len())?;
        let mut best = 0;
        for (index, candidate) in candidates.iter().enumerate() {
            let features = all.get_mut(index)?;
            features.score = *scores.get(usize::from(candidate.label))?;
            let objection = features.fill(focus, &candidate.tally);
            verdict.labels[index] = candidate.label;
            shares[index] = dot(which.values(), features.values()) + self.sameness(candidate);
            if index == 0 || shares[index] > shares[best] {
                best = index;
                verdict.objection = objection.filter(|_| self.known.is_none());
            }
        }
        softmax(shares);

        let candidate = candidates.get(best)?;
        let features = all.get_mut(best)?;
        features.share = shares[best];
        let meant = match verdict.objection {
            Some(_) => RULED_OUT,
            None => sigmoid(dot(whether.values(), features.values()) + self.sameness(candidate)),
        };
        scale(shares, meant);
        verdict.label = candidate.label;
        verdict.probability = shares[best];
        verdict.is_explained =
            features.left_over + features.stray_verb + features.stray_number < EXPLAINED;
        verdict.has_object = !focus.scope.refers_back;
        verdict.takes = candidate.tally.slots;
        verdict.plain = candidate.tally.plain;
        report(Finding::Weighed { labels: &verdict.labels[..candidates.len()], features: all });
        Some(())
    }

    /// The log-odds that a label has for an example that is the request, or all but.
    fn sameness(&self, candidate: &Candidate) -> f32 {
        match self.known == Some(candidate.label) {
            true => 8.0 * SAME_WORDS,
            false => SAME_WORDS * f32::from(candidate.tally.has_same_words),
        }
    }
}
