//! Counts that all threads add to, in bounded memory.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::fast::FixedState;
use rayon::prelude::*;

use crate::limits;

/// The parts of a table that threads lock apart. Each is small enough to be sorted in the cache.
const SHARDS: usize = 256;

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How often something was found, and how.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub count: u32,
    /// A word as a form of a known one, or a run with a capital on each word.
    pub marked: u32,
    /// After an article or the like.
    pub introduced: u32,
    /// Before an article.
    pub takes_object: u32,
    /// For a phrase, each sentence sets one bit, by its words. A footer thus sets only one.
    pub sentences: u32,
}

impl Tally {
    fn add(&mut self, more: &Self) {
        self.count = self.count.saturating_add(more.count);
        self.marked = self.marked.saturating_add(more.marked);
        self.introduced = self.introduced.saturating_add(more.introduced);
        self.takes_object = self.takes_object.saturating_add(more.takes_object);
        self.sentences |= more.sentences;
    }

    /// Whether it was found so often, and in more than one or two lines that the text repeats.
    pub fn is_repeated(&self, least: u32) -> bool {
        self.count >= least && self.sentences.count_ones() >= least / 2
    }
}

/// Each key's tally and first value. Past [`limits::COUNTED_WORDS`] it forgets the rarest.
///
/// Most keys occur once, and a hash table would wait for memory at each. So they are listed as they
/// come, and a list is sorted and summed when it is full.
pub(super) struct Table<K, V>(Vec<Mutex<Shard<K, V>>>);

type Shard<K, V> = Vec<(K, Tally, V)>;

impl<K: Copy + Hash + Ord + Send, V: Clone + Send> Table<K, V> {
    pub fn new() -> Self {
        Self((0..SHARDS).map(|_| Mutex::default()).collect())
    }

    fn shard(&self, key: K) -> MutexGuard<'_, Shard<K, V>> {
        lock(&self.0[FixedState::default().hash_one(key) as usize % SHARDS])
    }

    pub fn add(&self, key: K, tally: Tally, value: V) {
        let shard = &mut *self.shard(key);
        if shard.len() == shard.capacity() {
            sum_up(shard);
            shard.reserve_exact(shard.len() / 2 + 16);
        }
        shard.push((key, tally, value));
    }

    /// Ends the counting, and gives what is wanted of it.
    pub fn finish(&self, is_wanted: impl Fn(&K, &Tally) -> bool + Sync) -> Vec<(K, Tally, V)> {
        let wanted = |shard| {
            let shard = &mut *lock(shard);
            sum_up(shard);
            Vec::from_iter(shard.iter().filter(|(key, tally, _)| is_wanted(key, tally)).cloned())
        };
        self.0.par_iter().flat_map_iter(wanted).collect()
    }

    /// A key's tally, once the counting has ended.
    pub fn get(&self, key: K) -> Option<Tally> {
        let shard = self.shard(key);
        Some(shard[shard.binary_search_by_key(&key, |entry| entry.0).ok()?].1)
    }
}

fn sum_up<K: Copy + Ord, V>(shard: &mut Shard<K, V>) {
    shard.sort_by_key(|entry| entry.0);
    shard.dedup_by(|later, first| (later.0 == first.0).then(|| first.1.add(&later.1)).is_some());
    if shard.len() > limits::COUNTED_WORDS / SHARDS {
        let mut counts = Vec::from_iter(shard.iter().map(|entry| entry.1.count));
        let median = *counts.select_nth_unstable(shard.len() / 2).1;
        shard.retain(|entry| entry.1.count > median);
    }
}
