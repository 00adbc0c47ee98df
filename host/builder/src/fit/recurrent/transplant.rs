//! Carries the network whole into a pruned space that has room for it, by a change of coordinates.

use wug_core::kernel::{dot, scale};
use wug_core::network::guesses::{GUESSING, NEVER, Tuning};
use wug_core::network::input::{PLACES, SPECIAL_ROWS, WORDS, centred_direction, input_length};
use wug_core::network::recurrent::layout::{FIRST, OUTPUT, QUERY, READERS, SECOND};
use wug_core::network::{self, recurrent};
use wug_core::space::format::Tag;
use wug_core::{Encoding, Error, Learner, Method, NoLexicon, Options, Table};
use wug_runtime::space::{Section, decoded, decoded_rows};
use wug_runtime::{Result, Space};

use super::readout::FittedReadout;
use super::size::Size;
use crate::fit::map::Map;

/// The words on which it is measured how much of a vector a map keeps.
const SAMPLE_WORDS: usize = 2000;

impl Size {
    /// The size of the recurrent network that `space` has, if it has one.
    pub fn of(space: &Space) -> Option<Self> {
        let view = space.view();
        if network::version(view) != recurrent::VERSION {
            return None;
        }
        // A learner checks that the tables fit each other.
        Learner::new(view, &NoLexicon, Options::new(Method::Wug)).ok()?;
        Some(Self {
            dimensions: view.dimensions(),
            units: view.tagged_table(READERS[0])?.dimensions() / recurrent::layout::GATES,
            hidden: view.tagged_table(FIRST)?.dimensions(),
            words: view.tagged_table(WORDS)?.rows().checked_sub(SPECIAL_ROWS)?,
        })
    }

    /// The bytes of each section that calibration adds, in a space of so many `words`.
    pub fn calibration_bytes(self, words: usize) -> [u64; 2] {
        [FittedReadout::section_bytes(self.dimensions), (size_of::<Tuning>() + words) as u64]
    }
}

/// The parent's network for `space`, which has the parent's `rows` in the coordinates of `map`.
/// `size` differs from the parent's only in dimensions and words.
pub(crate) fn transplant(
    parent: &Space,
    space: &Space,
    map: &Map,
    rows: &[u32],
    size: Size,
) -> Result<Vec<Section<'static>>> {
    let kept_length = kept_length(parent, map, rows);
    let gain = kept_length * input_length(map.from) / input_length(map.to);
    let transplant = Transplant { parent, map, kept_length, gain };
    Ok(vec![
        Section::bytes(network::VERSION, recurrent::VERSION.to_le_bytes().to_vec()),
        transplant.words(&rows[..size.words])?,
        transplant.reading_inputs(READERS[0], 0)?,
        transplant.reading_inputs(READERS[1], 0)?,
        Section::bytes(FIRST, transplant.section(FIRST)?.to_vec()),
        transplant.query()?,
        transplant.reading_inputs(SECOND, size.hidden)?,
        transplant.output(size.hidden)?,
        FittedReadout::carried_over(parent, space, map)?.section(),
        transplant.guessing(rows)?,
    ])
}

/// How much of a direction's length `map` keeps, on average.
fn kept_length(parent: &Space, map: &Map, rows: &[u32]) -> f32 {
    let sample = rows.iter().step_by(rows.len().div_ceil(SAMPLE_WORDS));
    let mut directions = vec![0.0; sample.len() * map.from];
    for (&row, direction) in sample.zip(directions.chunks_exact_mut(map.from)) {
        centred_direction(parent.view(), row, direction);
    }
    let before = dot(&directions, &directions);
    let mapped = map.apply(directions);
    let share = dot(&mapped, &mapped) / before;
    if share > 0.0 { share.sqrt() } else { 1.0 }
}

struct Transplant<'a> {
    parent: &'a Space,
    map: &'a Map,
    kept_length: f32,
    /// A word's old input, mapped, is about this many times its new one, which is scaled afresh.
    gain: f32,
}

impl Transplant<'_> {
    fn section(&self, tag: Tag) -> Result<&[u8]> {
        self.parent.view().section(tag).ok_or_else(|| self.parent.blame(Error::Damaged(tag)))
    }

    fn table(&self, tag: Tag) -> Result<Table<'_>> {
        self.parent.view().tagged_table(tag).ok_or_else(|| self.parent.blame(Error::Damaged(tag)))
    }

    /// A row past the end of the parent's table is read as zeros.
    fn words(&self, rows: &[u32]) -> Result<Section<'static>> {
        let special = 0..SPECIAL_ROWS as u32;
        let kept: Vec<u32> =
            special.chain(rows.iter().map(|row| SPECIAL_ROWS as u32 + row)).collect();
        let mut values = self.map.apply(decoded_rows(&self.table(WORDS)?, kept.into_iter()));
        scale(&mut values, self.gain.recip());
        Ok(Section::table(WORDS, Encoding::I4, &values, self.map.to))
    }

    /// A layer whose rows from `first` take a word's input, or a sum of those.
    fn reading_inputs(&self, tag: Tag, first: usize) -> Result<Section<'static>> {
        let table = self.table(tag)?;
        let values = self.with_new_inputs(decoded(&table), first, table.dimensions());
        Ok(Section::table(tag, Encoding::I8, &values, table.dimensions()))
    }

    fn with_new_inputs(&self, mut layer: Vec<f32>, first: usize, columns: usize) -> Vec<f32> {
        let old = first * columns..(first + self.map.from) * columns;
        let mut new = self.map.apply_to_inputs(layer[old.clone()].to_vec());
        scale(&mut new, self.gain);
        layer.splice(old, new);
        layer
    }

    /// The gates divide by an input's length, so only what the map loses is left to make up for.
    fn query(&self) -> Result<Section<'static>> {
        let mut values = Vec::new();
        for row in decoded(&self.table(QUERY)?).chunks_exact(self.map.from + PLACES) {
            let (direction, places) = row.split_at(self.map.from);
            let mut direction = self.map.apply(direction.to_vec());
            scale(&mut direction, self.kept_length);
            values.extend(direction.iter().chain(places));
        }
        Ok(Section::table(QUERY, Encoding::I8, &values, self.map.to + PLACES))
    }

    fn output(&self, hidden: usize) -> Result<Section<'static>> {
        let mapped = self.map.apply(decoded(&self.table(OUTPUT)?));
        let values = self.with_new_inputs(mapped, hidden, self.map.to);
        Ok(Section::table(OUTPUT, Encoding::I8, &values, self.map.to))
    }

    fn guessing(&self, rows: &[u32]) -> Result<Section<'static>> {
        let parts = self.section(GUESSING)?.split_at_checked(size_of::<Tuning>());
        let (tuning, priors) = parts.ok_or_else(|| self.parent.blame(Error::Damaged(GUESSING)))?;
        let kept = rows.iter().map(|&row| priors.get(row as usize).copied().unwrap_or(NEVER));
        Ok(Section::bytes(GUESSING, tuning.iter().copied().chain(kept).collect::<Vec<u8>>()))
    }
}
