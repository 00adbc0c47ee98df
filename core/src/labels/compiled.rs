//! Labels as a section of a space, which a chip reads in place.

use bytemuck::{Pod, Zeroable};

use super::{Example, Labeller, Task};
use crate::{Error, Space};

const VERSION: u32 = 1;

/// What the section starts with. After it come each example's record, each one's label as a `u16`,
/// the labels' names, and the examples' text. Names and examples each end with a line feed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    version: u32,
    /// The [`Labeller::model`] of the records.
    model: [u8; 8],
    labels: u32,
    examples: u32,
    record_len: u32,
    names_len: u32,
}

/// One task's labels and examples, read in place. Labels are numbered from zero.
#[derive(Clone, Copy)]
pub struct CompiledLabels<'a> {
    header: &'a Header,
    records: &'a [u8],
    labels: &'a [[u8; 2]],
    names: &'a str,
    texts: &'a str,
}

impl<'a> Labeller<'a> {
    /// Passes `write` the bytes of a section of these labels and examples.
    pub fn compile(&self, names: &[&str], examples: &[Example<'_>], write: &mut dyn FnMut(&[u8])) {
        write(bytemuck::bytes_of(&Header {
            version: VERSION,
            model: self.model().to_bits().to_le_bytes(),
            labels: names.len() as u32,
            examples: examples.len() as u32,
            record_len: self.record_len() as u32,
            names_len: names.iter().map(|name| name.len() as u32 + 1).sum(),
        }));
        examples.iter().for_each(|example| write(example.record));
        examples.iter().for_each(|example| write(&example.label.to_le_bytes()));
        let lines = names.iter().copied().chain(examples.iter().map(|example| example.text));
        lines.flat_map(|line| [line, "\n"]).for_each(|part| write(part.as_bytes()));
    }

    /// The labels that were compiled into the space for this task, if any were.
    /// [`Error::OtherModel`] if the space has changed since.
    pub fn compiled(&self) -> Result<Option<CompiledLabels<'a>>, Error> {
        let Some(labels) = CompiledLabels::of(self.space, self.task)? else { return Ok(None) };
        let is_current = labels.header.model == self.model().to_bits().to_le_bytes()
            && labels.header.record_len as usize == self.record_len();
        if is_current { Ok(Some(labels)) } else { Err(Error::OtherModel) }
    }
}

impl<'a> CompiledLabels<'a> {
    /// The task's labels, even if their records were made before the space last changed.
    pub fn of(space: &Space<'a>, task: Task) -> Result<Option<Self>, Error> {
        let Some(section) = space.section(task.tag()) else { return Ok(None) };
        let labels = Self::parse(section).ok_or(Error::Damaged(task.tag()))?;
        let version = labels.header.version;
        if version == VERSION { Ok(Some(labels)) } else { Err(Error::Version(version)) }
    }

    fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let header =
            bytemuck::try_from_bytes::<Header>(bytes.split_off(..size_of::<Header>())?).ok()?;
        let examples = header.examples as usize;
        let records = bytes.split_off(..examples.checked_mul(header.record_len as usize)?)?;
        let labels = bytes.split_off(..examples.checked_mul(2)?)?.as_chunks().0;
        let (names, texts) =
            str::from_utf8(bytes).ok()?.split_at_checked(header.names_len as usize)?;
        let is_sound = header.labels <= header.names_len;
        is_sound.then_some(Self { header, records, labels, names, texts })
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
