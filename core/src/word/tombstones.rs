//! What was taken back from a word, so that a merge with an older copy cannot bring it back.
//!
//! Each fact has a count of its changes, which is odd while it holds, and a merge takes the larger
//! count. That is a causal-length set (Yu and Rostad 2020): an observed-remove set without tags.

use core::ops::DerefMut;

use bytemuck::{Pod, Zeroable};

use super::{SentenceHash, extend};

#[inline(never)]
fn of_text(seed: u64, text: &str) -> u64 {
    text.bytes().fold(extend(seed, 0), |hash, byte| extend(hash, byte.into()))
}

/// A sentence that a word has heard, or something that it was taught, as a 24-bit hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    key: u32,
    is_sentence: bool,
}

impl Fact {
    /// The sentences that have no hash, as in the oldest files.
    pub const UNNAMED: Self = Self { key: 0, is_sentence: false };

    /// Its count says which part of all the hashes was forgotten unseen, from the top.
    const UNCOUNTED: Self = Self { key: 1, is_sentence: false };

    /// That the word has heard this sentence.
    pub fn sentence(hash: SentenceHash) -> Self {
        Self::new(hash.to_bits(), true)
    }

    /// That the word means this or, unless it `is_right`, that it does not.
    pub fn meaning(meaning: &str, is_right: bool) -> Self {
        Self::new(of_text(is_right.into(), meaning), false)
    }

    fn new(hash: u64, is_sentence: bool) -> Self {
        Self { key: ((hash >> 40) as u32).max(Self::UNCOUNTED.key + 1), is_sentence }
    }
}

/// A fact and its count, in five bytes that are stored as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tombstone {
    key: [u8; 3],
    count: [u8; 2],
}

impl Tombstone {
    fn fact(self) -> Fact {
        let [high, middle, low] = self.key;
        Fact { key: u32::from_be_bytes([0, high, middle, low]), is_sentence: false }
    }

    fn count(self) -> u16 {
        u16::from_le_bytes(self.count)
    }
}

/// Where [`Tombstones`] are held.
pub trait TombstoneList: DerefMut<Target = [Tombstone]> {
    /// Inserts one, unless the list is full.
    fn insert_at(&mut self, index: usize, tombstone: Tombstone);
}

impl<const N: usize> TombstoneList for heapless::Vec<Tombstone, N> {
    fn insert_at(&mut self, index: usize, tombstone: Tombstone) {
        let _ = self.insert(index.min(self.len()), tombstone);
    }
}

#[cfg(feature = "std")]
impl TombstoneList for std::vec::Vec<Tombstone> {
    fn insert_at(&mut self, index: usize, tombstone: Tombstone) {
        self.insert(index, tombstone);
    }
}

/// The counts of one word's facts, in order. A fact that was never taken back needs none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tombstones<L>(pub L);

impl<L: TombstoneList> Tombstones<L> {
    /// How often `fact` has been added or taken back, if it was added at all.
    pub fn count(&self, fact: Fact) -> u16 {
        let from_the_top = !(fact.key >> 8) as u16;
        let was_uncounted = fact.is_sentence && from_the_top < self.stored(Fact::UNCOUNTED);
        self.stored(fact).max(1 + u16::from(was_uncounted))
    }

    /// Whether the last that was done to `fact` was to take it back.
    pub fn is_taken_back(&self, fact: Fact) -> bool {
        self.count(fact).is_multiple_of(2)
    }

    /// Makes `fact` hold, with a count of at least `rank`.
    pub fn affirm(&mut self, fact: Fact, rank: u16) {
        self.raise(fact, self.count(fact).max(rank) | 1);
    }

    /// Makes `fact` no longer hold.
    pub fn take_back(&mut self, fact: Fact) {
        self.raise(fact, self.count(fact).saturating_add(1) & !1);
    }

    /// Takes back every fact that has a count, and each sentence from `uncounted` up.
    pub fn take_back_the_rest(&mut self, uncounted: Option<SentenceHash>) {
        for one in self.0.iter_mut().filter(|one| one.fact() != Fact::UNCOUNTED) {
            one.count = (one.count().saturating_add(1) & !1).to_le_bytes();
        }
        self.take_back(Fact::UNNAMED);
        if let Some(hash) = uncounted {
            let from_the_top = !(hash.to_bits() >> 48) as u16;
            self.raise(Fact::UNCOUNTED, from_the_top.saturating_add(1));
        }
    }

    /// Takes in what another copy of the word knows.
    pub fn join(&mut self, others: &[Tombstone]) {
        others.iter().for_each(|other| self.raise(other.fact(), other.count()));
    }

    fn find(&self, fact: Fact) -> Result<usize, usize> {
        self.0.binary_search_by_key(&fact.key, |one| one.fact().key)
    }

    #[inline(never)]
    fn stored(&self, fact: Fact) -> u16 {
        self.find(fact).ok().and_then(|index| self.0.get(index)).map_or(0, |one| one.count())
    }

    #[inline(never)]
    fn raise(&mut self, fact: Fact, count: u16) {
        if count <= self.stored(fact).max(1) {
            return;
        }
        let [_, key @ ..] = fact.key.to_be_bytes();
        let tombstone = Tombstone { key, count: count.to_le_bytes() };
        match self.find(fact) {
            Ok(index) => self.0.get_mut(index).into_iter().for_each(|one| *one = tombstone),
            Err(index) => self.0.insert_at(index, tombstone),
        }
    }
}

/// The name under which a word's tombstones are stored. It is no word, and does not give one away.
pub fn tombstone_name(word: &str) -> heapless::String<16> {
    let hash = of_text(0, word);
    let mut name = heapless::String::new();
    for place in 0..16 {
        let letter = if place == 0 { 0 } else { b'a' + (hash >> (4 * place)) as u8 % 16 };
        // There is room for each.
        let _ = name.push(letter.into());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_past_those_that_were_counted_is_forgotten_until_it_is_heard() {
        let [low, ceiling, high] = [1, 2, 3].map(|quarter| SentenceHash::from_bits(quarter << 62));
        let mut tombstones = Tombstones(heapless::Vec::<_, 4>::new());
        for _ in 0..2 {
            tombstones.take_back_the_rest(Some(ceiling));
            let gone =
                [low, ceiling, high].map(|hash| tombstones.is_taken_back(Fact::sentence(hash)));
            assert_eq!(gone, [false, true, true]);
            assert!(!tombstones.is_taken_back(Fact::meaning("cat", true)));

            tombstones.affirm(Fact::sentence(high), 1);
            assert!(!tombstones.is_taken_back(Fact::sentence(high)));
        }
    }
}
