//! The `wug` method: a small network that reads a sentence and says what belongs in its slot.
//!
//! Its output is evidence: the dot product with a word's unit vector is that word's log-odds of
//! filling the slot. So the evidence of several sentences adds up, in any order.

pub mod layout;
mod lookalikes;
mod readout;

pub use lookalikes::{LOOKALIKE_FEATURES, Lookalike, Spelled, for_each_trigram};
pub use readout::{CONFIDENCE_FEATURES, FULL_LEAN, Readout, SPELLING_HEADS};

use self::layout::{ADJACENT, BIAS_ROWS, BIAS_WIDTH, CUES, POOLS, REACH};
use crate::kernel::{add_rows_in, add_scaled, dot, exp, scale, sigmoid};
use crate::sentence::slot_window;
use crate::{Arithmetic, Error, Space, Table, Token};

/// A space's fitted network.
#[derive(Clone, Copy)]
pub(crate) struct Encoder<'a> {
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
    pub readout: &'a Readout,
    pub prior: &'a [f32],
    pub lean: f32,
}

impl<'a> Encoder<'a> {
    pub fn of(space: &'a Space<'a>, arithmetic: Arithmetic) -> Result<Self, Error> {
        let (readout, prior, lean) = Readout::of(space)?;
        let table = |tag, rows: Option<usize>, columns: Option<usize>| {
            let fits = |table: &Table<'_>| {
                rows.is_none_or(|rows| rows == table.rows())
                    && columns.is_none_or(|columns| columns == table.dimensions())
            };
            space.tagged_table(tag).filter(fits).ok_or(Error::Damaged(tag))
        };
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
            words: table(layout::WORDS, None, Some(dimensions))?,
            local,
            first,
            second: table(layout::SECOND, hidden, hidden)?,
            output: table(layout::OUTPUT, hidden, Some(2 * dimensions))?,
            copy: table(layout::COPY, Some(dimensions), Some(dimensions))?,
            pool_share: *pool_share,
            biases: biases.as_chunks().0,
            cues,
            readout,
            prior,
            lean,
        })
    }

    pub fn scratch_len(&self) -> usize {
        self.first.rows() + 2 * self.first.dimensions() + 4 * self.space.dimensions()
    }

    /// Adds a sentence's evidence to `evidence`: the mean over its slots, since they share words.
    /// Each token's weight becomes how much of it was copied.
    pub fn add_sentence(
        &self,
        tokens: &mut [Token],
        scratch: &mut [f32],
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        let share = (tokens.iter().filter(|token| token.is_slot()).count() as f32).recip();
        tokens.iter_mut().for_each(|token| token.weight = 0.0);
        for slot in 0..tokens.len() {
            if tokens[slot].is_slot() {
                let window = slot_window(slot, REACH, tokens.len());
                let offset = window.start as isize - slot as isize;
                self.add_slot(&mut tokens[window], offset, share, scratch, evidence)?;
            }
        }
        Ok(())
    }

    /// `offset` is the first token's, from the slot.
    fn add_slot(
        &self,
        tokens: &mut [Token],
        offset: isize,
        share: f32,
        mut scratch: &mut [f32],
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        let (dimensions, units) = (self.space.dimensions(), self.first.dimensions());
        scratch.get_mut(..self.scratch_len()).ok_or(Error::Scratch)?.fill(0.0);
        let mut take = |length: usize| scratch.split_off_mut(..length).ok_or(Error::Scratch);
        let (features, hidden, refined) = (take(self.first.rows())?, take(units)?, take(units)?);
        let (outputs, input, copied) =
            (take(2 * dimensions)?, take(dimensions)?, take(dimensions)?);

        self.gather(tokens, offset, input, features);
        self.apply(&self.first, features, hidden);
        activate(hidden);
        self.apply(&self.second, hidden, refined);
        refined.iter_mut().zip(&*hidden).for_each(|(unit, below)| *unit = rectified(*unit) + below);
        activate(refined);
        self.apply(&self.output, refined, outputs);

        let (direct, query) = outputs.split_at_mut(dimensions);
        add_scaled(query, self.pool_share, features);
        scale(query, layout::input_length(dimensions).recip());
        // Inputs are read a second time, so that a chip need not hold them all.
        for (offset, token) in (offset..).zip(tokens) {
            self.read_input(token, input);
            let gate = sigmoid(dot(query, input) + self.bias(token, offset)[POOLS]);
            add_scaled(copied, gate, input);
            token.weight += if token.row().is_some() { share * gate } else { 0.0 };
        }
        self.apply(&self.copy, copied, direct);
        add_scaled(evidence, share, direct);
        Ok(())
    }

    /// Fills `features`, which start at zero: the pools, the adjacent words, and a one.
    fn gather(&self, tokens: &[Token], offset: isize, input: &mut [f32], features: &mut [f32]) {
        let (dimensions, narrow) = (input.len(), self.local.dimensions());
        let (pools, adjacent) = features.split_at_mut(POOLS * dimensions);
        let (mut totals, mut from_previous) = ([0.0; POOLS], [0.0; POOLS]);
        let (own_cues, next_cues) = self.cues.split_at(POOLS * dimensions);
        for (offset, token) in (offset..).zip(tokens) {
            self.read_input(token, input);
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
        pools
            .chunks_exact_mut(dimensions)
            .zip(totals)
            .for_each(|(pool, total)| scale(pool, total.recip()));
        adjacent[ADJACENT.len() * narrow] = 1.0;
    }

    /// Adds `input` times a layer's matrix to `output`.
    fn apply(&self, layer: &Table<'_>, input: &[f32], output: &mut [f32]) {
        add_rows_in(self.arithmetic, layer, 0, input, output);
    }

    fn read_input(&self, token: &Token, input: &mut [f32]) {
        match token.row() {
            Some(row) => layout::centred_direction(self.space, row, input),
            None => input.fill(0.0),
        }
        scale(input, layout::input_length(input.len()));
        self.words.add(layout::word_row(token) as u32, 1.0, input);
    }

    fn bias(&self, token: &Token, offset: isize) -> [f32; BIAS_WIDTH] {
        let place = self.biases[layout::place_row(offset)];
        let band = self.biases[layout::band_row(self.space, token)];
        core::array::from_fn(|index| place[index] + band[index])
    }
}

fn rectified(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// Rectifies a layer. Its last unit is always one, which gives the next layer its biases.
pub fn activate(units: &mut [f32]) {
    units.iter_mut().for_each(|unit| *unit = rectified(*unit));
    if let Some(last) = units.last_mut() {
        *last = 1.0;
    }
}
