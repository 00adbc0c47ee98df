//! What the pooling network's inference here and its training on a host must agree on.

use crate::network::input::{PLACES, SPECIAL_ROWS, word_row};
use crate::space::format::Tag;
use crate::{Space, Token};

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

const BANDS: usize = 22;

/// The bias row for a word's frequency: one for each halving.
pub fn band_row(space: &Space<'_>, token: &Token) -> usize {
    let halvings = |row| 127usize.saturating_sub((space.frequency(row).to_bits() >> 23) as usize);
    let band = |row| SPECIAL_ROWS + halvings(row).saturating_sub(4).min(BANDS - SPECIAL_ROWS - 1);
    PLACES + token.row().map_or(word_row(token), band)
}
