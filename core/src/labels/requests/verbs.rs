//! What each word does in its clause.

use super::grammar::Class::*;
use super::mood::{Mood, is_verb, leading};
use super::phrase::{Ending, Word, is};

/// Finds a clause's verb and its negated words, and the polar words that are not meant as such.
/// Returns whether it is negated, which it may be by more than was known.
pub(super) fn settle(words: &mut [Word], mood: Mood, mut is_negated: bool) -> bool {
    let poles = words.iter().filter(|word| word.class.is_polar()).count();
    let mut before = Filler;
    let mut has_open = false;
    let mut awaits_negated = is_negated && !words.iter().any(|word| word.class.is_negation());
    for place in 0..words.len() {
        let rest = &words[place..];
        if rest[0].class.is_aside() {
            continue;
        }
        let [_, next, _] = leading(rest);
        let is_first_verb = !has_open && mood == Mood::Command && is_verb(rest);
        let is_in_value = rest[0].slots != 0 && rest.iter().take(2).any(|word| word.is_joined);
        let last = words[place.saturating_sub(1)];
        let word = &mut words[place];

        let is_noun = before == Article && !word.is_particle;
        let is_before_noun = word.is_particle && !last.is_verb && matches!(next, Article | Number);
        word.class = match word.class {
            On if is_before_noun && poles > 1 => Preposition,
            In if !last.is_verb && next != Filler && before != It => Preposition,
            class if class.is_open() && class != Number && is_in_value => Content,
            Light | On | Off | Open | Close if is_noun => Content,
            // "It is too cold" asks for the opposite of cold.
            class if mood == Mood::Statement || is!(last, "too") => class.opposite(),
            class => class,
        };
        word.is_rejected |= (word.class.is_polar() || word.class == Number) && is!(last, "from");

        // "Stop opening it" and "thanks for feeding it" do not ask for that.
        let is_only_named = word.ending == Ending::Ing
            && (word.is_action() || before == Preposition && !has_open)
            && matches!(before, Off | Next | Preposition)
            && matches!(next, Article | It | On | Off | Up | Down)
            && mood == Mood::Command;
        is_negated |= is_only_named;
        awaits_negated |= is_only_named || is_negated && word.class.is_negation();
        if word.class.is_open() {
            word.is_verb = is_first_verb;
            word.is_negated = core::mem::take(&mut awaits_negated);
            has_open = true;
        }
        before = word.class;
    }
    // In a bare "no", or "open it not", the negation is all that there is to match.
    if let Some(word) = words.iter_mut().rfind(|word| awaits_negated && word.class.is_negation()) {
        word.class = Content;
        word.is_negated = true;
    }
    is_negated
}
