//! The linear layer, over rows that lie end to end.

use std::ops::Range;

use wug_core::kernel::add_scaled;

use crate::matrix::Matrix;

/// An affine map. The gradient of a layer has the layer's own type.
#[derive(Clone)]
pub struct Linear {
    /// A row for each input.
    pub weights: Vec<f32>,
    /// A value for each output.
    pub bias: Vec<f32>,
}

impl Linear {
    /// A layer of this shape, all zero.
    pub fn zeros(inputs: usize, outputs: usize) -> Self {
        Self { weights: vec![0.0; inputs * outputs], bias: vec![0.0; outputs] }
    }

    /// The length of an input row.
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.bias.len()
    }

    fn matrix(&self) -> Matrix<'_> {
        Matrix::new(&self.weights, self.bias.len())
    }

    /// The outputs for each of `rows`.
    pub fn forward(&self, rows: &[f32]) -> Vec<f32> {
        let mut outputs = self.bias.repeat(rows.len() / self.inputs());
        Matrix::new(rows, self.inputs()).multiply(self.matrix(), &mut outputs, true);
        outputs
    }

    /// From the gradient of the outputs, those of the layer and of `rows`.
    pub fn backward(&self, rows: &[f32], gradient: &[f32]) -> (Self, Vec<f32>) {
        let mut bias = vec![0.0; self.bias.len()];
        gradient.chunks_exact(bias.len()).for_each(|row| add_scaled(&mut bias, 1.0, row));
        let gradient = Matrix::new(gradient, bias.len());
        let weights = Matrix::new(rows, self.inputs()).transposed().times(gradient);
        (Self { weights, bias }, gradient.times(self.matrix().transposed()))
    }
}

/// The values of these rows, when each has `width`.
pub(super) fn span(rows: Range<usize>, width: usize) -> Range<usize> {
    rows.start * width..rows.end * width
}

pub(super) fn row_span(row: usize, width: usize) -> Range<usize> {
    span(row..row + 1, width)
}

pub(super) fn transpose(values: &[f32], columns: usize) -> Vec<f32> {
    // A few rows at a time, so that their cache lines are used up before they are evicted.
    const BAND: usize = 8;
    let rows = values.len() / columns;
    let mut transposed = vec![0.0; values.len()];
    for (band, values) in values.chunks(BAND * columns).enumerate() {
        for (column, line) in transposed.chunks_exact_mut(rows).enumerate() {
            let values = values[column..].iter().step_by(columns);
            line[band * BAND..].iter_mut().zip(values).for_each(|(to, from)| *to = *from);
        }
    }
    transposed
}
