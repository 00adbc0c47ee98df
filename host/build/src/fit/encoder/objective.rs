//! What the evidence is trained to do.

use wug_core::Random;
use wug_core::internal::{add_scaled, dot, normalise, softmax};
use wug_runtime::matrix::{Matrix, row};

use crate::sampler::Sampler;

/// The word that stood in a slot.
pub(super) struct Answer {
    pub row: u32,
    /// The words around it. They are the likeliest wrong answers, since evidence is made of them.
    pub beside: Vec<u32>,
}

/// What a batch of windows should yield.
pub(super) enum Goal<'a> {
    /// Evidence that picks each answer out of the crowd and the words beside it, of which each
    /// counts as `echo_penalty` words of the crowd.
    Pick { answers: Vec<Answer>, crowd: Crowd<'a>, echo_penalty: f32 },
    /// This evidence.
    Match { evidence: Vec<f32>, dimensions: usize },
}

impl Goal<'_> {
    /// The summed loss of the `found` evidence of the windows from `first`, and its gradient.
    pub fn loss(&self, first: usize, found: &[f32]) -> (f32, Vec<f32>) {
        match self {
            Self::Pick { answers, crowd, echo_penalty } => {
                crowd.loss(found, &answers[first..], *echo_penalty)
            }
            Self::Match { evidence, dimensions } => {
                let mut misses = found.to_vec();
                add_scaled(&mut misses, -1.0, &evidence[first * dimensions..]);
                (0.5 * dot(&misses, &misses), misses)
            }
        }
    }
}

/// The vectors that evidence is scored against, each of unit length.
pub(super) struct Targets {
    pub dimensions: usize,
    directions: Vec<f32>,
    /// The median length that they had.
    pub length: f32,
}

impl Targets {
    pub fn new(mut directions: Vec<f32>, dimensions: usize) -> Self {
        let mut lengths: Vec<f32> =
            directions.chunks_exact_mut(dimensions).map(normalise).collect();
        lengths.sort_by(f32::total_cmp);
        Self { dimensions, directions, length: lengths[lengths.len() / 2].max(f32::EPSILON) }
    }

    pub fn rows(&self) -> usize {
        self.directions.len() / self.dimensions
    }

    pub fn direction(&self, index: u32) -> &[f32] {
        row(&self.directions, index as usize, self.dimensions)
    }

    pub fn blocks(&self) -> impl Iterator<Item = Matrix<'_>> {
        self.directions
            .chunks(1024 * self.dimensions)
            .map(|block| Matrix::new(block, self.dimensions))
    }

    /// Draws `count` of the `rivals`, or as many as there are words.
    pub fn crowd(&self, rivals: &Sampler, count: usize, random: &mut Random) -> Crowd<'_> {
        let rows: Vec<u32> = (0..count.min(self.rows())).map(|_| rivals.draw(random)).collect();
        let directions = rows.iter().map(|&row| self.direction(row)).collect::<Vec<_>>().concat();
        Crowd { targets: self, rows, directions }
    }
}

/// Words drawn to compete with the true one.
pub(super) struct Crowd<'a> {
    targets: &'a Targets,
    rows: Vec<u32>,
    directions: Vec<f32>,
}

impl Crowd<'_> {
    /// The summed loss of picking each answer by its evidence, and its gradient.
    pub fn loss(&self, evidence: &[f32], answers: &[Answer], echo_penalty: f32) -> (f32, Vec<f32>) {
        let (dimensions, count) = (self.targets.dimensions, self.rows.len());
        let others = Matrix::new(&self.directions, dimensions);
        let mut shares = Matrix::new(evidence, dimensions).times(others.transposed());
        let (mut loss, mut changes, mut logits) = (0.0, vec![0.0; evidence.len()], Vec::new());
        let items = evidence
            .chunks_exact(dimensions)
            .zip(answers)
            .zip(changes.chunks_exact_mut(dimensions));
        for (((evidence, &Answer { row, ref beside }), change), shares) in
            items.zip(shares.chunks_exact_mut(count))
        {
            let truth = self.targets.direction(row);
            let rival =
                |(&logit, &other): (&f32, &u32)| if other == row { f32::MIN } else { logit };
            logits.clear();
            logits.extend(shares.iter().zip(&self.rows).map(rival));
            logits.push(dot(evidence, truth));
            let echoes = beside
                .iter()
                .filter(|_| echo_penalty > 0.0)
                .map(|&row| self.targets.direction(row));
            logits.extend(echoes.clone().map(|echo| dot(evidence, echo) + echo_penalty.ln()));
            softmax(&mut logits);
            shares.copy_from_slice(&logits[..count]);
            loss -= logits[count].ln();
            add_scaled(change, logits[count] - 1.0, truth);
            echoes
                .zip(&logits[count + 1..])
                .for_each(|(echo, &share)| add_scaled(change, share, echo));
        }
        Matrix::new(&shares, count).multiply(others, &mut changes, true);
        (loss, changes)
    }
}
