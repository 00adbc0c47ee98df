//! A lexicon's file.
#![no_main]

use wug::Lexicon;
use wug_fuzz::SPACE;
use xxhash_rust::xxh3::xxh3_64;

const HEADER_BYTES: usize = 44;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    mend(&mut bytes);
    if let Ok(mut lexicon) = Lexicon::from_bytes(&bytes) {
        let copy = Lexicon::from_bytes(&lexicon.to_bytes().unwrap()).unwrap();
        let _ = lexicon.show(&SPACE, "zorp");
        let _ = lexicon.migrate(&SPACE);
        let _ = lexicon.merge(&SPACE, &copy);
        let _ = lexicon.forget_sentence(&SPACE, "zorp", "the cat and zorp dog");
        let _ = lexicon.merge(&SPACE, &copy);
        lexicon.forget("zorp");
        let _ = lexicon.merge(&SPACE, &copy);
        wug_fuzz::exercise(&SPACE, &mut lexicon);
    }
});

/// Mends the checksums, which would turn away every change.
fn mend(bytes: &mut [u8]) -> Option<()> {
    if *bytes.get(8)? == 1 {
        return seal(bytes.get_mut(12..)?);
    }
    let length = bytes.len() as u64;
    let (header, mut rest) = bytes.split_at_mut_checked(HEADER_BYTES)?;
    header[HEADER_BYTES - 8..].copy_from_slice(&length.to_le_bytes());
    seal(&mut header[12..])?;
    loop {
        let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
        seal(&mut rest.split_off_mut(..12 + length)?[4..])?;
    }
}

/// Writes to the first eight bytes the checksum of the others.
fn seal(bytes: &mut [u8]) -> Option<()> {
    let (checksum, checked) = bytes.split_first_chunk_mut::<8>()?;
    *checksum = xxh3_64(checked).to_le_bytes();
    Some(())
}
