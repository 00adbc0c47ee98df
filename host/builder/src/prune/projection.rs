//! Fewer dimensions for a table: its principal axes, turned at random.

use wug_core::Table;
use wug_core::kernel::{add_scaled, normalise};
use wug_runtime::matrix::Matrix;
use wug_runtime::space::decoded_rows;

use crate::axes::{principal_axes, random_turn, row_by_row};

/// The most rows that the axes are estimated from.
const SAMPLE_ROWS: usize = 40_000;

/// The mean outer product of a table's rows, each taken from `origin` and scaled to unit length.
pub(super) fn scatter(table: &Table<'_>, rows: usize, origin: &[f32]) -> Vec<f32> {
    let dimensions = table.dimensions();
    let mut values = decoded_rows(table, (0..rows as u32).step_by(rows.div_ceil(SAMPLE_ROWS)));
    for row in values.chunks_exact_mut(dimensions) {
        add_scaled(row, -1.0, origin);
        normalise(row);
    }
    let share = dimensions as f32 / values.len() as f32;
    let sample = Matrix::new(&values, dimensions);
    sample.transposed().times(sample).into_iter().map(|sum| sum * share).collect()
}

/// A `from` by `to` matrix with orthonormal columns that keeps the most of `scatter`.
pub(super) fn projection(scatter: &[f32], from: usize, to: usize) -> Vec<f32> {
    let (axes, _) = principal_axes(scatter, from);
    row_by_row(&(axes.columns(0, to) * random_turn(to)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_projection_keeps_lengths_along_the_strongest_axes_alone() {
        let scatter = [1.0, 0.0, 0.0, 0.0, 0.01, 0.0, 0.0, 0.0, 5.0];
        let rows = projection(&scatter, 3, 2);
        let lengths: Vec<f32> = rows.chunks(2).map(|row| row[0].hypot(row[1])).collect();
        assert!(
            lengths
                .iter()
                .zip([1.0, 0.0, 1.0])
                .all(|(found, expected)| (found - expected).abs() < 1e-6)
        );
    }
}
