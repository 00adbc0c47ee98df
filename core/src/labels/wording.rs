//! The very words of a sentence, hashed. Vectors put "on" beside "off", and these keep them apart.

use crate::kernel::sqrt;
use crate::space::bag_weight;
use crate::text::case;
use crate::{Space, Token};

/// The words that a record keeps: the weightiest.
const WORDS: usize = 14;

/// A word goes by its first letters, so that its forms agree in any language.
const LETTERS: usize = 4;

/// A stored word is a hash above a weight of four bits.
const FULL_WEIGHT: u16 = 15;

/// The weight of a word as the slot's neighbour, which it has besides its own.
const NEIGHBOUR_WEIGHT: f32 = 0.6;

/// 2³² over the golden ratio, which spreads small numbers over the high bits.
pub(super) const GOLDEN: u32 = 0x9E37_79B1;

/// A wording as a record holds it: by falling hash, and then zeros.
pub(super) type Stored = [u16; WORDS];

/// What a word is hashed as.
#[derive(Clone, Copy)]
enum Role {
    Itself,
    BeforeSlot,
    AfterSlot,
}

/// The words of a request, or of the sentences that a word was heard in.
#[derive(Clone, Debug, Default)]
pub struct Wording {
    hashes: [u16; WORDS],
    weights: [f32; WORDS],
    /// One more than the row of each that the space knows, and zero for the others.
    rows: [u32; WORDS],
}

/// How much a word counts. Function words count for more than in `bag`, since requests turn on them.
pub(super) fn word_weight(space: &Space<'_>, token: &Token) -> f32 {
    token.row().map_or(1.0, |row| sqrt(bag_weight(space.frequency(row))))
}

impl Wording {
    /// Adds the [`MeantTokens`](crate::MeantTokens) of `text`.
    pub fn add_sentence(
        &mut self,
        space: &Space<'_>,
        text: &str,
        tokens: &mut dyn Iterator<Item = Token>,
    ) {
        let mut last_word = "";
        let mut follows_slot = false;
        for token in tokens {
            if token.is_slot() {
                self.add(Role::BeforeSlot, last_word, None, NEIGHBOUR_WEIGHT);
            } else {
                let typed = text.get(token.span()).unwrap_or_default();
                last_word = token.row().map_or(typed, |row| space.word(row));
                self.add(Role::Itself, last_word, token.row(), word_weight(space, &token));
                if follows_slot {
                    self.add(Role::AfterSlot, last_word, None, NEIGHBOUR_WEIGHT);
                }
            }
            follows_slot = token.is_slot();
        }
        if follows_slot {
            self.add(Role::AfterSlot, "", None, NEIGHBOUR_WEIGHT);
        }
    }

    pub(super) fn add_word(&mut self, word: &str, weight: f32) {
        self.add(Role::Itself, word, None, weight);
    }

    /// The rows of the words that were kept.
    pub(super) fn rows(&self) -> impl Iterator<Item = u32> {
        self.rows.iter().filter_map(|row| row.checked_sub(1))
    }

    fn add(&mut self, role: Role, word: &str, row: Option<u32>, weight: f32) {
        let hash = hash(role, word);
        let mut lightest = 0;
        for place in 0..WORDS {
            if self.hashes[place] == hash {
                self.weights[place] += weight;
                return;
            }
            if self.weights[place] < self.weights[lightest] {
                lightest = place;
            }
        }
        if weight > self.weights[lightest] {
            self.hashes[lightest] = hash;
            self.weights[lightest] = weight;
            self.rows[lightest] = row.map_or(0, |row| row + 1);
        }
    }

    pub(super) fn stored(&self) -> Stored {
        let heaviest = self.weights.iter().fold(f32::EPSILON, |most, &weight| most.max(weight));
        let mut stored = [0; WORDS];
        for (&hash, weight) in self.hashes.iter().zip(self.weights) {
            let level = (weight / heaviest * f32::from(FULL_WEIGHT) + 0.5) as u16;
            let mut word = if level == 0 { 0 } else { hash | level };
            for place in &mut stored {
                if word > *place {
                    core::mem::swap(&mut word, place);
                }
            }
        }
        stored
    }
}

#[inline(never)]
fn hash(role: Role, word: &str) -> u16 {
    let mix = |hash: u32, letter| (hash ^ u32::from(case::lower(letter))).wrapping_mul(GOLDEN);
    let hash = word.chars().take(LETTERS).fold((role as u32 + 1).wrapping_mul(GOLDEN), mix);
    (hash >> 16) as u16 & !FULL_WEIGHT
}

/// Whether a stored wording has `word`, or one that starts like it.
pub(super) fn holds(stored: &Stored, word: &str) -> bool {
    let hash = hash(Role::Itself, word);
    stored.iter().any(|held| held & !FULL_WEIGHT == hash)
}

/// A bit for each of a wording's hashes, which turns most other words away at once.
pub(super) fn sieve(stored: &Stored) -> u64 {
    stored.iter().fold(0, |sieve, word| sieve | 1 << (word >> 10))
}

/// The dot product of two wordings, given the [`sieve`] of the first.
#[inline]
pub(super) fn product(first: &Stored, sieve: u64, mut second: &[u16]) -> u32 {
    let mut sum = 0;
    while let Some(&word) = second.split_off_first().filter(|&&word| word != 0) {
        if sieve >> (word >> 10) & 1 != 0 {
            let met = |found, &own: &u16| found | if own ^ word <= FULL_WEIGHT { own } else { 0 };
            sum +=
                u32::from(first.iter().fold(0, met) & FULL_WEIGHT) * u32::from(word & FULL_WEIGHT);
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(words: &[(&str, f32)]) -> Stored {
        let mut wording = Wording::default();
        words.iter().for_each(|&(word, weight)| wording.add(Role::Itself, word, None, weight));
        wording.stored()
    }

    #[test]
    fn only_words_that_start_alike_meet() {
        let first = stored(&[("on", 1.0), ("Lights", 3.0), ("hall", 2.0)]);
        let second = stored(&[("hall", 0.5), ("off", 1.0), ("light", 1.0), ("hallway", 0.5)]);
        assert_eq!(product(&first, sieve(&first), &second), 15 * 15 + 10 * 15);
        assert_eq!(product(&second, sieve(&second), &first), 15 * 15 + 10 * 15);
        assert_eq!(product(&first, u64::MAX, &second), 15 * 15 + 10 * 15);
        assert_eq!(product(&first, sieve(&first), &stored(&[])), 0);
    }

    #[test]
    fn a_long_text_keeps_its_weightiest_words() {
        let mut wording = Wording::default();
        for (count, letter) in (1..).zip('a'..='z') {
            wording.add(Role::Itself, letter.encode_utf8(&mut [0; 4]), None, count as f32);
        }
        assert_eq!(["l", "m", "z"].map(|word| holds(&wording.stored(), word)), [false, true, true]);
    }
}
