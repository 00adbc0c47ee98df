//! What the flash holds for a slot: a format version, then in postcard an entry, or none for a
//! word that was forgotten.

use sequential_storage::map::{SerializationError, Value};

use crate::limits;
use crate::protocol::Entry;

const FORMAT: u8 = 1;

/// The most bytes of a slot's key and record, in a space of these dimensions.
pub(super) const fn largest_bytes(dimensions: usize) -> usize {
    // Key 2, format 1, presence 1, fingerprint 8, word length 1, method 1, sentences 5,
    // confidence 5, vector length 2, and 4 around the evidence.
    30 + limits::WORD_BYTES + 2 * 4 * dimensions
}

pub(super) struct Record<'a>(pub Option<Entry<'a>>);

impl<'a> Value<'a> for Record<'a> {
    fn serialize_into(&self, buffer: &mut [u8]) -> Result<usize, SerializationError> {
        let written = postcard::to_slice(&(FORMAT, &self.0), buffer);
        written.map(|bytes| bytes.len()).map_err(|_| SerializationError::BufferTooSmall)
    }

    fn deserialize_from(buffer: &'a [u8]) -> Result<(Self, usize), SerializationError> {
        let [FORMAT, entry @ ..] = buffer else { return Err(SerializationError::InvalidFormat) };
        let entry = postcard::from_bytes(entry).map_err(|_| SerializationError::InvalidFormat)?;
        Ok((Self(entry), buffer.len()))
    }
}
