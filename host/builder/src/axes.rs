//! The directions in which a set of vectors varies most.

use nalgebra::DMatrix;
use wug_core::Random;
use wug_core::kernel::add_scaled;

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
