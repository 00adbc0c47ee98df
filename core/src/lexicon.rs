//! What a learner needs from the words learned before. A space itself never changes.

use crate::{Error, limits};

/// Words learned earlier, which serve as context.
pub trait Lexicon {
    /// The index of the word with exactly this spelling.
    fn find(&self, word: &str) -> Option<u32>;

    /// Copies the vector at an index that [`Lexicon::find`] gave.
    fn read(&self, index: u32, vector: &mut [f32]);

    /// What a person said that the word at this index means.
    fn meaning(&self, _index: u32) -> Option<Meaning> {
        None
    }

    /// The chance that the word at this index was guessed rightly, if its method says.
    fn confidence(&self, _index: u32) -> Option<f32> {
        None
    }
}

/// A few known words, with a space between each, that say what another word means.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meaning(heapless::String<{ limits::MEANING_BYTES }>);

impl Meaning {
    /// A meaning that was stored, unless it is empty or too long. [`Meaning::read`] makes a new one.
    pub fn from_stored(text: &str) -> Option<Self> {
        let mut meaning = Self::default();
        (!text.is_empty() && meaning.push(text).is_ok()).then_some(meaning)
    }

    /// Its words.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    #[inline(never)]
    pub(crate) fn push(&mut self, word: &str) -> Result<(), Error> {
        let gap = if self.0.is_empty() { "" } else { " " };
        [gap, word].iter().try_for_each(|part| self.0.push_str(part)).or(Err(Error::MeaningTooLong))
    }
}

/// A lexicon with no words.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoLexicon;

impl Lexicon for NoLexicon {
    fn find(&self, _: &str) -> Option<u32> {
        None
    }

    fn read(&self, _: u32, vector: &mut [f32]) {
        vector.fill(0.0);
    }
}

/// Names a skip-gram output row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum OutputRow {
    /// That of the space's word at this row.
    Space(u32),
    /// That of the lexicon's word at this index. It starts at zero.
    Learned(u32),
}

/// The output rows that Nonce2Vec has changed.
pub trait Overlay {
    /// The row as last stored.
    fn get(&self, row: OutputRow) -> Option<&[f32]>;

    /// Stores a row. An overlay that is full may drop it.
    fn put(&mut self, row: OutputRow, values: &[f32]);
}

/// An overlay in the caller's memory. When it is full, the row changed longest ago is forgotten.
pub struct BoundedOverlay<'a> {
    /// Each row held and its place in `values`, the last changed first.
    held: &'a mut [Option<(OutputRow, u16)>],
    values: &'a mut [f32],
    dimensions: usize,
}

impl<'a> BoundedOverlay<'a> {
    /// Holds as many rows as both buffers have room for.
    ///
    /// `held` starts as all `None`. Passing the same buffers again resumes the overlay.
    pub fn new(
        held: &'a mut [Option<(OutputRow, u16)>],
        values: &'a mut [f32],
        dimensions: usize,
    ) -> Self {
        let room = values.len().checked_div(dimensions).unwrap_or(0);
        let room = room.min(held.len()).min(usize::from(u16::MAX));
        Self { held: &mut held[..room], values, dimensions }
    }

    fn range(&self, place: u16) -> core::ops::Range<usize> {
        usize::from(place) * self.dimensions..(usize::from(place) + 1) * self.dimensions
    }
}

impl Overlay for BoundedOverlay<'_> {
    fn get(&self, row: OutputRow) -> Option<&[f32]> {
        let (_, place) = self.held.iter().flatten().find(|(held, _)| *held == row)?;
        self.values.get(self.range(*place))
    }

    fn put(&mut self, row: OutputRow, values: &[f32]) {
        let found = self.held.iter().position(|held| held.is_none_or(|(held, _)| held == row));
        let Some(age) = found.or(self.held.len().checked_sub(1)) else { return };
        let place = self.held[age].map_or(age as u16, |(_, place)| place);
        self.held.copy_within(..age, 1);
        self.held[0] = Some((row, place));
        let range = self.range(place);
        let stored = self.values.get_mut(range).unwrap_or_default();
        let length = stored.len().min(values.len());
        stored[..length].copy_from_slice(&values[..length]);
    }
}

#[cfg(test)]
mod tests {
    use super::OutputRow::{Learned, Space};
    use super::*;

    #[test]
    fn a_full_overlay_forgets_the_row_changed_longest_ago() {
        let mut held = [None; 2];
        let mut values = [0.0; 2];
        let mut overlay = BoundedOverlay::new(&mut held, &mut values, 1);
        for (row, value) in [(Space(1), 1.0), (Learned(1), 2.0), (Space(1), 3.0), (Space(7), 4.0)] {
            overlay.put(row, &[value]);
        }
        let found = [Space(1), Learned(1), Space(7)].map(|row| overlay.get(row).map(|row| row[0]));
        assert_eq!(found, [Some(3.0), None, Some(4.0)]);
    }

    #[test]
    fn an_overlay_with_no_room_holds_nothing() {
        let mut overlay = BoundedOverlay::new(&mut [], &mut [], 1);
        overlay.put(Space(0), &[1.0]);
        assert_eq!(overlay.get(Space(0)), None);
    }
}
