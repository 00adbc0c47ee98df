//! The softmax over a sample of the words, corrected for how they were drawn (Jean et al. 2015).

use wug_core::kernel::{add_scaled, softmax};
use wug_runtime::matrix::{Matrix, row};

use super::rows::Rows;
use super::text::Target;
use crate::fit::training::RowGradients;

/// What a definition's answer must win by. It has to outweigh the penalty for standing in the
/// sentence, and the words most like it, which a sample seldom holds.
const NAMING_MARGIN: f32 = 7.0;

/// The words that a shard's targets choose among, and how each choice went.
pub(super) struct Softmax<'a> {
    /// In order, with every answer among them.
    choices: &'a [u32],
    directions: Vec<f32>,
    /// For each target and choice, the gradient of its logit.
    at_logits: Vec<f32>,
    /// The summed cross-entropy.
    pub loss: f64,
}

impl<'a> Softmax<'a> {
    /// `offsets` has what is added to each row's logit, beside its bias.
    pub fn new<'t>(
        rows: &Rows,
        offsets: &[f32],
        choices: &'a [u32],
        targets: impl Iterator<Item = &'t Target>,
        evidence: &[f32],
    ) -> Self {
        let mut directions = vec![0.0; choices.len() * rows.dimensions];
        for (&choice, direction) in choices.iter().zip(directions.chunks_mut(rows.dimensions)) {
            rows.read_direction(choice, direction);
        }
        let offset = |&choice: &u32| offsets[choice as usize] + rows.biases[choice as usize];
        let offsets: Vec<f32> = choices.iter().map(offset).collect();
        let mut at_logits = Matrix::rough(evidence, rows.dimensions)
            .times(Matrix::rough(&directions, rows.dimensions).transposed());

        let place = |row| choices.partition_point(|&choice| choice < row);
        let mut loss = 0.0;
        for (target, logits) in targets.zip(at_logits.chunks_mut(choices.len())) {
            add_scaled(logits, 1.0, &offsets);
            if target.named {
                logits[place(target.row())] -= NAMING_MARGIN;
            }
            softmax(logits);
            for answer in &target.answers {
                let probability = &mut logits[place(answer.row)];
                loss -= f64::from(answer.share) * f64::from(*probability).ln();
                *probability -= answer.share;
            }
        }
        Self { choices, directions, at_logits, loss }
    }

    /// The gradient of each target's evidence.
    pub fn at_evidence(&self, rows: &Rows) -> Vec<f32> {
        Matrix::rough(&self.at_logits, self.choices.len())
            .times(Matrix::rough(&self.directions, rows.dimensions))
    }

    /// Adds the gradients of the choices' rows and biases.
    pub fn add_row_gradients(
        &self,
        rows: &Rows,
        evidence: &[f32],
        at_rows: &mut RowGradients,
        at_biases: &mut RowGradients,
    ) {
        let at_directions = Matrix::rough(&self.at_logits, self.choices.len())
            .transposed()
            .times(Matrix::rough(evidence, rows.dimensions));
        let mut totals = vec![0.0; self.choices.len()];
        self.at_logits.chunks(totals.len()).for_each(|one| add_scaled(&mut totals, 1.0, one));

        for (at, &choice) in self.choices.iter().enumerate() {
            let direction = row(&self.directions, at, rows.dimensions);
            rows.add_gradient(choice, direction, row(&at_directions, at, rows.dimensions), at_rows);
            at_biases.row_mut(choice)[0] += totals[at];
        }
    }
}
