//! The header and directory: checked once, then borrowed.

use super::format::{self, ALIGNMENT, CHECKED_FROM, Entry, HEAD, Header, MAGIC, Tag, VERSION};
use crate::Error;

#[derive(Clone, Copy)]
pub(super) struct Container<'a> {
    pub bytes: &'a [u8],
    pub directory: &'a [Entry],
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.is_empty() || bytes.iter().zip(MAGIC).any(|(byte, magic)| *byte != magic) {
            return Err(Error::NotASpace);
        }
        let (header, rest) = bytes.split_at_checked(size_of::<Header>()).ok_or(Error::Truncated)?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        if header.version != VERSION {
            return Err(Error::Version(header.version));
        }
        let directory = (header.sections as usize).checked_mul(size_of::<Entry>());
        let directory = directory.and_then(|length| rest.get(..length)).ok_or(Error::Truncated)?;
        let end = (size_of::<Header>() + directory.len()).next_multiple_of(ALIGNMENT);
        let checked = bytes.get(CHECKED_FROM..end).ok_or(Error::Truncated)?;
        if format::checksum(checked) != header.checksum {
            return Err(Error::Damaged(HEAD));
        }
        // A flash partition may be longer than the space in it.
        let length = usize::try_from(header.length).map_err(|_| Error::Truncated)?;
        let bytes = bytes.get(..length).ok_or(Error::Truncated)?;
        if !bytes.as_ptr().cast::<u32>().is_aligned() {
            return Err(Error::Misaligned);
        }
        let directory = bytemuck::try_cast_slice(directory).map_err(|_| Error::Damaged(HEAD))?;
        let container = Self { bytes, directory };
        let astray = directory.iter().find(|entry| container.padded(entry).is_none());
        astray.map_or(Ok(container), |entry| Err(Error::Damaged(entry.tag)))
    }

    pub fn verify(&self, entry: &Entry) -> Result<(), Error> {
        let is_sound = self.padded(entry).map(format::checksum) == Some(entry.checksum);
        if is_sound { Ok(()) } else { Err(Error::Damaged(entry.tag)) }
    }

    pub fn section(&self, tag: Tag) -> Option<&'a [u8]> {
        let entry = self.directory.iter().find(|entry| entry.tag == tag)?;
        self.padded(entry)?.get(..entry.length as usize)
    }

    fn padded(&self, entry: &Entry) -> Option<&'a [u8]> {
        let offset = usize::try_from(entry.offset).ok().filter(|offset| offset % ALIGNMENT == 0)?;
        let length = usize::try_from(entry.length).ok()?.checked_next_multiple_of(ALIGNMENT)?;
        self.bytes.get(offset..)?.get(..length)
    }
}
