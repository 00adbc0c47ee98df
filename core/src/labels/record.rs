//! An example or a question in a few bytes: its lengths, its wording, and four bits for each value.

use bytemuck::{Pod, Zeroable};

use super::wording::{self, Wording};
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
pub(super) struct Head {
    /// One over the length of the levels and of the wording, or zero for nothing.
    inverse_lengths: [f32; 2],
    /// From 0 to 1: how much the word's sentences say. It scales the scores of a question.
    pub sureness: f32,
    pub wording: wording::Stored,
}

const HEAD_WORDS: usize = size_of::<Head>() / size_of::<u32>();

impl Head {
    pub fn of(record: &[u8]) -> Self {
        record.get(..size_of::<Self>()).map_or(Self::zeroed(), bytemuck::pod_read_unaligned)
    }

    pub fn has_wording(&self) -> bool {
        self.inverse_lengths[1] > 0.0
    }
}

/// The 32-bit words of a record of so many `values`.
pub(super) fn words(values: usize) -> usize {
    HEAD_WORDS + values.div_ceil(8)
}

pub(super) fn write(
    values: &[f32],
    sureness: f32,
    wording: &Wording,
    record: &mut [u8],
) -> Result<(), Error> {
    if record.len() != words(values.len()) * size_of::<u32>() {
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
    let of_wording = wording::product(&wording, u64::MAX, &wording) as f32;
    let squares = [if step > 0.0 { squares } else { 0.0 }, of_wording];
    let inverse_lengths = squares.map(|sum| if sum > 0.0 { sqrt(sum).recip() } else { 0.0 });
    head.copy_from_slice(bytemuck::bytes_of(&Head { inverse_lengths, sureness, wording }));
    Ok(())
}

/// One record, laid out to be compared with many.
pub(super) struct Probe<'s> {
    pub head: Head,
    sieve: u64,
    values: usize,
    levels: Nibbles<'s>,
}

impl<'s> Probe<'s> {
    /// `scratch` has [`Nibbles::storage_len`].
    pub fn new(values: usize, scratch: &'s mut [f32]) -> Self {
        Self { head: Head::zeroed(), sieve: 0, values, levels: Nibbles::new(scratch) }
    }

    pub fn set(&mut self, record: &[u32]) {
        self.head = Head::of(bytemuck::cast_slice(record));
        self.sieve = wording::sieve(&self.head.wording);
        self.levels.set(record.get(HEAD_WORDS..).unwrap_or_default(), self.values);
    }

    /// From -1 to 1, whatever bytes `record` holds.
    #[inline(never)]
    pub fn likeness(&self, record: &[u32]) -> f32 {
        let Some((head, levels)) = record.split_first_chunk::<HEAD_WORDS>() else { return 0.0 };
        let head: &Head = bytemuck::cast_ref(head);
        let inverse_lengths = |part| self.head.inverse_lengths[part] * head.inverse_lengths[part];
        let mut likeness = self.levels.dot(levels) * inverse_lengths(0);
        if inverse_lengths(1) > 0.0 {
            let shared = wording::product(&self.head.wording, self.sieve, &head.wording) as f32;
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
        let record = |values: &[f32]| {
            let mut record = [0u32; HEAD_WORDS + 16];
            write(values, 1.0, &Wording::default(), bytemuck::cast_slice_mut(&mut record)).unwrap();
            record
        };
        let mut random = Random::new(1);
        let first = [0.0; 125].map(|_| random.unit() - 0.5);
        let scratch = &mut [0.0; 64];
        let mut probe = Probe::new(125, scratch);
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
