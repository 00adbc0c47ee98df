//! The vectors that evidence is scored against.

use wug_core::kernel::normalise;
use wug_runtime::Space;
use wug_runtime::matrix::{Matrix, row};
use wug_runtime::space::decoded;

/// Rows that are scored in one product.
const BLOCK_ROWS: usize = 1024;

/// A vector of unit length for each word. Its dot product with evidence is the word's logit.
pub(in crate::fit) struct Targets {
    pub dimensions: usize,
    directions: Vec<f32>,
    /// The median length that the vectors had.
    pub length: f32,
}

impl Targets {
    pub fn new(mut vectors: Vec<f32>, dimensions: usize) -> Self {
        let mut lengths: Vec<f32> = vectors.chunks_exact_mut(dimensions).map(normalise).collect();
        lengths.sort_by(f32::total_cmp);
        let length = lengths[lengths.len() / 2].max(f32::EPSILON);
        Self { dimensions, directions: vectors, length }
    }

    pub fn of(space: &Space) -> Self {
        Self::new(decoded(&space.view().meaning()), space.view().dimensions())
    }

    pub fn rows(&self) -> usize {
        self.directions.len() / self.dimensions
    }

    pub fn direction(&self, index: u32) -> &[f32] {
        row(&self.directions, index as usize, self.dimensions)
    }

    /// The directions of `rows`, end to end.
    pub fn gather(&self, rows: &[u32]) -> Vec<f32> {
        rows.iter().map(|&row| self.direction(row)).collect::<Vec<_>>().concat()
    }

    /// Every direction, a block at a time.
    pub fn blocks(&self) -> impl Iterator<Item = Matrix<'_>> {
        let blocks = self.directions.chunks(BLOCK_ROWS * self.dimensions);
        blocks.map(|block| Matrix::new(block, self.dimensions))
    }
}
