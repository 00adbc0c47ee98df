//! The first network, which older spaces hold: attention pools and the adjacent words, through two layers.

pub mod layout;

use self::layout::{ADJACENT, BIAS_ROWS, BIAS_WIDTH, CUES, POOLS};
use super::input::{WORDS, input_length, place_row, read_input};
use super::layers::{activate, activate_residual, shaped_table, take};
use crate::kernel::{add_rows_in, add_scaled, dot, exp, scale, sigmoid};
use crate::{Arithmetic, Error, Space, Table, Token};

/// The version under which spaces store this network.
pub const VERSION: u32 = 1;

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
        let local = table(layout::LOCAL, Some(dimensions), None)?;
        let features = POOLS * dimensions + ADJACENT.len() * local.dimensions() + 1;
        let first = table(layout::FIRST, Some(features), None)?;
        let hidden = Some(first.dimensions());

        let attention =
            space.section(layout::ATTENTION).and_then(|bytes| bytemuck::try_cast_slice(bytes).ok());
        let whole =
            |floats: &&[f32]| floats.len() == 1 + BIAS_ROWS * BIAS_WIDTH + CUES * dimensions;
        let Some([pool_share, rest @ ..]) = attention.filter(whole) else {
            return Err(Error::Damaged(layout::ATTENTION));
        };
        let (biases, cues) = rest.split_at(BIAS_ROWS * BIAS_WIDTH);

        Ok(Self {
            space,
            arithmetic,
            words: table(WORDS, None, Some(dimensions))?,
            local,
            first,
            second: table(layout::SECOND, hidden, hidden)?,
            output: table(layout::OUTPUT, hidden, Some(2 * dimensions))?,
            copy: table(layout::COPY, Some(dimensions), Some(dimensions))?,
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
        let band = self.biases[layout::band_row(self.space, token)];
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
