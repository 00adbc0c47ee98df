//! CWI to first order, in one pass whose cost does not depend on the sentence.
//!
//! Leaving out word `i` moves the context mean `h` by `(h - e_i) / (n - 1)`. With `p` the softmax
//! of the logits `x` and `u` the output rows, CI's gradient at `h` is `Σ p (x - E x) u / ln |V|`.

use super::double::reciprocal;
use super::moments::Moments;
use super::{Predictor, context_informativeness, word_informativeness};
use crate::kernel::{BLOCK_ROWS, Queries, add_rows_in, add_scaled, dot, exp};
use crate::{Arithmetic, Error, Sentence};

pub(super) fn scratch_len(predictor: &Predictor<'_>, arithmetic: Arithmetic) -> usize {
    let output = &predictor.output;
    Queries::storage_len(output, 1, arithmetic) + 3 * output.dimensions() + 2 * BLOCK_ROWS
}

pub(super) fn measure(
    predictor: Predictor<'_>,
    sentence: &mut Sentence<'_>,
    arithmetic: Arithmetic,
    mut scratch: &mut [f32],
) -> Result<(), Error> {
    let Predictor { input, output } = predictor;
    let mut query = Queries::new(output, 1, arithmetic, &mut scratch)?;
    let mut take = |length: usize| scratch.split_off_mut(..length).ok_or(Error::Scratch);
    let dimensions = output.dimensions();
    let mean = take(dimensions)?;
    let expected_row = take(dimensions)?;
    let gradient = take(dimensions)?;
    let logits = take(BLOCK_ROWS)?;
    let weights = take(BLOCK_ROWS)?;
    for vector in [&mut *mean, expected_row, gradient] {
        vector.fill(0.0);
    }

    let words = predictor.rows(sentence.tokens).count();
    predictor.rows(sentence.tokens).for_each(|row| input.add(row, (words as f32).recip(), mean));
    query.set(0, mean);

    // `expected_row` gathers `Σ w u` and `gradient` `Σ w (x - shift) u`, for `w = e^(x - shift)`.
    let mut moments = Moments::EMPTY;
    for first in (0..output.rows()).step_by(BLOCK_ROWS) {
        let rows = query.score(first, logits);
        let logits = &mut logits[..rows];
        let weights = &mut weights[..rows];
        weights.copy_from_slice(logits);
        let old_shift = moments.shift;
        moments.absorb(weights);
        let shift = moments.shift;
        if shift > old_shift {
            add_scaled(gradient, old_shift - shift, expected_row);
            let factor = exp(old_shift - shift);
            gradient.iter_mut().chain(&mut *expected_row).for_each(|sum| *sum *= factor);
        }
        logits
            .iter_mut()
            .zip(&*weights)
            .for_each(|(logit, weight)| *logit = (*logit - shift) * weight);
        add_rows_in(arithmetic, &output, first, weights, expected_row);
        add_rows_in(arithmetic, &output, first, logits, gradient);
    }
    add_scaled(gradient, -moments.mean() as f32, expected_row);

    let informativeness = context_informativeness(output.rows());
    let entropy = moments.entropy();
    let ci = if words == 0 { 0.0 } else { informativeness(entropy) };
    let at_mean = dot(gradient, mean);
    let per_other_word = reciprocal(moments.mass * (words as f64 - 1.0));
    for token in &mut *sentence.tokens {
        token.cwi = match predictor.row(token) {
            None => 0.0,
            Some(_) if words == 1 => word_informativeness(ci, 0.0),
            Some(row) => {
                input.read(row, expected_row);
                let along = f64::from(dot(gradient, expected_row) - at_mean);
                let entropy_without = entropy + along * per_other_word;
                word_informativeness(ci, informativeness(entropy_without))
            }
        };
    }
    sentence.ci = Some(ci as f32);
    Ok(())
}
