//! A `.wug` file.
#![no_main]

use wug::{Lexicon, Space};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    // Checksums would turn away every change.
    wug_tests::mend_checksums(&mut bytes);
    if let Ok(space) = Space::open(wug_fuzz::file(&bytes)) {
        wug_fuzz::exercise(&space, &mut Lexicon::new(&space));
    }
});
