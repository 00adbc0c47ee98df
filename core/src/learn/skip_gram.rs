//! One step of skip-gram with negative sampling, for a new word.

use heapless::Vec;

use crate::kernel::{Portable, add_scaled, dot, logistic_gradient};
use crate::{Error, OutputRow, Overlay, Random, Space, Table, TableKind, limits};

/// Draws allowed for each negative before it is given up, as in a space of one word.
const DRAW_ATTEMPTS: usize = 64;

/// Moves a new word's vector and the output rows that it meets. Nothing else changes.
pub struct SkipGram<'a> {
    space: &'a Space<'a>,
    table: Table<'a>,
    overlay: &'a mut dyn Overlay,
    row: &'a mut [f32],
    change: &'a mut [f32],
}

impl<'a> SkipGram<'a> {
    /// The floats of scratch that [`SkipGram::new`] needs.
    pub fn scratch_len(space: &Space<'_>) -> usize {
        2 * space.dimensions()
    }

    /// Steps against the space's output rows, as `overlay` amends them.
    pub fn new(
        space: &'a Space<'a>,
        overlay: &'a mut dyn Overlay,
        scratch: &'a mut [f32],
    ) -> Result<Self, Error> {
        let scratch = scratch.get_mut(..Self::scratch_len(space)).ok_or(Error::Scratch)?;
        let (row, change) = scratch.split_at_mut(space.dimensions());
        Ok(Self { space, table: space.require(TableKind::SkipGramOutput)?, overlay, row, change })
    }

    /// Steps towards `positive` and away from `count` drawn negatives.
    pub(super) fn step_drawing(
        &mut self,
        vector: &mut [f32],
        positive: OutputRow,
        count: u32,
        rate: f32,
        random: &mut Random,
    ) {
        let mut negatives = Vec::<OutputRow, { limits::NEGATIVES }>::new();
        for _ in 0..count {
            let draws = (0..DRAW_ATTEMPTS).map_while(|_| self.space.draw_negative(random));
            if let Some(negative) = draws.map(OutputRow::Space).find(|&row| row != positive) {
                // The options were checked against the same limit.
                let _ = negatives.push(negative);
            }
        }
        self.step(vector, positive, &negatives, rate);
    }

    /// Steps towards `positive` and away from `negatives`, all from the values before the step.
    ///
    /// A negative that is named twice counts twice for `vector`, but its row moves once.
    pub fn step(
        &mut self,
        vector: &mut [f32],
        positive: OutputRow,
        negatives: &[OutputRow],
        rate: f32,
    ) {
        self.change.fill(0.0);
        self.pull(vector, positive, 1.0, rate, 1);
        for (index, negative) in negatives.iter().enumerate() {
            if !negatives[..index].contains(negative) {
                let repeats = negatives.iter().filter(|other| *other == negative).count();
                self.pull(vector, *negative, 0.0, rate, repeats);
            }
        }
        add_scaled(vector, 1.0, self.change);
    }

    fn pull(&mut self, vector: &[f32], target: OutputRow, label: f32, rate: f32, repeats: usize) {
        self.row.fill(0.0);
        match (self.overlay.get(target), target) {
            (Some(changed), _) => add_scaled(self.row, 1.0, changed),
            (None, OutputRow::Space(row)) => self.table.add(row, 1.0, self.row),
            (None, OutputRow::Learned(_)) => {}
        }
        let gradient = logistic_gradient(Portable, dot(vector, self.row), label, rate);
        add_scaled(self.change, gradient * repeats as f32, self.row);
        add_scaled(self.row, gradient, vector);
        self.overlay.put(target, self.row);
    }
}
