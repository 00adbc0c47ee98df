//! The change of coordinates from a space to one that was pruned from it.

use wug_runtime::matrix::Matrix;

/// Takes rows from the parent's coordinates to the pruned space's.
pub(crate) struct Map {
    /// `from` rows of `to` values, or `None` for no change.
    matrix: Option<Vec<f32>>,
    pub from: usize,
    pub to: usize,
}

impl Map {
    /// The map that multiplies rows by `matrix`, which has `to` columns.
    pub fn new(matrix: Vec<f32>, to: usize) -> Self {
        Self { from: matrix.len() / to, to, matrix: Some(matrix) }
    }

    pub fn identity(dimensions: usize) -> Self {
        Self { matrix: None, from: dimensions, to: dimensions }
    }

    /// Maps rows of `from` values.
    pub fn apply(&self, rows: Vec<f32>) -> Vec<f32> {
        let Some(matrix) = &self.matrix else { return rows };
        Matrix::new(&rows, self.from).times(Matrix::new(matrix, self.to))
    }

    /// Turns a matrix that takes the parent's vectors into one that takes the pruned space's.
    pub fn apply_to_inputs(&self, weights: Vec<f32>) -> Vec<f32> {
        let Some(matrix) = &self.matrix else { return weights };
        let columns = weights.len() / self.from;
        Matrix::new(matrix, self.to).transposed().times(Matrix::new(&weights, columns))
    }
}
