//! A lexicon's file.
#![no_main]

use wug::Lexicon;
use wug_fuzz::SPACE;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    // Mends the checksum, which would turn away every change.
    if let Some((head, body)) = bytes.split_at_mut_checked(20) {
        head[12..].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(body).to_le_bytes());
    }
    if let Ok(mut lexicon) = Lexicon::from_bytes(&bytes) {
        let copy = Lexicon::from_bytes(&lexicon.to_bytes().unwrap()).unwrap();
        let _ = lexicon.merge(&SPACE, &copy);
        lexicon.forget("zorp");
        let _ = lexicon.merge(&SPACE, &copy);
        wug_fuzz::exercise(&SPACE, &mut lexicon);
    }
});
