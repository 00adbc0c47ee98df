//! The record of a request or an example, by which the nearest labels are found.

use core::ops::Range;

use super::grammar::Class;
use super::numbers::read_number;
use super::phrase::Phrase;
use crate::kernel::{add_scaled, normalise, scale};
use crate::labels::record;
use crate::labels::wording::word_weight;
use crate::network::input::meant_direction;
use crate::network::{Encoder, take};
use crate::{Error, Labeller, Lexicon, Token, Wording};

/// The length of a request's summed states in its record, beside a length of one for its words.
const STATES_LENGTH: f32 = 0.75;

/// The weight of a learned word, where a rare known word has one. It is most likely what the request
/// is about, and only a part of its direction is right.
const LEARNED_WEIGHT: f32 = 2.0;

impl Labeller<'_> {
    /// Writes the `record` of an example for [`Task::Match`](crate::Task::Match). `text` is
    /// [`unmarked`](crate::unmarked), and `tokens` are its [`MeantTokens`](crate::MeantTokens) under `lexicon`.
    pub fn describe_request(
        &self,
        lexicon: &dyn Lexicon,
        text: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let phrase = &Phrase::read(self.space, text, tokens, &mut scratch)?;
        self.describe(lexicon, phrase, 0..phrase.len(), &|_| 1.0, scratch, record)
    }

    /// Each word of `phrase` counts by its `share`, and the network reads the `clause`.
    #[inline(never)]
    pub(super) fn describe(
        &self,
        lexicon: &dyn Lexicon,
        phrase: &Phrase<'_>,
        clause: Range<usize>,
        share: &dyn Fn(usize) -> f32,
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let space = self.space;
        let values = take(&mut scratch, self.values())?;
        values.fill(0.0);
        let (words, states) = values.split_at_mut(space.dimensions());
        let direction = scratch.get_mut(..words.len()).ok_or(Error::Scratch)?;
        let mut wording = Wording::default();
        let mut has_learned_word = false;
        for (place, token) in phrase.tokens.iter().enumerate().filter(|it| share(it.0) > 0.0) {
            let weight = share(place)
                * token.learned().map_or(word_weight(space, token), |_| LEARNED_WEIGHT);
            meant_direction(space, lexicon, token, direction);
            add_scaled(words, weight, direction);
            has_learned_word |= token.learned().is_some();

            let word = &phrase.words[place];
            if word.class != Class::Number {
                let spelling = token.row().map_or(phrase.spelling(place), |row| space.word(row));
                wording.add_word(spelling, weight);
            } else if !word.is_joined {
                read_number(phrase.text, token.span().start)
                    .inspect(|it| wording.add_word(&it.0, weight));
            }
        }
        normalise(words);

        if !states.is_empty() {
            let encoder = Encoder::of(space, self.arithmetic)?;
            encoder.add_states(lexicon, &phrase.tokens[clause], scratch, states)?;
            normalise(states);
            scale(states, STATES_LENGTH);
        }
        // A learned word's spelling is in no example, and the words around it would mislead.
        record::write(
            values,
            1.0,
            &if has_learned_word { Wording::default() } else { wording },
            record,
        )
    }
}
