//! The evidence that a clause asks for a label, as numbers that fitted weights add up.

use bytemuck::{Pod, Zeroable};

use super::answer::NoLabel;
use super::clauses::form;
use super::focus::Focus;
use super::grammar::{AXES, Class};
use super::mood::Mood;
use super::outline::poles;
use super::phrase::is;
use super::tally::Tally;
use super::things::NUMBER;
use crate::labels::wording::word_weight;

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

/// What turns [`Features`] into probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// Gives the log-odds of the labels against each other.
    pub which: Features,
    /// Gives the log-odds that the likeliest is what was meant.
    pub whether: Features,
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
    pub(super) fn fill(&mut self, focus: &Focus<'_>, tally: &Tally) -> Option<NoLabel> {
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
    let Focus { clause, parse, .. } = focus;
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
