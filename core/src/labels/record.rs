//! An example or a question in a few bytes: its lengths, its wording, and four bits for each value.

use bytemuck::{Pod, Zeroable};

use super::wording::{self, WORDS, Wording};
use crate::Error;
use crate::kernel::{Nibbles, dot, sqrt};
use crate::table::{I4_MIDDLE, i4_level};

/// What a level is worth, in multiples of the values' root mean square.
const STEP: f32 = 0.42;

/// The share of the likeness of two records that comes from their wordings, if both have one.
const WORDING_SHARE: f32 = 0.37;

/// What comes before a record's levels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    /// One over the length of the levels and of the wording, or zero for nothing.
    inverse_lengths: [f32; 2],
    /// From 0 to 1: how much the word's sentences say. It scales the scores of a question.
    sureness: f32,
    wording: [u16; WORDS],
}

const HEAD_WORDS: usize = size_of::<Head>() / size_of::<u32>();

/// The shape of one labeller's records.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub values: usize,
}

impl Layout {
    /// The 32-bit words that hold a record's levels.
    pub fn level_words(self) -> usize {
        self.values.div_ceil(8)
    }

    pub fn words(self) -> usize {
        HEAD_WORDS + self.level_words()
    }

    pub fn bytes(self) -> usize {
        self.words() * size_of::<u32>()
    }

    pub fn write(
        self,
        values: &[f32],
        sureness: f32,
        wording: &Wording,
        record: &mut [u8],
    ) -> Result<(), Error> {
        if values.len() != self.values || record.len() != self.bytes() {
            return Err(Error::Dimensions);
        }
        let step = STEP * sqrt(dot(values, values) / values.len() as f32);
        let (head, levels) = record.split_at_mut(size_of::<Head>());
        levels.fill(0);
        let mut squares = 0.0;
        for (at, &value) in values.iter().enumerate() {
            let level = i4_level(value, step);
            levels[at / 2] |= level << (at % 2 * 4);
            squares += (f32::from(level) - I4_MIDDLE) * (f32::from(level) - I4_MIDDLE);
        }

        let wording = wording.stored();
        let squares =
            [if step > 0.0 { squares } else { 0.0 }, wording::product(&wording, &wording) as f32];
        let inverse_lengths = squares.map(|sum| if sum > 0.0 { sqrt(sum).recip() } else { 0.0 });
        head.copy_from_slice(bytemuck::bytes_of(&Head { inverse_lengths, sureness, wording }));
        Ok(())
    }
}

fn parts(record: &[u32]) -> Option<(&Head, &[u32])> {
    let (head, levels) = record.split_first_chunk::<HEAD_WORDS>()?;
    Some((bytemuck::cast_ref(head), levels))
}

pub(super) fn has_wording(record: &[u32]) -> bool {
    parts(record).is_some_and(|(head, _)| head.inverse_lengths[1] > 0.0)
}

/// [`has_wording`] for a record that may not be aligned.
pub(super) fn is_worded(record: &[u8]) -> bool {
    unaligned_head(record).inverse_lengths[1] > 0.0
}

/// Whether the text of a record had `word`, or one that starts like it.
pub(crate) fn holds_word(record: &[u8], word: &str) -> bool {
    wording::holds(&unaligned_head(record).wording, word)
}

fn unaligned_head(record: &[u8]) -> Head {
    record.get(..size_of::<Head>()).map_or(Head::zeroed(), bytemuck::pod_read_unaligned)
}

/// One record, laid out to be compared with many.
pub(super) struct Probe<'s> {
    head: Head,
    values: usize,
    levels: Nibbles<'s>,
}

impl<'s> Probe<'s> {
    pub fn scratch_len(layout: Layout) -> usize {
        Nibbles::storage_len(layout.values)
    }

    /// `scratch` has [`Probe::scratch_len`].
    pub fn new(layout: Layout, scratch: &'s mut [f32]) -> Self {
        Self { head: Head::zeroed(), values: layout.values, levels: Nibbles::new(scratch) }
    }

    pub fn set(&mut self, record: &[u32]) {
        let Some((&head, levels)) = parts(record) else { return };
        self.head = head;
        self.levels.set(levels, self.values);
    }

    pub fn sureness(&self) -> f32 {
        self.head.sureness
    }

    /// From -1 to 1, whatever bytes `record` holds.
    #[inline(never)]
    pub fn likeness(&self, record: &[u32]) -> f32 {
        let Some((head, levels)) = parts(record) else { return 0.0 };
        let inverse_lengths = |part| self.head.inverse_lengths[part] * head.inverse_lengths[part];
        let mut likeness = self.levels.dot(levels) * inverse_lengths(0);
        if inverse_lengths(1) > 0.0 {
            let shared = wording::product(&self.head.wording, &head.wording) as f32;
            likeness += WORDING_SHARE * (shared * inverse_lengths(1) - likeness);
        }
        if likeness.abs() < 1.01 { likeness } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Random, cosine};

    #[test]
    fn likeness_is_the_cosine_of_the_values() {
        let layout = Layout { values: 125 };
        let record = |values: &[f32]| {
            let mut record = [0u32; HEAD_WORDS + 16];
            layout
                .write(values, 1.0, &Wording::default(), bytemuck::cast_slice_mut(&mut record))
                .unwrap();
            record
        };
        let mut random = Random::new(1);
        let first = [0.0; 125].map(|_| random.unit() - 0.5);
        let scratch = &mut [0.0; 64];
        let mut probe = Probe::new(layout, scratch);
        probe.set(&record(&first));

        for share in [-1.0, 0.0, 0.5, 3.0] {
            let second = first.map(|value| share * value + random.unit() - 0.5);
            assert!((probe.likeness(&record(&second)) - cosine(&first, &second)).abs() < 0.04);
        }
        assert!((probe.likeness(&record(&first)) - 1.0).abs() < 1e-5);
        assert_eq!(probe.likeness(&record(&[0.0; 125])), 0.0);
        assert_eq!(probe.likeness(&[u32::MAX; HEAD_WORDS + 16]), 0.0);
    }
}
