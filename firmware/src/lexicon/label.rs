//! What the flash holds for a label that was added at run time.
//!
//! It is two bytes of a mark, a byte for its task, the identity of the model that made it, a byte
//! for the length of its name, the name, and some of its examples. By the mark, those are:
//!
//! 1. The core's record of each.
//! 2. Two bytes for the length of a record, and then for each example its record, a byte for the
//!    length of its text, and the text.

#[cfg(feature = "labels")]
use crate::protocol::write_parts;

/// The second format of the flash, and kinds of record that are neither a word nor the lack of one.
pub(super) const MARKS: [[u8; 2]; 2] = [[2, 2], [2, 3]];

/// A stored label.
#[cfg(feature = "labels")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredLabel<'a> {
    pub task: u8,
    pub model: u64,
    pub name: &'a str,
    /// Only the second version, which alone is written, has this and the examples' texts.
    pub record_len: Option<u16>,
    pub examples: &'a [u8],
}

/// One example of a stored label.
#[cfg(feature = "labels")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredExample<'a> {
    pub record: &'a [u8],
    /// UTF-8, and empty if it was not kept.
    pub text: &'a [u8],
}

#[cfg(feature = "labels")]
impl<'a> StoredLabel<'a> {
    /// What is neither the name nor an example.
    pub(super) const HEAD_BYTES: usize = 14;

    pub(super) fn read(bytes: &'a [u8]) -> Option<Self> {
        let (&[_, kind, task, model @ .., length], rest) = bytes.split_first_chunk::<12>()?;
        let (name, mut examples) = rest.split_at_checked(length.into())?;
        let name = str::from_utf8(name).ok()?;
        let mut record_len = None;
        if kind == MARKS[1][1] {
            record_len = Some(u16::from_le_bytes(*examples.split_off(..2)?.first_chunk()?));
        }
        Some(Self { task, model: u64::from_le_bytes(model), name, record_len, examples })
    }

    /// Writes all but the examples at the front of `room`.
    pub(super) fn write_head(&self, room: &mut &mut [u8]) -> Option<()> {
        let model = self.model.to_le_bytes();
        let name = self.name.as_bytes();
        let record_len = self.record_len?.to_le_bytes();
        write_parts(
            &[&MARKS[1], &[self.task], &model, &[name.len() as u8], name, &record_len],
            room,
        )
    }

    /// Takes the first of its examples, whose records have so many bytes.
    #[inline(never)]
    pub fn take_example(&mut self, record_len: usize) -> Option<StoredExample<'a>> {
        self.examples.first()?;
        let has_texts = self.record_len.is_some();
        let record = self.examples.split_off(..record_len)?;
        let length = if has_texts { *self.examples.split_off_first()? } else { 0 };
        let text = self.examples.split_off(..length.into())?;
        Some(StoredExample { record, text }).filter(|_| has_texts || record_len > 0)
    }
}

#[cfg(feature = "labels")]
impl StoredExample<'_> {
    #[inline(never)]
    pub fn text(&self) -> &str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.record.len() + 1 + self.text.len()
    }

    pub(super) fn write(&self, room: &mut &mut [u8]) -> Option<()> {
        write_parts(&[self.record, &[self.text.len().try_into().ok()?], self.text], room)
    }
}
