//! From what a person typed to a meaning, and from a meaning to a vector.

use super::meant::{MeantTokens, look_up, meaning_tokens};
use super::{Teaching, ruling_out};
use crate::kernel::{add_scaled, scale};
use crate::space::bag_weight;
use crate::text::{Spelling, fold};
use crate::{Error, Guess, Lexicon, Meaning, Space, Token};

impl Meaning {
    /// Reads `text` as a meaning of `word`: a few words, each known to the space or the lexicon.
    ///
    /// A word that has been taught is replaced by what it means now.
    pub fn read(
        space: &Space<'_>,
        lexicon: &dyn Lexicon,
        word: &str,
        text: &str,
    ) -> Result<Self, Error> {
        let own = look_up(space, lexicon, word);
        let buffer = &mut Spelling::new();
        let mut meaning = Self::default();
        let mut tokens = MeantTokens::new(space, lexicon, word, text);
        while let Some(token) = tokens.next() {
            let typed = text.get(token.span()).unwrap_or_default();
            let typed = fold(typed, space.casing(), buffer).ok_or(Error::MeaningTooLong)?;
            // The word itself can be part of its meaning only as the space knows it.
            let is_own =
                token.is_slot() || token.learned().is_some() && token.learned() == own.learned();
            let row = if is_own { space.find(typed) } else { token.row() };
            meaning.push(match row {
                Some(row) => space.word(row),
                None if is_own && !typed.starts_with("___") => return Err(Error::OwnMeaning),
                None => tokens.word_of_meaning().unwrap_or(typed),
            })?;
        }

        if meaning.as_str() == word {
            return Err(Error::OwnMeaning);
        }
        if meaning.is_known(space, lexicon) { Ok(meaning) } else { Err(Error::UnknownMeaning) }
    }

    #[inline(never)]
    pub(super) fn is_known(&self, space: &Space<'_>, lexicon: &dyn Lexicon) -> bool {
        meaning_tokens(space, lexicon, self.as_str()).all(|part| part.is_known())
    }
}

/// A word's share of a meaning, so that "the kettle" is all but "kettle".
fn weight(space: &Space<'_>, token: &Token) -> f32 {
    bag_weight(token.row().map_or(0.0, |row| space.frequency(row)))
}

/// The weighted mean of the vectors of a meaning's words. `spare` is as long as `vector`.
pub(super) fn meaning_vector(
    space: &Space<'_>,
    lexicon: &dyn Lexicon,
    meaning: &str,
    spare: &mut [f32],
    vector: &mut [f32],
) -> Result<(), Error> {
    vector.fill(0.0);
    let mut total = 0.0;
    for token in meaning_tokens(space, lexicon, meaning) {
        match (token.row(), token.learned()) {
            (Some(row), _) => space.meaning().read(row, spare),
            (_, Some(index)) => lexicon.read(index, spare),
            _ => return Err(Error::UnknownMeaning),
        }
        let weight = weight(space, &token);
        add_scaled(vector, weight, spare);
        total += weight;
    }
    scale(vector, total.recip());
    Ok(())
}

/// The rarest of a meaning's words that the space knows, which stands for it where only one can.
pub(super) fn key_row(space: &Space<'_>, meaning: &str) -> Option<u32> {
    meaning_tokens(space, &crate::NoLexicon, meaning).filter_map(|token| token.row()).max()
}

impl Teaching<'_> {
    /// Changes the `vector` that a word has untaught, by any method, into its meaning's, or moves it
    /// away from what was ruled out. `scratch` is at least twice as long.
    ///
    /// [`Learner::guess`](crate::Learner::guess) does this for a word that has evidence.
    /// [`Error::UnknownMeaning`] if a word of the meaning is no longer known.
    pub fn apply(
        self,
        space: &Space<'_>,
        lexicon: &dyn Lexicon,
        scratch: &mut [f32],
        vector: &mut [f32],
    ) -> Result<(), Error> {
        self.apply_towards(space, lexicon, None, scratch, vector)
    }

    /// [`Teaching::apply`] for a `word` with no sentences, which starts from the space's vector if any.
    pub fn apply_to_known(
        self,
        space: &Space<'_>,
        lexicon: &dyn Lexicon,
        word: &str,
        scratch: &mut [f32],
        vector: &mut [f32],
    ) -> Result<(), Error> {
        match space.find(word) {
            Some(row) => space.meaning().read(row, vector),
            None => vector.fill(0.0),
        }
        self.apply(space, lexicon, scratch, vector)
    }

    /// [`Teaching::apply`], where the row `instead` is the best guess that is left.
    pub(crate) fn apply_towards(
        self,
        space: &Space<'_>,
        lexicon: &dyn Lexicon,
        instead: Option<u32>,
        scratch: &mut [f32],
        vector: &mut [f32],
    ) -> Result<(), Error> {
        if vector.len() != space.dimensions() {
            return Err(Error::Dimensions);
        }
        let scratch = scratch.get_mut(..2 * vector.len()).ok_or(Error::Scratch)?;
        let (spare, meant) = scratch.split_at_mut(vector.len());
        if let Some(meaning) = self.meaning() {
            meaning_vector(space, lexicon, meaning, spare, meant)?;
            vector.copy_from_slice(meant);
            return Ok(());
        }
        for wrong in self.ruled_out() {
            // What can no longer be understood cannot be guessed either.
            if meaning_vector(space, lexicon, wrong, spare, meant).is_ok() {
                ruling_out::turn_away(space, meant, instead, vector);
            }
        }
        Ok(())
    }

    /// The one guess of a word that has a meaning, unless the space knows none of its words.
    pub(crate) fn guess(self, space: &Space<'_>) -> Option<Guess> {
        Some(Guess { row: key_row(space, self.meaning()?)?, probability: 1.0 })
    }
}
