//! A learned word, as the wire and the flash both carry it.

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wug_core::{Cwi, Method, ModelId};

use super::{Sentences, write_parts};

/// A learned word.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<'a> {
    /// The fingerprint of the space that it was learned with.
    #[serde(with = "fixed")]
    pub space: u64,
    /// The spelling.
    pub word: &'a str,
    /// The method that last learned it.
    pub method: Method,
    /// The sentences that it was learned from.
    pub sentences: u32,
    /// How far the vector can be trusted, if the method says.
    pub confidence: Option<f32>,
    /// The vector. In a request it may be empty, for the device to conclude.
    pub vector: Floats<'a>,
    /// What later sentences add to, for a word learned by `wug`.
    pub evidence: Option<Evidence<'a>>,
}

/// The running state of a word learned by `wug`. Its vector follows from this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence<'a> {
    /// Over all of its sentences.
    #[serde(borrow)]
    pub sum: Floats<'a>,
    /// Whether spelling went into the vector.
    pub spelling: bool,
}

/// What an [`Entry`] was made from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct History<'a> {
    /// The bits of the [`ModelId`] that made it.
    #[serde(with = "fixed")]
    pub model: u64,
    /// How CWI was computed.
    pub cwi: Cwi,
    /// Whether the mean vector was removed from the rows that were summed.
    pub center: bool,
    /// Whether sentences with larger hashes than these were counted too.
    pub overflowed: bool,
    /// What a person said of it: a [`wug_core::Teaching`], as that is stored.
    pub teaching: &'a str,
    /// Its sentences, and its tombstones.
    pub sentences: Sentences<'a>,
}

impl History<'_> {
    /// That of a word which was stored without one.
    pub const UNRECORDED: Self = Self {
        model: ModelId::UNRECORDED.to_bits(),
        cwi: Cwi::Exact,
        center: false,
        overflowed: false,
        teaching: "",
        sentences: Sentences(&[]),
    };
}

/// A `u64` as eight little-endian bytes, which is how postcard writes an `f64`. That takes less flash
/// than `postcard::fixint`.
mod fixed {
    pub fn serialize<S: serde::Serializer>(bits: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(f64::from_bits(*bits))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        serde::Deserialize::deserialize(from).map(f64::to_bits)
    }
}

/// The values of a vector, in bytes that need not be aligned.
///
/// On the wire they are little-endian `f32`s. The flash may pack them into one or two bytes each.
#[derive(Clone, Copy, Debug)]
pub struct Floats<'a> {
    bytes: &'a [u8],
    /// The bytes of each value. Fewer than an `f32`'s hold a signed level.
    width: u8,
    /// What a level is worth.
    step: f32,
}

impl<'a> Floats<'a> {
    /// Borrows `values`.
    pub fn new(values: &'a [f32]) -> Self {
        Self::from_bytes(bytemuck::cast_slice(values))
    }

    pub(crate) const fn from_bytes(bytes: &'a [u8]) -> Self {
        Self { bytes, width: 4, step: 0.0 }
    }

    /// The values.
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len().checked_div(self.width.into()).unwrap_or(0)
    }

    fn get(&self, index: usize) -> f32 {
        let rest = self.bytes.get(index * usize::from(self.width)..).unwrap_or_default();
        match (self.width, rest) {
            (1, &[level, ..]) => f32::from(level as i8) * self.step,
            (2, &[low, high, ..]) => f32::from(i16::from_le_bytes([low, high])) * self.step,
            _ => rest.first_chunk().map_or(0.0, |&bytes| f32::from_le_bytes(bytes)),
        }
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

    /// The bytes that so many values take when packed into `width` bytes each.
    pub(crate) const fn packed_bytes(length: usize, width: u8) -> usize {
        size_of::<f32>() + length * width as usize
    }

    /// Fills the front of `room` with the step, then each value as a multiple of it, in one or two
    /// bytes.
    pub(crate) fn pack(&self, width: u8, room: &mut &mut [u8]) -> Option<()> {
        // Magnitudes order as their bits do, which a chip compares in less code.
        let largest = self.iter().fold(0, |largest, value| value.abs().to_bits().max(largest));
        let top_level = if width == 1 { i8::MAX.into() } else { i32::from(i16::MAX) };
        // A little over the top level, so that no level times the step overflows.
        let step = f32::from_bits(largest) / (top_level as f32 + 0.01);

        write_parts(&[&step.to_le_bytes()], room)?;
        for steps in self.iter().map(|value| value / step) {
            let level = ((steps + 0.5f32.copysign(steps)) as i32).max(-top_level).min(top_level);
            for byte in 0..width {
                *room.split_off_first_mut()? = (level >> (8 * byte)) as u8;
            }
        }
        Some(())
    }

    /// Takes `length` values that [`Floats::pack`] wrote off the front of `bytes`.
    pub(crate) fn unpack(bytes: &mut &'a [u8], length: usize, width: u8) -> Option<Self> {
        let packed = bytes.split_off(..Self::packed_bytes(length, width))?;
        let (step, levels) = packed.split_first_chunk()?;
        Some(Self { bytes: levels, width, step: f32::from_le_bytes(*step) })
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
            for (width, steps) in [(1, 253.0), (2, 65_000.0)] {
                let mut bytes = [0; Floats::packed_bytes(3, 2)];
                Floats::new(&values).pack(width, &mut &mut bytes[..]).unwrap();
                let unpacked = Floats::unpack(&mut &bytes[..], 3, width).unwrap();

                let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
                for (found, value) in unpacked.iter().zip(values) {
                    assert!((found - value).abs() <= largest / steps, "{found} for {value}");
                }
            }
        }
    }
}
