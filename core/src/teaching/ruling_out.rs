//! What goes with a meaning that is ruled out.

use core::cell::RefCell;

use super::Teaching;
use super::meaning::key_row;
use crate::kernel::{add_scaled, dot, normalise, scale};
use crate::network::input::centred_direction;
use crate::text::inflection::share_base;
use crate::{Error, Space, limits};

/// A cosine cannot tell "puppy" from "cat", as seen from "dog". But another name for a thing, or a
/// kind of it, is far rarer than the usual name, while its rivals are about as common. So a word
/// goes with one that is ruled out if it is this close, and this many times further down the rows.
const CLOSE: f32 = 0.62;
const RARER: u32 = 12;

/// How far a vector that is the wrong meaning's own is moved, as a share of its length.
const TURN: f32 = 0.8;

/// The rows that may not be a word's guesses.
pub struct RuledOut<'a> {
    space: &'a Space<'a>,
    rows: heapless::Vec<u32, { limits::RULED_OUT }>,
    directions: RefCell<&'a mut [f32]>,
}

impl<'a> RuledOut<'a> {
    /// The floats that [`RuledOut::new`] takes.
    pub fn scratch_len(space: &Space<'_>) -> usize {
        2 * space.dimensions()
    }

    /// Takes its memory from the front of `scratch`, if anything is ruled out.
    pub fn new(
        space: &'a Space<'a>,
        teaching: Teaching<'_>,
        scratch: &mut &'a mut [f32],
    ) -> Result<Self, Error> {
        let mut rows = heapless::Vec::new();
        for row in teaching.ruled_out().filter_map(|wrong| key_row(space, wrong)) {
            // A teaching gives no more than there is room for.
            let _ = rows.push(row);
        }
        let length = if rows.is_empty() { 0 } else { Self::scratch_len(space) };
        let directions = scratch.split_off_mut(..length).ok_or(Error::Scratch)?;
        Ok(Self { space, rows, directions: RefCell::new(directions) })
    }

    /// Whether `row` is one of them.
    pub fn contains(&self, row: u32) -> bool {
        self.rows.iter().any(|&wrong| {
            share_base(self.space.word(wrong), self.space.word(row))
                || row / RARER > wrong && self.is_close(wrong, row)
        })
    }

    fn is_close(&self, wrong: u32, row: u32) -> bool {
        let Ok(mut directions) = self.directions.try_borrow_mut() else { return false };
        let half = directions.len() / 2;
        let (first, second) = directions.split_at_mut(half);
        centred_direction(self.space, wrong, first);
        centred_direction(self.space, row, second);
        dot(first, second) >= CLOSE
    }
}

/// Moves `vector` away from `wrong` and towards the row `instead`, the further the closer it was.
/// It keeps its length.
pub(super) fn turn_away(
    space: &Space<'_>,
    wrong: &mut [f32],
    instead: Option<u32>,
    vector: &mut [f32],
) {
    let length = normalise(vector);
    normalise(wrong);
    let closeness = dot(vector, wrong).max(0.0);
    let step = TURN * closeness * closeness;
    add_scaled(vector, -step, wrong);
    if let Some(row) = instead {
        let inverse_norm = space.inverse_norms().get(row as usize).unwrap_or(&0.0);
        space.meaning().add(row, step * inverse_norm, vector);
    }
    normalise(vector);
    scale(vector, length);
}
