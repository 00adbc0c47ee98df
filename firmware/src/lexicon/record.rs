//! What the flash holds for a slot. It starts with the version of its format.
//!
//! 1. In postcard, an entry, or none for a word that was forgotten.
//! 2. The same, then in postcard a history without its sentences, and a byte for the width of a
//!    packed value. Unless that is zero, the entry's vectors are empty, and follow here: a byte for
//!    their length (zero for 256), then each of them packed. The sentences take the rest.
//!
//! A forgotten word leaves a record with no vector, under a name that does not give it away.
//!
//! Packing wins the room for the sentences, so that a flash holds as many words in either format.

use wug_core::{Method, ModelId, Space, Teaching, network};

use crate::protocol::{Entry, Floats, History, Kept, Sentences, write_parts};
use crate::{Error, Result, limits};

/// About the most bytes of the sentences in a compact record.
const COMPACT_SENTENCE_BYTES: usize = 126;

/// A record of more dimensions than these always has a byte for each value, so that a wider space
/// holds as many words. It has this much for its teaching and sentences.
const NARROW_DIMENSIONS: usize = 72;
const WIDE_SENTENCE_BYTES: usize = 320;

/// The key 2, version 1, presence 1, fingerprint 8, word length 1, method 1, sentences 5,
/// confidence 5, vector length 2, and 4 around the evidence.
const ENTRY_BYTES: usize = 30 + limits::WORD_BYTES;

/// The model 8, three settings, two empty lists, and the vectors' width and length.
const HISTORY_BYTES: usize = 15;

const NO_FLOATS: Floats<'static> = Floats::from_bytes(&[]);

/// The most bytes of a slot's key and record in the first format, in a space of these dimensions.
pub(super) const fn largest_plain_bytes(dimensions: usize) -> usize {
    ENTRY_BYTES + 2 * size_of::<f32>() * dimensions
}

/// The same in the second format, the teaching and the sentences aside.
pub(super) const fn largest_packed_bytes(dimensions: usize) -> usize {
    let width = if dimensions > NARROW_DIMENSIONS { 1 } else { 2 };
    ENTRY_BYTES + HISTORY_BYTES + 2 * Floats::packed_bytes(dimensions, width)
}

/// The room that each word is given.
pub(super) const fn largest_bytes(dimensions: usize) -> usize {
    if dimensions > NARROW_DIMENSIONS {
        largest_packed_bytes(dimensions) + WIDE_SENTENCE_BYTES
    } else {
        largest_plain_bytes(dimensions)
    }
}

pub(super) fn names_tombstones(word: &str) -> bool {
    word.as_bytes().first() == Some(&0)
}

/// A stored word.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub entry: Entry<'a>,
    pub history: History<'a>,
}

impl<'a> Record<'a> {
    /// The word in `bytes`, or none if it was forgotten.
    pub(super) fn read(bytes: &'a [u8]) -> Result<Option<Self>> {
        // The second byte is an option's, and says whether that holds anything.
        let (version, rest) = match bytes {
            [1 | 2, 0, ..] => return Ok(None),
            [version @ (1 | 2), 1, rest @ ..] => (version, rest),
            _ => return Err(Error::Unreadable),
        };
        let (entry, rest) = postcard::take_from_bytes(rest).or(Err(Error::Unreadable))?;
        let mut record = Self { entry, history: History::UNRECORDED };
        if *version == 2 {
            record.read_history(rest).ok_or(Error::Unreadable)?;
        }
        Ok(Some(record))
    }

    pub fn is_forgotten(&self) -> bool {
        names_tombstones(self.entry.word)
    }

    /// What its sentences gave, whatever it was taught.
    pub fn evidence(&self) -> Option<Floats<'a>> {
        let own = (self.entry.method != Method::Wug).then_some(self.entry.vector);
        self.entry.evidence.map(|evidence| evidence.sum).or(own)
    }

    /// Whether it has a vector, which a word of which things were only ruled out lacks.
    pub fn has_vector(&self) -> bool {
        !crate::TEACHING
            || self.entry.sentences > 0
            || self.entry.vector.iter().any(|value| value != 0.0)
    }

    pub fn teaching(&self) -> Teaching<'a> {
        Teaching::from_stored(self.history.teaching)
    }

    /// Whether it has a vector that means something in `space`.
    pub fn is_usable_in(&self, space: &Space<'_>) -> bool {
        self.entry.space == space.fingerprint() && self.has_vector()
    }

    /// Whether `space` holds the model that made it, so that more sentences may be added to it.
    pub fn is_current(&self, space: &Space<'_>) -> bool {
        let method = self.entry.method;
        let is_same_model = match ModelId::from_bits(self.history.model) {
            // Only the first network was ever stored without its identity.
            ModelId::UNRECORDED => {
                method != Method::Wug || network::version(space) == network::pooling::VERSION
            }
            model => model == ModelId::of(space, method),
        };
        is_same_model && self.entry.space == space.fingerprint()
    }

    /// Whether it has evidence that `wug` in `space` can add to.
    pub fn has_current_evidence(&self, space: &Space<'_>) -> bool {
        self.entry.method == Method::Wug && self.entry.evidence.is_some() && self.is_current(space)
    }

    fn read_history(&mut self, bytes: &'a [u8]) -> Option<()> {
        let (history, mut rest) = postcard::take_from_bytes(bytes).ok()?;
        let width = *rest.split_off_first()?;
        if width > 0 {
            let length = usize::from(rest.split_off_first()?.wrapping_sub(1)) + 1;
            self.entry.vector = Floats::unpack(&mut rest, length, width)?;
            if let Some(evidence) = &mut self.entry.evidence {
                evidence.sum = Floats::unpack(&mut rest, length, width)?;
            }
        }
        self.history = History { sentences: Sentences(rest), ..history };
        Some(())
    }

    /// Writes the record of a forgotten word, and returns its length.
    pub(super) fn write_none(room: &mut [u8]) -> Option<usize> {
        *room.first_chunk_mut()? = [1, 0];
        Some(2)
    }

    /// Writes the record with `kept` in place of its history's sentences, and returns its length.
    ///
    /// A narrow word with no history keeps the first format, and so every bit of its vectors. A `compact`
    /// record halves the bytes of its vectors, and keeps less text.
    pub(super) fn write(&self, kept: &Kept, compact: bool, room: &mut [u8]) -> Option<usize> {
        let is_wide = self.entry.vector.len() > NARROW_DIMENSIONS;
        let is_plain = !is_wide
            && self.history.model == History::UNRECORDED.model
            && self.history.teaching.is_empty()
            && kept.sum.hashes().is_empty()
            && kept.tombstones.0.is_empty();
        let width = match (self.entry.evidence.is_some(), compact) {
            _ if is_plain || self.is_forgotten() => 0,
            (has_evidence, _) if is_wide => 2 - u8::from(has_evidence),
            (false, false) => 0,
            (true, true) => 1,
            _ => 2,
        };
        let mut entry = self.entry;
        if width > 0 {
            entry.vector = NO_FLOATS;
            entry.evidence.iter_mut().for_each(|evidence| evidence.sum = NO_FLOATS);
        }

        let whole = room.len();
        let mut rest = room;
        write_parts(&[&[if is_plain { 1 } else { 2 }, 1]], &mut rest)?;
        put(&entry, &mut rest)?;
        if is_plain {
            return Some(whole - rest.len());
        }

        put(&History { sentences: Sentences(&[]), ..self.history }, &mut rest)?;
        *rest.split_off_first_mut()? = width;
        if width > 0 {
            *rest.split_off_first_mut()? = self.entry.vector.len() as u8;
            self.entry.vector.pack(width, &mut rest)?;
            if let Some(evidence) = &self.entry.evidence {
                evidence.sum.pack(width, &mut rest)?;
            }
        }
        let budget = if compact { COMPACT_SENTENCE_BYTES } else { limits::TEXT_BYTES };
        Some(whole - rest.len() + kept.write(rest, budget))
    }
}

/// Fills the front of `room` with `value`.
fn put(value: &impl serde::Serialize, room: &mut &mut [u8]) -> Option<()> {
    let length = postcard::to_slice(value, room).ok()?.len();
    room.split_off_mut(..length).map(drop)
}
