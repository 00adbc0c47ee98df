//! Linear algebra on rows that lie end to end: their main axes, and the maps between two sets.

use nalgebra::DMatrix;
use wug_core::Random;
use wug_core::kernel::{add_scaled, normalise};
use wug_runtime::matrix::Matrix;
use wug_runtime::{Error, Result};

/// The eigenvectors of a sum of outer products, as columns, and their eigenvalues: the strongest first.
pub(crate) fn principal_axes(scatter: &[f32], dimensions: usize) -> (DMatrix<f64>, Vec<f64>) {
    let scatter = DMatrix::from_column_slice(dimensions, dimensions, scatter);
    let eigen = scatter.cast::<f64>().symmetric_eigen();
    let mut order: Vec<usize> = (0..dimensions).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let values = order.iter().map(|&axis| eigen.eigenvalues[axis]).collect();
    (eigen.eigenvectors.select_columns(&order), values)
}

/// A rotation that spreads variance evenly over the dimensions, which quantising needs.
pub(crate) fn random_turn(dimensions: usize) -> DMatrix<f64> {
    let mut random = Random::new(0);
    DMatrix::from_fn(dimensions, dimensions, |_, _| f64::from(random.unit()) - 0.5).qr().q()
}

pub(crate) fn row_by_row(matrix: &DMatrix<f64>) -> Vec<f32> {
    matrix.transpose().iter().map(|&value| value as f32).collect()
}

/// Takes their mean from each of `rows`, and returns it.
pub(crate) fn subtract_mean(rows: &mut [f32], dimensions: usize) -> Vec<f32> {
    let share = ((rows.len() / dimensions) as f32).recip();
    let mut mean = vec![0.0; dimensions];
    rows.chunks_exact(dimensions).for_each(|row| add_scaled(&mut mean, share, row));
    rows.chunks_exact_mut(dimensions).for_each(|row| add_scaled(row, -1.0, &mean));
    mean
}

/// `rows`, each at unit length.
pub(crate) fn unit_rows(mut rows: Vec<f32>, dimensions: usize) -> Vec<f32> {
    rows.chunks_mut(dimensions).for_each(|row| _ = normalise(row));
    rows
}

/// Fills `values` with numbers of this root mean square.
pub(crate) fn randomise(values: &mut [f32], scale: f32, random: &mut Random) {
    values.fill_with(|| (random.unit() - 0.5) * 12f32.sqrt() * scale);
}

/// The matrix that best takes each of so many `rows` of `inputs` to that of `targets`. The `ridge` is
/// a share of the inputs' mean square.
pub(crate) fn least_squares(
    inputs: &[f32],
    targets: &[f32],
    rows: usize,
    ridge: f64,
) -> Result<DMatrix<f64>> {
    /// Rows whose products are summed in single precision, before they join the doubles.
    const BLOCK_ROWS: usize = 256;

    let dimensions = inputs.len() / rows;
    let products = |other: &[f32]| -> DMatrix<f64> {
        let columns = other.len() / rows;
        let of_block = |(left, right)| {
            let sums =
                Matrix::new(left, dimensions).transposed().times(Matrix::new(right, columns));
            DMatrix::from_row_slice(dimensions, columns, &sums).cast::<f64>()
        };
        inputs
            .chunks(BLOCK_ROWS * dimensions)
            .zip(other.chunks(BLOCK_ROWS * columns))
            .map(of_block)
            .sum()
    };
    let mut squares = products(inputs);
    let ridge = ridge * squares.trace() / dimensions as f64;
    squares.set_diagonal(&squares.diagonal().add_scalar(ridge));
    let solution = squares.lu().solve(&products(targets)).filter(|matrix| matrix.sum().is_finite());
    solution.ok_or_else(|| Error::request("the words' vectors are zero or too large"))
}
