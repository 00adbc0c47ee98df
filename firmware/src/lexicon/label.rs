//! What the flash holds for a label that was added at run time.
//!
//! It is two bytes of a mark, a byte for its task, the identity of the model that made it, a byte
//! for the length of its name, the name, and some of its examples. By the mark, those are:
//!
//! 1. The core's record of each.
//! 2. Two bytes for the length of a record, and then for each example its record, a byte for the
//!    length of its text, and the text.

use super::{FlashLexicon, KEY_BYTES, LABEL_TAG, Storage};
use crate::protocol::write_parts;
use crate::{Error, Result};

/// The second format of the flash, and a kind of record that is neither a word nor the lack of one.
/// Labels without texts have `[2, 2]`, and are only read.
const MARK: [u8; 2] = [2, 3];

/// What is neither the name nor an example.
const HEAD_BYTES: usize = 14;

pub(crate) struct StoredLabel<'a> {
    pub task: u8,
    pub model: u64,
    pub name: &'a str,
    /// Only a label with texts has this.
    pub record_len: Option<u16>,
    pub examples: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredExample<'a> {
    pub record: &'a [u8],
    /// UTF-8, and empty if it was not kept.
    pub text: &'a [u8],
}

impl<'a> StoredLabel<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (&[_, kind, task, model @ .., length], rest) = bytes.split_first_chunk::<12>()?;
        let (name, mut examples) = rest.split_at_checked(length.into())?;
        let name = str::from_utf8(name).ok()?;
        let mut record_len = None;
        if kind == MARK[1] {
            record_len = Some(u16::from_le_bytes(*examples.split_off(..2)?.first_chunk()?));
        }
        Some(Self { task, model: u64::from_le_bytes(model), name, record_len, examples })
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

impl StoredExample<'_> {
    #[inline(never)]
    pub fn text(&self) -> &str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.record.len() + 1 + self.text.len()
    }
}

impl<F: Storage> FlashLexicon<'_, F> {
    /// The label in `slot`, if there is one.
    pub fn label(&mut self, slot: u16) -> Result<Option<StoredLabel<'_>>> {
        match self.log.slots.get(usize::from(slot)) {
            Some(&slot) if slot.tag == Some(LABEL_TAG) => {
                StoredLabel::read(self.value(slot)?).map(Some).ok_or(Error::Unreadable)
            }
            _ => Ok(None),
        }
    }

    /// The bytes of examples that one slot holds for a label of this name.
    pub fn label_room(&self, name: &str) -> usize {
        self.share.saturating_sub(KEY_BYTES + HEAD_BYTES + name.len())
    }

    /// Adds `example` to the label in `slot`, or makes it the first there of a label with a `new` task,
    /// model and name.
    pub fn add_example(
        &mut self,
        slot: u16,
        new: Option<(u8, u64, &str)>,
        example: &StoredExample<'_>,
    ) -> Result<()> {
        let mut room = self.item.get_mut(KEY_BYTES..self.share).unwrap_or_default();
        let head = if let Some((task, model, name)) = new {
            let name = name.as_bytes();
            let record_len = &(example.record.len() as u16).to_le_bytes();
            let model = &model.to_le_bytes();
            write_parts(&[&MARK, &[task], model, &[name.len() as u8], name, record_len], &mut room)
        } else {
            // Reading it leaves it in the buffer.
            let label = self.label(slot)?.ok_or(Error::Flash)?;
            let kept = KEY_BYTES + HEAD_BYTES + label.name.len() + label.examples.len();
            room = self.item.get_mut(kept..self.share).unwrap_or_default();
            Some(())
        };
        let text_length = head.and(u8::try_from(example.text.len()).ok()).ok_or(Error::TooLarge)?;
        let written = write_parts(&[example.record, &[text_length], example.text], &mut room);
        let length = written.map(|()| self.share - KEY_BYTES - room.len());
        self.append(slot, Some(LABEL_TAG), length)
    }
}
