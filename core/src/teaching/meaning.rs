//! From what a person typed to a meaning, and from a meaning, right or wrong, to a vector.

use super::meant::{MeantTokens, look_up, meaning_tokens};
use crate::kernel::{add_scaled, dot, normalise, scale};
use crate::space::bag_weight;
use crate::text::inflection::share_base;
use crate::text::{Spelling, fold};
use crate::{Error, Guess, Lexicon, Meaning, Space, Teaching, limits};

/// How far a vector that is the wrong meaning's own is moved, as a share of its length.
const TURN: f32 = 0.8;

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

/// The weighted mean of the vectors of a meaning's words. `spare` is as long as `vector`.
fn meaning_vector(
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
        // So "the kettle" is all but "kettle".
        let weight = bag_weight(token.row().map_or(0.0, |row| space.frequency(row)));
        add_scaled(vector, weight, spare);
        total += weight;
    }
    scale(vector, total.recip());
    Ok(())
}

/// The rarest of a meaning's words that the space knows, which stands for it where only one can.
fn key_row(space: &Space<'_>, meaning: &str) -> Option<u32> {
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
                turn_away(space, meant, instead, vector);
            }
        }
        Ok(())
    }

    /// The one guess of a word that has a meaning, unless the space knows none of its words.
    pub(crate) fn guess(self, space: &Space<'_>) -> Option<Guess> {
        Some(Guess { row: key_row(space, self.meaning()?)?, probability: 1.0 })
    }
}

/// The rows that may not be a word's guesses: each word that was ruled out, in all its regular forms.
pub struct RuledOut<'a> {
    space: &'a Space<'a>,
    rows: heapless::Vec<u32, { limits::RULED_OUT }>,
}

impl<'a> RuledOut<'a> {
    /// Those that `teaching` names.
    pub fn new(space: &'a Space<'a>, teaching: Teaching<'_>) -> Self {
        let mut rows = heapless::Vec::new();
        for row in teaching.ruled_out().filter_map(|wrong| key_row(space, wrong)) {
            // A teaching gives no more than there is room for.
            let _ = rows.push(row);
        }
        Self { space, rows }
    }

    /// Whether `row` is one of them.
    pub fn contains(&self, row: u32) -> bool {
        self.rows.iter().any(|&wrong| share_base(self.space.word(wrong), self.space.word(row)))
    }
}

/// Moves `vector` away from `wrong` and towards the row `instead`, the further the closer it was.
/// It keeps its length.
fn turn_away(space: &Space<'_>, wrong: &mut [f32], instead: Option<u32>, vector: &mut [f32]) {
    let length = normalise(vector);
    normalise(wrong);
    let closeness = dot(vector, wrong).max(0.0);
    let step = TURN * closeness * closeness;
    add_scaled(vector, -step, wrong);
    if let Some(row) = instead {
        let inverse_norm = space.inverse_norms().get(row as usize).unwrap_or(&0.0);
        space.meaning().add(row, step * inverse_norm, vector);
    }
    normalise(vector);
    scale(vector, length);
}
