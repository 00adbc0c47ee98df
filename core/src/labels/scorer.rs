//! From the examples nearest to a question to each label's score.

use core::f32::consts::E;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::record::{self, Head, Probe};
use crate::kernel::{Nibbles, add_scaled, dot, exp, sqrt};
use crate::network::take;
use crate::{Error, Example};

/// The examples that decide. Solving over all of them gains about one answer in a hundred.
const NEAREST: usize = 24;

/// The most of them that one label has, so that its size is no evidence.
pub(super) const NEAREST_OF_A_LABEL: usize = 10;

/// How far an example's label is doubted, against a kernel of one with itself.
const RIDGE: f32 = 0.4;

/// The lower triangle of the nearest examples' kernel matrix.
const TRIANGLE: usize = NEAREST * (NEAREST + 1) / 2;

/// One of the nearest examples.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Held {
    likeness: f32,
    label: u16,
    /// Where its record is.
    room: u16,
}

const HELD_FLOATS: usize = (NEAREST + 1) * size_of::<Held>() / size_of::<f32>();

/// Zero for records that have nothing in common, and one for a record with itself. Its curve lets a
/// label have several ways of being said.
fn kernel(likeness: f32) -> f32 {
    (E * exp((likeness - 1.0).min(0.0)) - 1.0) / (E - 1.0)
}

/// Scores a task's labels for one word or request.
pub(super) struct Scorer<'s> {
    question: &'s [u8],
    probe: Probe<'s>,
    /// Nearest first. The one after the first `count` lends its room to the next example.
    held: &'s mut [Held],
    count: usize,
    /// Copies, since a chip's store has only one record in memory at a time.
    records: &'s mut [u32],
    solving: &'s mut [f32],
}

impl<'s> Scorer<'s> {
    pub fn scratch_len(values: usize) -> usize {
        let holding = HELD_FLOATS + (NEAREST + 1) * record::words(values);
        Nibbles::storage_len(values) + holding + TRIANGLE + NEAREST
    }

    /// `question` is a record of so many `values`.
    pub fn new(
        values: usize,
        question: &'s [u8],
        mut scratch: &'s mut [f32],
    ) -> Result<Self, Error> {
        if question.len() != record::words(values) * size_of::<u32>() {
            return Err(Error::Dimensions);
        }
        let mut scorer = Self {
            question,
            probe: Probe::new(values, take(&mut scratch, Nibbles::storage_len(values))?),
            held: cast_slice_mut(take(&mut scratch, HELD_FLOATS)?),
            count: 0,
            records: cast_slice_mut(take(&mut scratch, (NEAREST + 1) * record::words(values))?),
            solving: take(&mut scratch, TRIANGLE + NEAREST)?,
        };
        (0..).zip(&mut *scorer.held).for_each(|(room, held)| held.room = room);
        scorer.face_question();
        Ok(scorer)
    }

    fn face_question(&mut self) {
        let spare = self.copy(self.question);
        self.probe.set(&self.records[spare]);
    }

    /// Puts `record` in the spare room, which aligns it, and says where that is.
    fn copy(&mut self, record: &[u8]) -> core::ops::Range<usize> {
        let words = self.question.len() / size_of::<u32>();
        let start = usize::from(self.held[self.count].room) * words;
        let room: &mut [u8] = cast_slice_mut(&mut self.records[start..][..words]);
        if room.len() == record.len() {
            room.copy_from_slice(record)
        } else {
            room.fill(0)
        }
        start..start + words
    }

    /// From -1 to 1: how like the question an example is.
    pub fn likeness(&mut self, record: &[u8]) -> f32 {
        let spare = self.copy(record);
        self.probe.likeness(&self.records[spare])
    }

    /// Holds on to `example` while it is among the nearest.
    pub fn offer(&mut self, Example { label, record, .. }: Example<'_>) {
        let likeness = self.likeness(record);
        let mut place = self.count;
        let room = self.held[place].room;
        while place > 0 && self.held[place - 1].likeness < likeness {
            self.held[place] = self.held[place - 1];
            place -= 1;
        }
        self.held[place] = Held { likeness, label, room };
        if place < NEAREST {
            let mut own = (0..self.count + 1).filter(|&place| self.held[place].label == label);
            match own.nth(NEAREST_OF_A_LABEL) {
                Some(extra) => (extra..self.count).for_each(|at| self.held.swap(at, at + 1)),
                None => self.count = NEAREST.min(self.count + 1),
            }
        }
    }

    /// Fills in each label's score, which is near one if it fits and zero if it does not. One that
    /// has none of the nearest examples gets `absent`.
    pub fn score(&mut self, absent: f32, scores: &mut [f32]) {
        let held = &self.held[..self.count];
        let words = self.question.len() / size_of::<u32>();
        let record = |held: &Held| &self.records[usize::from(held.room) * words..][..words];
        let row_start = |row: usize| row * (row + 1) / 2;
        let (triangle, shares) = self.solving.split_at_mut(TRIANGLE);
        let sureness = self.probe.head.sureness;

        // The examples' shares of the question are `(K + ridge)⁻¹ k`. First Cholesky's factor, a row
        // at a time, and the forward substitution with it.
        for (i, example) in held.iter().enumerate() {
            let (above, row) = triangle.split_at_mut(row_start(i));
            self.probe.set(record(example));
            for (j, other) in held[..i].iter().enumerate() {
                let other_row = &above[row_start(j)..][..=j];
                let entry = kernel(self.probe.likeness(record(other)));
                row[j] = (entry - dot(&row[..j], other_row)) / other_row[j];
            }
            // Words and sentences together need not make a true kernel matrix.
            row[i] = sqrt((1.0 + RIDGE - dot(&row[..i], &row[..i])).max(RIDGE));
            shares[i] = (kernel(example.likeness) - dot(&row[..i], &shares[..i])) / row[i];
        }

        scores.fill(absent);
        for (i, example) in held.iter().enumerate().rev() {
            let row = &triangle[row_start(i)..][..=i];
            let mut share = shares[i] / row[i];
            add_scaled(&mut shares[..i], -share, row);
            // A sentence that says little is like few others, but may still be like a word.
            if !Head::of(cast_slice(record(example))).has_wording() {
                share *= sureness;
            }
            if let Some(score) = scores.get_mut(usize::from(example.label)) {
                *score = if *score == absent { share } else { *score + share };
            }
        }
        self.face_question();
    }
}

#[cfg(test)]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::*;
    use crate::{Random, Wording};

    const VALUES: usize = 24;

    fn drawn(random: &mut Random) -> Vec<u32> {
        let values = [0.0; VALUES].map(|_| random.unit() - 0.3);
        let mut record = vec![0; record::words(VALUES)];
        record::write(&values, 1.0, &Wording::default(), cast_slice_mut(&mut record)).unwrap();
        record
    }

    fn plain_kernel(first: &[u32], second: &[u32]) -> f64 {
        let scratch = &mut [0.0; 16];
        let mut probe = Probe::new(VALUES, scratch);
        probe.set(first);
        f64::from(probe.likeness(second)).exp_m1() / 1f64.exp_m1()
    }

    /// The definition, solved by Gauss and Seidel's iteration.
    fn plain_scores(question: &[u32], mut examples: Vec<(usize, Vec<u32>)>) -> [f64; 3] {
        let with_question = |record: &[u32]| plain_kernel(question, record);
        examples.sort_by(|a, b| with_question(&b.1).total_cmp(&with_question(&a.1)));
        let mut counts = [0; 3];
        examples.retain(|&(label, _)| {
            counts[label] += 1;
            counts[label] <= NEAREST_OF_A_LABEL
        });
        examples.truncate(NEAREST);
        let mut shares = vec![0.0; examples.len()];
        for i in (0..examples.len()).cycle().take(200 * NEAREST) {
            let own = &examples[i].1;
            let terms = examples.iter().zip(&shares);
            let fitted: f64 = terms.map(|(other, share)| plain_kernel(own, &other.1) * share).sum();
            let miss = with_question(own) - fitted - f64::from(RIDGE) * shares[i];
            shares[i] += miss / f64::from(1.0 + RIDGE);
        }

        let mut scores = [0.0; 3];
        examples.iter().zip(shares).for_each(|(one, share)| scores[one.0] += share);
        scores
    }

    #[test]
    fn scores_follow_the_definition_in_any_order() {
        let random = &mut Random::new(3);
        for count in [0, 1, 5, NEAREST, 70, 200] {
            let question = drawn(random);
            let mut examples: Vec<_> =
                (0..count).map(|at| (2.min(at % 5), drawn(random))).collect();
            let expected = plain_scores(&question, examples.clone());
            random.shuffle(&mut examples);

            let scratch = &mut vec![f32::NAN; Scorer::scratch_len(VALUES)];
            let mut scorer = Scorer::new(VALUES, cast_slice(&question), scratch).unwrap();
            for (label, record) in &examples {
                scorer.offer(Example {
                    label: *label as u16,
                    text: "",
                    record: cast_slice(record),
                });
            }
            let mut found = [f32::NAN; 3];
            scorer.score(0.0, &mut found);
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((f64::from(found) - expected).abs() < 1e-4, "{count}: {found} {expected}");
            }
        }
    }
}
