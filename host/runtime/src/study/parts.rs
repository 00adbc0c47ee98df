//! What the parts of a word say of it: "file" and "system" of "filesystem", or "-itis" of an illness.

use wug_core::kernel::{add_scaled, scale};
use wug_core::network::input::centred_direction;
use wug_core::space::bag_weight;
use wug_core::text::words;

use crate::Space;

/// The commonest rows are compared, which bounds the time to start.
const ROWS: usize = 100_000;

/// Fewer letters in common are chance.
const SHORTEST_SHARED: usize = 4;

/// The most known words that speak for one start or ending.
const KIN: usize = 6;

pub(super) struct Parts<'a> {
    space: &'a Space,
    by_start: Sorted,
    /// With each spelling backwards.
    by_ending: Sorted,
}

/// Spellings and their rows, in order.
struct Sorted(Vec<Spelled>);

type Spelled = (Box<[u8]>, u32);

impl<'a> Parts<'a> {
    pub fn new(space: &'a Space) -> Self {
        let view = space.view();
        let sorted = |turn: fn(&mut [u8])| {
            let rows = 0..view.words().min(ROWS) as u32;
            let mut spellings: Vec<Spelled> =
                rows.map(|row| (view.word(row).as_bytes().into(), row)).collect();
            spellings.iter_mut().for_each(|(spelling, _)| turn(spelling));
            spellings.sort_unstable();
            Sorted(spellings)
        };
        let (by_start, by_ending) = rayon::join(|| sorted(|_| {}), || sorted(<[u8]>::reverse));
        Self { space, by_start, by_ending }
    }

    /// The mean direction of the parts of `word`. It is shorter as they cover less of it.
    pub fn of<'v>(&self, word: &str, learned: impl Fn(&str) -> Option<&'v [f32]>) -> Vec<f32> {
        let mut sum = vec![0.0; self.space.view().dimensions()];
        let mut covered = 0;
        let mut letters = 1;
        for part in words(word).filter(|part| part.contains(char::is_alphabetic)) {
            letters += part.len();
            let is_whole = part.len() == word.len();
            if let Some(direction) = learned(part).filter(|_| !is_whole) {
                add_scaled(&mut sum, part.len() as f32, direction);
                covered += part.len();
            } else if let Some(row) = self.space.find(part) {
                // A word that the space knows is being learned because it means something else.
                if !is_whole {
                    self.add_row(row, part.len() as f32, &mut sum);
                    covered += part.len();
                }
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
        let backwards: Vec<u8> = part.bytes().rev().collect();
        let mut covered = 0;
        for (sorted, spelling) in [(&self.by_start, part.as_bytes()), (&self.by_ending, &backwards)]
        {
            let (shared, kin) = sorted.kin(spelling);
            if shared >= SHORTEST_SHARED {
                let share = shared as f32 / kin.len() as f32;
                kin.iter().for_each(|&(_, row)| self.add_row(row, share, sum));
                covered += shared;
            }
        }
        covered.min(part.len())
    }

    fn add_row(&self, row: u32, weight: f32, sum: &mut [f32]) {
        let view = self.space.view();
        let mut direction = vec![0.0; sum.len()];
        centred_direction(view, row, &mut direction);
        add_scaled(sum, weight * bag_weight(view.frequency(row)), &direction);
    }
}

impl Sorted {
    /// The most bytes that any spelling starts with in common with `spelling`, and some that do.
    /// If those bytes are a word, it stands alone.
    fn kin(&self, spelling: &[u8]) -> (usize, &[Spelled]) {
        let place = |start: &[u8]| self.0.partition_point(|(other, _)| **other < *start);
        let in_common =
            |(other, _): &Spelled| other.iter().zip(spelling).take_while(|(a, b)| a == b).count();
        let around = self.0[place(spelling).saturating_sub(1)..].iter().take(2);
        let shared = around.map(in_common).max().unwrap_or(0);
        if shared < SHORTEST_SHARED {
            return (0, &[]);
        }

        let rest = &self.0[place(&spelling[..shared])..];
        let most = if rest[0].0.len() == shared { 1 } else { KIN };
        (
            shared,
            &rest[..rest.iter().take(most).take_while(|other| in_common(other) >= shared).count()],
        )
    }
}
