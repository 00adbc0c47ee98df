//! What the fuzz targets share.

use std::sync::LazyLock;

use tempfile::NamedTempFile;
use wug::{Learner, Lexicon, Options, Space};

/// A space of 28 words that serves every method of the core.
pub static SPACE: LazyLock<Space> = LazyLock::new(|| {
    Space::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/files/space-v1.wug")).unwrap()
});

/// A file that holds `bytes`.
pub fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// Uses what a parser accepted. Any answer will do, so long as there is one.
pub fn exercise(space: &Space, lexicon: &mut Lexicon) {
    for method in space.methods() {
        let _ = Learner::new(space, Options::new(method)).and_then(|learner| {
            learner.learn_into(lexicon, "zorp", &["the cat and ___ blick café soup"])
        });
    }
    let _ = (space.near(lexicon, "zorp", 5), space.near(lexicon, "cats", 5), space.info());
}
