//! word2vec, GloVe and fastText files.
#![no_main]

use wug::{ImportOptions, Lexicon};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(space) = wug::import(wug_fuzz::file(bytes), &ImportOptions::default()) {
        space.verify().unwrap();
        let _ = space.near(&Lexicon::new(&space), space.view().word(0), 3);
    }
});
