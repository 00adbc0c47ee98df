//! CWI to first order, in one pass whose cost does not depend on the sentence.
//!
//! Leaving out word `i` moves the context mean `h` by `(h - e_i) / (n - 1)`. With `p` the softmax
//! of the logits `x` and `u` the output rows, CI's gradient at `h` is `Σ p (x - E x) u / ln |V|`.

use super::{Moments, Predictor, Wide, context_informativeness, word_informativeness};
use crate::kernel::{BLOCK_ROWS, Queries, add_rows_in, add_scaled, dot, exp, scale};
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
    let dimensions = output.dimensions();
    let scratch = scratch.get_mut(..3 * dimensions + 2 * BLOCK_ROWS).ok_or(Error::Scratch)?;
    scratch.fill(0.0);
    let (mean, scratch) = scratch.split_at_mut(dimensions);
    let (expected_row, scratch) = scratch.split_at_mut(dimensions);
    let (gradient, scratch) = scratch.split_at_mut(dimensions);
    let (logits, weights) = scratch.split_at_mut(BLOCK_ROWS);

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
            scale(gradient, factor);
            scale(expected_row, factor);
        }
        for at in 0..rows {
            logits[at] = (logits[at] - shift) * weights[at];
        }
        add_rows_in(arithmetic, &output, first, weights, expected_row);
        add_rows_in(arithmetic, &output, first, logits, gradient);
    }
    add_scaled(gradient, -moments.mean() as f32, expected_row);

    let informativeness = context_informativeness(output.rows());
    let entropy = moments.entropy();
    let ci = if words == 0 { 0.0 } else { informativeness(entropy) };
    let at_mean = dot(gradient, mean);
    let per_other_word = (moments.mass * (words as Wide - 1.0)).recip();
    for token in &mut *sentence.tokens {
        token.cwi = match predictor.row(token) {
            None => 0.0,
            Some(_) if words == 1 => word_informativeness(ci, 0.0),
            Some(row) => {
                input.read(row, expected_row);
                let along = Wide::from(dot(gradient, expected_row) - at_mean);
                let entropy_without = entropy + along * per_other_word;
                word_informativeness(ci, informativeness(entropy_without))
            }
        };
    }
    sentence.ci = Some(ci as f32);
    Ok(())
}
