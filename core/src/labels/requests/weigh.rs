//! Weighs the evidence that a clause asks for each of its nearest labels.

use bytemuck::{Pod, Zeroable};

use super::clauses::form;
use super::focus::{CANDIDATES, Focus, Request};
use super::grammar::{AXES, Class};
use super::mood::Mood;
use super::phrase::{Word, is};
use super::slots::Unlisted;
use super::tally::{EXAMPLE_WORDS, Outline, Tally, poles};
use super::things::NUMBER;
use super::{Finding, Matcher, NoLabel, Report};
use crate::Error;
use crate::kernel::{dot, scale, sigmoid, softmax};
use crate::labels::wording::word_weight;
use crate::network::input::meant_direction;
use crate::network::take;

/// How well an example's negated word must explain a request's.
const SAME_NEGATION: f32 = 0.7;

/// A clause whose objects are all less explained than this is about something else.
const RELATED: f32 = 0.55;

/// How many times more it counts against a label to be the opposite than to have the wrong mood.
const OPPOSITE: f32 = 5.0;

/// Added to the log-odds of a label that has an example of just the clause's words.
const SAME_WORDS: f32 = 6.0;

/// What is left of the probabilities when the likeliest label is ruled out, which keeps their order.
const RULED_OUT: f32 = 0.01;

/// With less than this left over, a refusal is for doubt between labels.
const EXPLAINED: f32 = 0.2;

/// The evidence for one label. Most parts are from 0 to 1.
///
/// An *object* is an open word that is not the verb, a number or one of a pair of opposites.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Features {
    /// The label's score among the nearest examples.
    pub score: f32,
    /// Whether the clause's grammar rules the label out. It is more if it is the label's opposite.
    pub ruled_out: f32,
    /// How far both are the same one of a pair of opposites.
    pub agreement: f32,
    /// The same across pairs, as "stop" is like "down". It is negative if they differ.
    pub sign: f32,
    /// The weight of the objects that no example explains, less as the examples' own vary more.
    pub left_over: f32,
    /// How far the clause has what each example is about.
    pub subject: f32,
    /// Whether it has a value of one of the label's slots.
    pub value: f32,
    /// Whether it has a number, and the label takes one.
    pub number: f32,

    /// One.
    pub bias: f32,
    /// The label's probability, if one of them is meant.
    pub share: f32,
    /// The largest share of one example's open words that the clause has.
    pub best_example: f32,
    /// How far the two are different ones of a pair of opposites.
    pub conflict: f32,
    /// How well its best object is explained.
    pub best_object: f32,
    /// How far its verb is all that speaks for the label, as in "start the dishwasher".
    pub only_verb: f32,
    /// How far its object is, as in "fry the fish".
    pub only_object: f32,
    /// What is left over from words that the space lacks, as far as no object is explained.
    pub unknown: f32,
    /// How well the best word of its other clauses is explained.
    pub context: f32,
    /// Whether it asks politely, or says what the speaker wants.
    pub polite: f32,
    /// One over the label's examples.
    pub few_examples: f32,
    /// The doublings that the space is short of 256 dimensions. A small one has more chance likenesses.
    pub small_space: f32,
}

/// The weights of the [`Features`], in their order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// Gives the log-odds of the labels against each other.
    pub which: [f32; Features::RANKING],
    /// Gives the log-odds that the likeliest is what was meant.
    pub whether: [f32; Features::COUNT],
}

/// What a clause most likely asks for.
#[derive(Default)]
pub(super) struct Verdict {
    /// The labels that were weighed, and their probabilities.
    pub labels: [u16; CANDIDATES],
    pub probabilities: [f32; CANDIDATES],
    /// The likeliest.
    pub label: u16,
    /// Its probability, plus one unless it is ruled out.
    pub rank: f32,
    pub refusal: Option<NoLabel>,
    pub has_object: bool,
    /// The label's slots.
    pub takes: u32,
    pub unlisted: Option<Unlisted>,
}

impl<'f> Focus<'f> {
    /// `scores` is room for each label's.
    #[inline(never)]
    pub fn weigh(
        mut self,
        scores: &mut [f32],
        mut scratch: &'f mut [f32],
        report: Report<'_>,
    ) -> Result<Verdict, Error> {
        let Matcher { lexicon, store, .. } = *self.request.matcher;
        let space = self.phrase.space;
        let tallies = &mut <[Tally; CANDIDATES]>::zeroed();
        let count = self.find_candidates(scores, scratch, tallies)?;
        let tallies = &mut tallies[..count];

        let direction = take(&mut scratch, space.dimensions())?;
        let vectors = take(&mut scratch, self.places.len() * space.dimensions())?;
        for (vector, &place) in vectors.chunks_mut(space.dimensions()).zip(&self.places) {
            meant_direction(space, lexicon, &self.phrase.tokens[place], vector);
        }
        scale(vectors, self.request.synonym_cosine.recip());
        self.vectors = vectors;

        let room = take(&mut scratch, EXAMPLE_WORDS * Word::FLOATS)?;
        let mut place = 0;
        store.examples(true, &mut |example| {
            place += 1;
            let is_near =
                |it: &&mut Tally| it.label == example.label && it.nearest.contains(&place);
            let Some(tally) = tallies.iter_mut().find(is_near) else { return };
            let parse = &mut || Outline::of(example.text, self.request, room);
            match store.outline(place as usize - 1, parse) {
                _ if example.text.is_empty() => tally.add_record(&self, example.record),
                Some(kept) => tally.add(&self, kept, direction),
                None => tally.add(&self, &parse(), direction),
            }
        });
        self.decide(tallies, scores, direction, report).ok_or(Error::NoLabels)
    }

    #[inline(never)]
    fn decide(
        &self,
        tallies: &[Tally],
        scores: &[f32],
        direction: &mut [f32],
        report: Report<'_>,
    ) -> Option<Verdict> {
        let Request { matcher, known, .. } = *self.request;
        let sameness = |tally: &Tally| {
            SAME_WORDS * if known == Some(tally.label) { 8.0 } else { tally.has_same_words.into() }
        };
        let mut verdict = Verdict::default();
        let all = &mut <[Features; CANDIDATES]>::zeroed()[..tallies.len()];
        let shares = &mut verdict.probabilities[..tallies.len()];
        let mut best = 0;
        let mut objection = None;
        for (index, (tally, features)) in tallies.iter().zip(&mut *all).enumerate() {
            features.score = *scores.get(usize::from(tally.label))?;
            let own_objection = features.fill(self, tally);
            verdict.labels[index] = tally.label;
            shares[index] = dot(&matcher.weights.which, features.values()) + sameness(tally);
            if index == 0 || shares[index] > shares[best] {
                best = index;
                objection = own_objection.filter(|_| known.is_none());
            }
        }

        let tally = tallies.get(best)?;
        if matches!(objection, None | Some(NoLabel::Unexplained)) && known.is_none() {
            verdict.unlisted = self.unlisted(tally, direction);
        }
        softmax(shares);
        let features = &mut all[best];
        features.share = shares[best];
        let meant = sigmoid(dot(&matcher.weights.whether, features.values()) + sameness(tally));
        scale(shares, if objection.is_some() { RULED_OUT } else { meant });
        if verdict.unlisted.as_ref().is_some_and(|unlisted| unlisted.is_near_miss) {
            objection = Some(NoLabel::Unexplained);
        }

        let is_explained = features.left_over + features.only_object < EXPLAINED;
        let doubt = if is_explained { NoLabel::Unsure } else { NoLabel::Unexplained };
        let is_likely = shares[best] >= matcher.threshold;
        verdict.refusal = objection.or((!is_likely).then_some(doubt));
        verdict.rank = shares[best] + f32::from(objection.is_none());
        verdict.label = tally.label;
        verdict.has_object = !self.refers_back;
        verdict.takes = tally.slots;
        report(Finding::Weighed { labels: &verdict.labels[..all.len()], features: all });
        Some(verdict)
    }
}

impl Features {
    /// How many there are.
    pub const COUNT: usize = size_of::<Self>() / size_of::<f32>();

    /// How many, from the first, tell labels apart. The rest only say whether the likeliest is meant.
    pub const RANKING: usize = core::mem::offset_of!(Self, bias) / size_of::<f32>();

    /// The features in order.
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(core::slice::from_ref(self))
    }

    /// Fills in features that are zero but for the score. Returns what rules the label out, if anything.
    #[inline(never)]
    fn fill(&mut self, focus: &Focus<'_>, tally: &Tally) -> Option<NoLabel> {
        let each = tally.examples.recip();
        let own = poles(&mut (0..focus.own).map(|index| focus.word(index)));
        for (&said, &shown) in own.iter().zip(&tally.poles).take(AXES) {
            self.agreement += (said * shown * each).max(0.0);
            self.conflict += (-said * shown * each).max(0.0);
        }
        self.sign = own[AXES] * tally.poles[AXES] * each;
        let stray_object = self.add_words(focus, tally);

        // "My phone" is a particular thing, and no synonym.
        let words = &focus.phrase.words[focus.clause.places.clone()];
        let least = if words.iter().any(|word| is!(word, "my" | "your")) { 1.0 } else { RELATED };
        let is_about_another_thing =
            stray_object > 0.0 && self.best_object < least && self.value + self.number == 0.0;
        let objection = objection(focus, tally);
        let is_opposite = (0..focus.own).any(|index| tally.opposes(index));

        self.ruled_out = if is_opposite { OPPOSITE } else { f32::from(objection.is_some()) };
        self.subject = tally.subject * each;
        self.bias = 1.0;
        self.best_example = tally.best_example;
        self.only_verb = stray_object * self.sign.max(0.0);
        self.polite =
            f32::from(words.iter().any(|it| matches!(it.class, Class::Polite | Class::Want)));
        self.few_examples = each;
        self.small_space = (8 - focus.phrase.space.dimensions().clamp(32, 256).ilog2()) as f32;
        objection.or(is_about_another_thing.then_some(NoLabel::Unexplained))
    }

    /// Returns how far the clause's first objects are unexplained.
    fn add_words(&mut self, focus: &Focus<'_>, tally: &Tally) -> f32 {
        let mut stray_object = 0.0;
        // Where the first objects would go on, once they have begun.
        let mut first_objects_end = None;
        for (index, &place) in focus.places.iter().enumerate() {
            let word = focus.word(index);
            let is_own = index < focus.own;
            let mut explained = tally.explained[index];
            if word.slots & tally.slots != 0 && !word.is_verb {
                explained = 1.0;
                self.value = 1.0;
            } else if word.class == Class::Number {
                if tally.slots & NUMBER != 0 && (is_own || focus.refers_back) {
                    self.number = 1.0;
                }
                continue;
            }

            if !is_own {
                self.context = self.context.max(explained);
            } else if word.class == Class::Content && word.is_verb {
                self.only_object = 1.0 - explained;
            } else if word.class == Class::Content {
                let token = &focus.phrase.tokens[place];
                let left_over = word_weight(focus.phrase.space, token) * (1.0 - explained);
                self.left_over += left_over;
                self.unknown += if token.row().is_none() { left_over } else { 0.0 };
                self.best_object = self.best_object.max(explained);
                // One example does not show which things a label takes, and this one was taught.
                let may_be_taken = token.is_taught() && tally.examples == 1.0;
                if first_objects_end.is_none_or(|end| end == place) && !may_be_taken {
                    first_objects_end = Some(place + 1);
                    stray_object = 1.0 - self.best_object;
                }
            }
        }
        self.left_over = (self.left_over + focus.overflow as f32) * (1.0 - tally.variety());
        self.unknown *= (1.0 - tally.variety()) * (1.0 - self.best_object);
        self.only_object *= self.best_object;
        stray_object
    }
}

/// What in a clause's grammar rules a label out.
#[inline(never)]
fn objection(focus: &Focus<'_>, tally: &Tally) -> Option<NoLabel> {
    let Focus { clause, request: Request { parse, .. }, .. } = focus;
    let lacks =
        |forms| (clause.mood as u16 | clause.forms | parse.limits) & !tally.forms & forms != 0;
    let mut has_negated_word = false;
    let mut is_negated = parse.is_retracted || lacks(form::WITHOUT | form::STOPPING);
    let mut is_unexplained = lacks(form::CONDITION | form::LATER)
        || lacks(form::RELATIVE) && tally.forms & form::ABSOLUTE != 0;
    for (index, &explained) in tally.explained.iter().enumerate().take(focus.own) {
        let word = focus.word(index);
        has_negated_word |= word.is_negated;
        is_negated |= word.is_negated && explained < SAME_NEGATION;
        is_unexplained |= tally.opposes(index);
        // "At seven" and "for ten minutes".
        is_unexplained |= word.class == Class::Number
            && explained == 0.0
            && word.slots & tally.slots == 0
            && focus.phrase.class(focus.places[index].wrapping_sub(1)) == Class::Preposition;
    }

    if is_negated || clause.is_negated && (!has_negated_word || focus.overflow > 0) {
        Some(NoLabel::Negated)
    } else if lacks(Mood::Question as u16) {
        Some(NoLabel::Question)
    } else if lacks(Mood::Statement as u16) {
        Some(NoLabel::Statement)
    } else {
        is_unexplained.then_some(NoLabel::Unexplained)
    }
}
