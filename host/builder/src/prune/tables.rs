//! The parent's tables, cut to a plan. Fewer dimensions are its principal axes, turned at random.

use wug_core::kernel::{add_scaled, normalise};
use wug_core::space::format::{A_LA_CARTE, CENTRE, PROJECTION};
use wug_core::{Table, TableKind};
use wug_runtime::matrix::Matrix;
use wug_runtime::space::{Section, decoded, decoded_rows};
use wug_runtime::{Result, Space};

use super::plan::Plan;
use crate::axes::{principal_axes, random_turn, row_by_row, subtract_mean};
use crate::fit::Map;

/// The most rows that the axes are estimated from.
const SAMPLE_ROWS: usize = 40_000;

/// The tables, and the map from the parent's coordinates to theirs.
pub(super) fn cut<'a>(parent: &'a Space, plan: &Plan) -> Result<(Vec<Section<'a>>, Map)> {
    let view = parent.view();
    let from = view.dimensions();
    let section = |tag, values: &[f32]| {
        plan.table(tag).map(|shape| Section::table(tag, shape.encoding, values, shape.dimensions))
    };
    let kept = |kind: TableKind| {
        let table = view.table(kind)?;
        let rows = &plan.rows[..plan.table(kind.tag())?.rows];
        Some((table, decoded_rows(&table, rows.iter().copied())))
    };

    let mut sections = Vec::new();
    let mut map = Map::identity(from);
    if plan.table(PROJECTION).is_some() {
        let exact = projection(&scatter(&view.meaning(), view.words(), &[]), from, plan.dimensions);
        sections.extend(section(PROJECTION, &exact));
        // The matrix as stored is the one applied, so that ranking in the parent can repeat it.
        let stored = Table::parse(&sections[0].bytes).map_or(exact, |stored| decoded(&stored));
        map = Map::new(stored, plan.dimensions);
    }
    for kind in [TableKind::Meaning, TableKind::SkipGramOutput] {
        sections.extend(kept(kind).and_then(|(_, rows)| section(kind.tag(), &map.apply(rows))));
    }
    if view.section(CENTRE).is_some() {
        sections.push(Section::floats(CENTRE, &map.apply(view.centre().to_vec())));
    }

    // The CBOW pair has a projection of its own: only its products with itself matter.
    if let Some((input, inputs)) = kept(TableKind::CbowInput)
        && let Some((output, mut outputs)) = kept(TableKind::CbowOutput)
        && let Some(shape) = plan.table(TableKind::CbowOutput.tag())
    {
        // A softmax ignores what all output rows share, so no bits need go to it.
        let shared = subtract_mean(&mut outputs, input.dimensions());
        let mut both = scatter(&output, shape.rows, &shared);
        add_scaled(&mut both, 1.0, &scatter(&input, shape.rows.min(input.rows()), &[]));
        let own =
            Map::new(projection(&both, input.dimensions(), shape.dimensions), shape.dimensions);
        sections.extend(section(TableKind::CbowInput.tag(), &own.apply(inputs)));
        sections.extend(section(TableKind::CbowOutput.tag(), &own.apply(outputs)));
    }

    if plan.table(A_LA_CARTE).is_some() {
        let fits = |matrix: &Table<'_>| matrix.rows() == from && matrix.dimensions() == from;
        let matrix = view.tagged_table(A_LA_CARTE).filter(fits);
        let matrix = matrix.ok_or(parent.blame(wug_core::Error::Damaged(A_LA_CARTE)))?;
        sections.extend(section(A_LA_CARTE, &map.apply_to_inputs(map.apply(decoded(&matrix)))));
    }
    Ok((sections, map))
}

/// The mean outer product of a table's rows, each taken from `origin` and scaled to unit length.
fn scatter(table: &Table<'_>, rows: usize, origin: &[f32]) -> Vec<f32> {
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
fn projection(scatter: &[f32], from: usize, to: usize) -> Vec<f32> {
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
        for (found, expected) in lengths.iter().zip([1.0, 0.0, 1.0]) {
            assert!((found - expected).abs() < 1e-6);
        }
    }
}
