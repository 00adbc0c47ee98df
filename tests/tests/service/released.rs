//! The flash that each release's firmware left, under today's spaces.

use std::sync::LazyLock;

use wug::{Method, PruneOptions, Space};
use wug_firmware::Among;

use super::chip::{Chip, Pages, SPACE, guesses, learn, near, words};

const RELEASE_1: &[u8] = include_bytes!("../../files/release-1-768k.flash");
const RELEASE_2: &[u8] = include_bytes!("../../files/release-2-768k.flash");

/// As `firmware/build` makes it for the RP2350.
static WIDE: LazyLock<Space> = LazyLock::new(|| {
    let mut options = PruneOptions::new(3584 << 10);
    options.methods = vec![Method::Wug];
    wug::prune(&Space::built_in().unwrap(), &options).unwrap()
});

#[track_caller]
fn assert_near(chip: &mut Chip, word: &str, expected: &[&str]) {
    let found = near(chip, word, Among::Known);
    assert!(found.iter().any(|near| expected.contains(&&**near)), "{word}: {found:?}");
}

#[test]
fn release_1s_words_have_no_sentences_and_are_carried() {
    let pages = Pages::holding(RELEASE_1);
    let chip = &mut pages.boot::<160>();
    assert_eq!(words(chip), ["zorp", "dax"]);
    assert_near(chip, "zorp", &["violin", "piano", "guitar", "orchestra"]);
    assert_near(chip, "dax", &["sail", "voyage", "ship", "cargo"]);

    let refined = learn(chip, "zorp", "He tuned his zorp.");
    assert_eq!(refined.sentences(), 2);
    assert!(guesses(&refined).iter().any(|guess| ["violin", "guitar"].contains(guess)));
}

#[test]
fn release_2s_words_are_learned_again_or_else_carried() {
    for space in [&SPACE, &WIDE] {
        let pages = Pages::holding(RELEASE_2);
        let chip = &mut pages.boot_in::<160>(space);
        assert_eq!(words(chip), ["zorp", "blick", "gloop"]);
        assert_near(chip, "zorp", &["dog"]);
        // Its sentence was too long to keep.
        assert_eq!(chip.word("blick").unwrap().kept_sentences().count(), 0);
        assert_near(chip, "blick", &["music", "violin", "piano", "guitar"]);
        // The chip's space no longer has its meaning.
        assert_eq!(chip.word("gloop").unwrap().meaning(), Some("diocese"));
        assert_near(chip, "gloop", &["diocese", "bishop", "church", "parish"]);

        let cells = pages.cells();
        pages.boot_in::<160>(space);
        assert_eq!(pages.cells(), cells, "a second start has nothing to do");
    }
}

#[test]
fn the_rp2350_guesses_as_a_host_does_and_keeps_its_words() {
    let pages = Pages::new();
    let sentence = "Stir the soup with a wooden zorp.";
    let on_chip = learn(&mut pages.boot_in::<160>(&WIDE), "zorp", sentence);
    let host = wug::Learner::new(&Space::built_in().unwrap(), wug::Options::new(Method::Wug));
    let on_host = host.unwrap().learn("zorp", &[sentence]).unwrap();
    assert_eq!(WIDE.view().word(on_chip.guesses()[0].row), on_host.guesses[0].word);

    let stored = pages.boot_in::<160>(&WIDE).vector("zorp").unwrap().to_vec();
    assert!(wug_core::cosine(&stored, &on_host.vector) > 0.98);
}
