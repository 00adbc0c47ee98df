//! From the examples nearest to a question to each label's score.

use core::f32::consts::E;

use bytemuck::{Pod, Zeroable, cast_slice_mut};

use super::record::{Layout, Probe, has_wording};
use super::store::LabelStore;
use crate::Error;
use crate::kernel::{dot, exp, sqrt};
use crate::network::take;

/// The examples that decide. Solving over all of them gains about one answer in a hundred.
const NEAREST: usize = 24;

/// The most of them that one label has, so that its size is no evidence.
pub(crate) const NEAREST_OF_A_LABEL: usize = 10;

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
    slot: u16,
}

const HELD_FLOATS: usize = size_of::<Held>() / size_of::<f32>();

/// Zero for records that have nothing in common, and one for a record with itself. Its curve lets a
/// label have several ways of being said.
fn kernel(likeness: f32) -> f32 {
    (E * exp((likeness - 1.0).min(0.0)) - 1.0) / (E - 1.0)
}

/// Scores a task's labels for one word or request.
pub(crate) struct Chooser<'s> {
    question: &'s [u8],
    probe: Probe<'s>,
    /// Nearest first. The one after the first `count` lends its slot to the next example.
    held: &'s mut [Held],
    count: usize,
    records: &'s mut [u32],
    record_words: usize,
    solving: &'s mut [f32],
}

impl<'s> Chooser<'s> {
    pub(super) fn scratch_len(layout: Layout) -> usize {
        let holding = (NEAREST + 1) * (HELD_FLOATS + layout.words());
        Probe::scratch_len(layout) + holding + TRIANGLE + NEAREST
    }

    pub fn new(
        layout: Layout,
        question: &'s [u8],
        mut scratch: &'s mut [f32],
    ) -> Result<Self, Error> {
        let scratch = &mut scratch;
        let held = cast_slice_mut(take(scratch, (NEAREST + 1) * HELD_FLOATS)?);
        for (slot, held) in (0..).zip(&mut *held) {
            *held = Held { slot, ..Held::zeroed() };
        }
        let mut chooser = Self {
            question,
            held,
            count: 0,
            records: cast_slice_mut(take(scratch, (NEAREST + 1) * layout.words())?),
            probe: Probe::new(layout, take(scratch, Probe::scratch_len(layout))?),
            record_words: layout.words(),
            solving: take(scratch, TRIANGLE + NEAREST)?,
        };
        chooser.face_question()?;
        Ok(chooser)
    }

    /// Fills in each label's score, which is near one if it fits and zero if it does not. One that
    /// has none of the nearest examples gets `absent`.
    pub fn score(
        &mut self,
        labels: &dyn LabelStore,
        absent: f32,
        scores: &mut [f32],
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        labels.examples(false, &mut |one| outcome = outcome.and(self.offer(one.label, one.record)));
        outcome?;
        let sureness = self.probe.sureness();
        self.solve();

        scores.fill(absent);
        for (held, share) in self.held[..self.count].iter().zip(&self.solving[TRIANGLE..]) {
            if let Some(score) = scores.get_mut(usize::from(held.label)) {
                // A sentence that says little is like few others, but may still be like a word.
                let is_sentence = has_wording(record(self.records, self.record_words, held));
                let share = if is_sentence { *share } else { sureness * share };
                *score = if *score == absent { share } else { *score + share };
            }
        }
        self.face_question()
    }

    /// From -1 to 1: how like the question an example is.
    pub fn likeness(&mut self, record: &[u8]) -> Result<f32, Error> {
        let slot = self.held[self.count].slot;
        Ok(self.probe.likeness(store(self.records, self.record_words, slot, record)?))
    }

    fn face_question(&mut self) -> Result<(), Error> {
        let slot = self.held[self.count].slot;
        self.probe.set(store(self.records, self.record_words, slot, self.question)?);
        Ok(())
    }

    fn offer(&mut self, label: u16, record: &[u8]) -> Result<(), Error> {
        let likeness = self.likeness(record)?;
        let mut place = self.count;
        let slot = self.held[place].slot;
        while place > 0 && self.held[place - 1].likeness < likeness {
            self.held[place] = self.held[place - 1];
            place -= 1;
        }
        self.held[place] = Held { likeness, label, slot };
        if place == NEAREST {
            return Ok(());
        }

        let mut own = (0..=self.count).filter(|&place| self.held[place].label == label);
        match own.nth(NEAREST_OF_A_LABEL) {
            Some(extra) => (extra..self.count).for_each(|place| self.held.swap(place, place + 1)),
            None => self.count = NEAREST.min(self.count + 1),
        }
        Ok(())
    }

    /// Leaves, after the triangle, each held example's share of the question: `(K + ridge)⁻¹ k`.
    fn solve(&mut self) {
        let held = &self.held[..self.count];
        let record = |held| record(self.records, self.record_words, held);
        let (triangle, shares) = self.solving.split_at_mut(TRIANGLE);

        // Cholesky's factor, a row at a time, and the forward substitution with it.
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

        for i in (0..held.len()).rev() {
            let row = &triangle[row_start(i)..][..=i];
            shares[i] /= row[i];
            for j in 0..i {
                shares[j] -= row[j] * shares[i];
            }
        }
    }
}

fn record<'r>(records: &'r [u32], words: usize, held: &Held) -> &'r [u32] {
    &records[usize::from(held.slot) * words..][..words]
}

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

/// Copies `record` into a slot, which aligns it.
fn store<'r>(
    records: &'r mut [u32],
    words: usize,
    slot: u16,
    record: &[u8],
) -> Result<&'r [u32], Error> {
    let stored = &mut records[usize::from(slot) * words..][..words];
    if size_of_val(stored) != record.len() {
        return Err(Error::Dimensions);
    }
    cast_slice_mut(stored).copy_from_slice(record);
    Ok(stored)
}

#[cfg(test)]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::super::Wording;
    use super::*;
    use crate::{Example, Random};

    const LAYOUT: Layout = Layout { values: 24 };

    fn drawn(random: &mut Random) -> Vec<u32> {
        let values = [0.0; 24].map(|_| random.unit() - 0.3);
        let mut record = vec![0; LAYOUT.words()];
        LAYOUT.write(&values, 1.0, &Wording::default(), cast_slice_mut(&mut record)).unwrap();
        record
    }

    fn plain_kernel(first: &[u32], second: &[u32]) -> f64 {
        let scratch = &mut [0.0; 16];
        let mut probe = Probe::new(LAYOUT, scratch);
        probe.set(first);
        f64::from(probe.likeness(second)).exp_m1() / 1f64.exp_m1()
    }

    /// The definition, solved by Gauss and Seidel's iteration.
    fn plain_scores(question: &[u32], mut examples: Vec<(u16, Vec<u32>)>) -> [f64; 3] {
        let with_question = |record: &[u32]| plain_kernel(question, record);
        examples.sort_by(|a, b| with_question(&b.1).total_cmp(&with_question(&a.1)));
        let mut counts = [0; 3];
        examples.retain(|(label, _)| {
            counts[usize::from(*label)] += 1;
            counts[usize::from(*label)] <= NEAREST_OF_A_LABEL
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
        examples.iter().zip(shares).for_each(|(one, share)| scores[usize::from(one.0)] += share);
        scores
    }

    impl LabelStore for Vec<(u16, Vec<u32>)> {
        fn examples(&self, _: bool, visit: &mut dyn FnMut(Example<'_>)) {
            for (label, record) in self {
                visit(Example { label: *label, text: "", record: bytemuck::cast_slice(record) });
            }
        }

        fn name(&self, _: u16, _: &mut dyn FnMut(&str)) {}

        fn things(&self, _: &mut dyn FnMut(&str, &str)) {}
    }

    #[test]
    fn scores_follow_the_definition_in_any_order() {
        let random = &mut Random::new(3);
        for count in [0, 1, 5, NEAREST, 70, 200] {
            let question = drawn(random);
            let label = |at: u16| (at % 5).min(2);
            let mut examples: Vec<_> =
                (0..count as u16).map(|at| (label(at), drawn(random))).collect();
            let expected = plain_scores(&question, examples.clone());
            random.shuffle(&mut examples);

            let scratch = &mut vec![f32::NAN; Chooser::scratch_len(LAYOUT)];
            let mut chooser =
                Chooser::new(LAYOUT, bytemuck::cast_slice(&question), scratch).unwrap();
            let mut found = [f32::NAN; 3];
            chooser.score(&examples, 0.0, &mut found).unwrap();
            assert_eq!(chooser.likeness(&[0; 3]), Err(Error::Dimensions));
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((f64::from(found) - expected).abs() < 1e-4, "{count}: {found} {expected}");
            }
        }
    }
}
