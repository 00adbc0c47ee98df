//! The second network: two recurrent readers meet at the slot, and two layers name what fits there.

mod cell;
mod fixed_cell;
pub mod layout;

pub use self::cell::step;
use self::layout::{Direction, GATES, MARK_ROWS, mark_row, slot_rows};
use super::input::{PLACES, WORDS, input_length, meant_direction, place_row, read_input};
use super::layers::{activate, activate_residual, shaped_table, take};
use crate::kernel::{add_rows_in, add_scaled, dot, scale, sigmoid};
use crate::space::bag_weight;
use crate::{Arithmetic, Error, Lexicon, Space, Table, Token};

/// The version under which spaces store this network.
pub const VERSION: u32 = 2;

/// The share of a word that may be copied, from how well its `input` and its `place` suit the
/// `query`. What is copied is that, times the word's [`bag_weight`].
pub fn copy_gate(query: &[f32], input: &[f32], place: usize) -> f32 {
    let for_place = query.get(input.len() + place).unwrap_or(&0.0);
    sigmoid(dot(query, input) / input_length(input.len()) + for_place)
}

#[derive(Clone, Copy)]
pub(crate) struct Recurrent<'a> {
    space: &'a Space<'a>,
    arithmetic: Arithmetic,
    pub(super) units: usize,
    words: Table<'a>,
    readers: [Table<'a>; 2],
    first: Table<'a>,
    query: Table<'a>,
    second: Table<'a>,
    output: Table<'a>,
}

impl<'a> Recurrent<'a> {
    pub(super) fn of(space: &'a Space<'a>, arithmetic: Arithmetic) -> Result<Self, Error> {
        let table = |tag, rows, columns| shaped_table(space, tag, Some(rows), Some(columns));
        let width = |tag| shaped_table(space, tag, None, None).map(|table| table.dimensions());
        let dimensions = space.dimensions();
        let units = width(layout::READERS[0])? / GATES;
        let hidden = width(layout::FIRST)?;
        let reader = |tag| table(tag, dimensions + units + MARK_ROWS, GATES * units);

        Ok(Self {
            space,
            arithmetic,
            units,
            words: shaped_table(space, WORDS, None, Some(dimensions))?,
            readers: [reader(layout::READERS[0])?, reader(layout::READERS[1])?],
            first: table(layout::FIRST, 2 * units + MARK_ROWS, hidden)?,
            query: table(layout::QUERY, hidden, dimensions + PLACES)?,
            second: table(layout::SECOND, hidden + dimensions, hidden)?,
            output: table(layout::OUTPUT, hidden + dimensions, dimensions)?,
        })
    }

    /// Adds `input` times a layer's rows from `first` to `output`.
    fn apply(&self, layer: &Table<'_>, first: usize, input: &[f32], output: &mut [f32]) {
        add_rows_in(self.arithmetic, layer, first, input, output);
    }

    /// Another slot is read as any unknown word is.
    fn read_word(&self, token: &Token, input: &mut [f32]) {
        let word = if token.is_slot() { &Token::UNKNOWN } else { token };
        read_input(self.space, &self.words, word, input);
    }

    /// Adds to `sums` the forward reader's states on its way through `tokens`. Here a learned word
    /// is read as its vector. The other reader's states would double the cost, and match no better.
    pub(super) fn add_states(
        &self,
        lexicon: &dyn Lexicon,
        tokens: &[Token],
        mut scratch: &mut [f32],
        sums: &mut [f32],
    ) -> Result<(), Error> {
        let state = take(&mut scratch, self.units)?;
        state.fill(0.0);
        self.read(tokens, Direction::Forward, scratch, state, Some((lexicon, sums)))
    }

    /// Reads `tokens` into `state`, which starts at zero. `summing` is for [`Self::add_states`].
    fn read(
        &self,
        tokens: &[Token],
        direction: Direction,
        mut scratch: &mut [f32],
        state: &mut [f32],
        mut summing: Option<(&dyn Lexicon, &mut [f32])>,
    ) -> Result<(), Error> {
        let reader = &self.readers[direction as usize];
        let input = take(&mut scratch, self.space.dimensions())?;
        let gates = take(&mut scratch, GATES * self.units)?;
        let recalled = take(&mut scratch, GATES * self.units)?;

        for count in 0..tokens.len() {
            let token = match direction {
                Direction::Forward => &tokens[count],
                Direction::Backward => &tokens[tokens.len() - 1 - count],
            };
            match summing {
                Some((lexicon, _)) if token.learned().is_some() => {
                    meant_direction(self.space, lexicon, token, input);
                    scale(input, input_length(input.len()));
                }
                _ => self.read_word(token, input),
            }
            let marks = input.len() + self.units + mark_row(token.marks(), direction);
            reader.read(marks as u32, gates);
            self.apply(reader, 0, input, gates);
            recalled.fill(0.0);
            if count > 0 {
                self.apply(reader, input.len(), state, recalled);
            }
            step(gates, recalled, state);
            if let Some((_, sums)) = &mut summing {
                add_scaled(sums, 1.0, state);
            }
        }
        Ok(())
    }

    pub(super) fn scratch_len(&self) -> usize {
        let dimensions = self.space.dimensions();
        let reading = dimensions + 2 * GATES * self.units;
        let deciding = 2 * self.first.dimensions() + 3 * dimensions + PLACES;
        2 * self.units + reading.max(deciding)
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
        let states = take(&mut scratch, 2 * self.units)?;
        let (forward, backward) = states.split_at_mut(self.units);
        let Some((before, [own, after @ ..])) = tokens.split_at_checked(slot) else {
            return Err(Error::NoSlot);
        };
        self.read(before, Direction::Forward, scratch, forward, None)?;
        self.read(after, Direction::Backward, scratch, backward, None)?;

        scratch.fill(0.0);
        let hidden = take(&mut scratch, self.first.dimensions())?;
        let refined = take(&mut scratch, self.first.dimensions())?;
        let query = take(&mut scratch, self.query.dimensions())?;
        let copied = take(&mut scratch, self.space.dimensions())?;
        let input = take(&mut scratch, self.space.dimensions())?;
        self.apply(&self.first, 0, states, hidden);
        for row in slot_rows(own.marks()) {
            self.first.add((states.len() + row) as u32, 1.0, hidden);
        }
        activate(hidden);

        // Inputs are read a second time, so that a chip need not hold them all.
        self.apply(&self.query, 0, hidden, query);
        for (offset, token) in (-(slot as isize)..).zip(tokens) {
            let Some(row) = token.row() else { continue };
            self.read_word(token, input);
            let gate = copy_gate(query, input, place_row(offset));
            let weight = gate * bag_weight(self.space.frequency(row));
            add_scaled(copied, weight, input);
            token.weight += share * weight;
        }

        self.apply(&self.second, 0, hidden, refined);
        self.apply(&self.second, hidden.len(), copied, refined);
        activate_residual(refined, hidden);
        let output = input;
        output.fill(0.0);
        self.apply(&self.output, 0, refined, output);
        self.apply(&self.output, refined.len(), copied, output);
        add_scaled(evidence, share, output);
        Ok(())
    }
}
