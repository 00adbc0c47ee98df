//! Known words that are spelled like a new one.

use crate::Space;
use crate::kernel::dot;

/// The least share of trigrams that two words must have in common.
const LEAST_OVERLAP: f32 = 0.3;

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
    /// A bit for each trigram's hash, which turns most of the others away at once.
    filter: [u32; 16],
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

fn filter_bit(trigram: u32) -> (usize, u32) {
    let hash = trigram.wrapping_mul(0x9E37_79B1) >> 23;
    (hash as usize / 32, 1 << (hash % 32))
}

impl<'w> Spelled<'w> {
    /// Reads `word`.
    pub fn new(word: &'w str) -> Self {
        let mut spelled = Self { word: word.as_bytes(), filter: [0; 16] };
        for_each_trigram(spelled.word, |trigram| {
            let (word, bit) = filter_bit(trigram);
            spelled.filter[word] |= bit;
        });
        spelled
    }

    /// The word's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.word
    }

    /// The trigrams are found again each time, since a list would take a kilobyte of a chip's stack.
    #[inline(never)]
    fn has(&self, trigram: u32) -> bool {
        let mut found = false;
        for_each_trigram(self.word, |own| found |= own == trigram);
        found
    }

    /// Whether a word of `length` bytes, `shared` of whose trigrams are this one's, is near enough.
    #[inline]
    pub fn is_near(&self, shared: usize, length: usize) -> bool {
        shared >= 2 && 2.0 * shared as f32 >= LEAST_OVERLAP * (self.word.len() + length) as f32
    }

    /// The word at `row`, if it looks like this one. The word itself, in any case, does not count.
    #[inline]
    pub fn compare(&self, space: &Space<'_>, row: u32) -> Option<Lookalike> {
        let word = self.word;
        let other = space.word_bytes(row as usize);
        let mut shared = 0;
        for_each_trigram(other, |trigram| {
            let (at, bit) = filter_bit(trigram);
            shared += usize::from(self.filter[at] & bit != 0 && self.has(trigram));
        });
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
