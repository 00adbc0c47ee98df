//! Checks a model's gradient by finite differences.

use super::model::{Gradient, Model};

/// Checks each weight against the model's own loss, which single precision makes a little noisy.
pub(in crate::fit) fn assert_gradient<M: Model>(model: &mut M, shard: &M::Shard, tolerance: f64) {
    let mut unused = Gradient::zeros(&model.weights());
    let loss = |model: &M| model.add_gradient(shard, &mut M::Scratch::default(), &mut unused);
    assert_gradient_of(model, shard, loss, 1e-3, tolerance);
}

/// Checks the gradient of each weight against the change in `loss` when it moves by `nudge`.
pub(in crate::fit) fn assert_gradient_of<M: Model>(
    model: &mut M,
    shard: &M::Shard,
    mut loss: impl FnMut(&M) -> f64,
    nudge: f32,
    tolerance: f64,
) {
    let mut gradient = Gradient::zeros(&model.weights());
    model.add_gradient(shard, &mut M::Scratch::default(), &mut gradient);
    let mut slopes = gradient.parts;
    for (table, rows) in model.weights().tables.iter().zip(&mut gradient.tables) {
        slopes.push((0..table.rows() as u32).flat_map(|row| rows.row_mut(row).to_vec()).collect());
    }

    for (array, slopes) in slopes.into_iter().enumerate() {
        let tells = slopes.iter().any(|slope| f64::from(slope.abs()) > 3.0 * tolerance);
        assert!(tells, "the gradient of array {array} is too small to check");

        for (at, slope) in slopes.into_iter().enumerate() {
            let start = model.weights().arrays()[array][at];
            let ends = [start - nudge, start + nudge];
            let [low, high] = ends.map(|end| {
                model.weights().arrays()[array][at] = end;
                loss(model)
            });
            model.weights().arrays()[array][at] = start;

            let expected = (high - low) / f64::from(ends[1] - ends[0]);
            let miss = (f64::from(slope) - expected).abs();
            assert!(
                miss < tolerance * (1.0 + expected.abs()),
                "array {array}, weight {at}: {slope} is not {expected}"
            );
        }
    }
}
