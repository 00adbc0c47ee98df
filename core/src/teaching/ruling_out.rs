//! What goes with a meaning that is ruled out.

use super::Teaching;
use super::meaning::key_row;
use crate::kernel::{add_scaled, dot, normalise, scale};
use crate::text::inflection::share_base;
use crate::{Space, limits};

/// How far a vector that is the wrong meaning's own is moved, as a share of its length.
const TURN: f32 = 0.8;

/// The rows that may not be a word's guesses: each word that was ruled out, in all its regular forms.
pub struct RuledOut<'a> {
    space: &'a Space<'a>,
    rows: heapless::Vec<u32, { limits::RULED_OUT }>,
}

impl<'a> RuledOut<'a> {
    /// Those that `teaching` names.
    pub fn new(space: &'a Space<'a>, teaching: Teaching<'_>) -> Self {
        let mut rows = heapless::Vec::new();
        for row in teaching.ruled_out().filter_map(|wrong| key_row(space, wrong)) {
            // A teaching gives no more than there is room for.
            let _ = rows.push(row);
        }
        Self { space, rows }
    }

    /// Whether `row` is one of them.
    pub fn contains(&self, row: u32) -> bool {
        self.rows.iter().any(|&wrong| share_base(self.space.word(wrong), self.space.word(row)))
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
