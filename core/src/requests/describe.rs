//! The record of a request or an example, by which the nearest labels are found.

use core::ops::Range;

use super::grammar::Class;
use super::phrase::Phrase;
use crate::kernel::{add_scaled, normalise, scale};
use crate::labels::word_weight;
use crate::network::input::meant_direction;
use crate::network::take;
use crate::{Error, Labeller, Lexicon, Wording};

/// The length of a request's summed states in its record, beside a length of one for its words.
const STATES_LENGTH: f32 = 0.75;

/// The weight of a learned word, where a rare known word has one. It is most likely what the request
/// is about, and only a part of its direction is right.
const LEARNED_WEIGHT: f32 = 2.0;

/// Writes the record of the words of `phrase`, each by its `share`. The network reads the `clause`.
#[inline(never)]
pub(super) fn describe(
    labeller: &Labeller<'_>,
    lexicon: &dyn Lexicon,
    phrase: &Phrase<'_>,
    clause: Range<usize>,
    share: &dyn Fn(usize) -> f32,
    mut scratch: &mut [f32],
    record: &mut [u8],
) -> Result<(), Error> {
    let space = phrase.space;
    let values = take(&mut scratch, labeller.layout().values)?;
    values.fill(0.0);
    let (words, states) = values.split_at_mut(space.dimensions());
    let direction = scratch.get_mut(..words.len()).ok_or(Error::Scratch)?;
    let mut wording = Wording::default();
    let mut has_learned_word = false;
    for (place, token) in phrase.tokens.iter().enumerate() {
        let share = share(place);
        if share == 0.0 {
            continue;
        }
        let weight = token.learned().map_or(word_weight(space, token), |_| LEARNED_WEIGHT);
        meant_direction(space, lexicon, token, direction);
        add_scaled(words, share * weight, direction);
        has_learned_word |= token.learned().is_some();

        let word = &phrase.words[place];
        if word.class != Class::Number {
            let spelling = token.row().map_or(phrase.spelling(place), |row| space.word(row));
            wording.add_word(spelling, share * weight);
        } else if let Some((digits, _)) = phrase.number(place).filter(|_| !word.is_joined) {
            wording.add_word(&digits, share * weight);
        }
    }
    normalise(words);

    if !states.is_empty() {
        labeller.encoder()?.add_states(lexicon, &phrase.tokens[clause], scratch, states)?;
        normalise(states);
        scale(states, STATES_LENGTH);
    }
    // A learned word's spelling is in no example, and the words around it would mislead.
    if has_learned_word {
        wording = Wording::default();
    }
    labeller.layout().write(values, 1.0, &wording, record)
}
