//! The evidence that a clause asks for a label, as numbers that fitted weights add up.

use bytemuck::{Pod, Zeroable};

use super::answer::NoLabel;
use super::clauses::Mood;
use super::focus::Focus;
use super::grammar::{AXES, Class};
use super::tally::{Tally, poles};
use super::things::NUMBER;
use crate::labels::word_weight;

/// How well an example's negated word must explain a request's.
const SAME_NEGATION: f32 = 0.7;

/// A clause whose objects are all less explained than this is about something else.
const RELATED: f32 = 0.55;

/// How many times more it counts against a label to be the opposite than to have the wrong mood.
const OPPOSITE: f32 = 5.0;

/// The evidence for one label, or the weight of each part of it. Most parts are from 0 to 1.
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
    /// How well an example has the very word for that.
    pub same_pole: f32,
    /// The weight of the objects that no example explains, less as the examples' own vary more.
    pub left_over: f32,
    /// The part of that which is from words that the space lacks.
    pub unknown: f32,
    /// How far the clause has what each example is about.
    pub subject: f32,
    /// Whether it has a value of one of the label's slots.
    pub value: f32,
    /// The share of the examples that have one, if it has none.
    pub missing_value: f32,
    /// Whether it has a number, and the label takes one.
    pub number: f32,
    /// The numbers that the label does not take.
    pub stray_number: f32,
    /// How far its verb is unexplained.
    pub stray_verb: f32,

    /// One.
    pub bias: f32,
    /// The label's probability, if one of them is meant.
    pub share: f32,
    /// The largest share of one example's open words that the clause has.
    pub best_example: f32,
    /// How far the two are different ones of a pair of opposites.
    pub conflict: f32,
    /// How far the label is one of a pair, if the clause names neither.
    pub missing_pole: f32,
    /// The pairs that the clause names one of, and no example does.
    pub stray_pole: f32,
    /// The share of the examples that have a number, if the clause lacks one.
    pub missing_number: f32,
    /// How far its first objects are, as in "start the dishwasher".
    pub stray_object: f32,
    /// That again, if the verb agrees with the label, and so is all that speaks for it.
    pub only_verb: f32,
    /// That again, if it has "my" or "your", as in "unlock my phone".
    pub personal: f32,
    /// How well its best object is explained.
    pub best_object: f32,
    /// How well the best word of its other clauses is.
    pub context: f32,
    /// Whether it asks politely, or says what the speaker wants.
    pub polite: f32,
    /// One over the label's examples.
    pub few_examples: f32,
    /// Falls as the space has more dimensions, and so fewer likenesses by chance.
    pub small_space: f32,
}

/// What turns [`Features`] into probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Weights {
    /// Gives the log-odds of the labels against each other.
    pub which: Features,
    /// Gives the log-odds that the likeliest is what was meant.
    pub whether: Features,
}

impl Features {
    /// How many, from the first, tell labels apart. The rest only say whether the likeliest is meant.
    pub const RANKING: usize = core::mem::offset_of!(Self, bias) / size_of::<f32>();

    /// The features in order.
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(core::slice::from_ref(self))
    }

    /// Fills in features that are zero but for the score. Returns what rules the label out, if anything.
    #[inline(never)]
    pub(super) fn fill(&mut self, focus: &Focus<'_>, tally: &Tally) -> Option<NoLabel> {
        let phrase = focus.scope.phrase;
        let each = tally.examples.recip();
        self.add_poles(focus, tally, each);
        self.add_words(focus, tally);

        let distinct: u32 = tally.seen.iter().map(|bits| bits.count_ones()).sum();
        // As in Good and Turing's estimate, this is about the chance that a next word is a new one.
        let variety = (distinct as f32 + 1.0) / (tally.objects + 4.0);
        self.left_over *= 1.0 - variety;
        self.unknown *= 1.0 - variety;
        for word in &phrase.words[focus.scope.clause.places()] {
            if matches!(word.class, Class::Polite | Class::Want) {
                self.polite = 1.0;
            } else if word.class == Class::Article && (word.is(b"my") || word.is(b"your")) {
                self.personal = self.stray_object;
            }
        }

        // "My phone" is a particular thing, and no synonym. A new word may be a value to ask about.
        let least = if self.personal > 0.0 { 1.0 } else { RELATED };
        let is_about_another_thing = self.stray_object > 0.0
            && self.best_object < least
            && self.value + self.number == 0.0
            && (self.unknown == 0.0 || tally.slots <= NUMBER);

        let objection = objection(focus, tally);
        let is_opposite = (0..focus.own).any(|index| tally.opposes(index));
        self.ruled_out = if is_opposite { OPPOSITE } else { f32::from(objection.is_some()) };
        self.subject = tally.subject * each;
        self.missing_value = (1.0 - self.value) * tally.with_value * each;
        self.bias = 1.0;
        self.best_example = tally.best_example;
        if tally.slots & NUMBER != 0 {
            self.missing_number = (1.0 - self.number) * tally.with_number * each;
        }
        self.only_verb = self.stray_object * self.sign.max(0.0);
        self.few_examples = each;
        self.small_space = 64.0 / phrase.space.dimensions().clamp(48, 256) as f32;
        objection.or(is_about_another_thing.then_some(NoLabel::Unexplained))
    }

    fn add_poles(&mut self, focus: &Focus<'_>, tally: &Tally, each: f32) {
        let own = poles(&mut (0..focus.own).map(|index| focus.word(index)));
        for (&said, &shown) in own.iter().zip(&tally.poles).take(AXES) {
            self.agreement += (said * shown * each).max(0.0);
            self.conflict += (-said * shown * each).max(0.0);
            self.stray_pole += f32::from(said != 0.0 && shown == 0.0);
            if own[AXES] == 0.0 {
                self.missing_pole = self.missing_pole.max(shown.abs() * each);
            }
        }
        self.sign = own[AXES] * tally.poles[AXES] * each;
    }

    fn add_words(&mut self, focus: &Focus<'_>, tally: &Tally) {
        let phrase = focus.scope.phrase;
        self.left_over = focus.overflow as f32;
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
                if tally.slots & NUMBER == 0 {
                    self.stray_number += f32::from(is_own) * (1.0 - explained);
                } else if is_own || focus.scope.refers_back {
                    self.number = 1.0;
                }
                continue;
            }

            if !is_own {
                self.context = self.context.max(explained);
            } else if word.class.is_polar() {
                self.same_pole = self.same_pole.max(explained);
            } else if word.class == Class::Content && word.is_verb {
                self.stray_verb = 1.0 - explained;
            } else if word.class == Class::Content {
                let token = &phrase.tokens[place];
                let left_over = word_weight(phrase.space, token) * (1.0 - explained);
                self.left_over += left_over;
                self.unknown += if token.row().is_none() { left_over } else { 0.0 };
                self.best_object = self.best_object.max(explained);
                // One example does not show which things a label takes, and this one was taught.
                let may_be_taken = token.is_taught() && tally.examples == 1.0;
                if first_objects_end.is_none_or(|end| end == place) && !may_be_taken {
                    first_objects_end = Some(place + 1);
                    self.stray_object = 1.0 - self.best_object;
                }
            }
        }
    }
}

/// What in a clause's grammar rules a label out.
#[inline(never)]
fn objection(focus: &Focus<'_>, tally: &Tally) -> Option<NoLabel> {
    let clause = &focus.scope.clause;
    let parse = focus.scope.parse;
    let condition = parse.condition.filter(|_| !tally.has_condition);
    let mut negated_words = 0;
    let mut is_negated = parse.is_retracted || condition == Some(Class::Without);
    let mut is_unexplained = condition.is_some();
    for (index, &explained) in tally.explained.iter().enumerate().take(focus.own) {
        let word = focus.word(index);
        negated_words += usize::from(word.is_negated);
        is_negated |= word.is_negated && explained < SAME_NEGATION;
        is_unexplained |= tally.opposes(index);
        // "At seven" and "for ten minutes".
        is_unexplained |= word.class == Class::Number
            && explained == 0.0
            && word.slots & tally.slots == 0
            && focus.scope.phrase.class(focus.places[index].wrapping_sub(1)) == Class::Preposition;
    }

    if is_negated || clause.is_negated && (negated_words == 0 || focus.overflow > 0) {
        Some(NoLabel::Negated)
    } else if clause.mood == Mood::Question && !tally.has_mood {
        Some(NoLabel::Question)
    } else if clause.mood == Mood::Statement && !tally.has_mood {
        Some(NoLabel::Statement)
    } else {
        is_unexplained.then_some(NoLabel::Unexplained)
    }
}
