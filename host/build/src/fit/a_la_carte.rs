//! À la carte (Khodak et al. 2018): least squares from words' mean contexts to their vectors.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use nalgebra::{DMatrix, DVector};
use wug_core::internal::{format, slot_window};
use wug_core::{Encoding, NoLexicon, Tokens};
use wug_runtime::files::{Chunk, fold_chunks};
use wug_runtime::internal::Section;
use wug_runtime::matrix::Matrix;
use wug_runtime::{Error, Result, Space, require, text};

use super::FitOptions;
use crate::corpus::UNKNOWN;

/// Words of context on each side.
const WINDOW: usize = 5;

const MIN_COUNT: u64 = 100;

/// Only so many of the commonest words can be targets, which bounds memory.
const MOST_TARGETS: usize = 100_000;

/// The ridge, as a share of the contexts' mean square. It only keeps the system solvable.
const RIDGE: f64 = 1e-6;

/// Targets whose products are summed in single precision, before they join the doubles.
const BLOCK_TARGETS: usize = 256;

/// What has been seen around one word. Doubles make the order of the threads immaterial.
#[derive(Default)]
struct Surroundings {
    occurrences: u64,
    words: u64,
    sum: Vec<f64>,
}

pub(super) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    let dimensions = space.view().dimensions();
    let mut seen: Vec<Mutex<Surroundings>> = Vec::new();
    seen.resize_with(space.view().words().min(MOST_TARGETS), Mutex::default);
    fold_chunks(paths, "fitting", |(), chunk| {
        gather(space, &chunk, &seen);
        Ok(())
    })?;

    let min_count = options.min_count.unwrap_or(MIN_COUNT).max(1);
    let excluded = options.excluded_rows(space);
    let seen =
        seen.into_iter().map(|seen| seen.into_inner().unwrap_or_else(PoisonError::into_inner));
    let targets: Vec<(u32, Surroundings)> = (0..)
        .zip(seen)
        .filter(|(row, seen)| seen.occurrences >= min_count && !excluded.contains(row))
        .collect();
    require!(
        targets.len() >= dimensions,
        TooLittleText,
        "only {} of the space's words occur {min_count} times in the corpus, and a-la-carte needs \
         one for each of {dimensions} dimensions: give more text or lower --min-count",
        targets.len()
    );
    let matrix = least_squares(space, &targets)?;
    Ok(vec![Section::table(format::A_LA_CARTE, Encoding::F32, &matrix, dimensions)])
}

/// Adds the contexts in `chunk` to `seen`, a word at a time so that each lock is taken once.
fn gather(space: &Space, chunk: &Chunk, seen: &[Mutex<Surroundings>]) {
    let (view, mut rows) = (space.view(), Vec::new());
    for line in chunk.lines() {
        let line = text::composed(line);
        let tokens = Tokens::new(view, &NoLexicon, "", &line);
        rows.extend(tokens.map(|token| token.row().unwrap_or(UNKNOWN)));
        // No window reaches into the next line.
        rows.extend([UNKNOWN; WINDOW]);
    }
    let mut places: Vec<(u32, u32)> =
        rows.iter().copied().zip(0..).filter(|&(row, _)| (row as usize) < seen.len()).collect();
    places.sort_unstable();
    let (meaning, mut sum) = (view.meaning(), vec![0.0; view.dimensions()]);
    for places in places.chunk_by(|a, b| a.0 == b.0) {
        let (target, mut words, mut occurrences) = (places[0].0, 0, 0);
        sum.fill(0.0);
        for &(_, place) in places {
            let before = words;
            // The word is not its own context, since a word being learned has no vector yet.
            for &row in &rows[slot_window(place as usize, WINDOW, rows.len())] {
                if row != UNKNOWN && row != target {
                    meaning.add(row, 1.0, &mut sum);
                    words += 1;
                }
            }
            occurrences += u64::from(words > before);
        }
        let mut seen = seen[target as usize].lock().unwrap_or_else(PoisonError::into_inner);
        seen.occurrences += occurrences;
        seen.words += words;
        seen.sum.resize(sum.len(), 0.0);
        seen.sum.iter_mut().zip(&sum).for_each(|(total, &value)| *total += f64::from(value));
    }
}

/// The matrix that best takes each target's mean context to its vector, row by row.
fn least_squares(space: &Space, targets: &[(u32, Surroundings)]) -> Result<Vec<f32>> {
    let dimensions = space.view().dimensions();
    let zeros = || DMatrix::<f64>::zeros(dimensions, dimensions);
    let (mut squares, mut products) = (zeros(), zeros());
    for block in targets.chunks(BLOCK_TARGETS) {
        let means = block
            .iter()
            .flat_map(|(_, seen)| seen.sum.iter().map(|sum| (sum / seen.words as f64) as f32));
        let means: Vec<f32> = means.collect();
        let vectors: Vec<f32> = block.iter().flat_map(|&(row, _)| space.row_vector(row)).collect();
        for (total, right) in [(&mut squares, &means), (&mut products, &vectors)] {
            let part =
                Matrix::new(&means, dimensions).transposed().times(Matrix::new(right, dimensions));
            *total += DMatrix::from_row_slice(dimensions, dimensions, &part).cast::<f64>();
        }
    }
    let ridge = RIDGE * squares.trace() / dimensions as f64;
    squares += DMatrix::from_diagonal(&DVector::repeat(dimensions, ridge));
    let solution = squares.lu().solve(&products).filter(|matrix| matrix.sum().is_finite());
    let solution = solution
        .ok_or_else(|| Error::request("the vectors of the corpus's words are zero or too large"))?;
    Ok(solution.transpose().iter().map(|&value| value as f32).collect())
}
