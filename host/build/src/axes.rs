//! The directions in which a set of vectors varies most.

use nalgebra::DMatrix;

/// The eigenvectors of a sum of outer products, as columns, the strongest first.
pub(crate) fn principal_axes(scatter: &[f32], dimensions: usize) -> DMatrix<f64> {
    let scatter = DMatrix::from_column_slice(dimensions, dimensions, scatter);
    let eigen = scatter.cast::<f64>().symmetric_eigen();
    let mut order: Vec<usize> = (0..dimensions).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    eigen.eigenvectors.select_columns(&order)
}
