//! Matrix products over plain slices, for fitting and pruning.
#![allow(unsafe_code)]

/// A borrowed matrix: its rows lie end to end, unless it has been transposed.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> Matrix<'a> {
    /// The whole rows of `columns` values that `values` holds.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, row_step: columns, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }

    /// `self * other`, row by row.
    pub fn times(self, other: Matrix<'_>) -> Vec<f32> {
        let mut product = vec![0.0; self.rows * other.columns];
        self.multiply(other, &mut product, false);
        product
    }

    /// Writes `self * other` to `product`, or adds it if `accumulate`, on the calling thread.
    pub fn multiply(self, other: Matrix<'_>, product: &mut [f32], accumulate: bool) {
        assert!(self.columns == other.rows && product.len() == self.rows * other.columns);
        // SAFETY: each matrix lies within its slice by construction, and the shapes agree.
        unsafe {
            gemm::gemm(
                self.rows,
                other.columns,
                self.columns,
                product.as_mut_ptr(),
                1,
                other.columns as isize,
                accumulate,
                self.values.as_ptr(),
                self.column_step as isize,
                self.row_step as isize,
                other.values.as_ptr(),
                other.column_step as isize,
                other.row_step as isize,
                1.0,
                1.0,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_follow_transposition_and_accumulate() {
        let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        let matrix = Matrix::new(&values, 3);
        let mut product = matrix.times(matrix.transposed());
        assert_eq!(product, [14.0, 32.0, 32.0, 77.0]);
        matrix.multiply(Matrix::new(&values, 2), &mut product, true);
        assert_eq!(product, [36.0, 60.0, 81.0, 141.0]);
    }
}
