//! Lets a damaged space past its checksums, as a hostile one would be.

use wug_core::space::format::{ALIGNMENT, CHECKED_FROM, Entry, Header, checksum};

/// Makes the checksums of a space's sections and of its directory hold, as far as they can be found.
pub fn mend_checksums(bytes: &mut [u8]) -> Option<()> {
    let count = u32::from_le_bytes(*bytes.get(..size_of::<Header>())?.last_chunk()?) as usize;
    let end = size_of::<Header>() + count * size_of::<Entry>();
    for entry in (size_of::<Header>()..end).step_by(size_of::<Entry>()) {
        let number =
            |at: usize| Some(usize::from_le_bytes(*bytes.get(entry + at..)?.first_chunk()?));
        let length = number(16)?.checked_next_multiple_of(ALIGNMENT)?;
        let sum = checksum(bytes.get(number(8)?..)?.get(..length)?);
        bytes[entry + 4..][..4].copy_from_slice(&sum.to_le_bytes());
    }
    let sum = checksum(bytes.get(CHECKED_FROM..end.next_multiple_of(ALIGNMENT))?);
    *bytes[..CHECKED_FROM].last_chunk_mut()? = sum.to_le_bytes();
    Some(())
}
