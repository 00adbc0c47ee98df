//! Known words that are spelled like a new one.

use crate::Space;
use crate::kernel::{Places, dot};

/// The least share of trigrams that two words must have in common, in tenths.
const LEAST_OVERLAP: usize = 3;

/// How many numbers describe a lookalike.
pub const LOOKALIKE_FEATURES: usize = 16;

/// Calls `visit` with each run of three bytes of `word`, as if it had a space at each end.
#[inline]
pub fn for_each_trigram(word: &[u8], mut visit: impl FnMut(u32)) {
    let Some(first) = word.first() else { return };
    let mut recent = u32::from(b' ') << 8 | u32::from(first.to_ascii_lowercase());
    for index in 1..word.len() + 1 {
        let byte = word.get(index).map_or(b' ', u8::to_ascii_lowercase);
        recent = (recent << 8 | u32::from(byte)) & 0xFF_FFFF;
        visit(recent);
    }
}

/// A new word's spelling, ready to be compared with many others.
pub struct Spelled<'w> {
    word: &'w [u8],
    places: Places,
}

/// A known word that shares enough trigrams with a new one.
#[derive(Clone, Copy)]
pub struct Lookalike {
    /// Its row.
    pub row: u32,
    overlap: f32,
    prefix: usize,
    suffix: usize,
    lengths: [usize; 2],
}

impl<'w> Spelled<'w> {
    /// Reads `word`.
    #[inline(always)]
    pub fn new(word: &'w str) -> Self {
        let mut spelled = Self { word: word.as_bytes(), places: Places::NONE };
        let mut index = 0;
        for_each_trigram(spelled.word, |trigram| {
            spelled.places.add(index, trigram);
            index += 1;
        });
        spelled
    }

    /// The word's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.word
    }

    /// How many of the trigrams of `other` are this word's. Its own are found again each time, since
    /// a list would take a kilobyte of a chip's stack.
    #[inline(never)]
    fn shared_with(&self, other: &[u8]) -> usize {
        let mut shared = 0;
        for_each_trigram(other, |trigram| {
            let mut found = false;
            for_each_trigram(self.word, |own| found |= own == trigram);
            shared += usize::from(found);
        });
        shared
    }

    /// Whether a word of `length` bytes, `shared` of whose trigrams are this one's, is near enough.
    #[inline]
    pub fn is_near(&self, shared: usize, length: usize) -> bool {
        shared >= 2 && 20 * shared >= LEAST_OVERLAP * (self.word.len() + length)
    }

    /// The first row from `row` that may hold a lookalike. Few that do not are given.
    #[inline(never)]
    pub fn next_candidate(&self, space: &Space<'_>, row: u32) -> Option<u32> {
        // A word has a byte for each trigram that it shares.
        let mut least = 0;
        while !self.is_near(least, least) {
            least += 1;
        }
        let is_near = |other: &[u8]| self.is_near(self.places.count(other), other.len());
        let row = self.places.next_sharing(&space.text(), row as usize, least, is_near);
        (row < space.words()).then_some(row as u32)
    }

    /// The word at `row`, if it looks like this one. The word itself, in any case, does not count.
    #[inline]
    pub fn compare(&self, space: &Space<'_>, row: u32) -> Option<Lookalike> {
        let word = self.word;
        let other = space.word_bytes(row as usize);
        let mut shared = self.places.count(other);
        if word.len() > Places::OWN && self.is_near(shared, other.len()) {
            shared = self.shared_with(other);
        }
        if !self.is_near(shared, other.len()) || word.eq_ignore_ascii_case(other) {
            return None;
        }
        let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
        Some(Lookalike {
            row,
            overlap: (2.0 * shared as f32 / (word.len() + other.len()) as f32).min(1.0),
            prefix: word.iter().zip(other).take_while(same).count(),
            suffix: word.iter().rev().zip(other.iter().rev()).take_while(same).count(),
            lengths: [word.len(), other.len()],
        })
    }
}

impl Lookalike {
    /// Describes the likeness, and how the word's centred `direction` agrees with the context's.
    /// `length` is that of `evidence`.
    pub fn features(
        &self,
        space: &Space<'_>,
        direction: &[f32],
        evidence: &[f32],
        length: f32,
    ) -> [f32; LOOKALIKE_FEATURES] {
        let Self { overlap, prefix, suffix, lengths: [own, other], .. } = *self;
        let shorter = own.min(other);
        let longer = own.max(other) as f32;
        let agreement = if length > 0.0 { 4.0 * dot(direction, evidence) / length } else { 0.0 };
        let capped = |bytes: usize, most: usize| bytes.min(most) as f32 / most as f32;
        [
            1.0,
            overlap,
            prefix as f32 / longer,
            suffix as f32 / longer,
            capped(prefix, 8),
            capped(suffix, 8),
            capped(suffix, 3),
            // One word is the other with an ending, or nearly; or ends a compound.
            f32::from(prefix == shorter),
            f32::from(prefix + 2 >= shorter && prefix >= 4),
            f32::from(suffix == other),
            capped(own.abs_diff(other), 4),
            capped(own, 12),
            libm::logf(space.frequency(self.row).max(1e-9) * 1e6) / 4.0,
            agreement,
            agreement * agreement.abs(),
            agreement * overlap,
        ]
    }
}

#[cfg(test)]
mod tests {
    use std::iter::successors;
    use std::string::String;
    use std::vec::Vec;

    use super::*;

    #[test]
    fn the_candidates_hold_every_lookalike_and_few_others() {
        for name in ["english-160k", "english-768k"] {
            let path = std::format!("{}/../firmware/spaces/{name}.wug", env!("CARGO_MANIFEST_DIR"));
            let file = std::fs::read(path).unwrap();
            let aligned: Vec<u32> = file.chunks(4).map(bytemuck::pod_read_unaligned).collect();
            let space = &Space::open(bytemuck::cast_slice(&aligned)).unwrap();
            let rows = 0..space.words() as u32;

            let odd = ["", "a", "ti", "Bananana", "cafés", "ice cream", "RIVERBOATFUL", "sop"];
            let mut words: Vec<String> = odd.map(String::from).into();
            words.push("antidisestablishmentarianism and internationalisation".into());
            // The space's first and last words are found in another way than the rest.
            for row in rows.clone().step_by(197).chain(rows.end - 3..rows.end) {
                words.push(std::format!("{}s", space.word(row)));
                words.push(space.word(row).replacen(['a', 'e', 'o'], "u", 1));
            }

            let mut listed = 0;
            let mut found = 0;
            for word in &words {
                let spelled = Spelled::new(word);
                let scanned = rows.clone().filter(|&row| {
                    let other = space.word(row);
                    spelled.is_near(spelled.shared_with(other.as_bytes()), other.len())
                        && !word.eq_ignore_ascii_case(other)
                });
                let next = |row| spelled.next_candidate(space, row);
                let mut list: Vec<u32> = successors(next(0), |row| next(row + 1)).collect();
                listed += list.len();
                list.retain(|&row| spelled.compare(space, row).is_some());
                assert_eq!(list, scanned.collect::<Vec<_>>(), "{word}");
                found += list.len();
            }
            assert!(found > words.len() && listed < found + 6 * words.len());
        }
    }
}
