//! Tells a word's sentences apart, and chooses which to keep.

use super::extend;
use crate::text::outline;

/// Names one of a word's sentences, in any space and on any target.
///
/// A word keeps the sentences with the smallest hashes. That choice ignores their order, so two
/// lexicons merge into what one reader of all the sentences would have kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SentenceHash(u64);

/// Where a sentence stands among those that a word keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It is kept already, at this index.
    Repeat(usize),
    /// It belongs at this index. Whatever that pushes past the bound is dropped.
    New(usize),
    /// As many as can be kept all have smaller hashes. It may or may not have been seen before.
    Beyond,
}

impl SentenceHash {
    /// The hash of `text` as a sentence about `word`.
    ///
    /// Case and spacing do not matter, nor whether the slot is written as the word or as `___`.
    pub fn of(word: &str, text: &str) -> Self {
        let mut hash = 0;
        outline(word, text, |code| hash = extend(hash, code.into()));
        Self(hash)
    }

    /// The sentence's place among the `bound` smallest. `kept` is in ascending order of `hash_of`.
    pub fn place_among<T>(self, kept: &[T], bound: usize, hash_of: impl Fn(&T) -> Self) -> Place {
        let index =
            kept.partition_point(|other| hash_of(other) < self && !self.is_same(hash_of(other)));
        if kept.get(index).is_some_and(|other| self.is_same(hash_of(other))) {
            Place::Repeat(index)
        } else if index < bound {
            Place::New(index)
        } else {
            Place::Beyond
        }
    }

    /// The first three bytes, which are all that a chip keeps of a sentence without text.
    pub const fn short(self) -> [u8; 3] {
        let [first, second, third, ..] = self.0.to_be_bytes();
        [first, second, third]
    }

    /// The hash that stands for any which starts so.
    pub const fn from_short([first, second, third]: [u8; 3]) -> Self {
        Self(u64::from_be_bytes([first, second, third, 0, 0, 0, 0, 0]))
    }

    /// Whether the two name one sentence, though one of them may be short.
    #[inline]
    pub fn is_same(self, other: Self) -> bool {
        self == other || self.min(other) == Self::from_short(self.max(other).short())
    }

    /// The hash, for storing.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// A hash that was stored.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::Random;

    #[test]
    fn case_spacing_and_the_slots_spelling_do_not_matter() {
        let hash = SentenceHash::of("hot zorp", "It's a hot zorp, οδος.");
        for text in ["  it’s A\tHot-Zorp ,ΟΔΟΣ . ", "It's a ___, οδος.", "It's a _____, οδος."]
        {
            assert_eq!(SentenceHash::of("hot zorp", text), hash, "{text}");
        }
    }

    #[test]
    fn words_their_order_and_punctuation_matter() {
        let texts = [
            "a part zorp",
            "apart zorp",
            "part a zorp",
            "a part zorp?",
            "a part zorps",
            "a part ___ s",
            "a partzorp",
            "a zorp part",
            "",
        ];
        let mut hashes = texts.map(|text| SentenceHash::of("zorp", text));
        hashes.sort();
        assert!(hashes.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn stored_hashes_stay_the_same() {
        let hash = SentenceHash::of("zorp", "My zorp barked at the café.");
        assert_eq!(hash.to_bits(), 1839208416430888129);
    }

    #[test]
    fn the_choice_ignores_order_and_repeats() {
        let mut random = Random::new(1);
        let mut heard: Vec<_> = (0..40).map(|bits| SentenceHash((bits / 2) << 40)).collect();
        for bound in 0..8 {
            random.shuffle(&mut heard);
            let mut kept = Vec::new();
            for &hash in &heard {
                if let Place::New(index) = hash.place_among(&kept, bound, |&hash| hash) {
                    kept.insert(index, hash);
                    kept.truncate(bound);
                }
            }
            assert!(kept.into_iter().eq((0..bound as u64).map(|bits| SentenceHash(bits << 40))));
        }
    }
}
