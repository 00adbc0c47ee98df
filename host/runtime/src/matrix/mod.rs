//! Matrix products over plain slices, for fitting and pruning.
#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub(crate) mod tiles;

use std::ops::Range;

use wug_core::kernel::add_scaled;

/// How far a rough product goes into its factors at a time, so that they stay in the cache.
const ROUGH_DEPTH: usize = 512;

/// A borrowed matrix: its rows lie end to end, unless it has been transposed.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
    is_rough: bool,
}

impl<'a> Matrix<'a> {
    /// The whole rows of `columns` values that `values` holds.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        let rows = values.len() / columns;
        Self { values, rows, columns, row_step: columns, column_step: 1, is_rough: false }
    }

    /// The same, as the right factor of products that need only two or three digits, as a gradient's do.
    pub fn rough(values: &'a [f32], columns: usize) -> Self {
        Self { is_rough: true, ..Self::new(values, columns) }
    }

    /// The same values, with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        let Self { rows, columns, row_step, column_step, .. } = self;
        Self { rows: columns, columns: rows, row_step: column_step, column_step: row_step, ..self }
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
        if !other.is_rough || other.rows == 0 {
            return self.multiply_exactly(other, product, accumulate);
        }
        for first in (0..other.rows).step_by(ROUGH_DEPTH) {
            let left = self.transposed().some_rows(first, ROUGH_DEPTH).transposed();
            let right = Factor::new(other.some_rows(first, ROUGH_DEPTH));
            right.multiply(left, product, accumulate || first > 0);
        }
    }

    /// At most `count` rows from `first`.
    fn some_rows(self, first: usize, count: usize) -> Self {
        let values = &self.values[first * self.row_step..];
        Self { values, rows: count.min(self.rows - first), ..self }
    }

    fn multiply_exactly(self, other: Matrix<'_>, product: &mut [f32], accumulate: bool) {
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

/// The right factor of many rough products, laid out once for them all.
pub struct Factor<'a> {
    matrix: Matrix<'a>,
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    packed: Option<tiles::Packed>,
}

impl<'a> Factor<'a> {
    /// Lays out `matrix`, if this CPU has a quicker way to rough products.
    pub fn new(matrix: Matrix<'a>) -> Self {
        Self {
            matrix,
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            packed: tiles::Packed::new(matrix),
        }
    }

    /// [`Matrix::multiply`] of `left` by this.
    pub fn multiply(&self, left: Matrix<'_>, product: &mut [f32], accumulate: bool) {
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        if let Some(packed) = &self.packed {
            return packed.multiply(left, self.matrix.columns, product, accumulate);
        }
        left.multiply_exactly(self.matrix, product, accumulate);
    }
}

/// One of the rows of `width` that lie end to end in `values`.
pub fn row(values: &[f32], index: usize, width: usize) -> &[f32] {
    &values[index * width..][..width]
}

/// [`row`], to be changed.
pub fn row_mut(values: &mut [f32], index: usize, width: usize) -> &mut [f32] {
    &mut values[index * width..][..width]
}

/// Where the values of some such rows lie.
pub(crate) fn span(rows: Range<usize>, width: usize) -> Range<usize> {
    rows.start * width..rows.end * width
}

/// Adds to `sum` each weight times its row of `rows`: a product too small to be worth a [`Matrix`].
pub fn add_weighted_rows(sum: &mut [f32], weights: &[f32], rows: &[f32]) {
    let rows = rows.chunks_exact(sum.len());
    weights.iter().zip(rows).for_each(|(&weight, row)| add_scaled(sum, weight, row));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rough_products_of_small_whole_numbers_are_exact_in_every_layout() {
        let random = &mut wug_core::Random::new(1);
        for [rows, depth, columns] in [[1, 32, 32], [64, 96, 64], [133, 547, 81]] {
            let mut values = |count| (0..count).map(|_| random.below(19) as f32 - 9.0).collect();
            let [a, b, start]: [Vec<f32>; 3] =
                [rows * depth, depth * columns, rows * columns].map(&mut values);
            let lefts = [Matrix::rough(&a, depth), Matrix::rough(&a, rows).transposed()];
            let rights = [Matrix::rough(&b, columns), Matrix::rough(&b, depth).transposed()];
            for case in 0..8 {
                let right = rights[case / 2 % 2];
                let [rough, exact] = [right, Matrix { is_rough: false, ..right }].map(|right| {
                    let mut product = start.clone();
                    lefts[case % 2].multiply(right, &mut product, case >= 4);
                    product
                });
                assert_eq!(rough, exact, "{rows} rows, case {case}");
            }
        }
    }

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
