//! What the parts of a word say of it: "file" and "system" of "filesystem", or "-itis" of an illness.

use wug_core::kernel::{add_scaled, scale};
use wug_core::space::bag_weight;
use wug_core::text::words;

use crate::Space;

/// The commonest rows are compared, which bounds the time to start.
const ROWS: usize = 100_000;

/// Fewer letters in common are chance.
const SHORTEST_SHARED: usize = 4;

/// The most known words that speak for one start or ending.
const KIN: usize = 6;

/// The first 16 bytes of a spelling, or its last backwards, as a number that sorts as they do.
fn outset(bytes: impl Iterator<Item = u8>) -> u128 {
    (0..16).rev().zip(bytes).map(|(place, byte)| u128::from(byte) << (8 * place)).sum()
}

pub(super) struct Parts<'a> {
    space: &'a Space,
    /// The [`outset`] of each row from its start, and from its end, in order.
    sorted: [Vec<(u128, u32)>; 2],
}

impl<'a> Parts<'a> {
    pub fn new(space: &'a Space) -> Self {
        let view = space.view();
        let sorted = [0, 1].map(|end| {
            let rows = 0..view.words().min(ROWS) as u32;
            let mut sorted = Vec::from_iter(rows.map(|row| (outsets(view.word(row))[end], row)));
            sorted.sort_unstable();
            sorted
        });
        Self { space, sorted }
    }

    /// The mean direction of the parts of `word`. It is shorter as they cover less of it.
    pub fn of<'v>(&self, word: &str, learned: impl Fn(&str) -> Option<&'v [f32]>) -> Vec<f32> {
        let mut sum = vec![0.0; self.space.view().dimensions()];
        let mut covered = 0;
        let mut letters = 1;
        for part in words(word).filter(|part| part.contains(char::is_alphabetic)) {
            letters += part.len();
            let row = self.space.find(part);
            if part.len() == word.len() {
                // A word that the space knows is being learned because it means something else.
                covered += if row.is_none() { self.add_ends(part, &mut sum) } else { 0 };
            } else if let Some(direction) = learned(part) {
                add_scaled(&mut sum, part.len() as f32, direction);
                covered += part.len();
            } else if let Some(row) = row {
                self.add_row(row, part.len() as f32, &mut sum);
                covered += part.len();
            } else {
                covered += self.add_ends(part, &mut sum);
            }
        }
        // Squared, since a little in common is likely to be chance.
        scale(&mut sum, covered as f32 / (letters * letters) as f32);
        sum
    }

    /// Adds the known words that start or end as `part` does, and returns the letters that they cover.
    fn add_ends(&self, part: &str, sum: &mut [f32]) -> usize {
        let mut covered = 0;
        for (sorted, own) in self.sorted.iter().zip(outsets(part)) {
            let in_common = |&(other, _): &(u128, u32)| (own ^ other).leading_zeros() as usize / 8;
            let place = sorted.partition_point(|&(other, _)| other < own);
            let around = sorted[place.saturating_sub(1)..].iter().take(2);
            let shared = around.map(in_common).max().unwrap_or(0).min(part.len());
            if shared < SHORTEST_SHARED {
                continue;
            }
            let rest = &sorted[sorted[..place].partition_point(|one| in_common(one) < shared)..];
            // If the shared letters are a word, it stands alone.
            let most = if self.space.view().word(rest[0].1).len() == shared { 1 } else { KIN };
            let kin = rest.iter().take(most).take_while(|one| in_common(one) >= shared);
            let share = shared as f32 / kin.clone().count() as f32;
            kin.for_each(|&(_, row)| self.add_row(row, share, sum));
            covered += shared;
        }
        covered.min(part.len())
    }

    fn add_row(&self, row: u32, weight: f32, sum: &mut [f32]) {
        let view = self.space.view();
        let weight = weight * bag_weight(view.frequency(row)) * view.inverse_norms()[row as usize];
        view.meaning().add(row, weight, sum);
        add_scaled(sum, -weight, view.mean());
    }
}

fn outsets(word: &str) -> [u128; 2] {
    [outset(word.bytes()), outset(word.bytes().rev())]
}
