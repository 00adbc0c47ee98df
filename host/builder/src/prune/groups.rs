//! Groups a space's words by k-means, so that a chip can search only some of them.

use wug_core::Encoding;
use wug_core::kernel::{add_scaled, dot, scale};
use wug_core::neighbours::GROUPS;
use wug_core::space::format;
use wug_runtime::Space;
use wug_runtime::matrix::{Matrix, row, row_mut};
use wug_runtime::space::{Section, decoded};

use crate::axes::{subtract_mean, unit_rows};

const ROUNDS: usize = 15;

/// The bytes of each of the groups' sections.
pub(super) fn section_bytes(words: usize, dimensions: usize) -> [u64; 2] {
    [Encoding::I4.table_bytes(GROUPS, dimensions), (size_of::<[u32; GROUPS]>() + words) as u64]
}

/// The groups of a space that has at least as many words as there are groups.
pub(super) fn sections(space: &Space) -> Vec<Section<'static>> {
    let words = space.view().words();
    let dimensions = space.view().dimensions();
    let mut points = unit_rows(decoded(&space.view().meaning()), dimensions);
    // Without what all words share, a centre's direction says what sets its group apart.
    subtract_mean(&mut points, dimensions);

    let seeds = (0..GROUPS).map(|group| row(&points, group * words / GROUPS, dimensions));
    let mut centres = seeds.collect::<Vec<_>>().concat();
    let mut members = Vec::new();
    let mut sizes = [0u32; GROUPS];
    for _ in 0..ROUNDS {
        members = nearest_centres(&points, &centres, dimensions);
        centres.fill(0.0);
        sizes.fill(0);
        for (point, &group) in points.chunks_exact(dimensions).zip(&members) {
            add_scaled(row_mut(&mut centres, group.into(), dimensions), 1.0, point);
            sizes[usize::from(group)] += 1;
        }
        for (centre, &size) in centres.chunks_exact_mut(dimensions).zip(&sizes) {
            scale(centre, (size.max(1) as f32).recip());
        }
    }
    let centres = unit_rows(centres, dimensions);
    vec![
        Section::table(format::GROUP_CENTRES, Encoding::I4, &centres, dimensions),
        Section::bytes(format::GROUP_MEMBERS, [bytemuck::bytes_of(&sizes), &members].concat()),
    ]
}

fn nearest_centres(points: &[f32], centres: &[f32], dimensions: usize) -> Vec<u8> {
    let halves: Vec<f32> =
        centres.chunks_exact(dimensions).map(|centre| 0.5 * dot(centre, centre)).collect();
    let products =
        Matrix::new(points, dimensions).times(Matrix::new(centres, dimensions).transposed());
    let nearest = |products: &[f32]| {
        let nearness = products.iter().zip(&halves).map(|(product, half)| product - half);
        nearness.zip(0..=u8::MAX).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, group)| group)
    };
    products.chunks_exact(GROUPS).map(nearest).collect()
}
