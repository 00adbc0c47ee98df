//! Finds a word's lookalikes without comparing it with every word.

use foldhash::HashMap;
use wug_core::network::{Spelled, for_each_trigram};

use crate::Space;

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
            assert_eq!(
                index.shortlist(&spelled).into_iter().filter(alike).collect::<Vec<_>>(),
                scanned
            );
        }
    }
}
