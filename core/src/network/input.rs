//! How a word enters either network, which inference here and training on a host must agree on.

use crate::kernel::{add_scaled, normalise, scale, sqrt};
use crate::space::format::Tag;
use crate::{Lexicon, Space, Table, Token};

/// A table: what is added to the input of an unknown word, a slot, and each common word.
pub const WORDS: Tag = *b"WGWD";

/// The rows of [`WORDS`] before those of the space's words.
pub const SPECIAL_ROWS: usize = 2;

/// The words on each side of a slot that are read.
pub const REACH: usize = 32;

/// The places around a slot that a network tells apart.
pub const PLACES: usize = 21;

/// The place of a word this far after the slot. Far words share places.
pub fn place_row(offset: isize) -> usize {
    let ring = match offset.unsigned_abs() {
        distance @ 0..=6 => distance,
        7..=8 => 7,
        9..=12 => 8,
        13..=20 => 9,
        _ => 10,
    };
    if offset < 0 { PLACES / 2 - ring } else { PLACES / 2 + ring }
}

/// The token's row of [`WORDS`], which the table may stop short of.
pub fn word_row(token: &Token) -> usize {
    token.row().map_or(usize::from(token.is_slot()), |row| SPECIAL_ROWS + row as usize)
}

/// A word's vector less the mean, at unit length.
pub fn centred_direction(space: &Space<'_>, row: u32, direction: &mut [f32]) {
    space.meaning().read(row, direction);
    add_scaled(direction, -1.0, space.mean());
    normalise(direction);
}

/// The same for one of [`MeantTokens`](crate::MeantTokens), which may be a learned word. It is zero
/// for an unknown one.
pub fn meant_direction(
    space: &Space<'_>,
    lexicon: &dyn Lexicon,
    token: &Token,
    direction: &mut [f32],
) {
    match (token.learned(), token.row()) {
        (Some(index), _) => lexicon.read(index, direction),
        (_, Some(row)) => space.meaning().read(row, direction),
        _ => return direction.fill(0.0),
    }
    add_scaled(direction, -1.0, space.mean());
    normalise(direction);
}

/// The length at which a direction enters the network, so that its values have unit variance.
pub fn input_length(dimensions: usize) -> f32 {
    sqrt(dimensions as f32)
}

/// A token's centred direction, and its learned row of `words`.
pub(super) fn read_input(space: &Space<'_>, words: &Table<'_>, token: &Token, input: &mut [f32]) {
    match token.row() {
        Some(row) => centred_direction(space, row, input),
        None => input.fill(0.0),
    }
    scale(input, input_length(input.len()));
    words.add(word_row(token) as u32, 1.0, input);
}
