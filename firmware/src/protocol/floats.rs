//! A vector, read where it lies.

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The largest level of a packed value.
const TOP_LEVEL: f32 = i16::MAX as f32;

/// The values of a vector, in bytes that need not be aligned.
///
/// On the wire they are little-endian `f32`s. The flash may pack them into half of that.
#[derive(Clone, Copy, Debug)]
pub struct Floats<'a> {
    bytes: &'a [u8],
    /// What a level is worth, if the bytes are `i16` levels.
    step: Option<f32>,
}

impl<'a> Floats<'a> {
    /// Borrows `values`.
    pub fn new(values: &'a [f32]) -> Self {
        Self::from_bytes(bytemuck::cast_slice(values))
    }

    pub(crate) const fn from_bytes(bytes: &'a [u8]) -> Self {
        Self { bytes, step: None }
    }

    /// The values.
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len() / if self.step.is_some() { 2 } else { 4 }
    }

    fn get(&self, index: usize) -> f32 {
        let value = match self.step {
            Some(step) => {
                let level = self.bytes.as_chunks().0.get(index);
                level.map(|&level| f32::from(i16::from_le_bytes(level)) * step)
            }
            None => self.bytes.as_chunks().0.get(index).map(|&bytes| f32::from_le_bytes(bytes)),
        };
        value.unwrap_or(0.0)
    }

    /// Whether these are exactly `length` finite `f32`s.
    pub(crate) fn is_vector_of(&self, length: usize) -> bool {
        self.bytes.len() == 4 * length && (0..length).all(|index| self.get(index).is_finite())
    }

    pub(crate) fn copy_to(&self, vector: &mut [f32]) {
        for (index, value) in vector.iter_mut().enumerate() {
            *value = self.get(index);
        }
    }

    /// The bytes that so many values take when packed.
    pub(crate) const fn packed_bytes(length: usize) -> usize {
        size_of::<f32>() + length * size_of::<i16>()
    }

    /// Fills the front of `room` with the step, then each value as a multiple of it.
    pub(crate) fn pack(&self, room: &mut &mut [u8]) -> Option<()> {
        // Magnitudes order as their bits do, which a chip compares in less code.
        let mut largest = 0;
        for index in 0..self.len() {
            largest = self.get(index).abs().to_bits().max(largest);
        }
        // A little over the top level, so that no level times the step overflows.
        let step = f32::from_bits(largest) / (TOP_LEVEL + 0.5);

        let packed = room.split_off_mut(..Self::packed_bytes(self.len()))?;
        let (first, levels) = packed.split_first_chunk_mut()?;
        *first = step.to_le_bytes();
        for (index, level) in levels.as_chunks_mut().0.iter_mut().enumerate() {
            let steps = self.get(index) / step;
            *level = ((steps + 0.5f32.copysign(steps)) as i16).max(-i16::MAX).to_le_bytes();
        }
        Some(())
    }

    /// Takes `length` values that [`Floats::pack`] wrote off the front of `bytes`.
    pub(crate) fn unpack(bytes: &mut &'a [u8], length: usize) -> Option<Self> {
        let (step, levels) = bytes.split_off(..Self::packed_bytes(length))?.split_first_chunk()?;
        Some(Self { bytes: levels, step: Some(f32::from_le_bytes(*step)) })
    }
}

impl PartialEq for Floats<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Serialize for Floats<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let length = 4 * self.len();
        let mut bytes = serializer.serialize_seq(Some(length))?;
        for at in 0..length {
            bytes.serialize_element(&self.get(at / 4).to_le_bytes()[at % 4])?;
        }
        bytes.end()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Floats<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Self::from_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_is_off_by_half_a_step_at_most() {
        for values in
            [[1.0, -0.3, 1e-7], [0.0; 3], [f32::MIN, f32::MAX, 1e37], [1e-30, 0.0, -2e-30]]
        {
            let mut bytes = [0; Floats::packed_bytes(3)];
            Floats::new(&values).pack(&mut &mut bytes[..]).unwrap();
            let unpacked = Floats::unpack(&mut &bytes[..], 3).unwrap();

            let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
            for (found, value) in unpacked.iter().zip(values) {
                assert!((found - value).abs() <= largest / 65_000.0, "{found} for {value}");
            }
        }
    }
}
