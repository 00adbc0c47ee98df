//! Carries the network whole into a pruned space that has room for it, by a change of coordinates.

use wug_core::kernel::{dot, scale};
use wug_core::network::guesses::{GUESSING, NEVER, TOPIC, Tuning};
use wug_core::network::input::{PLACES, SPECIAL_ROWS, WORDS, centred_direction, input_length};
use wug_core::network::recurrent::layout::{FIRST, OUTPUT, QUERY, READERS, SECOND};
use wug_core::network::{self, recurrent};
use wug_core::{Encoding, Error, Learner, Method, NoLexicon, Options};
use wug_runtime::space::{Section, decoded, decoded_rows};
use wug_runtime::{Result, Space};

use super::layers::Size;
use super::readout::FittedReadout;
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

    /// The bytes of the readout and the guesser, in a space of so many `words`, and of a topic's weight.
    pub fn calibration_bytes(self, words: usize) -> [u64; 3] {
        let guessing = (size_of::<Tuning>() + words) as u64;
        [FittedReadout::section_bytes(self.dimensions), guessing, size_of::<f32>() as u64]
    }
}

/// The parent's network for `space`, which has the parent's `rows` in the coordinates of `map`.
/// `size` differs from the parent's only in dimensions and words.
pub(crate) fn carried_over(
    parent: &Space,
    space: &Space,
    map: &Map,
    rows: &[u32],
    size: Size,
) -> Result<Vec<Section<'static>>> {
    let view = parent.view();
    let damaged = |tag| parent.blame(Error::Damaged(tag));
    let table = |tag| view.tagged_table(tag).ok_or_else(|| damaged(tag));
    let scaled = |mut values: Vec<f32>, factor| {
        scale(&mut values, factor);
        values
    };
    let kept_length = kept_length(parent, map, rows);
    // A word's old input, mapped, is about this many times its new one, which is scaled afresh.
    let gain = kept_length * input_length(map.from) / input_length(map.to);

    let words = map.apply(decoded_rows(&table(WORDS)?, own_rows(&rows[..size.words]).into_iter()));
    let mut sections = vec![
        Section::bytes(network::VERSION, recurrent::VERSION.to_le_bytes().to_vec()),
        Section::table(WORDS, Encoding::I4, &scaled(words, gain.recip()), map.to),
        Section::bytes(FIRST, view.section(FIRST).ok_or_else(|| damaged(FIRST))?.to_vec()),
        FittedReadout::carried_over(parent, space, map)?.section(),
    ];

    // These layers take a word's input, or a sum of those, from this row on.
    for (tag, first) in
        [(READERS[0], 0), (READERS[1], 0), (SECOND, size.hidden), (OUTPUT, size.hidden)]
    {
        let mut layer = decoded(&table(tag)?);
        let mut columns = table(tag)?.dimensions();
        if tag == OUTPUT {
            layer = map.apply(layer);
            columns = map.to;
        }
        let old = first * columns..(first + map.from) * columns;
        let new = scaled(map.apply_to_inputs(layer[old.clone()].to_vec()), gain);
        layer.splice(old, new);
        sections.push(Section::table(tag, Encoding::I8, &layer, columns));
    }

    // The gates divide by an input's length, so only what the map loses is left to make up for.
    let mut query = Vec::new();
    for row in decoded(&table(QUERY)?).chunks_exact(map.from + PLACES) {
        let (direction, places) = row.split_at(map.from);
        query.extend(scaled(map.apply(direction.to_vec()), kept_length).iter().chain(places));
    }
    sections.push(Section::table(QUERY, Encoding::I8, &query, map.to + PLACES));

    let guessing =
        view.section(GUESSING).and_then(|bytes| bytes.split_at_checked(size_of::<Tuning>()));
    let (tuning, priors) = guessing.ok_or_else(|| damaged(GUESSING))?;
    let kept = rows.iter().map(|&row| priors.get(row as usize).copied().unwrap_or(NEVER));
    sections.push(Section::bytes(GUESSING, Vec::from_iter(tuning.iter().copied().chain(kept))));
    sections.extend(view.section(TOPIC).map(|weight| Section::bytes(TOPIC, weight.to_vec())));
    Ok(sections)
}

/// Where a network's table of words has these `rows` of its space, after its special ones.
pub(crate) fn own_rows(rows: &[u32]) -> Vec<u32> {
    let special = SPECIAL_ROWS as u32;
    (0..special).chain(rows.iter().map(|row| special + row)).collect()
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
