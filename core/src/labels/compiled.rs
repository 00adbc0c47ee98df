//! Labels that a host compiled into a section of the space.

use bytemuck::{Pod, Zeroable};

use super::{Example, Labeller, Task};
use crate::space::format::Tag;
use crate::{Error, Space};

/// What a section of labels starts with. After it come each example's record, each one's label as
/// a `u16`, the labels' names, and the examples' text. Names and examples each end with a line feed.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CompiledHeader {
    /// [`CompiledHeader::VERSION`].
    pub version: u32,
    /// The [`Labeller::model`] of the records.
    pub model: [u8; 8],
    /// How many labels there are.
    pub labels: u32,
    /// How many examples.
    pub examples: u32,
    /// The bytes of a record.
    pub record_len: u32,
    /// The bytes of all the names.
    pub names_len: u32,
}

impl CompiledHeader {
    /// The version of the section's layout.
    pub const VERSION: u32 = 1;

    /// The tag of a task's section.
    pub const fn tag(task: Task) -> Tag {
        match task {
            Task::Pick => *b"LBPK",
            Task::Match => *b"LBMT",
            Task::Things => *b"LBTH",
        }
    }
}

/// One task's labels and examples, read in place. Labels are numbered from zero.
#[derive(Clone, Copy)]
pub struct CompiledLabels<'a> {
    header: &'a CompiledHeader,
    records: &'a [u8],
    labels: &'a [[u8; 2]],
    names: &'a str,
    texts: &'a str,
}

impl<'a> CompiledLabels<'a> {
    /// The task's labels, even if their records were made before the space last changed.
    pub fn of(space: &Space<'a>, task: Task) -> Result<Option<Self>, Error> {
        let tag = CompiledHeader::tag(task);
        let Some(section) = space.section(tag) else { return Ok(None) };
        let labels = Self::parse(section).ok_or(Error::Damaged(tag))?;
        match labels.header.version {
            CompiledHeader::VERSION => Ok(Some(labels)),
            newer => Err(Error::Version(newer)),
        }
    }

    fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let header = bytes.split_off(..size_of::<CompiledHeader>())?;
        let header: &CompiledHeader = bytemuck::try_from_bytes(header).ok()?;
        let examples = header.examples as usize;
        let records = bytes.split_off(..examples.checked_mul(header.record_len as usize)?)?;
        let labels = bytes.split_off(..examples.checked_mul(2)?)?.as_chunks().0;
        let (names, texts) =
            str::from_utf8(bytes).ok()?.split_at_checked(header.names_len as usize)?;
        let is_sound = header.labels <= header.names_len;
        is_sound.then_some(Self { header, records, labels, names, texts })
    }

    /// Whether the records are those that `labeller` makes.
    pub(super) fn are_of(&self, labeller: &Labeller<'_>) -> bool {
        self.header.model == labeller.model().to_bits().to_le_bytes()
            && self.header.record_len as usize == labeller.record_len()
    }

    /// How many labels there are.
    pub fn count(&self) -> usize {
        self.header.labels as usize
    }

    /// Their names, in the order of their numbers.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.names.split('\n').take(self.count())
    }

    /// Passes each example to `visit`. Finding the texts takes longer than the rest.
    #[inline(never)]
    pub fn examples(&self, with_text: bool, visit: &mut dyn FnMut(Example<'_>)) {
        let mut texts = self.texts.split('\n');
        let mut records = self.records;
        for &label in self.labels {
            let text = with_text.then(|| texts.next()).flatten().unwrap_or_default();
            let record = records.split_off(..self.header.record_len as usize).unwrap_or_default();
            visit(Example { label: u16::from_le_bytes(label), text, record });
        }
    }
}
