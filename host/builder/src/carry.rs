//! Fits the linear maps with which a new space carries over an old one's lexicons.

use wug_core::space::carry::{CarryMap, MOST_REPLACED, REPLACED};
use wug_runtime::space::Section;
use wug_runtime::{Result, Space, require};

use crate::axes::{least_squares, row_by_row, subtract_mean, unit_rows};

/// Only so many of the commonest shared words are fitted on, since rarer ones add mostly noise.
const MOST_WORDS: usize = 30_000;

/// The ridge, as a share of the inputs' mean square. It keeps weak directions from being blown up.
const RIDGE: f64 = 1e-3;

/// A copy of `new` that opens the lexicons of `old`, by least squares on the words that they share.
///
/// Words with sentences are learned again; the maps are for those without.
pub fn carry(old: &Space, new: &Space) -> Result<Space> {
    carry_all(std::slice::from_ref(old), new)
}

/// [`carry`] for up to 16 spaces. Their maps take the place of any that `new` has.
pub fn carry_all(old: &[Space], new: &Space) -> Result<Space> {
    let most = MOST_REPLACED;
    require!(old.len() <= most, OverLimit, "a space replaces at most {most} others");
    let fingerprints = old.iter().flat_map(|old| old.view().fingerprint().to_le_bytes());
    let mut sections = vec![Section::bytes(REPLACED, fingerprints.collect::<Vec<_>>())];
    let meaning = new.view().meaning();
    for (number, old) in old.iter().enumerate() {
        for (tag, map) in CarryMap::tags(number).into_iter().zip(maps(old, new)?) {
            sections.push(Section::table(tag, meaning.encoding(), &map, meaning.dimensions()));
        }
    }
    new.replacing_sections(CarryMap::owns, sections)
}

/// For vectors, and for evidence.
fn maps(old: &Space, new: &Space) -> Result<[Vec<f32>; 2]> {
    require!(
        old.view().fingerprint() != new.view().fingerprint(),
        BadOption,
        "the two spaces have the same vectors, so one opens the other's lexicons as it is"
    );
    let words = (0..old.view().words() as u32).map(|row| old.view().word(row));
    let shared: Vec<&str> =
        words.filter(|word| new.find(word).is_some()).take(MOST_WORDS).collect();
    let needed = old.view().dimensions().max(new.view().dimensions());
    require!(
        shared.len() >= needed,
        TooLittleText,
        "the spaces share {} words, and a map needs one for each of {needed} dimensions",
        shared.len()
    );

    let rows = |space: &Space| -> Vec<f32> {
        shared.iter().filter_map(|word| space.vector(word)).flatten().collect()
    };
    let vectors = least_squares(&rows(old), &rows(new), shared.len(), RIDGE)?;
    // Evidence weighs a word's unit vector. Log-odds that all rise together say nothing, so the mean
    // is left out.
    let directions = |space: &Space| {
        let mut rows = unit_rows(rows(space), space.view().dimensions());
        subtract_mean(&mut rows, space.view().dimensions());
        rows
    };
    Ok([row_by_row(&vectors), products_map(&directions(old), &directions(new), shared.len())?])
}

/// The matrix that changes a vector so that its products with so many `new` rows are those that it
/// had with the `old`. That goes the other way: by the transpose of the map from new rows to old.
pub(crate) fn products_map(old: &[f32], new: &[f32], rows: usize) -> Result<Vec<f32>> {
    Ok(row_by_row(&least_squares(new, old, rows, RIDGE)?.transpose()))
}
