//! A `.wug` file.
#![no_main]

use wug::{Lexicon, Space};
use wug_core::space::format::{self, ALIGNMENT, CHECKED_FROM, Entry, Header};

/// Mends the directory's checksum, which would turn away every change to it.
fn seal(bytes: &mut [u8]) -> Option<()> {
    let count = bytes.get(..size_of::<Header>())?.last_chunk()?;
    let end = size_of::<Header>() + u32::from_le_bytes(*count) as usize * size_of::<Entry>();
    let checksum = format::checksum(bytes.get(CHECKED_FROM..end.next_multiple_of(ALIGNMENT))?);
    *bytes[..CHECKED_FROM].last_chunk_mut()? = checksum.to_le_bytes();
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    seal(&mut bytes);
    if let Ok(space) = Space::open(wug_fuzz::file(&bytes)) {
        let _ = space.verify();
        wug_fuzz::exercise(&space, &mut Lexicon::new(&space));
    }
});
