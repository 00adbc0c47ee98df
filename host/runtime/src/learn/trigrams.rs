//! Finds a word's lookalikes without comparing it with every word.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;
use wug_core::network::{Spelled, for_each_trigram};

use crate::Space;

/// Words whose lookalikes are found by a scan before an index is worth building.
const SCANS: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Lookalikes {
    scans: AtomicUsize,
    index: OnceLock<TrigramIndex>,
}

impl Lookalikes {
    /// Rows, among which are all that are spelled like `word`.
    pub fn of(&self, space: &Space, word: Option<&str>) -> Box<dyn Iterator<Item = u32>> {
        let Some(word) = word.filter(|_| self.scans.fetch_add(1, Relaxed) >= SCANS) else {
            return Box::new(0..space.view().words() as u32);
        };
        let index = self.index.get_or_init(|| TrigramIndex::new(space));
        Box::new(index.shortlist(&Spelled::new(word)).into_iter())
    }
}

/// The words of a space, by their trigrams.
#[derive(Debug)]
pub struct TrigramIndex {
    /// The rows that hold each trigram, once for each time that they do.
    rows: HashMap<u32, Vec<u32>>,
    lengths: Vec<u16>,
}

impl TrigramIndex {
    /// Indexes every word of `space`.
    pub fn new(space: &Space) -> Self {
        let view = space.view();
        let mut index = Self { rows: HashMap::default(), lengths: Vec::new() };
        for row in 0..view.words() as u32 {
            let word = view.word(row).as_bytes();
            for_each_trigram(word, |trigram| index.rows.entry(trigram).or_default().push(row));
            index.lengths.push(word.len() as u16);
        }
        index
    }

    /// The rows that share enough trigrams with `word`, in order.
    pub fn shortlist(&self, word: &Spelled<'_>) -> Vec<u32> {
        let mut trigrams = Vec::new();
        for_each_trigram(word.bytes(), |trigram| trigrams.push(trigram));
        trigrams.sort_unstable();
        trigrams.dedup();
        let mut shared = vec![0u8; self.lengths.len()];
        let mut found = Vec::new();
        for &row in trigrams.iter().filter_map(|trigram| self.rows.get(trigram)).flatten() {
            let count = &mut shared[row as usize];
            *count = count.saturating_add(1);
            if *count == 2 {
                found.push(row);
            }
        }
        found.retain(|&row| {
            word.is_near(shared[row as usize].into(), self.lengths[row as usize].into())
        });
        found.sort_unstable();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_a_scan_finds() {
        let space = Space::built_in().unwrap();
        let index = TrigramIndex::new(&space);
        let view = space.view();
        for word in ["unputdownable", "Bananana", "cafés", "wugs", "running"] {
            let spelled = Spelled::new(word);
            let alike = |&row: &u32| spelled.compare(view, row).is_some();
            let scanned: Vec<u32> = (0..view.words() as u32).filter(alike).collect();
            assert!(!scanned.is_empty());
            assert!(index.shortlist(&spelled).into_iter().filter(alike).eq(scanned), "{word}");
        }
    }
}
