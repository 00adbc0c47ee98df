//! The first network, which older spaces hold: attention pools and the adjacent words, through two layers.

use super::input::{PLACES, SPECIAL_ROWS, WORDS, input_length, place_row, read_input, word_row};
use super::layers::{activate, activate_residual, shaped_table, take};
use crate::kernel::{add_rows_in, add_scaled, dot, exp, scale, sigmoid};
use crate::space::format::Tag;
use crate::{Arithmetic, Error, Space, Table, Token};

/// The version under which spaces store this network.
pub const VERSION: u32 = 1;

/// A table: narrows an adjacent word's input.
const LOCAL: Tag = *b"WGLO";
/// A table: from the pooled and adjacent words, and a constant one, to the hidden units.
const FIRST: Tag = *b"WGL1";
/// A table: the residual second layer.
const SECOND: Tag = *b"WGL2";
/// A table: from the hidden units to the evidence, and to the query that picks words to copy.
const OUTPUT: Tag = *b"WGOU";
/// A table: from the copied words to more evidence.
const COPY: Tag = *b"WGCP";
/// `f32`s: the query's share of the first pool, the biases, then the cues.
const ATTENTION: Tag = *b"WGAT";

/// The offsets from the slot whose words are also read one by one.
const ADJACENT: [isize; 6] = [-3, -2, -1, 1, 2, 3];
/// Weighted means of the sentence that the hidden layers see.
const POOLS: usize = 3;
/// Each pool scores a word by a cue on the word itself, and by one on the word before it.
const CUES: usize = 2 * POOLS;
/// A bias row has an entry for each pool, then one for copying.
const BIAS_WIDTH: usize = POOLS + 1;
/// Bias rows: first those for places, then those for frequency bands.
const BIAS_ROWS: usize = PLACES + BANDS;

const BANDS: usize = 22;

/// The bias row for a word's frequency: one for each halving.
fn band_row(space: &Space<'_>, token: &Token) -> usize {
    let halvings = |row| 127usize.saturating_sub((space.frequency(row).to_bits() >> 23) as usize);
    let band = |row| SPECIAL_ROWS + halvings(row).saturating_sub(4).min(BANDS - SPECIAL_ROWS - 1);
    PLACES + token.row().map_or(word_row(token), band)
}

#[derive(Clone, Copy)]
pub(crate) struct Pooling<'a> {
    space: &'a Space<'a>,
    arithmetic: Arithmetic,
    words: Table<'a>,
    local: Table<'a>,
    first: Table<'a>,
    second: Table<'a>,
    output: Table<'a>,
    copy: Table<'a>,
    pool_share: f32,
    biases: &'a [[f32; BIAS_WIDTH]],
    cues: &'a [f32],
}

impl<'a> Pooling<'a> {
    pub(super) fn of(space: &'a Space<'a>, arithmetic: Arithmetic) -> Result<Self, Error> {
        let table = |tag, rows, columns| shaped_table(space, tag, rows, columns);
        let dimensions = space.dimensions();
        let local = table(LOCAL, Some(dimensions), None)?;
        let features = POOLS * dimensions + ADJACENT.len() * local.dimensions() + 1;
        let first = table(FIRST, Some(features), None)?;
        let hidden = Some(first.dimensions());

        let attention =
            space.section(ATTENTION).and_then(|bytes| bytemuck::try_cast_slice(bytes).ok());
        let whole =
            |floats: &&[f32]| floats.len() == 1 + BIAS_ROWS * BIAS_WIDTH + CUES * dimensions;
        let Some([pool_share, rest @ ..]) = attention.filter(whole) else {
            return Err(Error::Damaged(ATTENTION));
        };
        let (biases, cues) = rest.split_at(BIAS_ROWS * BIAS_WIDTH);

        Ok(Self {
            space,
            arithmetic,
            words: table(WORDS, None, Some(dimensions))?,
            local,
            first,
            second: table(SECOND, hidden, hidden)?,
            output: table(OUTPUT, hidden, Some(2 * dimensions))?,
            copy: table(COPY, Some(dimensions), Some(dimensions))?,
            pool_share: *pool_share,
            biases: biases.as_chunks().0,
            cues,
        })
    }

    /// Fills `features`, which start at zero: the pools, the adjacent words, and a one.
    /// `offset` is the first token's, from the slot.
    fn gather(&self, tokens: &[Token], offset: isize, input: &mut [f32], features: &mut [f32]) {
        let dimensions = input.len();
        let narrow = self.local.dimensions();
        let (pools, adjacent) = features.split_at_mut(POOLS * dimensions);
        let (own_cues, next_cues) = self.cues.split_at(POOLS * dimensions);
        let mut totals = [0.0; POOLS];
        let mut from_previous = [0.0; POOLS];

        for (offset, token) in (offset..).zip(tokens) {
            read_input(self.space, &self.words, token, input);
            let bias = self.bias(token, offset);
            for (index, pool) in pools.chunks_exact_mut(dimensions).enumerate() {
                let cue = |cues: &[f32]| dot(input, &cues[index * dimensions..]);
                let weight = exp(bias[index] + cue(own_cues) + from_previous[index]);
                from_previous[index] = cue(next_cues);
                totals[index] += weight;
                add_scaled(pool, weight, input);
            }
            if let Some(place) = ADJACENT.iter().position(|&adjacent| adjacent == offset) {
                self.apply(&self.local, input, &mut adjacent[place * narrow..][..narrow]);
            }
        }

        for (pool, total) in pools.chunks_exact_mut(dimensions).zip(totals) {
            scale(pool, total.recip());
        }
        adjacent[ADJACENT.len() * narrow] = 1.0;
    }

    /// Adds `input` times a layer's matrix to `output`.
    fn apply(&self, layer: &Table<'_>, input: &[f32], output: &mut [f32]) {
        add_rows_in(self.arithmetic, layer, 0, input, output);
    }

    fn bias(&self, token: &Token, offset: isize) -> [f32; BIAS_WIDTH] {
        let place = self.biases[place_row(offset)];
        let band = self.biases[band_row(self.space, token)];
        core::array::from_fn(|index| place[index] + band[index])
    }

    pub(super) fn scratch_len(&self) -> usize {
        self.first.rows() + 2 * self.first.dimensions() + 4 * self.space.dimensions()
    }

    /// Adds `share` of the evidence for `tokens[slot]`, and as much of each word's weight.
    /// `scratch` is zero.
    #[inline(never)]
    pub(super) fn add_slot(
        &self,
        tokens: &mut [Token],
        slot: usize,
        share: f32,
        mut scratch: &mut [f32],
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        let dimensions = self.space.dimensions();
        let features = take(&mut scratch, self.first.rows())?;
        let hidden = take(&mut scratch, self.first.dimensions())?;
        let refined = take(&mut scratch, self.first.dimensions())?;
        let outputs = take(&mut scratch, 2 * dimensions)?;
        let input = take(&mut scratch, dimensions)?;
        let copied = take(&mut scratch, dimensions)?;
        let offset = -(slot as isize);

        self.gather(tokens, offset, input, features);
        self.apply(&self.first, features, hidden);
        activate(hidden);
        self.apply(&self.second, hidden, refined);
        activate_residual(refined, hidden);
        self.apply(&self.output, refined, outputs);

        let (direct, query) = outputs.split_at_mut(dimensions);
        add_scaled(query, self.pool_share, features);
        scale(query, input_length(dimensions).recip());
        // Inputs are read a second time, so that a chip need not hold them all.
        for (offset, token) in (offset..).zip(tokens) {
            read_input(self.space, &self.words, token, input);
            let gate = sigmoid(dot(query, input) + self.bias(token, offset)[POOLS]);
            add_scaled(copied, gate, input);
            token.weight += if token.row().is_some() { share * gate } else { 0.0 };
        }
        self.apply(&self.copy, copied, direct);
        add_scaled(evidence, share, direct);
        Ok(())
    }
}
