//! À la carte (Khodak et al. 2018): least squares from words' mean contexts to their vectors.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use wug_core::space::format;
use wug_core::{Encoding, NoLexicon, Tokens, slot_window};
use wug_runtime::files::{Chunk, fold_chunks};
use wug_runtime::space::Section;
use wug_runtime::{Result, Space, require, text};

use super::options::{Excluded, FitOptions};
use crate::axes::{least_squares, row_by_row};
use crate::corpus::UNKNOWN;

/// Words of context on each side.
const WINDOW: usize = 5;

const MIN_COUNT: u64 = 100;

/// Only so many of the commonest words can be targets, which bounds memory.
const MOST_TARGETS: usize = 100_000;

/// The ridge, as a share of the contexts' mean square. It only keeps the system solvable.
const RIDGE: f64 = 1e-6;

/// What has been seen around one word. Doubles make the order of the threads immaterial.
#[derive(Default)]
struct Surroundings {
    occurrences: u64,
    words: u64,
    sum: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    row: u32,
    position: u32,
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
    let excluded = Excluded::new(&options.exclude).rows(space);
    let mut means = Vec::new();
    let mut vectors = Vec::new();
    for (row, seen) in (0..).zip(seen) {
        let seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        if seen.occurrences >= min_count && !excluded.contains(&row) {
            means.extend(seen.sum.iter().map(|sum| (sum / seen.words as f64) as f32));
            vectors.extend(space.row_vector(row));
        }
    }
    let targets = means.len() / dimensions;
    require!(
        targets >= dimensions,
        TooLittleText,
        "only {targets} of the space's words occur {min_count} times in the corpus, and a-la-carte needs \
         one for each of {dimensions} dimensions: give more text or lower --min-count"
    );
    let matrix = row_by_row(&least_squares(&means, &vectors, targets, RIDGE)?);
    Ok(vec![Section::table(format::A_LA_CARTE, Encoding::F32, &matrix, dimensions)])
}

/// Adds the contexts in `chunk` to `seen`, a word at a time so that each lock is taken once.
fn gather(space: &Space, chunk: &Chunk, seen: &[Mutex<Surroundings>]) {
    let rows = rows_of(space, chunk);
    let all = rows.iter().zip(0..).map(|(&row, position)| Occurrence { row, position });
    let mut occurrences: Vec<_> = all.filter(|each| (each.row as usize) < seen.len()).collect();
    occurrences.sort_unstable();

    let meaning = space.view().meaning();
    let mut sum = vec![0.0; meaning.dimensions()];
    for occurrences in occurrences.chunk_by(|a, b| a.row == b.row) {
        let target = occurrences[0].row;
        let mut words = 0;
        let mut with_context = 0;
        sum.fill(0.0);
        for occurrence in occurrences {
            let before = words;
            // The word is not its own context, since a word being learned has no vector yet.
            for &row in &rows[slot_window(occurrence.position as usize, WINDOW, rows.len())] {
                if row != UNKNOWN && row != target {
                    meaning.add(row, 1.0, &mut sum);
                    words += 1;
                }
            }
            with_context += u64::from(words > before);
        }

        let mut seen = seen[target as usize].lock().unwrap_or_else(PoisonError::into_inner);
        seen.occurrences += with_context;
        seen.words += words;
        seen.sum.resize(sum.len(), 0.0);
        seen.sum.iter_mut().zip(&sum).for_each(|(total, &value)| *total += f64::from(value));
    }
}

/// The chunk's words, with a gap after each line so that no window reaches into the next.
fn rows_of(space: &Space, chunk: &Chunk) -> Vec<u32> {
    let mut rows = Vec::new();
    for line in chunk.lines() {
        let line = text::composed(line);
        let tokens = Tokens::new(space.view(), &NoLexicon, "", &line);
        rows.extend(tokens.map(|token| token.row().unwrap_or(UNKNOWN)));
        rows.extend([UNKNOWN; WINDOW]);
    }
    rows
}
