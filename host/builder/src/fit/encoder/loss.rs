//! What evidence is trained to do.

use wug_core::kernel::{add_scaled, dot, softmax};
use wug_runtime::matrix::{Matrix, row, row_mut};

use super::targets::Targets;

/// The word that stood in a slot.
pub(in crate::fit) struct Answer {
    pub row: u32,
    /// The words around it. They are the likeliest wrong answers, since evidence is made of them.
    pub echoes: Vec<u32>,
}

impl Answer {
    pub fn new(row: u32) -> Self {
        Self { row, echoes: Vec::new() }
    }
}

/// The summed loss of some evidence, and its gradient for that evidence.
pub(in crate::fit) struct Loss {
    pub value: f64,
    pub gradient: Vec<f32>,
}

/// The cross-entropy of picking each answer by its row of `evidence`, from among the `negatives`
/// and its echoes. An echo counts as `echo_penalty` negatives.
pub(in crate::fit) fn sampled_softmax(
    targets: &Targets,
    negatives: &[u32],
    answers: &[Answer],
    echo_penalty: f32,
    evidence: &[f32],
) -> Loss {
    let dimensions = targets.dimensions;
    let count = negatives.len();
    let directions = targets.gather(negatives);
    let directions = Matrix::new(&directions, dimensions);
    // For each answer, the negatives' logits and later their probabilities.
    let mut scores = Matrix::new(evidence, dimensions).times(directions.transposed());

    let mut loss = Loss { value: 0.0, gradient: vec![0.0; evidence.len()] };
    let mut logits = Vec::new();
    for (index, answer) in answers.iter().enumerate() {
        let evidence = row(evidence, index, dimensions);
        let scores = row_mut(&mut scores, index, count);
        let echoes = if echo_penalty > 0.0 { &answer.echoes[..] } else { &[] };
        let logit_of = |word: u32| dot(evidence, targets.direction(word));

        // A negative that happens to be the answer does not count against it.
        let masked = |(&logit, &word)| if word == answer.row { f32::MIN } else { logit };
        logits.clear();
        logits.extend(scores.iter().zip(negatives).map(masked));
        logits.push(logit_of(answer.row));
        logits.extend(echoes.iter().map(|&echo| logit_of(echo) + echo_penalty.ln()));
        softmax(&mut logits);
        let probabilities = &logits;

        loss.value -= f64::from(probabilities[count]).ln();
        scores.copy_from_slice(&probabilities[..count]);
        let gradient = row_mut(&mut loss.gradient, index, dimensions);
        add_scaled(gradient, probabilities[count] - 1.0, targets.direction(answer.row));
        for (&echo, &probability) in echoes.iter().zip(&probabilities[count + 1..]) {
            add_scaled(gradient, probability, targets.direction(echo));
        }
    }
    Matrix::new(&scores, count).multiply(directions, &mut loss.gradient, true);
    loss
}

/// Half the squared distance from `evidence` to what it should be.
pub(in crate::fit) fn squared_error(expected: &[f32], evidence: &[f32]) -> Loss {
    let mut misses = evidence.to_vec();
    add_scaled(&mut misses, -1.0, expected);
    Loss { value: 0.5 * f64::from(dot(&misses, &misses)), gradient: misses }
}

#[cfg(test)]
mod tests {
    use wug_core::Random;

    use super::*;

    const DIMENSIONS: usize = 7;
    const NEGATIVES: [u32; 5] = [0, 3, 5, 5, 8];

    /// The definition, in doubles.
    fn plain_loss(targets: &Targets, answers: &[Answer], penalty: f64, evidence: &[f64]) -> f64 {
        let loss = |(answer, evidence): (&Answer, &[f64])| {
            let odds = |&row: &u32| {
                let terms = evidence.iter().zip(targets.direction(row));
                terms.map(|(a, &b)| a * f64::from(b)).sum::<f64>().exp()
            };
            let negatives: f64 = NEGATIVES.iter().filter(|&&row| row != answer.row).map(odds).sum();
            let echoes: f64 = answer.echoes.iter().map(odds).sum();
            let own = odds(&answer.row);
            ((negatives + penalty * echoes) / own).ln_1p()
        };
        answers.iter().zip(evidence.chunks(DIMENSIONS)).map(loss).sum()
    }

    #[test]
    fn the_sampled_softmax_and_its_gradient_follow_the_definition() {
        let random = &mut Random::new(1);
        let mut values = |rows| (0..rows * DIMENSIONS).map(|_| 4.0 * random.unit() - 2.0).collect();
        let targets = Targets::new(values(9), DIMENSIONS);
        let evidence: Vec<f32> = values(3);
        let answers = [3, 5, 7].map(|row| Answer { row, echoes: vec![0, row - 1] });

        for penalty in [0.0, 0.5] {
            let found = sampled_softmax(&targets, &NEGATIVES, &answers, penalty, &evidence);
            let nudged = |at: usize, nudge: f64| {
                let mut evidence: Vec<f64> = evidence.iter().copied().map(f64::from).collect();
                evidence[at] += nudge;
                plain_loss(&targets, &answers, penalty.into(), &evidence)
            };
            assert!((found.value - nudged(0, 0.0)).abs() < 1e-4);
            for (at, &slope) in found.gradient.iter().enumerate() {
                let expected = (nudged(at, 1e-6) - nudged(at, -1e-6)) / 2e-6;
                assert!((f64::from(slope) - expected).abs() < 1e-4, "{at}: {slope}, {expected}");
            }
        }
    }
}
