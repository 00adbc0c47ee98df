//! What the flash holds for a slot. It starts with the version of its format.
//!
//! 1. In postcard, an entry, or none for a word that was forgotten.
//! 2. The same, then in postcard a history without its sentences. If the entry has evidence, its two
//!    vectors are empty, and follow here: a byte for their length, then each of them packed. The
//!    sentences take the rest.
//!
//! Packing wins the room for the sentences, so that a flash holds as many words in either format.

use crate::protocol::{Entry, Floats, History, KeptSentence, Sentences};
use crate::{Error, limits};

/// The most bytes of a word's sentences.
pub(crate) const SENTENCE_BYTES: usize = 512;

/// The key 2, version 1, presence 1, fingerprint 8, word length 1, method 1, sentences 5,
/// confidence 5, vector length 2, and 4 around the evidence.
const ENTRY_BYTES: usize = 30 + limits::WORD_BYTES;

/// The model 8, three settings, the empty sentences 1 and the vectors' length 1.
const HISTORY_BYTES: usize = 13;

const NO_FLOATS: Floats<'static> = Floats::from_bytes(&[]);

/// The most bytes of a slot's key and record in the first format, in a space of these dimensions.
pub(super) const fn largest_plain_bytes(dimensions: usize) -> usize {
    ENTRY_BYTES + 2 * size_of::<f32>() * dimensions
}

/// The same in the second format, the sentences aside.
pub(super) const fn largest_packed_bytes(dimensions: usize) -> usize {
    ENTRY_BYTES + HISTORY_BYTES + 2 * Floats::packed_bytes(dimensions)
}

/// A stored word.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub entry: Entry<'a>,
    pub history: History<'a>,
}

impl<'a> Record<'a> {
    /// The word in `bytes`, or none if it was forgotten.
    pub(super) fn read(bytes: &'a [u8]) -> Result<Option<Self>, Error> {
        let [version @ (1 | 2), rest @ ..] = bytes else { return Err(Error::Unreadable) };
        let (entry, rest) = postcard::take_from_bytes(rest).or(Err(Error::Unreadable))?;
        let Some(entry) = entry else { return Ok(None) };

        let mut record = Self { entry, history: History::UNRECORDED };
        if *version == 2 {
            record.read_history(rest).ok_or(Error::Unreadable)?;
        }
        Ok(Some(record))
    }

    fn read_history(&mut self, bytes: &'a [u8]) -> Option<()> {
        let (history, mut rest) = postcard::take_from_bytes(bytes).ok()?;
        if let Some(evidence) = &mut self.entry.evidence {
            let length = usize::from(*rest.split_off_first()?);
            self.entry.vector = Floats::unpack(&mut rest, length)?;
            evidence.sum = Floats::unpack(&mut rest, length)?;
        }
        self.history = History { sentences: Sentences(rest), ..history };
        Some(())
    }

    /// Writes the record of a forgotten word, and returns its length.
    pub(super) fn write_none(room: &mut [u8]) -> Option<usize> {
        *room.first_chunk_mut()? = [1, 0];
        Some(2)
    }

    /// Writes the record with `sentences` in place of its history's, and returns its length.
    ///
    /// A word with no history keeps the first format, and so every bit of its vectors.
    pub(super) fn write(&self, sentences: &[KeptSentence<'_>], room: &mut [u8]) -> Option<usize> {
        let is_plain = self.history.model == History::UNRECORDED.model && sentences.is_empty();
        let mut entry = self.entry;
        if let Some(evidence) = entry.evidence.as_mut().filter(|_| !is_plain) {
            evidence.sum = NO_FLOATS;
            entry.vector = NO_FLOATS;
        }

        let whole = room.len();
        let mut rest = room;
        *rest.split_off_first_mut()? = if is_plain { 1 } else { 2 };
        put(&Some(entry), &mut rest)?;
        if is_plain {
            return Some(whole - rest.len());
        }

        put(&History { sentences: Sentences(&[]), ..self.history }, &mut rest)?;
        if let Some(evidence) = &self.entry.evidence {
            *rest.split_off_first_mut()? = evidence.sum.len() as u8;
            self.entry.vector.pack(&mut rest)?;
            evidence.sum.pack(&mut rest)?;
        }
        let before = whole - rest.len();
        let most = rest.len().min(SENTENCE_BYTES);
        Some(before + Sentences::write(sentences, &mut rest[..most])?.0.len())
    }
}

/// Fills the front of `room` with `value`.
fn put(value: &impl serde::Serialize, room: &mut &mut [u8]) -> Option<()> {
    let length = postcard::to_slice(value, room).ok()?.len();
    room.split_off_mut(..length).map(drop)
}
