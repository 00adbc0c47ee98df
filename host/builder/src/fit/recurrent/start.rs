//! Where trained rows start: the main axes of several tables, side by side.

use wug_core::kernel::normalise;
use wug_runtime::Space;
use wug_runtime::matrix::Matrix;

use crate::axes::{principal_axes, random_turn, row_by_row, subtract_mean};

/// A row of so many `dimensions` for each word of `space`. A table that lacks a word has no say in it.
pub(super) fn joined_rows(space: &Space, tables: &[Space], dimensions: usize) -> Vec<f32> {
    let words = space.view().words();
    let width = tables.iter().map(|table| table.view().dimensions()).sum();
    let mut joined = vec![0.0; words * width];
    let mut column = 0;
    for table in tables {
        let own_width = table.view().dimensions();
        let found = |row: usize| Some((row, table.vector(space.view().word(row as u32))?));
        let (rows, vectors): (Vec<usize>, Vec<_>) = (0..words).filter_map(found).unzip();
        let mut vectors = vectors.concat();
        vectors.chunks_mut(own_width).for_each(|vector| _ = normalise(vector));
        subtract_mean(&mut vectors, own_width);
        for (row, vector) in rows.into_iter().zip(vectors.chunks_mut(own_width)) {
            normalise(vector);
            joined[row * width + column..][..own_width].copy_from_slice(vector);
        }
        column += own_width;
    }

    let joined = Matrix::new(&joined, width);
    let (axes, variances) = principal_axes(&joined.transposed().times(joined), width);
    let mut axes = axes.columns(0, dimensions).into_owned();
    // Half whitened, so that the few strongest axes do not drown out the rest.
    for (mut axis, variance) in axes.column_iter_mut().zip(&variances) {
        axis /= variance.max(1e-6 * variances[0]).max(1e-12).powf(0.25);
    }
    joined.times(Matrix::new(&row_by_row(&(axes * random_turn(dimensions))), dimensions))
}
