//! What the encoder's inference here and its training on a host must agree on.

use crate::kernel::{add_scaled, normalise, sqrt};
use crate::space::format::Tag;
use crate::{Space, Token};

/// A table: what is added to the input of an unknown word, a slot, and each common word.
pub const WORDS: Tag = *b"WGWD";
/// A table: narrows an adjacent word's input.
pub const LOCAL: Tag = *b"WGLO";
/// A table: from the pooled and adjacent words, and a constant one, to the hidden units.
pub const FIRST: Tag = *b"WGL1";
/// A table: the residual second layer.
pub const SECOND: Tag = *b"WGL2";
/// A table: from the hidden units to the evidence, and to the query that picks words to copy.
pub const OUTPUT: Tag = *b"WGOU";
/// A table: from the copied words to more evidence.
pub const COPY: Tag = *b"WGCP";
/// `f32`s: the query's share of the first pool, the biases, then the cues.
pub const ATTENTION: Tag = *b"WGAT";
/// One [`Readout`](super::Readout), then `f32`s: the evidence that any sentence gives and, unless
/// it is [`FULL_LEAN`](super::FULL_LEAN), the lean towards the mean.
pub const READOUT: Tag = *b"WGRO";

/// The words on each side of a slot that are read.
pub const REACH: usize = 32;
/// The offsets from the slot whose words are also read one by one.
pub const ADJACENT: [isize; 6] = [-3, -2, -1, 1, 2, 3];
/// Weighted means of the sentence that the hidden layers see.
pub const POOLS: usize = 3;
/// Each pool scores a word by a cue on the word itself, and by one on the word before it.
pub const CUES: usize = 2 * POOLS;
/// A bias row has an entry for each pool, then one for copying.
pub const BIAS_WIDTH: usize = POOLS + 1;
/// Bias rows: first those for places, then those for frequency bands.
pub const BIAS_ROWS: usize = PLACES + BANDS;
/// The rows of [`WORDS`] before those of the space's words.
pub const SPECIAL_ROWS: usize = 2;

const PLACES: usize = 21;
const BANDS: usize = 22;

/// The bias row for a word this far after the slot. Far places share rows.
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

/// The bias row for a word's frequency: one for each halving.
pub fn band_row(space: &Space<'_>, token: &Token) -> usize {
    let halvings = |row| 127usize.saturating_sub((space.frequency(row).to_bits() >> 23) as usize);
    let band = |row| SPECIAL_ROWS + halvings(row).saturating_sub(4).min(BANDS - SPECIAL_ROWS - 1);
    PLACES + token.row().map_or(word_row(token), band)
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

/// The length at which a direction enters the network, so that its values have unit variance.
pub fn input_length(dimensions: usize) -> f32 {
    sqrt(dimensions as f32)
}
