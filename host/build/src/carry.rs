//! Fits the linear maps with which a new space carries over an old one's lexicons.

use nalgebra::DMatrix;
use wug_core::internal::normalise;
use wug_runtime::internal::CarryMap;
use wug_runtime::{Error, Result, Space, require};

/// Only so many of the commonest shared words are fitted on, since rarer ones add mostly noise.
const MOST_WORDS: usize = 30_000;

/// The ridge, as a share of the inputs' mean square. It keeps weak directions from being blown up.
const RIDGE: f64 = 1e-3;

/// A copy of `new` that opens the lexicons of `old`, by least squares on the words that they share.
///
/// Words with sentences are learned again; the maps are for those without. A space holds the maps
/// of one other. Fitting a method keeps them, and pruning drops them.
pub fn carry(old: &Space, new: &Space) -> Result<Space> {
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

    let vectors = least_squares(&rows(old, &shared, |_| {}), &rows(new, &shared, |_| {}))?;
    // Evidence is a list of weights on a word's unit vector. To keep each word's log-odds, it goes
    // the other way: by the transpose of the map from new unit vectors to old ones.
    let unit_rows = |space| centred(rows(space, &shared, |vector| _ = normalise(vector)));
    let evidence = least_squares(&unit_rows(new), &unit_rows(old))?.transpose();
    new.with_sections(CarryMap::sections(old, &row_by_row(&vectors), &row_by_row(&evidence)))
}

/// A row for each of `words`: its vector, after `adjust`.
fn rows(space: &Space, words: &[&str], adjust: impl Fn(&mut [f32])) -> DMatrix<f64> {
    let mut values = Vec::new();
    for mut vector in words.iter().filter_map(|word| space.vector(word)) {
        adjust(&mut vector);
        values.extend(vector.into_iter().map(f64::from));
    }
    let dimensions = space.view().dimensions();
    DMatrix::from_row_slice(values.len() / dimensions, dimensions, &values)
}

/// Log-odds that all rise together say nothing, so the mean row is left out of the fit.
fn centred(mut rows: DMatrix<f64>) -> DMatrix<f64> {
    for mut column in rows.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
    }
    rows
}

/// The matrix that best takes each row of `inputs` to that of `targets`.
fn least_squares(inputs: &DMatrix<f64>, targets: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    let mut squares = inputs.tr_mul(inputs);
    let ridge = RIDGE * squares.trace() / squares.nrows() as f64;
    squares.set_diagonal(&squares.diagonal().add_scalar(ridge));
    let solution = squares.lu().solve(&inputs.tr_mul(targets));
    solution
        .filter(|matrix| matrix.sum().is_finite())
        .ok_or_else(|| Error::request("the vectors of the shared words are zero or too large"))
}

fn row_by_row(matrix: &DMatrix<f64>) -> Vec<f32> {
    matrix.transpose().iter().map(|&value| value as f32).collect()
}
